package repeats

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// source is a file or a command.
type source struct {
	// name stands for the file's name, or for the command.
	name hash
	// path stands for the file's whole path. It is zero where we do not know which folder a relative path starts from.
	path hash
	// folders has 16 bits for each of the last four folders that the path names, the nearest lowest.
	folders hash
}

// file returns the source that a path names. Where the host does not say which folder a relative
// path starts from, that is ours, the project's. If the file is not there, the shell must be elsewhere.
func (t *Tracker) file(path string) source {
	if !filepath.IsAbs(path) {
		path = filepath.Join(t.call.Dir, path)
	}
	s := source{name: t.hash(filepath.Base(path))}
	if _, err := os.Lstat(path); err == nil || filepath.IsAbs(path) {
		path, _ = filepath.Abs(path)
		s.path = t.hash(path)
	}
	for folder := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(path)), "/") {
		if !slices.Contains([]string{".", ".."}, folder) {
			s.folders = s.folders<<16 | t.hash(folder)>>48 | 1
		}
	}
	return s
}

// mayBe reports whether two sources are the same, or one is a relative path that the other ends in.
func (s source) mayBe(other source) bool {
	if s.name != other.name || s.path != 0 && other.path != 0 {
		return s == other
	}
	for a, b := s.folders, other.folders; a != 0 && b != 0; a, b = a>>16, b>>16 {
		if uint16(a) != uint16(b) {
			return false
		}
	}
	return true
}
