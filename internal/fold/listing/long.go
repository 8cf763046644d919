package listing

import (
	"strings"

	"token-optimizer/internal/fold/text"
)

// entry is a row of `ls -l`.
type entry struct {
	owner string // mode, links, user and group
	size  string
	date  string
	name  text.Line
}

// parseLong takes a row apart. The date may be in any language: it runs up to
// the first time of day, or to a year in its third word.
func parseLong(line string) (e entry, ok bool) {
	if !hasMode(line) {
		return entry{}, false
	}
	const beforeDate, mostWords = 5, 8
	var words []string
	for rest := line; len(words) < mostWords; {
		word, after, found := strings.Cut(strings.TrimLeft(rest, " "), " ")
		if !found {
			break
		}
		words, rest = append(words, word), after
		isTime := len(word) == len("12:00") && word[2] == ':'
		isYear := len(words) == mostWords && len(word) == len("2026") && text.IsNumber(word)
		if isYear || len(words) > beforeDate && isTime {
			e = entry{owner: strings.Join(words[:4], " "), size: words[4], date: strings.Join(words[beforeDate:], " ")}
			e.name.Text = rest
			return e, rest != "" && text.IsNumber(words[1]) && text.IsDigit(words[4][0])
		}
	}
	return entry{}, false
}

func hasMode(line string) bool {
	return len(line) > 10 && strings.IndexByte("-dlbcps", line[0]) >= 0 && text.Only(line[1:10], "-rwxsStT")
}

// Long folds the rows of `ls -l` under what they share. With ordered set, as
// for `ls -lt`, only neighbours are grouped.
func Long(lines []text.Line, ordered bool) []text.Line {
	isRow := func(line string) bool { _, ok := parseLong(line); return ok }
	return text.Runs(lines, 4, isRow, func(run []text.Line) []text.Line {
		entries := make([]entry, len(run))
		for i, line := range run {
			entries[i], _ = parseLong(line.Text)
			entries[i].name.Span = line.Span
		}
		var out []text.Line
		for _, owned := range groupBy(entries, ordered, func(e entry) string { return e.owner }) {
			out = append(out, text.Shorter(bySizeAndDate(owned, ordered), oneEach(owned))...)
		}
		return out
	})
}

func groupBy(entries []entry, neighboursOnly bool, key func(entry) string) [][]entry {
	type place struct {
		key string
		run int
	}
	var groups text.Groups[place, entry]
	at := place{}
	for _, e := range entries {
		next := key(e)
		if neighboursOnly && next != at.key {
			at.run++
		}
		at.key = next
		groups.Add(at, e)
	}
	return groups.Values
}

// bySizeAndDate joins the names of rows that are alike in all else.
func bySizeAndDate(entries []entry, ordered bool) []text.Line {
	var out []text.Line
	for _, alike := range groupBy(entries, ordered, func(e entry) string { return e.size + " " + e.date }) {
		columns := alike[0].owner + " " + alike[0].size + " " + alike[0].date
		names, joinable := make([]text.Line, len(alike)), len(alike) > 1
		for i, e := range alike {
			names[i], joinable = e.name, joinable && isName(e.name.Text)
		}
		if joinable {
			out = appendNames(out, columns+": ", names)
			continue
		}
		for _, name := range names {
			out = append(out, name.Regrouped(columns+" "+name.Text))
		}
	}
	return out
}

// oneEach gives each row a line, under the columns that all share.
func oneEach(entries []entry) []text.Line {
	heading, oneDate := entries[0].owner, true
	for _, e := range entries {
		oneDate = oneDate && e.date == entries[0].date
	}
	if oneDate {
		heading += " " + entries[0].date
	}
	span := entries[0].name.Span
	span.Add(entries[len(entries)-1].name.Span)
	out := []text.Line{span.Heading(heading + ":")}
	for _, e := range entries {
		columns := " " + e.size + " "
		if !oneDate {
			columns += e.date + " "
		}
		out = append(out, e.name.Regrouped(columns+e.name.Text))
	}
	return out
}
