package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"token-optimizer/internal/owner/git"
)

// An ignored folder past either limit is not copied.
const (
	maxIgnoredFiles = 20_000
	maxIgnoredBytes = 512 << 20
)

// Tree is what each copy of a work tree holds.
type Tree struct {
	Root string
	// Tracked are the files that git sees, new ones too.
	Tracked []string
	// Shared are ignored folders too large to copy. Copies link to them.
	Shared []string

	repo    git.Repo
	hash    string
	ignored []string          // files to copy, with their times
	folders []string          // ignored folders, which may be empty
	links   map[string]string // a path, and the original's path for which it stands
}

// ReadTree lists the work tree. repo's index must hold it, as the tree named hash.
func ReadTree(ctx context.Context, repo git.Repo, hash string) (*Tree, error) {
	t := &Tree{Root: repo.Dir, repo: repo, hash: hash, links: map[string]string{}}
	tracked, err := repo.Run(ctx, "ls-files", "-z", "--stage")
	if err != nil {
		return nil, err
	}
	ignored, err := repo.Run(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return nil, err
	}
	others := fields(ignored)
	for _, entry := range fields(tracked) {
		_, name, _ := strings.Cut(entry, "\t")
		if strings.HasPrefix(entry, "160000") { // a submodule
			others = append(others, name)
		} else if !strings.Contains(name, "__pycache__/") {
			t.Tracked = append(t.Tracked, name)
		}
	}
	covered := "\x00" // git lists a folder in which all is ignored, and then what is in it
	for _, name := range others {
		if strings.HasPrefix(name, covered) {
			continue
		}
		covered = path.Clean(name) + "/"
		if err := t.addIgnored(path.Clean(name)); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func fields(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == 0 })
}

var errTooLarge = errors.New("too large to copy")

// addIgnored copies what the tests may write to, and links to installed dependencies.
func (t *Tree) addIgnored(top string) error {
	files, folders := len(t.ignored), len(t.folders)
	var size int64
	err := filepath.WalkDir(filepath.Join(t.Root, top), func(full string, entry fs.DirEntry, err error) error {
		name, _ := relative(t.Root, full)
		switch {
		case errors.Is(err, fs.ErrPermission), errors.Is(err, fs.ErrNotExist):
			return nil // the user's tests cannot read it either
		case err != nil:
			return err
		case entry.IsDir():
			return t.addFolder(name)
		}
		if info, err := entry.Info(); err == nil && entry.Name() != ".git" {
			t.ignored, size = append(t.ignored, name), size+info.Size()
		}
		if len(t.ignored)-files > maxIgnoredFiles || size > maxIgnoredBytes {
			return errTooLarge
		}
		return nil
	})
	if !errors.Is(err, errTooLarge) {
		return err
	}
	t.ignored, t.folders = t.ignored[:files], t.folders[:folders]
	for name := range t.links {
		if _, inside := relative(top, name); inside {
			delete(t.links, name)
		}
	}
	if !t.has(top, "CACHEDIR.TAG") && !slices.Contains([]string{"target", "build", "dist", "out"}, path.Base(top)) {
		t.links[top], t.Shared = filepath.Join(t.Root, top), append(t.Shared, top)
	}
	return nil
}

func (t *Tree) has(folder, name string) bool {
	_, err := os.Lstat(filepath.Join(t.Root, folder, name))
	return err == nil
}

// addFolder returns fs.SkipDir for a folder that it has dealt with whole.
func (t *Tree) addFolder(name string) error {
	switch base := path.Base(name); {
	case base == ".git", base == "__pycache__", base == ".pytest_cache":
	case base == "node_modules":
		if err := t.addPackages(name); err != nil {
			return err
		}
	case t.has(name, "pyvenv.cfg"), t.has(name, "conda-meta"):
		t.links[name] = filepath.Join(t.Root, name)
	default:
		t.folders = append(t.folders, name)
		return nil
	}
	return fs.SkipDir
}

// addPackages links to each installed package. Links among them are copied
// instead, so that one to a workspace's own package leads to the copy's.
func (t *Tree) addPackages(folder string) error {
	entries, err := os.ReadDir(filepath.Join(t.Root, folder))
	if err != nil {
		return fmt.Errorf("installed packages: %w", err)
	}
	t.folders = append(t.folders, folder)
	for _, entry := range entries {
		switch base, name := entry.Name(), path.Join(folder, entry.Name()); {
		case !entry.IsDir():
			t.ignored = append(t.ignored, name)
		case base == ".bin", base[0] == '@':
			err = errors.Join(err, t.addPackages(name))
		case base == ".cache", base == ".tmp", strings.HasPrefix(base, ".vite"): // tools write to these
		default:
			t.links[name] = filepath.Join(t.Root, name)
		}
	}
	return err
}
