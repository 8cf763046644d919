// Package table takes the padding out of aligned tables. Every cell stays,
// and a column that has one value throughout is said once.
package table

import (
	"cmp"
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
)

// The fewest rows that are taken for a table, and that make a column constant.
const (
	leastRows     = 5
	leastConstant = 10
)

// widest bounds the work on a line that is no row.
const widest = 1000

// Fold squeezes the tables among the lines.
func Fold(lines []text.Line) []text.Line {
	return text.Runs(lines, leastRows, mayBeRow, func(run []text.Line) []text.Line {
		rows := split(run)
		if rows == nil {
			return run
		}
		return text.Shorter(render(run, rows), run)
	})
}

func mayBeRow(line string) bool {
	bare := strings.TrimSpace(line)
	isPadded := text.ContainsAny(bare, "  ", " \t") && !isSide(line)
	return len(line) <= widest && (isRuled(bare) || isPadded)
}

// isSide is text.Comparing, less the rows that start with a dash or a plus of their own:
// a file's mode, CMake's "-- ", a solver's plan.
func isSide(line string) bool {
	if text.HasAnyPrefix(line, "-- ", "-rw", "-r-") {
		return text.Comparing(strings.TrimLeft(line, "- "))
	}
	return text.Comparing(line) && !isPlanned(line)
}

// isPlanned tells a row of a package solver's plan, "  + name  1.2  build", from a side of a diff.
func isPlanned(line string) bool {
	const leastGaps = 3
	row := text.Unindent(line)
	if row == line || !text.HasAnyPrefix(row, "+ ", "- ") {
		return false
	}
	cells := slices.DeleteFunc(strings.Split(row, "  "), func(cell string) bool { return cell == "" })
	return len(cells) > leastGaps
}

// isRuled reports whether a line is one of a table's borders.
func isRuled(line string) bool {
	return len(line) > 8 && text.Only(line, " -=+|:─━═┼┬┴┌┐└┘├┤│")
}

// split cuts the rows into cells, and returns nil if they do not line up. A
// border has no cells. Cells part at tabs, or else at gaps of two or more
// spaces that all rows share, so that "38 kB" is never taken apart.
func split(run []text.Line) [][]string {
	rows := make([][]string, len(run))
	if text.Mostly(run, text.All, func(line string) bool { return strings.Contains(strings.TrimSpace(line), "\t") }) {
		for i := range run {
			rows[i] = strings.Split(text.Unindent(run[i].Text), "\t")
		}
		return rows
	}
	starts, aligned := columnStarts(run)
	if !aligned {
		return nil
	}
	for i := range run {
		if isRuled(strings.TrimSpace(run[i].Text)) {
			continue
		}
		row := []rune(run[i].Text)
		for c, start := range starts[:len(starts)-1] {
			rows[i] = append(rows[i], string(row[min(start, len(row)):min(starts[c+1], len(row))]))
		}
	}
	return rows
}

// columnStarts returns where each column starts, and then the table's width.
// aligned is set if most rows go on past a gap, however narrow, that all share,
// and no value is known only by its place, as a day is in a calendar or a
// child in a tree.
func columnStarts(run []text.Line) (starts []int, aligned bool) {
	var inked [widest + 1]bool
	width := 0
	for i := range run {
		if isRuled(strings.TrimSpace(run[i].Text)) {
			continue
		}
		column := 0
		for _, r := range run[i].Text {
			inked[column] = inked[column] || r != ' '
			column++
		}
		width = max(width, column)
	}
	previous := max(slices.Index(inked[:], true), 0)
	starts = []int{0}
	for column := previous + 2; column < width; column++ {
		if !inked[column] || inked[column-1] {
			continue
		}
		aligned = aligned || text.Mostly(run, text.Most, func(line string) bool { return len(line) > column })
		if nests(run, column, inked[:width]) {
			return nil, false
		}
		if !inked[column-2] {
			starts = append(starts, column)
		} else if skips(run, previous, column) {
			return nil, false
		}
		previous = column
	}
	return append(starts, width), aligned
}

