package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"token-optimizer/internal/files"
	"token-optimizer/internal/session"
)

// writeFile replaces path whole, or leaves it as it was. A new file is its
// owner's alone, since it quotes sessions. It refuses to replace a record.
func writeFile(path string, inputs []string, write func(io.Writer) error) error {
	var text bytes.Buffer
	if err := write(&text); err != nil {
		return err
	}
	old, err := os.Stat(path)
	switch {
	case err != nil:
		return files.Replace(path, text.Bytes(), 0o600)
	case !old.Mode().IsRegular(): // a device or pipe, such as /dev/stdout
		return os.WriteFile(path, text.Bytes(), 0o600)
	case isRecord(path, old, inputs):
		return fmt.Errorf("%s holds the record of a session; choose another --out", path)
	}
	return files.Replace(path, text.Bytes(), old.Mode().Perm())
}

// isRecord reports whether a file is an input, a part of a store, or a transcript.
func isRecord(path string, file os.FileInfo, inputs []string) bool {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	isInput := slices.ContainsFunc(inputs, func(input string) bool {
		return slices.ContainsFunc([]string{"", "-wal", "-shm"}, func(suffix string) bool {
			in, err := os.Stat(input + suffix)
			return err == nil && os.SameFile(in, file)
		})
	})
	if isInput || filepath.Base(path) == "meta.json" || slices.Contains([]string{".jsonl", ".db", ".db-wal", ".db-shm"}, filepath.Ext(path)) {
		return true
	}
	_, err := session.Read(path, "", "")
	return err == nil
}
