// Package view checks a plan for shortening a result, and prints it. Folds only
// propose: every marker and every regrouped line is written here, and says only
// what was verified against the original.
//
// A plan puts each line of the original in exactly one piece:
//
//   - A line that no piece takes is kept as it is.
//   - A factor (Matches, Names, Template, Tree, JSON) says once what its lines
//     share. Read back from the printed text alone, it must give the same lines, padding aside.
//   - An omission (Rule, Alike, Places, Repeat, Room, Index) leaves its lines out under a
//     marker, and must have its ground.
//   - A Clip leaves out parts of one very long line.
//
// A plan that fails a check is refused whole, and the caller shows the original.
package view

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrRefused is the error of a plan that fails a check. It is always a bug in a fold.
var ErrRefused = errors.New("plan refused")

// Piece is some lines of the original, and what stands for them in the view.
type Piece interface {
	// covers returns the lines, in rising order.
	covers() []int
	// print may rely on the lines being in range, and on nothing else.
	print(p *Plan) []string
	// check is given the view from the piece's first row on, and how many rows are the piece's.
	check(p *Plan, rows []string, own int) (Loss, error)
}

// footnote is a piece that speaks of some kept lines, and is printed below the last of them.
type footnote interface {
	Piece
	about(p *Plan) []int
}

// Loss is what a view does not give its reader. It is computed from the plan.
type Loss uint8

// The losses, in rising order.
const (
	// Lossless: the original can be read back from the view.
	Lossless Loss = iota
	// Known: only lines that the model already has are left out.
	Known
	// Lossy: the original must be stored, so that it can be recovered.
	Lossy
)

// View is a plan that passed its checks, printed.
type View struct {
	Text string
	Loss Loss
}

// Plan is the pieces proposed for one source.
type Plan struct {
	*Source
	// NumberEvery thins the numbers of a Numbered source to the multiples of it. 0 keeps them all.
	NumberEvery int
	// Paths says where a folder that many paths share may be written "…/", under a legend.
	Paths Shortening

	pieces []Piece
	owner  []int32 // for each line, its piece's index plus one, or else 0, pinned or noted
	err    error
}

// The owners of a line that is kept, and that no piece may take.
const (
	pinned = -1
	noted  = -2 // a footnote speaks of it
)

// NewPlan returns a plan that keeps every line.
func NewPlan(source *Source) *Plan {
	return &Plan{Source: source, owner: make([]int32, len(source.Lines))}
}

// Clone returns a plan that can be added to without changing p.
func (p *Plan) Clone() *Plan {
	clone := *p
	clone.pieces, clone.owner = slices.Clone(p.pieces), slices.Clone(p.owner)
	return &clone
}

// Kept reports whether line i exists and no piece has taken it.
func (p *Plan) Kept(i int) bool { return i >= 0 && i < len(p.owner) && p.owner[i] <= 0 }

// Free reports whether a piece may take line i.
func (p *Plan) Free(i int) bool { return i >= 0 && i < len(p.owner) && p.owner[i] == 0 }

// StandsForMore reports whether line i is kept as the example of others that are left out.
func (p *Plan) StandsForMore(i int) bool { return p.owner[i] == noted }

// Pin keeps a line from every piece that is added later.
func (p *Plan) Pin(i int) {
	if p.Free(i) {
		p.owner[i] = pinned
	}
}

// Shown reports whether the reader of the view has the whole text of line i:
// it is kept, in a factor, or a repeat.
func (p *Plan) Shown(i int) bool {
	if p.Kept(i) {
		return true
	}
	switch p.pieces[p.owner[i]-1].(type) {
	case Rule, Alike, Places, Room, Index, Clip:
		return false
	}
	return true
}

// Add gives lines to a piece. Any fault is reported by Print.
func (p *Plan) Add(piece Piece) {
	if !p.available(piece.covers()) || p.mixesPrefixes(piece) {
		p.err = fmt.Errorf("%T has no lines, or ones that are out of order, out of range, taken, or of two programs", piece)
		return
	}
	p.pieces = append(p.pieces, piece)
	for _, i := range piece.covers() {
		p.owner[i] = int32(len(p.pieces))
	}
	if note, ok := piece.(footnote); ok {
		for _, i := range note.about(p) {
			if p.Kept(i) {
				p.owner[i] = noted
			}
		}
	}
}

// Offer adds a piece if it holds by itself and is shorter than its lines, and
// reports whether it did. So a fold need not know which lines a piece cannot represent.
func (p *Plan) Offer(piece Piece) bool {
	if !p.available(piece.covers()) || p.mixesPrefixes(piece) {
		return false
	}
	rows := piece.print(p)
	saved := -size(rows)
	for _, i := range piece.covers() {
		saved += len(p.Lines[i]) + 1
	}
	if saved <= 0 {
		return false
	}
	if _, err := piece.check(p, rows, len(rows)); err != nil {
		return false
	}
	p.Add(piece)
	return true
}

func (p *Plan) available(lines []int) bool {
	for n, i := range lines {
		if !p.Free(i) || n > 0 && i <= lines[n-1] {
			return false
		}
	}
	return len(lines) > 0
}

// scattered reports whether a line that is shown stands among the lines without being one of them.
func (p *Plan) scattered(lines []int) bool {
	for n := 1; n < len(lines); n++ {
		for i := lines[n-1] + 1; i < lines[n]; i++ {
			if p.Shown(i) {
				return true
			}
		}
	}
	return false
}

func (p *Plan) texts(lines []int) []string {
	texts := make([]string, len(lines))
	for n, i := range lines {
		texts[n] = p.Lines[i]
	}
	return texts
}

// Span returns the lines from one index up to, but not including, another.
func Span(from, to int) []int {
	lines := make([]int, max(to-from, 0))
	for n := range lines {
		lines[n] = from + n
	}
	return lines
}

func consecutive(lines []int) bool { return lines[len(lines)-1]-lines[0] == len(lines)-1 }

func size(rows []string) int {
	total := len(rows)
	for _, row := range rows {
		total += len(row)
	}
	return total
}

// Print checks the plan and returns its view, or an error that wraps ErrRefused.
func (p *Plan) Print() (View, error) {
	page := p.layOut()
	loss, err := p.verify(page)
	if err != nil {
		return View{}, fmt.Errorf("%w: %w", ErrRefused, err)
	}
	if p.crlf && loss < Lossy {
		return View{Text: strings.Join(page.rows, "\r\n") + p.end, Loss: loss}, nil
	}
	return View{Text: strings.Join(page.rows, "\n") + strings.TrimPrefix(p.end, "\r"), Loss: loss}, nil
}
