// Package private keeps files that only their owner may see. Folders are 0700
// and files 0600 from creation. Every open goes through the folder's
// descriptor, and refuses links of either kind, other owners, loose modes and
// anything that is not a plain file, so nothing can be swapped in between a
// check and a use.
package private

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// ErrUnsafe marks a file or folder that is refused for what it is.
var ErrUnsafe = errors.New("refused")

// Dir is an open owner-only folder.
type Dir struct {
	fd   int
	path string
}

// Open opens an existing folder. Links above it are the user's own affair.
func Open(path string) (*Dir, error) { return openDir(unix.AT_FDCWD, path, path) }

// Make opens a folder, creating it and its parents where needed.
func Make(path string) (*Dir, error) {
	dir, err := Open(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return dir, err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	return Open(path)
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
func (d *Dir) Sub(name string) (*Dir, error) { return openDir(d.fd, name, d.Path(name)) }

// MakeSub opens a folder inside d, creating it where needed.
func (d *Dir) MakeSub(name string) (*Dir, error) {
	dir, err := d.Sub(name)
	if !errors.Is(err, fs.ErrNotExist) {
		return dir, err
	}
	if err := unix.Mkdirat(d.fd, name, 0o700); err != nil && !errors.Is(err, unix.EEXIST) {
		return nil, d.fail("mkdir", name, err)
	}
	return d.Sub(name)
}

func openDir(parent int, name, path string) (*Dir, error) {
	fd, err := unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ELOOP) || errors.Is(err, unix.ENOTDIR) {
		return nil, refuse(path, "a link, or not a folder")
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	if err := check(fd, path, unix.S_IFDIR, othersAny); err != nil {
		unix.Close(fd)
		return nil, err
	}
	return &Dir{fd: fd, path: path}, nil
}

// Permission bits that a file must not have.
const (
	othersAny   = 0o077
	othersWrite = 0o002
)

// check judges an open descriptor, which can no longer be exchanged.
func check(fd int, path string, kind, forbidden uint32) error {
	var st unix.Stat_t
	if err := unix.Fstat(fd, &st); err != nil {
		return &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	mode := uint32(st.Mode) //nolint:unconvert // 16 bits wide on macOS
	switch {
	case mode&unix.S_IFMT != kind:
		return refuse(path, "not a regular file")
	case int(st.Uid) != os.Geteuid():
		return refuse(path, "owned by another user")
	case mode&forbidden != 0:
		return refuse(path, fmt.Sprintf("open to other users (mode %04o)", mode&0o777))
	case kind == unix.S_IFREG && st.Nlink > 1:
		return refuse(path, "a hard link")
	}
	return nil
}

func refuse(path, what string) error { return fmt.Errorf("%w: %s is %s", ErrUnsafe, path, what) }

func (d *Dir) fail(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: d.Path(name), Err: err}
}

// Path is the full path of name inside d, for messages; "" gives d's own.
func (d *Dir) Path(name string) string { return filepath.Join(d.path, name) }

// Close releases the folder, and any lock on it.
func (d *Dir) Close() error { return unix.Close(d.fd) }

// Lock waits for an exclusive lock on the folder, held until Close or death.
func (d *Dir) Lock() error { return d.fail("lock", "", unix.Flock(d.fd, unix.LOCK_EX)) }

// Names lists the folder, in no order.
func (d *Dir) Names() ([]string, error) {
	if _, err := unix.Seek(d.fd, 0, 0); err != nil {
		return nil, d.fail("list", "", err)
	}
	var names []string
	buf := make([]byte, 16<<10)
	for {
		n, err := unix.ReadDirent(d.fd, buf)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if n <= 0 || err != nil {
			return names, d.fail("list", "", err)
		}
		_, _, names = unix.ParseDirent(buf[:n], -1, names)
	}
}
