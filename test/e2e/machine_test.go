//go:build unix

package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	// Makes go test run again when the code behind the binary changes.
	_ "token-optimizer/internal/optimizer/cli"
)

var binary string

// buildAndRun builds the binary, as a release would, and runs a package's tests.
func buildAndRun(m *testing.M) int {
	dir, err := os.MkdirTemp("", "bin")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "token-optimizer")
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", binary, "token-optimizer/cmd/token-optimizer")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	out, err := build.CombinedOutput()
	if err = errors.Join(err, os.Chmod(dir, 0o755)); err != nil {
		fmt.Fprintf(os.Stderr, "%v\n%s", err, out)
		return 1
	}
	return m.Run()
}

// machine is a scratch home and project, with nothing inherited but PATH.
type machine struct {
	T             testing.TB
	Home, Project string
	// Bin is first on PATH, for stub programs.
	Bin string
	Env []string
}

// newBareMachine makes a machine that lasts as long as the test.
func newBareMachine(t testing.TB) *machine {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	m := &machine{T: t, Home: filepath.Join(root, "home"), Project: filepath.Join(root, "project"), Bin: filepath.Join(root, "bin")}
	for _, dir := range []string{m.Home, m.Bin, filepath.Join(m.Project, ".git")} {
		must(t, os.MkdirAll(dir, 0o700))
	}
	m.Env = []string{"HOME=" + m.Home, "PATH=" + m.Bin + ":" + os.Getenv("PATH"), "W=" + binary, "LC_ALL=C"}
	m.Stub("devin", "") // of an unknown version, so that both the wrapper and the after-hook work
	return m
}

// must ends the test on an error.
func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// State is a path inside our state folder.
func (m *machine) State(parts ...string) string {
	return filepath.Join(append([]string{m.Home, ".local", "state", "token-optimizer"}, parts...)...)
}

// Write makes a file and its folders. A relative path starts at the project.
func (m *machine) Write(path, text string) string {
	m.T.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(m.Project, path)
	}
	must(m.T, os.MkdirAll(filepath.Dir(path), 0o700))
	must(m.T, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// Stub puts a shell script on PATH.
func (m *machine) Stub(name, script string) {
	m.T.Helper()
	// No other test may fork while the file is open, or it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	must(m.T, os.Chmod(m.Write(filepath.Join(m.Bin, name), "#!/bin/sh\n"+script+"\n"), 0o700))
}

// Command prepares a program to run in the project.
func (m *machine) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = m.Project, append([]string(nil), m.Env...)
	return cmd
}

// output is how a process ended. Status is negative for a signal.
type output struct {
	Stdout, Stderr string
	Status         int
}

// Run runs a prepared command to its end.
func (m *machine) Run(cmd *exec.Cmd) output {
	m.T.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		m.T.Errorf("%s: %v", cmd, err)
		return output{}
	}
	return output{Stdout: stdout.String(), Stderr: stderr.String(), Status: exitStatus(cmd.ProcessState)}
}

// exitStatus is an exit status, or a signal's number made negative.
func exitStatus(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return -int(status.Signal())
	}
	return state.ExitCode()
}

// Ours runs our binary.
func (m *machine) Ours(args ...string) output {
	m.T.Helper()
	return m.Run(m.Command(binary, args...))
}

// Bash runs a script, in which $W is our binary.
func (m *machine) Bash(script string) output {
	m.T.Helper()
	return m.Run(m.Command("bash", "-c", script))
}

var headerLine = regexp.MustCompile(`^\[token-optimizer: (?:\d+ lines folded to \d+|shortened in the next \d+ lines?); original: (.+ recover (\d+))\]\n`)

// header returns the recover command and the ID in folded output, or nothing.
func header(output string) (command, id string) {
	if match := headerLine.FindStringSubmatch(output); match != nil {
		return match[1], match[2]
	}
	return "", ""
}
