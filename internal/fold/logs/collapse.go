// Package logs collapses near-repeats: for each shape of line it keeps the
// first, the last and a count. What is rare stays: a line with a word, level or status
// that its like did not have, a number far from the rest, and each distinct
// error with the block below it. A changed timestamp is never news.
//
// It reads its input once, in bounded memory.
package logs

import (
	"iter"

	"token-optimizer/internal/fold/text"
)

// Options say how hard to collapse.
type Options struct {
	// Stamped means that entries start with a timestamp, so that a line
	// without one belongs to the entry above.
	Stamped bool
	// PathsVary means that paths deep in the same folder are alike, as IDs are.
	PathsVary bool
	// Sides means that lines which start with + or - may be the sides of an
	// assertion, so that their numbers are not noise.
	Sides bool
	// Words is how many different words a position may hold before it counts
	// as a variable, such as a user's name.
	Words int
	// Variants is how many errors of one shape are shown, where they differ in
	// more than their timestamps.
	Variants int
	// Listed is the bytes that may go to listing what differs in the errors past those.
	Listed int
	// Records means that every line is a result, and is treated as an error is.
	Records bool
	// Head and Tail are the lines kept at each end, and Context those kept on
	// each side of a new kind of error.
	Head, Tail, Context int
}

// Bounds on memory. Lines past them are still counted.
const (
	maxShapes    = 4096
	maxFamilies  = 1000
	maxRivals    = 12 // families that a new shape is compared with
	maxExamples  = 5000
	maxKinds     = 1000 // of warning; twice as many of error
	maxVariants  = 2000
	maxBlocks    = 300
	maxBlockSize = 150
	maxInBlocks  = 10000 // lines of all the blocks that are shown
	maxLoose     = 1000
	maxRecent    = 32 // and so the most that Tail and Context can be
	maxContexts  = 50
)

// record is a line that may be shown.
type record struct {
	line   text.Line
	order  int
	family *family // that counted it, or else
	kind   *kind
	block  []text.Line
	under  *record // its nearest heading
}

// lazyRecord is the line being read. Few lines need a record that outlives them.
type lazyRecord struct {
	record
	kept *record
}

func (r *lazyRecord) get() *record {
	if r.kept == nil {
		kept := r.record
		r.kept = &kept
	}
	return r.kept
}

// shape is lines that differ only in numbers and IDs.
type shape struct {
	severity text.Severity
	family   *family
	values   []*value
	span     text.Span // not yet passed on to values
	last     record
}

// kind is errors, or blocks, of one shape.
type kind struct {
	first    *record
	span     text.Span
	variants int
	last     record
	values   []string // what differs in the variants that are not shown
	unlisted bool     // there are more
}

type rivalry struct {
	words int
	lead  text.Hash
}

type collapser struct {
	Options
	reading  reading
	shapes   map[text.Hash]*shape
	last     *shape // of the last line, if it is in shapes
	spare    shape  // for lines whose shape is not remembered
	rivals   map[rivalry][]*family
	families []*family
	examples int

	kinds, blocks map[text.Hash]*kind
	variants      map[text.Hash]*record // the last line of each that is shown, else nil
	loose         kind                  // lines with no family

	outline text.Outline
	path    []*record // the headings of the last line
	placed  int       // the order of the last line that was not blank

	recent   *[maxRecent]lazyRecord // a ring of the last lines
	count    int
	shown    []*record
	inBlocks int
	contexts int
	showNext int // how many coming lines are context

	open      []text.Line // the block below the last line
	openExact text.Hash
	openShape text.Hash
	afterErr  bool
}

// Collapse returns the lines that stay, the first of each common shape followed by its count.
func Collapse(lines iter.Seq[text.Line], opt Options) []text.Line {
	c := newCollapser(opt)
	previous := "\n"
	for line := range lines {
		if line.Text != previous {
			c.reading.read(line.Text)
			previous, c.last = line.Text, nil
		}
		if c.continuesEntry(&line) {
			if text.Blank(line.Text) {
				c.outline.Place(&line) // what follows opens a paragraph
			}
			c.open = append(c.open, line)
			c.openExact = c.openExact.With(uint64(c.reading.exact))
			c.openShape = c.openShape.With(uint64(c.reading.shape))
			continue
		}
		c.closeBlock()
		c.add(&line)
	}
	c.closeBlock()
	c.showRecent(c.Tail)
	return c.render()
}

func newCollapser(opt Options) *collapser {
	return &collapser{
		Options: opt, reading: reading{pathsVary: opt.PathsVary},
		shapes: map[text.Hash]*shape{}, rivals: map[rivalry][]*family{},
		kinds: map[text.Hash]*kind{}, blocks: map[text.Hash]*kind{}, variants: map[text.Hash]*record{},
		recent: new([maxRecent]lazyRecord), showNext: opt.Head,
	}
}

// Kinds returns a hash for each line that is the same for events of one kind:
// those of one severity that have most of their words in common.
func Kinds(lines []text.Line) []text.Hash {
	c := newCollapser(Options{})
	kinds := make([]text.Hash, len(lines))
	for i, line := range lines {
		c.reading.read(line.Text)
		var s shape
		c.join(&s, &lazyRecord{record: record{order: i}})
		if kinds[i] = c.reading.shape; s.family != nil {
			kinds[i] = text.EmptyHash.With(uint64(s.family.first.order)).With(uint64(text.SeverityOf(line.Text)))
		}
	}
	return kinds
}

