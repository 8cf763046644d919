package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/owner/git"
)

// An ignored file or folder past either limit is not copied. Installed packages may be packageFactor times as large.
const (
	maxIgnoredFiles = 20_000
	maxIgnoredBytes = 512 << 20
	packageFactor   = 10
)

// Tree lists what each copy of a work tree holds. Paths start at Root.
type Tree struct {
	Root string
	// Notes tell the user what copies leave out, and what they share with the original.
	Notes []string

	repo     git.Repo
	hash     string
	tracked  []string        // the files that git sees, new ones too
	ignored  []string        // other files to copy, with their times
	folders  []string        // ignored folders, which may be empty
	siblings []string        // folders beside Root that are copied too, as "../name"
	shared   map[string]bool // what copies link to: what the user named, and Python's interpreter
}

// ReadTree lists the work tree. repo's index must hold it, as the tree named hash.
// Copies link to the paths in share, unless those hold tracked files.
func ReadTree(ctx context.Context, repo git.Repo, hash string, share []string) (*Tree, error) {
	t := &Tree{Root: repo.Dir, repo: repo, hash: hash, shared: map[string]bool{}}
	staged, err := repo.List(ctx, "--stage")
	others, unlisted := listIgnored(ctx, repo)
	for _, entry := range staged {
		mode, name, _ := strings.Cut(entry, "\t")
		if !strings.HasPrefix(mode, "100") { // a link or a submodule
			others = append(others, name)
		} else if !strings.Contains(name, "__pycache__/") {
			t.tracked = append(t.tracked, name)
		}
	}
	t.findSiblings()
	for _, name := range slices.Sorted(slices.Values(share)) {
		name = path.Clean(name)
		holdsTracked := slices.ContainsFunc(t.tracked, func(file string) bool { return isUnder(name, file) })
		if t.has(name) && !holdsTracked && !t.isShared(name) {
			t.shared[name] = true
			t.Notes = append(t.Notes, fmt.Sprintf("The tests used the original %s, as tests.link says.", name))
		}
	}
	for _, name := range slices.Concat(others, t.siblings) {
		err = errors.Join(err, t.add(name))
	}
	return t, cmp.Or(unlisted, err)
}

// listIgnored returns the outermost files and folders that git ignores.
func listIgnored(ctx context.Context, repo git.Repo) (outermost []string, err error) {
	names, err := repo.List(ctx, "--others", "--ignored", "--exclude-standard", "--directory")
	for _, name := range names { // git lists a folder in which all is ignored, and then what is in it
		if len(outermost) == 0 || !isUnder(outermost[len(outermost)-1], name) {
			outermost = append(outermost, path.Clean(name))
		}
	}
	return outermost, err
}

var (
	manifest   = regexp.MustCompile(`(?:^|/)(?:go\.(?:mod|work)|package\.json|(?:Cargo|pyproject)\.toml|requirements.*\.txt)$`)
	parentPath = regexp.MustCompile(`(?:\.\./)+\w[\w.-]*`)
)

// findSiblings finds the folders beside the repository that its manifests depend on, such as ../library.
func (t *Tree) findSiblings() {
	for _, file := range t.tracked {
		if !manifest.MatchString(file) {
			continue
		}
		data, _ := os.ReadFile(t.path(file)) // a sparse checkout may lack it
		for _, name := range parentPath.FindAllString(string(data), -1) {
			name = path.Join(path.Dir(file), name)
			if path.Dir(name) == ".." && t.path(name) != t.Root && !slices.Contains(t.siblings, name) {
				t.siblings = append(t.siblings, name)
			}
		}
	}
}

func (t *Tree) path(name string) string { return filepath.Join(t.Root, name) }

func (t *Tree) has(name string) bool {
	_, err := os.Stat(t.path(name))
	return err == nil
}

func (t *Tree) isShared(name string) bool {
	return t.shared[name] || name != "." && t.isShared(path.Dir(name))
}

// isUnder reports whether name is folder, or lies in it.
func isUnder(folder, name string) bool { return name == folder || strings.HasPrefix(name, folder+"/") }

func (t *Tree) leaveOut(name, why string) {
	t.Notes = append(t.Notes, fmt.Sprintf("%s %s, so the copies lack it. "+
		"If the tests need it and broken code cannot harm it, name it in tests.link.", name, why))
}

