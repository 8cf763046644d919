package prove

import (
	"slices"

	"token-optimizer/internal/owner/prove/change"
	"token-optimizer/internal/owner/prove/mutate"
)

// withoutRepeats drops each survivor that says less than another which stays: a hunk that went out with
// just the hunks of an earlier one, a line taken back from a hunk that survived whole, a breakage of a
// statement that the tests do not miss at all, and the loss of what a surviving hunk starts by adding.
func withoutRepeats(jobs []*job) []*job {
	groups, dropped, added := map[*change.Hunk][]*change.Hunk{}, map[string]bool{}, map[string]bool{}
	for _, j := range jobs {
		switch {
		case !j.survived():
		case j.Note == mutate.NoteDropped:
			dropped[j.Place()] = true
		case j.Kind == KindHunk && len(j.hunks[0].Old) == 0:
			added[j.Place()] = true
		}
	}
	return slices.DeleteFunc(jobs, func(j *job) bool {
		switch {
		case !j.survived(), j.Given != nil:
			return false
		case j.Note == mutate.NoteDropped, j.Note == mutate.NoteGuardOff:
			return added[j.Place()]
		case j.Kind == KindMutant:
			undoesLess := j.Note == mutate.NoteTakenBack && groups[j.within] != nil
			return undoesLess || dropped[j.Place()]
		}
		groups[j.hunks[0]] = j.hunks
		return slices.ContainsFunc(j.hunks[1:], func(h *change.Hunk) bool { return sameHunks(groups[h], j.hunks) })
	})
}

func sameHunks(a, b []*change.Hunk) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(h *change.Hunk) bool { return !slices.Contains(b, h) })
}
