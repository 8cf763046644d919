//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"token-optimizer/internal/optimizer/summary"
	"token-optimizer/internal/tokens"
)

type user struct{ *machine }

func newUser(t *testing.T) user { return user{newBareMachine(t)} }

// run returns both streams of a command of ours that must succeed.
func (u user) run(args ...string) string {
	u.T.Helper()
	out := u.Ours(args...)
	if out.Status != 0 {
		u.T.Fatalf("%q: status %d\n%.500s", args, out.Status, out.Stderr)
	}
	return out.Stdout + out.Stderr
}

func (u user) report() (r summary.Report) {
	u.T.Helper()
	must(u.T, json.Unmarshal([]byte(u.run("devin-summary", "--json")), &r))
	return r
}

// passingTests makes a stand-in for go that prints n passing tests, then last.
func (u user) passingTests(n int, last string) (output string) {
	var log strings.Builder
	for i := range n {
		fmt.Fprintf(&log, "=== RUN   TestTide%d\n--- PASS: TestTide%d (0.00s)\n", i, i)
	}
	output = log.String() + "PASS\nok  \texample.test/tide\t0.012s\n" + last
	u.Write("log", output)
	u.Stub("go", "cat log")
	return output
}

func TestBaselineIsWhatDevinWouldHaveShown(t *testing.T) {
	u := newUser(t)
	output := u.passingTests(50_000, "")
	folded := u.run("run", "--", filepath.Join(u.Bin, "go"), "test", "-v")
	r, preview := u.report(), tokens.DefaultTruncation().Tokens([]byte(output))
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
	must(t, os.Truncate(u.Write("huge", "first line\n"), 100<<20))
	u.run("run", "--", "head", "-1", "huge")
	if r := u.report(); r.Events != 1 || r.Original > 5 || r.Net != 0 || r.Reduction != 0 {
		t.Errorf("%+v", r)
	}
}

func TestRecoveringTheOriginalShowsALoss(t *testing.T) {
	u := newUser(t)
	u.passingTests(200, "")
	folded := u.run("run", "--", filepath.Join(u.Bin, "go"), "test", "-v")
	_, id := header(folded)
	before := u.report()
	if id == "" || before.Net <= 0 {
		t.Fatalf("nothing was saved: %.200s", folded)
	}
	u.run("recover", id)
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
	u.run("run", "--session", "FAKE789", "--", filepath.Join(u.Bin, "go"), "test", "-v", "--password=FAKE123")
	output := u.passingTests(200, "API_\x1b[1mKEY=FAKE456\n")
	if u.run("run", "--session", "FAKE789", "--", filepath.Join(u.Bin, "go"), "test", "-v", "--password=FAKE123") != output {
		t.Error("output with a credential was changed")
	}
	if r := u.report(); r.Folded != 1 || r.Sessions != 1 || len(r.Reasons) != 1 || r.Reasons[0].Code != "credential" {
		t.Errorf("%+v", r)
	}
	if list := u.run("captures", "list"); len(regexp.MustCompile(`\b\d{12}\b`).FindAllString(list, -1)) != 1 {
		t.Errorf("want only the first output stored:\n%s", list)
	}
	must(t, filepath.Walk(u.State(), func(path string, info fs.FileInfo, err error) error {
		data, _ := os.ReadFile(path)
		if info.Mode().Perm()&0o077 != 0 || bytes.Contains(data, []byte("FAKE")) || bytes.Contains(data, []byte(u.Bin)) {
			t.Errorf("%s has mode %v and holds %.300q", path, info.Mode(), data)
		}
		return err
	}))
}

func TestEmptySummaryHelpsAndWritesNothing(t *testing.T) {
	u := newUser(t)
	if text := u.run("devin-summary"); !strings.Contains(text, "install --after") {
		t.Error(text)
	}
	if left := u.Bash(`ls -A "$HOME"; ls -A`); left != (output{Stdout: ".git\n"}) {
		t.Errorf("%+v", left)
	}
}

func TestUnreadableLedgerIsNamedRatherThanShownAsEmpty(t *testing.T) {
	u := newUser(t)
	u.run("run", "--", "true")
	state := u.State()
	must(t, os.Chmod(state, 0o755))
	if out := u.Ours("devin-summary", "--json"); out.Status != 2 || !strings.Contains(out.Stderr, state) {
		t.Errorf("%+v", out)
	}
}
