package view

import (
	"math/bits"
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
)

// Shapes says which lines are alike. Two lines have one shape if they are in one
// section and have the same words in the same places, apart from times and from
// fields that differ from line to line. A field is a word with a digit or a path's
// punctuation in it, so a plain word of any language is always part of the shape.
// So is a field with few values or with one usual value, the order of a size, and an outlier.
type Shapes struct {
	// Log is set where most lines are entries that start with a time.
	Log bool

	shape   []text.Hash // 0 for a heading, and for a line that continues an entry
	wording []text.Hash
	ends    map[int]int // of the entries that have several lines
}

// Shapes works out the shapes of the lines, once.
func (s *Source) Shapes() *Shapes {
	if s.shapes == nil {
		s.shapes = findShapes(s.Lines, s.Heading)
	}
	return s.shapes
}

// Of returns the shape of the entry that starts at line i, or 0 if it is like no other.
func (s *Shapes) Of(i int) text.Hash { return s.shape[i] }

// End returns the line after the entry that starts at line i.
func (s *Shapes) End(i int) int { return max(s.ends[i], i+1) }

func findShapes(lines []string, heading func(int) int) *Shapes {
	s := &Shapes{shape: make([]text.Hash, len(lines)), wording: make([]text.Hash, len(lines)), ends: map[int]int{}}
	var words text.Words
	isEntry, entries, flush := make([]bool, len(lines)), 0, 0
	clocks := make([]int32, len(lines))
	for i, line := range lines {
		words.Read(line)
		s.wording[i], clocks[i] = words.Wording, words.Clock
		if line == "" || text.Indent(line) > 0 {
			continue
		}
		flush++
		if isEntry[i] = (words.Timed || strings.HasPrefix(line, `{"`)) && !words.Ruled; isEntry[i] {
			entries++
		}
	}
	if s.Log = 2*entries > flush; s.Log {
		s.sectionsOfLog(lines, isEntry)
	} else {
		s.sectionsOfText(lines, heading)
	}
	s.split(lines, (*field).byPattern)
	s.split(lines, (*field).byValue)
	if s.Log {
		s.splitAtLoneEntries(lines)
	}
	if s.splitOutliers(lines); s.Log {
		s.keepContext(clocks)
	}
	return s
}

// sectionsOfLog ends a section at the lines between two entries, unless they are
// an indented block that recurs, as a traceback does. That belongs to the entry above.
func (s *Shapes) sectionsOfLog(lines []string, isEntry []bool) {
	blocks, uses := map[int]text.Hash{}, map[text.Hash]int{}
	for i := 0; i < len(lines); {
		end, block, indented := i+1, text.EmptyHash, false
		for ; end < len(lines) && !isEntry[end]; end++ {
			block, indented = block.WithString(lines[end]).With('\n'), indented || text.Indent(lines[end]) > 0
		}
		if indented && isEntry[i] {
			blocks[i], s.ends[i] = block, end
			uses[block]++
		}
		i = end
	}
	section := uint64(0)
	for i := 0; i < len(lines); i = s.End(i) {
		switch block := blocks[i]; {
		case !isEntry[i]:
			section++
		case block != 0 && uses[block] == 1:
			delete(s.ends, i)
		default:
			s.shape[i] = s.wording[i].With(section).With(uint64(block))
		}
	}
}

// sectionsOfText ends a section at a blank line, a title, and any line whose words are rare.
func (s *Shapes) sectionsOfText(lines []string, heading func(int) int) {
	const rareAmong = 8 // lines of the commonest kind
	uses, most := map[text.Hash]int{}, 0
	for _, wording := range s.wording {
		uses[wording]++
		most = max(most, uses[wording])
	}
	section := uint64(0)
	for i, line := range lines {
		if text.Blank(line) || isTitle(line) || uses[s.wording[i]]*rareAmong < most {
			section++
			continue
		}
		s.shape[i] = s.wording[i].With(section).With(uint64(heading(i)))
	}
}

// Bounds on the work and the memory. Lines past them are like no other.
const (
	leastGroup = 3
	mostFields = 20000
)

// split parts each group of like lines by what decide makes of each of their fields.
func (s *Shapes) split(lines []string, decide func(*field, text.Field) text.Hash) {
	var words text.Words
	sizes, groups, held := s.sizes(), map[text.Hash][]field{}, 0
	for i, shape := range s.shape {
		fields, known := groups[shape]
		if shape == 0 || sizes[shape] < leastGroup || !known && held >= mostFields {
			s.shape[i] = 0
			continue
		}
		if words.Read(lines[i]); !known {
			fields, held = make([]field, len(words.Fields)), held+len(words.Fields)
			groups[shape] = fields
		}
		for at := range min(len(fields), len(words.Fields)) {
			fields[at].add(words.Fields[at])
		}
	}
	for i, shape := range s.shape {
		if shape == 0 {
			continue
		}
		words.Read(lines[i])
		fields := groups[shape]
		for at := range min(len(fields), len(words.Fields)) {
			shape = shape.With(uint64(decide(&fields[at], words.Fields[at])))
		}
		s.shape[i] = shape
	}
}

// field is what one place in a group of like lines has held.
type field struct {
	patterns, values counter
	orders           uint64 // a bit for each power of two among its numbers
}

func (f *field) add(value text.Field) {
	f.patterns.add(value.Pattern)
	f.values.add(value.Exact)
	f.orders |= 1 << value.Order
}

// byPattern tells "web-#.test" from "db-#.test", unless the names differ from line to line.
func (f *field) byPattern(value text.Field) text.Hash {
	if f.patterns.varies(false) {
		return value.Kind
	}
	return value.Pattern
}

// byValue tells each value from the others, unless they differ from line to line. Even
// then, numbers are told apart by any wide gap between their sizes.
func (f *field) byValue(value text.Field) text.Hash {
	if !f.values.varies(value.Measure) {
		return value.Exact
	}
	startsCluster := f.orders &^ (f.orders << 1) &^ (f.orders << 2)
	return text.Hash(bits.OnesCount64(startsCluster & (2<<value.Order - 1)))
}

// manyValues is enough different values for a field of any number of lines to vary.
const manyValues = 24

// counter counts the first manyValues different values.
type counter struct {
	values     []text.Hash
	counts     []int
	total, top int
}

func (c *counter) add(value text.Hash) {
	c.total++
	at := slices.Index(c.values, value)
	if at < 0 && len(c.values) < manyValues {
		at, c.values, c.counts = len(c.values), append(c.values, value), append(c.counts, 0)
	}
	if at >= 0 {
		c.counts[at]++
		c.top = max(c.top, c.counts[at])
	}
}

// varies reports whether the values differ from line to line: they are many, and none
// is usual. Less is asked of a duration or a size, whose unit shows that it is no status.
func (c *counter) varies(measure bool) bool {
	if measure {
		return len(c.values) >= 4 && 2*c.top <= c.total
	}
	return len(c.values) >= min(max(c.total*3/4, manyValues/2), manyValues) && 4*c.top <= c.total
}
