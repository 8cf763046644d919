// Package hosts_test installs a real build into the real Claude Code, Copilot CLI and
// OpenCode, and looks at what their model receives. Starting a host takes most of
// the time, so each run checks as much as it can.
package hosts_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host/hosttest"
)

const (
	headerStart = "[token-optimizer: "
	// buildVariable tells the copies of this program that hosttest starts where the build is.
	buildVariable = "TOKEN_OPTIMIZER_TEST_BUILD"

	claude, copilot, openCode = "claude", "copilot", "opencode"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == mcpArgument {
		serveMCP(os.Stdin, os.Stdout)
		return
	}
	if os.Getenv(buildVariable) == "" {
		dir, err := os.MkdirTemp("", "hosts-test")
		if err != nil {
			panic(err)
		}
		defer os.RemoveAll(dir)
		os.Setenv(buildVariable, filepath.Join(dir, paths.Name))
	}
	m.Run()
}

var build = sync.OnceValue(func() error {
	if _, err := os.Stat(os.Getenv(buildVariable)); err == nil {
		return nil
	}
	if out, err := exec.Command("go", "build", "-o", os.Getenv(buildVariable), "../../cmd/token-optimizer").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
})

// agent is a real host with our default install, in a project with a few noisy commands.
type agent struct {
	*hosttest.Host
	t        *testing.T
	name     string
	allowAll []string // the flags that allow every tool
}

// on runs a test once in each of the named hosts.
func on(t *testing.T, test func(t *testing.T, a agent), names ...string) {
	hosttest.Require(t)
	if err := build(); err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			hosttest.Isolated(t, func(t *testing.T) { test(t, newAgent(t, name)) })
		})
	}
}

func newAgent(t *testing.T, name string) agent {
	a := agent{t: t, name: name}
	switch name {
	case claude:
		a.Host, a.allowAll = hosttest.Claude(t), []string{"--allowedTools=Bash,Grep,Glob,Agent,Edit,Write,mcp__shop"}
	case copilot:
		a.Host, a.allowAll = hosttest.Copilot(t), []string{"--allow-all-tools"}
	case openCode:
		a.Host = hosttest.OpenCode(t)
	}
	a.Write("short.log", testLog(120, "PASS\nok  \tshop/cart\t0.412s\n"))
	a.Write("long.log", testLog(2000, "PASS\nok  \tshop/cart\t9.871s\n"))
	a.Write("failing.log", testLog(120, "=== RUN   TestRefund\n    cart_test.go:88: got 41, want 42\n"+
		"--- FAIL: TestRefund (0.00s)\nFAIL\nFAIL\tshop/cart\t0.412s\nFAIL\n"))
	// It stands in for `go test -v LOG`.
	a.Write("go", "#!/bin/sh\ncat \"$3\"\n! grep -q ^FAIL \"$3\"\n")
	a.Write("cart.py", cartSource())
	a.sh("chmod +x go && " + os.Getenv(buildVariable) + " install --after --" + name)
	return a
}

func testLog(passing int, end string) string {
	var log strings.Builder
	for i := range passing {
		fmt.Fprintf(&log, "=== RUN   TestTotal%d\n--- PASS: TestTotal%[1]d (0.00s)\n", i)
	}
	return log.String() + end
}

// cartSource is a file of 120 lines, no two of them alike.
func cartSource() string {
	var source strings.Builder
	for i := range 40 {
		fmt.Fprintf(&source, "def total_%d(cart):\n    # The price of aisle %[1]d, with its tax.\n    return cart.aisle(%[1]d) * RATE\n", i)
	}
	return source.String()
}

// sh runs a line as the user would, with $BIN for the installed binary.
func (a agent) sh(line string) string {
	a.t.Helper()
	out, err := a.command(line).CombinedOutput()
	if err != nil {
		a.t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

func (a agent) command(line string) *exec.Cmd {
	cmd := exec.Command("bash", "-c", line)
	cmd.Dir, cmd.Env = a.Dir, []string{"HOME=" + a.Home, "PATH=/usr/bin:/bin", "BIN=" + paths.Under(a.Home).Binary()}
	return cmd
}

// play returns what the model received for each of its calls.
func (a agent) play(flags []string, turns ...hosttest.Turn) (received []string) {
	a.t.Helper()
	model := hosttest.NewModel(a.t, turns...)
	a.Run(model, "Check the cart.", flags...)
	for _, result := range model.Results() {
		received = append(received, result.Text)
	}
	if len(received) < len(turns) {
		a.t.Fatalf("%d results for %d calls: %q", len(received), len(turns), received)
	}
	return received[len(received)-len(turns):] // a resumed session starts with its earlier ones
}

// use is a turn that calls a tool. Its input is a format for JSON.
func use(tool, input string, args ...any) hosttest.Turn {
	return hosttest.Use(tool, json.RawMessage(fmt.Sprintf(input, args...)))
}

// read, edit and write are for Claude Code and OpenCode.
func (a agent) read(file string) hosttest.Turn {
	if a.name == claude {
		return use("Read", `{"file_path":%q}`, filepath.Join(a.Dir, file))
	}
	return use("read", `{"filePath":%q}`, filepath.Join(a.Dir, file))
}

func (a agent) edit(file, old, updated string) hosttest.Turn {
	if a.name == claude {
		return use("Edit", `{"file_path":%q,"old_string":%q,"new_string":%q}`, filepath.Join(a.Dir, file), old, updated)
	}
	return use("edit", `{"filePath":%q,"oldString":%q,"newString":%q}`, filepath.Join(a.Dir, file), old, updated)
}

func (a agent) write(file, text string) hosttest.Turn {
	if a.name == claude {
		return use("Write", `{"file_path":%q,"content":%q}`, filepath.Join(a.Dir, file), text)
	}
	return use("write", `{"filePath":%q,"content":%q}`, filepath.Join(a.Dir, file), text)
}

// delegate is a turn that starts a subagent, and waits for it.
func (a agent) delegate(prompt string) hosttest.Turn {
	switch a.name {
	case claude:
		return use("Agent", `{"description":"Test","prompt":%q,"run_in_background":false}`, prompt)
	case copilot:
		return use("task", `{"name":"second","description":"Test","prompt":%q,"mode":"sync","agent_type":"general-purpose"}`, prompt)
	}
	return use("task", `{"description":"Test","prompt":%q,"subagent_type":"general"}`, prompt)
}

// after is a turn before which the test itself runs a line.
func (a agent) after(line string, turn hosttest.Turn) hosttest.Turn {
	return hosttest.Turn{Decide: func(hosttest.Request) hosttest.Turn {
		if out, err := a.command(line).CombinedOutput(); err != nil {
			a.t.Errorf("%s: %v\n%s", line, err, out)
		}
		return turn
	}}
}

var recoverCommand = regexp.MustCompile(`original: (\S+ recover \d+)`)

// recoverLast is a turn that does what the last header says.
func (a agent) recoverLast(flags string) hosttest.Turn {
	return hosttest.Turn{Decide: func(r hosttest.Request) hosttest.Turn {
		var command string
		for _, result := range r.Results {
			if found := recoverCommand.FindStringSubmatch(result.Text); found != nil {
				command = found[1]
			}
		}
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
