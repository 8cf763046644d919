package rules

import (
	"iter"

	"token-optimizer/internal/fold/text"
)

// maxBlock is how many lines ahead the end of a block may be.
const maxBlock = 500

// Run is a filter at work on one stream.
type Run struct {
	filter  *Filter
	source  text.Scanner
	thrifty bool // lines stay that are shorter than their mark, or that others need

	block    *cut  // the drop whose block is open
	blockEnd int32 // its last line, unless it goes by while
	endless  map[*cut]int32
	tallies  []*tally
	local    tally // the open run of a drop that is marked in place

	above   []dropped       // the lines that the next one may stand under
	printed map[string]bool // the tests that printed something, and have had no verdict
	alarmed bool            // a command that succeeded spoke of an error since its last verdict
}

// dropped is a line that a drop took.
type dropped struct {
	line  text.Line
	label string
}

// tally counts the lines dropped under one label.
type tally struct {
	label string
	span  text.Span
	size  int
	few   []text.Line // the lines themselves, while a mark would not pay
}

func (t *tally) add(line *text.Line) {
	t.span.Add(line.Span)
	t.size += len(line.Text) + 1
	if !t.pays() {
		t.few = append(t.few, *line)
	}
}

func (t *tally) pays() bool {
	return t.size > len(t.label)+len("[… 10 lines among 100-200: ]")
}

// Start begins filtering a stream.
func (f *Filter) Start(source text.Scanner) *Run {
	return &Run{filter: f, source: source, thrifty: true, endless: map[*cut]int32{}, printed: map[string]bool{}}
}

// Lines yields the lines that stay, and the marks that stand in place. It can
// be ranged over once.
func (r *Run) Lines() iter.Seq[text.Line] {
	return func(yield func(text.Line) bool) {
		var line text.Line
		for r.next(&r.source, &line) {
			c := r.judge(&line)
			if r.thrifty {
				c = r.unlessVerdict(c, line.Text)
			}
			r.leave(line.Text)
			goesOn := c != nil && c.Label == r.local.label
			if r.local.size > 0 && !goesOn && !r.closeLocal(yield) {
				return
			}
			switch {
			case c == nil:
				if !r.restoreHeadings(yield) || !yield(line) {
					return
				}
			case c.InPlace:
				r.local.label = c.Label
				r.local.add(&line)
			default:
				r.above = append(r.above, dropped{line: line, label: c.Label})
			}
		}
		r.leave("")
		r.closeLocal(yield)
	}
}

// Rest returns what Lines held back: one mark for each label, or its lines
// where they are the shorter. Each belongs where its span starts.
func (r *Run) Rest() []text.Line {
	var lines []text.Line
	for _, t := range r.tallies {
		lines = append(lines, r.settle(t)...)
	}
	return lines
}

func (r *Run) settle(t *tally) []text.Line {
	if t.size == 0 || r.thrifty && !t.pays() {
		return t.few
	}
	return []text.Line{t.span.Mark(t.label)}
}

func (r *Run) closeLocal(yield func(text.Line) bool) bool {
	lines := r.settle(&r.local)
	r.local = tally{}
	for _, line := range lines {
		if !yield(line) {
			return false
		}
	}
	return true
}

func (r *Run) tallyFor(label string) *tally {
	for _, t := range r.tallies {
		if t.label == label {
			return t
		}
	}
	r.tallies = append(r.tallies, &tally{label: label})
	return r.tallies[len(r.tallies)-1]
}

func (r *Run) next(source *text.Scanner, line *text.Line) bool {
	if !source.Next(line) {
		return false
	}
	r.filter.unwrap(line)
	return true
}

// judge returns the drop that takes the line, or nil if it stays.
func (r *Run) judge(line *text.Line) *cut {
	if c := r.block; c != nil {
		switch {
		case line.First <= r.blockEnd && text.Alarming(line.Text):
			return nil
		case line.First <= r.blockEnd || c.while.Match(line.Text):
			return c.unlessKept(line)
		}
		r.block = nil
	}
	for _, c := range r.filter.cuts {
		if !c.lines.Match(line.Text) {
			continue
		}
		if !r.nextAllows(c) {
			r.notePrinting(c, line.Text)
			continue
		}
		if r.open(c, line.First) {
			if c.unlessKept(line) == nil {
				r.block = nil
				return nil
			}
			return c
		}
	}
	return nil
}

func (c *cut) unlessKept(line *text.Line) *cut {
	if c.keep.Match(line.Text) {
		line.Role = text.Pinned
		return nil
	}
	return c
}

// nextAllows applies the conditions that c sets on the following line.
func (r *Run) nextAllows(c *cut) bool {
	if c.ifNext == nil && c.unlessNext == nil {
		return true
	}
	ahead := r.source
	var line text.Line
	if !r.next(&ahead, &line) {
		return c.ifNext == nil
	}
	return (c.ifNext == nil || c.ifNext.Match(line.Text)) && !c.unlessNext.Match(line.Text)
}

// open starts the block of c at the given line. It reports false if the block
// needs an end and has none in reach.
func (r *Run) open(c *cut, start int32) bool {
	if c.end == nil {
		if c.while != nil {
			r.block, r.blockEnd = c, 0
		}
		return true
	}
	// Lines already searched in vain start no block, which keeps the time linear.
	if start < r.endless[c] {
		return false
	}
	ahead := r.source
	var line text.Line
	for n := 0; n < maxBlock && r.next(&ahead, &line); n++ {
		if c.end.Match(line.Text) {
			r.block, r.blockEnd = c, line.First
			if len(c.Before) > 0 {
				r.blockEnd--
			}
			return true
		}
	}
	r.endless[c] = start + maxBlock
	return false
}
