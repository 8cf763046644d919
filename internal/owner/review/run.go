package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"token-optimizer/internal/owner/agent"
	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/prove"
	"token-optimizer/internal/owner/settings"
	"token-optimizer/internal/shell"
)

// Run reviews a change from start to end, with a local command as the
// reviewer. An error means that there was no review.
func Run(ctx context.Context, c Change, documents Documents, runner Runner, reviewer string) (Result, error) {
	if changed, err := checkout.Diff(ctx, c.Repo, c.Base.Commit, c.Tree, "--name-only"); changed == "" {
		return Result{}, cmp.Or(err, errors.New("nothing has changed since "+c.Base.Ref+"; name an earlier commit with --base"))
	}
	before, err := c.Repo.WorkTree(ctx)
	if err != nil {
		return Result{}, err
	}
	// The tests run on the work tree, so they speak for c.Tree only while nobody edits it.
	gather := func(breakages []prove.Mutant) (Evidence, error) {
		evidence, err := runner.Gather(ctx, c, breakages)
		if err != nil {
			return Evidence{}, err
		}
		now, err := c.Repo.WorkTree(ctx)
		if err == nil && now != before {
			err = errors.New("the files changed during the review; run it again")
		}
		return evidence, err
	}
	evidence, err := gather(nil)
	if err != nil {
		return Result{}, err
	}
	var answer Answer
	if evidence.Red == "" {
		if answer, err = c.ask(ctx, documents, evidence, agent.Command{Line: reviewer, Env: runner.Env}); err != nil {
			return Result{}, err
		}
	}
	var broken Evidence
	if len(answer.Breakages) > 0 {
		broken, err = gather(answer.Breakages)
	}
	return Judge(c, evidence, answer, broken), err
}

func (c Change) ask(ctx context.Context, documents Documents, evidence Evidence, reviewer agent.Command) (Answer, error) {
	job, err := c.Job(ctx, documents, evidence)
	if err != nil {
		return Answer{}, err
	}
	if reviewer.Dir, err = os.MkdirTemp("", "devin-owner-review-"); err != nil {
		return Answer{}, err
	}
	defer os.RemoveAll(reviewer.Dir)
	mark := checkout.NewMark()
	defer checkout.KillByEnv(mark)
	env := append([]string{mark}, reviewer.Env...)
	if reviewer.Env, err = checkout.Redirect(env, c.Repo.Dir, reviewer.Copy(job.Tag), reviewer.Dir); err != nil {
		return Answer{}, err
	}
	limit := c.Settings.Reviewer.Timeout.Duration
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("the reviewer ran for over %s (reviewer.timeout)", limit))
	defer cancel()
	status, err := reviewer.Run(ctx, job)
	if err != nil {
		return Answer{}, err
	}
	if status.Progress != agent.Finished {
		return Answer{}, errors.New("the reviewer failed: " + status.Detail)
	}
	answer, err := ParseAnswer(status.Answer)
	if err != nil {
		return Answer{}, fmt.Errorf("the reviewer failed: %w", err)
	}
	return answer, nil
}

// Documents are the texts that come with a change.
type Documents struct{ Issue, Body, Handover string }

// Job is the reviewer's whole world: the packet, and a copy that has no remote
// and none of the author's commit messages.
func (c Change) Job(ctx context.Context, documents Documents, evidence Evidence) (agent.Job, error) {
	diff, err := checkout.Diff(ctx, c.Repo, c.Base.Commit, c.Tree, "--patch", "--find-renames")
	if err != nil {
		return agent.Job{}, err
	}
	job, err := agent.NewJob(ctx, c.Repo, c.Base.Tip, settings.Reviewer,
		agent.File{Name: "issue.md", Text: documents.Issue},
		agent.File{Name: "pr-body.md", Text: documents.Body},
		agent.File{Name: "handover.md", Text: cmp.Or(documents.Handover, "There is no handover.\n")},
		agent.File{Name: "diff.patch", Text: diff},
		agent.File{Name: "evidence.md", Text: evidence.markdown(c)})
	job.Tag, job.Checkout = "review", func(dir string) error { return c.copyTo(ctx, dir) }
	return job, err
}

// runsReviewer reports whether the settings' reviewer names a file, as it would a script.
func (c Change) runsReviewer(name string) bool {
	return slices.ContainsFunc(slices.Concat(shell.Calls(c.Settings.Reviewer.Command)...), func(word shell.Word) bool {
		return path.Clean(word.Value) == name
	})
}

// copyTo leaves the reviewer's own script, and the files that agents load by
// themselves, as the base has them. The diff still shows what the change does to them.
func (c Change) copyTo(ctx context.Context, dir string) error {
	if err := checkout.Fresh(ctx, c.Repo, dir, c.Base.Commit, c.Tree); err != nil {
		return err
	}
	names, err := checkout.Diff(ctx, c.Repo, c.Base.Commit, c.Tree, "--name-only", "-z")
	if err != nil {
		return err
	}
	restore := []string{"restore", "--source=HEAD~1", "--"}
	for name := range strings.SplitSeq(names, "\x00") {
		if !settings.Matches(agentFiles(), name) && !c.runsReviewer(name) {
			continue
		}
		if _, err := checkout.Own(dir).Run(ctx, append(restore, ":(literal)"+name)...); err != nil {
			return err
		}
	}
	if err := checkout.ConfineLinks(c.Repo, dir); err != nil { // one may have come back
		return err
	}
	return checkout.AddPackages(ctx, c.Repo, dir, true)
}
