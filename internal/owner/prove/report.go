package prove

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"token-optimizer/internal/owner/prove/change"
	"token-optimizer/internal/owner/prove/source"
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
	// WithHunk are the lines, such as an else, that no trial could alter alone and still build.
	WithHunk int `json:"with_hunk"`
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
func (t Trial) Place() string { return Place(t.File, t.Line) }

// Place returns file:line, or the file alone if line is 0.
func Place(file string, line int) string {
	return strings.TrimSuffix(fmt.Sprintf("%s:%d", file, line), ":0")
}

// Tried says how much of the change was tried.
func (r Report) Tried() string {
	ran := r.where(func(t Trial) bool { return t.Outcome != Skipped })
	text := fmt.Sprintf("%d of %s ran; the tests noticed %d of %s", len(ran), english.Plural(len(r.Trials), "trial", ""),
		r.Lines.Noticed, english.Plural(r.Lines.Changed, "changed line", ""))
	if r.Lines.WithHunk > 0 {
		text += fmt.Sprintf(", another %d could be tried only together with others", r.Lines.WithHunk)
	}
	if n := len(r.Accepted()); n > 0 {
		text += "; " + english.Plural(n, "place was", "places were") + " accepted"
	}
	return text
}

// Survivors returns the hunks and mutants that no test noticed, apart from rewrites.
func (r Report) Survivors() []Trial { return r.where(Trial.isGap) }

// Rewrites returns the survivors that look like refactorings.
func (r Report) Rewrites() []Trial {
	return r.where(func(t Trial) bool { return t.Rewrite && t.Accepted == nil })
}

func (r Report) where(is func(Trial) bool) []Trial {
	return slices.DeleteFunc(slices.Clone(r.Trials), func(t Trial) bool { return !is(t) })
}

func (t Trial) isGap() bool { return t.survived() && !t.Rewrite && t.Accepted == nil }

func (t Trial) survived() bool {
	return t.Outcome == Survived && (t.Kind == KindHunk || t.Kind == KindMutant)
}

// verdictOf sums trials up. The base's tests count for nothing: they are reported, not judged.
func verdictOf(trials []Trial) Verdict {
	some := func(is func(Trial) bool) bool { return slices.ContainsFunc(trials, is) }
	unnoticed := some(func(t Trial) bool { return t.Kind == KindWhole && t.Outcome == Survived })
	allAccepted := some(func(t Trial) bool { return t.Kind == KindHunk }) &&
		!some(func(t Trial) bool { return t.Kind == KindHunk && t.Accepted == nil })
	switch {
	case unnoticed && !allAccepted:
		return NotProved
	case some(Trial.isGap):
		return Gaps
	case unnoticed, some(func(t Trial) bool { return (t.Undecided || t.Rewrite) && t.Accepted == nil }):
		return Inconclusive
	case some(func(t Trial) bool { return t.Kind != KindBaseTests && t.Outcome == Caught }):
		return Proved
	}
	return Inconclusive
}

// line is a place in the new tree.
type line struct {
	file   string
	number int
}

// caughtMutants returns the lines on which a mutant was caught. A crash shows only that its line runs.
func caughtMutants(jobs []*job) map[line]bool {
	caught := map[line]bool{}
	for _, j := range jobs {
		if j.Kind == KindMutant && j.Outcome == Caught && j.Note != source.NoteCrash {
			caught[line{j.File, j.Line}] = true
		}
	}
	return caught
}

// markUndecided finds the hunks and mutants that stand in the way of a proof. More time or a steadier
// suite would decide one that was skipped or flaky. A mutant that hangs, or a hunk that does not
// build, can never be decided, so a caught mutant of the same code speaks for it. A caught hunk of several
// lines may have been caught for any one of them, so it needs a caught mutant too.
func markUndecided(jobs []*job) {
	caught := caughtMutants(jobs)
	hasCaught := func(h *change.Hunk) bool {
		return slices.ContainsFunc(h.New, func(l *source.Line) bool { return caught[line{h.File.Path, l.Number}] })
	}
	for _, j := range jobs {
		switch {
		case j.Kind != KindHunk && j.Kind != KindMutant:
		case j.Outcome == Timeout && j.Kind == KindMutant:
			j.Undecided = !caught[line{j.File, j.Line}]
		case j.Outcome == NoBuild && j.Kind == KindHunk:
			j.Undecided = !slices.ContainsFunc(slices.Concat(j.hunks[0].Wider()...), hasCaught)
		case j.Outcome == Caught && j.Kind == KindHunk:
			if j.Undecided = len(countedLines(j.hunks[0])) > 1 && !slices.ContainsFunc(j.hunks, hasCaught); j.Undecided {
				j.Note = strings.TrimPrefix(j.Note+"; none of its lines was noticed alone", "; ")
			}
		default:
			j.Undecided = j.Outcome == Timeout || j.Outcome == Flaky || j.Outcome == Skipped
		}
	}
}

// countedLines returns the lines of h that need a test. A deletion counts as one line, and a line of brackets as none.
func countedLines(h *change.Hunk) []*source.Line {
	lines := slices.DeleteFunc(h.NewLogic(), func(l *source.Line) bool { return !hasWords(l) })
	if len(lines) == 0 && h.SkipReason() == "" {
		return []*source.Line{{Number: h.Line()}}
	}
	return lines
}

func hasWords(l *source.Line) bool { return strings.Trim(l.Code, " \t()[]{},;") != "" }

