package review

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"token-optimizer/internal/owner/agent"
	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/settings"
	"token-optimizer/internal/shell"
)

// Papers are the texts that come with a change.
type Papers struct{ Issue, Body, Handover string }

// Job is the reviewer's whole world: the packet, and a copy that has no remote
// and none of the author's commit messages.
func (c Change) Job(ctx context.Context, papers Papers, evidence Evidence) (agent.Job, error) {
	diff, err := checkout.Diff(ctx, c.Repo, c.Base.Commit, c.Tree, "--patch", "--find-renames")
	if err != nil {
		return agent.Job{}, err
	}
	job, err := agent.NewJob(ctx, c.Repo, c.Base.Tip, settings.Reviewer,
		agent.File{Name: "issue.md", Text: papers.Issue},
		agent.File{Name: "pr-body.md", Text: papers.Body},
		agent.File{Name: "handover.md", Text: cmp.Or(papers.Handover, "There is no handover.\n")},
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
