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
	if kind == ATIF {
		kind = Devin
	}
	name, _, _ := strings.Cut(kind, "-")
	return name
}

// BusyWait is how long a read should wait for a writer that locks a database.
const BusyWait = 3 * time.Second

var (
	// ErrNoSession means that the records are sound but have no such session.
	ErrNoSession = errors.New("no session")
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
	seen    map[string]bool
	open    []io.Closer
}

// Close releases the databases.
func (c *Catalog) Close() (err error) {
	for _, db := range c.open {
		err = errors.Join(err, db.Close())
	}
	return err
}

// add lists the sessions that are new to the catalog.
func (c *Catalog) add(entries ...Entry) {
	if c.seen == nil {
		c.seen = map[string]bool{}
	}
	for _, e := range entries {
		source, _ := filepath.Abs(e.Source) // without it, the ID alone decides
		if key := source + "\x00" + e.ID; !c.seen[key] {
			c.seen[key], c.entries = true, append(c.entries, e)
		}
	}
}

// Since returns the sessions that were active at or after a time, the last active first.
func (c *Catalog) Since(start time.Time) []Entry {
	return slices.SortedStableFunc(slices.Values(c.InOrder(start)), func(a, b Entry) int {
		return cmp.Or(b.Active.Compare(a.Active), cmp.Compare(a.ID, b.ID))
	})
}

// InOrder returns the same sessions in the order in which they were added.
func (c *Catalog) InOrder(start time.Time) []Entry {
	return slices.DeleteFunc(slices.Clone(c.entries), func(e Entry) bool { return e.hidden || e.Active.Before(start) })
}

// Find returns the only session whose ID, or whose transcript's name, is or begins with prefix.
func (c *Catalog) Find(prefix string) (Entry, error) {
	const shown = 5
	var whole, begun []Entry
	for _, e := range c.entries {
		if name := FileID(e.Source); e.ID == prefix || name == prefix {
			whole = append(whole, e)
		} else if !e.hidden && strings.HasPrefix(e.ID, prefix) {
			begun = append(begun, e)
		}
	}
	if whole != nil {
		begun = whole
	}
	if len(begun) == 0 {
		return Entry{}, fmt.Errorf("%w %q in %s", ErrNoSession, prefix, strings.Join(c.Sources, ", "))
	} else if len(begun) == 1 {
		return begun[0], nil
	}
	var names []string
	for _, e := range begun {
		if whole != nil {
			e.ID = e.Source
		}
		names = append(names, e.ID)
	}
	if slices.Sort(names); len(names) > shown {
		names = append(names[:shown], "…")
	}
	return Entry{}, fmt.Errorf("session %q is ambiguous: %s", prefix, strings.Join(names, ", "))
}

// Session reads the session that Find returns.
func (c *Catalog) Session(ctx context.Context, prefix string) (*event.Session, error) {
	e, err := c.Find(prefix)
	if err != nil {
		return nil, err
	}
	return e.Read(ctx)
}
