package view

import (
	"cmp"
	"iter"
	"strings"

	"token-optimizer/internal/fold/text"
)

// Shortening says which paths may have the folder that they share written as "…/".
type Shortening uint8

// The places where a path may be shortened.
const (
	Nowhere    Shortening = iota
	AtStart               // of a line, as the rest may be the text of a file
	Everywhere            // but in an error or an assertion, which stay word for word
)

const (
	ellipsis  = "…"
	standsFor = " stands for "
)

// paths yields where the paths of a row start.
func (s Shortening) paths(row string) iter.Seq[int] {
	return func(yield func(int) bool) {
		if !strings.Contains(row, "/") && !strings.Contains(row, `\`) || matchNumbers(row) != "" || strings.HasPrefix(row, markerStart) {
			return
		}
		if s == AtStart {
			if _, form, found := strings.Cut(row, linesOf); found && row[0] == '[' {
				yield(len(row) - len(form))
			} else if text.Indent(row) == 0 {
				yield(0)
			}
			return
		}
		for at := range text.PathStarts(row) {
			if !yield(at) {
				return
			}
		}
	}
}

// keepsPaths reports whether a row keeps its paths in full.
func (s Shortening) keepsPaths(row string) bool { return s == Everywhere && text.StaysWhole(row) }

// commonFolder returns the folder whose short form saves the most, or "" if none saves
// enough: a whole path is easier to use.
func (s Shortening) commonFolder(rows []string) (best string) {
	const (
		shortCost    = 12 // bytes of path that cost as many tokens as the short form
		leastUses    = 4
		leastPercent = 5
		deepest      = 16
	)
	if s == Nowhere {
		return ""
	}
	uses := map[string]int{}
	for _, row := range rows {
		if strings.Contains(row, ellipsis) && text.ContainsAny(row, ellipsis+"/", ellipsis+`\`) {
			return ""
		}
		for at := range s.paths(row) {
			last := at + text.PathSize(row[at:])
			for end, depth := at+text.Drive(row[at:]), 0; end < last && depth < deepest && !text.IsAt(row, end, ":]"); end++ {
				if text.IsSeparator(row[end]) && end-at >= shortCost {
					uses[row[at:end+1]]++
					depth++
				}
			}
		}
	}
	most := size(rows) * leastPercent / 100
	for folder, n := range uses {
		saved := n*(len(folder)-shortCost) - len(standsFor+folder) - shortCost
		if n >= leastUses && cmp.Or(saved-most, strings.Compare(best, folder)) > 0 {
			best, most = folder, saved
		}
	}
	return best
}

// shorten returns the rows with the folder's short form, under a legend.
func (s Shortening) shorten(rows []string, folder string) []string {
	short := ellipsis + folder[len(folder)-1:]
	out := append(make([]string, 0, len(rows)+1), "["+short+standsFor+folder+"]")
	for _, row := range rows {
		if strings.Contains(row, folder) && !s.keepsPaths(row) {
			var shorter strings.Builder
			copied := 0
			for at := range s.paths(row) {
				if at >= copied && strings.HasPrefix(row[at:], folder) {
					shorter.WriteString(row[copied:at] + short)
					copied = at + len(folder)
				}
			}
			row = shorter.String() + row[copied:]
		}
		out = append(out, row)
	}
	return out
}

// expandPaths undoes shorten from the rows alone.
func expandPaths(rows []string) []string {
	short, folder, _ := strings.Cut(rows[0][1:len(rows[0])-1], standsFor)
	expanded := make([]string, len(rows)-1)
	for i, row := range rows[1:] {
		expanded[i] = strings.ReplaceAll(row, short, folder)
	}
	return expanded
}
