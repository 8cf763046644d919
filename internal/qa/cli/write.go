package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
)

// writeFile replaces path whole, or leaves it as it was. A new file is its
// owner's alone, since it quotes sessions. It refuses to replace input.
func writeFile(path, input string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := os.FileMode(0o600)
	if old, err := os.Stat(path); err == nil {
		if isInput(old, input) {
			return fmt.Errorf("%s is part of what is being audited; choose another --out", path)
		}
		if !old.Mode().IsRegular() {
			return writeInPlace(path, write)
		}
		mode = old.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	tmp, err := os.CreateTemp(filepath.Dir(path), ".devin-qa-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	defer os.Remove(tmp.Name())
	if err := errors.Join(write(tmp), tmp.Chmod(mode), tmp.Sync(), tmp.Close()); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return os.Rename(tmp.Name(), path)
}

// isInput reports whether a file is the input, one of SQLite's beside it, or one of a file store's.
func isInput(file os.FileInfo, input string) bool {
	return file.Name() == "log.jsonl" || file.Name() == "meta.json" ||
		slices.ContainsFunc([]string{"", "-wal", "-shm"}, func(suffix string) bool {
			in, err := os.Stat(input + suffix)
			return err == nil && os.SameFile(in, file)
		})
}

// writeInPlace writes to a device or pipe, such as /dev/stdout.
func writeInPlace(path string, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(write(f), f.Close())
}
