package prove

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"token-optimizer/internal/owner/prove/change"
)

// Reasons why there is no report. Run wraps them in a message for the user.
var (
	ErrNoChange = errors.New("nothing to prove")
	ErrBaseline = errors.New("the baseline is not green")
	ErrTooLarge = errors.New("the budget ran out while reading the change; raise --budget, or name a nearer --base")
)

// Verdict answers the question: do the tests notice this change?
type Verdict string

// The verdicts.
const (
	Proved       Verdict = "proved"
	NotProved    Verdict = "not_proved"   // the tests pass without the change
	Gaps         Verdict = "gaps"         // a hunk or a mutant survived
	Inconclusive Verdict = "inconclusive" // nothing was caught, or a hunk or a changed line is undecided
)

// Kind is what a trial does to the change.
type Kind string

// The kinds of trial.
const (
	KindWhole     Kind = "whole"      // every source change taken out, tests kept
	KindHunk      Kind = "hunk"       // one hunk taken out
	KindBaseTests Kind = "base_tests" // the base's tests on the new code; never a gap
	KindMutant    Kind = "mutant"     // one small breakage
)

// Outcome is what the tests made of a trial.
type Outcome string

// The outcomes.
const (
	Caught   Outcome = "caught" // a test failed, and failed again
	Survived Outcome = "survived"
	NoBuild  Outcome = "no_build"
	Timeout  Outcome = "timeout" // stopped at the limit on time or on memory
	Flaky    Outcome = "flaky"
	Skipped  Outcome = "skipped" // not run: out of budget, unless the Note says otherwise
)

// NoteNoBaseTests is the Note of a base_tests trial in which no test ran.
const NoteNoBaseTests = "the base has no tests"

// ReportVersion is the format of a Report as JSON.
const ReportVersion = 1

// Report is the result of a run.
type Report struct {
	Version int     `json:"version"`
	Verdict Verdict `json:"verdict"`
	Base    string  `json:"base"`
	Command string  `json:"command"`
	Trials  []Trial `json:"trials"`
	Lines   Lines   `json:"lines"`
	// Untried is the changed code that was judged to need no test, and TestFiles the changed
	// files that were taken for tests or their data. They are there so that a reader can object.
	Untried   []Untried `json:"untried,omitempty"`
	TestFiles []string  `json:"test_files,omitempty"`
	// Notes tell what a reader needs in order to weigh the verdict.
	Notes []string `json:"notes,omitempty"`
	// Seconds is the length of the run, and TestSeconds the part of it in which a test command was running.
	Seconds     float64 `json:"seconds"`
	TestSeconds float64 `json:"test_seconds"`
	// Change is what was tried, for views that show the diff.
	Change *change.Change `json:"-"`
}

// Lines counts the changed lines that need a test, and those of them that a test was shown to notice.
type Lines struct {
	Changed int `json:"changed"`
	Noticed int `json:"noticed"`
	// NoBuild are the lines, such as a new function's first, that no trial could alter and still build.
	NoBuild int `json:"no_build"`
}

// Untried is a hunk that has no trial.
type Untried struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Why  string `json:"why"`
}

func (u Untried) String() string { return fmt.Sprintf("%s:%d (%s)", u.File, u.Line, u.Why) }

// Trial is one altered copy of the change, and what the tests said of it.
type Trial struct {
	Kind Kind `json:"kind"`
	// File and Line are in the new tree. They are empty for whole and base_tests.
	File    string  `json:"file"`
	Line    int     `json:"line"`
	Outcome Outcome `json:"outcome"`
	// Tests names those that failed, where the runner is known.
	Tests []string `json:"tests"`
	// Diff is what the trial did to the new code, as lines that start with - or +.
	Diff string `json:"diff,omitempty"`
	Note string `json:"note,omitempty"`
	// Seconds is how long it took to reach the outcome.
	Seconds float64 `json:"seconds"`
	// Rewrite marks a survivor that looks like a refactoring. It is undecided, and no gap.
	Rewrite bool `json:"rewrite,omitempty"`
	// Like is the place of an earlier rewrite that makes the same edit.
	Like string `json:"like,omitempty"`
	// Undecided marks a trial that leaves open whether the tests notice its hunk or line.
	Undecided bool `json:"undecided,omitempty"`
	// Accepted says why a survivor needs no test. It then counts neither as a gap nor as proof.
	Accepted *Acceptance `json:"accepted,omitempty"`
	// Given is the caller's mutant that this trial ran. It is nil for our own.
	Given *Mutant `json:"given,omitempty"`
}

// Place returns file:line, or as much of it as the trial has.
func (t Trial) Place() string {
	if t.Line == 0 {
		return t.File
	}
	return fmt.Sprintf("%s:%d", t.File, t.Line)
}

// Tried says how much of the change was tried.
func (r Report) Tried() string {
	ran := slices.DeleteFunc(slices.Clone(r.Trials), func(t Trial) bool { return t.Outcome == Skipped })
	text := fmt.Sprintf("%d of %s ran; the tests noticed %d of %s", len(ran), english.Plural(len(r.Trials), "trial", ""),
		r.Lines.Noticed, english.Plural(r.Lines.Changed, "changed line", ""))
	if r.Lines.NoBuild > 0 {
		text += fmt.Sprintf(", and no edit to another %d would build", r.Lines.NoBuild)
	}
	if n := len(r.Accepted()); n > 0 {
		text += "; " + english.Plural(n, "place was", "places were") + " accepted"
	}
	return text
}

// Survivors returns the hunks and mutants that no test noticed, apart from rewrites.
func (r Report) Survivors() []Trial {
	return slices.DeleteFunc(slices.Clone(r.Trials), func(t Trial) bool { return !t.isGap() })
}

// Rewrites returns the survivors that look like refactorings.
func (r Report) Rewrites() []Trial {
	return slices.DeleteFunc(slices.Clone(r.Trials), func(t Trial) bool { return !t.Rewrite || t.Accepted != nil })
}

func (t Trial) isGap() bool { return t.survived() && !t.Rewrite && t.Accepted == nil }

func (t Trial) survived() bool {
	return t.Outcome == Survived && (t.Kind == KindHunk || t.Kind == KindMutant)
}
