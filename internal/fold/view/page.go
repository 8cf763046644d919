package view

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
)

// page is a view before it is checked: its rows, and what each stretch of them stands for.
type page struct {
	rows  []string
	parts []part
	// hasForms is set where the reader has to tell forms from kept lines.
	hasForms bool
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
	g := page{hasForms: p.Folder != "", rows: make([]string, 0, min(len(p.Lines), 4096))}
	add := func(piece Piece) {
		g.parts = append(g.parts, part{piece: piece, row: len(g.rows)})
		g.rows = append(g.rows, piece.print(p)...)
	}
	if p.note != "" {
		g.rows = append(g.rows, p.note)
	}
	at, below := map[int]Piece{}, map[int][]Piece{}
	for _, piece := range p.pieces {
		switch piece := piece.(type) {
		case Alike:
			last := piece.after(p)
			below[last] = append(below[last], piece)
			continue
		case Rule:
			if p.scattered(piece.Lines) {
				add(piece)
				continue
			}
		case Matches, Names, Template:
			g.hasForms = true
		}
		at[piece.covers()[0]] = piece
	}
	for i, line := range p.Lines {
		if p.Kept(i) {
			g.parts = append(g.parts, part{line: i, row: len(g.rows)})
			g.rows = append(g.rows, p.withNumber(i, line))
		} else if piece := at[i]; piece != nil {
			add(piece)
		}
		for _, piece := range below[i] {
			add(piece)
		}
	}
	if g.hasForms {
		g.quoteLookalikes()
	}
	if p.Folder != "" {
		g.shortenPaths(p.Folder)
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

const standsFor = " stands for "

// Ellipsis starts the short form of Plan.Folder. An original that has it before a separator can have no Folder.
const Ellipsis = "…"

// shortenPaths writes the folder's short form at the start of each path, under a
// legend. Errors and the sides of an assertion stay word for word.
func (g *page) shortenPaths(folder string) {
	short := Ellipsis + folder[len(folder)-1:]
	for i, row := range g.rows {
		if !strings.Contains(row, folder) || text.StaysWhole(row) {
			continue
		}
		var out strings.Builder
		copied := 0
		for at := range text.PathStarts(row) {
			if at >= copied && strings.HasPrefix(row[at:], folder) {
				out.WriteString(row[copied:at] + short)
				copied = at + len(folder)
			}
		}
		g.rows[i] = out.String() + row[copied:]
	}
	g.rows = slices.Insert(g.rows, 0, "["+short+standsFor+folder+"]")
}

// expandPaths undoes shortenPaths from the rows alone.
func expandPaths(rows []string) []string {
	short, folder, _ := strings.Cut(rows[0][1:len(rows[0])-1], standsFor)
	expanded := make([]string, len(rows)-1)
	for i, row := range rows[1:] {
		expanded[i] = strings.ReplaceAll(row, short, folder)
	}
	return expanded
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
	if p.Folder != "" {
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
		loss, checked = max(loss, lost), checked+1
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
