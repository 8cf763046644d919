package repeat

import (
	"strings"

	"token-optimizer/internal/fold/text"
)

// leastTagged is the shortest run of lines whose tag is said once.
const leastTagged = 10

// Tags says once the number of a process that starts each line of a run, as in
// "==4711== ". A tag with letters stays, as it may be a level that is searched for.
func Tags(lines []text.Line) []text.Line {
	return text.RunsBy(lines, leastTagged, tagOf, func(tag string, run []text.Line) []text.Line {
		out := []text.Line{text.Cover(run).Heading("[the next " + text.Itoa(len(run)) + " lines start with " + tag + "]")}
		for _, line := range run {
			line.Text = strings.TrimPrefix(line.Text[len(tag):], " ")
			out = append(out, line)
		}
		return out
	})
}

// tagOf returns the line's first word if it is a number of three or more digits inside punctuation.
func tagOf(line string) string {
	const fence = "=-*[]"
	if line == "" || strings.IndexByte(fence, line[0]) < 0 {
		return ""
	}
	tag, _, _ := strings.Cut(line, " ")
	if number := strings.Trim(tag, fence); len(number) < 3 || !text.IsNumber(number) || text.IsDigit(tag[len(tag)-1]) {
		return ""
	}
	return tag
}
