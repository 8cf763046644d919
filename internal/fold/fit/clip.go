package fit

import (
	"slices"
	"strings"
	"unicode/utf8"

	"token-optimizer/internal/fold/text"
)

// longLine is the width below which a line is left out rather than clipped, unless the budget is tiny.
const longLine = 600

const (
	retryPercent = 94 // of its last width that a line is clipped to, if that was too much
	faultShare   = 4  // one part in so many of a clipped line may go to errors
)

// clipLong takes the middle out of the longest lines, no more than it must
// for the rest to fit.
func (b Budget) clipLong(lines []text.Line) []text.Line {
	shortestClip := min(longLine, b.Percent(text.Some).Width)
	var long []int
	left := b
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
	mostFaults := func() int { return width / (faultWidth + markCost.Width) / faultShare }
	faults := make([][]stretch, len(long))
	for n, i := range long {
		faults[n] = findFaults(lines[i].Text, mostFaults())
	}
	for {
		for n, i := range long {
			clipped[i].Text = clip(lines[i], faults[n][:min(len(faults[n]), mostFaults())], width)
		}
		if width == shortestClip || b.Holds(clipped) {
			return clipped
		}
		width = max(width*retryPercent/text.All, shortestClip)
	}
}

// clip keeps both ends of a line, and the errors between them.
func clip(line text.Line, faults []stretch, width int) string {
	end := (width - len(faults)*(faultWidth+markCost.Width)) / 2
	from, to := len(text.Prefix(line.Text, end)), len(line.Text)-len(text.Suffix(line.Text, end))
	if from+markCost.Width >= to {
		return line.Text
	}
	var out strings.Builder
	out.WriteString(line.Text[:from])
	for _, kept := range append(slices.Clip(faults), stretch{to, len(line.Text)}) {
		kept.from = min(max(kept.from, from), to)
		if kept.to < len(line.Text) {
			kept.to = min(kept.to, to)
		}
		if kept.to <= kept.from {
			continue
		}
		if omitted := utf8.RuneCountInString(line.Text[from:kept.from]); omitted > 0 {
			out.WriteString(text.MarkPrefix + text.Itoa(omitted) + " characters of lines " + line.Range() + "]")
		}
		out.WriteString(line.Text[kept.from:kept.to])
		from = kept.to
	}
	return out.String()
}

// stretch is a part of a line, in bytes.
type stretch struct{ from, to int }

// faultWidth is the characters of a long line that are kept around an error.
const (
	faultWidth = 2 * faultSide
	faultSide  = 120
)

// findFaults returns the stretches around the first errors of each shape in a
// long line, such as a document of JSON, which is read a clause at a time.
func findFaults(line string, most int) (faults []stretch) {
	known := map[text.Hash]bool{}
	at := 0
	for clause := range strings.SplitAfterSeq(line, ",") {
		if len(faults) == most {
			break
		}
		isNothing := text.ContainsAny(clause, ":null", ": null", ":[]", ": []", `:""`, ":false", ": false")
		if text.SeverityOf(text.Prefix(clause, faultSide)) == text.Error && !isNothing && !known[text.Shape(clause)] {
			known[text.Shape(clause)] = true
			faults = append(faults, stretch{
				from: at - len(text.Suffix(line[:at], faultSide)),
				to:   at + len(text.Prefix(line[at:], faultSide)),
			})
		}
		at += len(clause)
	}
	return faults
}
