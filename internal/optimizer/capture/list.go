package capture

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"token-optimizer/internal/files/private"
)

// Entry is one stored capture, as a listing shows it. Size is bytes on disk.
type Entry struct {
	ID ID
	private.Info
	Sealed bool
}

// List returns every capture, oldest first, without checking any seal.
func (s Store) List() ([]Entry, error) {
	var entries []Entry
	for _, kind := range []struct {
		dir  string
		list func(*private.Dir) []Entry
	}{{automaticDir, s.listAutomatic}, {explicitDir, listExplicit}} {
		dir, err := private.OpenIn(s.root, kind.dir)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		entries = append(entries, kind.list(dir)...)
		dir.Close()
	}
	slices.SortFunc(entries, func(a, b Entry) int { return a.Modified.Compare(b.Modified) })
	return entries, nil
}

func (s Store) listAutomatic(dir *private.Dir) []Entry {
	s.prune(dir, "")
	return s.sweep(dir)
}

func listExplicit(dir *private.Dir) []Entry {
	var entries []Entry
	names, _ := dir.Names()
	for _, name := range names {
		id, badName := ParseID(name)
		folder, err := dir.Stat(name)
		if badName != nil || err != nil || id.Automatic() {
			continue
		}
		e := Entry{ID: id, Info: private.Info{Modified: folder.Modified}}
		for _, file := range []string{stdoutFile, stderrFile} {
			info, _ := dir.Stat(filepath.Join(name, file))
			e.Size += info.Size
		}
		_, err = dir.Stat(filepath.Join(name, sealFile))
		e.Sealed = err == nil
		entries = append(entries, e)
	}
	return entries
}

// Outline is what a capture says of itself, short of its content.
type Outline struct {
	ExitCode int
	Note
}

// Outline reads a sealed capture's seal and note, and none of its output.
func (s Store) Outline(id ID) (Outline, error) {
	parent, folder, name := filepath.Join(s.root, explicitDir), folderPrefix+string(id), sealFile
	if id.Automatic() {
		parent, folder, name = s.root, automaticDir, string(id)
	}
	dir, err := private.OpenIn(parent, folder)
	if err != nil {
		return Outline{}, describe(id, err)
	}
	defer dir.Close()
	file, err := dir.OpenFile(name, os.O_RDONLY)
	if err != nil {
		return Outline{}, describe(id, err)
	}
	defer file.Close()
	head := make([]byte, sealSize+noteSize)
	size, _ := io.ReadFull(file, head) // the seal's own check finds a short read
	sealed, note, err := decodeHead(id, head[:size])
	return Outline{ExitCode: int(sealed.exitCode), Note: note}, describe(id, err)
}

// Remove deletes one capture, damaged or not. It follows no link.
func (s Store) Remove(id ID) error {
	kind, name := explicitDir, folderPrefix+string(id)
	if id.Automatic() {
		kind, name = automaticDir, string(id)
	}
	dir, err := private.OpenIn(s.root, kind)
	if err == nil {
		defer dir.Close()
		if _, err = dir.Stat(name); err == nil {
			err = os.RemoveAll(dir.Path(name))
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = ErrUnknown
	}
	return describe(id, err)
}

// Holder returns the store, of those under the state folders, that has an
// automatic capture or once had it. Failing that it returns the first.
func Holder(stateDirs []string, id ID) Store {
	for _, root := range stateDirs {
		if dir, err := private.OpenIn(root, automaticDir); err == nil {
			_, err = dir.Stat(string(id))
			known := err == nil || hasExpired(dir, id)
			dir.Close()
			if known {
				return NewStore(root)
			}
		}
	}
	return NewStore(stateDirs[0])
}
