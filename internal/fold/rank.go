package fold

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/fold/view"
)

// claim is a line's claim to be shown when not all can be. The strongest is the least.
type claim uint8

const (
	veryEnd claim = iota
	unusual       // the first error of its kind, an odd row, the largest entry
	nearUnusual
	firstOfKind
	nearEnd
	laterError
	nearLaterError
	ordinary
)

// claims holds the claim of each line.
type claims []claim

func (c claims) raise(from, to int, level claim) {
	for i := max(from, 0); i < min(to, len(c)); i++ {
		c[i] = min(c[i], level)
	}
}

// newClaims gives a claim to both ends, and to the lines that severityOf finds trouble in.
func (s *stream) newClaims(severityOf func(string) text.Severity) claims {
	const head, tail, longTail, before, after = 2, 5, 25, 2, 6
	c := claims(slices.Repeat([]claim{ordinary}, len(s.Lines)))
	c.raise(0, head, veryEnd)
	c.raise(len(c)-tail, len(c), veryEnd)
	c.raise(len(c)-longTail, len(c), nearEnd)
	known := kinds{}
	seenHead, seenTail := s.seen()
	for i, line := range s.Lines {
		if !s.Shown(i) {
			continue
		}
		switch severity := severityOf(line); {
		case severity == text.Error && known.isNew(kindOf(line)):
			c.raise(i, i+1, unusual)
			c.raise(i-before, i+after+1, nearUnusual)
		case severity == text.Error:
			if c.raise(i, i+1, laterError); known.isNew(text.Shape(line)) {
				c.raise(i, i+1, nearEnd)
				if s.kind != kindLog && (i < seenHead || i >= seenTail) && !s.Shapes().Log {
					c.raise(i, i+1, nearUnusual) // the host would have shown it
				}
			}
			c.raise(i-before, i+after+1, nearLaterError)
		case severity == text.Warning && known.isNew(kindOf(line)), s.ExitCode != 0 && text.Comparing(line):
			c.raise(i, i+1, laterError)
		}
	}
	return c
}

// kinds is the kinds of line that were seen.
type kinds map[text.Hash]bool

func (k kinds) isNew(kind text.Hash) bool {
	const most = 20000 // which bounds the memory
	if k[kind] || len(k) == most {
		return false
	}
	k[kind] = true
	return true
}

// kindOf returns a hash of the first few words of a line that have no digit, which say what sort of event it is.
func kindOf(line string) text.Hash {
	kind, words := text.EmptyHash, 5
	for word := range strings.FieldsSeq(line) {
		if !strings.ContainsAny(word, "0123456789/") {
			if kind, words = kind.WithString(word), words-1; words == 0 {
				break
			}
		}
	}
	return kind
}

// reportedSeverity is for rows and prose, where a word such as "error" is only a word, unless the line is the report of one.
func reportedSeverity(line string) text.Severity {
	if text.IsErrorReport(line) || text.ContainsAny(line, "arning: ", "WARN") {
		return text.SeverityOf(line)
	}
	return text.Normal
}

// ranked orders the lines by their claims, and then from both ends inward.
func (s *stream) ranked(c claims, b budget) (r ranking) {
	if !s.room.mostlyHidden {
		return s.rankAfterVisible(c, b)
	}
	for level, size := veryEnd, 0; level <= ordinary; level++ {
		for n := 0; n < len(c) && size < mostRanked*b.width; n++ {
			i := n / 2
			if n%2 == 1 {
				i = len(c) - 1 - i
			}
			if c[i] == level && s.Shown(i) {
				r.order, size = append(r.order, i), size+min(len(s.Lines[i]), view.LongLine)+1
			}
		}
	}
	return r
}

// mostRanked is how many times the budget is ranked. More could not fit, however it is factored.
const mostRanked = 6

// rankAfterVisible ranks output that the host would show most of. The lines that the host would show come
// first, and then the other important ones. Only a few unusual hidden lines may displace a visible one.
func (s *stream) rankAfterVisible(c claims, b budget) (r ranking) {
	const hiddenPercent = 4 // of the budget
	head, tail := s.seen()
	var seen, claimed []int
	size := 0
	for n := range c {
		i := n / 2
		if n%2 == 1 {
			i = len(c) - 1 - i
		}
		switch {
		case !s.Shown(i):
		case i < head || i >= tail || s.StandsForMore(i):
			seen = append(seen, i)
		case c[i] == unusual && size < b.percent(hiddenPercent).width && (s.kind != kindText || text.IsErrorReport(s.Lines[i]) || !text.MentionsProblem(s.Lines[i])):
			r.order, size = append(r.order, i), size+len(s.Lines[i])
		case c[i] < ordinary:
			claimed = append(claimed, i)
		}
	}
	slices.SortStableFunc(claimed, func(i, j int) int { return cmp.Compare(c[i], c[j]) })
	if r.needed = len(seen); len(r.order) > 0 {
		// What has no claim, and is nearest to the host's truncation, goes first.
		slices.SortStableFunc(seen, func(i, j int) int { return cmp.Compare(c[i]/ordinary, c[j]/ordinary) })
		r.needed = len(r.order) + len(seen)*3/4
	}
	r.order = slices.Concat(r.order, seen, claimed)
	return r
}

