// Package hosts_test installs a real build into the real Claude Code and
// Copilot CLI, and looks at what their model receives.
package hosts_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host/hosttest"
)

const headerStart = "[token-optimizer: "

// agent is a real host with our hook installed, in a project with a few noisy commands.
type agent struct {
	*hosttest.Host
	t        *testing.T
	allowAll string // the flag that allows every command
}

// eachHost runs a test once in each host.
func eachHost(t *testing.T, test func(t *testing.T, a agent)) {
	hosttest.Isolated(t, func(t *testing.T) {
		binary := build(t)
		t.Run("claude", func(t *testing.T) { test(t, newClaude(t, binary)) })
		t.Run("copilot", func(t *testing.T) { test(t, newCopilot(t, binary)) })
	})
}

func build(t *testing.T) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), paths.Name)
	if out, err := exec.Command("go", "build", "-o", binary, "../../cmd/token-optimizer").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return binary
}

func newClaude(t *testing.T, binary string) agent {
	return agent{hosttest.Claude(t), t, "--allowedTools=Bash,Grep,Glob,Agent"}.furnish(binary, "--claude")
}

func newCopilot(t *testing.T, binary string) agent {
	return agent{hosttest.Copilot(t), t, "--allow-all-tools"}.furnish(binary, "--copilot")
}

func (a agent) furnish(binary, flag string) agent {
	a.Write("short.log", testLog(120, "PASS\nok  \tshop/cart\t0.412s\n"))
	a.Write("long.log", testLog(2000, "PASS\nok  \tshop/cart\t9.871s\n"))
	a.Write("failing.log", testLog(120, "=== RUN   TestRefund\n    cart_test.go:88: got 41, want 42\n"+
		"--- FAIL: TestRefund (0.00s)\nFAIL\nFAIL\tshop/cart\t0.412s\nFAIL\n"))
	// It stands in for `go test -v LOG`.
	a.Write("go", "#!/bin/sh\ncat \"$3\"\n! grep -q ^FAIL \"$3\"\n")
	a.sh("chmod +x go && " + binary + " install --after " + flag)
	return a
}

func testLog(passing int, end string) string {
	var log strings.Builder
	for i := range passing {
		fmt.Fprintf(&log, "=== RUN   TestTotal%d\n--- PASS: TestTotal%[1]d (0.00s)\n", i)
	}
	return log.String() + end
}

// sh runs a line as the user would, with $BIN for the installed binary.
func (a agent) sh(line string) string {
	a.t.Helper()
	cmd := exec.Command("bash", "-c", line)
	cmd.Dir, cmd.Env = a.Dir, []string{"HOME=" + a.Home, "PATH=/usr/bin:/bin", "BIN=" + paths.Under(a.Home).Binary()}
	out, err := cmd.CombinedOutput()
	if err != nil {
		a.t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

// play returns what the model received for each of its calls.
func (a agent) play(flags []string, turns ...hosttest.Turn) (received []string) {
	a.t.Helper()
	model := hosttest.NewModel(a.t, turns...)
	a.Run(model, "Check the cart.", flags...)
	for _, result := range model.Results() {
		received = append(received, result.Text)
	}
	if len(received) != len(turns) {
		a.t.Fatalf("%d results for %d calls: %q", len(received), len(turns), received)
	}
	return received
}

// run plays shell commands, all allowed.
func (a agent) run(commands ...string) []string {
	a.t.Helper()
	var turns []hosttest.Turn
	for _, command := range commands {
		turns = append(turns, a.Shell(command))
	}
	return a.play([]string{a.allowAll}, turns...)
}

// recoverLast is a turn that does what the last result's header says.
func (a agent) recoverLast(flags string) hosttest.Turn {
	return hosttest.Turn{Decide: func(r hosttest.Request) hosttest.Turn {
		command := regexp.MustCompile(`\S+ recover \d+`).FindString(r.Last())
		return a.Shell(command + flags)
	}}
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in %d bytes:\n%.1500s", part, len(text), text)
		}
	}
}

func wantFolded(t *testing.T, text string, atMost int, parts ...string) {
	t.Helper()
	if !strings.HasPrefix(text, headerStart) || strings.Count(text, headerStart) != 1 || len(text) > atMost {
		t.Errorf("want one header and at most %d bytes, got %d:\n%.1500s", atMost, len(text), text)
	}
	wantIn(t, text, parts...)
}

// wantRaw allows for a host that trims the end.
func (a agent) wantRaw(text, file string) {
	a.t.Helper()
	original, err := os.ReadFile(filepath.Join(a.Dir, file))
	if err != nil || !strings.Contains(text, strings.TrimSpace(string(original))) || strings.Contains(text, headerStart) {
		a.t.Errorf("want all of %s (%v), got %d bytes:\n%.1500s", file, err, len(text), text)
	}
}
