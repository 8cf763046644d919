package fit

import (
	"cmp"
	"slices"

	"token-optimizer/internal/fold/text"
)

// pick takes lines by their claims while they fit. It also returns the
// strongest claim that it had to refuse.
func (b Budget) pick(lines []text.Line, claim []int) (chosen []text.Line, strongestLost int) {
	order := make([]int, len(lines))
	for i := range order {
		order[i] = i
	}
	fromEnd := func(i int) int { return min(i, len(lines)-1-i) }
	slices.SortFunc(order, func(i, j int) int {
		return cmp.Or(claim[i]-claim[j], fromEnd(i)-fromEnd(j), i-j)
	})
	taken, heading := make([]bool, len(lines)), headings(lines)
	left, strongestLost := b.Less(markCost), ordinary
	var added []int
	for _, i := range order {
		rest := left
		added = added[:0]
		for at := i; at >= 0 && !taken[at] && rest.Open(); at = heading[at] {
			gaps := newGaps(taken, at)
			if at == i && gaps > 0 && claim[i] == ordinary {
				rest.Width = -1 // a line with no claim is not worth a gap of its own
			}
			if rest = rest.Less(markCost.Times(gaps, 1)); rest.Open() {
				rest = rest.Less(lineCost(lines[at]))
			}
			taken[at], added = true, append(added, at)
		}
		if rest.Open() {
			left = rest
			continue
		}
		for _, at := range added {
			taken[at] = false
		}
		strongestLost = min(strongestLost, claim[i])
	}
	return withGaps(lines, taken), strongestLost
}

// newGaps returns the change in the number of gaps if a line is taken.
func newGaps(taken []bool, at int) int {
	gaps := -1
	for _, beside := range []int{at - 1, at + 1} {
		if beside >= 0 && beside < len(taken) && !taken[beside] {
			gaps++
		}
	}
	return gaps
}

// headings returns the index of each line's nearest heading, or -1.
func headings(lines []text.Line) []int {
	heading := slices.Repeat([]int{-1}, len(lines))
	var outline text.Outline
	var path []int
	for i := range lines {
		depth, placed := outline.Place(&lines[i])
		if !placed {
			continue
		}
		if depth > 0 {
			heading[i] = path[depth-1]
		}
		path = append(path[:depth], i)
	}
	return heading
}

func withGaps(lines []text.Line, taken []bool) []text.Line {
	var out []text.Line
	var gap text.Span
	for i := range lines {
		// A mark speaks of the line above it, and goes when that does.
		if !taken[i] || lines[i].Role == text.Note && gap.Count > 0 {
			gap.Add(lines[i].Span)
			continue
		}
		if gap.Count > 0 {
			out = append(out, gap.RangedMark(""))
		}
		out, gap = append(out, lines[i]), text.Span{}
	}
	if gap.Count > 0 {
		out = append(out, gap.RangedMark(""))
	}
	return out
}