// seen returns the lines that the host would show: those before head, and those from tail on.
func (s *stream) seen() (head, tail int) {
	first, last := s.Truncation.Head, s.Truncation.Tail-utf8.RuneCount(s.Input.Stderr)
	if s.Source.Stderr {
		first, last = s.Truncation.Head-utf8.RuneCount(s.Stdout), s.Truncation.Tail
	}
	tail, last = len(s.Lines), utf8.RuneCountInString(s.original)-last
	at, n := 0, 0
	for line := range strings.Lines(s.original) {
		if at < first {
			head = n + 1
		}
		if at += utf8.RuneCountInString(line); at > last {
			tail = min(tail, n)
		}
		n++
	}
	return head, tail
}

// summaryPercent is how much of the budget a summary of far too much output may fill:
// all at first, and then less, as the longer the output, the less a part of it is worth.
func (s *stream) summaryPercent() int {
	return min(max(200*s.Truncation.Limit/len(s.original), 25), 100)
}

// rankFile shows both ends of a file, and its errors if it is not source.
func rankFile(s *stream, b budget) ranking {
	if s.isSource(s.sample) {
		return s.ranked(s.newClaims(func(string) text.Severity { return text.Normal }), b)
	}
	c := s.newClaims(reportedSeverity)
	if slices.Contains(c, unusual) && s.room.mostlyHidden {
		c = s.newClaims(text.SeverityOf) // it may be the record of a failure
	}
	s.claimOddRows(c)
	return s.ranked(c, b)
}

// rankMessages shows errors with their context, each kind of line once, and the end.
func rankMessages(s *stream, b budget) ranking {
	var words text.Words
	var ofKind, ofWording []int // the first line of each
	knownKinds, wordings, shown := kinds{}, kinds{}, 0
	for i, line := range s.Lines {
		if !s.Shown(i) {
			continue
		}
		if shown++; knownKinds.isNew(kindOf(line)) || s.StandsForMore(i) {
			ofKind = append(ofKind, i)
		}
		if words.Read(line); wordings.isNew(words.Wording) {
			ofWording = append(ofWording, i)
		}
	}
	// Where most lines repeat, a rare one tells more than a second copy. Where none do, it is prose or data.
	repetitive, severityOf := s.kind == kindLog || 4*len(knownKinds) < shown, reportedSeverity
	if repetitive || s.ExitCode != 0 || s.Source.Stderr || s.kind != kindText {
		severityOf = text.SeverityOf
	}
	c := s.newClaims(severityOf)
	if 4*len(wordings) < shown {
		ofKind = append(ofKind, ofWording...)
	}
	for n := 0; n < len(ofKind) && repetitive; n++ {
		c.raise(ofKind[n], ofKind[n]+1, firstOfKind)
	}
	if s.claimOddRows(c); s.kind == kindText {
		s.claimLargest(c)
	}
	r := s.ranked(c, b)
	if repetitive && s.room.mostlyHidden && s.ExitCode == 0 && (s.kind != kindText || s.Shapes().Log) {
		r.percent = max(s.summaryPercent(), half)
	}
	return r
}

// rankRows shows both ends, where a sorted table has its answer and its totals, and the rows
// that stand out. Of a drawn tree it shows the upper levels.
func rankRows(s *stream, b budget) ranking {
	c := s.newClaims(reportedSeverity)
	s.claimOddRows(c)
	s.claimLargest(c)
	r := s.ranked(c, b)
	isNode := func(line string) bool { return isBranch(line) && !strings.Contains(line, ": ") }
	if s.room.mostlyHidden && text.Mostly(s.sample, most, isNode) {
		r = ranking{order: view.Span(0, len(c)), percent: some, index: &view.Index{}}
		depths := make([]int, len(c))
		for i, line := range s.Lines {
			if depths[i] = text.Depth(line); c[i] == unusual || text.MentionsProblem(line) && strings.Contains(strings.TrimLeft(line, " │├└─┬|`+-"), " ") {
				depths[i] = 0
			}
		}
		slices.SortStableFunc(r.order, func(i, j int) int { return depths[i] - depths[j] })
	}
	return r
}

