package policy

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"token-optimizer/internal/host/devin"
)

// How Devin anchors and matches a Read or Write pattern is not published, so
// every reading counts: from the file system's root, from the project's, from
// the rule's own file, and from any folder. A star may cross folders, a match on
// a folder covers what is in it, and case is ignored.

// anchored returns the absolute patterns that one reading of a rule may stand for.
func (p project) anchored(r devin.Rule, glob string) []string {
	if rest, ok := strings.CutPrefix(glob, "~"); ok {
		return under(rest, p.home, resolve("/", p.home))
	}
	if filepath.IsAbs(glob) {
		base, rest := doublestar.SplitPattern(glob)
		return append(under(glob, p.root, p.realRoot, "/"), under(rest, resolve("/", base))...)
	}
	beside := filepath.Dir(r.File)
	owner := filepath.Dir(beside)
	if r.User {
		owner = p.home
	}
	return under(glob, p.root, p.realRoot, owner, beside)
}

func under(glob string, folders ...string) []string {
	var patterns []string
	for i, folder := range folders {
		if !slices.Contains(folders[:i], folder) {
			patterns = append(patterns, filepath.Join(devin.Escape(folder, `*?[]{}\`), glob))
		}
	}
	return patterns
}

// flat hides the slashes of a pattern or path from the matcher, so that stars cross them.
func flat(text string) string { return strings.ReplaceAll(text, "/", "\x00") }

// matchesOrHolds reports whether pattern matches one of the paths, or a folder above one.
func matchesOrHolds(pattern string, paths ...string) bool {
	pattern = strings.ToLower(pattern)
	below := strings.TrimSuffix(pattern, "/**") + "/**"
	// A ** may also stand for no folder at all.
	crossing := flat(strings.ReplaceAll("/"+below, "/**/", "*/"))
	return slices.ContainsFunc(paths, func(path string) bool {
		path = strings.ToLower(path)
		return doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(below, path) ||
			doublestar.MatchUnvalidated(crossing, flat("/"+path+"/"))
	})
}

// covers reports whether a rule matches an absolute path.
func (p project) covers(r devin.Rule, path string) bool {
	return slices.ContainsFunc(r.Readings(), func(glob string) bool {
		return slices.ContainsFunc(p.anchored(r, glob), func(pattern string) bool { return matchesOrHolds(pattern, path) })
	})
}

// couldMatch reports whether a rule could match the command's folder, a place
// that its arguments reach, or one of the words taken as a path.
func (p project) couldMatch(r devin.Rule, reached, words []string) bool {
	start := cmp.Or(p.realWorkdir, p.realRoot)
	places := slices.Concat(reached, []string{start, cmp.Or(p.workdir, start)}, placesFrom(start, words))
	for _, glob := range r.Readings() {
		for _, pattern := range p.anchored(r, glob) {
			if matchesOrHolds(pattern, places...) {
				return true
			}
			if p.workdir == "" && (p.matchesFromSomeFolder(pattern, words) || p.starSpansFolder(pattern, words)) {
				return true
			}
		}
		relative := glob[0] != '/' && glob[0] != '~'
		if relative && matchesOrHolds(under("**/"+glob, p.realRoot)[0], places...) {
			return true
		}
	}
	return false
}

func placesFrom(folder string, words []string) []string {
	places := slices.Clone(words)
	for i, word := range words {
		if !filepath.IsAbs(word) {
			places[i] = filepath.Join(folder, word)
		}
	}
	return places
}

// starSpansFolder reports whether a star inside a name could take in the end of
// the starting folder's name, as that of prod*.yml does from production/.
func (p project) starSpansFolder(pattern string, words []string) bool {
	spans := slices.ContainsFunc(strings.Split(pattern, "/"), func(name string) bool {
		return strings.Contains(strings.Trim(name, "*"), "*")
	})
	return spans && slices.ContainsFunc(p.nearby(), func(f folder) bool {
		return matchesOrHolds(pattern, placesFrom(f.path, words)...)
	})
}

// matchesFromSomeFolder reports whether one of the relative paths would match
// an absolute pattern from some folder of the project. From inside secrets/,
// every path matches secrets/**.
func (p project) matchesFromSomeFolder(pattern string, words []string) bool {
	below, overlaps := segmentsBelow(pattern, p.realRoot)
	if !overlaps {
		return false
	}
	base, _ := doublestar.SplitPattern(pattern)
	if _, err := os.Lstat(base); os.IsNotExist(err) {
		return false // no command starts in a folder that does not exist
	}
	if info, err := os.Stat(pattern); err == nil && info.IsDir() {
		return true
	}
	words = placesFrom(".", words)
	for i := range below {
		tail := strings.Join(below[i:], "/")
		if tail == "**" || !doublestar.ValidatePattern(tail) || matchesOrHolds(tail, words...) {
			return true
		}
	}
	return false
}

// segmentsBelow returns what is left of a pattern once it has matched its way down to root.
func segmentsBelow(pattern, root string) ([]string, bool) {
	segments := strings.Split(strings.Trim(pattern, "/"), "/")
	for name := range strings.FieldsFuncSeq(root, func(r rune) bool { return r == '/' }) {
		if len(segments) == 0 || segments[0] == "**" {
			break
		}
		if !doublestar.MatchUnvalidated(strings.ToLower(segments[0]), strings.ToLower(name)) {
			return nil, false
		}
		segments = segments[1:]
	}
	return segments, true
}
