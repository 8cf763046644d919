// Package change reads what differs between a commit and the work tree, and
// writes the trees in between: without the whole change, without one hunk, or
// with the base's tests.
package change

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/prove/source"
	"token-optimizer/internal/owner/settings"
)

// Change is every file that differs.
type Change struct {
	Files []*File
	// Submodules are those that moved to another commit. They are the same in every trial.
	Submodules []string
}

// File is one file on both sides. A side where it is missing has a path and a zero Blob.
type File struct {
	Path, OldPath string
	Class         Class
	Old, New      checkout.Blob
	// OldCode and Code are filled for source that is text.
	OldCode, Code source.File
	Hunks         []*Hunk

	oldHash string
	seen    map[*File]bool // the answers of sees
}

// Read compares the commit base with tree, which holds the work tree as it is.
// The files in omit are no part of the change. It keeps files of its own in the folder scratch.
func Read(ctx context.Context, repo git.Repo, base, tree string, testGlobs []string, scratch string, omit ...string) (*Change, error) {
	raw, err := repo.Run(ctx, "diff-tree", "-r", "-z", "--find-renames", base, tree)
	if err != nil {
		return nil, err
	}
	c := parseRaw(raw, func(name string) Class { return classify(repo.Dir, name, testGlobs) })
	c.Files = slices.DeleteFunc(c.Files, func(f *File) bool { return slices.Contains(omit, f.Path) })
	var reading errgroup.Group
	reading.SetLimit(runtime.NumCPU())
	for _, f := range c.Files {
		if f.Class != Support {
			reading.Go(func() error { return f.read(ctx, repo) })
		}
	}
	if err := reading.Wait(); err != nil {
		return nil, err
	}
	if err := c.findHunks(ctx, scratch); err != nil {
		return nil, err
	}
	return c, c.link(ctx)
}

// parseRaw reads records of the form ":oldmode newmode oldhash newhash status", a path, and a second for a rename.
func parseRaw(raw string, classOf func(string) Class) *Change {
	const submodule = "160000"
	modes := map[string]fs.FileMode{"100644": 0o644, "100755": 0o755, "120000": fs.ModeSymlink}
	c := &Change{}
	for fields := strings.Split(raw, "\x00"); len(fields) > 2; fields = fields[2:] {
		record := strings.Fields(fields[0][1:])
		f := &File{OldPath: fields[1], oldHash: record[2]}
		if record[4][0] == 'R' {
			fields = fields[1:]
		}
		f.Path = fields[1]
		f.Old.Mode, f.New.Mode = modes[record[0]], modes[record[1]]
		f.Class = classOf(f.Path)
		switch {
		case leftoverPath.MatchString(f.Path):
		case record[0] == submodule, record[1] == submodule:
			c.Submodules = append(c.Submodules, f.Path)
		case f.Class != classOf(f.OldPath): // each end of the move goes by its own class
			gone := &File{Path: f.OldPath, OldPath: f.OldPath, Old: f.Old, oldHash: f.oldHash}
			gone.Class = classOf(f.OldPath)
			c.Files = append(c.Files, gone, &File{Path: f.Path, OldPath: f.Path, Class: f.Class, New: f.New})
		default:
			c.Files = append(c.Files, f)
		}
	}
	return c
}

// read fills both sides. The new one comes from the work tree, since git's blob may have other line ends.
func (f *File) read(ctx context.Context, repo git.Repo) (err error) {
	var old, data []byte
	if f.Old.Exists() {
		if old, err = repo.Output(ctx, nil, "cat-file", "blob", f.oldHash); err != nil {
			return fmt.Errorf("read the base's %s: %w", f.OldPath, err)
		}
	}
	switch path := filepath.Join(repo.Dir, f.Path); {
	case f.New.Mode == fs.ModeSymlink:
		f.New.Data, err = os.Readlink(path)
	case f.New.Exists():
		data, err = os.ReadFile(path)
		f.New.Data = string(data)
	}
	if f.Old.Data = string(old); f.Class == Source && f.isText() && ctx.Err() == nil {
		f.OldCode, f.Code = source.Read(f.OldPath, f.Old.Data), source.Read(f.Path, f.New.Data)
	}
	return cmp.Or(err, ctx.Err())
}

func (f *File) isText() bool {
	isLink := (f.Old.Mode|f.New.Mode)&fs.ModeSymlink != 0
	return !isLink && !strings.ContainsRune(f.Old.Data, 0) && !strings.ContainsRune(f.New.Data, 0)
}

// Hunks returns the hunks of all files, in order.
func (c *Change) Hunks() []*Hunk {
	var all []*Hunk
	for _, f := range c.Files {
		for _, h := range f.Hunks {
			if !h.cosmetic {
				all = append(all, h)
			}
		}
	}
	return all
}

// Class is what a file is to the tests.
type Class int

// The classes.
const (
	Source  Class = iota // must be noticed by a test
	Test                 // tests and their data
	Support              // docs, manifests and tooling: the same in every trial
)

