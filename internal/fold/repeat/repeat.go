// Package repeat folds lines, blocks and words that repeat exactly. The first
// copy always stays, and so does whatever differs from it at all.
package repeat

import (
	"strings"

	"token-optimizer/internal/fold/text"
)

// What a repeat must save to be worth a mark, in bytes. A block that repeats
// one far above is harder to follow than a loop, so it must save more.
const (
	leastLoop  = 60
	leastBlock = 140
)

// maxPeriod is the longest block that is looked for as a loop.
const maxPeriod = 40

// Fold replaces repeats by marks.
func Fold(lines []text.Line) []text.Line {
	out := make([]text.Line, 0, len(lines))
	latest := make(map[string]int, len(lines))
	intact := 0 // lines from here on are all in out
	for i := 0; i < len(lines); {
		earlier, seen := latest[lines[i].Text]
		latest[lines[i].Text] = i
		if seen && earlier >= intact {
			if size := loop(lines[earlier:], i-earlier); size > 0 {
				out = append(out, loopMark(lines[i:i+size], i-earlier))
				i += size
				intact = i
				continue
			}
		}
		out = append(out, lines[i])
		i++
		if !seen || !isAnchor(lines[i-1].Text) {
			continue
		}
		if size := block(lines[earlier+1:i-1], lines[i:]); size > 0 {
			out = append(out, text.Cover(lines[i:i+size]).Mark(text.SameAsAbove))
			i += size
			intact = i
		}
	}
	return out
}

// loop returns how many lines after the first period are whole copies of it,
// or 0 if that is too little to mark.
func loop(lines []text.Line, period int) int {
	if period > maxPeriod {
		return 0
	}
	size := 0
	for period+size < len(lines) && movable(lines[period+size]) && lines[period+size].Text == lines[size].Text {
		size++
	}
	size -= size % period
	if text.Size(lines[period:period+size]) < leastLoop || size < 3 {
		return 0
	}
	return size
}

func movable(line text.Line) bool {
	return line.Role != text.Pinned && line.Count > 0
}

func loopMark(copies []text.Line, period int) text.Line {
	if period == 1 {
		return text.Cover(copies).Mark("the line above, repeated")
	}
	times := text.Plural(len(copies)/period, "more time")
	return text.Cover(copies).Mark("the " + text.Itoa(period) + " lines above, " + times)
}

// isAnchor reports whether a reader can find the line's earlier copy, and so
// tell what "same as above" refers to.
func isAnchor(line string) bool {
	letters := 0
	for i := 0; i < len(line) && letters < 6; i++ {
		if text.IsLetter(line[i]) {
			letters++
		}
	}
	return letters == 6 && !text.HasAnyPrefix(line, text.MarkPrefix)
}

func isIncidental(line text.Line) bool {
	isTelling := text.Comparing(line.Text) || text.SeverityOf(line.Text) == text.Error
	return movable(line) && !isTelling && !refersUp(line)
}

// refersUp reports whether a line is a mark that means nothing without the line above it.
func refersUp(line text.Line) bool {
	return line.Role == text.Note && strings.Contains(line.Text, text.SameAsAbove)
}

// block returns how many of the lines repeat the start of earlier, or 0 if
// that is too little to mark. It stops at an error or a side of an assertion,
// so that each failure still shows its own cause.
func block(earlier, lines []text.Line) int {
	size := 0
	for size < min(len(earlier), len(lines)) && lines[size].Text == earlier[size].Text && isIncidental(lines[size]) {
		size++
	}
	if size > 0 && size < len(lines) && refersUp(lines[size]) {
		size--
	}
	// The headings of the line that follows must stay.
	for at := size - 1; at >= 0 && size < len(lines); at-- {
		if text.StandsUnder(lines[size].Text, lines[at].Text) {
			size = at
		}
	}
	for size > 0 && text.Blank(lines[size-1].Text) {
		size--
	}
	if size < 2 || text.Size(lines[:size]) < leastBlock {
		return 0
	}
	return size
}
