//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// prepared is the folder of one explicit capture.
type prepared struct {
	m   *machine
	dir string
}

func prepare(m *machine, stdout, stderr string) prepared {
	p := prepared{m, strings.TrimSuffix(m.Ours("prepare").Stdout, "\n")}
	m.Write(p.file("stdout"), stdout)
	m.Write(p.file("stderr"), stderr)
	return p
}

func (p prepared) file(name string) string { return filepath.Join(p.dir, name) }

func (p prepared) seal(status string) output {
	return p.m.Ours("seal", "--capture", p.dir, "--exit-code", status)
}

func (p prepared) filter(status string, more ...string) output {
	return p.m.Ours(append([]string{"filter", "--stdout", p.file("stdout"), "--stderr", p.file("stderr"), "--exit-code", status}, more...)...)
}

func TestExplicitWorkflow(t *testing.T) {
	m := newMachine(t)
	p := prepare(m, noise, "a warning\n")
	wantRefusal(t, p.filter("3"), "not sealed")
	wantRefusal(t, p.seal("256"), "0 to 255")
	want(t, p.seal("3"), output{})
	wantRefusal(t, p.seal("0"), "already sealed")
	wantRefusal(t, p.filter("0"), "status 3, not 0")
	wantRefusal(t, p.filter("3", "--format", "yaml"), "git-status")

	generic := p.filter("3", "--fold-failures")
	id := foldedID(t, generic.Stdout)
	for _, format := range []string{"git-status", "git-log", "listing", "search", "tests", "build"} {
		if got := p.filter("3", "--fold-failures", "--format", format); got.Status != 3 || len(got.Stdout) > len(generic.Stdout) {
			t.Errorf("%s: status %d, %d bytes against generic's %d", format, got.Status, len(got.Stdout), len(generic.Stdout))
		}
	}
	want(t, m.Ours("recover", "--capture-id", id, "--exit-code", "3"), output{Stdout: noise, Stderr: "a warning\n"})
	if listed := m.Ours("captures", "list").Stdout; !strings.Contains(listed, id+"  explicit") {
		t.Errorf("listed:\n%s", listed)
	}

	unnamed := prepare(m, noise, "a warning\n")
	want(t, unnamed.seal("3"), output{})
	for _, raw := range []prepared{p, unnamed} {
		want(t, raw.filter("3"), output{Stdout: noise, Stderr: "a warning\n", Status: 3})
	}
	if exists(unnamed.dir) || !exists(p.dir) {
		t.Error("raw delivery must remove a capture, unless a header has named it")
	}
}

func TestCredentialGoesEvenIfTheReaderLeavesEarly(t *testing.T) {
	m := newMachine(t)
	p := prepare(m, "API_KEY=FAKE456\n"+strings.Repeat(noise, 100), "")
	want(t, p.seal("0"), output{})
	want(t, m.Bash(`cd '`+p.dir+`' && "$W" filter --stdout stdout --stderr stderr --exit-code 0 | head -1`), output{Stdout: "API_KEY=FAKE456\n"})
	if exists(p.dir) {
		t.Error("the capture was kept")
	}
}

func TestTamperedCaptureIsRefusedAndKept(t *testing.T) {
	m := newMachine(t)
	elsewhere := m.Write("elsewhere", noise)
	instead := func(put func(path string) error) func(string) error {
		return func(path string) error {
			time.Sleep(20 * time.Millisecond) // birth times are only as fine as the kernel's tick
			must(t, os.Remove(path))
			return put(path)
		}
	}
	for cause, tamper := range map[string]func(path string) error{
		"symbolic link":       instead(func(path string) error { return os.Symlink(elsewhere, path) }),
		"not a regular file":  instead(func(path string) error { return syscall.Mkfifo(path, 0o600) }),
		"substituted":         func(path string) error { return os.Rename(m.Write(path+".new", noise), path) },
		"hard link":           func(path string) error { return os.Link(path, path+".twin") },
		"open to other users": func(path string) error { return os.Chmod(path, 0o644) },
		"larger than 8 MiB":   func(path string) error { return os.Truncate(path, 8<<20+1) },
	} {
		early, late := prepare(m, noise, ""), prepare(m, noise, "")
		want(t, late.seal("0"), output{})
		must(t, tamper(early.file("stdout")))
		must(t, tamper(late.file("stdout")))
		wantRefusal(t, early.seal("0"), cause)
		wantRefusal(t, late.filter("0"), cause)
		wantRefusal(t, m.Ours("recover", filepath.Base(late.dir)), cause)
		if !exists(early.file("stdout")) || !exists(late.file("stdout")) {
			t.Errorf("%s: a refusal deleted the file", cause)
		}
	}

	p, other := prepare(m, noise, ""), prepare(m, noise, "")
	want(t, p.seal("0"), output{})
	wantRefusal(t, m.Ours("filter", "--stdout", elsewhere, "--stderr", p.file("stderr"), "--exit-code", "0"), "not the stdout file")
	wantRefusal(t, m.Ours("filter", "--stdout", p.file("stdout"), "--stderr", other.file("stderr"), "--exit-code", "0"), "different captures")
	wantRefusal(t, m.Ours("seal", "--capture", m.Project, "--exit-code", "0"), "not a folder that prepare made")
	m.Write(p.file("stdout"), strings.Replace(noise, "ok", "no", 1))
	wantRefusal(t, p.filter("0"), "does not match its seal")

	wantRefusal(t, m.Ours("captures", "clean"), "IDs or --all")
	want(t, m.Ours("captures", "clean", "--all"), output{Stdout: "Captures removed: 14\n"})
	if read(t, elsewhere) != noise {
		t.Error("cleaning followed a link")
	}
}
