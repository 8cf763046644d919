package search

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"token-optimizer/internal/fold/fit"
	"token-optimizer/internal/fold/text"
)

// maxFiles bounds the memory of an index. Later files are counted together.
const maxFiles = 50000

// leastEntry is the fewest characters that a file takes in an index.
const leastEntry = len("a 1,")

// rangedFrom is the number of matches from which a file's entry has a line range.
const rangedFrom = 20

// Bounds on the matches that an index keeps to show: in all, of one file, and
// the length of one, past which it is minified code or data.
const (
	maxSamples       = 4000
	maxSamplesOfFile = 400
	maxSampleLength  = 400
)

// Index counts the matches of a search by file, and keeps the first of each.
type Index struct {
	files   []file
	all     text.Span
	more    int         // matches in files past maxFiles
	others  []text.Line // errors that are not matches
	samples []sample
}

// sample is a match, and how many came before it in its file.
type sample struct {
	line text.Line
	rank int32
	size int32 // without its path
}

type file struct {
	path    string
	span    text.Span
	matches int32
}

// NewIndex reads the lines of a search.
func NewIndex(lines iter.Seq[text.Line]) *Index {
	const maxOthers = 100
	index := &Index{}
	current := match{}
	for line := range lines {
		if current.path == "" || !belongs(line.Text, current) {
			m, ok := parse(line.Text)
			if !ok || current.numbered && !m.numbered {
				if len(index.others) < maxOthers && !hasNumberedPath(line.Text) && text.Alarming(line.Text) {
					index.others = append(index.others, line)
				} else {
					index.all.Add(line.Span)
				}
				continue
			}
			current = m
			if len(index.files) < maxFiles {
				index.files = append(index.files, file{path: m.path})
			}
		}
		index.all.Add(line.Span)
		index.count(line, current.path)
	}
	index.mergeFiles()
	return index
}

func (x *Index) count(line text.Line, path string) {
	switch last := &x.files[len(x.files)-1]; {
	case line.Text[len(path)] != ':':
	case last.path == path:
		hasRoom := len(x.samples) < maxSamples && last.matches < maxSamplesOfFile
		if hasRoom && len(line.Text) <= maxSampleLength {
			x.samples = append(x.samples, sample{line: line, rank: last.matches, size: int32(len(line.Text) - len(path))})
		}
		last.matches++
		last.span.Add(line.Span)
	default:
		x.more++
	}
}

// mergeFiles joins the entries of a file that came in several parts, and puts
// the files with the most matches first.
func (x *Index) mergeFiles() {
	at := make(map[string]int, len(x.files))
	merged := x.files[:0]
	for _, f := range x.files {
		if i, seen := at[f.path]; seen {
			merged[i].span.Add(f.span)
			merged[i].matches += f.matches
			continue
		}
		at[f.path] = len(merged)
		merged = append(merged, f)
	}
	slices.SortFunc(merged, func(a, b file) int {
		return cmp.Or(cmp.Compare(b.matches, a.matches), cmp.Compare(a.span.First, b.span.First))
	})
	x.files = merged
}

// Counts lists as many files as the budget allows, those with most matches first.
func (x *Index) Counts(budget fit.Budget) []text.Line { return x.counts(budget, nil) }

func (x *Index) counts(budget fit.Budget, shown []text.Line) []text.Line {
	most := min(len(x.files), budget.Width/leastEntry)
	lines, _ := budget.Largest(most, func(n int) []text.Line { return x.top(n, shown) })
	return lines
}

const samplesHeading = "[first matches of each file, as far as they fit]"

// leadPercent is the share of the budget for the very first matches, which are
// shown however many files there are.
const leadPercent = 6

// Fit is Counts, and spends the budget that is left on matches: the first of
// every file, then the second, and so on. So files with few are shown whole.
func (x *Index) Fit(budget fit.Budget) []text.Line {
	var lead []text.Line
	for i := range x.samplesWithin(budget.Percent(leadPercent).Width - len(samplesHeading)) {
		lead, x.samples[i].rank = append(lead, x.samples[i].line), -1
	}
	if len(x.files) > budget.Width/leastEntry || !budget.Holds(x.top(len(x.files), lead)) {
		return x.counts(budget, lead)
	}
	mergeGain := budget.Width / 2 // the most that matches with the same text are expected to save
	slices.SortStableFunc(x.samples, func(a, b sample) int { return cmp.Compare(a.rank, b.rank) })
	lines, _ := budget.Largest(x.samplesWithin(budget.Width+mergeGain), func(n int) []text.Line {
		shown := make([]text.Line, n)
		for i := range shown {
			shown[i] = x.samples[i].line
		}
		slices.SortFunc(shown, func(a, b text.Line) int { return cmp.Compare(a.First, b.First) })
		return x.top(len(x.files), shown)
	})
	return lines
}

// samplesWithin returns how many samples make up a size. Only where most are
// repeats could more of them fit, so it spares trying.
func (x *Index) samplesWithin(size int) int {
	for n := range x.samples {
		if size -= int(x.samples[n].size); size < 0 {
			return n
		}
	}
	return len(x.samples)
}

// top lists the first n files by folder, counts the rest, and shows some matches.
func (x *Index) top(n int, shown []text.Line) []text.Line {
	hidden := x.all
	if hidden.Count -= text.Cover(shown).Count; hidden.Count == 0 {
		return append(Regroup(shown), x.others...)
	}
	out := []text.Line{hidden.RangedMark("matches are counted below, with flags to recover the larger")}
	var folders text.Groups[string, string]
	for _, f := range x.files[:n] {
		folder, name := text.SplitPath(f.path)
		entry := name + " " + text.Itoa(f.matches)
		if f.matches >= rangedFrom {
			entry += " (" + f.span.Flags() + ")"
		}
		folders.Add(folder, entry)
	}
	for i, folder := range folders.Keys {
		out = append(out, x.all.Heading(cmp.Or(folder, "./")+": "+strings.Join(folders.Values[i], ", ")))
	}
	rest := x.more
	for _, f := range x.files[n:] {
		rest += int(f.matches)
	}
	if rest > 0 {
		files := text.Itoa(len(x.files) - n)
		if x.more > 0 {
			files = "over " + files
		}
		out = append(out, x.all.Heading("and "+text.Itoa(rest)+" in "+files+" other files"))
	}
	if len(shown) > 0 {
		out = append(append(out, x.all.Heading(samplesHeading)), Regroup(shown)...)
	}
	return append(out, x.others...)
}
