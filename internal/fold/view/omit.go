package view

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"token-optimizer/internal/fold/text"
)

const markerStart = "[… "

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
	marker, span := markerStart+text.Count(len(lines), "line"), s.span(lines[0], lines[len(lines)-1])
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
	// Matches reports whether the rule accounts for the whole of line i, to its end.
	Matches func(i int) bool
	// InPlace keeps the marker where the first line was, though shown lines stand among the others.
	InPlace bool
}

func (r Rule) covers() []int          { return r.Lines }
func (r Rule) print(p *Plan) []string { return p.marker(r.Lines, r.Label) }

func (r Rule) check(_ *Plan, _ []string, _ int) (Loss, error) {
	for _, i := range r.Lines {
		if r.Label == "" || r.Matches == nil || !r.Matches(i) {
			return 0, fmt.Errorf("the rule for %q does not match line %d", r.Label, i+1)
		}
	}
	return Lossy, nil
}

// Alike leaves out lines that have the shape of one which is kept above them, in the same section.
type Alike struct {
	Lines []int
	Like  int
	// List is set where the marker is to give the words in which each line differs.
	List bool
}

func (a Alike) covers() []int { return a.Lines }

// isCopies reports whether the lines directly follow the one that they are like, and are the same to the byte.
func (a Alike) isCopies(p *Plan) bool {
	differs := func(i int) bool { return p.Lines[i] != p.Lines[a.Like] }
	return a.Like >= 0 && a.Lines[0] == a.Like+1 && consecutive(a.Lines) && !slices.ContainsFunc(a.Lines, differs)
}

// about returns the kept lines of the entry that Like starts.
func (a Alike) about(p *Plan) []int {
	if !p.Kept(a.Like) || a.isCopies(p) {
		return []int{a.Like}
	}
	return slices.DeleteFunc(Span(a.Like, p.Shapes().End(a.Like)), func(i int) bool { return !p.Kept(i) })
}

func (a Alike) print(p *Plan) []string {
	if !p.Kept(a.Like) || a.isCopies(p) {
		return p.marker(a.Lines, "the line above, repeated")
	}
	what, size := "like the line above", p.Shapes().End(a.Like)-a.Like
	if size > 1 {
		what = strconv.Itoa(len(a.Lines)/size) + " more like the entry above"
	}
	if a.List {
		what += a.differences(p, size)
	}
	return p.marker(a.Lines, what)
}

// differences lists the words that each entry has in place of those of Like, apart from times.
func (a Alike) differences(p *Plan, size int) string {
	const most = 2000 // bytes
	var like, words text.Words
	like.Read(p.Lines[a.Like])
	list, listed := "", map[string]bool{"": true}
	for entry := range slices.Chunk(a.Lines, size) {
		words.Read(p.Lines[entry[0]])
		var differing []string
		for at, field := range words.Fields[:min(len(words.Fields), len(like.Fields))] {
			if field.Word != like.Fields[at].Word {
				differing = append(differing, field.Word)
			}
		}
		values := strings.Join(differing, " ")
		if listed[values] {
			continue
		}
		if len(list) > most {
			list += "; and others"
			break
		}
		list, listed[values] = list+"; "+values, true
	}
	return strings.Replace(list, "; ", ", with ", 1)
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

// Places leaves out diagnostics that say the same as one which is kept above them,
// apart from where they point and the code that they quote. It lists where they point.
type Places struct {
	// Like and each of Entries are the lines of one diagnostic.
	Like    []int
	Entries [][]int
	// FileOnce is set where places in one file are to share its name: "a.c:3:1,9:4".
	FileOnce bool
}

func (d Places) covers() []int { return slices.Concat(d.Entries...) }

func (d Places) about(p *Plan) []int {
	return slices.DeleteFunc(slices.Clone(d.Like), func(i int) bool { return !p.Kept(i) })
}

func (d Places) print(p *Plan) []string {
	var row strings.Builder
	row.WriteString("[the same at")
	for n, entry := range d.Entries {
		at := text.FirstLocation(p.texts(entry))
		if n > 0 && (d.FileOnce || at.Path == "") && at.Path == text.FirstLocation(p.texts(d.Entries[n-1])).Path {
			row.WriteString("," + strings.TrimPrefix(at.Place, ":"))
		} else {
			row.WriteString(" " + at.Path + at.Place)
		}
	}
	return []string{row.String() + "]"}
}

func (d Places) check(p *Plan, _ []string, _ int) (Loss, error) {
	says := text.Message(p.texts(d.Like))
	if says == "" || text.Message(p.texts(d.about(p))) != says {
		return 0, errors.New("the message is not kept")
	}
	for _, entry := range d.Entries {
		at := text.FirstLocation(p.texts(entry))
		if at.Place == "" || text.Message(p.texts(entry)) != says {
			return 0, fmt.Errorf("line %d has no location, or another message", entry[0]+1)
		}
		if at.Path == "" && p.Heading(entry[0]) != p.Heading(d.Like[0]) {
			return 0, fmt.Errorf("line %d is about another file", entry[0]+1)
		}
	}
	return Lossy, nil
}