var errTooLarge = errors.New("too large to copy")

// add lists top and all that is in it, unless that is too much.
func (t *Tree) add(top string) error {
	files, folders := len(t.ignored), len(t.folders)
	var count, size int64 // in parts, of which a package's file takes one
	isEnvironment := t.isEnvironment(top)
	err := filepath.WalkDir(t.path(top), func(full string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
			return nil // the user's tests cannot read it either
		} else if err != nil {
			return err
		}
		name, parts := top+strings.TrimPrefix(full, t.path(top)), int64(packageFactor)
		if !t.addEntry(name, entry) && entry.IsDir() {
			return fs.SkipDir
		}
		if isEnvironment || inPackages.MatchString(name) {
			parts = 1
		}
		if info, err := entry.Info(); err == nil && !entry.IsDir() {
			count, size = count+parts, size+parts*info.Size()
		}
		if count > packageFactor*maxIgnoredFiles || size > packageFactor*maxIgnoredBytes {
			return errTooLarge
		}
		return nil
	})
	if !errors.Is(err, errTooLarge) {
		return err
	}
	t.ignored, t.folders = t.ignored[:files], t.folders[:folders]
	if path.Base(top) != "target" && !t.has(top+"/CACHEDIR.TAG") { // nobody misses a cache
		t.leaveOut(top, "is too large to copy")
	}
	return nil
}

// addEntry lists one file, link or folder, and reports whether what is in it is still to be listed.
func (t *Tree) addEntry(name string, entry fs.DirEntry) bool {
	base, isLink := path.Base(name), entry.Type() == fs.ModeSymlink
	target, _ := os.Readlink(t.path(name))
	_, staysInside := t.linkTarget(name, target)
	switch {
	case t.isShared(name), base == ".git", base == ".pytest_cache", packageCache.MatchString(name):
	case base == "__pycache__" && !inPackages.MatchString(name): // without theirs, every trial would compile the packages
	case isLink && staysInside, entry.Type().IsRegular():
		t.ignored = append(t.ignored, name)
	case isLink && (base == "node_modules" && t.has(name) || t.isEnvironment(name)): // what it leads to is copied
		t.folders = append(t.folders, name)
		entries, _ := os.ReadDir(t.path(name))
		for _, entry := range entries {
			_ = t.add(name + "/" + entry.Name()) // the tests will name a package that cannot be read
		}
	case isLink && t.isInterpreter(name):
		t.shared[name] = true
	case isLink:
		t.leaveOut(name, "is a link that leads out of the repository")
	case entry.IsDir():
		t.folders = append(t.folders, name)
		return true
	}
	return false
}

var (
	inPackages = regexp.MustCompile(`(?:^|/)(?:node_modules|site-packages|vendor)(?:/|$)`)
	// packageCache is where tools write among the packages.
	packageCache = regexp.MustCompile(`(?:^|/)node_modules/\.(?:cache|tmp|vite[^/]*)$`)
)

// isEnvironment reports whether a folder is a Python environment.
func (t *Tree) isEnvironment(name string) bool {
	return t.has(name+"/pyvenv.cfg") || t.has(name+"/conda-meta")
}

// isInterpreter reports whether a link leads from an environment to Python itself, which runs only where it was installed.
func (t *Tree) isInterpreter(name string) bool {
	info, err := os.Stat(t.path(name))
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 && strings.Contains(name, "bin/py") && t.isEnvironment(name+"/../..")
}

// linkTarget returns the target that makes a copy's link lead to the copy of what the original's leads to, or false
// if that is not copied. The result is relative and clean, so a chain of such links cannot leave the copy either.
func (t *Tree) linkTarget(name, target string) (string, bool) {
	if target == "" {
		return "", false
	}
	folder := t.path(path.Dir(name))
	if !filepath.IsAbs(target) {
		target = filepath.Join(folder, target)
	}
	isCopied := func(full string) bool {
		return isUnder(t.Root, full) || slices.ContainsFunc(t.siblings, func(s string) bool { return isUnder(t.path(s), full) })
	}
	if target = filepath.Clean(target); !isCopied(target) {
		target, _ = filepath.EvalSymlinks(target) // the repository may have a second name
	}
	relative, err := filepath.Rel(folder, target)
	return relative, err == nil && isCopied(target)
}
