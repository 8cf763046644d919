package checkout

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"token-optimizer/internal/owner/git/gittest"
)

const patience = time.Minute

func copyOf(t *testing.T, repo gittest.Repo, share ...string) *Copy {
	scratch, err := NewScratch(repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(scratch.Close)
	tree, err := ReadTree(t.Context(), repo.Repo, "HEAD", share)
	if err != nil {
		t.Fatal(err)
	}
	c, err := tree.Copy(t.Context(), scratch, 0)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func run(t *testing.T, c *Copy, line string) Result {
	t.Helper()
	result, err := c.Run(t.Context(), Shell{Line: line, Env: os.Environ()}, Limits{Time: patience})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestWritesStayInTheCopy(t *testing.T) {
	repo := gittest.New(t, gittest.Files{".gitignore": "build\n", "src/a": "a", "go.mod": "replace a => ../library\n"})
	repo.Git("tag", "v1")
	repo.Write(gittest.Files{"build/out": "out", "../library/b": "b"})
	if err := os.Symlink(repo.Dir+"/src", repo.Dir+"/build/link"); err != nil {
		t.Fatal(err)
	}
	line := "cat build/out ../library/b; git describe --tags; git remote; " +
		"echo x | tee build/out build/link/a " + repo.Dir + "/src/a >/dev/null; cat src/a"
	if got := run(t, copyOf(t, repo), line).Output; got != "outbv1\nx\n" {
		t.Errorf("got %q", got)
	}
	if out, _ := os.ReadFile(repo.Dir + "/build/out"); string(out) != "out" || repo.Git("status", "--short") != "" {
		t.Error("the original changed")
	}
}

func TestApplyUndoesTheLastEdits(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"a": "a", "pkg/b": "b"})
	c := copyOf(t, repo)
	repo.Write(gittest.Files{"a": "the user works on"})
	for _, step := range []struct {
		edits Edits
		want  string
	}{
		{Edits{"a": {0o644, "A"}, "pkg/b": {}, "new/c": {0o644, "C"}}, "a\nnew\nAC"},
		{Edits{"pkg/b": {}, "pkg": {0o644, "file"}}, "a\npkg\nafile"},
		{nil, "a\npkg\nab"},
	} {
		if err := c.Apply(t.Context(), step.edits); err != nil {
			t.Fatal(err)
		}
		if got := run(t, c, "ls; cat * */* 2>/dev/null").Output; got != step.want {
			t.Errorf("got %q, want %q", got, step.want)
		}
	}
}

// hang starts a grandchild that holds the FIFO open for as long as it lives.
func hang(t *testing.T) (line, fifo string) {
	fifo = filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	session, _ := exec.LookPath("setsid") // where there is one, the grandchild leaves the process group too
	return "(trap '' TERM; " + session + " sleep 600 >" + fifo + " &); sleep 600", fifo
}

// outlives waits for the grandchild to start, calls end, and reports whether it is still there.
func outlives(t *testing.T, fifo string, end func()) bool {
	file, err := os.Open(fifo)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	end()
	gone := make(chan struct{})
	go func() { _, _ = file.Read(make([]byte, 1)); close(gone) }()
	select {
	case <-gone:
		return false
	case <-time.After(patience):
		return true
	}
}

func TestTimeoutKillsAllThatTheRunStarted(t *testing.T) {
	c := copyOf(t, gittest.New(t, nil))
	line, fifo := hang(t)
	timedOut := make(chan bool)
	go func() {
		result, _ := c.Run(t.Context(), Shell{Line: line, Env: os.Environ()}, Limits{Time: 3 * time.Second})
		timedOut <- result.TimedOut
	}()
	if outlives(t, fifo, func() {}) || !<-timedOut {
		t.Error("the grandchild lives, or the run did not time out")
	}
}

func TestKillEndsTheTestsAndTheNextRunClearsUp(t *testing.T) {
	if line := os.Getenv("SANDBOX_TEST_LINE"); line != "" {
		run(t, copyOf(t, gittest.New(t, nil)), line)
		return
	}
	t.Setenv("TMPDIR", t.TempDir())
	line, fifo := hang(t)
	if runtime.GOOS == "linux" { // a server with its own session and environment, which has run for a while
		line = "env -i setsid sh -c 'sleep 1; exec sleep 600 >" + fifo + "' & sleep 600"
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "SANDBOX_TEST_LINE="+line)
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	if outlives(t, fifo, func() { _ = child.Process.Kill(); _ = child.Wait() }) {
		t.Error("the grandchild lives")
	}
	var live []string
	for range 2 {
		scratch, err := NewScratch("/shop")
		if err != nil {
			t.Fatal(err)
		}
		defer scratch.Close()
		live = append(live, scratch.Dir)
	}
	if got, _ := filepath.Glob(filepath.Dir(live[0]) + "/*"); strings.Join(got, " ") != strings.Join(live, " ") {
		t.Errorf("got %v, want only %v", got, live)
	}
}

func TestLargeScratchFreesItsNameAndThenGoes(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	scratch, err := NewScratch("/shop")
	if err != nil {
		t.Fatal(err)
	}
	dir := scratch.Dir
	scratch.files.Store(manyFiles + 1)
	scratch.Close()
	if _, err := os.Stat(dir); err == nil {
		t.Error("its name is still taken")
	}
	for end := time.Now().Add(patience); time.Now().Before(end); time.Sleep(10 * time.Millisecond) {
		if left, _ := filepath.Glob(dir + "*"); left == nil {
			return
		}
	}
	t.Error("it is still there")
}

func TestFloodKeepsItsEnds(t *testing.T) {
	result, _ := Shell{Line: "printf start; head -c 5000000 /dev/zero; printf end"}.run(t.Context(), Limits{Time: time.Minute}, false)
	got := result.Output
	if !strings.HasPrefix(got, "start") || !strings.HasSuffix(got, "end") || len(got) > 3*keptOutput {
		t.Errorf("kept %d bytes", len(got))
	}
}

func TestGoBuildsInTheScratchFolder(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"go.mod": "module a\n"})
	c := copyOf(t, repo)
	scratch := &Scratch{Dir: t.TempDir()}
	for theirs, want := range map[string]string{"": scratch.Dir, "/theirs": "/theirs"} {
		cmd := c.tree.Prepare(t.Context(), scratch, Shell{Env: append(os.Environ(), "GOTMPDIR="+theirs)})
		if got := lookup(cmd.Env, "GOTMPDIR"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
