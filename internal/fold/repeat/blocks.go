package repeat

import (
	"strings"

	"token-optimizer/internal/fold/text"
)

// What a run of like blocks must have and save, in bytes, to be worth a mark.
const (
	leastCopies = 4
	leastSaved  = 400
)

// Blocks folds runs of blocks that have the same lines in the same places, but
// for a few. The first stays whole, and of the others the lines that differ.
// After a failure, the sides of an assertion stay in each.
func Blocks(lines []text.Line, failed bool) []text.Line {
	next, latest := make([]int, len(lines)), map[string]int{}
	for i := len(lines) - 1; i >= 0; i-- {
		next[i], latest[lines[i].Text] = latest[lines[i].Text], i
	}
	var out []text.Line
	copied := 0
	for i := 0; i < len(lines); i++ {
		period := next[i] - i
		if period < 2 || period > maxPeriod || !isAnchor(lines[i].Text) {
			continue
		}
		start := i
		for start > max(copied, i-period+1) && continuesUp(lines[start-1], lines[start-1+period]) {
			start--
		}
		run := lines[start : start+likeBlocks(lines[start:], period)*period]
		if len(run) < leastCopies*period {
			continue
		}
		if folded := differing(run, period, failed); folded != nil {
			out = append(append(out, lines[copied:start]...), folded...)
			copied = start + len(run)
		}
		i = max(i, start+len(run)-1)
	}
	return append(out, lines[copied:]...)
}

// continuesUp reports whether a block starts no later than a line, whose like is in the next block.
func continuesUp(line, like text.Line) bool { return !text.Blank(line.Text) && alike(line, like) }

// alike reports whether two lines are open to a fold and start in the same way.
func alike(a, b text.Line) bool {
	start := func(line string) text.Hash {
		first, _, _ := strings.Cut(text.Unindent(line), " ")
		if strings.ContainsAny(first, "./") {
			first = "a path"
		}
		return text.Shape(first).With(uint64(text.Indent(line)))
	}
	bothPlain := a.Role == text.Plain && b.Role == text.Plain
	return bothPlain && (a.Text == b.Text || start(a.Text) == start(b.Text))
}

// likeBlocks returns how many blocks at the start are like the first.
func likeBlocks(lines []text.Line, period int) int {
	at := period
	for at < len(lines) && alike(lines[at], lines[at%period]) {
		at++
	}
	return at / period
}

// differing folds a run of like blocks, or returns nil if that saves too little.
func differing(run []text.Line, period int, failed bool) []text.Line {
	stays := make([]bool, period)
	for i, line := range run {
		if line.Text != run[i%period].Text || failed && text.Comparing(line.Text) {
			stays[i%period] = true
		}
	}
	var outline text.Outline
	var path []int
	for i := range period {
		if depth, placed := outline.Place(&run[i]); placed {
			path = append(path[:depth], i)
			for _, heading := range path {
				stays[heading] = stays[heading] || stays[i]
			}
		}
	}
	var same text.Span
	var kept []text.Line
	for i, line := range run[period:] {
		if stays[i%period] {
			kept = append(kept, line.Regrouped(line.Text))
		} else {
			same.Add(line.Span)
		}
	}
	size := text.Size(run[period:])
	if saved := size - text.Size(kept); saved < leastSaved || !text.AtLeast(text.Some, saved, size) {
		return nil
	}
	blocks := text.Itoa(len(run)/period-1) + " more blocks like the " + text.Itoa(period) + " lines above"
	mark := same.Mark("the same in " + blocks + "; their other lines follow")
	return append(append(run[:period:period], mark), kept...)
}
