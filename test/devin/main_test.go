//go:build unix

// Package devin_test installs a real build into the real Devin CLI, and looks at what
// its model receives and what its user is asked.
package devin_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"token-optimizer/internal/host/hosttest"
	// Makes go test run again when the code behind the binary changes.
	_ "token-optimizer/internal/optimizer/cli"
)

const headerStart = "[token-optimizer: "

// passing is what the test programs print.
var passing = func() string {
	var log strings.Builder
	for i := range 120 {
		fmt.Fprintf(&log, "tests/test_cart.py::test_total_%d PASSED\n", i)
	}
	return log.String() + "====== 120 passed in 0.41s ======\n"
}()

// build returns a folder with the named programs of ours.
func build(t *testing.T, programs ...string) string {
	t.Helper()
	dir := t.TempDir()
	args := []string{"build", "-o", dir}
	for _, program := range programs {
		args = append(args, "token-optimizer/cmd/"+program)
	}
	if out, err := exec.Command("go", args...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return dir
}

// together runs subtests four at a time, whatever the number of cores: Devin mostly waits.
func together(t *testing.T, tests map[string]func(*testing.T)) {
	var group sync.WaitGroup
	slots := make(chan struct{}, 4)
	for name, test := range tests {
		slots <- struct{}{}
		group.Go(func() {
			defer func() { <-slots }()
			t.Run(name, test)
		})
	}
	group.Wait()
}

// user has the real Devin, and the programs pytest, make and deploy. Each of those
// notes in ~/ran how it was called, and prints a passing test log.
type user struct {
	*hosttest.DevinCLI
	t     *testing.T
	built string
	// opened, if set, prepares each session.
	opened func(*hosttest.DevinSession)
}

func newUser(t *testing.T, built, config string) user {
	u := user{DevinCLI: hosttest.Devin(t), t: t, built: built}
	u.Write(u.Config(), config)
	u.Write(filepath.Join(u.Home, "passing"), passing)
	u.Write(filepath.Join(u.Home, "ran"), "")
	for _, name := range []string{"pytest", "make", "deploy"} {
		u.program(name, `{ printf '<%s>' "$PWD" `+name+` "$@"; echo; } >>~/ran; cat ~/passing`)
	}
	return u
}

// program puts a shell script on PATH.
func (u user) program(name, script string) {
	u.t.Helper()
	// No other test may fork while the file is open, or it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	path := filepath.Join(u.Bin, name)
	_ = os.Remove(path) // it may be the link to the real Devin, which must not be written through
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
		u.t.Fatal(err)
	}
}

// sh runs a line as the user would, with the programs that were built first on PATH.
func (u user) sh(line string) string {
	u.t.Helper()
	cmd := exec.Command("bash", "-c", "PATH="+u.built+":$PATH; "+line)
	cmd.Dir, cmd.Env = u.Dir, u.Env()
	out, err := cmd.CombinedOutput()
	if err != nil {
		u.t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

// play has the model take all the turns. Where a refusal ends Devin's turn, the user tells it to go on.
func (u user) play(prompt string, prepare func(*hosttest.Model), turns ...hosttest.Turn) (*hosttest.Model, *hosttest.DevinSession) {
	u.t.Helper()
	var ended atomic.Bool
	model := hosttest.NewModel(u.t, append(turns, hosttest.Turn{Decide: func(hosttest.Request) hosttest.Turn {
		ended.Store(true)
		return hosttest.Say("Done.")
	}})...)
	if prepare != nil {
		prepare(model)
	}
	session := u.Start(model)
	defer session.Close()
	if u.opened != nil {
		u.opened(session)
	}
	for range len(turns) + 1 {
		if session.Prompt(prompt); ended.Load() {
			return model, session
		}
		prompt = "Go on."
	}
	u.t.Fatalf("Devin stopped asking the model, which got %.2000v", model.Results())
	return nil, nil
}

// results plays turns of one call each, and returns what the model received. The user must not be asked.
func (u user) results(turns ...hosttest.Turn) (texts []string) {
	u.t.Helper()
	model, session := u.play("Check the cart.", nil, turns...)
	for _, result := range model.Results() {
		texts = append(texts, result.Text)
	}
	if len(texts) != len(turns) || len(session.Asked) > 0 {
		u.t.Fatalf("the user was asked about %v, and for %d calls the model got %.500q", session.Asked, len(turns), texts)
	}
	return texts
}

// use is a call of any tool, with its input as JSON.
func use(tool, format string, args ...any) hosttest.Turn {
	return hosttest.Use(tool, json.RawMessage(fmt.Sprintf(format, args...)))
}

// following is a turn that depends on the first group of a pattern in the last result.
func following(pattern string, next func(found string) hosttest.Turn) hosttest.Turn {
	return hosttest.Turn{Decide: func(r hosttest.Request) hosttest.Turn {
		return next(append(regexp.MustCompile(pattern).FindStringSubmatch(r.Last()), "", "")[1])
	}}
}

func (u user) recoverLast() hosttest.Turn { return following(`original: (\S+ recover \d+)`, u.Shell) }

func pollLast() hosttest.Turn {
	return following(`ID: (\w+)`, func(id string) hosttest.Turn { return use("get_output", `{"shell_id":%q,"timeout":20000}`, id) })
}

// withoutIDs takes out what differs between two runs: the IDs of shells, and scratch folders.
func withoutIDs(text string) string {
	return regexp.MustCompile(`\b[0-9a-f]{6}\b|/\S*/devin-overflows\S*`).ReplaceAllString(text, "ID")
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %.200q in %d bytes:\n%.1500s", part, len(text), text)
		}
	}
}