var (
	testPath = regexp.MustCompile(`(?i)(?:^|/)(?:tests?|__tests__|testdata` +
		`|test[-_](?:data|utils?|helpers?|support)|testutils?` +
		`|(?:__)?fixtures?(?:__)?|__mocks__|__snapshots__|goldens?|expected|snapshots|test-?cases|e2e|cypress)/` +
		`|^testing/` +
		`|[._-](?:tests?|spec|test-d|tst)\.\w+$|(?:^|/)(?:test[_-][^/]*\.\w+|tests?\.\w+|conftest\.py)$` +
		`|\.(?:golden|snap|ambr|expected|approved)(?:\.\w+)?$` +
		`|(?:^|/)(?:(?:jest|vitest)\.(?:config|setup)\.\w+|pytest\.ini|\.mocharc\.\w+)$`)
	// specPath is apart because a Go package may well be called spec.
	specPath = regexp.MustCompile(`(?:^|/)specs?/|[a-z]Tests?\.(?:java|kt|cs|php|swift)$`)

	// leftoverPath is what tools leave behind, in repositories that do not ignore it.
	leftoverPath = regexp.MustCompile(`(?:^|/)(?:node_modules|__pycache__|\.?venv|\.\w+_cache|[^/]*\.egg-info` +
		`|target/(?:debug|release|tmp))(?:/|$)` +
		`|(?:^|/)target/(?:CACHEDIR\.TAG|\.rustc_info\.json|\.rustdoc_fingerprint\.json)$`)
	docPath = regexp.MustCompile(`(?i)\.(?:md|mdx|markdown|rst|adoc|png|jpe?g|gif|svg|ico|pdf|[1-9])$` +
		`|(?:^|/)docs?/.*\.(?:txt|html|css|ya?ml|json)$` +
		`|(?:^|/)(?:readme|licen[cs]e|copying|notice|notes|authors|contributors|changelog|changes|history|news` +
		`|todo|codeowners)(?:-\w+)?(?:\.txt)?$`)
	toolingPath = regexp.MustCompile(`(?:^|/)\.|^(?:examples?|bench(?:es|marks?)?|vendor|third_party|debian)/` +
		`|^docs?/conf\.py$` +
		`|\.(?:log|out|bak|orig|tmp|patch|lock|map|pyi|pth|flow|d\.[cm]?ts)$` +
		`|(?:^|/)(?:go\.(?:mod|sum|work|work\.sum)|package(?:-lock)?\.json|pnpm-[\w-]+\.yaml` +
		`|[jt]sconfig[\w.]*\.json|(?:eslint|prettier|rollup|babel)\.config\.\w+|Cargo\.toml` +
		`|(?:clippy|rustfmt|rust-toolchain)\.toml` +
		`|pyproject\.toml|setup\.(?:py|cfg)|tox\.ini|noxfile\.py|MANIFEST\.in|PKG-INFO|py\.typed` +
		`|requirements[\w.-]*\.(?:txt|in)` +
		`|(?:dprint|biome|renovate)\.json[c5]?|(?:codecov|mkdocs)\.ya?ml|(?:Gopkg|ruff|deny)\.toml|Pipfile` +
		`|Gemfile|pom\.xml|Makefile|Dockerfile|[Jj]ustfile)$`)
)

// classify sorts a path under root by the usual names, unless one of globs matches it. Then the last that does decides.
func classify(root, name string, globs []string) Class {
	class := Source
	switch {
	case testPath.MatchString(name), specPath.MatchString(name) && path.Ext(name) != ".go",
		path.Ext(name) == ".rs" && isRustTestModule(root, name), isGoTestHelper(root, name):
		class = Test
	case docPath.MatchString(name), toolingPath.MatchString(name):
		class = Support
	}
	for _, glob := range globs {
		pattern, isSource := strings.CutPrefix(glob, "!")
		if matches := settings.Matches([]string{path.Clean(pattern)}, name); matches && isSource {
			class = Source
		} else if matches {
			class = Test
		}
	}
	return class
}

// isGoTestHelper reports whether the file is in a package such as httptest, which only tests use.
func isGoTestHelper(root, name string) bool {
	if path.Ext(name) != ".go" || !strings.HasSuffix(path.Dir(name), "test") {
		return false
	}
	data, err := os.ReadFile(filepath.Join(root, name))
	return err == nil && bytes.Contains(data, []byte(`"testing"`))
}

// isRustTestModule reports whether the file, or a module above it, is declared under #[cfg(test)].
func isRustTestModule(root, name string) bool {
	module := strings.TrimSuffix(strings.TrimSuffix(name, ".rs"), "/mod")
	for ; module != "."; module = path.Dir(module) {
		declared := regexp.MustCompile(`(?m)^#\[cfg\((?:all\()?test\b.*\]\s*(?:#\[.*\]\s*)*(?:pub\S* )?mod ` +
			regexp.QuoteMeta(strings.ToValidUTF8(path.Base(module), "")) + `;`)
		for _, parent := range []string{"/lib.rs", "/main.rs", "/mod.rs", ".rs"} {
			if data, err := os.ReadFile(filepath.Join(root, path.Dir(module)+parent)); err == nil && declared.Match(data) {
				return true
			}
		}
	}
	return false
}
