// Package review has a fresh agent look for faults in a change. The agent
// gives findings; the verdict is worked out here, from them and from test runs
// that the agent had no hand in.
package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"token-optimizer/internal/owner/agent"
	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/prove"
	"token-optimizer/internal/owner/settings"
	"token-optimizer/internal/shell"
)

// Tier is how much care a change gets.
type Tier string

// The tiers.
const (
	Small    Tier = "small"
	Standard Tier = "standard"
)

// Change is what is reviewed.
type Change struct {
	Repo     git.Repo
	Base     git.Base
	Head     string // its last commit
	Tree     string // its files, which may be ahead of Head
	Settings settings.Settings
	Tier     Tier
	// Raised says why a change that was called small is not.
	Raised string
}

// agentFiles lists the files through which a repository instructs agents and reviews.
var agentFiles = []string{".devin", ".claude", ".windsurf", ".agents", ".mcp.json", "AGENTS.md", "CLAUDE.md"}

// Sized returns the change with the tier that is asked for, if it may have that one.
func (c Change) Sized(ctx context.Context, tier Tier) (Change, error) {
	if c.Tier = tier; tier != Small {
		c.Tier = Standard
		return c, nil
	}
	stat, err := checkout.Diff(ctx, c.Repo, c.Base.Commit, c.Tree, "--numstat", "-z")
	lines := 0
	for _, m := range regexp.MustCompile(`(\S+)\t(\S+)\t([^\x00]+)\x00`).FindAllStringSubmatch(stat, -1) {
		added, _ := strconv.Atoi(m[1]) // a binary file has "-"
		removed, _ := strconv.Atoi(m[2])
		if lines += added + removed; settings.Matches(slices.Concat(agentFiles, c.Settings.Review.DataPaths), m[3]) {
			c.Tier, c.Raised = Standard, "it touches "+m[3]
		}
	}
	if limit := c.Settings.Review.SmallLines; lines > limit {
		c.Tier, c.Raised = Standard, fmt.Sprintf("it changes %d lines, and a small change has at most %d", lines, limit)
	}
	return c, err
}

// Evidence is what running a change's own code showed.
type Evidence struct {
	// Proof is nil if the tests are red, or if there was nothing to prove.
	Proof *prove.Report `json:"proof,omitempty"`
	Red   string        `json:"red,omitempty"`
	Note  string        `json:"note,omitempty"`
	Guard GuardResult   `json:"guard"`
}

// Gather runs the code of the change, whose files must be those of the work tree at opts.Dir. It tries the
// reviewer's breakages if there are any, and otherwise runs prove and the guards.
func (c Change) Gather(ctx context.Context, opts prove.Options, breakages []prove.Mutant) (e Evidence, err error) {
	opts.Base, opts.Tests, opts.Budget = c.Base.Commit, c.Settings.Tests, c.Settings.Review.ProveBudget.Duration
	opts.Mutants, opts.OnlyGiven = breakages, len(breakages) > 0
	if c.Tier == Small {
		opts.Tests.Command = cmp.Or(opts.Tests.Quick, opts.Tests.Command)
	}
	report, err := prove.Run(ctx, opts)
	noSource := errors.Is(err, prove.ErrNoChange)
	if noSource { // the tests must still pass
		opts.OnlyGiven = true
		report, err = prove.Run(ctx, opts)
	}
	switch {
	case errors.Is(err, prove.ErrBaseline):
		e.Red = err.Error()
	case noSource && err == nil:
		e.Note = "No source changed, so there was nothing to prove. `" + report.Command + "` passes."
	case noSource && ctx.Err() == nil:
		e.Note = "No source changed, and the tests were not run: " + err.Error()
	case err != nil:
		return e, err
	default:
		e.Proof = &report
	}
	if len(breakages) > 0 {
		return e, nil
	}
	e.Guard, err = c.CheckGuards(ctx)
	return e, err
}

