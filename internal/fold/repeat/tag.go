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
	return text.Runs(lines, leastTagged, func(line string) bool { return tagOf(line) != "" }, func(run []text.Line) []text.Line {
		var out []text.Line
		for start, end := 0, 0; start < len(run); start = end {
			tag := tagOf(run[start].Text)
			for end < len(run) && tagOf(run[end].Text) == tag {
				end++
			}
			if end-start < leastTagged {
				out = append(out, run[start:end]...)
				continue
			}
			out = append(out, text.Cover(run[start:end]).Heading("[the next "+text.Itoa(end-start)+" lines start with "+tag+"]"))
			for _, line := range run[start:end] {
				line.Text = strings.TrimPrefix(line.Text[len(tag):], " ")
				out = append(out, line)
			}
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
