package view

import (
	"fmt"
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
// line which is indented less, the first line of its paragraph, a title, or the
// commit, file and hunk of a patch.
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
	afterBlank, inHunk := false, false
	for i, line := range lines {
		if inHunk = inHunk && (line == "" || text.IsAt(line, 0, ` +-\`)); inHunk || text.Blank(line) {
			headings[i], afterBlank = -1, !inHunk
			if inHunk {
				headings[i] = int32(open[len(open)-1].line)
			}
			continue
		}
		level := levelOf(line, afterBlank)
		for len(open) > deepest || open[len(open)-1].level >= level {
			open = open[:len(open)-1]
		}
		headings[i], afterBlank, inHunk = int32(open[len(open)-1].line), false, level == hunkLevel
		open = append(open, heading{i, level})
	}
	return headings
}

func levelOf(line string, afterBlank bool) int {
	level := 2 * text.Depth(line)
	switch {
	case strings.HasPrefix(line, "commit "):
		return commitLevel
	case strings.HasPrefix(line, "diff "):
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
	isFile := text.HasExtension(line) && !strings.Contains(line, " ")
	return isFile || strings.HasSuffix(line, ":") || text.HasAnyPrefix(line, "==", "##", "__", "**")
}

// checkHeadings refuses a row whose heading went for want of room, as it would seem to stand under another.
func (p *Plan) checkHeadings() error {
	if !p.Truncated {
		return nil
	}
	for i := range p.Lines {
		if !p.Shown(i) || p.Heading(i) < 0 || p.Kept(p.Heading(i)) {
			continue
		}
		if _, gone := p.pieces[p.owner[p.Heading(i)]-1].(Room); gone {
			return fmt.Errorf("line %d is shown without its heading, line %d", i+1, p.Heading(i)+1)
		}
	}
	return nil
}
