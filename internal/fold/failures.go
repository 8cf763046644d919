package fold

import (
	"slices"
	"strconv"
	"strings"

	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/fold/view"
)

// leastFailures is the fewest failures with one cause that are shown as one. Fewer are easier to read whole.
const leastFailures = 4

// opensFailure reports whether line i starts a test runner's report of one failure, or one stack of a dump.
func (s *stream) opensFailure(i int) bool {
	line := text.Unindent(s.Lines[i])
	numbered := len(line) < len(s.Lines[i]) && text.Digits(line) > 0 && strings.HasPrefix(line[text.Digits(line):], ") ")
	underRuler := text.Only(line, "=") && i+1 < len(s.Lines) && text.HasAnyPrefix(s.Lines[i+1], "FAIL: ", "ERROR: ")
	isTitle := text.IsAt(line, 0, "_") && text.IsAt(line, len(line)-1, "_") && !text.Only(line, "_ ")
	logsTraceback := i+1 < len(s.Lines) && strings.HasPrefix(s.Lines[i+1], "Traceback (") && text.Letters(strings.TrimLeft(line, "[0123456789-:,. ")) > 0
	crossed := strings.HasPrefix(line, "✖ ") && (i == 0 || !strings.HasPrefix(s.Lines[i-1], "test at "))
	return numbered || underRuler || isTitle || logsTraceback || crossed ||
		text.HasAnyPrefix(line, "--- FAIL: ", "=== RUN ", "● ", "FAIL  ", "---- ", "not ok ", "test at ", "goroutine ", "[ RUN ")
}

// failureAt returns the kept lines of the failure that starts at line i, apart from the unwanted ones, and where it ends.
func (s *stream) failureAt(i int, unwanted []bool) (lines []int, end int) {
	first := s.Lines[i]
	nests := text.Indent(first) > 0 || text.HasAnyPrefix(first, "--- FAIL", "=== RUN", "not ok")
	for end = i; end < len(s.Lines); end++ {
		line := s.Lines[end]
		closes := text.HasAnyPrefix(line, "===", "failures:", "ℹ ") || end+1 < len(s.Lines) && text.Only(line, "-") && strings.HasPrefix(s.Lines[end+1], "Ran ") ||
			nests && !text.Blank(line) && !text.IndentedUnder(line, first)
		if end > i && (s.opensFailure(end) || closes && first[0] != ' ' || closes && text.Indent(line) <= text.Indent(first)) {
			break
		}
		if s.Free(end) && !unwanted[end] {
			lines = append(lines, end)
		}
	}
	return lines, end
}

// likeFailures groups the failures of each section that have the same lines in the same places.
func (s *stream) likeFailures(unwanted []bool) [][][]int {
	var groups text.Groups[text.Hash, []int]
	section := 0
	for i := 0; i < len(s.Lines); {
		if !s.Free(i) || !s.opensFailure(i) {
			if s.Kept(i) && !text.Blank(s.Lines[i]) {
				section++
			}
			i++
			continue
		}
		lines, end := s.failureAt(i, unwanted)
		key := text.EmptyHash.With(uint64(section)).With(uint64(text.Indent(s.Lines[i])))
		for _, at := range lines[1:] {
			key = key.WithString(opening(s.Lines[at])).With('\n')
		}
		// A test's name stays above its subtests.
		if len(lines) > 1 && (end == len(s.Lines) || !text.IndentedUnder(s.Lines[end], s.Lines[i])) {
			groups.Add(key, lines)
		} else if text.Indent(s.Lines[i]) == 0 {
			section++
		}
		i = end
	}
	return groups.Values
}

// sameFailures shows like failures once, with what differs in each. It returns the
// unwanted lines within them, which have no place of their own any more.
func (s *stream) sameFailures(unwanted []bool) (within []int) {
	var shown []string
	for _, blocks := range s.likeFailures(unwanted) {
		if len(blocks) < leastFailures || !s.Offer(s.blockTemplate(blocks)) {
			continue
		}
		for _, block := range blocks {
			shown = append(shown, strings.Join(s.Lines[block[0]:block[len(block)-1]+1], "\n"))
			for i := block[0]; i < len(s.Lines) && (i <= block[len(block)-1] || unwanted[i]); i++ {
				if unwanted[i] && s.Free(i) {
					within = append(within, i)
				}
			}
		}
	}
	s.summaryLines(shown)
	slices.Sort(within)
	return within
}

// opening returns a line's indent and first word, which is a failure's kind of error. Of a place,
// it returns the file and the next word, as one cause shows on another line in each test.
func opening(line string) string {
	if _, at, rest := text.Locate(text.Unindent(line)); at.Path != "" && strings.HasPrefix(text.Unindent(line), at.Path) {
		word, _, _ := strings.Cut(strings.TrimLeft(rest, ": "), " ")
		return line[:text.Indent(line)] + at.Path + " " + word
	}
	if text.Only(line, " ^~") {
		return "^"
	}
	words := strings.TrimPrefix(line, "E  ")
	first, _, _ := strings.Cut(text.Unindent(words), " ")
	first, _, _ = strings.Cut(first, "(")
	if text.Digits(first) > 0 || text.IsAt(first, 0, `'"[{`) {
		first = "" // a value
	}
	return line[:len(line)-len(text.Unindent(words))+len(first)]
}

