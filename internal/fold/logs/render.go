package logs

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
)

// gather returns the lines to show, in order, each once and with its headings.
func (c *collapser) gather() []*record {
	for _, s := range c.shapes {
		s.flush()
	}
	shown := c.shown
	for _, f := range c.families {
		shown = append(shown, f.examples()...)
	}
	for _, k := range c.kinds {
		shown = append(shown, &k.last)
	}
	shown = slices.AppendSeq(shown, maps.Values(c.variants))
	byOrder := map[int]*record{}
	for _, r := range shown {
		// The first record of a line is the one with its block. A last line that never came has no order.
		for ; r != nil && r.order > 0 && byOrder[r.order] == nil; r = r.under {
			byOrder[r.order] = r
		}
	}
	return slices.SortedFunc(maps.Values(byOrder), func(a, b *record) int { return cmp.Compare(a.order, b.order) })
}

// render puts the shown lines in order, each with its block and its marks.
func (c *collapser) render() []text.Line {
	shown := c.gather()
	// A line that is shown comes off the count that it went into.
	tallies := map[int]*text.Span{}
	for _, r := range shown {
		span, leader := c.tallyOf(r)
		span.Count -= r.line.Count
		if leader != nil {
			tallies[leader.order] = span
		}
	}
	repeats := map[int]text.Span{}
	for _, k := range c.blocks {
		repeats[k.first.order] = k.span
	}

	var out []text.Line
	for _, r := range shown {
		out = append(out, r.line)
		if span := tallies[r.order]; span != nil && span.Count > 0 {
			out = append(out, span.Mark("like the line above"))
			out = append(out, r.kind.listing(r.line.Span)...)
		}
		out = append(out, r.block...)
		if span := repeats[r.order]; span.Count > 0 {
			out = append(out, span.Mark("blocks like the one above"))
		}
	}
	if rest := c.loose.span; rest.Count > 0 {
		out = slices.Insert(out, max(len(out)-c.Tail, 0), rest.RangedMark("of many kinds"))
	}
	return out
}

const (
	valueSeparator = "; "
	valuesPerLine  = 25
)

// listing returns the lines that list the values of k, which may be nil. They stand at first.
func (k *kind) listing(first text.Span) (lines []text.Line) {
	if k == nil {
		return nil
	}
	for values := range slices.Chunk(k.values, valuesPerLine) {
		lines = append(lines, first.Heading("[among them: "+strings.Join(values, valueSeparator)+"]"))
	}
	if k.unlisted && len(lines) > 0 {
		lines = append(lines, first.Heading("[and other values]"))
	}
	return lines
}

// differences returns the words of line that example does not have in their
// place, apart from times. A bare number comes with the word that names it.
func differences(example, line string) string {
	split := func(s string) []string {
		return strings.FieldsFunc(s, func(r rune) bool { return r < 0x80 && classOf(byte(r)) == separator })
	}
	usual, words := split(example), split(line)
	var differing []string
	named := -1 // the last word that was taken
	for i, word := range words {
		isFraction := i > 0 && isClock(words[i-1]) && text.IsNumber(word)
		isUsual := i < len(usual) && word == usual[i]
		if isUsual || isClock(word) || isFraction {
			continue
		}
		if text.IsDigit(word[0]) && named < i-1 && !isClock(words[i-1]) {
			differing = append(differing, words[i-1])
		}
		differing, named = append(differing, word), i
	}
	return strings.Join(differing, " ")
}

func (c *collapser) tallyOf(r *record) (span *text.Span, leader *record) {
	if r.family == nil {
		return &r.kind.span, r.kind.first
	}
	c.reading.read(r.line.Text)
	return r.family.tally(c.reading.words)
}