func (c *collapser) continuesEntry(line *text.Line) bool {
	isFull := len(c.open) == maxBlockSize || len(c.blocks) >= maxBlocks || c.inBlocks >= maxInBlocks
	if c.count == 0 || isFull {
		return false
	}
	if c.Stamped {
		return !c.reading.stamped
	}
	return c.afterErr && (text.Indent(line.Text) > text.Indent(c.back(0).line.Text) || line.Text == "")
}

// back returns the line read n lines before the last.
func (c *collapser) back(n int) *lazyRecord { return &c.recent[uint(c.count-1-n)%maxRecent] }

func (c *collapser) show(r *lazyRecord) { c.shown = append(c.shown, r.get()) }

func (c *collapser) showRecent(n int) {
	for i := range min(n, c.count, maxRecent) {
		c.show(c.back(i))
	}
}

func (c *collapser) add(line *text.Line) {
	c.count++
	r := c.back(0)
	r.line, r.order, r.family, r.kind, r.kept = *line, c.count, nil, nil, nil
	r.under = c.headingOf(&r.line)
	s := c.shapeOf(r)
	c.afterErr = s.severity == text.Error
	switch {
	case s.severity != text.Calm:
		c.addAlarming(r, s.severity)
	case s.family != nil && line.Role == text.Plain:
		r.family = s.family
		s.last = r.record
		if s.span.Add(line.Span); s == &c.spare {
			s.flush()
		}
		s.family.learnState(r, c.reading.exact)
		s.family.learnNumbers(r, c.reading.words)
	default:
		c.addLoose(r)
	}
	if c.showNext > 0 {
		c.showNext--
		c.show(r)
	}
}

// headingOf places the line that was just counted, and returns its nearest heading.
func (c *collapser) headingOf(line *text.Line) *record {
	if c.Stamped {
		return nil // each entry stands alone
	}
	depth, placed := c.outline.Place(line)
	if !placed {
		return nil
	}
	if distance := c.count - c.placed; depth > len(c.path) && distance < maxRecent {
		c.path = append(c.path, c.back(distance).get())
	}
	c.path, c.placed = c.path[:min(depth, len(c.path))], c.count
	if len(c.path) == 0 {
		return nil
	}
	return c.path[len(c.path)-1]
}

func (c *collapser) addLoose(r *lazyRecord) {
	r.kind = &c.loose
	c.loose.span.Add(r.line.Span)
	if c.loose.variants < maxLoose {
		c.loose.variants++
		c.show(r)
	}
}

// shapeOf returns what is known of lines like r. Once maxShapes are remembered,
// the others are judged afresh each time.
func (c *collapser) shapeOf(r *lazyRecord) *shape {
	if r.line.Role != text.Note {
		if c.last == nil {
			c.last = c.shapes[c.reading.shape]
		}
		if c.last != nil {
			return c.last
		}
	}
	s := &c.spare
	s.severity, s.family, s.values, s.span = c.severityOf(&r.line), nil, s.values[:0], text.Span{}
	// Amid timestamps, a line without one is no entry, and is not known to be like any.
	if r.line.Role != text.Plain || c.Stamped && !c.reading.stamped {
		return s
	}
	if len(c.shapes) < maxShapes {
		s = &shape{severity: s.severity}
		c.shapes[c.reading.shape] = s
	}
	if s.severity == text.Calm {
		c.join(s, r)
	}
	return s
}

// join finds or founds the family of a new shape.
func (c *collapser) join(s *shape, r *lazyRecord) {
	words := c.reading.words
	key := rivalry{words: len(words)}
	best := 0
	for _, w := range words {
		if w.numbers == 0 {
			key.lead = w.shape % maxRivals // spreads families without trusting the first word
			break
		}
	}
	for _, rival := range c.rivals[key] {
		if likeness := rival.likeness(words); likeness > best {
			best, s.family = likeness, rival
		}
	}
	if s.family == nil && len(c.families) < maxFamilies && len(c.rivals[key]) < maxRivals {
		s.family = newFamily(nil, words)
		r.family = s.family
		s.family.first = r.get()
		c.families, c.rivals[key] = append(c.families, s.family), append(c.rivals[key], s.family)
	}
	if s.family == nil {
		return
	}
	r.family = s.family
	most := c.Words
	if c.examples > maxExamples {
		most = 1
	}
	s.values = s.family.learnWords(s.values, r, words, most)
	if r.kept != nil {
		c.examples++
	}
}

// flush passes the shape's count on to its family and its values.
func (s *shape) flush() {
	if s.family != nil {
		s.family.span.Add(s.span)
		s.family.last.advance(&s.last)
	}
	for _, v := range s.values {
		v.span.Add(s.span)
		v.last.advance(&s.last)
	}
}

// advance makes r the later of the two lines.
func (r *record) advance(other *record) {
	if other.order > r.order {
		*r = *other
	}
}

// closeBlock shows the block below the last line if it is new, and otherwise counts it.
func (c *collapser) closeBlock() {
	if len(c.open) == 0 {
		return
	}
	k := c.blocks[c.openShape]
	if k == nil {
		k = &kind{}
		c.blocks[c.openShape] = k
	}
	if c.isNewVariant(k, c.openExact) {
		head := c.back(0)
		c.show(head)
		c.inBlocks += len(c.open)
		head.get().block, c.open = c.open, nil
		if k.first == nil {
			k.first = head.get()
		}
	} else {
		k.span.Add(text.Cover(c.open))
	}
	c.open, c.openExact, c.openShape = c.open[:0], 0, 0
}
