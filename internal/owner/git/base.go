package git

import (
	"context"
	"errors"
	"fmt"
)

// Base is what a change is measured against.
type Base struct {
	Ref    string // as the user gave it, or the default branch
	Tip    string // the commit that Ref names; settings are read here
	Commit string // where HEAD left Ref; the change starts here
}

// Base resolves ref, or the default branch if ref is empty.
func (r Repo) Base(ctx context.Context, ref string) (Base, error) {
	var err error
	if ref == "" {
		if ref, err = r.DefaultBranch(ctx); err != nil {
			return Base{}, err
		}
	}
	tip, err := r.Commit(ctx, ref)
	if err != nil {
		return Base{}, fmt.Errorf("base: %w", err)
	}
	fork, err := r.Run(ctx, "merge-base", tip, "HEAD")
	if saidNo(err) {
		return Base{}, fmt.Errorf("base %q shares no history with HEAD; in a shallow clone, run `git fetch --unshallow`", ref)
	}
	return Base{Ref: ref, Tip: tip, Commit: fork}, err
}

// Commit returns the hash of the commit that ref names.
func (r Repo) Commit(ctx context.Context, ref string) (string, error) {
	hash, err := r.Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if saidNo(err) {
		return "", fmt.Errorf("%q names no commit in this repository", ref)
	}
	return hash, err
}

// DefaultBranch returns the branch that origin calls its default, or else the
// first of the usual names that exists.
func (r Repo) DefaultBranch(ctx context.Context) (string, error) {
	names := []string{"origin/main", "origin/master", "main", "master", "trunk", "develop"}
	if head, err := r.Run(ctx, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"); err == nil {
		names = append([]string{head}, names...)
	}
	for _, name := range names {
		if _, err := r.Commit(ctx, name); err == nil {
			return name, nil
		}
	}
	return "", errors.New("found no default branch, such as main; name the base with --base")
}

// saidNo reports whether a git query ran well and found nothing.
func saidNo(err error) bool {
	failed, ok := errors.AsType[*Error](err)
	return ok && failed.Status == 1
}
