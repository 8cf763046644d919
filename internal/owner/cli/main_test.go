package cli_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"token-optimizer/internal/owner/cli"
)

const (
	program    = "devin-owner"
	forgeToken = "made-up-forge-key-for-tests"
	devinToken = "cog_made-up-devin-key-for-tests"
)

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == program {
		os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func slow(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("starts many processes")
	}
	t.Parallel()
}

// machine runs devin-owner in a folder, with a home of its own and none of the user's environment.
type machine struct {
	t         *testing.T
	dir, home string
	env       []string
}

func newMachine(t *testing.T, dir string, env ...string) *machine {
	home := t.TempDir()
	check(os.Symlink(must(os.Executable()), filepath.Join(home, program)))
	return &machine{t: t, dir: dir, home: home, env: append([]string{
		"HOME=" + home, "TMPDIR=" + t.TempDir(), "PATH=" + home + ":" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1",
		"GORACE=atexit_sleep_ms=0",
	}, env...)}
}

type outcome struct {
	status int
	out    string // both streams
	stdout string
}

func (m *machine) command(name string, args ...string) *exec.Cmd {
	if name == program {
		name = filepath.Join(m.home, program)
	}
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = m.dir, m.env
	return cmd
}

// finish runs cmd. started, if given, is called once there is a process.
func finish(cmd *exec.Cmd, started func()) outcome {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	check(cmd.Start())
	if started != nil {
		started()
	}
	if err := cmd.Wait(); !errors.As(err, new(*exec.ExitError)) {
		check(err)
	}
	return outcome{cmd.ProcessState.ExitCode(), stdout.String() + stderr.String(), stdout.String()}
}

func (m *machine) run(args ...string) outcome { return finish(m.command(program, args...), nil) }

// want runs devin-owner, and fails the test unless it ends with the status and prints each text.
func (m *machine) want(status int, texts []string, args ...string) outcome {
	m.t.Helper()
	got := m.run(args...)
	if got.status != status {
		m.t.Fatalf("%v: status %d, want %d:\n%s", args, got.status, status, got.out)
	}
	has(m.t, got.out, texts...)
	return got
}

func says(texts ...string) []string { return texts }

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("want no %q in:\n%s", part, text)
		}
	}
}

func write(path, text string) string {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(text), 0o644))
	return path
}

func read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}
