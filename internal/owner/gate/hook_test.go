package gate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"token-optimizer/internal/owner/git/gittest"
	"token-optimizer/internal/owner/review"
)

func hook(t *testing.T, dir, line string) error {
	text, _ := json.Marshal(line)
	return Hook(t.Context(), fmt.Appendf(nil, `{"tool_name": "exec", "tool_input": {"command": %s, "workdir": %q}}`, text, dir))
}

func TestAMergeIsAlwaysRefused(t *testing.T) {
	for _, line := range []string{
		"gh pr merge", "/usr/bin/gh -R a/b pr merge 1", "gh pr --repo a/b merge", `"gh" p\r 'merge'`, "A=1 gh pr merge",
		"true && gh pr merge", "x | gh pr merge &", "(gh pr merge)", "echo $(gh pr merge)", "if x; then\ngh pr merge\nfi",
		"sudo -u a env B=1 timeout 5 nice gh pr merge", "echo 1 | xargs gh pr merge", "token-optimizer run -- gh pr merge",
		"bash -lc 'cd a; gh pr merge'", `sh -c "sh -c 'gh pr merge'"`, `sh -c "cd $A && gh pr merge"`, "eval gh pr merge",
		"env -S 'gh pr merge'", "echo 'gh pr merge' | sh", "bash <<E\ngh pr merge\nE", "$GH pr merge", "~/bin/gh pr merge",
		"gh pr $VERB", `c="gh pr merge"; $c`, `find . -exec gh pr merge {} \;`, "gh pr merge 'unclosed",
		"gh api -X PUT repos/a/b/pulls/1/merge", "gh api graphql -f query='mutation { mergePullRequest }'",
		"watch 'gh pr merge 1'", "nix-shell --run 'cd a; gh pr merge'", "ssh box 'gh pr merge'", "su ana -c 'gh pr merge'",
		"flock lock -c 'gh pr merge'", "script -qc 'gh pr merge' log", "some-launcher gh pr merge",
		`sh -c "gh pr merge 'unclosed"`, `g"h" p\r merge 'unclosed`,
		"gh api repos/a/b/pulls -f head=x", "gh pr merge # " + strings.Repeat("x", 1<<20),
	} {
		if _, refused := errors.AsType[Refusal](hook(t, "/nowhere", line)); !refused {
			t.Errorf("%.80q was not refused", line)
		}
	}
	for _, payload := range []string{`{"tool_input": {"command": "gh pr merge`, `{"tool_input": {"command": ["gh", "pr", "merge"]}}`} {
		if Hook(t.Context(), []byte(payload)) == nil {
			t.Errorf("%q was not refused", payload)
		}
	}
}

func TestOtherCommandsRun(t *testing.T) {
	for _, line := range []string{
		"", "ls 'unclosed", "gh pr view 1", "gh pr list --search merge", "gh pr create --help", "gh issue create", "git merge main",
		"echo gh pr merge", "git commit -m 'run gh pr create, never gh pr merge'", "grep -r 'gh pr merge' .",
		"cat >notes <<E\ngh pr merge\nE", "gh api repos/a/b/pulls", "gh api repos/a/b/pulls/1/merge", "ls # gh pr merge", "# gh pr merge",
		"man gh pr merge", "watch 'gh pr checks'", "gh api repos/a/b/pulls -X",
	} {
		if err := hook(t, "/nowhere", line); err != nil {
			t.Errorf("%q: %v", line, err)
		}
	}
	for _, payload := range []string{
		"rubbish", `{"tool_name": "write", "tool_input": {"content": "gh pr merge"}}`,
		`{"hook_event_name": "PostToolUse", "tool_name": "exec", "tool_input": {"command": "gh pr merge"}}`,
	} {
		if err := Hook(t.Context(), []byte(payload)); err != nil {
			t.Errorf("%q: %v", payload, err)
		}
	}
}

