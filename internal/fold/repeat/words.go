package repeat

import (
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
)

// leastShared is the fewest bytes in a stretch of words that is said once.
const leastShared = 24

// Words says once a long stretch of words that a run of lines has in the same
// place, such as a compiler's flags. The first and the last line stay whole, and
// so does the word on each side of one that differs.
func Words(lines []text.Line) []text.Line {
	return text.RunsBy(lines, leastTagged, formOf, func(_ form, run []text.Line) []text.Line {
		first := strings.Split(run[0].Text, " ")
		differs := make([]bool, len(first))
		for _, line := range run[1:] {
			for i, word := range strings.Split(line.Text, " ") {
				differs[i] = differs[i] || word != first[i]
			}
		}
		from, to := longestShared(first, differs)
		shared := strings.Join(first[from:to], " ")
		if len(shared) < leastShared || len(shared)*(len(run)-2) < leastSaved {
			return run
		}
		middle := run[1 : len(run)-1]
		heading := "[in the next " + text.Itoa(len(middle)) + " lines, … stands for " + shared + "]"
		out := []text.Line{run[0], text.Cover(middle).Heading(heading)}
		for _, line := range middle {
			words := slices.Replace(strings.Split(line.Text, " "), from, to, "…")
			out = append(out, line.Regrouped(strings.Join(words, " ")))
		}
		return append(out, run[len(run)-1])
	})
}

// form is what the lines of a run have in common.
type form struct {
	first string
	words int
}

// formOf returns no form for a line that is quoted or searched for whole, or is a table's row.
func formOf(line string) form {
	if len(line) < leastShared || text.ContainsAny(text.Unindent(line), "  ", "…") {
		return form{}
	}
	if text.Comparing(line) || text.Complaining(line) {
		return form{}
	}
	return form{first: line[:text.Indent(line)+text.Letters(text.Unindent(line))], words: strings.Count(line, " ") + 1}
}

// longestShared returns the bounds of the longest stretch of words that neither differ nor are beside one that does.
func longestShared(words []string, differs []bool) (from, to int) {
	start, size, most := 0, 0, 0
	for i, word := range words {
		if word == "" || slices.Contains(differs[max(i-1, 0):min(i+2, len(words))], true) {
			start, size = i+1, 0
		} else if size += len(word) + 1; size > most {
			from, to, most = start, i+1, size
		}
	}
	return from, to
}
