// Package checkout makes throw-away copies of a repository, and runs shell lines in them.
// Broken code runs there on purpose, so no link in a copy leads back to the user's files,
// apart from installed packages and the paths that the user names. It guards against
// accidents, not against a test that means harm.
package checkout

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"token-optimizer/internal/owner/git"
)

// Own returns a repository of our own making. It commits under our name, and runs no hooks.
func Own(dir string) git.Repo {
	return git.Repo{Dir: dir}.With(
		"GIT_AUTHOR_NAME=devin-owner", "GIT_AUTHOR_EMAIL=devin-owner@localhost",
		"GIT_COMMITTER_NAME=devin-owner", "GIT_COMMITTER_EMAIL=devin-owner@localhost",
		"GIT_CONFIG_PARAMETERS='core.hooksPath=/dev/null' 'core.fsmonitor=false' 'commit.gpgSign=false' 'gc.auto=0'")
}

// Do runs git commands in turn, until one fails.
func Do(ctx context.Context, repo git.Repo, commands ...[]string) error {
	_, err := repo.Do(ctx, commands...)
	return err
}

// Diff compares two trees. It runs where no work tree is in sight, so that a
// change cannot hide itself with a .gitattributes.
func Diff(ctx context.Context, repo git.Repo, from, to string, flags ...string) (string, error) {
	dir, err := repo.Run(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return "", err
	}
	bare := git.Repo{Dir: dir}.With("GIT_DIR="+dir, "GIT_INDEX_FILE="+filepath.Join(dir, "no-index"))
	out, err := bare.Output(ctx, nil, append(append([]string{"diff-tree", "-r"}, flags...), from, to)...)
	return string(out), err
}

// Fresh makes dir a repository with no remote and no history but one commit
// for each tree. The last is checked out, without the links that lead out of it.
func Fresh(ctx context.Context, from git.Repo, dir string, trees ...string) (err error) {
	head, flags := "", []string{"-m", "Before the change"}
	for _, tree := range trees {
		if head, err = Own(from.Dir).Run(ctx, append([]string{"commit-tree", tree + "^{tree}"}, flags...)...); err != nil {
			return err
		}
		flags = []string{"-m", "The change", "-p", head}
	}
	if err := Branch(ctx, from, dir, "main", head, "main", head); err != nil {
		return err
	}
	return ConfineLinks(from, dir)
}

// ConfineLinks keeps the links in dir, a checkout of from, from leading out of it. It removes those that must.
func ConfineLinks(from git.Repo, dir string) error {
	c := Copy{Root: dir, tree: &Tree{Root: from.Dir}}
	return filepath.WalkDir(dir, func(full string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() != fs.ModeSymlink {
			return err
		}
		name, _ := filepath.Rel(dir, full)
		target, err := os.Readlink(full)
		return errors.Join(err, os.Remove(full), c.link(name, target))
	})
}

// Branch makes dir a clone with no remote, in which the branch trunk is at base
// and the branch name, checked out, is at head.
func Branch(ctx context.Context, from git.Repo, dir, trunk, base, name, head string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return Do(ctx, Own(dir),
		[]string{"init", "--quiet", "--template=", "--initial-branch=" + name},
		[]string{"config", "user.name", "devin-owner"},
		[]string{"config", "user.email", "devin-owner@localhost"},
		[]string{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--update-head-ok", "--update-shallow",
			"--upload-pack=git -c uploadpack.allowAnySHA1InWant=true upload-pack", from.Dir,
			base + ":refs/heads/" + trunk, head + ":refs/heads/" + name},
		[]string{"reset", "--quiet", "--hard"})
}

// AddPackages brings into dir the installed packages that git ignores in from's work tree: as
// links, or as copies where they may be written to. Other ignored files, where credentials live, stay behind.
func AddPackages(ctx context.Context, from git.Repo, dir string, writable bool) error {
	if bare, err := from.Run(ctx, "rev-parse", "--is-bare-repository"); err != nil || bare == "true" {
		return err
	}
	ignored, err := listIgnored(ctx, from)
	t := &Tree{Root: from.Dir, shared: map[string]bool{}, copyPackages: writable}
	for _, name := range ignored {
		holdsPackages := t.isInstalled(name) || path.Base(name) == "node_modules" || path.Base(name) == "vendor"
		if _, absent := os.Lstat(filepath.Join(dir, name)); holdsPackages && absent != nil {
			err = errors.Join(err, t.add(name))
		}
	}
	if err == nil {
		_, err = t.copyTo(ctx, dir)
	}
	return err
}
