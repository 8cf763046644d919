// Package search folds the output of grep and its like. Regroup loses nothing:
// every match keeps its file, its line number and its text to the byte.
package search

import (
	"strings"

	"token-optimizer/internal/fold/text"
)

// match is a line of the form path:12:text or, without numbers, path:text.
type match struct {
	path     string
	rest     string // what follows the path and its colon
	numbered bool
}

func parse(line string) (match, bool) {
	end := strings.IndexByte(line, ':')
	if end < 0 {
		return match{}, false
	}
	end = nameEnd(line, end)
	m := match{path: line[:end], rest: line[end+1:], numbered: startsNumbered(line[end+1:], ':')}
	// "grep: no such file" is a complaint, not a match in a file named grep.
	isComplaint := strings.HasPrefix(m.rest, " ") && !strings.ContainsAny(m.path, "/.")
	return m, isPath(m.path) && !isComplaint
}

// nameEnd returns the colon that ends the file's name, which may hold colons
// itself: the first one with the most signs of it.
func nameEnd(line string, first int) int {
	const allSigns, longestName = 2, 255
	best, most := first, signsOfAnEnd(line, first)
	for at := first + 1; most < allSigns && at < min(len(line), first+longestName); at++ {
		if strings.IndexByte(" \t\"'(=", line[at]) >= 0 {
			break
		}
		if line[at] == ':' && signsOfAnEnd(line, at) > most {
			best, most = at, signsOfAnEnd(line, at)
		}
	}
	return best
}

// signsOfAnEnd counts an extension before a colon, and a line number after it.
func signsOfAnEnd(line string, colon int) (signs int) {
	if text.HasExtension(line[:colon]) {
		signs++
	}
	if rest := line[colon+1:]; startsNumbered(rest, ':') && rest[0] != '0' {
		signs++
	}
	return signs
}

// startsNumbered reports whether s starts with a number and then the separator.
func startsNumbered(s string, separator byte) bool {
	digits := text.Digits(s)
	return digits > 0 && digits < len(s) && s[digits] == separator
}

// isRow reports whether s is a match or context with its number and without its file.
func isRow(s string) bool { return startsNumbered(s, ':') || startsNumbered(s, '-') }

// followsName reports whether s starts as ":12:" and "-12-" do.
func followsName(s string) bool {
	return text.HasAnyPrefix(s, ":", "-") && startsNumbered(s[1:], s[0])
}

// isPath tells a file's name from a line number, a time or a phrase.
func isPath(s string) bool {
	if s == "" || text.HasBlank(s) || text.HasAnyPrefix(s, "[", "{", `"`) {
		return false
	}
	return !text.IsDigit(s[0]) || strings.IndexByte(s, '/') >= 0 && text.IsLetter(s[len(s)-1])
}

// Recognise reports whether the lines are matches that name their files. If
// the command is not known to be a search, they must have line numbers too.
func Recognise(sample []text.Line, known bool) bool {
	const amidContext = 5 // percent of the lines
	isMatch := func(line string) bool {
		m, ok := parse(line)
		named := known && strings.ContainsAny(m.path, "/.")
		if ok && (m.numbered || named) {
			return true
		}
		return known && isContext(line)
	}
	isResult := func(line string) bool { return line == "--" || hasNumberedPath(line) }
	return text.Mostly(sample, amidContext, isMatch) && (known || text.Mostly(sample, text.NearlyAll, isResult))
}

func hasNumberedPath(line string) bool {
	for i := 1; i < len(line) && line[i] != ' '; i++ {
		if (line[i] == ':' || line[i] == '-') && followsName(line[i:]) {
			return strings.ContainsAny(line[:i], "/.")
		}
	}
	return false
}

// Regroup says each file's name once, above its lines, as `rg --heading` does.
// Matches of one file with the same text share a line: "12,40:text".
func Regroup(lines []text.Line) []text.Line {
	out := make([]text.Line, 0, len(lines)+len(lines)/4)
	same := map[string]int{}
	var starts []start
	for from := 0; from < len(lines); {
		first, ok := nextMatch(lines[from:])
		to := from + 1
		for ok && to < len(lines) && continues(lines[to:], first) {
			to++
		}
		if lines[from].Text != "--" {
			folder, _ := text.SplitPath(first.path)
			starts = append(starts, start{at: len(out), folder: folder})
		}
		// Rows of another search, which names no file, would seem to belong to this one.
		if beforeBareRows := to < len(lines) && isRow(lines[to].Text); to-from == 1 || beforeBareRows {
			out = append(out, lines[from:to]...)
			if to-from > 1 {
				starts[len(starts)-1].folder = ""
			}
		} else {
			clear(same)
			out = appendFile(out, lines[from:to], first, same)
		}
		from = to
	}
	return underFolders(out, starts)
}

// maxContext is how far ahead of its match a line of context is recognised.
const maxContext = 50

// nextMatch returns the match that the first line is, or is context for. Only
// a match tells where the path ends, since paths may hold dashes and digits.
func nextMatch(lines []text.Line) (match, bool) {
	for i := 0; i < min(len(lines), maxContext); i++ {
		if m, ok := parse(lines[i].Text); ok && m.numbered && belongs(lines[0].Text, m) {
			return m, true
		}
		if !strings.Contains(lines[i].Text, "-") {
			break
		}
	}
	if m, ok := asContext(lines[0].Text); ok {
		return m, true
	}
	m, ok := parse(lines[0].Text)
	if !ok {
		return match{}, false
	}
	return m, true
}

// asContext reads a line of context whose match is out of reach, by the extension that ends its path.
func asContext(line string) (match, bool) {
	for i := 1; i < len(line) && strings.IndexByte(" \t:", line[i]) < 0; i++ {
		if line[i] == '-' && followsName(line[i:]) && text.HasExtension(line[:i]) {
			return match{path: line[:i], numbered: true}, isPath(line[:i])
		}
	}
	return match{}, false
}

func isContext(line string) bool {
	_, ok := asContext(line)
	return ok
}

// belongs reports whether line is a match or context in the file of m.
func belongs(line string, m match) bool {
	rest, ok := strings.CutPrefix(line, m.path)
	if !ok || rest == "" {
		return false
	}
	if !m.numbered {
		return rest[0] == ':'
	}
	return followsName(rest)
}

// continues reports whether the lines go on in the file of m, perhaps after a separator.
func continues(lines []text.Line, m match) bool {
	if lines[0].Text == "--" && len(lines) > 1 {
		lines = lines[1:]
	}
	return belongs(lines[0].Text, m)
}

// appendFile appends the lines of one file. same is scratch space.
func appendFile(out, lines []text.Line, m match, same map[string]int) []text.Line {
	out = append(out, text.Cover(lines).Heading(m.path))
	mergeable := m.numbered && len(lines) <= maxMerged
	for i := 0; mergeable && i < len(lines); i++ {
		mergeable = len(lines[i].Text) > len(m.path) && lines[i].Text[len(m.path)] == ':'
	}
	for _, line := range lines {
		switch {
		case !m.numbered:
			line.Text = line.Text[len(m.path):]
		case line.Text != "--":
			line.Text = line.Text[len(m.path)+1:]
		}
		if mergeable {
			number := text.Digits(line.Text)
			content := line.Text[number:]
			if at, seen := same[content]; seen {
				out[at].Text = strings.TrimSuffix(out[at].Text, content) + "," + line.Text
				out[at].Add(line.Span)
				continue
			}
			same[content] = len(out)
		}
		out = append(out, line.Regrouped(line.Text))
	}
	return out
}

// maxMerged bounds the cost of growing a list of line numbers.
const maxMerged = 1000
