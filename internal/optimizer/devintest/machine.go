// Package devintest is for tests only. It has a scratch machine on which to run
// the real binary, and a stand-in for Devin CLI, written from Devin's
// documentation and others' reports. The stand-in shares no code with the
// product's own reading of rules, so that each is a check on the other.
package devintest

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

// Main builds the binary, as a release would, and runs a package's tests.
func Main(m *testing.M) int {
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

// Binary is the program that Main built.
func Binary() string { return binary }

// Machine is a scratch home and project, with nothing inherited but PATH.
type Machine struct {
	T             testing.TB
	Home, Project string
	// Bin is first on PATH, for stub programs.
	Bin string
	Env []string
}

// NewMachine makes a machine that lasts as long as the test.
func NewMachine(t testing.TB) *Machine {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	m := &Machine{T: t, Home: filepath.Join(root, "home"), Project: filepath.Join(root, "project"), Bin: filepath.Join(root, "bin")}
	for _, dir := range []string{m.Home, m.Bin, filepath.Join(m.Project, ".git")} {
		Must(t, os.MkdirAll(dir, 0o700))
	}
	m.Env = []string{"HOME=" + m.Home, "PATH=" + m.Bin + ":" + os.Getenv("PATH"), "W=" + binary, "LC_ALL=C"}
	return m
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// State is a path inside our state folder.
func (m *Machine) State(parts ...string) string {
	return filepath.Join(append([]string{m.Home, ".local", "state", "token-optimizer"}, parts...)...)
}

// Write makes a file and its folders. A relative path starts at the project.
func (m *Machine) Write(path, text string) string {
	m.T.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(m.Project, path)
	}
	Must(m.T, os.MkdirAll(filepath.Dir(path), 0o700))
	Must(m.T, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// Stub puts a shell script on PATH.
func (m *Machine) Stub(name, script string) {
	m.T.Helper()
	// No other test may fork while the file is open, or it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	Must(m.T, os.Chmod(m.Write(filepath.Join(m.Bin, name), "#!/bin/sh\n"+script+"\n"), 0o700))
}

// Command prepares a program to run in the project.
func (m *Machine) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = m.Project, append([]string(nil), m.Env...)
	return cmd
}

// Output is how a process ended. Status is negative for a signal.
type Output struct {
	Stdout, Stderr string
	Status         int
}

// Run runs a prepared command to its end.
func (m *Machine) Run(cmd *exec.Cmd) Output {
	m.T.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		m.T.Errorf("%s: %v", cmd, err)
		return Output{}
	}
	return Output{Stdout: stdout.String(), Stderr: stderr.String(), Status: Status(cmd.ProcessState)}
}

// Status is an exit status, or a signal's number made negative.
func Status(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return -int(status.Signal())
	}
	return state.ExitCode()
}

// Ours runs our binary.
func (m *Machine) Ours(args ...string) Output {
	m.T.Helper()
	return m.Run(m.Command(binary, args...))
}

// Bash runs a script, in which $W is our binary.
func (m *Machine) Bash(script string) Output {
	m.T.Helper()
	return m.Run(m.Command("bash", "-c", script))
}

var header = regexp.MustCompile(`^\[token-optimizer: \d+ lines folded to \d+; original: (.+ recover (\d+))\]\n`)

// Header returns the recover command and the ID in folded output, or nothing.
func Header(output string) (command, id string) {
	if match := header.FindStringSubmatch(output); match != nil {
		return match[1], match[2]
	}
	return "", ""
}
