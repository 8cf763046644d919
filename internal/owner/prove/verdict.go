package prove

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"token-optimizer/internal/owner/prove/change"
	"token-optimizer/internal/owner/prove/source"
)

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

func caughtMutants(jobs []*job) map[line]bool {
	caught := map[line]bool{}
	for _, j := range jobs {
		if j.Kind == KindMutant && j.Outcome == Caught {
			caught[line{j.File, j.Line}] = true
		}
	}
	return caught
}

// markUndecided finds the hunks and mutants that stand in the way of a proof. More time or a steadier
// suite would decide one that was skipped or flaky. A mutant that hangs, or a hunk that does not
// build, can never be decided, so a caught mutant of the same code speaks for it.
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
		default:
			j.Undecided = j.Outcome == Timeout || j.Outcome == Flaky || j.Outcome == Skipped
		}
	}
}

// countLines counts a line as noticed if nothing on it survived or is undecided, and either one of its mutants was
// caught or the same holds of its hunk. A deletion counts as one line, and a line of brackets as none.
func countLines(c *change.Change, jobs []*job) (n Lines) {
	caught, open, openHunks, unbuilt := caughtMutants(jobs), map[line]bool{}, map[*change.Hunk]bool{}, map[*change.Hunk]bool{}
	for _, j := range jobs {
		isOpen := j.survived() || j.Undecided
		open[line{j.File, j.Line}] = open[line{j.File, j.Line}] || isOpen
		for _, h := range j.hunks {
			if isOpen {
				openHunks[h] = true
			}
			unbuilt[h] = unbuilt[h] || j.Kind == KindHunk && j.Outcome == NoBuild
		}
	}
	for _, h := range slices.DeleteFunc(c.Hunks(), (*change.Hunk).Untried) {
		lines := slices.DeleteFunc(h.NewLogic(), func(l *source.Line) bool { return strings.Trim(l.Code, " \t()[]{},;") == "" })
		if len(lines) == 0 && h.SkipReason() == "" {
			lines = []*source.Line{{Number: h.Line()}}
		}
		n.Changed += len(lines)
		for _, l := range lines {
			switch at := (line{h.File.Path, l.Number}); {
			case open[at]:
			case caught[at]:
				n.Noticed++
			case openHunks[h], h.SkipReason() != "" && len(openHunks) > 0:
			case unbuilt[h]:
				n.NoBuild++
			default:
				n.Noticed++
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
// just the hunks of an earlier one, a line taken back from a hunk that survived whole, a breakage of a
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
			undoesLess := j.Note == source.NoteTakenBack && groups[j.within] != nil
			return undoesLess || dropped[j.Place()]
		}
		groups[j.hunks[0]] = j.hunks
		return slices.ContainsFunc(j.hunks[1:], func(h *change.Hunk) bool { return sameHunks(groups[h], j.hunks) })
	})
}

func sameHunks(a, b []*change.Hunk) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(h *change.Hunk) bool { return !slices.Contains(b, h) })
}

// Acceptance is someone's word that the survivors on a line need no test.
type Acceptance struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
	By     string `json:"by,omitempty"`
}

func (a Acceptance) String() string {
	text := fmt.Sprintf("%s:%d: %s", path.Clean(a.File), a.Line, a.Reason)
	if a.By != "" {
		text += " (accepted by " + a.By + ")"
	}
	return text
}

// Accept returns the report with the trials on these lines accepted, and the verdict that follows.
// It takes in those that no run can decide, since they hang or do not build.
func (r Report) Accept(acceptances []Acceptance) Report {
	r.Trials, r.Notes = slices.Clone(r.Trials), slices.Clone(r.Notes)
	for _, a := range acceptances {
		used := false
		for i, t := range r.Trials {
			undecidable := t.Undecided && (t.Outcome == Timeout || t.Outcome == NoBuild)
			if path.Clean(a.File) == t.File && a.Line == t.Line && (t.survived() || undecidable) {
				r.Trials[i].Accepted, used = &a, true
			}
		}
		if !used {
			r.Notes = append(r.Notes, fmt.Sprintf("Nothing survived at %s:%d, so there was nothing to accept.", a.File, a.Line))
		}
	}
	r.Verdict = verdictOf(r.Trials)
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
