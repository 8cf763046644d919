package logs

import "token-optimizer/internal/fold/text"

func (c *collapser) severityOf(line *text.Line) text.Severity {
	switch {
	case line.Role == text.Note:
		return text.Calm
	case c.reading.badStatus || !c.Stamped && isAssertion(line.Text):
		return text.Error
	case c.Records || c.Sides && isSide(line.Text):
		return max(text.Warning, text.SeverityOf(line.Text))
	}
	return text.SeverityOf(line.Text)
}

// isSide tells a changed line of a diff from a ruler or a heading such as "--- PASS".
func isSide(line string) bool {
	line = text.Unindent(line)
	return len(line) > 1 && text.HasAnyPrefix(line, "+", "-") && line[1] != line[0]
}

func isAssertion(line string) bool {
	line = text.Unindent(line)
	return text.HasAnyPrefix(line,
		"E ", "Expected", "expected", "Actual", "actual", "Received:", "got:", "want:", "left:", "right:")
}

func (c *collapser) addAlarming(r *lazyRecord, severity text.Severity) {
	k := c.kinds[c.reading.shape]
	if k == nil {
		if len(c.kinds) >= maxKinds*int(severity) {
			c.addLoose(r)
			return
		}
		k = &kind{}
		c.kinds[c.reading.shape] = k
	}
	r.kind = k
	k.span.Add(r.line.Span)
	k.last = r.record
	last, known := c.variants[c.reading.exact]
	if last != nil {
		*last = r.record
	}
	if !c.isNewVariant(k, c.reading.exact) {
		if !known {
			c.list(k, r.line.Text)
		}
		return
	}
	c.show(r)
	if k.first != nil {
		return
	}
	k.first = r.get()
	if severity == text.Error && c.contexts < maxContexts {
		c.contexts++
		c.showRecent(c.Context + 1)
		c.showNext = max(c.showNext, c.Context+1)
	}
}

// isNewVariant reports whether a member of k is one to show, and if so remembers it.
func (c *collapser) isNewVariant(k *kind, exact text.Hash) bool {
	_, known := c.variants[exact]
	isFull := k.variants >= c.Variants || len(c.variants) >= maxVariants
	if k.variants > 0 && (known || isFull) {
		return false
	}
	k.variants++
	c.variants[exact] = &record{}
	return true
}

// list notes what differs in a line that is not shown, while there is room.
func (c *collapser) list(k *kind, line string) {
	if k.unlisted = c.Listed <= 0; k.unlisted {
		return
	}
	values := differences(k.first.line.Text, line)
	k.values = append(k.values, values)
	c.Listed -= len(values) + len(valueSeparator)
	c.variants[c.reading.exact] = nil
}
