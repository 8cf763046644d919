package history

import (
	"strconv"
	"strings"

	"token-optimizer/internal/fold/text"
)

// blamed is a line of git blame.
type blamed struct {
	hash   string
	about  string // the file's old name if any, the author and the date
	number int
	code   string
}

func parseBlamed(line string) (b blamed, ok bool) {
	hash, rest, _ := strings.Cut(line, " ")
	if bare := strings.TrimPrefix(hash, "^"); len(bare) < 7 || text.HexDigits(bare) != len(bare) {
		return blamed{}, false
	}
	// The author's name may hold a bracket too; ours follows the line number.
	for end := 1; end < len(rest); end++ {
		if rest[end] != ')' || !text.IsDigit(rest[end-1]) {
			continue
		}
		start := strings.LastIndexByte(rest[:end], ' ') + 1
		number, err := strconv.Atoi(rest[start:end])
		b = blamed{hash: hash, about: rest[:start], number: number, code: strings.TrimPrefix(rest[end+1:], " ")}
		return b, err == nil && strings.Contains(b.about, "(")
	}
	return blamed{}, false
}

// blame heads each stretch of code with its commit and line numbers, and gives
// a commit's author and date only the first time.
func blame(lines []text.Line) []text.Line {
	parsed := make([]blamed, len(lines))
	for i := range lines {
		parsed[i], _ = parseBlamed(lines[i].Text)
	}
	var out []text.Line
	told := map[string]string{}
	for start, end := 0, 0; start < len(parsed); start = end {
		first := parsed[start]
		end = start + 1
		for end < len(parsed) && parsed[end].follows(parsed[end-1]) {
			end++
		}
		heading := first.hash + " line " + text.Itoa(first.number)
		if end-start > 1 {
			heading = first.hash + " lines " + text.Itoa(first.number) + "-" + text.Itoa(parsed[end-1].number)
		}
		if about := text.Squeeze(first.about) + ")"; told[first.hash] != about {
			told[first.hash] = about
			heading += " " + about
		}
		out = append(out, text.Cover(lines[start:end]).Heading(heading+":"))
		for i := start; i < end; i++ {
			out = append(out, lines[i].Regrouped(parsed[i].code))
		}
	}
	return out
}

func (b blamed) follows(previous blamed) bool {
	return b.hash == previous.hash && b.number == previous.number+1
}
