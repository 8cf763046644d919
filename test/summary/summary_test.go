// Package summary_test checks devin-summary against what the built program really did.
package summary_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"token-optimizer/internal/paths"
	"token-optimizer/internal/settings"
	"token-optimizer/internal/summary"
	"token-optimizer/internal/tokens"
)

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "summary-test")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, paths.Name)
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "../../cmd/token-optimizer").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, out))
	}
	m.Run()
}

// A user has a scratch home, which is also the working folder.
type user struct {
	*testing.T
	home string
}

func newUser(t *testing.T) user { return user{t, t.TempDir()} }

func (u user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u user) command(args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Dir, cmd.Env = u.home, []string{"HOME=" + u.home, "PATH=" + os.Getenv("PATH")}
	return cmd
}

func (u user) run(args ...string) string {
	u.Helper()
	out, err := u.command(args...).CombinedOutput()
	if err != nil {
		u.Fatalf("%q: %v\n%.500s", args, err, out)
	}
	return string(out)
}

func (u user) report() (r summary.Report) {
	u.Helper()
	u.must(json.Unmarshal([]byte(u.run("devin-summary", "--json")), &r))
	return r
}

// passingTests makes a stand-in for go that prints n passing tests, then last.
func (u user) passingTests(n int, last string) (output string) {
	var log strings.Builder
	for i := range n {
		fmt.Fprintf(&log, "=== RUN   TestTide%d\n--- PASS: TestTide%d (0.00s)\n", i, i)
	}
	output = log.String() + "PASS\nok  \texample.test/tide\t0.012s\n" + last
	u.must(os.WriteFile(filepath.Join(u.home, "log"), []byte(output), 0o600))
	u.must(os.WriteFile(filepath.Join(u.home, "go"), []byte("#!/bin/sh\ncat log\n"), 0o700))
	return output
}

func TestBaselineIsWhatDevinWouldHaveShown(t *testing.T) {
	u := newUser(t)
	output := u.passingTests(50_000, "")
	folded := u.run("run", "--", "./go", "test", "-v")
	r, preview := u.report(), tokens.Shown(settings.DefaultHostLimit, []byte(output))
	if r.Folded != 1 || r.NativeShown != preview || r.Net != preview-tokens.Estimate([]byte(folded)) || r.Reduction < 100*r.Net {
		t.Errorf("Devin would have shown %d: %+v", preview, r)
	}
}

func TestStreamedOutputSavesNothing(t *testing.T) {
	u := newUser(t)
	u.run("run", "--", "seq", "-f", "%.0f", "2000000")
	if r := u.report(); r.Events != 1 || r.Net != 0 || r.Reduction != 0 {
		t.Errorf("%+v", r)
	}
}

func TestReadingTheTopOfAHugeFileSavesNothing(t *testing.T) {
	u := newUser(t)
	huge := filepath.Join(u.home, "huge")
	u.must(os.WriteFile(huge, []byte("first line\n"), 0o600))
	u.must(os.Truncate(huge, 100<<20))
	u.run("run", "--", "head", "-1", "huge")
	if r := u.report(); r.Events != 1 || r.Original > 5 || r.Net != 0 || r.Reduction != 0 {
		t.Errorf("%+v", r)
	}
}

func TestRecoveringTheOriginalShowsALoss(t *testing.T) {
	u := newUser(t)
	u.passingTests(200, "")
	folded := u.run("run", "--", "./go", "test", "-v")
	id := regexp.MustCompile(`recover (\w+)`).FindStringSubmatch(folded)
	before := u.report()
	if id == nil || before.Net <= 0 {
		t.Fatalf("nothing was saved: %.200s", folded)
	}
	u.run("recover", id[1])
	if after := u.report(); after.Net != -before.Delivered || after.Reduction != before.Reduction || after.Recoveries != 1 {
		t.Errorf("before %+v\nafter %+v", before, after)
	}
	text := u.run("devin-summary")
	if !strings.HasPrefix(text, "Net estimate: -") || !strings.Contains(text, "a loss") || strings.ContainsAny(text, "$\x1b") {
		t.Error(text)
	}
}

func TestNoCredentialCommandOrLabelReachesTheState(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	u := newUser(t)
	u.passingTests(200, "")
	u.run("run", "--session", "FAKE789", "--", "./go", "test", "-v", "--password=FAKE123")
	output := u.passingTests(200, "API_\x1b[1mKEY=FAKE456\n")
	if u.run("run", "--session", "FAKE789", "--", "./go", "test", "-v", "--password=FAKE123") != output {
		t.Error("output with a credential was changed")
	}
	if r := u.report(); r.Folded != 1 || r.Sessions != 1 || len(r.Reasons) != 1 || r.Reasons[0].Code != "credential" {
		t.Errorf("%+v", r)
	}
	if list := u.run("captures", "list"); len(regexp.MustCompile(`\b\d{12}\b`).FindAllString(list, -1)) != 1 {
		t.Errorf("want only the first output stored:\n%s", list)
	}
	u.must(filepath.Walk(paths.Under(u.home).State(), func(path string, info fs.FileInfo, err error) error {
		data, _ := os.ReadFile(path)
		if info.Mode().Perm()&0o077 != 0 || bytes.Contains(data, []byte("FAKE")) || bytes.Contains(data, []byte("./go")) {
			t.Errorf("%s has mode %v and holds %.300q", path, info.Mode(), data)
		}
		return err
	}))
}

func TestEmptySummaryHelpsAndWritesNothing(t *testing.T) {
	u := newUser(t)
	if text := u.run("devin-summary"); !strings.Contains(text, "install --devin --auto") {
		t.Error(text)
	}
	if left, err := os.ReadDir(u.home); err != nil || len(left) > 0 {
		t.Errorf("%v, %v", left, err)
	}
}

func TestUnreadableLedgerIsNamedRatherThanShownAsEmpty(t *testing.T) {
	u := newUser(t)
	u.run("run", "--", "true")
	state := paths.Under(u.home).State()
	u.must(os.Chmod(state, 0o755))
	cmd := u.command("devin-summary", "--json")
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), state) {
		t.Errorf("%v: %s", cmd.ProcessState, out)
	}
}
