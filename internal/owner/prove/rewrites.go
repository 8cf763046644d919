package prove

import (
	"cmp"
	"context"
	"slices"

	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/prove/change"
	"token-optimizer/internal/owner/prove/mutate"
	"token-optimizer/internal/owner/prove/source"
)

// A refactoring survives just as an untested fix does, and no run of the tests can tell the two apart. So a
// survivor is set apart as a rewrite, which a reader has to judge, only where three things speak for it: its
// shape, that the tests run both of its versions, and that no edit like it is known to change a result.

// maxTripwires is the most runs that one survivor is worth. A hunk with more branches stays a gap.
const maxTripwires = 12

// tripwires returns the trees that show whether the tests run each branch of the hunks, new and old.
func tripwires(hunks []*change.Hunk) []checkout.Edits {
	var trees []checkout.Edits
	for _, h := range hunks {
		old, now := h.Logic()
		trees = append(trees, newTripwires(h.File, now)...)
		for _, t := range mutate.Tripwires(h.File.OldCode, old) {
			if slices.Contains(old, t.Line) && len(trees) <= maxTripwires {
				trees = append(trees, change.WithoutAndRetyped(hunks, t.Line, t.Text))
			}
		}
	}
	return trees
}

func newTripwires(f *change.File, lines []*source.Line) (trees []checkout.Edits) {
	wires := mutate.Tripwires(f.Code, lines)
	for _, t := range wires[:min(len(wires), maxTripwires+1)] {
		trees = append(trees, retyped(f, t.Line, t.Text))
	}
	return trees
}

// isRewrite weighs a survivor by its shape and its tripwires.
func (r *runner) isRewrite(ctx context.Context, c *checkout.Copy, j *job) (bool, error) {
	if j.edit == nil {
		return false, nil
	}
	edit := j.edit()
	if !edit.Rewrites() {
		return false, nil
	}
	if edit.Superficial() || r.rewrites.has(edit.Key()) {
		return true, nil
	}
	trees, tripped := j.tripwires(), false
	if len(trees) > maxTripwires {
		return false, nil
	}
	for _, tree := range trees {
		got, err := r.try(ctx, c, tree, twiceByTest)
		if err != nil || got.outcome == Survived {
			return false, err
		}
		tripped = tripped || got.outcome == Caught
	}
	if tripped {
		r.rewrites.add(edit.Key())
	}
	return tripped, nil
}

// settleRewrites judges each edit alike in all its places. One that resembles a caught edit is a gap after all.
func (r *runner) settleRewrites(jobs []*job) {
	var caught []change.Edit
	for _, j := range jobs {
		if j.Outcome == Caught && j.edit != nil {
			caught = append(caught, j.edit())
		}
	}
	first := map[string]string{}
	for _, j := range jobs {
		if j.Outcome != Survived || j.edit == nil {
			continue
		}
		edit := j.edit()
		seenElsewhere := edit.Rewrites() && r.rewrites.has(edit.Key())
		j.Rewrite = (j.Rewrite || seenElsewhere) && !slices.ContainsFunc(caught, edit.Echoes)
		if j.Rewrite {
			j.Like = first[edit.Key()]
			first[edit.Key()] = cmp.Or(j.Like, j.Place())
		}
	}
}
