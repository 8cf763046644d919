package fold

import (
	"slices"
	"strings"

	"token-optimizer/internal/fold/fit"
	"token-optimizer/internal/fold/logs"
	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/shell/command"
)

// isData reports whether the lines are what a command was asked for, such as
// rows or a manual, and not an account of its work. There one line does not
// stand for its like, and a word such as "error" is only a word.
func (s *stream) isData(lines []text.Line) bool {
	if s.stderr || s.in.ExitCode != 0 || s.filter().Specific {
		return false
	}
	stamped, _ := logs.Recognise(s.sample)
	hasForm := text.Mostly(s.sample, text.Most, isPaddedRow) || isDocument(s.sample) || startsVary(s.sample)
	if s.purpose != command.Enumerates && (stamped || !hasForm) {
		return false
	}
	// Text that is relayed may be the record of a failure.
	return !s.line.Tool().Relays() || !hasComplaint(lines)
}

// isPaddedRow reports whether a line has three or more columns with padding between them.
func isPaddedRow(line string) bool {
	_, rest, _ := strings.Cut(strings.TrimSpace(line), "  ")
	return strings.Contains(text.Unindent(rest), "  ")
}

// isDocument reports whether the lines nest keys or tags, as YAML and XML do.
func isDocument(sample []text.Line) bool {
	return text.Mostly(sample, text.Some, func(line string) bool { return text.Indent(line) > 0 }) &&
		text.Mostly(sample, text.Most, func(line string) bool {
			first, _, _ := strings.Cut(text.Unindent(line), " ")
			return first == "-" || strings.HasSuffix(first, ":") || strings.HasPrefix(first, "<")
		})
}

// startsVary tells rows and prose from messages, which start with one of a few
// verbs or with a counter in brackets.
func startsVary(sample []text.Line) bool {
	known := map[string]bool{}
	return text.Mostly(sample, text.Many, func(line string) bool {
		first, _, _ := strings.Cut(text.Unindent(line), " ")
		isNew := !known[first] && first[0] != '['
		known[first] = true
		return isNew
	})
}

// outline shows both ends of data that is far too long, where a sorted table
// has its answer and its totals. If the rest is rows that are mostly alike, the
// ends are shorter and the odd rows are shown too.
func (s *stream) outline(lines []text.Line, budget fit.Budget) []text.Line {
	const endsPercent, oddPercent = 75, 20 // of the budget
	if isDocument(s.sample) {
		return budget.ChooseData(lines) // a line out of its place would mean nothing
	}
	from, to := s.summary(budget).Percent(endsPercent).Middle(lines)
	odd := slices.DeleteFunc(logs.Collapse(slices.Values(lines[from:to]), oddRows), func(line text.Line) bool {
		return line.Role == text.Note || text.Blank(line.Text)
	})
	rest := text.Cover(lines[from:to])
	rest.Count -= text.Cover(odd).Count
	if from == 0 || rest.Count == 0 || !budget.Percent(oddPercent).Holds(odd) {
		return budget.ChooseData(lines)
	}
	mark := rest.RangedMark("the middle, apart from " + text.Plural(len(odd), "example") + " below")
	return budget.ChooseData(slices.Concat(lines[:from], []text.Line{mark}, odd, lines[to:]))
}