// Run reviews a change from start to end, with a local command as the
// reviewer. An error means that there was no review.
func Run(ctx context.Context, c Change, documents Documents, opts prove.Options, reviewer string) (Result, error) {
	if changed, err := checkout.Diff(ctx, c.Repo, c.Base.Commit, c.Tree, "--name-only"); changed == "" {
		return Result{}, cmp.Or(err, errors.New("nothing has changed since "+c.Base.Ref+"; name an earlier commit with --base"))
	}
	before, unread := c.Repo.WorkTree(ctx)
	// The tests run on the work tree, so they speak for c.Tree only while nobody edits it.
	gather := func(breakages []prove.Mutant) (Evidence, error) {
		evidence, err := c.Gather(ctx, opts, breakages)
		if now, unreadNow := c.Repo.WorkTree(ctx); now != before {
			err = cmp.Or(err, unreadNow, errors.New("the files changed during the review; run it again"))
		}
		return evidence, cmp.Or(unread, err)
	}
	var answer Answer
	var broken Evidence
	evidence, err := gather(nil)
	if err == nil && evidence.Red == "" {
		answer, err = c.ask(ctx, documents, evidence, agent.Command{Line: reviewer})
	}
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
	if reviewer.Env, err = checkout.Redirect(settings.Environ(), c.Repo.Dir, reviewer.Copy(job.Tag), reviewer.Dir); err != nil {
		return Answer{}, err
	}
	limit := c.Settings.Reviewer.Timeout.Duration
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("the reviewer ran for over %s (reviewer.timeout)", limit))
	defer cancel()
	status, runErr := reviewer.Run(ctx, job)
	answer, err := ParseAnswer(status.Answer)
	if err != nil {
		err = errors.New("the reviewer failed: " + cmp.Or(status.Detail, err.Error()))
	}
	return answer, cmp.Or(runErr, err)
}

// Documents are the texts that come with a change.
type Documents struct{ Issue, Body, Handover string }

// Job is the reviewer's whole world: the packet, and a copy that has no remote
// and none of the author's commit messages.
func (c Change) Job(ctx context.Context, documents Documents, evidence Evidence) (agent.Job, error) {
	diff, unread := checkout.Diff(ctx, c.Repo, c.Base.Commit, c.Tree, "--patch", "--find-renames")
	job, err := agent.NewJob(ctx, c.Repo, c.Base.Tip, settings.Reviewer,
		agent.File{Name: "issue.md", Text: documents.Issue},
		agent.File{Name: "pr-body.md", Text: documents.Body},
		agent.File{Name: "handover.md", Text: cmp.Or(documents.Handover, "There is no handover.\n")},
		agent.File{Name: "diff.patch", Text: diff},
		agent.File{Name: "evidence.md", Text: agent.Prompt("evidence.md", struct {
			Change
			Evidence
		}{c, evidence})})
	job.Tag, job.Checkout = "review", func(dir string) error { return c.copyTo(ctx, dir) }
	return job, cmp.Or(unread, err)
}

// copyTo leaves the reviewer's own script, and the files that agents load by
// themselves, as the base has them. The diff still shows what the change does to them.
func (c Change) copyTo(ctx context.Context, dir string) error {
	names, err := checkout.Diff(ctx, c.Repo, c.Base.Commit, c.Tree, "--name-only", "-z")
	words := slices.Concat(shell.Calls(c.Settings.Reviewer.Command)...)
	var restores [][]string
	for name := range strings.SplitSeq(names, "\x00") {
		isScript := slices.ContainsFunc(words, func(word shell.Word) bool { return path.Clean(word.Value) == name })
		if isScript || settings.Matches(agentFiles, name) {
			restores = append(restores, []string{"restore", "--source=HEAD~1", "--", ":(literal)" + name})
		}
	}
	if err := cmp.Or(err, checkout.Fresh(ctx, c.Repo, dir, c.Base.Commit, c.Tree)); err != nil {
		return err
	}
	// A link that leads out may come back with them.
	return cmp.Or(checkout.Own(dir).Do(ctx, restores...), checkout.ConfineLinks(c.Repo, dir), checkout.AddPackages(ctx, c.Repo, dir))
}
