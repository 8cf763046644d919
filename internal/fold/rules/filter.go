package rules

import (
	"errors"
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/fold/view"
)

// Filter is the compiled rules for one command. It is not safe for concurrent use.
type Filter struct {
	// Kind is that of the first rule that has one.
	Kind string
	// Specific is set if a rule fits that is not one for every command.
	Specific bool

	failed bool
	drops  []*activeDrop
	fields []string
}

// activeDrop is a drop with its patterns compiled.
type activeDrop struct {
	*drop
	ofTests, general, guessed                   bool
	keep, lines, while, end, ifNext, unlessNext *matcher
}

// add compiles r into the filter, or skips it if a pattern is broken.
// A rule is guessed if it fits by the output, and does not name the command.
func (f *Filter) add(r *rule, failed, guessed bool) {
	var broken error
	anywhere := func(patterns []string) *matcher {
		m, err := compile(patterns...)
		broken = errors.Join(broken, err)
		return m
	}
	keep := anywhere(r.Keep)
	var drops []*activeDrop
	for i := range r.Drops {
		d := &r.Drops[i]
		if d.Only == "" || failed == (d.Only == "failure") {
			drops = append(drops, &activeDrop{
				drop: d, ofTests: r.Kind == "tests", general: r.general(), guessed: guessed, keep: keep,
				lines: anywhere(r.anchored(d.Lines)), while: anywhere(r.anchored(d.While)),
				end: anywhere(slices.Concat(d.Until, d.Before)), ifNext: anywhere(d.IfNext), unlessNext: anywhere(d.UnlessNext),
			})
		}
	}
	if broken != nil {
		return
	}
	f.drops, f.failed = append(f.drops, drops...), failed
	if r.JSONField != "" {
		f.fields = append(f.fields, r.JSONField)
	}
	if f.Kind == "" {
		f.Kind = r.Kind
	}
	f.Specific = f.Specific || !r.general()
}

// anchored makes each pattern match only a whole line. The exception is a user's
// pattern that matches no whole line of the rule's example, and so was meant for a part.
func (r *rule) anchored(patterns []string) []string {
	patterns = slices.Clone(patterns)
	for i, pattern := range patterns {
		patterns[i] = "^(?:" + pattern + ")$"
		if r.builtin {
			continue
		}
		lines := splitLines(r.Example.Input)
		part, _ := compile(pattern)
		whole, _ := compile(patterns[i])
		inPart := func(line string) bool { return part.Match(line) && !whole.Match(line) }
		if slices.ContainsFunc(lines, inPart) || !slices.ContainsFunc(lines, whole.Match) {
			patterns[i] = pattern
		}
	}
	return patterns
}

// Unwrap replaces each line that is a JSON object by the field that a rule names, if one does.
func (f *Filter) Unwrap(source *view.Source) { source.Unwrap(f.fields) }

// Apply proposes to leave out the lines that the rules take: one piece for each
// label, or for each run of lines where a drop is marked in place.
func (f *Filter) Apply(p *view.Plan) {
	if len(f.drops) == 0 {
		return
	}
	j := f.judge(p.Lines)
	j.keepUnusual()
	j.keepVerdicts()
	j.keepHeadings()
	type place struct {
		label string
		run   int
	}
	var pieces text.Groups[place, int]
	run := 0
	for i, c := range j.drops {
		switch {
		case c == nil || !p.Free(i):
			run++
		case c.InPlace:
			pieces.Add(place{c.Label, run + 1}, i)
		default:
			pieces.Add(place{label: c.Label}, i)
		}
	}
	for n, at := range pieces.Keys {
		p.Offer(view.Rule{Lines: pieces.Values[n], Label: at.label, Matches: func(i int) bool {
			c := j.drops[i]
			return c.lines.Match(p.Lines[i]) || c.while.Match(p.Lines[i]) || c.end != nil && !text.MentionsProblem(p.Lines[i])
		}})
	}
}

// judged is the lines of a stream, with the drop that takes each.
type judged struct {
	*Filter
	lines   []string
	drops   []*activeDrop
	printed map[string]bool // the tests that printed something
}

// maxBlock is how many lines ahead the end of a block may be.
const maxBlock = 500

func (f *Filter) judge(lines []string) judged {
	j := judged{Filter: f, lines: lines, drops: make([]*activeDrop, len(lines)), printed: map[string]bool{}}
	searched := map[*activeDrop]int{} // lines searched in vain for an end start no block, which keeps the time linear
	for i := 0; i < len(lines); i++ {
		for _, c := range f.drops {
			if !c.lines.Match(lines[i]) || i < searched[c] || !j.nextAllows(c, i) {
				continue
			}
			last := c.lastOfBlock(lines, i)
			if last < 0 {
				searched[c] = i + maxBlock
				continue
			}
			if !c.keep.Match(lines[i]) {
				j.take(c, i, last)
				i = last
			}
			break
		}
	}
	return j
}

// take gives a block to c, but for the lines that it keeps and any trouble on the way to its end.
func (j judged) take(c *activeDrop, first, last int) {
	j.drops[first] = c
	for i := first + 1; i <= last; i++ {
		if !c.keep.Match(j.lines[i]) && (c.end == nil || !text.MentionsProblem(j.lines[i])) {
			j.drops[i] = c
		}
	}
}

// nextAllows applies the conditions that c sets on the line after line i.
func (j judged) nextAllows(c *activeDrop, i int) bool {
	if i+1 == len(j.lines) {
		return c.ifNext == nil
	}
	if c.ifNext != nil && !c.ifNext.Match(j.lines[i+1]) {
		if c.ofTests {
			j.printed[j.lines[i][strings.LastIndexByte(j.lines[i], ' ')+1:]] = true
		}
		return false
	}
	return !c.unlessNext.Match(j.lines[i+1])
}

// lastOfBlock returns the last line that goes with the one at start, or -1 if the block needs an end and has none in reach.
func (c *activeDrop) lastOfBlock(lines []string, start int) int {
	last := start
	if c.end == nil {
		for last+1 < len(lines) && c.while.Match(lines[last+1]) {
			last++
		}
		return last
	}
	end := slices.IndexFunc(lines[start+1:min(start+1+maxBlock, len(lines))], c.end.Match)
	if end < 0 {
		return -1
	}
	return start + 1 + end - min(len(c.Before), 1)
}
