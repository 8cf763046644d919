//go:build unix

package jsonc

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestLoadRefusesOddFiles(t *testing.T) {
	dir := t.TempDir()
	fifo, large := filepath.Join(dir, "fifo"), filepath.Join(dir, "large")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(large, []byte("{}"+strings.Repeat(" ", MaxSize)), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{fifo, large, dir} {
		if _, err := Load(path); err == nil {
			t.Errorf("%s was read", path)
		}
	}
	if _, err := Load(filepath.Join(large, "missing")); err != nil {
		t.Errorf("a missing file: %v", err)
	}
}
