package fit

import (
	"slices"
	"strings"
	"unicode/utf8"

	"token-optimizer/internal/fold/text"
)

// longLine is the width below which a line is left out rather than clipped, unless the room is tiny.
const longLine = 600

// clipLong takes the middle out of the longest lines, no more than it must
// for the rest to fit.
func (r Room) clipLong(lines []text.Line) []text.Line {
	shortestClip := min(longLine, r.Width/3)
	var long, lengths []int
	left := r
	for i := range lines {
		if len(lines[i].Text) > shortestClip {
			long, lengths = append(long, i), append(lengths, utf8.RuneCountInString(lines[i].Text))
		} else if left.Open() {
			left = left.Less(lineCost(lines[i]))
		}
	}
	if len(long) == 0 {
		return lines
	}
	clipped := slices.Clone(lines)
	width := max(left.Width/len(long)-markCost.Width, shortestClip)
	for {
		for n, i := range long {
			clipped[i].Text = clip(lines[i], lengths[n], width)
		}
		if width == shortestClip || r.Holds(clipped) {
			return clipped
		}
		width = max(width*15/16, shortestClip)
	}
}

// clip keeps both ends of a line of the given length in characters.
func clip(line text.Line, length, width int) string {
	head, tail := text.Prefix(line.Text, width/2), text.Suffix(line.Text, width/2)
	if len(head)+len(tail)+markCost.Width >= len(line.Text) {
		return line.Text
	}
	omitted := length - utf8.RuneCountInString(head) - utf8.RuneCountInString(tail)
	return head + text.MarkPrefix + text.Itoa(omitted) + " characters of lines " + line.Range() + "]" + tail
}

// Ends shows the start and the end of a stream of any size, and marks the
// middle. It is for source and other text where no line is more telling than another.
func (r Room) Ends(source text.Scanner) []text.Line {
	var lines []text.Line
	var line text.Line
	for size := 0; size < r.Width && source.Next(&line); size += text.Width(line.Text) + 1 {
		lines = append(lines, line)
	}
	if skipped := source.SkipToLast(r.Width); skipped.Count > 0 {
		lines = append(lines, skipped.RangedMark(""))
	}
	return r.Inward(slices.AppendSeq(lines, source.All()))
}

// WithComplaints returns the view of a list that show makes, and below it the
// errors from source that the view does not have.
func (r Room) WithComplaints(source text.Scanner, show func(Room) []text.Line) []text.Line {
	var complaints []text.Line
	var line text.Line
	for left := r.Times(1, 4); source.Next(&line); {
		if !text.Complaining(line.Text) {
			continue
		}
		line = line.Heading("line " + text.Itoa(line.First) + ": " + text.Prefix(line.Text, longLine))
		if left = left.Less(lineCost(line)); !left.Open() {
			break
		}
		complaints = append(complaints, line)
	}
	view := show(r.Less(Cost(text.Join(complaints))))
	printed := text.Join(view)
	return append(view, slices.DeleteFunc(complaints, func(line text.Line) bool {
		_, complaint, _ := strings.Cut(line.Text, ": ")
		return strings.Contains(printed, complaint)
	})...)
}

// Inward shows as many lines from both ends as fit.
func (r Room) Inward(lines []text.Line) []text.Line {
	chosen, _ := r.pick(r.clipLong(lines), slices.Repeat([]int{ordinary}, len(lines)))
	return chosen
}

// Middle returns the bounds of the lines that are left once both ends have filled the room.
func (r Room) Middle(lines []text.Line) (from, to int) {
	head, tail := r.Times(1, 2), r.Times(1, 2)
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
