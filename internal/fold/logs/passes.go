package logs

import (
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
)

const (
	leastPasses = 15 // with one spelling of the verdict
	totalWithin = 25 // lines of the end
)

// Passes leaves out the tests that passed, in any runner's spelling: many lines that start or
// end with the same verdict, where a total of tests follows. A test stays if it may have printed
// the line below it, or an error above it.
func Passes(lines []text.Line) []text.Line {
	if !slices.ContainsFunc(lines[max(len(lines)-totalWithin, 0):], countsTests) {
		return lines
	}
	verdicts, uses := make([]string, len(lines)), map[string]int{}
	for i, line := range lines {
		if line.Role == text.Plain && !countsTests(line) {
			verdicts[i] = verdictOf(line.Text)
			uses[verdicts[i]]++
		}
	}
	var out []text.Line
	var passed text.Span
	owed := false
	for i, line := range lines {
		if verdicts[i] == "" || uses[verdicts[i]] < leastPasses {
			out, owed = append(out, line), owed || text.ReadsAsFault(line.Text)
			continue
		}
		if owed || i+1 < len(lines) && text.StandsUnder(lines[i+1].Text, line.Text) {
			out, owed = append(out, line), false
			continue
		}
		passed.Add(line.Span)
	}
	if passed.Count < leastPasses {
		return lines
	}
	return text.Insert(out, passed.Mark("passing tests"))
}

// countsTests reports whether a line has a number of tests, as "48 tests" and "Checks: 48" do.
func countsTests(line text.Line) bool {
	words := strings.Fields(strings.ToLower(line.Text))
	for i := 1; i < len(words); i++ {
		isCounted := text.IsNumber(strings.Trim(words[i-1], "(")) &&
			text.HasAnyPrefix(words[i], "tests", "specs", "examples", "scenarios", "passed", "passing")
		isLabelled := text.Digits(words[i]) > 0 && text.HasAnyPrefix(words[i-1], "tests:", "checks:", "passed:")
		if isCounted || isLabelled {
			return true
		}
	}
	return false
}

// verdictOf returns the word by which a line says that a test passed, or "".
// It comes first or last, apart from counters and durations.
func verdictOf(line string) string {
	words := slices.DeleteFunc(strings.Fields(line), isBookkeeping)
	if len(words) == 0 || text.ContainsAny(strings.ToLower(line), "skip", "todo", "warning:", "flaky", "not ok") {
		return ""
	}
	if words[0] == "OK" && line[0] == '[' {
		return "[OK]" // with padding inside its brackets
	}
	switch words[0] {
	case "✓", "✔", "√", "[+]", "[OK]", "[PASS]", "PASSED":
		return words[0]
	}
	// The name of a test that failed may end in any word, so a verdict at the end has to be set apart.
	last := strings.TrimRight(words[len(words)-1], ".")
	last = last[strings.LastIndexAny(last, ".:")+1:]
	name := line[:strings.LastIndex(line, last)]
	switch strings.Trim(last, "[]") {
	case "ok", "Ok", "OK", "PASS", "PASSED", "Passed", "passed", "✓", "✔":
		end := len(strings.TrimRight(name, " "))
		isApart := end+1 < len(name) || text.IsAt(name, end-1, ".:|)'\t")
		isVerdict := isApart || last == "PASSED" || last[0] == '['
		if isVerdict && end > 0 && !text.Complaining(line) {
			return " " + last
		}
	}
	return ""
}

// isBookkeeping reports whether a word is a part of a counter, a worker's name, a duration or a frame.
func isBookkeeping(word string) bool {
	if word == "[+]" {
		return false
	}
	word = strings.TrimPrefix(strings.Trim(word, "()[]|."), "gw")
	switch word = strings.TrimLeft(word, "0123456789./%"); word {
	case "", "in", "s", "ms", "µs", "sec", "seconds":
		return true
	}
	return false
}
