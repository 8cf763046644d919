// Package diff indexes a patch that is too long to show. It never changes a
// line, and what it leaves out has its line range.
package diff

import (
	"cmp"
	"slices"
	"strings"

	"token-optimizer/internal/fold/fit"
	"token-optimizer/internal/fold/text"
)

// Recognise reports whether the lines start a patch, perhaps after a commit's message.
func Recognise(sample []text.Line) bool {
	if len(sample) == 0 || !text.HasAnyPrefix(sample[0].Text,
		"diff ", "--- ", "commit ", "From ", "Index: ", "Only in ", "tag ") {
		return false
	}
	return slices.ContainsFunc(sample, func(line text.Line) bool {
		return text.HasAnyPrefix(line.Text, "@@ -", "@@@ -", "diff --git ")
	})
}

// PinHunks protects the hunks of a patch that other output quotes.
func PinHunks(lines []text.Line) []text.Line {
	inside := false
	for i := range lines {
		line := lines[i].Text
		goesOn := line == "" || strings.IndexByte(" +-\\", line[0]) >= 0
		inside = strings.HasPrefix(line, "@@ ") || inside && goesOn
		if inside && lines[i].Role == text.Plain {
			lines[i].Role = text.Pinned
		}
	}
	return lines
}

// part is a stretch of the patch: a file's header, a hunk or a commit's message.
type part struct {
	start text.Scanner // placed before its first line
	span  text.Span
	size  int
}

// section is one file of the patch, or a commit's message if it has no path.
type section struct {
	path           string
	header         part
	hunks          []part
	span           text.Span
	added, removed int
	noise          bool // a generated file that was not asked for
}

// Bounds on the memory of an index. What lies beyond is counted with the last one.
const (
	maxSections  = 5000
	maxErrors    = 5
	maxHunks     = 10000
	longestError = 200
)

// Patch is a patch, taken apart by file.
type Patch struct {
	sections []section
	hunks    int
	rest     text.Span   // past maxSections
	errors   []text.Line // of the command itself, printed amid the patch
}

// Parse reads a patch. args are those of the command that printed it.
func Parse(source text.Scanner, args []string) *Patch {
	p := &Patch{}
	var line text.Line
	for before := source; source.Next(&line); before = source {
		if len(p.sections) == 0 || p.startsSection(line.Text, source) {
			if len(p.sections) == maxSections {
				p.rest = before.SkipToLast(0)
				for before.Next(&line) {
					p.rest.Add(line.Span)
				}
				break
			}
			p.sections = append(p.sections, section{header: part{start: before}})
		}
		current := &p.sections[len(p.sections)-1]
		hasRoom := p.hunks < maxHunks || len(current.hunks) == 0
		if hasRoom && current.path != "" && strings.HasPrefix(line.Text, "@@") {
			current.hunks = append(current.hunks, part{start: before})
			p.hunks++
		}
		current.add(&line)
		if len(p.errors) < maxErrors && text.Letters(line.Text) > 0 && text.Complaining(line.Text) {
			p.errors = append(p.errors, line.Quoted(longestError))
		}
	}
	p.findNoise(args)
	return p
}

func (p *Patch) startsSection(line string, ahead text.Scanner) bool {
	if text.HasAnyPrefix(line, "diff ", "commit ", "Only in ") {
		return true
	}
	// A plain diff has no "diff" line. Inside a hunk, "--- " can be a removed line.
	if !strings.HasPrefix(line, "--- ") || len(p.sections[len(p.sections)-1].hunks) == 0 {
		return false
	}
	next := ahead.Head(2)
	return len(next) == 2 && strings.HasPrefix(next[0].Text, "+++ ") && strings.HasPrefix(next[1].Text, "@@")
}

func (s *section) add(line *text.Line) {
	s.span.Add(line.Span)
	into := &s.header
	if len(s.hunks) > 0 {
		into = &s.hunks[len(s.hunks)-1]
	}
	into.span.Add(line.Span)
	into.size += len(line.Text) + 1
	switch {
	case len(s.hunks) == 0:
		s.name(line.Text)
	case strings.HasPrefix(line.Text, "+"):
		s.added++
	case strings.HasPrefix(line.Text, "-"):
		s.removed++
	}
}

// name takes the file's path from a line of its header.
func (s *section) name(line string) {
	if names, ok := strings.CutPrefix(line, "diff --git "); ok {
		s.path = names[strings.LastIndex(names, " b/")+1:]
	} else if name, ok := strings.CutPrefix(line, "+++ "); ok && s.path == "" {
		s.path, _, _ = strings.Cut(name, "\t")
	} else {
		return
	}
	s.path = strings.TrimPrefix(s.path, "b/")
}

func (s *section) summary() string {
	if s.path == "" {
		return s.header.start.Head(1)[0].Text
	}
	return s.path + " +" + text.Itoa(s.added) + " -" + text.Itoa(s.removed)
}

func (p part) lines() []text.Line { return p.start.Head(int(p.span.Count)) }

// Index names each file with its counts and line range. What that leaves of
// width goes to hunks: the last, and then the smallest.
// The versions that changed in a lock file which was asked for come before any hunk.
func (p *Patch) Index(budget fit.Budget, width int) []text.Line {
	versions := p.versions(budget.Percent(text.Most))
	return append(p.index(budget.Less(fit.Cost(text.Join(versions))), width-text.Size(versions)), versions...)
}

