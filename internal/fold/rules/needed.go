package rules

import (
	"strings"

	"token-optimizer/internal/fold/text"
)

// Whatever a rule says, a line stays if one that stays would be misread without it.

// leave counts the dropped lines that the next line does not stand under.
func (r *Run) leave(next string) {
	for len(r.above) > 0 {
		last := &r.above[len(r.above)-1]
		if r.thrifty && text.StandsUnder(next, last.line.Text) {
			return
		}
		r.tallyFor(last.label).add(&last.line)
		r.above = r.above[:len(r.above)-1]
	}
}

// restoreHeadings yields the dropped lines that a line which stays stands under.
func (r *Run) restoreHeadings(yield func(text.Line) bool) bool {
	headings := r.above
	r.above = r.above[:0]
	for _, heading := range headings {
		if !yield(heading.line) {
			return false
		}
	}
	return true
}

// notePrinting remembers a test whose announcement stays because its output follows.
func (r *Run) notePrinting(c *cut, announcement string) {
	if c.ofTests && c.ifNext != nil {
		r.printed[announcement[strings.LastIndexByte(announcement, ' ')+1:]] = true
	}
}

// unlessVerdict returns c, or nil if the line is the verdict on what a test
// printed. Without it, a test that passed would read as one that failed.
func (r *Run) unlessVerdict(c *cut, line string) *cut {
	if c == nil {
		passed := !r.filter.failed && r.filter.Kind == "tests"
		r.alarmed = r.alarmed || passed && text.ReadsAsFault(line)
		return nil
	}
	isVerdict := c.ofTests && c.ifNext == nil && !strings.HasPrefix(line, "{")
	if !isVerdict || !r.alarmed && len(r.printed) == 0 {
		return c
	}
	owed := r.alarmed
	for word := range strings.FieldsSeq(line) {
		owed = owed || r.printed[word]
		delete(r.printed, word)
	}
	if r.alarmed = false; owed {
		return nil
	}
	return c
}
