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

// rangedFrom is the number of matches from which a file's entry has a line range.
const rangedFrom = 20

// Index counts the matches of a search by file.
type Index struct {
	files  []file
	all    text.Span
	more   int         // matches in files past maxFiles
	others []text.Line // errors that are not matches
}

type file struct {
	path string
	span text.Span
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
			continue
		}
		at[f.path] = len(merged)
		merged = append(merged, f)
	}
	slices.SortFunc(merged, func(a, b file) int {
		return cmp.Or(cmp.Compare(b.span.Count, a.span.Count), cmp.Compare(a.span.First, b.span.First))
	})
	x.files = merged
}

// Fit lists as many files as the room allows, those with most matches first.
func (x *Index) Fit(room fit.Room) []text.Line {
	lines, _ := room.Largest(min(len(x.files), room.Width/4), x.top)
	return lines
}

// Lines lists every file.
func (x *Index) Lines() []text.Line { return x.top(len(x.files)) }

// top lists the first n files by folder, and counts the rest.
func (x *Index) top(n int) []text.Line {
	if x.all.Count == 0 {
		return x.others
	}
	out := []text.Line{x.all.RangedMark("matches counted by file below, with line ranges for the larger")}
	var folders text.Groups[string, string]
	for _, f := range x.files[:n] {
		folder, name := text.SplitPath(f.path)
		entry := name + " " + text.Itoa(f.span.Count)
		if f.span.Count >= rangedFrom {
			entry += " (" + f.span.Range() + ")"
		}
		folders.Add(folder, entry)
	}
	for i, folder := range folders.Keys {
		out = append(out, x.all.Heading(cmp.Or(folder, "./")+": "+strings.Join(folders.Values[i], ", ")))
	}
	rest := x.more
	for _, f := range x.files[n:] {
		rest += int(f.span.Count)
	}
	if rest > 0 {
		files := text.Itoa(len(x.files) - n)
		if x.more > 0 {
			files = "over " + files
		}
		out = append(out, x.all.Heading("and "+text.Itoa(rest)+" in "+files+" other files"))
	}
	return append(out, x.others...)
}
