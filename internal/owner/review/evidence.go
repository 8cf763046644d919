package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"token-optimizer/internal/owner/prove"
)

// Evidence is what running a change's own code showed.
type Evidence struct {
	// Proof is nil if the tests are red, or if there was nothing to prove.
	Proof *prove.Report `json:"proof,omitempty"`
	Red   string        `json:"red,omitempty"`
	Note  string        `json:"note,omitempty"`
	Guard GuardResult   `json:"guard"`
}

// Runner runs the code of a change, whose files must be those of the work tree at Dir.
type Runner struct {
	Dir      string
	Command  string // in place of the settings'
	Env      []string
	Leave    []string // files that are no part of the change
	Progress func(prove.Progress)
}

// Gather runs prove, with the reviewer's breakages if there are any, and the guards if not.
func (r Runner) Gather(ctx context.Context, c Change, breakages []prove.Mutant) (Evidence, error) {
	opts := prove.Options{
		Dir: r.Dir, Base: c.Base.Commit, Command: cmp.Or(r.Command, c.TestCommand()), Tests: c.Settings.Tests,
		Budget: c.Settings.Review.ProveBudget.Duration, Mutants: breakages, Env: r.Env, Progress: r.Progress,
		OnlyGiven: len(breakages) > 0, Leave: r.Leave,
	}
	var e Evidence
	report, err := prove.Run(ctx, opts)
	noSource := errors.Is(err, prove.ErrNoChange)
	if noSource { // the tests must still pass
		opts.OnlyGiven = true
		report, err = prove.Run(ctx, opts)
	}
	switch {
	case ctx.Err() != nil:
		return Evidence{}, ctx.Err()
	case errors.Is(err, prove.ErrBaseline):
		e.Red = err.Error()
	case noSource && err != nil:
		e.Note = "No source changed, and the tests were not run: " + err.Error()
	case noSource:
		e.Note = "No source changed, so there was nothing to prove. `" + report.Command + "` passes."
	case err != nil:
		return Evidence{}, err
	default:
		e.Proof = &report
	}
	if len(breakages) > 0 {
		return e, nil
	}
	e.Guard, err = c.Guards(r.Env).Run(ctx)
	return e, err
}

// Guards returns the check of the change by the settings' rules.
func (c Change) Guards(env []string) GuardCheck {
	return GuardCheck{Repo: c.Repo, Rules: c.Settings.Guards, Env: env, Base: c.Base.Commit, Head: c.Head, Tree: c.Tree}
}

func (e Evidence) trials() []prove.Trial {
	if e.Proof == nil {
		return nil
	}
	return e.Proof.Trials
}

// markdown is the evidence as the reviewer reads it.
func (e Evidence) markdown(c Change) string {
	var b strings.Builder
	fmt.Fprintf(&b, "# Evidence\n\nOur program ran this, not the author. The change's tier is `%s`.\n\n", c.Tier)
	if setup := c.Settings.Review.Setup; setup != "" {
		fmt.Fprintf(&b, "A fresh copy is made ready with `%s`.\n\n", setup)
	}
	for _, reason := range e.Guard.Reasons {
		fmt.Fprintf(&b, "The author bypassed a guard, saying: %s\n\n", reason)
	}
	for _, hit := range e.Guard.Bypassed {
		fmt.Fprintf(&b, "- Bypassed: %s\n", hit)
	}
	if e.Proof == nil {
		return b.String() + e.Note + e.Red + "\n"
	}
	fmt.Fprintf(&b, "Test command: `%s`. It passes on the change. Verdict of the trials: `%s`.\n\n",
		e.Proof.Command, e.Proof.Verdict)
	for _, note := range e.Proof.Notes {
		b.WriteString(note + "\n\n")
	}
	for _, code := range e.Proof.Untried {
		fmt.Fprintf(&b, "No trial was made of %s. Check that it needs no test.\n\n", code)
	}
	b.WriteString("Each trial altered the change and ran the tests. `whole` takes all source changes out, `hunk` one " +
		"piece, and `mutant` breaks a line. `survived` means that no test noticed. `base_tests` runs the old tests " +
		"on the new code: if it is `caught`, an old test was changed or removed, so check that the issue asks for that. " +
		"We count a surviving `whole` or `hunk` as a gap ourselves, unless it is marked `rewrite`: it looks like " +
		"a refactoring. Those and the mutants are for you to judge. " +
		"List a survivor that changes nothing under `equivalent`.\n\n")
	for _, t := range e.Proof.Trials {
		line := fmt.Sprintf("- %s %s: %s %s %s", t.Kind, t.Place(), t.Outcome, strings.Join(t.Tests, ", "), t.Note)
		if t.Rewrite {
			line += " (rewrite)"
		}
		b.WriteString(strings.ReplaceAll(strings.Join(strings.Fields(line), " "), " :", ":") + "\n")
		if t.Outcome != prove.Survived {
			continue
		}
		for changed := range strings.Lines(t.Diff) {
			fmt.Fprintf(&b, "      %s\n", strings.TrimRight(changed, "\n"))
		}
	}
	return b.String()
}
