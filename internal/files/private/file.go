package private

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const tempPrefix = "tmp-"

// Info is what a listing needs to know of a file.
type Info struct {
	Size     int64
	Modified time.Time
}

// OpenFile opens a plain owner-only file with os.OpenFile's flags. It never
// waits on a FIFO. O_TRUNC would act before the checks: use Replace instead.
func (d *Dir) OpenFile(name string, flag int) (*os.File, error) {
	return d.open(name, flag, privateFile)
}

// ReadOwn returns a file of at most limit bytes that another of the user's
// programs wrote. It may be open to others for reading; all else is refused as in a Dir.
func ReadOwn(path string, limit int64) ([]byte, error) {
	if !filepath.IsAbs(path) {
		return nil, refuse(path, "not an absolute path")
	}
	file, err := (*Dir)(nil).open(path, os.O_RDONLY, ownFile)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(file, limit)
}

// ReadFile returns a file of at most limit bytes.
func (d *Dir) ReadFile(name string, limit int64) ([]byte, error) {
	file, err := d.OpenFile(name, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(file, limit)
}

// ReadAll reads an open file, refusing one of more than limit bytes.
func ReadAll(file *os.File, limit int64) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > limit {
		return nil, refuse(file.Name(), "larger than "+sizeText(limit))
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, fmt.Errorf("read %s: %w", file.Name(), err)
	}
	return data, nil
}

func sizeText(n int64) string {
	if n%(1<<20) == 0 {
		return fmt.Sprintf("%d MiB", n>>20)
	}
	return fmt.Sprintf("%d bytes", n)
}

// Create makes a new file from parts, and fails if the name is taken.
func (d *Dir) Create(name string, parts ...[]byte) error {
	file, err := d.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return err
	}
	for _, part := range parts {
		if _, err = file.Write(part); err != nil {
			break
		}
	}
	if err = errors.Join(err, file.Close()); err != nil {
		_ = d.Remove(name)
	}
	return err
}

// Replace puts a whole file in place, so that a reader never sees half of it.
// A kill can leave a temporary sibling behind, which IsTemp recognises.
func (d *Dir) Replace(name string, parts ...[]byte) error {
	temp := tempPrefix + strconv.FormatUint(rand.Uint64(), 36)
	if err := d.Create(temp, parts...); err != nil {
		return err
	}
	err := d.Rename(temp, name)
	if err != nil {
		_ = d.Remove(temp)
	}
	return err
}

// IsTemp reports whether name is one of Replace's temporary files.
func IsTemp(name string) bool { return strings.HasPrefix(name, tempPrefix) }
