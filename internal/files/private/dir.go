// Package private keeps files that only their owner may see: by mode on Unix
// (0700 for folders, 0600 for files), and by access list on Windows. Each open
// checks the opened file itself, and refuses links of any kind, other owners,
// loose permissions and anything that is not a plain file, so nothing can be
// swapped in between a check and a use.
package private

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"token-optimizer/internal/files"
)

// ErrUnsafe marks a file or folder that is refused for what it is.
var ErrUnsafe = errors.New("refused")

// Dir is an open owner-only folder. A nil Dir stands for no folder, in which
// names are whole paths.
type Dir struct {
	file *os.File
	lock io.Closer
}

// use is what a file or folder is opened as, which decides what it must be.
type use int

const (
	privateDir  use = iota
	privateFile     // closed to other users
	ownFile         // other users may read it
)

// Open opens an existing folder. Links above it are the user's own affair.
func Open(path string) (*Dir, error) { return (*Dir)(nil).Sub(path) }

// Make opens a folder, creating it and its parents where needed.
func Make(path string) (*Dir, error) {
	dir, err := Open(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return dir, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return (*Dir)(nil).MakeSub(path)
}

// OpenIn opens the existing folder name inside the private folder at path.
func OpenIn(path, name string) (*Dir, error) {
	parent, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer parent.Close()
	return parent.Sub(name)
}

// MakeIn is OpenIn, creating both folders where needed.
func MakeIn(path, name string) (*Dir, error) {
	parent, err := Make(path)
	if err != nil {
		return nil, err
	}
	defer parent.Close()
	return parent.MakeSub(name)
}

// Sub opens an existing folder inside d.
func (d *Dir) Sub(name string) (*Dir, error) {
	file, err := d.open(name, os.O_RDONLY, privateDir)
	if err != nil {
		return nil, err
	}
	return &Dir{file: file}, nil
}

// MakeSub opens a folder inside d, creating it where needed.
func (d *Dir) MakeSub(name string) (*Dir, error) {
	dir, err := d.Sub(name)
	if !errors.Is(err, fs.ErrNotExist) {
		return dir, err
	}
	if err := d.mkdir(name); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, d.fail("mkdir", name, err)
	}
	return d.Sub(name)
}

// open judges the file once it is open, when it can no longer be exchanged.
func (d *Dir) open(name string, flag int, as use) (*os.File, error) {
	file, err := d.openNoFollow(name, flag, as)
	if err != nil {
		return nil, err
	}
	if err := check(file, as); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func refuse(path, what string) error { return fmt.Errorf("%w: %s is %s", ErrUnsafe, path, what) }

func (d *Dir) fail(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: d.Path(name), Err: err}
}

// Path is the full path of name inside d, for messages; "" gives d's own.
func (d *Dir) Path(name string) string {
	if d == nil {
		return name
	}
	return filepath.Join(d.file.Name(), name)
}

// Close releases the folder, and any lock on it.
func (d *Dir) Close() error {
	if d.lock != nil {
		d.lock.Close()
	}
	return d.file.Close()
}

// Lock waits for an exclusive lock on the folder, held until Close or death.
func (d *Dir) Lock() (err error) {
	d.lock, err = files.LockDir(d.Path(""))
	return err
}

// Names lists the folder, in no order.
func (d *Dir) Names() ([]string, error) {
	if _, err := d.file.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	return d.file.Readdirnames(0)
}
