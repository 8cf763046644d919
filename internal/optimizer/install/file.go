package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"token-optimizer/internal/files"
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

// change gives a file new content, or removes it.
type change struct {
	file
	label    string // what the file is, for the report
	content  string
	mode     fs.FileMode
	remove   bool
	usersOwn bool // we edit the file, but it is not ours
}

// edited is a change to a file of the user's, or the reason why it must not be
// replaced. A rename would pass over its mode, as root does, so that is checked too.
func (f file) edited(content, label string) (change, error) {
	c := change{file: f, label: label, content: content, mode: 0o600, usersOwn: true}
	if f.exists() {
		c.mode = f.info.Mode().Perm()
	}
	switch {
	case content == f.text:
	case files.CheckWritable(nearestFolder(f.target)) != nil:
		return c, fmt.Errorf("%s is in a read-only folder", f.target)
	case f.exists() && (c.mode&0o200 == 0 || files.CheckWritable(f.target) != nil):
		return c, fmt.Errorf("%s is read-only", f.target)
	case files.HardLinked(f.target):
		return c, fmt.Errorf("%s has a hard link, which replacing it would break", f.target)
	}
	return c, nil
}

func (c change) needed() bool {
	if c.remove {
		return c.exists()
	}
	return !c.exists() || c.content != c.text || c.mode&0o100 != 0 && !c.usersOwn && !files.Executable(c.target)
}

// apply leaves alone a file that a running host saved after we read it.
func (c change) apply() error {
	if !c.needed() {
		return nil
	}
	switch now, err := readFile(c.path, maxBinary); {
	case err != nil:
		return err
	case now.text != c.text || now.target != c.target:
		return fmt.Errorf("%s changed while we worked, and is left alone; run the command again", c.path)
	case c.remove:
		return removeFile(c.target)
	}
	return files.Replace(c.target, []byte(c.content), c.mode)
}

// removeFile moves a running program to the temporary folder on Windows, which deletes none.
func removeFile(path string) error {
	err := os.Remove(path)
	if err != nil && runtime.GOOS == "windows" && files.Executable(path) {
		return os.Rename(path, filepath.Join(os.TempDir(), fmt.Sprintf("%s.%d.old", filepath.Base(path), os.Getpid())))
	}
	return err
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// nearestFolder is the closest folder above path that is there, if only as a link.
func nearestFolder(path string) string {
	return filepath.Dir(append(missingFolders(path), path)[0])
}

// missingFolders lists the folders that creating path needs, parents first.
func missingFolders(path string) []string {
	dir := filepath.Dir(path)
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) || dir == path {
		return nil
	}
	return append(missingFolders(dir), dir)
}