func TestCreateIsHeldUntilItsCommitHasPassed(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"a": "1", "sub/b": ""})
	want := func(line, refusal string) {
		t.Helper()
		if err := hook(t, repo.Dir, line); (err == nil) != (refusal == "") || !strings.Contains(fmt.Sprint(err), refusal) {
			t.Errorf("%s: got %v, want %q", line, err, refusal)
		}
	}
	reviewed := func(r Record) {
		r.Tree, _ = repo.WorkTree(t.Context())
		r.Base = cmp.Or(r.Base, repo.Git("rev-parse", "main"))
		if err := Keep(t.Context(), repo.Repo, r); err != nil {
			t.Fatal(err)
		}
	}
	repo.Git("switch", "--create", "fix")
	repo.Write(gittest.Files{"a": "2"})
	want("gh pr new", "no review")
	reviewed(Record{Verdict: review.Pass})
	want("gh pr create", "commit them first")
	repo.CommitAll()
	want("git push && cd sub && timeout 9 gh pr create --fill", "")
	want("gh pr create && gh pr merge", "a person merges")
	want("gh pr create --head main", "has not passed")
	want("cd /nowhere && gh pr create", "which repository")
	want("env -C /nowhere gh pr create", "which repository")
	t.Setenv("HOME", repo.Dir)
	want("cd /nowhere; cd ~/sub && gh pr create", "")
	want("echo 3 >a && git commit -am more && gh pr create", "by itself")
	repo.Git("update-ref", "refs/remotes/origin/fix", "main")
	want("gh pr create", "push first")
	want("git push && git status && gh pr create", "")
	repo.Git("update-ref", "refs/remotes/origin/fix", "fix")
	reviewed(Record{Verdict: review.Pass, Base: repo.Git("rev-parse", "fix")})
	want("gh pr create", "only part")

	reviewed(Record{Verdict: review.PassWithGaps, Body: "Old. It is fast.", False: []string{"It is fast."}})
	want("gh pr create -b 'New. It is fast.'", "FALSE")
	want("gh pr create --body \"$(cat <<'E'\nIt is fast.\nE\n)\"", "FALSE")
	want(`gh pr create --body "$TEXT"`, "--body-file")
	want("gh pr create --fill", "--body-file")
	repo.Write(gittest.Files{"pr.md": "New."})
	want("gh pr create --body-file=pr.md", "")
	reviewed(Record{Verdict: review.FixFirst})
	want("gh pr create --body-file=pr.md", "FIX FIRST")
}

func TestEachTreeKeepsItsOwnReview(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"a": ""})
	verdicts := map[string]review.Verdict{"1": review.Pass, "2": review.FixFirst, "3": review.PassWithGaps}
	for content, verdict := range verdicts {
		repo.Write(gittest.Files{"a": content})
		tree, err := repo.WorkTree(t.Context())
		if err = cmp.Or(err, Keep(t.Context(), repo.Repo, Record{Tree: tree, Verdict: verdict})); err != nil {
			t.Fatal(err)
		}
	}
	for content, verdict := range verdicts {
		repo.Write(gittest.Files{"a": content})
		if _, err := Passed(t.Context(), repo.Repo, "", nil); (err == nil) != verdict.Passed() {
			t.Errorf("after %s: got %v", verdict, err)
		}
	}
}

func TestAReviewThatCannotBeKeptSaysSo(t *testing.T) {
	for _, obstacle := range []string{"devin-owner", "devin-owner/reviews.lock/x", "devin-owner/reviews.json/x"} {
		repo := gittest.New(t, gittest.Files{"a": ""})
		repo.Write(gittest.Files{".git/" + obstacle: ""})
		if Keep(t.Context(), repo.Repo, Record{Verdict: review.FixFirst}) == nil {
			t.Errorf("no error with %s in the way", obstacle)
		}
	}
}

func TestOnlyARecordOfVersionOneOpensTheGate(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"a": ""})
	tree := repo.Git("rev-parse", "HEAD^{tree}")
	for version, opens := range map[string]bool{"1": true, "2": false, "": false} {
		repo.Write(gittest.Files{".git/devin-owner/reviews.json": fmt.Sprintf(`{"version": %s, "records": [{"tree": %q, "verdict": %q}]}`, version, tree, review.Pass)})
		if _, err := Passed(t.Context(), repo.Repo, "", nil); (err == nil) != opens {
			t.Errorf("version %q: got %v", version, err)
		}
	}
}

func TestARecordFromTheFirstReleaseOpens(t *testing.T) {
	data, err := os.ReadFile("testdata/reviews-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	repo := gittest.New(t, gittest.Files{"limit.conf": "2\n"})
	repo.Write(gittest.Files{".git/devin-owner/reviews.json": string(data), "pr.md": "edited since"})
	record, err := Passed(t.Context(), repo.Repo, "", nil)
	if err != nil || record.Allows("The limit is 2.") != nil || record.Allows("It is faster.") == nil {
		t.Errorf("got %+v, %v", record, err)
	}
}
