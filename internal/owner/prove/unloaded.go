package prove

import (
	"context"
	"slices"
	"strings"

	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/prove/change"
)

// noteLoaded spares checkLoaded a run where a test has failed for an edit to one file.
func (r *runner) noteLoaded(j *job) {
	inOther := func(h *change.Hunk) bool { return h.File.Path != j.File }
	if j.Outcome == Caught && !slices.ContainsFunc(j.hunks, inOther) {
		r.loaded.add(j.File)
	}
}

// checkLoaded tells weak tests from tests that never see a surviving hunk's file, by filling it with rubbish.
func (r *runner) checkLoaded(ctx context.Context, c *checkout.Copy, j *job) error {
	f := j.hunks[0].File
	if r.loaded.has(f.Path) || !f.New.Exists() || !f.New.Mode.IsRegular() {
		return nil
	}
	got, err := r.try(ctx, c, checkout.Edits{f.Path: {Mode: f.New.Mode, Data: "))) not code\n"}}, unconfirmed)
	if got.outcome == Survived {
		r.unloaded.add(f.Path)
	}
	return err
}

// isPointless is true of our mutants in a file that the tests never load. Its hunks say all that there is to say.
func (r *runner) isPointless(j *job) bool { return j.isOwnMutant() && r.unloaded.has(j.File) }

func (r *runner) unloadedNote() []string {
	names := r.unloaded.sorted()
	if len(names) == 0 {
		return nil
	}
	return []string{"The tests pass even with rubbish in " + strings.Join(names, ", ") + ", so they may never load it. " +
		"If they use a build or an installed package, make the command build it."}
}
