package rules

import (
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/fold/pattern"
	"token-optimizer/internal/fold/text"
)

// maxBlock is how many lines ahead the end of a block may be.
const maxBlock = 500

// Filter is the compiled rules for one command. It is not safe for concurrent use.
type Filter struct {
	// Kind is that of the first rule that has one.
	Kind string
	// Specific is set if a rule fits that is not one for every command.
	Specific bool

	cuts   []*cut
	fields []string
}

// cut is a compiled drop.
type cut struct {
	*drop
	keep, lines, while, end, ifNext, unlessNext *pattern.Matcher
}

// add compiles r into the filter, or skips it if a pattern is broken.
func (f *Filter) add(r *rule, failed bool) {
	var broken error
	compile := func(patterns []string) *pattern.Matcher {
		matcher, err := pattern.Compile(patterns...)
		broken = errors.Join(broken, err)
		return matcher
	}
	keep := compile(r.Keep)
	var cuts []*cut
	for i := range r.Drops {
		d := &r.Drops[i]
		if d.Only == "" || failed == (d.Only == "failure") {
			cuts = append(cuts, &cut{
				drop: d, keep: keep, lines: compile(d.Lines), while: compile(d.While),
				end: compile(slices.Concat(d.Until, d.Before)), ifNext: compile(d.IfNext), unlessNext: compile(d.UnlessNext),
			})
		}
	}
	if broken != nil {
		return
	}
	f.cuts = append(f.cuts, cuts...)
	if r.JSONField != "" {
		f.fields = append(f.fields, r.JSONField)
	}
	if f.Kind == "" {
		f.Kind = r.Kind
	}
	f.Specific = f.Specific || !r.general()
}

// unwrap replaces a JSON object by the text of the field that a rule names.
func (f *Filter) unwrap(line *text.Line) {
	if len(f.fields) == 0 || !strings.HasPrefix(line.Text, "{") || !strings.HasSuffix(line.Text, "}") {
		return
	}
	for _, field := range f.fields {
		if value := gjson.Get(line.Text, field); value.Type == gjson.String {
			line.Text = strings.TrimRight(value.Str, "\n")
			return
		}
	}
}

// Run is a filter at work on one stream.
type Run struct {
	filter  *Filter
	source  text.Scanner
	thrifty bool // lines that are shorter than their mark stay

	block    *cut  // the drop whose block is open
	blockEnd int32 // its last line, unless it goes by while
	endless  map[*cut]int32
	tallies  []*tally
	local    tally // the open run of a drop that is marked in place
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
	return &Run{filter: f, source: source, thrifty: true, endless: map[*cut]int32{}}
}

// Lines yields the lines that stay, and the marks that stand in place. It can
// be ranged over once.
func (r *Run) Lines() iter.Seq[text.Line] {
	return func(yield func(text.Line) bool) {
		var line text.Line
		for r.next(&r.source, &line) {
			c := r.judge(&line)
			if r.local.size > 0 && (c == nil || c.Label != r.local.label) && !r.closeLocal(yield) {
				return
			}
			switch {
			case c == nil:
				if !yield(line) {
					return
				}
			case c.InPlace:
				r.local.label = c.Label
				r.local.add(&line)
			default:
				r.tallyFor(c.Label).add(&line)
			}
		}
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
		if c.lines.Match(line.Text) && r.nextAllows(c) && r.open(c, line.First) {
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
