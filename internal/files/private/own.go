package private

import (
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// ReadOwn returns a file of at most limit bytes that another of the user's
// programs wrote. It may be open to others for reading; all else is refused as in a Dir.
func ReadOwn(path string, limit int64) ([]byte, error) {
	if !filepath.IsAbs(path) {
		return nil, refuse(path, "not an absolute path")
	}
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	if err := check(fd, path, unix.S_IFREG, othersWrite); err != nil {
		unix.Close(fd)
		return nil, err
	}
	_ = unix.SetNonblock(fd, false)
	file := os.NewFile(uintptr(fd), path)
	defer file.Close()
	return ReadAll(file, limit)
}
