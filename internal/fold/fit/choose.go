package fit

import (
	"slices"

	"token-optimizer/internal/fold/text"
)

// The claims that a line can have to be shown, strongest first.
const (
	seenAnyway = iota
	veryEnd
	newError
	newEvent
	nearNewError
	nearEnd
	lastEvent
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

// markCost is the budget set aside for the mark of a gap.
var markCost = Budget{Width: len("[… 1000000 lines among stderr 1000000-1000000]"), Tokens: 20}

// Choose returns the lines that matter most and fit: errors with their
// context, the tail, warnings, and then the rest from both ends inward.
// A row is shown with its headings or not at all.
func (b Budget) Choose(lines []text.Line) []text.Line { return b.choose(lines, text.SeverityOf, nil) }

// ChooseEvents is Choose for a log: every kind of event is shown once before
// any is shown twice. kindsOf says which lines are alike.
func (b Budget) ChooseEvents(lines []text.Line, kindsOf func([]text.Line) []text.Hash) []text.Line {
	return b.choose(lines, text.SeverityOf, kindsOf)
}

// ChooseData is Choose for rows and prose, where only a line that is beyond
// doubt an error or a warning counts as one.
func (b Budget) ChooseData(lines []text.Line) []text.Line {
	return b.choose(lines, func(line string) text.Severity {
		if text.Complaining(line) || text.ContainsAny(line, "warning: ", "Warning: ", "WARN") {
			return text.SeverityOf(line)
		}
		return text.Calm
	}, nil)
}

// judge says how much trouble a line speaks of.
type judge func(line string) text.Severity

func (b Budget) choose(lines []text.Line, severityOf judge, kindsOf func([]text.Line) []text.Hash) []text.Line {
	lines = b.clipLong(lines)
	if b.Holds(lines) {
		return lines
	}
	claim := claims(lines, severityOf, kindsOf)
	// However long the lines at the ends are, they leave half of the budget for errors.
	longEnd := b.Percent(text.Half).Width / (veryHead + veryTail)
	for i := range lines {
		if claim[i] == veryEnd && len(lines[i].Text) > longEnd && severityOf(lines[i].Text) != text.Error {
			claim[i] = nearNewError
		}
	}
	chosen, _ := b.pick(lines, claim)
	return chosen
}

// shapes returns the shape of each line.
func shapes(lines []text.Line) []text.Hash {
	kinds := make([]text.Hash, len(lines))
	for i := range lines {
		kinds[i] = text.Shape(lines[i].Text)
	}
	return kinds
}

// claimEvents raises the first and the last line of each kind, if the lines are
// a log's or are mostly repeats: there a rare line tells more than a second copy.
func claimEvents(claim []int, lines []text.Line, kinds []text.Hash, isLog bool) {
	const leastCopies = 4 // of the average kind
	first, last := map[text.Hash]int{}, map[text.Hash]int{}
	for i, kind := range kinds {
		if lines[i].Role == text.Note || text.Blank(lines[i].Text) {
			continue
		}
		if _, known := first[kind]; !known {
			first[kind] = i
		}
		last[kind] = i
	}
	if !isLog && len(first)*leastCopies > len(lines) {
		return
	}
	for kind, i := range first {
		claim[i] = min(claim[i], newEvent)
		claim[last[kind]] = min(claim[last[kind]], lastEvent)
	}
}

// claims returns the claim of each line. kindsOf is nil unless the lines are a log's.
func claims(lines []text.Line, severityOf judge, kindsOf func([]text.Line) []text.Hash) []int {
	isLog := kindsOf != nil
	if !isLog {
		kindsOf = shapes
	}
	kinds := kindsOf(lines)
	claim := slices.Repeat([]int{ordinary}, len(lines))
	raise := func(from, to, level int) {
		for i := max(from, 0); i < min(to, len(lines)); i++ {
			claim[i] = min(claim[i], level)
		}
	}
	raise(0, veryHead, veryEnd)
	raise(len(lines)-veryTail, len(lines), veryEnd)
	raise(len(lines)-nearTail, len(lines), nearEnd)
	claimEvents(claim, lines, kinds, isLog)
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
		shape := kinds[i]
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
