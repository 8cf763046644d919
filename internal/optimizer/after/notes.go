package after

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"token-optimizer/internal/files/private"
	"token-optimizer/internal/optimizer/ledger"
)

// Notes is what the engine keeps from one call to the next: small files that
// only grow, by name. It never holds a command or output.
type Notes interface {
	// Tail returns up to limit bytes from the end of a note, and none if it is missing.
	Tail(name string, limit int) ([]byte, error)
	Append(name string, data []byte) error
	Remove(name string) error
	// Key is the secret for hashes of lines.
	Key() ([]byte, error)
}

// RAM keeps notes in memory, for a replay that must store nothing.
type RAM struct{ notes map[string][]byte }

// NewRAM returns empty notes.
func NewRAM() RAM { return RAM{notes: map[string][]byte{}} }

// Tail implements Notes.
func (r RAM) Tail(name string, limit int) ([]byte, error) {
	return r.notes[name][max(0, len(r.notes[name])-limit):], nil
}

// Append implements Notes.
func (r RAM) Append(name string, data []byte) error {
	r.notes[name] = append(r.notes[name], data...)
	return nil
}

// Remove implements Notes.
func (r RAM) Remove(name string) error {
	delete(r.notes, name)
	return nil
}

// Key implements Notes. Hashes that are never stored need no secret.
func (RAM) Key() ([]byte, error) { return make([]byte, ledger.KeySize), nil }

const (
	notesFolder = "sessions"
	// maxNote is the size at which a note starts afresh. Only its end is ever read.
	maxNote = 4 << 20
	// maxNotes bounds all notes together. Past it, the oldest journals go.
	maxNotes = 32 << 20
	// noteAge is how long a note outlives its last change.
	noteAge = 7 * 24 * time.Hour
)

// Disk keeps notes in the state folder of this name. It takes no lock: each
// append is one write.
type Disk string

// Tail implements Notes.
func (d Disk) Tail(name string, limit int) ([]byte, error) {
	file, err := d.open(name, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	data := make([]byte, min(size, int64(limit)))
	_, err = file.ReadAt(data, size-int64(len(data)))
	return data, err
}

// Append implements Notes.
func (d Disk) Append(name string, data []byte) error {
	file, err := d.open(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE)
	if err != nil {
		return err
	}
	defer file.Close()
	switch size, _ := file.Seek(0, io.SeekEnd); {
	case size == 0:
		d.sweep()
	case size > maxNote:
		if err := file.Truncate(0); err != nil {
			return err
		}
	}
	_, err = file.Write(data)
	return err
}

func (d Disk) open(name string, flag int) (*os.File, error) {
	folder := private.OpenIn
	if flag&os.O_CREATE != 0 {
		folder = private.MakeIn
	}
	dir, err := folder(string(d), notesFolder)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.OpenFile(name, flag)
}

// Remove implements Notes.
func (d Disk) Remove(name string) error {
	dir, err := private.OpenIn(string(d), notesFolder)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Remove(name)
}

// Key implements Notes.
func (d Disk) Key() ([]byte, error) { return ledger.Key(string(d)) }

// sweep removes the notes of sessions that ended long ago, and then the oldest journals until the rest fit.
func (d Disk) sweep() {
	dir, err := private.OpenIn(string(d), notesFolder)
	if err != nil {
		return
	}
	defer dir.Close()
	names, _ := dir.Names()
	infos := map[string]private.Info{}
	for _, name := range names {
		if info, err := dir.Stat(name); err == nil {
			infos[name] = info
		}
	}
	var total int64
	newestFirst := func(a, b string) int { return infos[b].Modified.Compare(infos[a].Modified) }
	for _, name := range slices.SortedFunc(maps.Keys(infos), newestFirst) {
		total += infos[name].Size
		if time.Since(infos[name].Modified) > noteAge || total > maxNotes && strings.HasPrefix(name, journalNote) {
			_ = dir.Remove(name)
		}
	}
}
