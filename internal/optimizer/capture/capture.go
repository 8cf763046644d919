// Package capture keeps original output. An ID is issued only once the bytes
// behind it can be read back, and no byte is handed out before its seal has
// been checked. The command line is never stored. Calls never wait on each other.
package capture

import (
	"errors"
	"fmt"
	"time"

	"token-optimizer/internal/files/private"
)

// MaxStream is the most that a capture holds of either stream.
const MaxStream = 8 << 20

// The ways in which a capture can fail to open.
var (
	ErrUnknown = errors.New("is unknown or expired; check the ID, or run the command again")
	ErrExpired = errors.New("has expired and is gone for good; run the command again")
	ErrDamaged = errors.New("is damaged")
)

// Capture is the output of one finished command.
type Capture struct {
	ExitCode       int
	Stdout, Stderr []byte
}

// Store is the captures under one state folder.
type Store struct {
	root   string
	limits Limits
	now    func() time.Time
}

// NewStore returns the store under a state folder, which need not exist yet.
func NewStore(stateDir string) Store {
	return Store{root: stateDir, limits: DefaultLimits(), now: time.Now}
}

// Open returns a capture of either kind, whole and verified.
func (s Store) Open(id ID) (Capture, error) {
	open := s.openExplicit
	if id.Automatic() {
		open = s.openAutomatic
	}
	c, err := open(id)
	return c, describe(id, err)
}

// describe names the capture in an error. Where we wrote the file ourselves,
// its being unsafe counts as damage.
func describe(id ID, err error) error {
	switch {
	case err == nil:
		return nil
	case id.Automatic() && errors.Is(err, private.ErrUnsafe):
		return fmt.Errorf("capture %s %w: %w", id, ErrDamaged, err)
	case errors.Is(err, ErrUnknown), errors.Is(err, ErrExpired), errors.Is(err, ErrDamaged):
		return fmt.Errorf("capture %s %w", id, err)
	}
	return fmt.Errorf("capture %s: %w", id, err)
}

func damaged(what string) error { return fmt.Errorf("%w: %s", ErrDamaged, what) }
