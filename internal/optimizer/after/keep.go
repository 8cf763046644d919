package after

import (
	"math"
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
)

// errorReach is how many lines after an error in a file may hold the sides of its assertion.
const errorReach = 12

// mustShow marks the lines that stay even though they were shown before: errors,
// the sides of an assertion, and headings that say whose the later rows are.
func mustShow(lines []text.Line, exact bool) []bool {
	kept := troubleInOutput
	if exact && !slices.ContainsFunc(lines, opensFailure) {
		kept = troubleInFile
	}
	must := kept(lines)
	for i, line := range lines {
		isHeading := line.Count == 0 || text.HasAnyPrefix(line.Text, "diff --git ", "@@ ", "==> ", "… ")
		// A mark of the ladder's stands for lines that were never shown, and may speak of the line above it.
		must[i] = must[i] || isHeading || slices.ContainsFunc(lines[i:min(i+2, len(lines))], isMark)
	}
	return must
}

func isMark(line text.Line) bool { return line.Role == text.Note }

// opensFailure tells a file that holds a failed run from one that holds source.
func opensFailure(line text.Line) bool {
	return text.HasAnyPrefix(line.Text, "Traceback (", "AssertionError", "FAIL", "--- FAIL", "E   ", "not ok ", "panic: ", "thread '")
}

// troubleInOutput keeps what follows an error or a side, since a side may run over
// many lines with nothing to show it: the paragraph and what is indented below it,
// and after a failed assertion all up to the next ruled line.
func troubleInOutput(lines []text.Line) []bool {
	must := make([]bool, len(lines))
	inParagraph, inAssertion, indent := false, false, math.MaxInt
	for i := range lines {
		line := lines[i].Text
		switch {
		case text.Complaining(line), text.Comparing(line), opensFailure(lines[i]):
			inParagraph, indent = true, min(indent, text.Indent(line))
			inAssertion = inAssertion || text.Complaining(line) && text.Comparing(line)
		case text.Blank(line):
			inParagraph = false
		case text.HasAnyPrefix(line, "=====", "-----", "_____", "⎯⎯⎯⎯⎯") && !inParagraph:
			inAssertion, indent = false, math.MaxInt
		case !inParagraph && text.Indent(line) <= indent:
			indent = math.MaxInt
		}
		must[i] = inAssertion || indent < math.MaxInt || text.SeverityOf(line) == text.Error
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
		isSide := isLabelledSide(line) || sinceError <= errorReach && text.Comparing(line)
		must[i] = sinceError == 0 || isSide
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
