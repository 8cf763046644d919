package view

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"token-optimizer/internal/fold/text"
)

const markerStart = "[… "

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// span spells a range of lines as `recover --lines` takes it.
func (s *Source) span(first, last int) string {
	span := strconv.Itoa(first+1) + "-" + strconv.Itoa(last+1)
	if s.Stderr {
		return "stderr " + span
	}
	return span
}

// rangeFrom is the number of lines from which a described omission gives its
// range. Below it, the range would cost a good part of what was saved.
const rangeFrom = 20

// marker says how many lines are left out, where they were, and what they are.
func (s *Source) marker(lines []int, what string) []string {
	marker, span := markerStart+count(len(lines), "line"), s.span(lines[0], lines[len(lines)-1])
	switch {
	case !consecutive(lines):
		marker += " among " + span
	case what == "" || len(lines) >= rangeFrom:
		marker += " (" + span + ")"
	}
	if what != "" {
		marker += ": " + what
	}
	return []string{marker + "]"}
}

// Rule leaves out lines that a named rule knows as noise.
type Rule struct {
	Lines []int
	// Label is what the marker calls them.
	Label string
	// Matches reports whether the rule accounts for the whole of a line, to its end.
	Matches func(line string) bool
}

func (r Rule) covers() []int          { return r.Lines }
func (r Rule) print(p *Plan) []string { return p.marker(r.Lines, r.Label) }

func (r Rule) check(p *Plan, _ []string, _ int) (Loss, error) {
	for _, i := range r.Lines {
		if r.Label == "" || r.Matches == nil || !r.Matches(p.Lines[i]) {
			return 0, fmt.Errorf("the rule for %q does not match line %d", r.Label, i+1)
		}
	}
	return Lossy, nil
}

// Alike leaves out lines that have the shape of one which is kept above them, in the same section.
type Alike struct {
	Lines []int
	Like  int
}

func (a Alike) covers() []int { return a.Lines }

// isCopies reports whether the lines directly follow the one that they are like, and are the same to the byte.
func (a Alike) isCopies(p *Plan) bool {
	differs := func(i int) bool { return p.Lines[i] != p.Lines[a.Like] }
	return a.Like >= 0 && a.Lines[0] == a.Like+1 && consecutive(a.Lines) && !slices.ContainsFunc(a.Lines, differs)
}

// after returns the line that the marker follows: the last of the entry that Like starts.
func (a Alike) after(p *Plan) int {
	if !p.Kept(a.Like) || a.isCopies(p) {
		return a.Like
	}
	return p.Shapes().End(a.Like) - 1
}

func (a Alike) print(p *Plan) []string {
	if a.isCopies(p) {
		return p.marker(a.Lines, "the line above, repeated")
	}
	if size := a.after(p) + 1 - a.Like; size > 1 {
		return p.marker(a.Lines, strconv.Itoa(len(a.Lines)/size)+" more like the entry above")
	}
	return p.marker(a.Lines, "like the line above")
}

func (a Alike) check(p *Plan, _ []string, _ int) (Loss, error) {
	if !p.Kept(a.Like) || a.Like > a.Lines[0] {
		return 0, errors.New("the line that they are like is not kept above them")
	}
	if a.isCopies(p) {
		return Lossy, nil
	}
	shapes := p.Shapes()
	size := shapes.End(a.Like) - a.Like
	for entry := range slices.Chunk(a.Lines, size) {
		if shapes.Of(a.Like) == 0 || shapes.Of(entry[0]) != shapes.Of(a.Like) || len(entry) < size || !consecutive(entry) {
			return 0, fmt.Errorf("line %d has another shape than line %d, or is in another section", entry[0]+1, a.Like+1)
		}
	}
	return Lossy, nil
}

var errNotTruncated = errors.New("the host would have shown it all")

// Room leaves out lines for want of room, in output that the host would have truncated anyway.
type Room struct{ Lines []int }

func (r Room) covers() []int          { return r.Lines }
func (r Room) print(p *Plan) []string { return p.marker(r.Lines, "") }

func (r Room) check(p *Plan, _ []string, _ int) (Loss, error) {
	if !p.Truncated {
		return 0, errNotTruncated
	}
	if p.scattered(r.Lines) {
		return 0, errors.New("a line that is shown stands among them")
	}
	return Lossy, nil
}

// Index is Room for lines that start with paths, and counts them by those paths.
// The counts are made here, over the whole output, so they hold whatever Paths a fold names.
type Index struct {
	Lines []int
	// Paths are files, and folders with their final separator.
	Paths []string
}

func (x Index) covers() []int { return x.Lines }

// tally is the lines that start with one path.
type tally struct{ count, first, last int }

func (x Index) tallies(p *Plan) map[string]*tally {
	tallies, longest := map[string]*tally{}, 0
	for _, path := range x.Paths {
		tallies[path], longest = &tally{}, max(longest, len(path))
	}
	for i, line := range p.Lines {
		for end := range min(len(line), longest+1) {
			path := line[:end]
			if text.IsSeparator(line[end]) {
				path = line[:end+1]
			} else if line[end] != ':' {
				continue
			}
			if t := tallies[path]; t != nil {
				if t.count == 0 {
					t.first = i
				}
				t.count, t.last = t.count+1, i
			}
		}
	}
	return tallies
}

func (x Index) print(p *Plan) []string {
	tallies := x.tallies(p)
	var folders text.Groups[string, string]
	for _, path := range x.Paths {
		t := tallies[path]
		folder, name := text.SplitPath(path)
		entry := name + " " + strconv.Itoa(t.count)
		if t.count >= max(rangeFrom, len(p.Lines)/100) {
			entry += " (--lines " + strconv.Itoa(t.first+1) + "-" + strconv.Itoa(t.last+1) + ")"
		}
		folders.Add(folder, entry)
	}
	rows := append(p.marker(x.Lines, ""), "[the paths with the most lines in the whole output, and how many:]")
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

// Clip leaves out parts of a very long line, in output that the host would have truncated anyway.
type Clip struct {
	Line int
	// Gaps are the parts, in bytes and in order.
	Gaps [][2]int
}

// LongLine is the size up to which a line is never clipped.
const LongLine = 600

func (c Clip) covers() []int { return []int{c.Line} }

func (c Clip) print(p *Plan) []string {
	var row strings.Builder
	line, copied := p.Lines[c.Line], 0
	for _, gap := range c.Gaps {
		if gap[0] < copied || gap[1] <= gap[0] || gap[1] > len(line) {
			return []string{""}
		}
		characters := count(utf8.RuneCountInString(line[gap[0]:gap[1]]), "character")
		row.WriteString(line[copied:gap[0]] + markerStart + characters + " of lines " + p.span(c.Line, c.Line) + "]")
		copied = gap[1]
	}
	return []string{row.String() + line[copied:]}
}

func (c Clip) check(p *Plan, rows []string, _ int) (Loss, error) {
	switch {
	case !p.Truncated:
		return 0, errNotTruncated
	case len(p.Lines[c.Line]) <= LongLine, rows[0] == "", !utf8.ValidString(rows[0]):
		return 0, errors.New("the line is short, or a gap is out of place")
	}
	return Lossy, nil
}
