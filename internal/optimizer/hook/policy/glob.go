package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// How Devin anchors a Read or Write pattern is not published, so every reading
// counts: from the file system's root, from the project's, and from any folder.
// A match on a folder covers what is in it, and case is ignored.

// readings returns the absolute patterns that a rule's pattern may stand for.
func (p project) readings(pattern string) []string {
	if rest, ok := strings.CutPrefix(pattern, "~"); ok {
		return []string{filepath.Join(escape(p.home), rest), filepath.Join(escape(resolve("/", p.home)), rest)}
	}
	found := []string{filepath.Join(escape(p.root), pattern), filepath.Join(escape(p.realRoot), pattern)}
	if filepath.IsAbs(pattern) {
		base, rest := doublestar.SplitPattern(pattern)
		found = append(found, filepath.Clean(pattern), filepath.Join(escape(resolve("/", base)), rest))
	}
	return slices.Compact(found)
}

// escape makes a folder's name match itself alone.
func escape(path string) string {
	var out strings.Builder
	for i := range len(path) {
		if strings.IndexByte(`*?[]{}\`, path[i]) >= 0 {
			out.WriteByte('\\')
		}
		out.WriteByte(path[i])
	}
	return out.String()
}

// matchesOrHolds reports whether pattern matches path, or a folder above it.
func matchesOrHolds(pattern, path string) bool {
	pattern, path = strings.ToLower(pattern), strings.ToLower(path)
	return doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path)
}

// covers reports whether a pattern matches an absolute path.
func (p project) covers(pattern, path string) bool {
	return slices.ContainsFunc(p.readings(pattern), func(reading string) bool { return matchesOrHolds(reading, path) })
}

// couldMatch reports whether a pattern could match the command's folder, a
// place that its arguments reach, or one of the words taken as a path.
func (p project) couldMatch(pattern string, reached, words []string) bool {
	places := slices.Clone(reached)
	start := p.realRoot
	if p.workdir != "" {
		start = p.realWorkdir
		places = append(places, p.workdir)
	}
	places = append(places, start)
	for _, word := range words {
		if !filepath.IsAbs(word) {
			word = filepath.Join(start, word)
		}
		places = append(places, word)
	}
	readings := p.readings(pattern)
	for _, reading := range readings {
		if p.workdir == "" && p.matchesFromSomeFolder(reading, words) {
			return true
		}
	}
	if pattern[0] != '/' && pattern[0] != '~' {
		readings = append(readings, filepath.Join(escape(p.realRoot), "**", pattern))
	}
	return slices.ContainsFunc(readings, func(reading string) bool {
		return slices.ContainsFunc(places, func(place string) bool { return matchesOrHolds(reading, place) })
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
	for i := range below {
		tail := strings.Join(below[i:], "/")
		if tail == "**" || !doublestar.ValidatePattern(tail) ||
			slices.ContainsFunc(words, func(word string) bool { return matchesOrHolds(tail, filepath.Clean(word)) }) {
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
