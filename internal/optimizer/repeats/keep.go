package repeats

import (
	"math"
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
)

// errorReach is how many lines after an error in a file may hold the sides of its assertion.
const errorReach = 12

// mustShow marks the lines that stay even though the model has them: errors, the sides of an
// assertion, a diff's changes, and headings that say whose the later rows are. file is empty for a command's output.
func mustShow(lines []string, file string) []bool {
	isDiff := strings.HasSuffix(file, ".diff") || strings.HasSuffix(file, ".patch") || slices.ContainsFunc(lines, opensHunk)
	trouble := troubleInOutput
	if (file != "" || isDiff) && !slices.ContainsFunc(lines, opensFailure) {
		trouble = troubleInFile
	}
	must := trouble(lines)
	for i, line := range lines {
		isChange := isDiff && text.HasAnyPrefix(line, "+", "-", " +", "<", ">", "!", "\x1b")
		isHeading := file == "" && !isDiff && i+1 < len(lines) && text.Indent(line) == 0 && text.Indent(lines[i+1]) > 0
		must[i] = must[i] || isChange || isHeading || text.HasAnyPrefix(line, "diff --git ", "@@", "==> ", "… ", "[… ")
	}
	return must
}

// opensHunk knows unified diffs, context diffs, and the plain ones whose hunks start as in "12,14c12".
func opensHunk(line string) bool {
	command := strings.Trim(line, "0123456789,")
	plain := len(line) > 2 && len(command) == 1 && strings.Contains("acd", command) && line[0] != command[0]
	return plain || text.HasAnyPrefix(line, "@@ -", "@@@ -", "\x1b[36m@@ -") || line == "***************"
}

// opensFailure tells a file that holds a failed run from one that holds source.
func opensFailure(line string) bool {
	return text.HasAnyPrefix(line, "Traceback (", "AssertionError", "FAIL", "--- FAIL", "E   ", "not ok ", "panic: ", "thread '")
}

// troubleInOutput keeps what follows an error or a side, since a side may run over
// many lines with nothing to show it: the paragraph and what is indented below it,
// and after a failed assertion all up to the next ruled line.
func troubleInOutput(lines []string) []bool {
	must := make([]bool, len(lines))
	inParagraph, inAssertion, indent := false, false, math.MaxInt
	for i, line := range lines {
		switch {
		case text.IsErrorReport(line), text.Comparing(line), opensFailure(line):
			inParagraph, indent = true, min(indent, text.Indent(line))
			inAssertion = inAssertion || text.IsErrorReport(line) && text.Comparing(line)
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
func troubleInFile(lines []string) []bool {
	must := make([]bool, len(lines))
	sinceError := errorReach
	for i, line := range lines {
		if sinceError++; text.IsErrorReport(line) && !continuesCode(line) {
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
