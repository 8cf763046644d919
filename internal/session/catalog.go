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
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"token-optimizer/internal/files/paths"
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
	// ErrCutOff is the ErrNotSession of a log that ends before its first whole line.
	ErrCutOff = fmt.Errorf("%w: it is empty or cut off", ErrNotSession)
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

// addSource notes a store, unless it was found in the place that is being added.
func (c *Catalog) addSource(path string) {
	if n := len(c.Sources); n == 0 || !paths.Within(absolute(c.Sources[n-1]), absolute(path)) {
		c.Sources = append(c.Sources, path)
	}
}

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

// Hosts are the agents whose sessions are found without being named.
var Hosts = []string{"devin", "claude", "copilot", "opencode"}

// Usual returns the place where a host keeps its sessions, and whether it is there.
func Usual(host string) (path string, found bool) {
	home, _ := os.UserHomeDir() // without one, only the variables lead anywhere
	folder := func(variable, fallback string) string {
		return cmp.Or(os.Getenv(variable), filepath.Join(home, fallback))
	}
	switch host {
	case "devin":
		return usualDevin(home)
	case "claude":
		path = filepath.Join(folder("CLAUDE_CONFIG_DIR", ".claude"), "projects")
	case "copilot":
		path = filepath.Join(folder("COPILOT_HOME", ".copilot"), "session-state")
	case "opencode":
		path = filepath.Join(folder("XDG_DATA_HOME", ".local/share"), "opencode", "opencode.db")
	}
	_, err := os.Stat(path)
	return path, !errors.Is(err, fs.ErrNotExist)
}

// Add lists the sessions at a path: a transcript, a database, or a folder with any of those below it.
func (c *Catalog) Add(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	c.Sources = append(c.Sources, path)
	if !info.IsDir() {
		return c.addFile(ctx, path, true)
	}
	var failed []error
	// The final separator makes the walk enter a folder that is a link.
	err = filepath.WalkDir(path+string(filepath.Separator), func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case !d.IsDir() && mayHoldSessions.MatchString(d.Name()):
			err = c.addFile(ctx, path, false)
		case d.IsDir() && notSearched.MatchString(d.Name()):
			return fs.SkipDir
		case d.IsDir() && (d.Name() == "transcripts" || d.Name() == filesFolder) && isDevinStore(filepath.Dir(path)):
			return fs.SkipDir // parts and copies of the store
		case d.IsDir() && isDevinStore(path):
			err = c.AddDevin(ctx, filepath.Clean(path))
		}
		failed = append(failed, err)
		return nil //nolint:nilerr // the rest of the folder is still listed
	})
	return errors.Join(append(failed, err)...)
}

var (
	mayHoldSessions = regexp.MustCompile(`(?i)\.(?:jsonl?|md)(?:\.gz)?$|^opencode\.db$`)
	notSearched     = regexp.MustCompile(`^(subagents|tool-results|rewind-file-snapshots|node_modules|\.git)$`)
	timestampField  = regexp.MustCompile(`"timestamp":\s*"([^"]+)"`)
	sidechainField  = regexp.MustCompile(`"isSidechain":\s*(\w+)`)
	idField         = regexp.MustCompile(`"(?:sessionId|session_id)":\s*"([^"]+)"`)
)

func (c *Catalog) addFile(ctx context.Context, path string, named bool) error {
	info, err := os.Stat(path)
	if err != nil || !named && !info.Mode().IsRegular() {
		return err
	}
	e := Entry{ID: FileID(path), Source: path, Active: info.ModTime(), Named: named}
	e.Read = func(context.Context) (*event.Session, error) { return Read(path, c.Format, c.Dir) }
	head, tail := "", ""
	if info.Mode().IsRegular() { // a pipe can be read only once
		head, tail = readEnds(path, info.Size())
	}
	switch {
	case strings.HasPrefix(head, "SQLite format 3\x00"):
		if db, err := c.openDatabase(ctx, path); err == nil && db.lacks("part", "message_id") == "" {
			return c.addOpenCode(ctx, db)
		}
		return c.AddDevin(ctx, path)
	case info.Name() == logName && isDevinStore(filepath.Join(path, "..", "..", "..")):
		return c.AddDevin(ctx, path)
	case !named && strings.Contains(info.Name(), ".md") && !strings.Contains(head, aiderStart),
		!named && strings.HasPrefix(info.Name(), subagentPrefix) && group(sidechainField, head) == "true":
		return nil // a document, or the log of a subagent
	}
	// A copied file has a new modification time, so the record's own last time comes first.
	var latest time.Time
	for _, m := range timestampField.FindAllStringSubmatch(tail, -1) {
		if t := parseTime(m[1]); t.After(latest) {
			latest, e.Active = t, t
		}
	}
	if ids := idField.FindAllStringSubmatch(head+tail, -1); ids != nil {
		e.ID = strings.Clone(ids[len(ids)-1][1])
	}
	c.entries = append(c.entries, e)
	return nil
}

// readEnds returns the start and the end of a file. A failure is left for the full read to report.
func readEnds(path string, size int64) (head, tail string) {
	const each = 16 << 10
	if strings.HasSuffix(path, ".gz") {
		text, _ := readText(path)
		return text[:min(each, len(text))], text[max(0, len(text)-each):]
	}
	f, err := os.Open(path)
	if err != nil {
		return "", ""
	}
	defer f.Close()
	start, _ := io.ReadAll(io.NewSectionReader(f, 0, each))
	end, _ := io.ReadAll(io.NewSectionReader(f, max(0, size-each), each))
	return string(start), string(end)
}

// FileID returns the name of a transcript without its extensions, which serves as an ID.
func FileID(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), ".gz")
	if name == copilotName {
		return filepath.Base(filepath.Dir(path))
	}
	return strings.TrimSuffix(name, filepath.Ext(name))
}
