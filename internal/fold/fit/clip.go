package fit

import (
	"slices"
	"unicode/utf8"

	"token-optimizer/internal/fold/text"
)

// shortestClip is the width below which a line is left out rather than clipped.
const shortestClip = 600

// clipLong takes the middle out of the longest lines, no more than it must
// for the rest to fit.
func (r Room) clipLong(lines []text.Line) []text.Line {
	var long []int
	left := r
	for i := range lines {
		if len(lines[i].Text) > shortestClip {
			long = append(long, i)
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
		for _, i := range long {
			clipped[i].Text = clip(lines[i], width)
		}
		if width == shortestClip || r.Holds(clipped) {
			return clipped
		}
		width = max(width*15/16, shortestClip)
	}
}

func clip(line text.Line, width int) string {
	head, tail := text.Prefix(line.Text, width/2), text.Suffix(line.Text, width/2)
	if len(head)+len(tail)+markCost.Width >= len(line.Text) {
		return line.Text
	}
	omitted := utf8.RuneCountInString(line.Text[len(head) : len(line.Text)-len(tail)])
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
	lines = r.clipLong(slices.AppendSeq(lines, source.All()))
	chosen, _ := r.pick(lines, slices.Repeat([]int{ordinary}, len(lines)))
	return chosen
}
