package e2e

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
		u.T.Skip("no terminal here:", err)
	}
	defer screen.Close()
	must(u.T, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	must(u.T, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(u.T, err)
	cmd := u.Command(binary, "devin-summary")
	cmd.Env, cmd.Stdout = append(cmd.Env, variable), terminal
	must(u.T, cmd.Run())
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
