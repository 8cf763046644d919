package install_test

import (
	"bufio"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// kill runs the release's binary, and kills it a random moment after it has
// reported a random number of steps. It reports whether the kill was in time.
func (u *user) kill(random *rand.Rand, args ...string) bool {
	u.t.Helper()
	cmd := exec.Command(filepath.Join(shared, releaseName, "token-optimizer"), args...)
	cmd.Env = u.env
	stdout, err := cmd.StdoutPipe()
	u.must(err)
	u.must(cmd.Start())
	steps, lines := random.IntN(4), bufio.NewScanner(stdout)
	for range steps {
		lines.Scan()
	}
	window := 2 * time.Millisecond
	if steps == 0 {
		window = 50 * time.Millisecond
	}
	time.Sleep(time.Duration(random.Int64N(int64(window))))
	_ = cmd.Process.Kill()
	return cmd.Wait() != nil
}

func TestAKilledRunLeavesTheConfigWholeAndTheNextRunFinishes(t *testing.T) {
	u := newUser(t)
	old := "{\n  // mine\n  \"hooks\": {},\n  \"notes\": \"" + strings.Repeat("n", 100_000) + "\"\n}\n"
	u.write(u.DevinConfig(), old)
	u.install("--auto")
	wired, installed := u.read(u.DevinConfig()), u.files()
	const installAgain, uninstallAgain = `"$RELEASE/token-optimizer" install --auto`, `"$RELEASE/token-optimizer" uninstall --purge`
	want := func(when string, configs []string, files []string) {
		t.Helper()
		if config := u.read(u.DevinConfig()); !slices.Contains(configs, config) {
			t.Fatalf("%s, the config has %d bytes: %.200s", when, len(config), config)
		}
		if files != nil && !slices.Equal(u.files(), files) {
			t.Fatalf("%s, the files are %q, want %q", when, u.files(), files)
		}
	}

	random, inTime := rand.New(rand.NewPCG(1, 2)), 0
	for round := range 24 {
		args := []string{"install", "--auto"}
		if u.read(u.Binary()) != "" {
			args = []string{"uninstall", "--purge"}
		}
		if u.kill(random, args...) {
			inTime++
		}
		want("after a killed "+args[0], []string{old, wired}, nil)
		// Every third round turns back rather than going on.
		if (args[0] == "install") == (round%3 != 2) {
			u.run(0, installAgain)
			want("after the next install", []string{wired}, installed)
		} else {
			u.run(0, uninstallAgain)
			want("after the next uninstall", []string{old}, []string{u.DevinConfig()})
		}
	}
	if inTime == 0 {
		t.Error("every run ended before its kill")
	}
}
