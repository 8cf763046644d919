package summary_test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func (u user) onTerminal(variable string) string {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		u.Skip("no terminal here:", err)
	}
	defer screen.Close()
	u.must(unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	u.must(err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	u.must(err)
	cmd := u.command("devin-summary")
	cmd.Env, cmd.Stdout = append(cmd.Env, variable), terminal
	u.must(cmd.Run())
	terminal.Close()
	shown, _ := io.ReadAll(screen) // a closed terminal reads as an error
	return string(shown)
}

func TestColourOnATerminalUnlessDeclined(t *testing.T) {
	for variable, want := range map[string]bool{"TERM=xterm": true, "NO_COLOR=": true, "NO_COLOR=1": false, "TERM=dumb": false} {
		if shown := newUser(t).onTerminal(variable); shown == "" || strings.Contains(shown, "\x1b[") != want {
			t.Errorf("with %s: %q", variable, shown)
		}
	}
}