// skips reports whether a row other than the first is blank from start to end, and goes on right there.
func skips(run []text.Line, start, end int) bool {
	return slices.ContainsFunc(run[1:], func(line text.Line) bool {
		row := line.Text
		return len(row) > end+1 && text.Blank(row[start:end]) && !text.Blank(row[end:end+2])
	})
}

// nests reports whether the names in a column are indented to several depths.
// Names that are flush right start at several too, but all end together.
func nests(run []text.Line, column int, inked []bool) bool {
	end := column + slices.Index(inked[column:], false)
	if end < column {
		end = len(inked)
	}
	lengths := map[int]int{} // of the first name at each depth
	ragged := false
	for i := range run {
		row := run[i].Text
		if len(row) <= column || row[column] != ' ' {
			continue
		}
		cell := row[column:min(end, len(row))]
		name, depth := strings.TrimSpace(cell), text.Indent(cell)
		if name == "" || text.IsDigit(name[0]) {
			continue
		}
		lengths[depth] = cmp.Or(lengths[depth], len(name))
		ragged = ragged || lengths[depth] != len(name)
	}
	return ragged && len(lengths) > 1
}

func render(run []text.Line, rows [][]string) []text.Line {
	separator := " "
	for _, row := range rows {
		for c := range row {
			row[c] = text.Squeeze(row[c])
		}
		// An empty cell can be seen only between tabs.
		if empty := slices.Index(row, ""); empty >= 0 && strings.Join(row[empty:], "") != "" {
			separator = "\t"
		}
	}
	var out []text.Line
	if constants := takeConstants(rows); constants != "" {
		out = append(out, text.Cover(run).Heading("[in every row: "+constants+"]"))
	}
	for i, row := range rows {
		line := run[i].Text
		indent := line[:text.Indent(line)]
		switch {
		case row == nil:
			line = "---"
		case row[0] != "" && !text.IsDigit(row[0][0]):
			line = indent + strings.Join(row, separator)
		default:
			line = strings.Join(row, separator)
		}
		out = append(out, text.Line{Text: strings.TrimRight(line, " \t"), Span: run[i].Span})
	}
	return out
}

// takeConstants removes the columns, after the first, whose rows below the
// first all agree. It returns them, each after its heading if it has one.
func takeConstants(rows [][]string) string {
	body := slices.DeleteFunc(slices.Clone(rows), func(row []string) bool { return row == nil })
	isRagged := func(row []string) bool { return len(row) != len(body[0]) }
	if len(body) <= leastConstant || slices.ContainsFunc(body, isRagged) {
		return ""
	}
	const bars = "|│ "
	var constants []string
	constant := make([]bool, len(body[0]))
	for c := 1; c < len(constant); c++ {
		heading, value := body[0][c], body[1][c]
		isTitle := !strings.ContainsAny(heading, "0123456789") && isHeader(body[0])
		differs := func(row []string) bool { return row[c] != value }
		isHeading := heading == value || isTitle
		if len(value) < 2 || !isHeading || slices.ContainsFunc(body[1:], differs) {
			continue
		}
		if constant[c] = true; heading != value {
			value = strings.Trim(heading, bars) + " " + strings.Trim(value, bars)
		}
		constants = append(constants, strings.Trim(value, bars))
	}
	for i, row := range rows {
		rows[i] = row[:0]
		for c, cell := range row {
			if !constant[c] {
				rows[i] = append(rows[i], cell)
			}
		}
	}
	return strings.Join(constants, ", ")
}

// isHeader reports whether every cell of a row reads as a column's title.
func isHeader(row []string) bool {
	return !slices.ContainsFunc(row, func(cell string) bool {
		return cell == "" || text.IsAt(cell, 0, "abcdefghijklmnopqrstuvwxyz0123456789")
	})
}
