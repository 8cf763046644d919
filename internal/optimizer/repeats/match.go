package repeats

import (
	"cmp"
	"math/bits"
	"slices"
)

// run is the new lines from one index up to another, which are those of an earlier text from the index was.
type run struct{ from, to, was int }

// anchorLines is how many lines in a row show where some new lines stood in the earlier text.
const anchorLines = 3

// match finds the runs that new lines share with an earlier text, in the same order in both. They are
// first looked for at the index at. A few lines in common, as any two functions may have, are no match.
func match(earlier, lines []hash, at int) []run {
	var found []run
	var places map[hash]int
	runFrom := func(from, was int) run {
		r := run{from, from, was}
		for ; was >= 0 && was < len(earlier) && r.to < len(lines) && earlier[was].is(lines[r.to]); was++ {
			r.to++
		}
		return r
	}
	shift, covered := at, 0
	for i := 0; i+anchorLines <= len(lines) && len(earlier) > 0; i++ {
		r := runFrom(i, i+shift)
		if r.to-r.from < anchorLines {
			if places == nil {
				places = anchors(earlier)
			}
			if r = runFrom(i, places[anchor(lines[i:])]-1); r.to-r.from < anchorLines {
				continue
			}
		}
		for r.from > covered && r.was > 0 && earlier[r.was-1].is(lines[r.from-1]) {
			r.from, r.was = r.from-1, r.was-1
		}
		found, shift, covered, i = append(found, r), r.was-r.from, r.to, r.to-1
	}
	found = inOrder(found)
	shared, known := 0, 0
	for _, r := range found {
		shared += r.to - r.from
	}
	for _, line := range around(earlier, found, len(lines)) {
		if line&^flags != 0 {
			known++
		}
	}
	if shared*3 < known {
		return nil
	}
	return found
}

// around returns the part of an earlier text whose place is taken by count lines that have these runs.
func around(earlier []hash, runs []run, count int) []hash {
	if len(runs) == 0 {
		return nil
	}
	first, last := runs[0], runs[len(runs)-1]
	return earlier[max(0, first.was-first.from):min(len(earlier), last.was+count-last.from)]
}

func anchor(lines []hash) (sum hash) {
	for i, line := range lines[:anchorLines] {
		sum ^= hash(bits.RotateLeft64(uint64(line&^flags), 21*i))
	}
	return sum
}

// anchors has the line number of each anchor, or -1 for one that stands twice and so places nothing.
func anchors(text []hash) map[hash]int {
	places := map[hash]int{}
	for i := 0; i+anchorLines <= len(text); i++ {
		if text[i] == 0 {
			continue
		}
		if key := anchor(text[i:]); places[key] == 0 {
			places[key] = i + 1
		} else {
			places[key] = -1
		}
	}
	return places
}

// inOrder drops each run that crosses a longer one, so that a block which was moved or copied is shown.
func inOrder(runs []run) []run {
	slices.SortStableFunc(runs, func(a, b run) int { return cmp.Compare(b.to-b.from, a.to-a.from) })
	var kept []run
	for _, r := range runs {
		i, _ := slices.BinarySearchFunc(kept, r, func(a, b run) int { return cmp.Compare(a.from, b.from) })
		if i > 0 {
			before := kept[i-1]
			overlap := max(0, before.was+before.to-before.from-r.was)
			r.from, r.was = r.from+overlap, r.was+overlap
		}
		if i < len(kept) {
			r.to = min(r.to, r.from+kept[i].was-r.was)
		}
		if r.to-r.from >= anchorLines {
			kept = slices.Insert(kept, i, r)
		}
	}
	return kept
}
