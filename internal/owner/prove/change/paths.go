package change

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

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
	class := usualClass(name)
	if path.Ext(name) == ".rs" && isRustTestModule(root, name) || isGoTestHelper(root, name) {
		class = Test
	}
	for _, glob := range globs {
		pattern, isSource := strings.CutPrefix(glob, "!")
		switch {
		case !matches(pattern, name):
		case isSource:
			class = Source
		default:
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

// matches reads a glob as .gitignore does: a folder stands for all in it, and a bare name matches at any depth.
func matches(glob, name string) bool {
	glob = strings.TrimSuffix(glob, "/")
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	glob = strings.TrimPrefix(path.Clean(glob), "/")
	return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name)
}

func usualClass(name string) Class {
	switch {
	case testPath.MatchString(name), specPath.MatchString(name) && path.Ext(name) != ".go":
		return Test
	case docPath.MatchString(name), toolingPath.MatchString(name):
		return Support
	}
	return Source
}
