package logs

import (
	"cmp"
	"slices"

	"token-optimizer/internal/fold/text"
)

// How many values a position may take before its values stop being news.
const (
	maxNumbers  = 24 // numbers and IDs
	maxStates   = 8  // whole lines
	someNumbers = 8
	fewNumbers  = 4 // up to here even the common ones are shown
)

// What makes a number rare, or far from the rest.
const (
	rareAmongSome  = 20  // it is in one of so many lines
	rareAmongMany  = 5   // it has one part in so many of an even share
	outlierRatio   = 10  // times the mean
	worthMeasuring = 2.5 // times the mean so far
)

// family is lines with the same number of words, most of them the same. It is
// a cluster of the Drain algorithm that also remembers what each position held.
type family struct {
	first     *record
	last      record
	states    map[text.Hash]record // the last of each distinct line, times aside; nil once there are too many
	span      text.Span
	positions []position
	countedBy int // the position whose values split the family's count, or -1
}

type position struct {
	shape    text.Hash // of the family's first line
	usual    *value    // of that line, to spare a look-up
	numeric  bool
	words    map[text.Hash]*value // nil once there are too many
	numbers  []number
	tooMany  bool // numbers
	sum      float32
	measured int
	largest  [3]outlier
	dips     int        // sizes under a tenth of the mean so far
	smallest [3]*record // the first of them
}

// value is a word seen at a position, with the first and last lines that had it.
type value struct {
	last    record
	example *record
	span    text.Span
}

type number struct {
	exact   text.Hash
	count   int32
	example *record
	last    record
}

type outlier struct {
	size    float32
	example *record
}

func newFamily(first *record, words []word) *family {
	f := &family{first: first, states: map[text.Hash]record{}, positions: make([]position, len(words))}
	for i, w := range words {
		f.positions[i] = position{shape: w.shape, numeric: w.numbers > 0, words: map[text.Hash]*value{}}
	}
	return f
}

// likeness returns how many words without digits the line shares with the
// family, or 0 if that is under half of them.
func (f *family) likeness(words []word) int {
	same, different := 0, 0
	for i := range words {
		switch p := &f.positions[i]; {
		case p.shape != words[i].shape:
			if different++; different > len(words)/2 {
				return 0
			}
		case !p.numeric:
			same++
		}
	}
	if different > same {
		return 0
	}
	return same + 1
}

// learnWords notes the words of a new shape of line, and appends their values.
func (f *family) learnWords(values []*value, r *lazyRecord, words []word, most int) []*value {
	for i := range words {
		p := &f.positions[i]
		if p.words == nil {
			continue
		}
		v := p.usual
		if v == nil || words[i].shape != p.shape {
			v = p.words[words[i].shape]
		}
		if v == nil {
			if len(p.words) >= most {
				p.words = nil
				continue
			}
			v = &value{example: r.get()}
			p.words[words[i].shape] = v
			p.usual = cmp.Or(p.usual, v)
		}
		values = append(values, v)
	}
	return values
}

// learnState notes the latest line of a family that only ever says a few things, as a link's up and down.
func (f *family) learnState(r *lazyRecord, exact text.Hash) {
	if f.states == nil {
		return
	}
	if f.states[exact] = r.record; len(f.states) > maxStates {
		f.states = nil
	}
}

func (f *family) learnNumbers(r *lazyRecord, words []word) {
	for i := range words {
		w := &words[i]
		if w.numbers == 0 || w.clock {
			continue
		}
		p := &f.positions[i]
		if !p.tooMany {
			p.countNumber(r, w)
		}
		if w.numbers == 1 {
			p.measure(r, w.number)
		}
	}
}

func (p *position) countNumber(r *lazyRecord, w *word) {
	for i := range p.numbers {
		if p.numbers[i].exact == w.exact {
			p.numbers[i].count++
			p.numbers[i].last = r.record
			return
		}
	}
	if p.tooMany = len(p.numbers) == maxNumbers; p.tooMany {
		p.numbers = nil
		return
	}
	p.numbers = append(p.numbers, number{exact: w.exact, count: 1, example: r.get()})
}

// measure keeps the largest sizes, and those far below the rest. One that is near
// the mean so far can be passed over, which spares the work on a rising counter.
func (p *position) measure(r *lazyRecord, size float32) {
	last := len(p.largest) - 1
	if size > p.largest[last].size && size*float32(p.measured) >= worthMeasuring*p.sum {
		at := slices.IndexFunc(p.largest[:], func(n outlier) bool { return size > n.size })
		copy(p.largest[at+1:], p.largest[at:])
		p.largest[at] = outlier{size: size, example: r.get()}
	}
	if max(size, 1)*outlierRatio*float32(p.measured) < p.sum {
		if p.dips < len(p.smallest) {
			p.smallest[p.dips] = r.get()
		}
		p.dips++
	}
	p.sum += size
	p.measured++
}

// examples returns the lines that stand for the family: the first and last
// with each word and each rare number, and each outlier.
func (f *family) examples() []*record {
	examples := []*record{f.first, &f.last}
	for _, state := range f.states {
		examples = append(examples, &state)
	}
	f.countedBy = -1
	for i := range f.positions {
		p := &f.positions[i]
		if f.countedBy < 0 && len(p.words) > 1 {
			f.countedBy = i
		}
		for _, v := range p.words {
			examples = append(examples, v.example, &v.last)
		}
		for at := range p.numbers {
			if n := &p.numbers[at]; p.isNews(n, f.span.Count) {
				examples = append(examples, n.example, &n.last)
			}
		}
		examples = append(examples, p.outliers()...)
	}
	return examples
}

// isNews reports whether a number is worth an example among so many lines.
func (p *position) isNews(n *number, lines int32) bool {
	switch values := len(p.numbers); {
	case values <= fewNumbers:
		return true
	case values <= someNumbers:
		return n.count <= max(lines/rareAmongSome, 1)
	default:
		return int(n.count)*values*rareAmongMany <= int(lines)
	}
}

func (p *position) outliers() []*record {
	var found []*record
	if p.dips <= len(p.smallest) {
		found = append(found, p.smallest[:p.dips]...)
	}
	rest, count := p.sum, p.measured
	for _, n := range p.largest {
		rest, count = rest-n.size, count-1
	}
	for _, n := range p.largest {
		if n.example != nil && count > 0 && n.size > outlierRatio*max(rest/float32(count), 1) {
			found = append(found, n.example)
		}
	}
	return found
}

// tally returns the count that a line of the family went into, and the line that leads it.
func (f *family) tally(words []word) (*text.Span, *record) {
	if f.countedBy < 0 {
		return &f.span, f.first
	}
	v := f.positions[f.countedBy].words[words[f.countedBy].shape]
	return &v.span, v.example
}
