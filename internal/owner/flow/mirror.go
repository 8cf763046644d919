package flow

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/git"
)

// errMoved says that a ref was not where a push expected it.
var errMoved = errors.New("someone else moved it")

// errRejected says that origin lets us push, but not this: a rule or a hook of its own objects.
var errRejected = errors.New("origin rejects the push")

// PrivateRefs holds our refs. No ordinary clone fetches them.
const PrivateRefs = "refs/devin-owner/"

const networkLimit = 10 * time.Minute

// Mirror follows the base branch, our branches and our private refs of one remote.
type Mirror struct {
	git.Repo
	Home  string // also holds the sessions of local agents
	Trunk string // the base branch
	// Machine tells this Home from every other.
	Machine string
	// Refs holds the commit of each ref, as the last Fetch found it.
	Refs map[string]string

	url  string
	auth []string
}

// OpenMirror makes the mirror in home, if it is not there. auth is more environment for git's calls to the remote.
func OpenMirror(ctx context.Context, home, url, trunk string, auth []string) (*Mirror, error) {
	m := &Mirror{Repo: checkout.Own(filepath.Join(home, "mirror.git")), Home: home, Trunk: trunk, url: url, auth: auth}
	m.Repo = m.With("GIT_DIR=" + m.Dir)
	if err := os.MkdirAll(m.Dir, 0o700); err != nil {
		return nil, err
	}
	return m, m.locked(func() error {
		file := filepath.Join(home, "place")
		id, _ := os.ReadFile(file)
		host, _ := os.Hostname() // homes are copied along with disk images
		if len(id) == 0 {
			if _, err := m.Run(ctx, "init", "--quiet", "--bare", "--template="); err != nil {
				return err
			}
			id = []byte(rand.Text())
			if err := os.WriteFile(file, id, 0o600); err != nil {
				return err
			}
		}
		m.Machine = digest(host, string(id))
		return nil
	})
}

// locked runs work with no other process at the mirror's refs. So any lock file of git's is left from a kill.
func (m *Mirror) locked(work func() error) error {
	lock := flock.New(filepath.Join(m.Home, "mirror.flock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	_ = filepath.WalkDir(m.Dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, path == filepath.Join(m.Dir, "objects"):
			return filepath.SkipDir
		case strings.HasSuffix(entry.Name(), ".lock"):
			return os.Remove(path)
		}
		return nil
	})
	return work()
}

func (m *Mirror) remote(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, networkLimit)
	defer cancel()
	return m.With(m.auth...).Run(ctx, args...)
}

// Branch returns a branch's commit, or "".
func (m *Mirror) Branch(name string) string { return m.Refs["refs/heads/"+name] }

// Base returns the commit at the tip of the base branch.
func (m *Mirror) Base() string { return m.Branch(m.Trunk) }

// Fetch brings the mirror up to date.
func (m *Mirror) Fetch(ctx context.Context) error {
	args := []string{"fetch", "--quiet", "--prune", "--no-tags", "--no-auto-gc", "--", m.url}
	for _, ref := range []string{"refs/heads/" + m.Trunk, "refs/heads/devin/*", PrivateRefs + "*"} {
		args = append(args, "+"+ref+":"+ref)
	}
	return m.locked(func() error {
		_, err := m.remote(ctx, args...)
		if err != nil { // a lock that was released half way through fails a fetch
			_, err = m.remote(ctx, args...)
		}
		if err != nil {
			return fmt.Errorf("cannot read origin; check its address, and GITHUB_TOKEN or GITEA_TOKEN: %w", err)
		}
		list, err := m.Run(ctx, "for-each-ref", "--format=%(objectname) %(refname)")
		m.Refs = map[string]string{}
		for line := range strings.Lines(list) {
			commit, name, _ := strings.Cut(strings.TrimSpace(line), " ")
			m.Refs[name] = commit
		}
		return err
	})
}

// Import copies the last commit of a local repository into the mirror.
func (m *Mirror) Import(ctx context.Context, from git.Repo) (string, error) {
	commit, err := from.Commit(ctx, "HEAD")
	if err == nil {
		_, err = m.Run(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", from.Dir, "HEAD")
	}
	return commit, err
}

// CompareAndSwap moves a ref on the remote from old to commit, or returns errMoved. An empty one is no ref.
func (m *Mirror) CompareAndSwap(ctx context.Context, ref, old, commit string) error {
	out, err := m.remote(ctx, "push", "--porcelain", "--force-with-lease="+ref+":"+old, "--", m.url, commit+":"+ref)
	if err == nil {
		return nil
	}
	listed, unread := m.remote(ctx, "ls-remote", "--", m.url, ref)
	now, _, _ := strings.Cut(listed, "\t")
	raced := strings.Contains(out, "stale info") || strings.Contains(out+err.Error(), "cannot lock ref")
	switch {
	case unread == nil && now == commit:
		return nil // only the answer was lost
	case raced, unread == nil && now != old:
		return fmt.Errorf("%s: %w", ref, errMoved)
	case strings.HasPrefix(ref, PrivateRefs): // Gitea rejects a weak token from a hook, and a lock is pushed first
	case strings.Contains(out, "[remote rejected]"):
		_, reason, _ := strings.Cut(out, "[remote rejected] ")
		reason, _, _ = strings.Cut(reason, "\n")
		return fmt.Errorf("%s: %w %s: %w", ref, errRejected, reason, err)
	}
	return fmt.Errorf("cannot push %s to origin; the token needs write access to its contents: %w", ref, err)
}

// Change returns where a commit left the base branch.
func (m *Mirror) Change(ctx context.Context, head string) (git.Base, error) {
	base := git.Base{Ref: m.Trunk, Tip: m.Base()}
	var err error
	base.Commit, err = m.Run(ctx, "merge-base", base.Tip, head)
	return base, err
}
