package fold

import (
	"slices"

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
// go only if the first and the last tell the rest, or if they are timed and the host would have hidden most of them.
func alikeSteps(s *stream) {
	const leastRun, leastAfterFailure = 20, 100 // fewer may be a list of what failed
	isLog := s.room.mostlyHidden && s.Shapes().Log
	if !isLog && !s.hasRunOfSteps(leastRun) {
		return
	}
	s.countAlike(func(lines []int) bool {
		for n := 1; n < len(lines) && !isLog; n++ {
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

// countsOn reports whether b is a with other numbers, each of which is one more than it was, or
// else a later time of day or a greater share of the work. Padding may differ only to keep the columns.
func countsOn(a, b string) bool {
	changed, padded := false, false
	for i, j := 0, 0; i < len(a) || j < len(b); {
		m, n := text.Digits(a[i:]), text.Digits(b[j:])
		switch {
		case m > 0 && n > 0:
			if endA, endB := text.ClockEnd(a, i+m), text.ClockEnd(b, j+n); endA > 0 && endB > 0 {
				if m, n = endA-i, endB-j; a[i:endA] > b[j:endB] {
					return false
				}
			} else if a[i:i+m] != b[j:j+n] {
				was, _ := text.Size(a[i : i+m])
				now, _ := text.Size(b[j : j+n])
				if now != was+1000 && (now < was || !text.HasAnyPrefix(b[j+n:], "%]", "%)")) {
					return false
				}
			}
			changed, i, j = changed || a[i:i+m] != b[j:j+n], i+m, j+n
		case i < len(a) && j < len(b) && a[i] == b[j]:
			if padded && a[i] != ' ' && i != j {
				return false
			}
			i, j = i+1, j+1
		case text.IsAt(a, i, " "):
			i, padded = i+1, true
		case text.IsAt(b, j, " "):
			j, padded = j+1, true
		default:
			return false
		}
	}
	return changed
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
