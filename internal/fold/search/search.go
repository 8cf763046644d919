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
	path, rest, found := strings.Cut(line, ":")
	if !found || !isPath(path) {
		return match{}, false
	}
	digits := text.Digits(rest)
	m := match{path: path, rest: rest, numbered: digits > 0 && strings.HasPrefix(rest[digits:], ":")}
	// "grep: no such file" is a complaint, not a match in a file named grep.
	return m, !strings.HasPrefix(rest, " ") || strings.ContainsAny(path, "/.")
}

// isPath tells a file's name from a line number, a time or a phrase.
func isPath(s string) bool {
	if s == "" || strings.IndexByte(s, ' ') >= 0 || strings.IndexByte(s, '\t') >= 0 || s[0] == '[' || s[0] == '{' || s[0] == '"' {
		return false
	}
	return !text.IsDigit(s[0]) || strings.IndexByte(s, '/') >= 0 && text.IsLetter(s[len(s)-1])
}

// Recognise reports whether the lines are matches that name their files. If
// the command is not known to be a search, they must have line numbers too.
func Recognise(sample []text.Line, known bool) bool {
	withContext := false
	for i := range sample {
		withContext = withContext || sample[i].Text == "--"
	}
	percent := 90
	if withContext || known {
		percent = 5
	}
	return text.Mostly(sample, percent, func(line string) bool {
		m, ok := parse(line)
		return ok && (known || m.numbered) && (m.numbered || strings.ContainsAny(m.path, "/."))
	}) && (known || text.Mostly(sample, 90, func(line string) bool { return line == "--" || hasNumberedPath(line) }))
}

func hasNumberedPath(line string) bool {
	for i := 1; i < len(line) && line[i] != ' '; i++ {
		if c := line[i]; c == ':' || c == '-' {
			if end := i + 1 + text.Digits(line[i+1:]); end > i+1 && end < len(line) && line[end] == c {
				return strings.ContainsAny(line[:i], "/.")
			}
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
		for ok && to < len(lines) && (belongs(lines[to].Text, first) || continues(lines[to:], first)) {
			to++
		}
		if lines[from].Text != "--" {
			folder, _ := text.SplitPath(first.path)
			starts = append(starts, start{at: len(out), folder: folder})
		}
		if to-from == 1 {
			out = append(out, lines[from])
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
	if m, ok := parse(lines[0].Text); ok {
		return m, true
	}
	return match{}, false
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
	end := 1 + text.Digits(rest[1:])
	return (rest[0] == ':' || rest[0] == '-') && end > 1 && end < len(rest) && rest[end] == rest[0]
}

// continues reports whether lines start with a separator inside one file.
func continues(lines []text.Line, m match) bool {
	return lines[0].Text == "--" && len(lines) > 1 && belongs(lines[1].Text, m)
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
