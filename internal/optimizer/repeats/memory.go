package repeats

import "slices"

// hash stands for a text, under a key, so that a journal cannot be searched for
// a guessed line. Zero is a line that the model does not have. The two lowest bits are flags.
type hash uint64

const (
	own    hash = 1 << iota // the agent wrote the line, and has not been shown it since
	marked                  // a marker stood for the line when it last came
	flags  = own | marked
)

func (h hash) is(other hash) bool { return h != 0 && h&^flags == other&^flags }

// memory is the latest text that the model has of one source.
//
// An edit is not applied to it. A marker points to text that stands in the model's
// context as it is, so the model need not work out what its edits did to the line numbers.
type memory struct {
	source source
	// lines is indexed by the line numbers that the model was given.
	lines []hash
	// edits has the new text of each edit, until that is seen in the file. Its lines have no numbers.
	edits [][]hash
	// lost has the text replaced by each edit that could not be found in lines.
	lost []replaced
	// latest is the lines that were seen last.
	latest run
	// sinceMarked counts the records, of any source, since the latest marker.
	sinceMarked int
}

// maxLost bounds the searches for replaced text in one result.
const maxLost = 32

func (m *memory) apply(r record) {
	// A relative path may be either of two files, and then means the later one.
	if len(m.lost) > maxLost || r.kind == forgotten || !r.mayBe(m.source) {
		*m = memory{source: r.source}
	}
	if r.path != 0 {
		m.source = r.source
	}
	lines := unpack(r.lines)
	switch r.kind {
	case seen, seenToEnd:
		m.see(r.at, lines)
		if r.kind == seenToEnd {
			m.lines = m.lines[:r.at+len(lines)]
		}
		if r.kind == seenToEnd && r.at == 0 {
			m.edits, m.lost = nil, nil
		}
	case edited:
		old, updated := lines[2:2+r.at], lines[2+r.at:]
		if !m.drop(old, updated) {
			m.lost = append(m.lost, replaced{sum: lines[0], size: int(lines[1] >> 32), index: int(uint32(lines[1])), lines: r.at})
		}
		m.edits = append(m.edits, updated)
		m.unmark()
	}
}

// see puts lines in the place of those with the same numbers, and of their own earlier version wherever that is.
func (m *memory) see(at int, lines []hash) {
	// What stood behind a marker is known only for as long as the text that it pointed to.
	known := make([]hash, len(lines))
	for _, text := range append(m.edits, m.lines) {
		runs := match(text, lines, at)
		for _, r := range runs {
			copy(known[r.from:r.to], text[r.was:])
		}
		clear(around(text, runs, len(lines)))
	}
	for i, line := range lines {
		if line&marked == 0 {
			known[i] = line
		} else if line&own == 0 {
			known[i], m.sinceMarked = known[i]|marked, 0
		}
	}
	m.lines = append(m.lines, make([]hash, max(0, at+len(lines)-len(m.lines)))...)
	copy(m.lines[at:], known)
	m.latest = run{from: at, to: at + len(lines)}
}

// drop forgets the lines that an edit replaced, so that they are shown if it is undone, and reports whether it
// found them. An edit may start and end within a line, so it is placed by the lines between that stand only once.
func (m *memory) drop(old, updated []hash) (found bool) {
	from, to := 0, len(old) // the lines that changed, or those next to an insertion
	for from+1 < min(len(old), len(updated)) && old[from].is(updated[from]) {
		from++
	}
	for grown := len(updated) - len(old); to-1 > from && to+grown > 0 && old[to-1].is(updated[to-1+grown]); {
		to--
	}
	inner := map[hash]int{}
	for j := 1; j < len(old)-1; j++ {
		inner[old[j]] = j
	}
	for _, text := range append(m.edits, m.lines) {
		places := map[int][]int{}
		for i, line := range text {
			if j := inner[line&^flags]; j > 0 {
				places[j] = append(places[j], i-j)
			}
		}
		found = false // in the end, whether it is among the numbered lines
		for _, at := range places {
			if len(at) == 1 {
				clear(text[min(max(0, at[0]+from), len(text)):min(max(0, at[0]+to), len(text))])
				found = true
			}
		}
	}
	return found
}

// unmark notes that the agent has gone on with its work, so that its next call is no request for what a marker stood for.
func (m *memory) unmark() {
	for i := range m.lines {
		m.lines[i] &^= marked
	}
}

// askingRecords is how soon after a marker any read of its lines is taken as a request for them.
const askingRecords = 6

// keepAskedFor marks the lines from the index at that are asked for because a marker stood for them.
// Where the call asks for just what the last one did, that is all of them. If other
// calls came between and the text has changed, the model is looking for the change instead.
func (m *memory) keepAskedFor(at int, lines []hash, stays []bool) {
	had := m.lines[min(at, len(m.lines)):min(at+len(stays), len(m.lines))]
	if m.sinceMarked > 0 && !slices.EqualFunc(had, lines[:len(had)], func(a, b hash) bool { return a&^flags == 0 || a.is(b) }) {
		return
	}
	again := m.latest == run{from: at, to: at + len(stays)} && slices.ContainsFunc(had, func(h hash) bool { return h&marked != 0 })
	for i := range stays {
		stays[i] = stays[i] || again || i < len(had) && had[i]&marked != 0 && m.sinceMarked <= askingRecords
	}
}

// replaced stands for the text that an edit replaced, by the fingerprint of its longest line.
type replaced struct {
	sum hash
	// size is that line's length, and index its place among the text's lines.
	size, index, lines int
}

// fingerprint is a rolling hash, by which a text can be found within a line. base is secret and odd.
func fingerprint(text string, base hash) (sum hash) {
	for i := range len(text) {
		sum = (sum + hash(text[i])) * base
	}
	return sum
}

// show marks the lines in which the text stands, as it does once the edit is undone.
func (r replaced) show(lines []string, base hash, stays []bool) {
	weight := hash(1)
	for range r.size {
		weight *= base
	}
	for n, line := range lines {
		if len(line) < r.size {
			continue
		}
		sum := fingerprint(line[:r.size], base)
		for i := r.size; i < len(line) && sum != r.sum; i++ {
			sum = (sum - weight*hash(line[i-r.size]) + hash(line[i])) * base
		}
		for i := max(0, n-r.index-contextLines); sum == r.sum && i < min(len(lines), n-r.index+r.lines+contextLines); i++ {
			stays[i] = true
		}
	}
}
