package flow

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"token-optimizer/internal/owner/git/gittest"
)

func TestALockHoldsUntilItIsFreedOrExpires(t *testing.T) {
	ctx, origin := t.Context(), gittest.New(t, nil)
	open := func() *Mirror {
		m, err := OpenMirror(ctx, t.TempDir(), origin.Dir, "main", nil)
		if err != nil {
			t.Fatal(err)
		}
		return m
	}
	take := func(m *Mirror, want error) *Lock {
		t.Helper()
		_, lock, err := m.Lock(ctx, "issue-1")
		if !errors.Is(err, want) {
			t.Fatalf("got %v, want %v", err, want)
		}
		return lock
	}
	here, there := open(), open()
	// As a git that was killed leaves it.
	if err := os.WriteFile(filepath.Join(here.Dir, "refs/heads/main.lock"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	first := take(here, nil)
	take(here, errLocked)
	take(there, errLocked)
	if err := first.claim(ctx, here.Machine, -time.Second); err != nil {
		t.Fatal(err)
	}
	second := take(there, nil)
	first.Release(ctx, 0) // too late to free another's lock
	take(here, errLocked)
	second.Release(ctx, 0)
	take(here, nil).Release(ctx, 0)
}
