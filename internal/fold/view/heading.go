package view

import (
	"fmt"
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
)

// The levels of headings whose rows need not be indented. Any other line's level is twice its indent.
const (
	commitLevel = iota - 6
	fileLevel
	hunkLevel
	titleLevel
)

// Heading returns the nearest line that line i stands under, or -1. That is the last
// line which is indented less, the first line of its paragraph, a title, the line above
// a list of files, or the commit, file and hunk of a patch.
func (s *Source) Heading(i int) int {
	if s.headings == nil {
		s.headings = findHeadings(s.Lines)
	}
	return int(s.headings[i])
}

func findHeadings(lines []string) []int32 {
	type heading struct{ line, level int }
	const deepest = 32
	headings := make([]int32, len(lines))
	open := []heading{{line: -1, level: commitLevel - 1}}
	afterBlank, inHunk, ofCommits := false, false, len(lines) > 0 && startsWithHash(lines[0])
	for i, line := range lines {
		opensFile := strings.HasPrefix(line, "--- ") && i+1 < len(lines) && strings.HasPrefix(lines[i+1], "+++ ")
		if inHunk = inHunk && !opensFile && (line == "" || text.IsAt(line, 0, ` +-\`)); inHunk || text.Blank(line) {
			headings[i], afterBlank = -1, !inHunk
			if inHunk {
				headings[i] = int32(open[len(open)-1].line)
			}
			continue
		}
		level := levelOf(line, afterBlank, i > 0 && strings.HasPrefix(lines[0], "--- "))
		if level == titleLevel && !isBanner(line) && !hasFlushRows(line, lines[i+1:]) {
			level = 0
		}
		if ofCommits && startsWithHash(line) {
			level = commitLevel
		} else if level > titleLevel && level <= 0 && headsPaths(line, lines[i+1:]) {
			level = titleLevel
		}
		for len(open) > deepest || open[len(open)-1].level >= level {
			open = open[:len(open)-1]
		}
		headings[i], afterBlank, inHunk = int32(open[len(open)-1].line), false, level == hunkLevel
		open = append(open, heading{i, level})
	}
	return headings
}

// ungraphed returns a line without the graph that git log may draw before it.
func ungraphed(line string) string {
	if text.IsAt(line, 0, "*|") {
		return strings.TrimLeft(line, `*|/\ `)
	}
	return line
}

const shortHash = len("1a2b3c4")

func startsWithHash(line string) bool {
	line = ungraphed(line)
	size := text.HexDigits(line)
	return size >= shortHash && (size == len(line) || text.IsAt(line, size, " \t|,:"))
}

// headsPaths reports whether a line is not the row of a file, and the next one that is not blank is.
func headsPaths(line string, below []string) bool {
	isRow := func(row string) bool {
		first, _, spaced := strings.Cut(row, " ")
		last := first[strings.LastIndexByte(first, '\t')+1:]
		return !spaced || text.HasExtension(row) && strings.Contains(last, "/") || last != first && strings.Contains(row, " => ")
	}
	if len(below) > 1 && below[0] == "" {
		below = below[1:]
	}
	return len(below) > 0 && !isRow(line) && isRow(below[0]) && (text.Letters(below[0]) > 0 || strings.ContainsAny(below[0], "./"))
}

// hasFlushRows reports whether a label, or the name of a file, is followed by rows that are not indented.
// Those of a file start with a line number. Any other line makes it one of a list of files.
func hasFlushRows(title string, rows []string) bool {
	if len(rows) == 0 || text.Indent(rows[0]) > 0 {
		return false
	}
	return !text.HasExtension(strings.TrimSuffix(title, "\r")) || matchNumbers(rows[0]) != ""
}

func isBanner(line string) bool { return text.HasAnyPrefix(line, "==", "##", "__", "**") }

func levelOf(line string, afterBlank, plainDiff bool) int {
	level := 2 * text.Depth(line)
	switch hash, isCommit := strings.CutPrefix(ungraphed(line), "commit "); {
	case isCommit && text.HexDigits(hash) >= shortHash:
		return commitLevel
	case strings.HasPrefix(line, "diff "), strings.HasPrefix(line, "+++ ") && plainDiff:
		return fileLevel
	case strings.HasPrefix(line, "@@"):
		return hunkLevel
	case level == 0 && isTitle(line):
		return titleLevel
	case afterBlank:
		return level - 1
	}
	return level
}

// isTitle reports whether a line is a banner, a label or the bare name of a file.
func isTitle(line string) bool {
	line = strings.TrimSuffix(line, "\r")
	isFile := text.HasExtension(line) && !text.HasBlank(line)
	return isFile || strings.HasSuffix(line, ":") || isBanner(line)
}

// checkHeadings refuses a row whose heading was left out without a rule for it, as it would seem to stand under another.
func (p *Plan) checkHeadings() error {
	drops := func(piece Piece) bool {
		switch piece.(type) {
		case Room, Index, Alike:
			return true
		}
		return false
	}
	if !slices.ContainsFunc(p.pieces, drops) {
		return nil
	}
	for i := range p.Lines {
		if above := p.Heading(i); p.Shown(i) && above >= 0 && !p.Kept(above) && drops(p.pieces[p.owner[above]-1]) {
			return fmt.Errorf("line %d is shown without its heading, line %d", i+1, above+1)
		}
	}
	return nil
}
