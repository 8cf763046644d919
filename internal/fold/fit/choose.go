package fit

import (
	"cmp"
	"slices"

	"token-optimizer/internal/fold/text"
)

// The claims that a line can have to be shown, strongest first.
const (
	seenAnyway = iota
	veryEnd
	newError
	nearNewError
	nearEnd
	likeEarlierError
	newWarning
	nearError
	hiddenError
	seenFiller
	ordinary
)

// How many lines count as the ends of the output, and as an error's context.
const (
	veryHead, veryTail = 2, 5
	nearTail           = 25
	before, after      = 2, 6
)

// markCost is the room set aside for the mark of a gap.
var markCost = Room{Width: len("[… 1000000 lines among stderr 1000000-1000000]"), Tokens: 20}

// Choose returns the lines that matter most and fit: errors with their
// context, the tail, warnings, and then the rest from both ends inward.
func (r Room) Choose(lines []text.Line) []text.Line { return r.choose(lines, text.SeverityOf) }

// ChooseData is Choose for rows and prose, where only a line that is beyond
// doubt an error or a warning counts as one.
func (r Room) ChooseData(lines []text.Line) []text.Line {
	return r.choose(lines, func(line string) text.Severity {
		if text.Complaining(line) || text.ContainsAny(line, "warning: ", "Warning: ", "WARN") {
			return text.SeverityOf(line)
		}
		return text.Calm
	})
}

func (r Room) choose(lines []text.Line, severityOf func(string) text.Severity) []text.Line {
	lines = r.clipLong(lines)
	if r.Holds(lines) {
		return lines
	}
	claim := claims(lines, severityOf)
	for i := range lines {
		// However long the lines at the ends are, they leave half of the room for errors.
		if claim[i] == veryEnd && len(lines[i].Text) > r.Width/2/(veryHead+veryTail) && severityOf(lines[i].Text) != text.Error {
			claim[i] = nearNewError
		}
	}
	chosen, _ := r.pick(lines, claim)
	return chosen
}

func claims(lines []text.Line, severityOf func(string) text.Severity) []int {
	claim := slices.Repeat([]int{ordinary}, len(lines))
	raise := func(from, to, level int) {
		for i := max(from, 0); i < min(to, len(lines)); i++ {
			claim[i] = min(claim[i], level)
		}
	}
	raise(0, veryHead, veryEnd)
	raise(len(lines)-veryTail, len(lines), veryEnd)
	raise(len(lines)-nearTail, len(lines), nearEnd)
	known := map[text.Hash]bool{}
	for i := range lines {
		if lines[i].Role == text.Note {
			raise(i, i+1, claim[max(i-1, 0)]) // a mark goes with the line above it
			continue
		}
		if lines[i].Role == text.Pinned {
			raise(i, i+1, nearEnd)
		}
		severity := severityOf(lines[i].Text)
		if severity == text.Calm {
			continue
		}
		shape := text.Shape(lines[i].Text)
		switch {
		case severity == text.Error && !known[shape]:
			raise(i, i+1, newError)
			raise(i-before, i+after+1, nearNewError)
		case severity == text.Error:
			raise(i, i+1, likeEarlierError)
			raise(i-before, i+after+1, nearError)
		case !known[shape]:
			raise(i, i+1, newWarning)
		}
		known[shape] = true
	}
	return claim
}

// pick takes lines by their claims while they fit. It also returns the
// strongest claim that it had to refuse.
func (r Room) pick(lines []text.Line, claim []int) (chosen []text.Line, strongestLost int) {
	order := make([]int, len(lines))
	for i := range order {
		order[i] = i
	}
	fromEnd := func(i int) int { return min(i, len(lines)-1-i) }
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(claim[a]-claim[b], fromEnd(a)-fromEnd(b), a-b)
	})
	taken := make([]bool, len(lines))
	left, strongestLost := r.Less(markCost), ordinary
	for _, i := range order {
		gaps := -1 // the change in the number of gaps if line i is taken
		for _, beside := range []int{i - 1, i + 1} {
			if beside >= 0 && beside < len(lines) && !taken[beside] {
				gaps++
			}
		}
		rest := left.Less(markCost.Times(gaps, 1))
		if rest.Open() && (claim[i] < ordinary || gaps < 1) {
			if rest = rest.Less(lineCost(lines[i])); rest.Open() {
				taken[i], left = true, rest
				continue
			}
		}
		strongestLost = min(strongestLost, claim[i])
	}
	return withGaps(lines, taken), strongestLost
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
