package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"

	"token-optimizer/internal/files"
	"token-optimizer/internal/files/paths"
)

// file is a file as it was when we looked.
type file struct {
	path   string      // as the user knows it
	target string      // the same, or where it leads if it is a link
	info   fs.FileInfo // nil if it does not exist
	text   string
}

func (f file) exists() bool { return f.info != nil }
func (f file) isLink() bool { return f.target != f.path }

// readFile takes a missing file for an empty one, but not one that is, or lies
// behind, a link to nothing: that may be a dotfiles folder which is away for now.
func readFile(path string, limit int64) (file, error) {
	f := file{path: path, target: path}
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		above := nearestFolder(path)
		if _, err := os.Stat(above); err != nil {
			return f, fmt.Errorf("%s: %s is a link that leads nowhere", path, above)
		}
		return f, nil
	}
	if err != nil {
		return f, err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		if f.target, err = filepath.EvalSymlinks(path); err != nil {
			return f, fmt.Errorf("%s: a link that leads nowhere (%w)", path, err)
		}
	}
	if f.info, err = os.Stat(f.target); err != nil {
		return f, err
	}
	data, err := files.Read(path, limit)
	f.text = string(data)
	return f, err
}

// checkWritable says why a file of the user's must not be replaced. A rename
// would pass over its mode, as root does, so the mode is checked too.
func (f file) checkWritable() error {
	switch {
	case unix.Access(nearestFolder(f.target), unix.W_OK) != nil:
		return fmt.Errorf("%s is in a read-only folder", f.target)
	case !f.exists():
	case f.info.Mode().Perm()&0o200 == 0 || unix.Access(f.target, unix.W_OK) != nil:
		return fmt.Errorf("%s is read-only", f.target)
	case f.info.Sys().(*syscall.Stat_t).Nlink > 1:
		return fmt.Errorf("%s has a hard link, which replacing it would break", f.target)
	}
	return nil
}

// change gives a file new content, or removes it.
type change struct {
	file
	content string
	mode    fs.FileMode
	remove  bool
}

// edited is a change to a file of the user's, which keeps its mode.
func (f file) edited(content string) change {
	c := change{file: f, content: content, mode: 0o600}
	if f.exists() {
		c.mode = f.info.Mode().Perm()
	}
	return c
}

func (c change) needed() bool {
	if c.remove {
		return c.exists()
	}
	return !c.exists() || c.content != c.text || c.mode&0o100 > c.info.Mode()&0o100
}

// apply renames a finished sibling over the file, so that a reader, or a kill,
// finds the old content or the new one whole. A link stays a link.
func (c change) apply() error {
	if !c.needed() {
		return nil
	}
	if c.remove {
		if err := c.checkUnchanged(); err != nil {
			return err
		}
		return os.Remove(c.target)
	}
	if err := makeFolder(filepath.Dir(c.target)); err != nil {
		return err
	}
	temp := tempPath(c.target)
	defer os.Remove(temp)
	if err := c.writeTo(temp); err != nil {
		return fmt.Errorf("cannot write %s: %w", c.path, err)
	}
	if err := c.checkUnchanged(); err != nil {
		return err
	}
	return os.Rename(temp, c.target)
}

func (c change) writeTo(temp string) error {
	out, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if c.exists() {
		owner := c.info.Sys().(*syscall.Stat_t)
		_ = out.Chown(int(owner.Uid), int(owner.Gid)) // not ours to give if the group is foreign
	}
	_, err = out.WriteString(c.content)
	return errors.Join(err, out.Chmod(c.mode), out.Sync(), out.Close())
}

// checkUnchanged keeps what a running host saved after we read the file.
func (f file) checkUnchanged() error {
	now, err := readFile(f.path, maxBinary)
	if err == nil && (now.text != f.text || now.target != f.target) {
		return fmt.Errorf("%s changed while we worked, and is left alone; run the command again", f.path)
	}
	return err
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// tempPath is fixed, so that the next run finds what a killed one left. The
// installer's lock keeps two runs from sharing it.
func tempPath(target string) string {
	return filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+"."+paths.Name+"-tmp")
}

// makeFolder creates folders as the XDG specification asks: owner-only.
func makeFolder(path string) error { return os.MkdirAll(path, 0o700) }

// nearestFolder is the closest folder above path that is there, if only as a link.
func nearestFolder(path string) string {
	return filepath.Dir(append(missingFolders(path), path)[0])
}

// missingFolders lists the folders that creating path needs, parents first.
func missingFolders(path string) []string {
	dir := filepath.Dir(path)
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return append(missingFolders(dir), dir)
}
