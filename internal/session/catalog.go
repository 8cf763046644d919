// Package session finds and reads the records that coding agents keep, and turns each
// session into events. It never writes to a record, and sees what a live writer has saved.
// A record that cannot be read is an error, never an empty session. Where a format leaves
// something out, the session says so, and claims that need it come out unverifiable.
package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"token-optimizer/internal/session/event"
)

// The kinds of record. All but Devin's store are also values of --format.
const (
	Devin    = "devin-cli"
	ATIF     = "atif"
	Claude   = "claude-code"
	Copilot  = "copilot"
	OpenCode = "opencode"
	Aider    = "aider"
)

// Host returns the agent that writes a kind of record, by its name in flags.
func Host(kind string) string {
	name, _, _ := strings.Cut(strings.Replace(kind, ATIF, Devin, 1), "-")
	return name
}

var (
	// ErrNoSession means that the records are sound but have no such session.
	ErrNoSession = errors.New("no session")
	// ErrNotSession means that a file is no record of a session, as against a damaged one.
	ErrNotSession = errors.New("holds no session")
	// ErrNoStore means that there is no store of Devin's where one was looked for.
	ErrNoStore = errors.New("no Devin session store found")
)

// Entry is a session that has been found, and not yet read.
type Entry struct {
	ID string
	// Source is the file or store that holds it.
	Source string
	Active time.Time
	// Named is set on a file that the user named, which must therefore hold a session.
	Named bool
	Read  func(context.Context) (*event.Session, error)
	// hidden is set on an agent's own helper sessions, which are found only by their whole ID.
	hidden bool
}

// Catalog lists the sessions of any number of stores, files and folders.
type Catalog struct {
	// Format and Dir apply to transcripts, as in [Read].
	Format, Dir string
	// Sources are the places that were added.
	Sources []string

	entries []Entry
	open    []io.Closer
}

// Close releases the databases.
func (c *Catalog) Close() {
	for _, db := range c.open {
		db.Close()
	}
}

func (c *Catalog) add(entries ...Entry) { c.entries = append(c.entries, entries...) }

// all returns each session once, in the order in which they were added.
func (c *Catalog) all() []Entry {
	seen := map[[2]string]bool{}
	return slices.DeleteFunc(slices.Clone(c.entries), func(e Entry) (again bool) {
		key := [2]string{absolute(e.Source), e.ID}
		again, seen[key] = seen[key], true
		return again
	})
}

func absolute(path string) string {
	abs, _ := filepath.Abs(path) // it fails only where the working directory is gone
	return cmp.Or(abs, path)
}

// Since returns the sessions that were active at or after a time.
func (c *Catalog) Since(start time.Time) []Entry {
	return slices.DeleteFunc(c.all(), func(e Entry) bool { return e.hidden || e.Active.Before(start) })
}

// Find returns the only session whose ID, or whose transcript's name, is prefix, or else whose ID begins with it.
func (c *Catalog) Find(prefix string) (Entry, error) {
	const shown = 5
	found := slices.DeleteFunc(c.all(), func(e Entry) bool { return e.ID != prefix && FileID(e.Source) != prefix })
	if len(found) == 0 {
		found = slices.DeleteFunc(c.all(), func(e Entry) bool { return e.hidden || !strings.HasPrefix(e.ID, prefix) })
	}
	if len(found) == 0 {
		return Entry{}, fmt.Errorf("%w %q in %s", ErrNoSession, prefix, strings.Join(c.Sources, ", "))
	} else if len(found) == 1 {
		return found[0], nil
	}
	var names []string
	for _, e := range found {
		if e.ID == prefix { // copies of one session
			e.ID = e.Source
		}
		names = append(names, e.ID)
	}
	if slices.Sort(names); len(names) > shown {
		names = append(names[:shown], "…")
	}
	return Entry{}, fmt.Errorf("session %q is ambiguous: %s", prefix, strings.Join(names, ", "))
}

// Read returns the session that Find finds.
func (c *Catalog) Read(ctx context.Context, prefix string) (*event.Session, error) {
	e, err := c.Find(prefix)
	if err != nil {
		return nil, err
	}
	return e.Read(ctx)
}
