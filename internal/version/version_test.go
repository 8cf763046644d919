package version_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestABuildFromACheckoutReportsItsCommit(t *testing.T) {
	dir, binary := t.TempDir(), filepath.Join(t.TempDir(), "show")
	run := func(argv ...string) string {
		t.Helper()
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", argv, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	write := func(name, text string) {
		t.Helper()
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(want string, flags ...string) {
		t.Helper()
		run(append([]string{"go", "build", "-buildvcs=auto", "-o", binary}, flags...)...)
		if got := run(binary); got != want {
			t.Errorf("built with %q: the version is %q, want %q", flags, got, want)
		}
	}
	source, err := os.ReadFile("version.go")
	if err != nil {
		t.Fatal(err)
	}
	write("main.go", strings.Replace(string(source), "package version", "package main", 1)+"func main() { println(String()) }\n")
	write("go.mod", "module show\n\ngo 1.26\n")
	expect("dev")

	run("git", "init", "-q")
	run("git", "add", ".")
	run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Start")
	commit := run("git", "rev-parse", "--short=7", "HEAD")
	expect(commit)
	write("notes.txt", "not committed")
	expect(commit + "-dirty")
	expect("v1.2.0", "-ldflags=-X main.release=v1.2.0")
}
