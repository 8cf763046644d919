package prove

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"token-optimizer/internal/owner/prove/compiled"
	"token-optimizer/internal/owner/prove/sandbox"
)

// isSameProgram reports whether each file that edits touches compiles to what it did.
func (r *runner) isSameProgram(ctx context.Context, c *sandbox.Copy, edits sandbox.Edits) (bool, error) {
	for name := range edits {
		edited, err := r.form(ctx, c, edits, name)
		if err != nil || edited == "" {
			return false, err
		}
		asItIs, err := r.forms.get(name, func() (string, error) { return r.form(ctx, c, nil, name) })
		if err != nil || edited != asItIs {
			return false, err
		}
	}
	return len(edits) > 0, nil
}

// form returns the named file's mode under edits and a digest of what it compiles to, or "".
func (r *runner) form(ctx context.Context, c *sandbox.Copy, edits sandbox.Edits, name string) (string, error) {
	if err := c.Apply(ctx, edits); err != nil {
		return "", err
	}
	mode := c.Blob(name).Mode
	if !mode.IsRegular() {
		return "", nil
	}
	form := compiled.Form(ctx, filepath.Join(c.Root, name), r.command.Line, r.command.Env)
	if form == "" {
		return "", nil
	}
	return fmt.Sprint(mode, sha256.Sum256([]byte(form))), nil
}

// withoutSame excuses the hunks that no test could have caught, and drops their jobs and mutants.
func withoutSame(jobs []*job) []*job {
	for _, j := range jobs {
		if j.same {
			j.hunks[0].Same = true
		}
	}
	return slices.DeleteFunc(jobs, func(j *job) bool { return j.same || j.within != nil && j.within.Same })
}

// checkWhole returns ErrNoChange if no hunk is left among the jobs, and the whole change compiles to the same.
func (r *runner) checkWhole(ctx context.Context, jobs []*job) error {
	whole := slices.IndexFunc(jobs, func(j *job) bool { return j.Kind == KindWhole && j.Outcome == Survived })
	if whole < 0 || slices.ContainsFunc(jobs, func(j *job) bool { return j.Kind == KindHunk }) {
		return nil
	}
	same, err := r.isSameProgram(ctx, r.copies[0], jobs[whole].edits())
	if same {
		return fmt.Errorf("%w: on this machine the source compiles to the same program as before", ErrNoChange)
	}
	return err
}