// rankListing counts a far too long list of paths by folder.
func rankListing(s *stream, b budget) ranking {
	hasFolder := func(line string) bool {
		folder, _ := text.SplitPath(strings.TrimPrefix(line, "./"))
		return folder != ""
	}
	// Under a heading, each gap needs its own marker.
	if !s.room.mostlyHidden || !text.Mostly(s.Lines, half, hasFolder) || s.Heading(len(s.Lines)/2) > 0 {
		return rankRows(s, b)
	}
	r := ranking{percent: s.summaryPercent(), index: &view.Index{}}
	r.index.Width = b.percent(r.percent).percent(half).width
	c := s.newClaims(reportedSeverity)
	s.claimOddRows(c)
	s.claimLargest(c)
	r.order = s.ranked(c, b).order
	return r
}

// rankSearch counts matches by file, and shows the first of every file, then the second, and so on.
func rankSearch(s *stream, b budget) ranking {
	index := &view.Index{ByFile: true}
	if !s.room.mostlyHidden {
		r := s.rankAfterVisible(slices.Repeat(claims{ordinary}, len(s.Lines)), b)
		r.index, index.Width = index, b.percent(3).width
		return r
	}
	const lead, longest = 5, 400 // matches that are shown however many files there are; bytes past which one is data
	r := ranking{percent: s.summaryPercent(), index: index}
	index.Width = b.percent(r.percent).percent(most).width
	var turns [][]int
	file, turn := "", 0
	for i, line := range s.Lines {
		if file == "" || !strings.HasPrefix(line, file) || !text.IsAt(line, len(file), ":-") {
			file, turn = text.MatchedFile(line), 0
		}
		switch {
		case i < lead, file == "" && text.MentionsProblem(line):
			r.order = append(r.order, i)
		case file == "" && line != "--" && len(r.order) < 2*lead: // a remark amid the matches
			r.order = append(r.order, i)
		case file != "" && line[len(file)] == ':' && len(line) <= longest && turn < b.width/leastShared:
			if turn == len(turns) {
				turns = append(turns, nil)
			}
			turns[turn], turn = append(turns[turn], i), turn+1
		}
	}
	r.order = append(r.order, slices.Concat(turns...)...)
	r.order = r.order[:min(len(r.order), b.width/leastShared)]
	return r
}

// claimOddRows finds the few lines that differ where nearly all agree: in their number
// of words, or in a column that has few values. It needs to know no word.
func (s *stream) claimOddRows(c claims) {
	const columns, fewValues, mostOdd = 16, 12, 3
	var seen [columns + 1]map[string][]int // the first lines with each value; nil once a column has too many
	for n := range seen {
		seen[n] = map[string][]int{}
	}
	note := func(column int, value string, i int) {
		if lines := seen[column][value]; seen[column] != nil && len(lines) <= mostOdd {
			if seen[column][value] = append(lines, i); len(seen[column]) > fewValues {
				seen[column] = nil
			}
		}
	}
	for i, line := range s.Lines {
		column := 0
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == ' ' || r == '\t' || r == ',' || r == '|' }) {
			if column++; column > columns {
				break
			}
			note(column, word, i)
		}
		note(0, "................."[:column], i)
	}
	for _, values := range seen {
		for _, lines := range values {
			for n := 0; n < len(lines) && len(lines) <= mostOdd; n++ {
				if !text.Blank(s.Lines[lines[n]]) {
					c.raise(lines[n], lines[n]+1, unusual)
				}
			}
		}
	}
}

// claimLargest finds the largest entries of a listing with sizes, in whichever of its first columns those are.
func (s *stream) claimLargest(c claims) {
	const columns, shown = 8, 10
	type entry struct {
		size float64
		line int
	}
	var largest [columns][]entry
	var sizes [columns]int
	for i, line := range s.Lines {
		column := 0
		for word := range strings.FieldsSeq(line) {
			if size, ok := text.Size(word); ok {
				top := largest[column]
				at, _ := slices.BinarySearchFunc(top, size, func(e entry, size float64) int { return cmp.Or(cmp.Compare(size, e.size), -1) })
				if sizes[column]++; at < shown {
					largest[column] = slices.Insert(top[:min(len(top), shown-1)], at, entry{size, i})
				}
			}
			if column++; column == columns {
				break
			}
		}
	}
	for column, top := range largest {
		if 2*sizes[column] < len(s.Lines) || len(top) < shown || top[0].size == top[shown-1].size {
			continue
		}
		for n, e := range top {
			level := firstOfKind
			if n < leastRows && e.size > 2*top[shown-1].size || n == 0 {
				level = unusual
			}
			c.raise(e.line, e.line+1, level)
		}
	}
}
