package review

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"token-optimizer/internal/owner/git/gittest"
	"token-optimizer/internal/owner/prove"
	"token-optimizer/internal/owner/settings"
)

// halfTested is a change to two files, of which the test reads one.
func halfTested(t *testing.T) (Change, prove.Options) {
	repo := gittest.New(t, gittest.Files{"limit.conf": "1\n", "label.conf": "old\n"})
	repo.Write(gittest.Files{"limit.conf": "2\n", "label.conf": "new\n"})
	base, baseErr := repo.Base(t.Context(), "")
	tree, err := repo.WorkTree(t.Context())
	if err := errors.Join(baseErr, err); err != nil {
		t.Fatal(err)
	}
	c := Change{Repo: repo.Repo, Base: base, Head: "HEAD", Tree: tree, Settings: settings.Default(), Tier: Standard}
	return c, prove.Options{Dir: repo.Dir, Command: "grep -q 2 limit.conf"}
}

func TestTheReviewerDismissesASurvivorWithAReasonThatIsShown(t *testing.T) {
	c, runner := halfTested(t)
	const answer = `{"findings": [], "equivalent": [{"file": "label.conf", "line": 1, "reason": "nothing reads it"}]}`
	result, err := Run(t.Context(), c, Documents{}, runner, `echo '`+answer+`' >"$OWNER_ANSWER"`)
	const want = "label.conf:1: nothing reads it (accepted by the reviewer)"
	if err != nil || result.Verdict != Pass || !strings.Contains(result.Markdown(), want) {
		t.Errorf("got %v, %s\n%s", err, result.Verdict, result.Markdown())
	}
}

func TestAnInterruptEndsAReviewerInASessionOfItsOwn(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip("needs setsid")
	}
	fifo := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { // the FIFO is open for as long as the reviewer's child lives
		file, err := os.Open(fifo)
		if interrupt(); err == nil {
			_, err = io.ReadAll(file)
			file.Close()
		}
		ended <- err
	}()
	c, runner := halfTested(t)
	if _, err := Run(ctx, c, Documents{}, runner, "(setsid sh -c 'exec sleep 300 >"+fifo+"' &); sleep 300"); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	select {
	case err := <-ended:
		if err != nil {
			t.Error(err)
		}
	case <-time.After(time.Minute):
		t.Error("the reviewer's child lives")
	}
}
