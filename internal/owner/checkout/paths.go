package checkout

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	// beforePath matches the end of what may stand before a path: a separator, a URL's scheme, a shell's default or a flag.
	beforePath = regexp.MustCompile(`(?:^|[^\w./~-]|:/+|:-|\s-[A-Za-z])$`)
	inName     = regexp.MustCompile(`[\w.+@~\x{80}-\x{10ffff}-]`)
	// topFolders are the names with which an absolute path can start. What /dev and /proc lead to depends on who asks.
	topFolders = sync.OnceValue(func() []string {
		names, _ := filepath.Glob("/*") // the pattern is sound
		return slices.DeleteFunc(names, func(name string) bool { return name == "/dev" || name == "/proc" })
	})
)

// movePaths makes each path in text that leads into the folder from lead into to. The file system
// decides where a path leads, since links and the home folder give a repository any number of names.
func movePaths(text, from, to string) string {
	const context = 8 // bytes, enough for beforePath
	var moved strings.Builder
	done := 0
	for at := range len(text) {
		if at < done || text[at] != '/' && text[at] != '~' && text[at] != '$' {
			continue
		}
		folder, rest, ok := pathStart(text[at:])
		if !ok || !beforePath.MatchString(text[max(0, at-context):at]) {
			continue
		}
		if inside, length := leadsInto(from, folder, rest); length > 0 {
			moved.WriteString(text[done:at] + to + inside)
			done = len(text) - len(rest) + length
		}
	}
	return moved.String() + text[done:]
}

// pathStart reports whether text may start with a path, which is then rest under folder.
func pathStart(text string) (folder, rest string, ok bool) {
	for _, home := range []string{"~/", "$HOME/", "${HOME}/"} {
		if strings.HasPrefix(text, home) {
			return os.Getenv("HOME"), text[len(home)-1:], true
		}
	}
	return "", text, slices.ContainsFunc(topFolders(), func(top string) bool { return strings.HasPrefix(text, top) })
}

// leadsInto finds the shortest start of text that, under folder, is a path into root. It returns what follows root
// in the resolved path, and the length of that start, or 0. A name may hold spaces and marks, so each is tried as its end.
func leadsInto(root, folder, text string) (inside string, length int) {
	const maxName = 255 // the longest that a file's name can be
	for end, slash := 1, 0; end <= len(text) && end-slash <= maxName; end++ {
		next := text[end:min(end+1, len(text))]
		if inName.MatchString(next) {
			continue
		}
		resolved, err := filepath.EvalSymlinks(folder + text[:end])
		switch {
		case err == nil && isUnder(root, resolved):
			return resolved[len(root):], end
		case next == "\x00", next == "\n", next == "/" && err != nil:
			return "", 0
		case next == "/":
			slash = end
		}
	}
	return "", 0
}
