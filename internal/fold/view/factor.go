package view

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"token-optimizer/internal/fold/text"
)

// mergeLimit bounds the cost of growing a list of line numbers.
const mergeLimit = 1000

// Matches says a file's name once, above the lines of a search that start with it, as
// `rg --heading` does. Matches with the same text share a row: "12,40:text".
type Matches struct {
	Lines []int
	Path  string
}

func (m Matches) covers() []int { return m.Lines }

func (m Matches) print(p *Plan) []string {
	rows := append(make([]string, 0, len(m.Lines)+1), m.Path)
	mergeable, previous := len(m.Lines) <= mergeLimit, 0
	for _, i := range m.Lines {
		row := strings.TrimPrefix(p.Lines[i], m.Path)
		if text.IsAt(row, 0, ":-") && text.StartsNumbered(row[1:], row[0]) {
			row = row[1:]
		}
		number, _ := strconv.Atoi(row[:text.Digits(row)])
		mergeable = mergeable && text.StartsNumbered(row, ':') && number > previous
		rows, previous = append(rows, row), number
	}
	if !mergeable {
		return rows
	}
	merged, place := rows[:1], map[string]int{}
	for _, row := range rows[1:] {
		content := row[text.Digits(row):]
		if at, seen := place[content]; seen {
			merged[at] = strings.TrimSuffix(merged[at], content) + "," + row
			continue
		}
		place[content], merged = len(merged), append(merged, row)
	}
	return merged
}

func (m Matches) check(p *Plan, rows []string, own int) (Loss, error) {
	if p.scattered(m.Lines) {
		return 0, errNotNeighbours
	}
	return p.readsBack(m.Lines, rows, own)
}

// Names puts the names in one folder on one row: "src/: a.go b.go".
type Names struct {
	Lines  []int
	Folder string // with its final separator
}

func (n Names) covers() []int { return n.Lines }

func (n Names) print(p *Plan) []string {
	var row strings.Builder
	row.WriteString(n.Folder + ":")
	for _, i := range n.Lines {
		row.WriteString(" " + strings.TrimPrefix(p.Lines[i], n.Folder))
	}
	return []string{row.String()}
}

func (n Names) check(p *Plan, rows []string, own int) (Loss, error) {
	return p.readsBack(n.Lines, rows, own)
}

// Hole stands in a form of one line for what differs. A form of several lines
// numbers its holes, {1} and so on, and may use one more than once.
const Hole = "{}"

// NumberedHole returns the hole of a form of several lines for the value with an index.
func NumberedHole(index int) string { return "{" + strconv.Itoa(index+1) + "}" }

// Template says once the form of some lines, or of some blocks of lines, and then
// the values that fill its holes. The lines are taken as text.Unpad gives them.
type Template struct {
	Lines []int
	Form  []string
	// Values has a row for each line or block.
	Values [][]string
}

func (t Template) covers() []int { return t.Lines }

// The fixed words of a template.
const (
	linesOf     = " lines, each `"
	linesEnd    = "`:]"
	bareLines   = " lines:]"
	blocksOf    = " blocks, each with these "
	blockValues = "[what fills {1} | {2} | … in each block:]"
	valueBar    = " | "
)

func (t Template) print(*Plan) []string {
	start := "[" + strconv.Itoa(len(t.Values))
	if len(t.Form) != 1 {
		rows := append([]string{start + blocksOf + strconv.Itoa(len(t.Form)) + bareLines}, t.Form...)
		if len(t.Values) == 0 || len(t.Values[0]) == 0 {
			return rows
		}
		rows = append(rows, blockValues)
		for _, values := range t.Values {
			rows = append(rows, strings.Join(values, valueBar))
		}
		return rows
	}
	rows := []string{start + linesOf + t.Form[0] + linesEnd}
	if t.Form[0] == Hole {
		rows[0] = start + bareLines
	}
	for _, values := range t.Values {
		rows = append(rows, strings.Join(values, " "))
	}
	if !slices.ContainsFunc(rows[1:], func(row string) bool { return row == "" || text.HasBlank(row) }) {
		return []string{strings.Join(rows, " ")}
	}
	return rows
}

func (t Template) check(p *Plan, rows []string, own int) (Loss, error) {
	if p.scattered(t.Lines) && text.Indent(p.Lines[t.Lines[0]]) > 0 {
		for block := range slices.Chunk(t.Lines, max(len(t.Form), 1)) {
			if p.Heading(block[0]) != p.Heading(t.Lines[0]) {
				return 0, errors.New("a row is moved from under its heading")
			}
		}
	}
	return p.readsBack(t.Lines, rows, own)
}

// readsBack checks that the rows, read with no knowledge of the plan, give the lines.
// Lines that were gathered from several places have lost their order.
func (p *Plan) readsBack(lines []int, rows []string, own int) (Loss, error) {
	read, size := readForm(rows)
	same := func(line string, i int) bool { return line == p.Lines[i] || line == text.Unpad(p.Lines[i]) }
	if size != own || !slices.EqualFunc(read, lines, same) {
		return 0, errors.New("it does not read back as its lines")
	}
	if !consecutive(lines) {
		return Lossy, nil
	}
	return Lossless, nil
}
