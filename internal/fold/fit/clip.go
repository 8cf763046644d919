package fit

import (
	"slices"
	"strings"
	"unicode/utf8"

	"token-optimizer/internal/fold/text"
)

// longLine is the width below which a line is left out rather than clipped, unless the room is tiny.
const longLine = 600

const (
	retryPercent = 94 // of its last width that a line is clipped to, if that was too much
	faultShare   = 4  // one part in so many of a clipped line may go to errors
)

// clipLong takes the middle out of the longest lines, no more than it must
// for the rest to fit.
func (r Room) clipLong(lines []text.Line) []text.Line {
	shortestClip := min(longLine, r.Percent(text.Some).Width)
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
	mostFaults := func() int { return width / (faultWidth + markCost.Width) / faultShare }
	faults := make([][]stretch, len(long))
	for n, i := range long {
		faults[n] = findFaults(lines[i].Text, mostFaults())
	}
	for {
		for n, i := range long {
			clipped[i].Text = clip(lines[i], faults[n][:min(len(faults[n]), mostFaults())], width)
		}
		if width == shortestClip || r.Holds(clipped) {
			return clipped
		}
		width = max(width*retryPercent/100, shortestClip)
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
const faultWidth = 240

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
		if text.SeverityOf(text.Prefix(clause, faultWidth/2)) == text.Error && !isNothing && !known[text.Shape(clause)] {
			known[text.Shape(clause)] = true
			faults = append(faults, stretch{
				from: at - len(text.Suffix(line[:at], faultWidth/2)),
				to:   at + len(text.Prefix(line[at:], faultWidth/2)),
			})
		}
		at += len(clause)
	}
	return faults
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
	for left := r.Percent(Quarter); source.Next(&line); {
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
	head, tail := r.Percent(text.Half), r.Percent(text.Half)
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
