// Package stem says once the long start that many paths in an output share,
// such as a Go module's name or a project's folder. Nothing is lost: a legend
// on the first line tells what the short form stands for.
package stem

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
)

const (
	short       = "…/"
	legendStart = "[" + short + " stands for "
	// shortCost is in bytes of path that cost as many tokens as the short form.
	shortCost = 12
	leastUses = 4
	// leastPercent of the output must be saved. A whole path is easier to use, and
	// text with only a few paths in it may be a file that is going to be quoted.
	leastPercent = 5
	// maxDepth bounds the work on one path.
	maxDepth = 16
)

// Shorten returns the lines under a legend, or as they are if that saves too little.
// Errors and the sides of an assertion stay word for word.
func Shorten(lines []text.Line) []text.Line {
	uses := map[string]int{}
	for i := range lines {
		if strings.Contains(lines[i].Text, short) {
			return lines
		}
		for _, path := range pathsIn(lines[i]) {
			for end, depth := 0, 0; depth < maxDepth && strings.Contains(path[end:], "/"); depth++ {
				end += strings.IndexByte(path[end:], '/') + 1
				uses[path[:end]]++
			}
		}
	}
	best, most := "", 0
	for stem, n := range uses {
		saved := n*(len(stem)-shortCost) - len(legendStart) - len(stem)
		if better := cmp.Or(saved-most, strings.Compare(best, stem)) > 0; better && n >= leastUses {
			best, most = stem, saved
		}
	}
	if best == "" || most*100 < text.Size(lines)*leastPercent {
		return lines
	}
	out := slices.Concat([]text.Line{text.Cover(lines).Heading(legendStart + best + "]")}, lines)
	for i, line := range lines {
		out[i+1].Text = shortened(line, best)
	}
	return out
}

func shortened(line text.Line, stem string) string {
	var out strings.Builder
	copied := 0
	for at, path := range pathsIn(line) {
		if strings.HasPrefix(path, stem) {
			out.WriteString(line.Text[copied:at] + short)
			copied = at + len(stem)
		}
	}
	return out.String() + line.Text[copied:]
}

// pathsIn yields each word of a line that is a path, with its offset. Quoted
// words and addresses are data, and are passed over.
func pathsIn(line text.Line) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		rest := line.Text
		if !strings.Contains(rest, "/") || staysWhole(line) {
			return
		}
		for at := 0; at < len(rest); at++ {
			end := at + strings.IndexAny(rest[at:], " \t(")
			if end < at {
				end = len(rest)
			}
			if word := rest[at:end]; isPath(word) && !yield(at, word) {
				return
			}
			at = end
		}
	}
}

func staysWhole(line text.Line) bool {
	return line.Role == text.Note || text.Complaining(line.Text) || text.Comparing(line.Text)
}

func isPath(word string) bool {
	return strings.Contains(word, "/") && !strings.ContainsAny(word, "\"'`=<>") && !strings.Contains(word, "//")
}
