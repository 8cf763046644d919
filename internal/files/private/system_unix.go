//go:build unix

package private

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// fd is the descriptor through which every name in d is reached.
func (d *Dir) fd() int {
	if d == nil {
		return unix.AT_FDCWD
	}
	return int(d.file.Fd())
}

func (d *Dir) mkdir(name string) error { return unix.Mkdirat(d.fd(), name, 0o700) }

func (d *Dir) openNoFollow(name string, flag int, as use) (*os.File, error) {
	if as == privateDir {
		flag |= unix.O_DIRECTORY
	}
	fd, err := unix.Openat(d.fd(), name, flag|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0o600)
	switch {
	case as == privateDir && (errors.Is(err, unix.ELOOP) || errors.Is(err, unix.ENOTDIR)):
		return nil, refuse(d.Path(name), "a link, or not a folder")
	case errors.Is(err, unix.ELOOP):
		return nil, refuse(d.Path(name), "a symbolic link")
	case err != nil:
		return nil, d.fail("open", name, err)
	}
	// Left non-blocking, the file would start the runtime's poller for nothing.
	_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETFL, flag&unix.O_APPEND)
	return os.NewFile(uintptr(fd), d.Path(name)), nil
}

func check(file *os.File, as use) error {
	path := file.Name()
	var st unix.Stat_t
	if err := unix.Fstat(int(file.Fd()), &st); err != nil {
		return &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	switch {
	case as != privateDir && st.Mode&unix.S_IFMT != unix.S_IFREG:
		return refuse(path, "not a regular file")
	case int(st.Uid) != os.Geteuid():
		return refuse(path, "owned by another user")
	case st.Mode&0o002 != 0, as != ownFile && st.Mode&0o077 != 0:
		return refuse(path, fmt.Sprintf("open to other users (mode %04o)", st.Mode&0o777))
	case as != privateDir && st.Nlink > 1:
		return refuse(path, "a hard link")
	}
	return nil
}

// Rename moves a file within d, over any other of the new name.
func (d *Dir) Rename(from, to string) error {
	return d.fail("rename", from, unix.Renameat(d.fd(), from, d.fd(), to))
}

// Remove unlinks a file. Of several callers at once, exactly one succeeds.
func (d *Dir) Remove(name string) error {
	return d.fail("remove", name, unix.Unlinkat(d.fd(), name, 0))
}

// Stat describes name itself, even if it is a link.
func (d *Dir) Stat(name string) (Info, error) {
	var st unix.Stat_t
	if err := unix.Fstatat(d.fd(), name, &st, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return Info{}, d.fail("stat", name, err)
	}
	return Info{Size: st.Size, Modified: time.Unix(st.Mtim.Unix())}, nil
}

// OpenToOthers reports whether the permissions of a file or folder would get it refused.
func OpenToOthers(_ string, info fs.FileInfo) bool { return info.Mode().Perm()&0o077 != 0 }
