//go:build unix

package files

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestReplaceKeepsALinkAndLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "new", "config"), filepath.Join(dir, "link")
	must(t, Replace(target, []byte("old"), 0o600))
	must(t, os.Symlink(target, link))
	must(t, Replace(link, []byte("new"), 0o640))

	if _, err := os.Readlink(link); err != nil {
		t.Errorf("the link was replaced: %v", err)
	}
	if data, err := Read(target, 3); err != nil || string(data) != "new" {
		t.Errorf("the target holds %q, %v", data, err)
	}
	if info, _ := os.Stat(target); info.Mode().Perm() != 0o640 {
		t.Errorf("the mode is %v", info.Mode())
	}
	must(t, os.WriteFile(filepath.Join(dir, "new", tempPrefix(target)+"123"), nil, 0o600))
	for _, path := range Leftovers(target) {
		must(t, os.Remove(path))
	}
	if entries, _ := os.ReadDir(filepath.Dir(target)); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestASecondLockWaitsForTheFirst(t *testing.T) {
	dir := t.TempDir()
	first, err := LockDir(dir)
	must(t, err)
	got := make(chan error)
	go func() {
		second, err := LockDir(dir)
		got <- err
		second.Close()
	}()
	select {
	case err := <-got:
		t.Fatalf("the second did not wait: %v", err)
	case <-time.After(50 * time.Millisecond):
	}
	must(t, first.Close())
	must(t, <-got)
}
