package fit

import (
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
)

// Ends shows the start and the end of a stream of any size, and marks the
// middle. It is for source and other text where no line is more telling than another.
func (b Budget) Ends(source text.Scanner) []text.Line {
	return b.Inward(b.thin(source, nil))
}

// EndsAndComplaints is Ends, and shows the errors of the middle in their places.
func (b Budget) EndsAndComplaints(source text.Scanner) []text.Line {
	return b.ChooseData(b.thin(source, text.Complaining))
}

// thin reads no more of a stream than could fit: its ends, and between them the
// lines that are wanted, if any are, with a mark at each gap.
func (b Budget) thin(source text.Scanner, wanted func(string) bool) (lines []text.Line) {
	var line text.Line
	for size := 0; size < b.Width && source.Next(&line); size += text.Width(line.Text) + 1 {
		lines = append(lines, line)
	}
	tail := source
	middle := tail.SkipToLast(b.Width)
	left := b.Percent(text.Quarter).Width
	if wanted == nil {
		left = 0
	}
	for left > 0 && source.Next(&line) && line.First <= middle.Last {
		if !wanted(line.Text) {
			continue
		}
		if count := line.First - middle.First; count > 0 {
			gap := text.Span{First: middle.First, Last: line.First - 1, Count: count, Stderr: line.Stderr}
			lines = append(lines, gap.RangedMark(""))
		}
		lines, left = append(lines, line), left-len(line.Text)-markCost.Width
		middle.First, middle.Count = line.First+1, middle.Last-line.First
	}
	if middle.Count > 0 {
		lines = append(lines, middle.RangedMark(""))
	}
	return slices.AppendSeq(lines, tail.All())
}

// WithComplaints returns the view of a list that show makes, and below it the
// errors from source that the view does not have.
func (b Budget) WithComplaints(source text.Scanner, show func(Budget) []text.Line) []text.Line {
	var complaints []text.Line
	var line text.Line
	for left := b.Percent(text.Quarter); source.Next(&line); {
		if !text.Complaining(line.Text) {
			continue
		}
		line = line.Quoted(longLine)
		if left = left.Less(lineCost(line)); !left.Open() {
			break
		}
		complaints = append(complaints, line)
	}
	view := show(b.Less(Cost(text.Join(complaints))))
	printed := text.Join(view)
	return append(view, slices.DeleteFunc(complaints, func(line text.Line) bool {
		_, complaint, _ := strings.Cut(line.Text, ": ")
		return strings.Contains(printed, complaint)
	})...)
}

// Inward shows as many lines from both ends as fit.
func (b Budget) Inward(lines []text.Line) []text.Line {
	chosen, _ := b.pick(b.clipLong(lines), slices.Repeat([]int{ordinary}, len(lines)))
	return chosen
}

// Middle returns the bounds of the lines that are left once both ends have filled the budget.
func (b Budget) Middle(lines []text.Line) (from, to int) {
	head, tail := b.Percent(text.Half), b.Percent(text.Half)
	for from = 0; from < len(lines); from++ {
		if head = head.Less(lineCost(lines[from])); !head.Open() {
			break
		}
	}
	for to = len(lines); to > from; to-- {
		if tail = tail.Less(lineCost(lines[to-1])); !tail.Open() {
			break
		}
	}
	return from, to
}
