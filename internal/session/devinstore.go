package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"token-optimizer/internal/session/event"
)

// BusyWait is how long a read should wait for a writer that locks the store.
const BusyWait = 3 * time.Second

// Surface is what a session of the store gives as its source.
const Surface = "devin-cli"

// ErrNoSession means that the store is sound but has no such session.
var ErrNoSession = errors.New("no session")

// Store is an open store. Devin leaves its database behind when it moves to
// files, so of a session in both, the files are the newer.
type Store struct {
	// Path is the database file, or with none, the folder of the store.
	Path string
	dir  string
	// files holds the ids in the file store, in order.
	files []string
	db    *database // nil where there is none
}

// Open opens the store at path, read-only: a database, or a folder with one or with a file store.
func Open(ctx context.Context, path string, wait time.Duration) (*Store, error) {
	at, err := resolve(path)
	if err != nil {
		return nil, err
	}
	s := &Store{Path: cmp.Or(at.database, at.dir), dir: at.dir, files: fileSessions(at.dir)}
	if at.only != "" {
		s.files = slices.DeleteFunc(s.files, func(id string) bool { return id != at.only })
	}
	if at.database != "" {
		if s.db, err = openDatabase(ctx, at.database, wait); errors.Is(err, errSchema) && len(s.files) > 0 {
			err = nil // only a stub was left behind
		}
	}
	return s, err
}

// Close releases the store.
func (s *Store) Close() error {
	if s.db == nil {
		return nil
	}
	return s.db.Close()
}

// listing is a session in a list.
type listing struct {
	id     string
	active int64 // Unix seconds
	// hidden is set on Devin's own helper sessions.
	hidden bool
}

func (s *Store) inFiles(id string) bool {
	_, found := slices.BinarySearch(s.files, id)
	return found
}

// list returns the sessions whose ids begin with prefix.
func (s *Store) list(ctx context.Context, prefix string) (all []listing, err error) {
	if s.db != nil {
		all, err = s.db.list(ctx, prefix)
		all = slices.DeleteFunc(all, func(l listing) bool { return s.inFiles(l.id) })
	}
	for _, id := range s.files {
		if strings.HasPrefix(id, prefix) {
			all = append(all, fileListing(s.dir, id))
		}
	}
	return all, err
}

// Recent returns the ids of the sessions that are not hidden, the last active
// first: limit of them, or all for 0.
func (s *Store) Recent(ctx context.Context, limit int) ([]string, error) {
	all, err := s.list(ctx, "")
	if err != nil {
		return nil, err
	}
	slices.SortFunc(all, func(a, b listing) int { return cmp.Or(cmp.Compare(b.active, a.active), cmp.Compare(a.id, b.id)) })
	var ids []string
	for _, l := range all {
		if !l.hidden && (limit == 0 || len(ids) < limit) {
			ids = append(ids, l.id)
		}
	}
	if ids == nil {
		return nil, fmt.Errorf("%ws in %s", ErrNoSession, s.Path)
	}
	return ids, nil
}

// Find returns the session with this id, or the only one that it begins. A hidden one needs its whole id.
func (s *Store) Find(ctx context.Context, prefix string) (string, error) {
	const shown = 5
	all, err := s.list(ctx, prefix)
	if err != nil {
		return "", err
	}
	var ids []string
	for _, l := range all {
		if l.id == prefix {
			return l.id, nil
		} else if !l.hidden {
			ids = append(ids, l.id)
		}
	}
	switch slices.Sort(ids); {
	case len(ids) == 0:
		return "", fmt.Errorf("%w %q in %s", ErrNoSession, prefix, s.Path)
	case len(ids) == 1:
		return ids[0], nil
	case len(ids) > shown:
		ids = append(ids[:shown], "…")
	}
	return "", fmt.Errorf("session prefix %q is ambiguous: %s", prefix, strings.Join(ids, ", "))
}

// Session returns the live conversation of a session, with the history behind
// its compactions and the calls of its subagents.
func (s *Store) Session(ctx context.Context, id string) (*event.Session, error) {
	session := &event.Session{ID: id, Surface: Surface}
	switch {
	case s.inFiles(id):
		folder := filepath.Join(s.dir, filesFolder, id)
		if err := readFiles(folder, session); err != nil {
			return nil, fmt.Errorf("%s %w: %w", folder, ErrUnreadable, err)
		}
		return session, nil
	case s.db == nil:
		return nil, fmt.Errorf("%w %q in %s", ErrNoSession, id, s.Path)
	}
	if err := s.db.read(ctx, session); err != nil {
		return nil, err
	}
	return session, nil
}
