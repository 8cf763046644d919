// Package numbered thins out the line numbers that a host puts before the lines
// of a file. Nothing is lost: the text stays byte for byte, and each line's
// number is found by counting on from the last one that is shown.
package numbered

import (
	"strconv"
	"strings"

	"token-optimizer/internal/fold/text"
)

// Row is one line of a result, without its newline.
type Row struct {
	// Number is 0 for a line that is not a file's own, and stays as it is.
	Number int
	Text   string
}

// longestNumber is in digits. It keeps a number well within an int.
const longestNumber = 9

// Parse reads lines of the form " 12|text". It reports false if a line's own
// text could be taken for a number, or for a mark, once it
// stands bare.
func Parse(body string) ([]Row, bool) {
	rows := make([]Row, 0, strings.Count(body, "\n")+1)
	for line := range strings.Lines(body) {
		row := parseRow(strings.TrimSuffix(line, "\n"))
		if row.Number > 0 && couldMislead(row.Text) {
			return nil, false
		}
		rows = append(rows, row)
	}
	return rows, true
}

func parseRow(line string) Row {
	rest := strings.TrimLeft(line, " ")
	digits := text.Digits(rest)
	if digits > longestNumber || !strings.HasPrefix(rest[digits:], "|") {
		return Row{Text: line}
	}
	number, _ := strconv.Atoi(rest[:digits])
	if number == 0 {
		return Row{Text: line}
	}
	return Row{Number: number, Text: rest[digits+1:]}
}

func couldMislead(bare string) bool {
	rest := strings.TrimLeft(bare, "> ")
	if digits := text.Digits(rest); digits > 0 {
		return strings.HasPrefix(rest[digits:], "|")
	}
	return text.HasAnyPrefix(bare, text.MarkPrefix, "… ")
}

// Print keeps the number of each line that follows no numbered line, and of
// each whose number is a multiple of every.
func Print(rows []Row, every int) string {
	size := 0
	for i := range rows {
		size += len(rows[i].Text) + len("1000|\n")
	}
	out := make([]byte, 0, size)
	next := 0
	for _, row := range rows {
		if row.Number > 0 && (row.Number != next || row.Number%every == 0) {
			out = append(strconv.AppendInt(out, int64(row.Number), 10), '|')
		}
		out = append(append(out, row.Text...), '\n')
		if next = 0; row.Number > 0 {
			next = row.Number + 1
		}
	}
	return string(out)
}
