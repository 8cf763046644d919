package view

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"token-optimizer/internal/fold/text"
)

// The pieces here only take out padding. Their views still need a capture, as the
// text may be a file's, whose spacing the model would quote.

var errNotNeighbours = errors.New("a line that is shown stands among them")

func (p *Plan) neighbours(lines []int) (Loss, error) {
	if p.scattered(lines) {
		return 0, errNotNeighbours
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
	return p.neighbours(t.Lines)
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
	return p.neighbours(j.Lines)
}
