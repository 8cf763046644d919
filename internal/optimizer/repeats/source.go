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

// locate returns where a path leads, through any links. Claude Code names the folder that
// a command ended in, so the first folders of a relative path may be part of that already.
func (t *Tracker) locate(path string) string {
	tries := []string{path}
	if !filepath.IsAbs(path) {
		tries[0] = filepath.Join(t.call.Dir, path)
		for i, c := range path {
			if c == '/' && strings.HasSuffix(filepath.ToSlash(t.call.Dir), "/"+path[:i]) {
				tries = append(tries, filepath.Join(t.call.Dir, path[i:]))
			}
		}
	}
	for _, try := range tries {
		whole, _ := filepath.Abs(try)
		if target, err := filepath.EvalSymlinks(whole); err == nil {
			return target
		}
	}
	return tries[0]
}

// file returns the source that a path names. Where the host does not say which folder a relative
// path starts from, that is ours, the project's. If the file is not there, the shell must be elsewhere.
func (t *Tracker) file(path string) source {
	path = t.locate(path)
	s := source{name: t.hash(filepath.Base(path))}
	if filepath.IsAbs(path) {
		s.path = t.hash(filepath.Clean(path))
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

// blankLines counts the blank lines of a file from the index at, which some hosts drop from a command's output.
func blankLines(path string, at int) (count int, known bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 4<<20 {
		return 0, false
	}
	text, err := os.ReadFile(path)
	lines := strings.Split(string(text), "\n")
	return max(0, slices.IndexFunc(lines[min(at, len(lines)):], func(line string) bool { return strings.TrimSpace(line) != "" })), err == nil
}
