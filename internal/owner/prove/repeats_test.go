package prove

import (
	"slices"
	"testing"

	"token-optimizer/internal/owner/prove/change"
	"token-optimizer/internal/owner/prove/source"
)

func TestWithoutRepeats(t *testing.T) {
	a, b, c := &change.Hunk{}, &change.Hunk{}, &change.Hunk{}
	hunk := func(outcome Outcome, hunks ...*change.Hunk) *job {
		return &job{Trial: Trial{Kind: KindHunk, Outcome: outcome}, hunks: hunks}
	}
	mutant := func(line int, outcome Outcome, note string, within *change.Hunk) *job {
		return &job{Trial: Trial{Kind: KindMutant, Line: line, Outcome: outcome, Note: note}, within: within}
	}
	given := mutant(3, Survived, "", nil)
	given.Given = &Mutant{}
	adding := hunk(Survived, &change.Hunk{})
	adding.Line = 5
	kept := []*job{
		adding, mutant(5, Survived, "boundary moved", nil), mutant(6, Survived, source.NoteGuardOff, nil),
		hunk(Survived, a, b), hunk(Caught, c), given,
		mutant(1, Survived, "boundary moved", nil), mutant(2, Survived, source.NoteTakenBack, c),
		mutant(3, Survived, source.NoteDropped, nil), mutant(3, Caught, "constant changed", nil),
		mutant(4, Caught, source.NoteDropped, nil), mutant(4, Survived, "constant changed", nil),
	}
	repeats := []*job{
		mutant(5, Survived, source.NoteGuardOff, nil),
		hunk(Survived, b, a), mutant(1, Survived, source.NoteTakenBack, a), mutant(3, Survived, "constant changed", nil),
	}
	if got := withoutRepeats(slices.Concat(kept, repeats)); !slices.Equal(got, kept) {
		t.Errorf("kept %d jobs, want the first %d", len(got), len(kept))
	}
}
