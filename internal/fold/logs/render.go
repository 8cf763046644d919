package logs

import (
	"cmp"
	"slices"

	"token-optimizer/internal/fold/text"
)

// render puts the shown lines in order, each with its block and its marks.
func (c *collapser) render() []text.Line {
	for _, s := range c.shapes {
		s.flush()
	}
	for _, f := range c.families {
		c.shown = append(c.shown, f.examples()...)
	}
	slices.SortFunc(c.shown, func(a, b *record) int { return cmp.Compare(a.order, b.order) })
	c.shown = slices.Compact(c.shown)

	// A line that is shown comes off the count that it went into.
	tallies := map[*record]*text.Span{}
	for _, r := range c.shown {
		span, leader := c.tallyOf(r)
		span.Count -= r.line.Count
		if leader != nil {
			tallies[leader] = span
		}
	}
	repeats := map[*record]text.Span{}
	for _, k := range c.blocks {
		repeats[k.first] = k.span
	}

	var out []text.Line
	for _, r := range c.shown {
		out = append(out, r.line)
		if span := tallies[r]; span != nil && span.Count > 0 {
			out = append(out, span.Mark("like the line above"))
		}
		out = append(out, r.block...)
		if span := repeats[r]; span.Count > 0 {
			out = append(out, span.Mark("blocks like the one above"))
		}
	}
	if rest := c.loose.span; rest.Count > 0 {
		out = slices.Insert(out, max(len(out)-c.Tail, 0), rest.RangedMark("of many kinds"))
	}
	return out
}

func (c *collapser) tallyOf(r *record) (span *text.Span, leader *record) {
	if r.family == nil {
		return &r.kind.span, r.kind.first
	}
	c.reading.read(r.line.Text)
	return r.family.tally(c.reading.words)
}