func (p *Patch) index(budget fit.Budget, width int) []text.Line {
	const perFile, leastPerFile = 60, 30
	const leastPercent, retryPercent = 5, 87 // of the budget, for hunks; of the last size, if that was too much
	bySize := make([]int, len(p.sections))
	for i := range bySize {
		bySize[i] = i
	}
	slices.SortStableFunc(bySize, func(a, b int) int {
		return cmp.Compare(p.sections[b].span.Count, p.sections[a].span.Count)
	})
	// The budget bounds tokens too, which the size of a hunk does not tell.
	least := max(budget.Percent(leastPercent).Width, 1)
	allNamed := len(bySize) < budget.Width/perFile
	size := max(width-perFile*len(p.sections), least)
	for ; allNamed && size >= least; size = size * retryPercent / text.All {
		if view := p.render(bySize, p.smallHunks(size)); budget.Holds(view) {
			return view
		}
	}
	most := min(len(bySize), budget.Width/leastPerFile)
	view, _ := budget.Largest(most, func(n int) []text.Line { return p.render(bySize[:n], nil) })
	return view
}

// selection says how many lines of each hunk are shown, by the hunk's first line.
type selection map[int32]int32

// smallHunks picks hunks up to a size. The last hunk comes first: it is what a
// cut at the end would have kept. If that leaves most of the size unused, as
// when files are new or rewritten, the other hunks share it for their starts.
func (p *Patch) smallHunks(size int) selection {
	const gapSize, leastStart = len("[… 100 lines (1000-1100)]"), 600
	var hunks []part
	for i := range p.sections {
		if !p.sections[i].noise {
			hunks = append(hunks, p.sections[i].hunks...)
		}
	}
	if last := len(hunks) - 1; last > 0 {
		hunks[0], hunks[last] = hunks[last], hunks[0]
		slices.SortStableFunc(hunks[1:], func(a, b part) int { return a.size - b.size })
	}
	shown, left := selection{}, size
	var long []part
	for _, hunk := range hunks {
		if cost := hunk.size + gapSize; cost <= left {
			shown[hunk.span.First], left = hunk.span.Count, left-cost
		} else {
			long = append(long, hunk)
		}
	}
	if text.AtLeast(text.Half, left, size) {
		long = long[:min(len(long), left/leastStart)]
		for _, hunk := range long {
			shown[hunk.span.First] = hunk.linesWithin(left/len(long) - gapSize)
		}
	}
	return shown
}

// linesWithin returns how many lines at the start of the part fit a size.
func (p part) linesWithin(size int) (count int32) {
	for line := range p.start.All() {
		if size -= len(line.Text) + 1; size < 0 || count == p.span.Count {
			break
		}
		count++
	}
	return count
}

// render lists the given sections in their order, with the hunks that are shown.
func (p *Patch) render(sections []int, shown selection) []text.Line {
	var out []text.Line
	others := p.rest
	named := make([]bool, len(p.sections))
	for _, i := range sections {
		named[i] = true
	}
	for i := range p.sections {
		if s := &p.sections[i]; named[i] {
			out = s.render(out, shown)
		} else {
			others.Add(s.span)
		}
	}
	if others.Count > 0 {
		out = append(out, others.RangedMark("other files"))
	}
	return append(out, p.errors...)
}

func (s *section) render(out []text.Line, shown selection) []text.Line {
	if s.path == "" {
		return append(out, s.message()...)
	}
	if !slices.ContainsFunc(s.hunks, func(hunk part) bool { return shown[hunk.span.First] > 0 }) {
		return append(out, s.span.RangedMark(s.summary()+s.change()))
	}
	out = append(out, s.header.span.Regrouped("diff "+s.summary()+s.change()))
	var gap text.Span
	for _, hunk := range s.hunks {
		count, rest := shown[hunk.span.First], hunk.span
		if gap.Count > 0 && count > 0 {
			out, gap = append(out, gap.RangedMark("")), text.Span{}
		}
		out = append(out, hunk.start.Head(int(count))...)
		if rest.First, rest.Count = rest.First+count, rest.Count-count; rest.Count > 0 {
			gap.Add(rest)
		}
	}
	if gap.Count > 0 {
		out = append(out, gap.RangedMark(""))
	}
	return out
}

// maxHeader is how many lines of a header or a commit's message are read.
const maxHeader = 6

// change returns what the header says of a new, deleted, renamed or binary file.
func (s *section) change() string {
	change := ""
	for _, line := range s.header.start.Head(min(int(s.header.span.Count), maxHeader)) {
		if text.HasAnyPrefix(line.Text, "new ", "deleted ", "rename from ", "copy from ", "Binary ") {
			change += ", " + strings.TrimSuffix(line.Text, " mode 100644")
		}
	}
	return change
}

// message returns a commit's header and subject.
func (s *section) message() []text.Line {
	lines := s.header.start.Head(min(int(s.span.Count), maxHeader))
	rest := s.span
	rest.First += int32(len(lines))
	if rest.Count -= int32(len(lines)); rest.Count > 0 {
		lines = append(lines, rest.RangedMark(""))
	}
	return lines
}