// countLines counts a line as noticed if nothing on it survived or is undecided, and a trial of that line alone was
// caught: a mutant, or a hunk that holds no other, apart from the declarations that go with it.
func countLines(c *change.Change, jobs []*job) (n Lines) {
	caught, open, openHunks := caughtMutants(jobs), map[line]bool{}, map[*change.Hunk]bool{}
	hasOwnTrial := func(h *change.Hunk) bool { return h.SkipReason() == "" }
	for _, j := range jobs {
		isOpen := j.survived() || j.Undecided && j.Outcome != Caught
		if j.Kind == KindHunk && j.Outcome == Caught && len(countedLines(j.hunks[0])) == 1 && !slices.ContainsFunc(j.hunks[1:], hasOwnTrial) {
			caught[line{j.File, countedLines(j.hunks[0])[0].Number}] = true
		}
		open[line{j.File, j.Line}] = open[line{j.File, j.Line}] || isOpen
		for _, h := range j.hunks {
			if isOpen {
				openHunks[h] = true
			}
		}
	}
	for _, h := range slices.DeleteFunc(c.Hunks(), (*change.Hunk).Untried) {
		lines := countedLines(h)
		n.Changed += len(lines)
		for _, l := range lines {
			switch at := (line{h.File.Path, l.Number}); {
			case open[at]:
			case caught[at]:
				n.Noticed++
			case openHunks[h], !hasOwnTrial(h) && len(openHunks) > 0:
			default:
				n.WithHunk++
			}
		}
	}
	return n
}

// markRewrites sets apart the survivors that a reader has to judge. A refactoring survives just as an
// untested fix does, and no run can tell the two apart. So three things must speak for it: its shape,
// that the tests miss no other breakage of its code, and that they caught no edit like it.
func (r *runner) markRewrites(jobs []*job) {
	var caught []change.Edit
	weakLines, weakHunks := map[line]bool{}, map[*change.Hunk]bool{}
	for _, j := range jobs {
		if j.Outcome == Caught && j.edit != nil {
			caught = append(caught, j.edit())
		} else if j.survived() && j.edit == nil && j.within != nil {
			weakLines[line{j.File, j.Line}], weakHunks[j.within] = true, true
		}
	}
	first := map[string]string{}
	for _, j := range jobs {
		if !j.survived() || j.edit == nil {
			continue
		}
		weak := weakLines[line{j.File, j.Line}] || slices.ContainsFunc(j.hunks, func(h *change.Hunk) bool { return weakHunks[h] })
		if edit := j.edit(); edit.Refactors && !weak && !r.unloaded.has(j.File) && !slices.ContainsFunc(caught, edit.Resembles) {
			j.Rewrite, j.Like = true, first[edit.Key()]
			first[edit.Key()] = cmp.Or(j.Like, j.Place())
		}
	}
}

// withoutRepeats drops each survivor that says less than another which stays: a hunk that went out with
// just the hunks of an earlier one, a line taken back or crashed in a hunk that survived whole, a breakage of a
// statement that the tests do not miss at all, and the loss of what a surviving hunk starts by adding.
func withoutRepeats(jobs []*job) []*job {
	groups, dropped, added := map[*change.Hunk][]*change.Hunk{}, map[string]bool{}, map[string]bool{}
	for _, j := range jobs {
		switch {
		case !j.survived():
		case j.Note == source.NoteDropped:
			dropped[j.Place()] = true
		case j.Kind == KindHunk && len(j.hunks[0].Old) == 0:
			added[j.Place()] = true
		}
	}
	return slices.DeleteFunc(jobs, func(j *job) bool {
		switch {
		case !j.survived(), j.Given != nil:
			return false
		case j.Note == source.NoteDropped, j.Note == source.NoteGuardOff:
			return added[j.Place()]
		case j.Kind == KindMutant:
			undoesLess := (j.Note == source.NoteTakenBack || j.Note == source.NoteCrash) && groups[j.within] != nil
			return undoesLess || dropped[j.Place()]
		}
		groups[j.hunks[0]] = j.hunks
		return slices.ContainsFunc(j.hunks[1:], func(h *change.Hunk) bool { return change.SameGroup(groups[h], j.hunks) })
	})
}

// Acceptance is someone's word that the survivors on a line need no test.
type Acceptance struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
	By     string `json:"by,omitempty"`
}

func (a Acceptance) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s:%d: %s (accepted by %s)", path.Clean(a.File), a.Line, a.Reason, a.By), " (accepted by )")
}

// Accept returns the report with the trials on these lines accepted, and the verdict that follows.
// It takes in those that no run can decide, since they hang, do not build or have no mutant.
func (r Report) Accept(acceptances []Acceptance) Report {
	r.Trials, r.Notes = slices.Clone(r.Trials), slices.Clone(r.Notes)
	for _, a := range acceptances {
		used := false
		for i, t := range r.Trials {
			undecidable := t.Undecided && t.Outcome != Skipped && t.Outcome != Flaky
			if path.Clean(a.File) == t.File && a.Line == t.Line && (t.survived() || undecidable) {
				r.Trials[i].Accepted, used = &a, true
			}
		}
		if !used {
			r.Notes = append(r.Notes, fmt.Sprintf("Nothing survived at %s:%d, so there was nothing to accept.", a.File, a.Line))
		}
	}
	if r.Verdict = verdictOf(r.Trials); r.Verdict == Proved && r.Lines.Noticed == 0 && len(r.Accepted()) > 0 {
		r.Verdict = Inconclusive
	}
	return r
}

// Accepted returns the acceptances that apply to some trial.
func (r Report) Accepted() (all []Acceptance) {
	for _, t := range r.Trials {
		if t.Accepted != nil && !slices.Contains(all, *t.Accepted) {
			all = append(all, *t.Accepted)
		}
	}
	return all
}
