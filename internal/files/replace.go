package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Replace writes data to path atomically: a reader, or a kill, finds the old
// content or the new one whole. A link stays a link, and the file keeps its
// owner. Missing folders are created for their owner alone.
func Replace(path string, data []byte, mode fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := replace(path, data, mode); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func replace(path string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), tempPrefix(path))
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	copyOwner(path, temp)
	_, err = temp.Write(data)
	if err = errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return rename(temp.Name(), path)
}

func tempPrefix(path string) string { return "." + filepath.Base(path) + ".token-optimizer-tmp" }

// Leftovers lists the temporary files that a killed Replace of path left
// behind. The caller must know that no Replace of path is running.
func Leftovers(path string) (found []string) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), tempPrefix(path)) {
			found = append(found, filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
	return found
}

// LockDir waits for an exclusive lock on a folder, and puts no file in it. The
// lock lasts until it is closed or the process ends.
func LockDir(path string) (io.Closer, error) {
	lock := dirLock(path)
	return lock, lock.Lock()
}
