// Package logs collapses near-repeats: for each shape of line it keeps one
// example and a count. What is rare stays: a line with a word, level or status
// that its like did not have, a number far above the rest, and each distinct
// error with the block below it. A changed timestamp is never news.
//
// It reads its input once, in bounded memory.
package logs

import (
	"iter"
	"strings"

	"token-optimizer/internal/fold/text"
)

// Options say how hard to collapse.
type Options struct {
	// Stamped means that entries start with a timestamp, so that a line
	// without one belongs to the entry above.
	Stamped bool
	// PathsVary means that paths deep in the same folder are alike, as IDs are.
	PathsVary bool
	// Words is how many different words a position may hold before it counts
	// as a variable, such as a user's name.
	Words int
	// Variants is how many errors of one shape are shown, where they differ in
	// more than their timestamps.
	Variants int
	// Head and Tail are the lines kept at each end, and Context those kept on
	// each side of a new kind of error.
	Head, Tail, Context int
}

// Bounds on memory. Lines past them are still counted.
const (
	maxShapes    = 4096
	maxFamilies  = 1000
	maxRivals    = 12 // families that a new shape is compared with
	maxValues    = 20000
	maxKinds     = 1000 // of warning; twice as many of error
	maxVariants  = 2000
	maxBlocks    = 300
	maxBlockSize = 150
	maxLoose     = 1000
	maxContexts  = 50
)

// record is a line that may be shown.
type record struct {
	line   text.Line
	order  int
	family *family // that counted it, or else
	kind   *kind
	block  []text.Line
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
}

// kind is errors, or blocks, of one shape.
type kind struct {
	first    *record
	span     text.Span
	variants int
}

type rivalry struct {
	words int
	lead  text.Hash
}

type collapser struct {
	Options
	reading  reading
	shapes   map[text.Hash]*shape
	rivals   map[rivalry][]*family
	families []*family
	values   int

	kinds, blocks map[text.Hash]*kind
	variants      map[text.Hash]bool
	loose         kind // lines with no family

	recent   []lazyRecord // a ring of the last lines
	count    int
	shown    []*record
	contexts int
	showNext int // how many coming lines are context

	open      []text.Line // the block below the last line
	openExact text.Hash
	openShape text.Hash
	afterErr  bool
}

// Collapse returns the lines that stay, each common shape followed by its count.
func Collapse(lines iter.Seq[text.Line], opt Options) []text.Line {
	c := &collapser{
		Options: opt, reading: reading{pathsVary: opt.PathsVary}, shapes: map[text.Hash]*shape{}, rivals: map[rivalry][]*family{},
		kinds: map[text.Hash]*kind{}, blocks: map[text.Hash]*kind{}, variants: map[text.Hash]bool{},
		recent: make([]lazyRecord, max(opt.Tail, opt.Context+1)), showNext: opt.Head,
	}
	for line := range lines {
		c.reading.read(line.Text)
		if c.continuesEntry(&line) {
			c.open = append(c.open, line)
			c.openExact, c.openShape = c.openExact.With(uint64(c.reading.exact)), c.openShape.With(uint64(c.reading.shape))
			continue
		}
		c.closeBlock()
		c.add(&line)
	}
	c.closeBlock()
	c.showRecent(c.Tail)
	return c.render()
}

func (c *collapser) continuesEntry(line *text.Line) bool {
	if c.count == 0 || len(c.open) == maxBlockSize || len(c.blocks) >= maxBlocks {
		return false
	}
	if c.Stamped {
		return !c.reading.stamped
	}
	return c.afterErr && (text.Indent(line.Text) > 0 || line.Text == "")
}

// back returns the line read n lines before the last.
func (c *collapser) back(n int) *lazyRecord { return &c.recent[(c.count-1-n)%len(c.recent)] }

func (c *collapser) show(r *lazyRecord) { c.shown = append(c.shown, r.get()) }

func (c *collapser) showRecent(n int) {
	for i := range min(n, c.count) {
		c.show(c.back(i))
	}
}

