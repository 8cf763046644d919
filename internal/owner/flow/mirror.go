package flow

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/forge"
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
	dir, file := filepath.Join(home, "mirror.git"), filepath.Join(home, "place")
	m := &Mirror{Repo: checkout.Own(dir).With("GIT_DIR=" + dir), Home: home, Trunk: trunk, url: url, auth: auth}
	return m, cmp.Or(os.MkdirAll(dir, 0o700), m.locked(func() (err error) {
		id, _ := os.ReadFile(file)
		if len(id) == 0 {
			id = []byte(rand.Text())
			if _, err = m.Run(ctx, "init", "--quiet", "--bare", "--template="); err == nil {
				err = os.WriteFile(file, id, 0o600)
			}
		}
		host, _ := os.Hostname() // homes are copied along with disk images
		m.Machine = digest(host, string(id))
		return err
	}))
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
	fork, err := m.Run(ctx, "merge-base", m.Base(), head)
	return git.Base{Ref: m.Trunk, Tip: m.Base(), Commit: fork}, err
}

// errLocked says that another step has the issue.
var errLocked = errors.New("another step has it")

const (
	lease        = 2 * time.Minute
	renewEvery   = lease / 4
	releaseLimit = 30 * time.Second
	lockVersion  = 1
)

type claim struct {
	Version int       `json:"version"`
	Machine string    `json:"place"`
	Nonce   string    `json:"nonce"` // no two claims may be the same commit
	Expires time.Time `json:"expires"`
}

// Lock is the right to act on one issue: a ref on the remote, taken by compare-and-swap and renewed until released.
type Lock struct {
	m           *Mirror
	ref, commit string
	local       *flock.Flock
	stop, done  chan struct{}
}

// Lock takes the lock with the given name. The context that it returns ends if the lock is lost.
func (m *Mirror) Lock(ctx context.Context, name string) (context.Context, *Lock, error) {
	local := flock.New(filepath.Join(m.Home, name+".flock"))
	if taken, err := local.TryLock(); !taken {
		return nil, nil, cmp.Or(err, errLocked)
	}
	l := &Lock{m: m, ref: PrivateRefs + "locks/" + name, local: local, stop: make(chan struct{}), done: make(chan struct{})}
	if err := l.take(ctx); err != nil {
		local.Close()
		return nil, nil, err
	}
	held, lose := context.WithCancelCause(ctx)
	go l.renew(context.WithoutCancel(ctx), lose)
	return held, l, nil
}

func (l *Lock) take(ctx context.Context) error {
	fetchErr := l.m.Fetch(ctx)
	l.commit = l.m.Refs[l.ref]
	old, err := readNote[claim](ctx, l.m, l.commit)
	if err := cmp.Or(fetchErr, err); err != nil {
		return err
	}
	// We hold the local lock, so a claim from this place is that of a dead process.
	if old.Machine != l.m.Machine && time.Now().Before(old.Expires) {
		return errLocked
	}
	if err = l.claim(ctx, l.m.Machine, lease); errors.Is(err, errMoved) {
		return errLocked
	}
	return err
}

func (l *Lock) claim(ctx context.Context, machine string, length time.Duration) error {
	commit, err := writeNote(ctx, l.m, claim{lockVersion, machine, rand.Text(), time.Now().Add(length)})
	if err == nil {
		err = l.m.CompareAndSwap(ctx, l.ref, l.commit, commit)
	}
	if err == nil {
		l.commit = commit
	}
	return err
}

func (l *Lock) renew(ctx context.Context, lose context.CancelCauseFunc) {
	defer close(l.done)
	for {
		select {
		case <-l.stop:
			lose(nil)
			return
		case <-time.After(renewEvery):
		}
		inTime, cancel := context.WithTimeout(ctx, lease/2)
		err := l.claim(inTime, l.m.Machine, lease)
		cancel()
		if err != nil {
			lose(fmt.Errorf("lost the lock: %w", err))
			return
		}
	}
}

// Release frees the lock, at once or after a while. A lock that cannot be freed expires.
func (l *Lock) Release(ctx context.Context, after time.Duration) {
	close(l.stop)
	<-l.done
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseLimit)
	defer cancel()
	if after > 0 {
		_ = l.claim(ctx, "", after)
	} else {
		_ = l.m.CompareAndSwap(ctx, l.ref, l.commit, "")
	}
	l.local.Close()
}

// cacheRef spares a pass from reading the issues in which nothing has changed.
// Without it every issue is read again, to the same end.
const cacheRef = PrivateRefs + "memo-1"

type cache map[int]cacheEntry

type cacheEntry struct {
	// Digest stands for all that could wake an idle issue. It is empty for one that is not idle.
	Digest string `json:"print,omitempty"`
	Agent  bool   `json:"agent,omitempty"`
}

func (c *Coordinator) fingerprint(i forge.Issue) string {
	team := c.Settings.Team
	return digest(c.Self, team.Owner, fmt.Sprint(team.People, team.Since.Unix()),
		fmt.Sprint(i.Comments, i.Updated.UnixNano(), i.Closed, slices.Sorted(slices.Values(i.Labels))))
}

// merged lays what this pass has learnt over a cache. A whole pass also drops the issues that are gone.
func (p *pass) merged(old cache) cache {
	all := cache{}
	if p.only != 0 {
		maps.Copy(all, old)
	}
	for _, issue := range p.issues {
		all[issue.Number] = old[issue.Number]
	}
	maps.Copy(all, p.updates)
	maps.DeleteFunc(all, func(_ int, n cacheEntry) bool { return n == cacheEntry{} })
	return all
}

// agents counts the other issues that have one.
func (p *pass) agents(except int) int {
	count := 0
	for number, n := range p.merged(p.cached) {
		if n.Agent && number != except {
			count++
		}
	}
	return count
}

func (p *pass) save(ctx context.Context) error {
	if maps.Equal(p.merged(p.cached), p.cached) {
		return nil
	}
	latest, unread := readNote[cache](ctx, p.Mirror, p.Mirror.Refs[cacheRef])
	commit, err := writeNote(ctx, p.Mirror, p.merged(latest))
	if err := cmp.Or(unread, err); err != nil {
		return err
	}
	if err = p.Mirror.CompareAndSwap(ctx, cacheRef, p.Mirror.Refs[cacheRef], commit); errors.Is(err, errMoved) {
		return nil // another pass has just written its own
	}
	return err
}

// digest is a short name for its parts.
func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:8])
}

// writeNote stores a value as the message of a commit that has no files and no parent.
func writeNote[T any](ctx context.Context, m *Mirror, value T) (string, error) {
	data, _ := json.Marshal(value) // plain data
	empty, noTree := m.Run(ctx, "mktree")
	commit, err := m.Output(ctx, data, "commit-tree", empty)
	return strings.TrimSpace(string(commit)), cmp.Or(noTree, err)
}

// readNote returns what writeNote stored, or the zero value if the commit holds anything else.
func readNote[T any](ctx context.Context, m *Mirror, commit string) (value T, err error) {
	if commit == "" {
		return value, nil
	}
	raw, err := m.Run(ctx, "cat-file", "commit", commit)
	_, message, _ := strings.Cut(raw, "\n\n")
	var read T
	if json.Unmarshal([]byte(message), &read) == nil {
		value = read
	}
	return value, err
}
