package after

import (
	"math"
	"strings"

	"token-optimizer/internal/fold/text"
)

// errorReach is how many lines after an error in a file may hold the sides of its assertion.
const errorReach = 12

// mustShow marks the lines that stay even though they were shown before: errors,
// the sides of an assertion, and headings that say whose the later rows are.
func mustShow(lines []text.Line, exact bool) []bool {
	kept := troubleInOutput
	if exact {
		kept = troubleInFile
	}
	must := kept(lines)
	for i, line := range lines {
		isHeading := line.Count == 0 || text.HasAnyPrefix(line.Text, "diff --git ", "@@ ", "==> ", "… ")
		must[i] = must[i] || isHeading
	}
	return must
}

func isMark(line text.Line) bool { return line.Role == text.Note }

// troubleInOutput keeps all of the paragraph after an error or a side, and what
// is indented below it: a side may run over many lines with nothing to show it.
func troubleInOutput(lines []text.Line) []bool {
	must := make([]bool, len(lines))
	inParagraph, indent := false, math.MaxInt
	for i := range lines {
		line := lines[i].Text
		switch {
		case text.Complaining(line), text.Comparing(line):
			inParagraph, indent = true, min(indent, text.Indent(line))
		case text.Blank(line):
			inParagraph = false
		case !inParagraph && text.Indent(line) <= indent:
			indent = math.MaxInt
		}
		must[i] = indent < math.MaxInt || text.SeverityOf(line) == text.Error
	}
	return must
}

// troubleInFile is for text that is mostly source, where words such as "error"
// and "assert" are common. There a line must be the report of one beyond doubt.
func troubleInFile(lines []text.Line) []bool {
	must := make([]bool, len(lines))
	sinceError := errorReach
	for i := range lines {
		line := lines[i].Text
		if sinceError++; text.Complaining(line) && !continuesCode(line) {
			sinceError = 0
		}
		must[i] = sinceError == 0 || isLabelledSide(line) || sinceError <= errorReach && text.Comparing(line)
	}
	return must
}

// continuesCode tells `Err: err,` and `except KeyError:` from the report of an error.
func continuesCode(line string) bool {
	return strings.LastIndexAny(line, ",{(;") == len(line)-1 || text.HasAnyPrefix(text.Unindent(line), "except ", "//", "# ", "* ")
}

func isLabelledSide(line string) bool {
	line = text.Unindent(line)
	return text.HasAnyPrefix(line, "E   ", "Expected", "Received:", "Actual:", "expected:", "actual:", "got:", "want:", "left:", "right:") &&
		!continuesCode(line)
}

// lastHeading returns the place of the line that the one after lines is indented under, or -1.
func lastHeading(lines []text.Line, next text.Line) int {
	for i := len(lines) - 1; i >= 0 && text.Indent(next.Text) > 0; i-- {
		if text.Indent(lines[i].Text) == 0 && !text.Blank(lines[i].Text) && !isMark(lines[i]) {
			return i
		}
	}
	return -1
}
