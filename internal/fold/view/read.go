package view

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"token-optimizer/internal/fold/text"
)

// readForm reads the form that starts the rows, from the text alone. It returns
// the lines that the form stands for and how many rows it takes, or 0 if there is none.
func readForm(rows []string) (lines []string, size int) {
	if line, found := strings.CutPrefix(rows[0], literal); found {
		return []string{line}, 1
	}
	if lines, size = readTemplate(rows); size > 0 {
		return lines, size
	}
	if lines = readNames(rows[0]); lines != nil {
		return lines, 1
	}
	return readMatches(rows)
}

func readNames(row string) (lines []string) {
	folder, names, found := strings.Cut(row, ": ")
	if !found || folder == "" || !text.IsSeparator(folder[len(folder)-1]) || text.IsAt(folder, 0, " \t[") || matchNumbers(row) != "" {
		return nil
	}
	for name := range strings.SplitSeq(names, " ") {
		lines = append(lines, folder+name)
	}
	return lines
}

// matchNumbers returns the start of a row of Matches up to its text: "12:", "12-", "12,40:" or ":".
func matchNumbers(row string) string {
	end := text.Digits(row)
	for end > 0 && text.IsAt(row, end, ",") && text.Digits(row[end+1:]) > 0 {
		end += 1 + text.Digits(row[end+1:])
	}
	if text.IsAt(row, end, ":") || end > 0 && text.IsAt(row, end, "-") {
		return row[:end+1]
	}
	return ""
}

// continuesMatches reports whether the rows start with a row of Matches, perhaps after grep's separator.
func continuesMatches(rows []string) bool {
	if len(rows) > 1 && rows[0] == "--" {
		rows = rows[1:]
	}
	return len(rows) > 0 && matchNumbers(rows[0]) != ""
}

func readMatches(rows []string) (lines []string, size int) {
	path := rows[0]
	if len(rows) < 2 || matchNumbers(rows[1]) == "" || matchNumbers(path) != "" || !text.IsPath(path) {
		return nil, 0
	}
	merged := false
	for size = 1; continuesMatches(rows[size:]); size++ {
		row := rows[size]
		switch start := matchNumbers(row); start {
		case "":
			lines = append(lines, row)
		case ":":
			lines = append(lines, path+row)
		default:
			rest := row[len(start)-1:]
			for number := range strings.SplitSeq(start[:len(start)-1], ",") {
				lines = append(lines, path+rest[:1]+number+rest)
			}
			merged = merged || strings.Contains(start, ",")
		}
	}
	if merged {
		numberOf := func(line string) int {
			line = line[min(len(path)+1, len(line)):]
			number, _ := strconv.Atoi(line[:text.Digits(line)])
			return number
		}
		slices.SortStableFunc(lines, func(a, b string) int { return cmp.Compare(numberOf(a), numberOf(b)) })
	}
	return lines, size
}

// mostCopies bounds what a line that only looks like a template can make us read.
const mostCopies = 1 << 20

func cutCount(row string) (n int, rest string) {
	n, _ = strconv.Atoi(row[:text.Digits(row)])
	return min(n, mostCopies), row[text.Digits(row):]
}

func readTemplate(rows []string) (lines []string, size int) {
	start, found := strings.CutPrefix(rows[0], "[")
	if !found {
		return nil, 0
	}
	n, start := cutCount(start)
	if rest, found := strings.CutPrefix(start, blocksOf); found {
		return readBlocks(n, rest, rows)
	}
	form := Hole
	inline, found := strings.CutPrefix(start, bareLines)
	if rest, hasForm := strings.CutPrefix(start, linesOf); hasForm {
		form, inline, found = strings.Cut(rest, linesEnd)
	}
	if !found {
		return nil, 0
	}
	fills, size := strings.Fields(inline), 1
	if inline == "" {
		size = min(1+n, len(rows))
		fills = rows[1:size]
	}
	fixed := strings.Split(form, Hole)
	for _, fill := range fills {
		var line strings.Builder
		line.WriteString(fixed[0])
		for at, value := range strings.SplitN(fill, " ", len(fixed)-1) {
			line.WriteString(value + fixed[at+1])
		}
		lines = append(lines, line.String())
	}
	return lines, size
}

func readBlocks(n int, rest string, rows []string) (lines []string, size int) {
	height, _ := cutCount(rest)
	size = min(1+height, len(rows))
	form := rows[1:size]
	if size == len(rows) || rows[size] != blockValues {
		return slices.Repeat(form, min(n, mostCopies/size)), size
	}
	fills := rows[size+1 : min(size+1+n, len(rows))]
	for _, fill := range fills {
		var pairs []string
		for at, value := range strings.Split(fill, valueBar) {
			pairs = append(pairs, NumberedHole(at), value)
		}
		filler := strings.NewReplacer(pairs...)
		for _, line := range form {
			lines = append(lines, filler.Replace(line))
		}
	}
	return lines, size + 1 + len(fills)
}
