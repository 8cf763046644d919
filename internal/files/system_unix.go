//go:build unix

package files

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"
)

func openNoWait(path string) (*os.File, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ENOTDIR) {
		err = unix.ENOENT
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	// Left non-blocking, the file would start the runtime's poller for nothing.
	_ = unix.SetNonblock(fd, false)
	return os.NewFile(uintptr(fd), path), nil
}

func rename(from, to string) error { return os.Rename(from, to) }

func dirLock(path string) *flock.Flock { return flock.New(path, flock.SetFlag(os.O_RDONLY)) }

func stat(path string) (*syscall.Stat_t, bool) {
	var st syscall.Stat_t
	return &st, syscall.Stat(path, &st) == nil
}

func copyOwner(path string, to *os.File) {
	if st, ok := stat(path); ok {
		_ = to.Chown(int(st.Uid), int(st.Gid)) // this fails if we are not in the file's group
	}
}

// OwnedByOther reports whether path exists and belongs to another user.
func OwnedByOther(path string) bool {
	st, ok := stat(path)
	return ok && int(st.Uid) != os.Geteuid()
}

// HardLinked reports whether the file at path has more than one name.
func HardLinked(path string) bool {
	st, ok := stat(path)
	return ok && st.Nlink > 1
}

// CheckWritable says why the file or folder at path cannot be written, if so.
func CheckWritable(path string) error { return unix.Access(path, unix.W_OK) }

// Executable reports whether path is a program that we may run.
func Executable(path string) bool { return unix.Access(path, unix.X_OK) == nil }

// DiskFull reports whether the disk that holds dir has no room for our files.
func DiskFull(dir string) bool {
	var disk unix.Statfs_t
	return unix.Statfs(dir, &disk) == nil && disk.Blocks > 0 && disk.Bavail == 0
}
