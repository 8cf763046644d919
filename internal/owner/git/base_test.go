package git_test

import (
	"strings"
	"testing"

	"token-optimizer/internal/owner/git/gittest"
)

func TestBaseIsWhereTheBranchLeft(t *testing.T) {
	repo := gittest.New(t, nil)
	fork := repo.Git("rev-parse", "HEAD")
	repo.Git("branch", "fix")
	repo.Write(gittest.Files{"later": ""})
	repo.CommitAll()
	tip := repo.Git("rev-parse", "HEAD")
	repo.Git("update-ref", "refs/remotes/origin/stable", tip)
	repo.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/stable")
	repo.Git("switch", "--quiet", "fix")
	t.Setenv("GIT_DIR", t.TempDir()) // as in another repository's hook

	if base, err := repo.Base(t.Context(), ""); err != nil || base.Ref+base.Tip+base.Commit != "origin/stable"+tip+fork {
		t.Errorf("got %+v, %v", base, err)
	}
	if _, err := repo.Base(t.Context(), "--all"); err == nil || !strings.Contains(err.Error(), "names no commit") {
		t.Errorf("an option for a ref: got %v", err)
	}
}

func TestWorkTreeHoldsNewFilesAndLeavesTheIndex(t *testing.T) {
	repo := gittest.New(t, gittest.Files{".gitignore": "ignored\n"})
	repo.Write(gittest.Files{"new": "", "ignored": ""})
	tree, err := repo.WorkTree(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if got := repo.Git("ls-tree", "--name-only", tree) + " " + repo.Git("status", "--short"); got != ".gitignore\nnew ?? new" {
		t.Errorf("got %q", got)
	}
}
