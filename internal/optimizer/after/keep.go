package after

import (
	"strings"

	"token-optimizer/internal/fold/numbered"
	"token-optimizer/internal/fold/text"
)

// errorReach is how many lines after an error may hold the sides of its assertion.
const errorReach = 12

// mustShow marks the rows that stay even though they were shown before: errors,
// the sides of an assertion, and headings that say whose the later rows are.
// In exact text, which is mostly source, words such as "error" and "assert" are
// common, so there a line must be the report of one beyond doubt.
func mustShow(rows []numbered.Row, exact bool) []bool {
	kept := make([]bool, len(rows))
	sinceError := errorReach
	for i := range rows {
		line := rows[i].Text
		if sinceError++; text.Complaining(line) && !continuesCode(line) {
			sinceError = 0
		}
		switch {
		case sinceError == 0, isLabelledSide(line), text.HasAnyPrefix(line, "diff --git ", "+++ ", "@@ ", "==> ", "… "):
			kept[i] = true
		case !exact:
			kept[i] = text.Alarming(line) || text.Comparing(line) || headsNext(rows[i:])
		case sinceError <= errorReach:
			kept[i] = text.Comparing(line)
		}
	}
	return kept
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

func headsNext(rows []numbered.Row) bool {
	return len(rows) > 1 && text.Indent(rows[0].Text) == 0 && text.Indent(rows[1].Text) > 0
}
