// Package checkout makes throw-away copies of a repository, and runs shell lines in them.
// Broken code runs there on purpose, so no link in a copy leads back to the user's files,
// apart from the paths that the user names. It guards against
// accidents, not against a test that means harm.
package checkout

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"

	"token-optimizer/internal/files/private"
	"token-optimizer/internal/owner/git"
)

// Own returns a repository of our own making. It commits under our name, and runs no hooks.
func Own(dir string) git.Repo {
	return git.Repo{Dir: dir}.With(
		"GIT_AUTHOR_NAME=devin-owner", "GIT_AUTHOR_EMAIL=devin-owner@localhost",
		"GIT_COMMITTER_NAME=devin-owner", "GIT_COMMITTER_EMAIL=devin-owner@localhost",
		"GIT_CONFIG_PARAMETERS='core.hooksPath=/dev/null' 'core.fsmonitor=false' 'commit.gpgSign=false' 'gc.auto=0'")
}

// Diff compares two trees. It runs where no work tree is in sight, so that a
// change cannot hide itself with a .gitattributes.
func Diff(ctx context.Context, repo git.Repo, from, to string, flags ...string) (string, error) {
	dir, err := repo.Run(ctx, "rev-parse", "--absolute-git-dir")
	bare := git.Repo{Dir: dir}.With("GIT_DIR="+dir, "GIT_INDEX_FILE="+filepath.Join(dir, "no-index"))
	out, failed := bare.Output(ctx, nil, slices.Concat([]string{"diff-tree", "-r"}, flags, []string{from, to})...)
	return string(out), cmp.Or(err, failed)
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
	return cmp.Or(Branch(ctx, from, dir, "main", head, "main", head), ConfineLinks(from, dir))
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

// Branch replaces dir with a clone with no remote, in which the branch trunk is at base
// and the branch name, checked out, is at head.
func Branch(ctx context.Context, from git.Repo, dir, trunk, base, name, head string) error {
	if err := cmp.Or(os.RemoveAll(dir), os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	return Own(dir).Do(ctx,
		[]string{"init", "--quiet", "--template=", "--initial-branch=" + name},
		[]string{"config", "user.name", "devin-owner"},
		[]string{"config", "user.email", "devin-owner@localhost"},
		[]string{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--update-head-ok", "--update-shallow",
			"--upload-pack=git -c uploadpack.allowAnySHA1InWant=true upload-pack", from.Dir,
			base + ":refs/heads/" + trunk, head + ":refs/heads/" + name},
		[]string{"reset", "--quiet", "--hard"})
}

// AddPackages copies into dir the installed packages that git ignores in from's work tree.
// Other ignored files, where credentials live, stay behind.
func AddPackages(ctx context.Context, from git.Repo, dir string) error {
	if bare, err := from.Run(ctx, "rev-parse", "--is-bare-repository"); err != nil || bare == "true" {
		return err
	}
	ignored, err := listIgnored(ctx, from)
	t := &Tree{Root: from.Dir, shared: map[string]bool{}}
	for _, name := range ignored {
		holdsPackages := t.isEnvironment(name) || inPackages.MatchString(path.Base(name))
		if _, absent := os.Lstat(filepath.Join(dir, name)); holdsPackages && absent != nil {
			err = errors.Join(err, t.add(name))
		}
	}
	_, copyErr := t.copyTo(ctx, dir)
	return cmp.Or(err, copyErr)
}

// manyFiles is where removing copies takes long enough that nobody should wait for it.
const manyFiles = 5000

// Scratch is a run's own folder. Its name is the same from run to run, because
// the build caches of Go and Jest go by path.
type Scratch struct {
	Dir   string
	lock  *os.File
	files atomic.Int64 // in the copies made
}

// NewScratch makes a folder for copies of root, and clears those of runs that died.
func NewScratch(root string) (*Scratch, error) {
	temp, err := filepath.EvalSymlinks(os.TempDir())
	if err != nil {
		return nil, fmt.Errorf("temporary folder: %w", err)
	}
	if isUnder(root, temp) {
		return nil, fmt.Errorf("the temporary folder %s is inside the repository; set TMPDIR to another", temp)
	}
	home, err := private.Make(filepath.Join(temp, fmt.Sprintf("devin-owner-%d", os.Getuid())))
	if err != nil {
		return nil, err
	}
	defer home.Close()
	// While this is held no other run stands between making its folder and locking it.
	if err := home.Lock(); err != nil {
		return nil, err
	}
	names, _ := home.Names() // what is missed now goes next time
	for _, name := range names {
		if left, err := claim(home.Path(name)); err == nil {
			left.Close()
		}
	}
	id := sha256.Sum256([]byte(root))
	for slot := 0; ; slot++ {
		dir := home.Path(fmt.Sprintf("%x-%d", id[:4], slot))
		if err := os.Mkdir(dir, 0o700); !errors.Is(err, fs.ErrExist) {
			return claim(dir)
		}
	}
}

func claim(dir string) (*Scratch, error) {
	lock, err := os.Open(dir)
	if err := cmp.Or(err, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)); err != nil {
		lock.Close()
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	return &Scratch{Dir: dir, lock: lock}, nil
}

// Close removes the folder. What it cannot remove, the next run tries again.
func (s *Scratch) Close() {
	defer s.lock.Close()
	// The new name frees the old one at once, and the shell holds the lock until it is done. Tests leave read-only folders behind.
	old := s.Dir + "-" + rand.Text()
	rm := exec.Command("sh", "-c", `rm -rf "$0" || { chmod -R u+rwx "$0"; rm -rf "$0"; }`, old)
	rm.ExtraFiles = []*os.File{s.lock}
	switch {
	case os.Rename(s.Dir, old) != nil || rm.Start() != nil:
	case s.files.Load() > manyFiles:
		go func() { _ = rm.Wait() }()
	default:
		_ = rm.Wait()
	}
}
