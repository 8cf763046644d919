// Package history folds the output of git log and git blame. Every commit
// keeps its author, date and message, and every line of code its bytes.
package history

import (
	"strings"

	"token-optimizer/internal/fold/diff"
	"token-optimizer/internal/fold/text"
)

// hashDigits is enough to name a commit in the largest repositories.
const hashDigits = 12

// commit is the header of an entry of git log.
type commit struct {
	hash, refs, merge, author, date string
	size                            int // lines
}

func parseCommit(lines []text.Line) (c commit, ok bool) {
	rest, ok := strings.CutPrefix(lines[0].Text, "commit ")
	digits := text.HexDigits(rest)
	if !ok || digits < 40 {
		return commit{}, false
	}
	c = commit{hash: rest[:hashDigits], refs: rest[digits:], size: 1}
	field := func(name string) string {
		if c.size == len(lines) || !strings.HasPrefix(lines[c.size].Text, name) {
			return ""
		}
		c.size++
		return strings.TrimSpace(lines[c.size-1].Text[len(name):])
	}
	c.merge, c.author, c.date = field("Merge:"), field("Author:"), field("Date:")
	return c, c.author != "" && c.date != ""
}

// Recognise reports whether the lines start git log's default format, or are git blame's.
func Recognise(sample []text.Line) bool {
	if len(sample) == 0 {
		return false
	}
	const blamedPercent = 99
	_, isLog := parseCommit(sample)
	return isLog || text.Mostly(sample, blamedPercent, func(line string) bool { _, ok := parseBlamed(line); return ok })
}

// Fold folds lines that Recognise accepted.
func Fold(lines []text.Line) []text.Line {
	if _, isLog := parseCommit(lines); isLog {
		return log(lines)
	}
	return text.Runs(lines, 1, func(line string) bool { _, ok := parseBlamed(line); return ok }, blame)
}

// log puts each commit's header on one line, above its message.
func log(lines []text.Line) []text.Line {
	lines = diff.PinHunks(lines)
	out := []text.Line{lines[0].Heading("[hashes cut to " + text.Itoa(hashDigits) + " digits; each address given once]")}
	addresses := map[string]string{}
	for i := 0; i < len(lines); i++ {
		c, ok := parseCommit(lines[i:])
		switch line := lines[i]; {
		case ok:
			out = append(out, text.Cover(lines[i:i+c.size]).Regrouped(c.header(addresses)))
			i += c.size - 1
		case line.Role == text.Pinned:
			out = append(out, line)
		case text.Blank(line.Text):
			out[len(out)-1].Add(line.Span)
		case strings.HasPrefix(line.Text, "    "):
			out = append(out, line.Regrouped(line.Text[3:]))
		case strings.Contains(line.Text, " | "):
			out = append(out, line.Regrouped(" "+text.Squeeze(line.Text)))
		default:
			out = append(out, line.Regrouped(line.Text))
		}
	}
	return out
}

// header spells the commit. addresses holds the last address of each author.
func (c commit) header(addresses map[string]string) string {
	author := c.author
	if name, address, found := strings.Cut(author, " <"); found {
		if addresses[name] == address {
			author = name
		}
		addresses[name] = address
	}
	header := c.hash + c.refs + " " + author + " " + c.date
	if c.merge != "" {
		header += " Merge: " + c.merge
	}
	return header
}
