package capture

import (
	"bytes"
	"cmp"
	"os"
	"slices"
	"time"

	"token-optimizer/internal/files/private"
)

// Limits bound the automatic captures. The oldest go first.
type Limits struct {
	Age   time.Duration
	Count int
	Bytes int64
	// Grace is how long a capture outlasts Count and Bytes, since a model may
	// still be reading its header. Only Ceiling, in bytes, overrides it.
	Grace   time.Duration
	Ceiling int64
	// Interval is the time between two passes over the folder, so that a save
	// does not pay for the number of captures.
	Interval time.Duration
}

// DefaultLimits are 7 days, 2,000 entries and 256 MiB, with 12 hours of grace up to 1 GiB.
func DefaultLimits() Limits {
	return Limits{
		Age: 7 * 24 * time.Hour, Count: 2000, Bytes: 256 << 20,
		Grace: 12 * time.Hour, Ceiling: 1 << 30, Interval: 10 * time.Minute,
	}
}

const (
	// leftoverAge is how old a temporary file must be for its writer to be dead.
	leftoverAge = time.Minute
	// expiredFile lists the IDs that retention removed, so that recover can tell
	// them from mistyped ones. When full it becomes olderExpiredFile.
	expiredFile      = "expired"
	olderExpiredFile = "expired.1"
	maxExpiredFile   = 256 << 10
	// prunedFile is dated by the last pass.
	prunedFile = "pruned"
	// largeCapture is a size at rest that calls for a pass at once.
	largeCapture = 128 << 10
)

func (s Store) tooOld(info private.Info) bool { return s.now().Sub(info.Modified) > s.limits.Age }

// pruneIfDue prunes after the save of size bytes, unless that was done a moment ago.
func (s Store) pruneIfDue(dir *private.Dir, saved ID, size int) {
	last, err := dir.Stat(prunedFile)
	if recent := err == nil && s.now().Sub(last.Modified).Abs() < s.limits.Interval; recent && size < largeCapture {
		return
	}
	_ = dir.Replace(prunedFile)
	s.prune(dir, saved)
}

// prune applies the limits, sparing the capture just saved. It takes no lock:
// callers at once agree on the order, and removing a file twice is harmless.
func (s Store) prune(dir *private.Dir, spare ID) {
	entries := s.sweep(dir)
	// Newest first. A time in the future predates a clock that was set back.
	future := s.now().Add(time.Minute)
	age := func(e Entry) time.Time {
		if e.Modified.After(future) {
			return e.Modified.AddDate(-100, 0, 0)
		}
		return e.Modified
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(age(b).Compare(age(a)), cmp.Compare(a.ID, b.ID)) })

	var total int64
	var expired []byte
	for i, e := range entries {
		total += e.Size
		surplus := i >= s.limits.Count || total > s.limits.Bytes
		inUse := s.now().Sub(age(e)) < s.limits.Grace && total <= s.limits.Ceiling
		over := surplus && !inUse || s.tooOld(e.Info)
		justSaved := e.ID == spare && i == 0
		if over && !justSaved && dir.Remove(string(e.ID)) == nil {
			expired = append(append(expired, e.ID...), '\n')
		}
	}
	if len(expired) > 0 {
		noteExpired(dir, expired)
	}
}

// sweep lists the automatic captures, and removes what killed writers left.
func (s Store) sweep(dir *private.Dir) []Entry {
	names, _ := dir.Names()
	entries := make([]Entry, 0, len(names))
	for _, name := range names {
		info, err := dir.Stat(name)
		switch {
		case err != nil:
		case private.IsTemp(name):
			if s.now().Sub(info.Modified).Abs() > leftoverAge {
				_ = dir.Remove(name)
			}
		case ID(name).Automatic():
			entries = append(entries, Entry{ID: ID(name), Info: info, Sealed: true})
		}
	}
	return entries
}

// noteExpired is a courtesy, so it ignores failure.
func noteExpired(dir *private.Dir, lines []byte) {
	if info, err := dir.Stat(expiredFile); err == nil && info.Size > maxExpiredFile {
		_ = dir.Rename(expiredFile, olderExpiredFile)
	}
	file, err := dir.OpenFile(expiredFile, os.O_WRONLY|os.O_APPEND|os.O_CREATE)
	if err != nil {
		return
	}
	defer file.Close()
	_, _ = file.Write(lines)
}

func hasExpired(dir *private.Dir, id ID) bool {
	return slices.ContainsFunc([]string{expiredFile, olderExpiredFile}, func(name string) bool {
		data, _ := dir.ReadFile(name, 1<<20)
		return bytes.Contains(data, []byte(id+"\n"))
	})
}
