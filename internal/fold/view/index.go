package view

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"token-optimizer/internal/fold/text"
)

// Index is Room for lines from all over the output. Where they start with paths, it
// can count them by those. The counts are made here, over the whole output.
type Index struct {
	Lines []int
	// Width is the bytes that the counts may take.
	Width int
	// ByFile counts the matches of a search by file, and not the entries of a listing by folder.
	ByFile bool
}

func (x Index) covers() []int { return x.Lines }

// tally is the lines that start with one path.
type tally struct {
	path               string
	count, first, last int
}

// Bounds on the memory and the work of an index. Paths beyond them are not counted.
const (
	mostPaths   = 50000
	mostFolders = 16
)

// count returns the paths of the source, those with the most lines first.
func (x Index) count(s *Source) []tally {
	if s.tallies != nil {
		return s.tallies
	}
	s.tallies = []tally{}
	places := map[string]int{}
	placeOf := func(path string, line int) (place []int) {
		if _, known := places[path]; !known && len(places) < mostPaths {
			places[path], s.tallies = len(s.tallies), append(s.tallies, tally{path: path, first: line})
		}
		if at, known := places[path]; known {
			place = []int{at}
		}
		return place
	}
	current, open := "", []int(nil) // the last line's path, and the tallies that it went into
	for i, line := range s.Lines {
		path, _ := text.SplitPath(line)
		if x.ByFile {
			if path = current; path == "" || !strings.HasPrefix(line, path) || !text.IsAt(line, len(path), ":") {
				path = text.MatchedFile(line)
			}
			if !text.IsAt(line, len(path), ":") {
				continue // context
			}
		}
		if path != current {
			current, open = path, nil
			for ; path != "" && len(open) < mostFolders; path, _ = text.SplitPath(path) {
				if open = append(open, placeOf(path, i)...); x.ByFile {
					break
				}
			}
		}
		for _, at := range open {
			s.tallies[at].count, s.tallies[at].last = s.tallies[at].count+1, i
		}
	}
	slices.SortStableFunc(s.tallies, func(a, b tally) int { return cmp.Or(b.count-a.count, len(b.path)-len(a.path)) })
	// A folder that holds nothing but one other adds nothing to it.
	s.tallies = slices.CompactFunc(s.tallies, func(a, b tally) bool { return a.count == b.count && a.first == b.first })
	return s.tallies
}

func (x Index) print(p *Plan) []string {
	rows := p.marker(x.Lines, "")
	if x.Width == 0 || len(x.count(p.Source)) == 0 {
		return rows
	}
	var folders text.Groups[string, string]
	tallies, width, root := x.count(p.Source), 0, ""
	if !x.ByFile && 10*tallies[0].count >= 9*len(p.Lines) {
		root = tallies[0].path
	}
	for len(tallies) > 0 && width < x.Width {
		t := tallies[0]
		folder, name := text.SplitPath(t.path)
		if !x.ByFile {
			if folder, name = "", t.path; len(t.path) > len(root) && strings.HasPrefix(t.path, root) {
				folder, name = root, t.path[len(root):]
			}
		}
		entry := name + " " + strconv.Itoa(t.count)
		if t.count >= max(rangeFrom, len(p.Lines)/100) {
			entry += " (--lines " + strconv.Itoa(t.first+1) + "-" + strconv.Itoa(t.last+1) + ")"
		}
		known := len(folders.Keys)
		folders.Add(folder, entry)
		tallies, width = tallies[1:], width+len(entry)+len(", ")+(len(folders.Keys)-known)*len(folder)
	}
	what := "entries by folder"
	if x.ByFile {
		what = "matches by file"
	}
	if len(tallies) > 0 {
		what += ", for those with the most"
	}
	rows = append(rows, "[in the whole output, "+what+":]")
	for n, folder := range folders.Keys {
		if folder != "" {
			folder = "in " + folder + " "
		}
		rows = append(rows, "["+folder+strings.Join(folders.Values[n], ", ")+"]")
	}
	return rows
}

func (x Index) check(p *Plan, _ []string, _ int) (Loss, error) {
	if !p.Truncated {
		return 0, errNotTruncated
	}
	return Lossy, nil
}
