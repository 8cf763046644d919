package view

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"token-optimizer/internal/fold/text"
)

// page is a view before it is checked: its rows, and what each stretch of them stands for.
type page struct {
	rows  []string
	parts []part
	// hasForms is set where the reader has to tell forms from kept lines.
	hasForms bool
	folder   string // that is written "…/", if any
}

// part is a piece, or else a kept line, and the index of its first row.
type part struct {
	piece     Piece
	line, row int
}

// literal goes before a kept line that could be taken for one of our own.
const literal = "[as printed:] "

// layOut puts each piece where its first line was, with two exceptions. A count
// of like lines follows the line that they are like. A count of lines from all
// over the output goes at the top, where it belongs to no heading.
func (p *Plan) layOut() page {
	g := page{rows: make([]string, 0, min(len(p.Lines), 1024))}
	add := func(piece Piece) {
		g.parts = append(g.parts, part{piece: piece, row: len(g.rows)})
		g.rows = append(g.rows, piece.print(p)...)
	}
	if p.note != "" {
		g.rows = append(g.rows, p.note)
	}
	first, below := make([]int, len(p.pieces)), map[int][]Piece{} // first counts from 1
	for n, piece := range p.pieces {
		switch piece := piece.(type) {
		case footnote:
			if about := piece.about(p); len(about) > 0 {
				below[about[len(about)-1]] = append(below[about[len(about)-1]], piece)
			}
			continue
		case Rule, Index:
			if rule, _ := piece.(Rule); !rule.InPlace && p.scattered(piece.covers()) {
				add(piece)
				continue
			}
		case Matches, Names, Template:
			g.hasForms = true
		}
		first[n] = piece.covers()[0] + 1
	}
	var prefix Prefix
	for i, line := range p.Lines {
		if p.PrefixOf(i) != prefix && (p.Kept(i) || first[p.owner[i]-1] == i+1) {
			prefix = p.PrefixOf(i)
			add(prefix)
		}
		if p.Kept(i) {
			g.parts = append(g.parts, part{line: i, row: len(g.rows)})
			g.rows = append(g.rows, p.withNumber(i, line))
			for _, piece := range below[i] {
				add(piece)
			}
		} else if first[p.owner[i]-1] == i+1 {
			add(p.pieces[p.owner[i]-1])
		}
	}
	if g.folder = p.Paths.commonFolder(g.rows); g.folder != "" || g.hasForms {
		g.hasForms = true
		g.quoteLookalikes()
	}
	if g.folder != "" {
		g.rows = p.Paths.shorten(g.rows, g.folder)
	}
	return g
}

// quoteLookalikes marks each kept line that would read as the start of a form, or as a further row of one.
func (g *page) quoteLookalikes() {
	for n, part := range slices.Backward(g.parts) {
		if part.piece != nil {
			continue
		}
		row, afterMatches := g.rows[part.row], false
		if n > 0 {
			_, afterMatches = g.parts[n-1].piece.(Matches)
		}
		_, size := readForm(g.rows[part.row:])
		if size > 0 || afterMatches && continuesMatches(g.rows[part.row:]) || text.HasAnyPrefix(row, markerStart, "[…/ ", `[…\ `) {
			g.rows[part.row] = literal + row
		}
	}
}

// verify reads the page as its reader would, and compares that with the original.
func (p *Plan) verify(g page) (Loss, error) {
	if p.err != nil {
		return 0, p.err
	}
	rows, loss, checked := g.rows, Lossless, 0
	if p.altered {
		loss = Lossy
	}
	if g.folder != "" {
		rows = expandPaths(rows)
	}
	for n, part := range g.parts {
		if part.piece == nil {
			if !p.readsAsKept(g, rows, part) {
				return 0, fmt.Errorf("line %d does not read back", part.line+1)
			}
			continue
		}
		end := len(rows)
		if n+1 < len(g.parts) {
			end = g.parts[n+1].row
		}
		lost, err := part.piece.check(p, rows[part.row:], end-part.row)
		if err != nil {
			return 0, fmt.Errorf("%T at line %d: %w", part.piece, part.piece.covers()[0]+1, err)
		}
		loss, checked = max(loss, lost), checked+min(len(part.piece.covers()), 1)
	}
	if checked != len(p.pieces) {
		return 0, errors.New("a piece has no place in the view")
	}
	return loss, cmp.Or(p.checkNumbers(g, rows), p.checkHeadings())
}

func (p *Plan) readsAsKept(g page, rows []string, kept part) bool {
	row, line := rows[kept.row], p.Lines[kept.line]
	if p.numbers != nil {
		return true // checkNumbers reads these
	}
	if g.hasForms {
		if lines, size := readForm(rows[kept.row:]); size > 0 {
			return size == 1 && slices.Equal(lines, []string{line})
		}
	}
	return row == line
}
