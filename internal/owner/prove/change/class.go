package change

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"token-optimizer/internal/owner/settings"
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
	return path.Ext(name) == ".go" && strings.HasSuffix(path.Dir(name), "test") && FileMatches(root, name, `"testing"`)
}

// FileMatches reports whether a file under root can be read, and matches a regular expression.
func FileMatches(root, name, pattern string) bool {
	data, err := os.ReadFile(filepath.Join(root, name))
	return err == nil && regexp.MustCompile(pattern).Match(data)
}

// isRustTestModule reports whether the file, or a module above it, is declared under #[cfg(test)].
func isRustTestModule(root, name string) bool {
	module := strings.TrimSuffix(strings.TrimSuffix(name, ".rs"), "/mod")
	for ; module != "."; module = path.Dir(module) {
		declared := `(?m)^#\[cfg\((?:all\()?test\b.*\]\s*(?:#\[.*\]\s*)*(?:pub\S* )?mod ` +
			regexp.QuoteMeta(strings.ToValidUTF8(path.Base(module), "")) + `;`
		for _, parent := range []string{"/lib.rs", "/main.rs", "/mod.rs", ".rs"} {
			if FileMatches(root, path.Dir(module)+parent, declared) {
				return true
			}
		}
	}
	return false
}
