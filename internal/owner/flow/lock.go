package flow

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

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
	if err := l.m.Fetch(ctx); err != nil {
		return err
	}
	l.commit = l.m.Refs[l.ref]
	old, err := readNote[claim](ctx, l.m, l.commit)
	if err != nil {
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
	if err != nil {
		return err
	}
	if err = l.m.CompareAndSwap(ctx, l.ref, l.commit, commit); err == nil {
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
