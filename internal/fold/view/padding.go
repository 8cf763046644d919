package view

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
)

// The pieces here only take out padding. Their views still need a capture, as the
// text may be a file's, whose spacing the model would quote.

// Table puts one tab in place of the padding between columns. An empty cell is still seen, between two tabs.
type Table struct {
	Lines []int
	// Starts is where each column but the first starts, in characters.
	Starts []int
}

func (t Table) covers() []int { return t.Lines }

func (t Table) cells(line string) []string {
	row, from := []rune(line), 0
	cells := make([]string, 0, len(t.Starts)+1)
	for _, start := range slices.Concat(t.Starts, []int{len(row)}) {
		to := max(min(start, len(row)), from)
		cells, from = append(cells, string(row[from:to])), to
	}
	return cells
}

func (t Table) print(p *Plan) []string {
	rows := make([]string, len(t.Lines))
	for n, i := range t.Lines {
		cells := t.cells(p.Lines[i])
		for c, cell := range cells {
			// The indent of a name may show what it belongs to. That of a number only aligns it.
			if bare := strings.TrimLeft(cell, " "); text.Digits(bare) > 0 {
				cell = bare
			}
			cells[c] = strings.TrimRight(cell, " ")
		}
		rows[n] = strings.TrimRight(strings.Join(cells, "\t"), "\t")
	}
	return rows
}

func (t Table) check(p *Plan, rows []string, _ int) (Loss, error) {
	for n, i := range t.Lines {
		read := strings.Split(rows[n], "\t")
		for c, cell := range t.cells(p.Lines[i]) {
			if strings.Contains(cell, "\t") || c < len(read)-1 && !strings.HasSuffix(cell, "  ") {
				return 0, errors.New("a cell holds a tab, or is cut in two")
			}
			if c < len(read) && strings.TrimSpace(read[c]) != strings.TrimSpace(cell) {
				return 0, errors.New("it does not read back as its cells")
			}
		}
	}
	return neighbours(t.Lines)
}

func neighbours(lines []int) (Loss, error) {
	if !consecutive(lines) {
		return 0, errors.New("the lines are not neighbours")
	}
	return Lossy, nil
}

// Tree shows the depth of each node of a drawn tree by indentation alone.
type Tree struct{ Lines []int }

func (t Tree) covers() []int { return t.Lines }

func (t Tree) print(p *Plan) []string {
	rows := make([]string, len(t.Lines))
	for n, i := range t.Lines {
		column, name := text.Branch(p.Lines[i])
		rows[n] = strings.Repeat(" ", column/2+1) + name
	}
	return rows
}

func (t Tree) check(p *Plan, rows []string, _ int) (Loss, error) {
	columnAt := map[int]int{}
	for n, i := range t.Lines {
		column, name := text.Branch(p.Lines[i])
		if known, seen := columnAt[text.Indent(rows[n])]; name == "" || text.Unindent(rows[n]) != name || seen && known != column {
			return 0, errors.New("a line is no branch, or two depths would read as one")
		}
		columnAt[text.Indent(rows[n])] = column
	}
	return neighbours(t.Lines)
}

// JSON joins the lines of a JSON document without their indentation. The space after
// a colon stays, as that is how a pair is quoted and searched for.
type JSON struct{ Lines []int }

func (j JSON) covers() []int { return j.Lines }

// The lengths from which a row of JSON is ended: before an object in an array, so
// that records have a row each; before a named object; and anywhere.
const (
	beforeRecord = 40
	beforeObject = 300
	anywhere     = 1000
)

func (j JSON) print(p *Plan) (rows []string) {
	var row []byte
	for _, i := range j.Lines {
		part := strings.Trim(p.Lines[i], " \t\r")
		limit := anywhere
		if strings.HasPrefix(part, "{") {
			limit = beforeRecord
		} else if strings.HasSuffix(part, "{") {
			limit = beforeObject
		}
		if len(row) >= limit && !text.IsAt(part, 0, "}]") {
			rows, row = append(rows, string(row)), row[:0]
		}
		row = append(row, part...)
	}
	return append(rows, string(row))
}

func (j JSON) check(p *Plan, rows []string, own int) (Loss, error) {
	var before, after bytes.Buffer
	if json.Compact(&before, []byte(strings.Join(p.texts(j.Lines), "\n"))) != nil ||
		json.Compact(&after, []byte(strings.Join(rows[:own], "\n"))) != nil || !bytes.Equal(before.Bytes(), after.Bytes()) {
		return 0, errors.New("it is not one JSON value, or does not read back as the same")
	}
	return neighbours(j.Lines)
}
