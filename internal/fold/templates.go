package fold

import (
	"iter"
	"strings"

	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/fold/view"
)

// What lines must share to be worth a template, and what bounds the work on them.
const (
	leastRows   = 3
	leastShared = len("src/app/") // bytes in each line
	headingCost = 50              // bytes of text that cost as many tokens as a template's own words
	mostRows    = 120
	widestRow   = 1000
)

// ends is how many bytes some lines share at their start and at their end.
type ends struct{ start, end int }

// templates says once how neighbouring lines start and end, and below that what is left of each.
func templates(s *stream) {
	s.runs(leastRows, func(line string) bool { return line != "" && len(line) <= widestRow }, func(from, to int) {
		s.shareEnds(from, to, s.sharedEnds)
	})
}

// sharedEnds returns what two lines share, as far as can be said apart without breaking up a phrase or a name.
// It is nothing for a line that may be quoted or searched for whole.
func (s *stream) sharedEnds(a, b string) (e ends) {
	for e.start < min(len(a), len(b)) && a[e.start] == b[e.start] {
		e.start++
	}
	for e.start+e.end < min(len(a), len(b))-1 && a[len(a)-1-e.end] == b[len(b)-1-e.end] {
		e.end++
	}
	if e.start-text.Indent(a)+e.end < leastShared || text.Indent(a) != text.Indent(b) || a == b {
		return ends{}
	}
	e = ends{start: startOfValue(a, e.start), end: len(a) - endOfValue(a, len(a)-e.end)}
	if inSentence := e.end > 1 && text.IsLetter(a[len(a)-e.end+1]); inSentence && !s.room.cramped {
		e.end = 0 // that is worth it only to make all the lines fit
	}
	if e.start-text.Indent(a)+e.end < leastShared || staysWhole(a) || staysWhole(b) {
		return ends{}
	}
	return e
}

func staysWhole(line string) bool {
	_, at, _ := text.Locate(line)
	return at.Place != "" || strings.HasSuffix(line, ":") || text.Comparing(line) || text.MentionsProblem(line)
}

// startOfValue moves back from where two lines part to the start of a word, or of a file's
// name. A plain word before it goes with it, as in "line 8" and "unused os".
func startOfValue(line string, at int) int {
	start := strings.LastIndexAny(line[:at], " \t") + 1
	word, _, _ := strings.Cut(line[start:], " ")
	folder := text.SharedFolder(line[start:at], word)
	top, below, _ := strings.Cut(strings.TrimLeft(folder, `'"./`), "/")
	isFile := text.HasExtension(strings.TrimRight(word, `'"`)) || below != "" && !strings.ContainsAny(top, ".@")
	if folder != "" && isFile && !text.IsDigit(folder[0]) && !text.ContainsAny(word, "://", "(", ",", "=") {
		return start + len(folder)
	}
	if before := strings.LastIndexAny(line[:max(start-1, 0)], " \t") + 1; before < start-1 && text.Letters(line[before:]) == start-1-before {
		return before
	}
	return start
}

// endOfValue moves on to the end of a word. A plain word after it goes with it, as in "38 kB".
func endOfValue(line string, at int) int {
	wordEnd := func(from int) int { return from + strings.IndexAny(line[from:]+" ", " \t") }
	if at = wordEnd(at); at+1 < len(line) && text.IsLetter(line[at+1]) {
		return wordEnd(at + 1)
	}
	return at
}

// shareEnds parts a run of lines into the stretches that save the most, and offers a template for each.
func (s *stream) shareEnds(from, to int, shared func(a, b string) ends) {
	links := make([]ends, to-from) // between each line and the next
	for n := range len(links) - 1 {
		// A line stays above what is indented under it.
		if next := from + n + 2; next == len(s.Lines) || !text.IndentedUnder(s.Lines[next], s.Lines[next-1]) || s.kind != kindText && s.kind != kindTable {
			links[n] = shared(s.Lines[from+n], s.Lines[from+n+1])
		}
	}
	var e ends
	narrow := func(first, end int) int {
		if end == first+2 {
			e = links[first]
		}
		e = ends{min(e.start, links[end-2].start), min(e.end, links[end-2].end)}
		return e.start - min(text.Indent(s.Lines[from+first]), e.start) + e.end
	}
	for first, end := range bestStretches(len(links), narrow) {
		for upTo := first + 2; upTo <= end; upTo++ {
			narrow(first, upTo)
		}
		line := s.Lines[from+first]
		s.Offer(s.template(view.Span(from+first, from+end), line[:e.start], line[len(line)-e.end:]))
	}
}

// bestStretches yields the stretches of n rows that save the most in all. shared returns the bytes that each row of
// a stretch saves. It is asked of each start with rising ends, until the answer is too little.
func bestStretches(n int, shared func(from, to int) int) iter.Seq2[int, int] {
	best, until := make([]int, n+1), make([]int, n) // from each row on: the most that can be saved, and where the first stretch ends
	for from := n - 1; from >= 0; from-- {
		best[from], until[from] = best[from+1], from+1
		for to := from + 2; to <= min(n, from+mostRows); to++ {
			each := shared(from, to)
			if each < leastShared {
				break
			}
			if saved := each*(to-from-1) - headingCost + best[to]; saved > best[from] {
				best[from], until[from] = saved, to
			}
		}
	}
	return func(yield func(int, int) bool) {
		for from := 0; from < n; from = until[from] {
			if until[from] > from+1 && !yield(from, until[from]) {
				return
			}
		}
	}
}

// template is for lines that all have one start and one end.
func (s *stream) template(lines []int, start, end string) view.Template {
	t := view.Template{Lines: lines, Form: []string{start + view.Hole + end}}
	for _, i := range lines {
		t.Values = append(t.Values, []string{strings.TrimSuffix(strings.TrimPrefix(s.Lines[i], start), end)})
	}
	return t
}

// blamedStart returns the length of the commit, author and date that start a line of git blame, or 0.
func blamedStart(line string) int {
	if text.HexDigits(strings.TrimPrefix(line, "^")) < len("1a2b3c4") {
		return 0
	}
	for end := strings.IndexByte(line, '(') + 1; end > 0 && end < len(line); end++ {
		if line[end] == ')' && text.IsDigit(line[end-1]) {
			return strings.LastIndexByte(line[:end], ' ') + 1
		}
	}
	return 0
}

func isBlamed(line string) bool { return blamedStart(line) > 0 }

// blamedLines says a commit, its author and its date once for each stretch of code.
func blamedLines(s *stream) {
	s.runs(2, isBlamed, func(from, to int) {
		s.shareEnds(from, to, func(a, b string) ends {
			if start := min(blamedStart(a), blamedStart(b)); a[:start] == b[:start] {
				return ends{start: start}
			}
			return ends{}
		})
	})
}
