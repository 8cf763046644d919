package fold

import (
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/fold/view"
)

// copies leaves out the exact copies that follow a line.
func copies(s *stream) {
	const least = 3
	for like := 0; like < len(s.Lines); like++ {
		end := like + 1
		for s.Free(end) && s.Lines[end] == s.Lines[like] {
			end++
		}
		// The last copy stays above anything that is indented under it.
		if end < len(s.Lines) && end-like > least && s.Heading(end) == end-1 {
			end--
		}
		if end-like > least && s.Kept(like) {
			s.Offer(view.Alike{Lines: view.Span(like+1, end), Like: like})
		}
		like = end - 1
	}
}

// alikeEntries keeps the first and the last entry of each shape in a log, and counts the others.
func alikeEntries(s *stream) { s.countAlike(func([]int) bool { return true }) }

// alikeSteps does the same for other output, but there the values of a line are results or IDs. So lines
// go only if the first and the last tell the rest, or if the host would have hidden most of them anyway.
func alikeSteps(s *stream) {
	const leastRun, leastAfterFailure = 20, 100 // fewer may be a list of what failed
	if !s.room.mostlyHidden && !s.hasRunOfSteps(leastRun) {
		return
	}
	s.countAlike(func(lines []int) bool {
		for n := 1; n < len(lines) && !s.room.mostlyHidden; n++ {
			if !countsOn(s.Lines[lines[n-1]], s.Lines[lines[n]]) {
				return false
			}
		}
		return s.ExitCode == 0 || len(lines) >= leastAfterFailure
	})
}

// hasRunOfSteps reports whether so many lines count on from one just above them. It spares most output the work of shapes.
func (s *stream) hasRunOfSteps(least int) bool {
	for i := 2; i < len(s.Lines) && least > 0; i++ {
		if s.Free(i) && (countsOn(s.Lines[i-1], s.Lines[i]) || countsOn(s.Lines[i-2], s.Lines[i])) {
			least--
		}
	}
	return least == 0
}

// countsOn reports whether b is a with other numbers, each of which is one more than it
// was, or else a time, a duration or a part of a total.
func countsOn(a, b string) bool {
	changed := false
	for i, j := 0, 0; i < len(a) || j < len(b); {
		m, n := text.Digits(a[i:]), text.Digits(b[j:])
		switch {
		case m > 0 && n > 0:
			if a[i:i+m] != b[j:j+n] {
				was, _ := text.Size(a[i : i+m])
				now, _ := text.Size(b[j : j+n])
				if changed = true; now != was+1000 && !isIncidental(b, j, j+n) {
					return false
				}
			}
			i, j = i+m, j+n
		case i < len(a) && j < len(b) && a[i] == b[j]:
			i, j = i+1, j+1
		case text.IsAt(a, i, " "):
			i++
		case text.IsAt(b, j, " "):
			j++
		default:
			return false
		}
	}
	return changed
}

// isIncidental reports whether the digits line[from:to] are part of a time of day, a duration or a measure of progress.
func isIncidental(line string, from, to int) bool {
	after := strings.TrimPrefix(strings.TrimLeft(line[to:], "0123456789."), " ")
	switch after[:text.Letters(after)] {
	case "s", "ms", "sec", "seconds":
		return true
	}
	inClock := strings.Count(line[max(from-len("00:00:00."), 0):min(to+len(":00:00"), len(line))], ":") >= 2
	isFraction := strings.HasPrefix(line[to:], " of ") || text.IsAt(line, to, "%") && text.IsAt(line, to+1, "])")
	return inClock && (text.IsAt(line, to, ":") || text.IsAt(line, from-1, ":.,")) || isFraction
}

// countAlike offers to leave out all but the first and the last entry of each shape that passes the test.
func (s *stream) countAlike(test func(lines []int) bool) {
	const least = 4
	shapes, heads := s.Shapes(), make([]bool, len(s.Lines))
	var groups text.Groups[text.Hash, int]
	for i := 0; i < len(s.Lines); i = shapes.End(i) {
		for at := i; at < shapes.End(i); at++ {
			if above := s.Heading(at); above >= 0 && above < i {
				heads[above] = true
			}
		}
		if shapes.Of(i) != 0 && !slices.ContainsFunc(view.Span(i, shapes.End(i)), func(at int) bool { return !s.Free(at) }) {
			groups.Add(shapes.Of(i), i)
		}
	}
	for _, starts := range groups.Values {
		if len(starts) < least || !test(starts) {
			continue
		}
		first := s.Lines[starts[0]]
		if text.Comparing(first) && !shapes.Log {
			continue
		}
		// The values in trouble, or in what is rare, may be just what is looked for.
		alike := view.Alike{Like: starts[0], List: text.MentionsProblem(first) || len(starts)*rareAmong < len(s.Lines)}
		for _, start := range starts[1 : len(starts)-1] {
			if !slices.Contains(heads[start:shapes.End(start)], true) {
				alike.Lines = append(alike.Lines, view.Span(start, shapes.End(start))...)
			}
		}
		s.Offer(alike)
	}
}

// rareAmong is the lines of which one makes a kind of line rare.
const rareAmong = 100