// summaryLines leaves out the lines in which pytest names the grouped failures again.
func (s *stream) summaryLines(reports []string) {
	byName := map[string]string{}
	for _, report := range reports {
		title, _, _ := strings.Cut(report, "\n")
		byName[strings.Trim(title, "_ ")] = report
	}
	isRepeated := func(i int) bool {
		test, found := strings.CutPrefix(s.Lines[i], "FAILED ")
		test, message, _ := strings.Cut(test, " - ")
		file, name, _ := strings.Cut(test, "::")
		report := byName[strings.ReplaceAll(name, "::", ".")]
		return found && report != "" && strings.Contains(report, file) && strings.Contains(report, strings.TrimSuffix(message, "..."))
	}
	var lines []int
	for i := 0; i < len(s.Lines) && len(reports) > 0; i++ {
		if s.Free(i) && isRepeated(i) {
			lines = append(lines, i)
		}
	}
	s.omitAll(lines, "FAILED, for each test in the blocks above", isRepeated)
}

// blockTemplate makes one form of blocks of the same height. A value that recurs in a block has one hole.
func (s *stream) blockTemplate(blocks [][]int) view.Template {
	t := view.Template{Lines: slices.Concat(blocks...), Values: make([][]string, len(blocks))}
	var holes []string // each hole's values, joined
	hole := func(values []string) string {
		if !slices.ContainsFunc(values, func(value string) bool { return value != values[0] }) {
			return values[0]
		}
		key := strings.Join(values, "\n")
		if !slices.Contains(holes, key) {
			holes = append(holes, key)
			for n, value := range values {
				t.Values[n] = append(t.Values[n], value)
			}
		}
		return view.NumberedHole(slices.Index(holes, key))
	}
	for row := range blocks[0] {
		parts := make([][]string, len(blocks))
		for n, block := range blocks {
			parts[n] = splitValues(text.Unpad(s.Lines[block[row]]), row == 0)
		}
		if slices.ContainsFunc(parts, func(other []string) bool { return len(other) != len(parts[0]) }) {
			for n, block := range blocks {
				parts[n] = splitValues(text.Unpad(s.Lines[block[row]]), true)
			}
		}
		form := ""
		for at := range parts[0] {
			values := make([]string, len(blocks))
			for n := range blocks {
				values[n] = parts[n][at]
			}
			form += hole(values)
		}
		t.Form = append(t.Form, form)
	}
	return t
}

// splitValues cuts a line into the parts that may differ from block to block. The name of a test
// and an assertion stay in one piece, as they are searched for: they give three parts, and any other line more.
func splitValues(line string, whole bool) (parts []string) {
	const longMessage = 60 // bytes, past which an error is worth saying once
	says := strings.TrimLeft(line, " \t_-=●✖>")
	for _, label := range [...]string{"E ", "FAIL: ", "RUN ", "AssertionError: ", "assert "} {
		says = text.Unindent(strings.TrimPrefix(says, label))
	}
	if _, at, rest := text.Locate(says); at.Path != "" {
		says = strings.TrimPrefix(rest, ": ")
	}
	if whole || (text.Comparing(line) || text.IsErrorReport(line) && len(says) <= longMessage) && !strings.HasPrefix(says, "+ ") {
		bare := strings.TrimRight(says, " _-")
		if start := strings.LastIndex(bare, " ("); start > 0 && strings.HasSuffix(bare, "s)") {
			if _, err := strconv.ParseFloat(strings.TrimRight(bare[start+2:], "ms) "), 64); err == nil {
				bare = bare[:start] // a duration
			}
		}
		return []string{line[:len(line)-len(says)], bare, says[len(bare):]}
	}
	for line != "" {
		end := strings.IndexAny(line, " \t,=()[]{}'\"")
		if end < 0 {
			parts = append(parts, line, "")
			break
		}
		parts, line = append(parts, line[:end], line[end:end+1]), line[end+1:]
	}
	return parts
}

// passingLogs leaves out what Go's tests logged if they then passed, where the reader is after something
// else: another test failed, or the host would have truncated the output. Any line of trouble stays.
func passingLogs(s *stream) {
	if s.ExitCode == 0 && !s.Truncated || !strings.Contains(s.original, "--- PASS: ") {
		return
	}
	name := func(line string) string { return strings.Fields(line + " . . .")[2] }
	isLogged := func(i int) bool {
		_, at, _ := text.Locate(s.Lines[i])
		return strings.HasSuffix(at.Path, "_test.go") && text.Indent(s.Lines[i]) > 0 && !text.MentionsProblem(s.Lines[i])
	}
	var lines []int
	logs := map[string][]int{} // of each test that has had no verdict; nil once it has printed anything else
	for i := 0; i < len(s.Lines); i++ {
		line := text.Unindent(s.Lines[i])
		switch earlier, known := logs[name(line[:min(len(line), widestRow)])]; {
		case strings.HasPrefix(line, "=== ") && s.Free(i):
			end := i + 1
			for s.Free(end) && isLogged(end) {
				end++
			}
			logs[name(line)] = append(earlier, view.Span(i, end)...)
			if known && earlier == nil || end < len(s.Lines) && !text.HasAnyPrefix(text.Unindent(s.Lines[end]), "=== ", "--- ", "{") {
				logs[name(line)] = nil
			}
			i = end - 1
		case strings.HasPrefix(line, "--- "):
			if earlier != nil && strings.HasPrefix(line, "--- PASS: ") {
				if lines = append(lines, earlier...); s.Free(i) && (i+1 == len(s.Lines) || !text.IndentedUnder(s.Lines[i+1], s.Lines[i])) {
					lines = append(lines, i)
				}
			}
			delete(logs, name(line))
		}
	}
	slices.Sort(lines)
	s.omitAll(lines, "what passing tests logged", func(i int) bool {
		return isLogged(i) || text.HasAnyPrefix(text.Unindent(s.Lines[i]), "=== ", "--- PASS: ")
	})
}