func (c *collapser) add(line *text.Line) {
	c.count++
	r := c.back(0)
	*r = lazyRecord{record: record{line: *line, order: c.count}}
	s := c.shapeOf(r)
	c.afterErr = s.severity == text.Error
	switch {
	case s.severity != text.Calm:
		c.addAlarming(r, s.severity)
	case s.family != nil && line.Role == text.Plain:
		r.family = s.family
		s.span.Add(line.Span)
		s.family.learnNumbers(r, c.reading.words)
	default:
		c.addLoose(r)
	}
	if c.showNext > 0 {
		c.showNext--
		c.show(r)
	}
}

func (c *collapser) addLoose(r *lazyRecord) {
	r.kind = &c.loose
	c.loose.span.Add(r.line.Span)
	if c.loose.variants < maxLoose {
		c.loose.variants++
		c.show(r)
	}
}

func (c *collapser) shapeOf(r *lazyRecord) *shape {
	if r.line.Role == text.Note {
		return &shape{}
	}
	if s := c.shapes[c.reading.shape]; s != nil {
		return s
	}
	if len(c.shapes) == maxShapes {
		c.flushShapes()
	}
	s := &shape{severity: text.SeverityOf(r.line.Text)}
	if c.reading.badStatus || !c.Stamped && isAssertion(r.line.Text) {
		s.severity = text.Error
	}
	if s.severity == text.Calm {
		if r.line.Role != text.Plain {
			return s
		}
		c.join(s, r)
	}
	c.shapes[c.reading.shape] = s
	return s
}

func isAssertion(line string) bool {
	return text.HasAnyPrefix(text.Unindent(line), "E ", "xpected", "Expected", "expected", "Actual", "actual", "Received:", "got:", "want:", "left:", "right:")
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
	if c.values > maxValues {
		most = 1
	}
	s.values = s.family.learnWords(r, words, most)
	if r.kept != nil {
		c.values += len(words)
	}
}

// flushShapes passes the counts of the shapes on, and forgets them.
func (c *collapser) flushShapes() {
	for _, s := range c.shapes {
		if s.family != nil {
			s.family.span.Add(s.span)
		}
		for _, v := range s.values {
			v.span.Add(s.span)
		}
	}
	clear(c.shapes)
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
	if !c.isNewVariant(k, c.reading.exact) {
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
	if k.variants > 0 && (k.variants >= c.Variants || len(c.variants) >= maxVariants || c.variants[exact]) {
		return false
	}
	k.variants++
	c.variants[exact] = true
	return true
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
		head.get().block, c.open = c.open, nil
		if k.first == nil {
			k.first = head.get()
		}
	} else {
		k.span.Add(text.Cover(c.open))
	}
	c.open, c.openExact, c.openShape = c.open[:0], 0, 0
}

// IsChatter reports whether a line outside a log may be one of many that
// count something off. Rows, measurements, locations and failures are not.
func IsChatter(line string) bool {
	if line == "" || text.Indent(line) > 0 || line[0] >= 0x80 || !strings.ContainsAny(line, "0123456789") ||
		strings.Count(line, " ") < 1 || text.ContainsAny(line, "  ", "\t", ",", "|") || strings.HasPrefix(line[text.Digits(line):], ") ") {
		return false
	}
	for i := 1; i+1 < len(line); i++ {
		if !text.IsDigit(line[i+1]) {
			continue
		}
		after := strings.TrimPrefix(line[i+1+text.Digits(line[i+1:]):], " ")
		isLocation := line[i] == ':' && text.IsLetter(line[i-1])
		isMeasurement := line[i] == '.' && !text.HasAnyPrefix(after, "s", "ms", "%")
		if isLocation || isMeasurement {
			return false
		}
	}
	return strings.IndexFunc(line, func(r rune) bool { return r < 0x80 && text.IsLetter(byte(r)) }) >= 0 && !text.Alarming(line) && !text.Comparing(line)
}
