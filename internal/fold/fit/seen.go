package fit

import (
	"slices"
	"sort"

	"token-optimizer/internal/fold/text"
)

// Seen says which lines of a stream Devin's own cut would have shown: those up
// to Head, and those from Tail on.
type Seen struct {
	Head, Tail int32
	Texts      map[string]bool // of those lines; a repeat among them may lean on a copy in the middle
	// Spare is the tokens that the budget holds back for the error of the estimate.
	// A view of hardly more than the seen lines may use them: it errs as the cut does.
	Spare int
}

// among reports which of the lines must stay for all that is seen to be shown.
func (s Seen) among(lines []text.Line) []bool {
	wanted := make([]bool, len(lines))
	shown := map[string]bool{}
	for i, line := range lines {
		if wanted[i] = line.First <= s.Head || line.Last >= s.Tail; wanted[i] {
			shown[line.Text] = true
		}
	}
	for i, line := range lines {
		if s.Texts[line.Text] && !shown[line.Text] {
			wanted[i], shown[line.Text] = true, true
		}
	}
	return wanted
}

// AroundMiddle shows both ends of the lines through show, and the middle
// through index. The middle is as small as the budget allows, and never takes a
// line that is in seen; if that cannot be had, it reports false.
func (b Budget) AroundMiddle(lines []text.Line, seen Seen, show, index func([]text.Line) []text.Line) ([]text.Line, bool) {
	from := sort.Search(len(lines), func(i int) bool { return lines[i].First > seen.Head })
	to := sort.Search(len(lines), func(i int) bool { return lines[i].Last >= seen.Tail })
	if from >= to {
		return nil, false
	}
	return b.Largest(to-from-1, func(extra int) []text.Line {
		view := append([]text.Line(nil), show(lines[:from+extra])...)
		return append(append(view, index(lines[from+extra:to])...), show(lines[to:])...)
	})
}

// ChooseBeyond is Choose for output that is only a little too long. It shows
// every line in seen, or as many as makeWay leaves if that would hide all the
// errors that Devin's cut does. It reports false if neither can be had.
func (b Budget) ChooseBeyond(lines []text.Line, seen Seen) ([]text.Line, bool) {
	if slices.ContainsFunc(lines, b.hidesFault) {
		return b.Choose(lines), true
	}
	own, wanted := claims(lines, text.SeverityOf, nil), seen.among(lines)
	claim := slices.Clone(own)
	for i := range lines {
		if wanted[i] {
			claim[i] = seenAnyway
		}
	}
	chosen, strongestLost := b.forClaims(lines, claim).pick(lines, claim)
	allSeen := strongestLost != seenAnyway
	hidden := hiddenErrors(lines, wanted)
	isShown := func(at int) bool { return slices.Contains(chosen, lines[at]) }
	if len(hidden) == 0 || allSeen && slices.ContainsFunc(hidden, isShown) {
		return chosen, allSeen
	}
	b.Tokens += seen.Spare
	if view, ok := b.makeWay(lines, own, wanted, hidden); ok {
		return view, true
	}
	return chosen, allSeen
}

// forClaims returns no more of the budget than the lines with a claim need. Output that
// is cut anyway gains little from a few more ordinary lines, so what a fold saved stays saved.
func (b Budget) forClaims(lines []text.Line, claim []int) Budget {
	left, heading := b.Less(markCost.Times(2, 1)), headings(lines)
	for i, line := range lines {
		if claim[i] == ordinary {
			continue
		}
		left = left.Less(lineCost(line))
		if i > 0 && claim[i-1] == ordinary {
			left = left.Less(markCost)
			for at := heading[i]; at >= 0; at = heading[at] {
				left = left.Less(lineCost(lines[at])).Less(markCost)
			}
		}
	}
	return b.Less(Budget{Width: max(left.Width, 0), Tokens: max(left.Tokens, 0)})
}

// hidesFault reports whether a line is a document of JSON with an error where the host would cut it.
func (b Budget) hidesFault(line text.Line) bool {
	const enough = 20
	if len(line.Text) <= b.Width || !text.HasAnyPrefix(line.Text, "{", "[") {
		return false
	}
	end := b.Percent(text.Half).Width
	return slices.ContainsFunc(findFaults(line.Text, enough), func(fault stretch) bool {
		return fault.from > end && fault.to < len(line.Text)-end
	})
}

// hiddenShare is the part of the budget, one in so many, that hidden errors past the first may take.
const hiddenShare = 40

// makeWay shows hidden errors in place of the wanted lines that are nearest the
// cut and have no claim of their own. It gives up no more than the errors take,
// and past the first they may take only a small share of the budget.
func (b Budget) makeWay(lines []text.Line, own []int, wanted []bool, hidden []int) ([]text.Line, bool) {
	claim := slices.Repeat([]int{ordinary}, len(lines))
	for i := range lines {
		switch {
		case wanted[i] && own[i] < ordinary:
			claim[i] = own[i]
		case wanted[i] && text.Comparing(lines[i].Text):
			claim[i] = nearError
		case wanted[i]:
			claim[i] = seenFiller
		}
	}
	left := b.Times(1, hiddenShare)
	for n, at := range hidden {
		if left = left.Less(lineCost(lines[at])).Less(markCost); n > 0 && !left.Open() {
			break
		}
		claim[at] = hiddenError
	}
	view, strongestLost := b.pick(b.clipLong(lines), claim)
	return view, strongestLost > hiddenError
}

// hiddenErrors returns the first line of each kind of error that is not among the wanted.
func hiddenErrors(lines []text.Line, wanted []bool) []int {
	known := map[text.Hash]bool{}
	var hidden []int
	for _, shown := range []bool{true, false} {
		for i := range lines {
			if wanted[i] != shown || lines[i].Role == text.Made || !text.Complaining(lines[i].Text) {
				continue
			}
			shape := text.Shape(lines[i].Text)
			if !shown && !known[shape] {
				hidden = append(hidden, i)
			}
			known[shape] = true
		}
	}
	return hidden
}
