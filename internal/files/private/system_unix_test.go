//go:build unix

package private

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOwnerOnlyFromCreation(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	root := filepath.Join(t.TempDir(), "a", "state")
	dir, err := MakeIn(root, "sub")
	must(t, err)
	defer dir.Close()
	must(t, dir.Replace("f", []byte("one "), []byte("two")))
	for path, want := range map[string]os.FileMode{root: 0o700, dir.Path(""): 0o700, dir.Path("f"): 0o600} {
		info, err := os.Stat(path)
		must(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%s has mode %o", path, info.Mode().Perm())
		}
	}
	if data, err := dir.ReadFile("f", 7); err != nil || string(data) != "one two" {
		t.Errorf("read %q, %v", data, err)
	}
	for range 2 {
		if names, err := dir.Names(); err != nil || !slices.Equal(names, []string{"f"}) {
			t.Errorf("listed %q, %v", names, err)
		}
	}
}

func TestUnsafeThingsAreRefused(t *testing.T) {
	dir, err := Make(filepath.Join(t.TempDir(), "state"))
	must(t, err)
	defer dir.Close()
	for _, name := range []string{"plain", "loose", "twin"} {
		must(t, dir.Create(name))
	}
	must(t, dir.Create("large", make([]byte, 11)))
	must(t, os.Chmod(dir.Path("loose"), 0o640))
	must(t, os.Symlink("plain", dir.Path("symlink")))
	must(t, os.Link(dir.Path("twin"), dir.Path("hardlink")))
	must(t, syscall.Mkfifo(dir.Path("fifo"), 0o600))
	must(t, os.Mkdir(dir.Path("folder"), 0o700))
	for _, name := range []string{"loose", "symlink", "hardlink", "fifo", "folder", "large"} {
		if _, err := dir.ReadFile(name, 10); !errors.Is(err, ErrUnsafe) {
			t.Errorf("file %s: %v", name, err)
		}
	}
	must(t, os.Symlink("folder", dir.Path("linked")))
	must(t, os.Mkdir(dir.Path("shared"), 0o700))
	must(t, os.Chmod(dir.Path("shared"), 0o755))
	for _, name := range []string{"linked", "shared", "plain"} {
		if _, err := dir.MakeSub(name); !errors.Is(err, ErrUnsafe) {
			t.Errorf("folder %s: %v", name, err)
		}
	}
}
