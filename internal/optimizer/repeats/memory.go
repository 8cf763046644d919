package repeats

import (
	"cmp"
	"math/bits"
	"slices"
)

// hash stands for a text, under a key, so that a journal cannot be searched for
// a guessed line. Zero is a line that the model does not have. The two lowest bits are flags.
type hash uint64

const (
	own    hash = 1 << iota // the agent wrote the line, and has not been shown it since
	marked                  // a marker stood for the line when it last came
	flags  = own | marked
)

func (h hash) is(other hash) bool { return h != 0 && h&^flags == other&^flags }

// maxLines bounds the memory of one source, and so the line numbers that are tracked.
const maxLines = 1 << 17

// memory is the latest text that the model has of one source, by line.
type memory []hash

// apply returns the memory after a record of its source. blank is the hash of an empty line.
func (m memory) apply(r record, blank hash) memory {
	lines := r.lines.unpack()
	switch r.kind {
	case seen:
		return m.see(r.at, lines)
	case seenToEnd:
		return m.see(r.at, lines)[:r.at+len(lines)]
	case edited:
		return m.edit(lines[:r.at], lines[r.at:], blank)
	case written:
		return lines
	default:
		return nil
	}
}

// see puts lines in the place of those with the same numbers, and of their own earlier version if they have moved.
func (m memory) see(at int, lines []hash) memory {
	runs := m.runs(at, lines)
	// What stood behind a marker is known only for as long as the text that it pointed to.
	known := make([]hash, len(lines))
	for _, r := range runs {
		copy(known[r.from:r.to], m[r.was:])
	}
	for i, line := range lines {
		if line&marked == 0 {
			known[i] = line
		} else {
			known[i] |= marked
		}
	}
	if len(runs) > 0 {
		first, last := runs[0], runs[len(runs)-1]
		clear(m[max(0, first.was-first.from):min(len(m), last.was+len(lines)-last.from)])
	}
	m = append(m, make(memory, max(0, at+len(lines)-len(m)))...)
	copy(m[at:], known)
	return m
}

// edit replaces the lines of one text by those of another. Either may start or
// end within a line. An edit that cannot be placed may have changed any line, so all is forgotten.
func (m memory) edit(old, updated []hash, blank hash) memory {
	at, ok := m.locate(old, blank)
	if !ok {
		return nil
	}
	first, last := m[at], m[at+len(old)-1]
	end := len(updated) - 1
	startsLine, endsLine := first.is(old[0]), last.is(old[len(old)-1])
	sameStart, sameEnd := old[0].is(updated[0]), old[len(old)-1].is(updated[end])
	if !endsLine {
		if updated[end] = 0; sameEnd {
			updated[end] = last
		}
	}
	if !startsLine {
		if updated[0] = 0; sameStart && end > 0 {
			updated[0] = first
		}
	}
	m = slices.Replace(m, at, at+len(old), updated...)
	m.unmark()
	return m
}

// leastEvidence is how many whole lines with text place an edit that starts or ends within a line.
const leastEvidence = 2

// locate finds the only place that fits the text which an edit replaced.
func (m memory) locate(old []hash, blank hash) (at int, ok bool) {
	fits := 0
	for i := 0; i+len(old) <= len(m); i++ {
		evidence, whole := 0, true
		for j, line := range old {
			switch same := m[i+j].is(line); {
			case same && !line.is(blank):
				evidence++
			case same:
			case j == 0 || j == len(old)-1:
				whole = whole && line.is(blank) // any line starts and ends with nothing
			default:
				evidence = -1
			}
			if evidence < 0 {
				break
			}
		}
		if whole && evidence > 0 {
			return i, true // a host refuses an edit whose text stands twice
		}
		if evidence >= leastEvidence {
			at, fits = i, fits+1
		}
	}
	return at, fits == 1
}

// unmark notes that the agent has gone on with its work, so that its next call is no request for what a marker stood for.
func (m memory) unmark() {
	for i := range m {
		m[i] &^= marked
	}
}

// asksAgain reports whether a marker stood for any of these lines when they last came.
func (m memory) asksAgain(at, count int) bool {
	return slices.ContainsFunc(m[min(at, len(m)):min(at+count, len(m))], func(h hash) bool { return h&marked != 0 })
}

// run is the new lines from one index up to another, which are those of the memory from the index was.
type run struct{ from, to, was int }

// runs matches new lines, which start at the index at, with the memory. The runs are in the same order in both.
func (m memory) runs(at int, lines []hash) []run {
	var found []run
	var places map[hash]int
	shift, covered := at, 0
	for i := 0; i+leastLines <= len(lines) && len(m) > 0; i++ {
		r := m.runFrom(lines, i, i+shift)
		if r.to-r.from < leastLines {
			if places == nil {
				places = m.places()
			}
			r = m.runFrom(lines, i, places[anchor(lines[i:])]-1)
		}
		if r.to-r.from < leastLines {
			continue
		}
		for r.from > covered && r.was > 0 && m[r.was-1].is(lines[r.from-1]) {
			r.from, r.was = r.from-1, r.was-1
		}
		found, shift, covered, i = append(found, r), r.was-r.from, r.to, r.to-1
	}
	return inOrder(found)
}

func (m memory) runFrom(lines []hash, from, was int) run {
	r := run{from, from, was}
	for ; was >= 0 && was < len(m) && r.to < len(lines) && m[was].is(lines[r.to]); was++ {
		r.to++
	}
	return r
}

// anchor stands for three lines in a row.
func anchor(lines []hash) hash {
	turned := func(i int) hash { return hash(bits.RotateLeft64(uint64(lines[i]&^flags), 21*i)) }
	return turned(0) ^ turned(1) ^ turned(2)
}

// places has the line number of each anchor, or -1 for one that stands twice and so places nothing.
func (m memory) places() map[hash]int {
	places := map[hash]int{}
	for i := 0; i+3 <= len(m); i++ {
		if m[i] == 0 {
			continue
		}
		if key := anchor(m[i:]); places[key] == 0 {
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
		if r.to-r.from >= leastLines {
			kept = slices.Insert(kept, i, r)
		}
	}
	return kept
}
