package view

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"token-optimizer/internal/fold/text"
)

// Only returns a plan that shows no more than the wanted lines and their headings.
// A piece stays if what it stands for, or speaks of, is wanted. The other lines go
// into a Room each gap, or, if an index is given, all into that.
func (p *Plan) Only(wanted []int, index *Index) *Plan {
	shown := make([]bool, len(p.Lines))
	show := func(lines []int) {
		for _, i := range lines {
			for ; i >= 0 && !shown[i]; i = p.Heading(i) {
				shown[i] = true
			}
		}
	}
	show(wanted)
	only := NewPlan(p.Source)
	only.Paths, only.err = p.Paths, p.err
	for _, piece := range p.pieces {
		about := piece.covers()
		switch piece := piece.(type) {
		case footnote:
			about = piece.about(p)
		case Rule:
			if !piece.InPlace && p.scattered(about) || about[0] == 0 || shown[about[0]-1] {
				only.Add(piece)
				continue
			}
		}
		if slices.ContainsFunc(about, func(i int) bool { return shown[i] }) {
			show(about)
			only.Add(piece)
		}
	}
	var gap []int
	for i := range p.Lines {
		switch {
		case text.Blank(p.Lines[i]) && len(gap) == 0 && i+1 < len(shown) && shown[i+1] && (p.Heading(i) < 0 || shown[p.Heading(i)]):
			// A blank line is shorter than its marker.
		case !shown[i] && only.Kept(i):
			gap = append(gap, i)
		case index == nil && len(gap) > 0 && only.Shown(i):
			only.Add(Room{gap})
			gap = nil
		}
		if shown[i] && p.owner[i] == pinned {
			only.Pin(i)
		}
	}
	if len(gap) > 0 && index != nil {
		only.Add(Index{Lines: gap, Width: index.Width, ByFile: index.ByFile})
	} else if len(gap) > 0 {
		only.Add(Room{gap})
	}
	return only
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
	return p.neighbours(r.Lines)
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
		characters := text.Count(utf8.RuneCountInString(line[gap[0]:gap[1]]), "character")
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
