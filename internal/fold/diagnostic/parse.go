package diagnostic

import (
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
)

// location is where a diagnostic points, as its tool spells it.
type location struct {
	path  string
	place string // ":12:5", "(12,5)" or " line 12"
}

// hasColumn reports whether the place has two numbers. Test runners give only a line.
func (l location) hasColumn() bool {
	return strings.Count(l.place, ":") > 1 || strings.Contains(l.place, ",")
}

// entry is one diagnostic with all its lines.
type entry struct {
	location
	message string
	lines   []text.Line
	arrowed bool // in the form of rustc
	listed  bool // in the form of ESLint, with its path in a heading above
	head    int  // how many of the lines come before its excerpt and notes
}

// parse returns the diagnostic that starts the lines, if one does.
func parse(lines []text.Line) (entry, bool) {
	if lines[0].Role != text.Plain || text.Blank(lines[0].Text) {
		return entry{}, false
	}
	for _, form := range []func([]text.Line) (entry, bool){parseArrowed, parseLocated, parseListed, parseAnnotated} {
		if e, ok := form(lines); ok {
			return e, true
		}
	}
	return entry{}, false
}

// extent returns how many lines there are up to the first, from start on, that fails the test.
func extent(lines []text.Line, start int, test func(i int) bool) int {
	for start < len(lines) && lines[start].Role == text.Plain && test(start) {
		start++
	}
	return start
}

// parseArrowed reads the form of rustc and ruff: a message above "--> path:1:2".
func parseArrowed(lines []text.Line) (entry, bool) {
	if len(lines) < 2 || text.Indent(lines[0].Text) > 0 {
		return entry{}, false
	}
	target, ok := strings.CutPrefix(text.Unindent(lines[1].Text), "--> ")
	if !ok {
		return entry{}, false
	}
	at, rest, ok := cutLocation(target)
	if !ok || rest != "" {
		return entry{}, false
	}
	end := extent(lines, 2, func(i int) bool { return lines[i].Text != "" && isArrowedDetail(lines[i].Text) })
	return entry{location: at, message: lines[0].Text, lines: lines[:end], head: 2, arrowed: true}, true
}

func isArrowedDetail(line string) bool {
	return text.Indent(line) > 0 || text.IsDigit(line[0]) || text.HasAnyPrefix(line, "help:", "note:", "info:", "...")
}

// parseLocated reads "path:1:2: message" with the excerpt and notes below it.
func parseLocated(lines []text.Line) (entry, bool) {
	at, message, ok := splitLocated(lines[0].Text)
	if !ok {
		return entry{}, false
	}
	if strings.HasSuffix(message, "proj]") {
		// MSBuild indents all its other output, and gives a diagnostic one line.
		return entry{location: at, message: message, lines: lines[:1], head: 1}, true
	}
	indent := text.Indent(lines[0].Text)
	end := extent(lines, 1, func(i int) bool {
		line := lines[i].Text
		if _, other, ok := splitLocated(line); ok {
			return at.hasColumn() && strings.HasPrefix(other, "note:") && !namesItsCheck(other)
		}
		quoted := i+1 < len(lines) && isCarets(lines[i+1].Text) && !text.Complaining(line)
		return text.Indent(line) > indent && !text.Blank(line) || isCarets(line) || quoted
	})
	return entry{location: at, message: message, lines: lines[:end], head: 1}, true
}

// namesItsCheck reports whether a message ends in a code such as [SC2086]. A
// note that does is a finding of its own, and no remark on the one above.
func namesItsCheck(message string) bool {
	last := message[strings.LastIndexByte(message, ' ')+1:]
	return len(last) > 3 && last[0] == '[' && text.IsLetter(last[1]) && last[len(last)-1] == ']'
}

func splitLocated(line string) (at location, message string, ok bool) {
	bare := text.Unindent(line)
	level := ""
	if text.HasAnyPrefix(bare, "[ERROR] ", "[WARNING] ", "e: ", "w: ") {
		level, bare, _ = strings.Cut(bare, " ")
	}
	if at, message, ok = splitLinker(bare); ok {
		return at, message, true
	}
	at, rest, ok := cutLocation(bare)
	rest = strings.TrimPrefix(rest, ":")
	// An indented line with no column is what a test logged, and belongs where it is.
	if !ok || !strings.HasPrefix(rest, " ") || text.Indent(line) > 0 && !at.hasColumn() {
		return location{}, "", false
	}
	if message = rest[1:]; level != "" {
		message = level + rest
	}
	return at, message, !strings.HasPrefix(message, "in ")
}

// splitLinker reads "ld: main.c:(.text+0x1f): undefined reference to `f'".
func splitLinker(line string) (location, string, bool) {
	start := strings.Index(line, ":(.")
	if start < 0 {
		return location{}, "", false
	}
	place, message, found := strings.Cut(line[start:], ": ")
	return location{path: line[strings.LastIndexByte(line[:start], ' ')+1 : start], place: place}, message, found
}

// cutLocation takes "path:1", "path:1:2", "path(1,2)" or "path:[1,2]" off the start of s.
func cutLocation(s string) (at location, rest string, ok bool) {
	start := strings.IndexAny(s, ":( ")
	if start < 1 || s[start] == ' ' || !isFile(s[:start]) {
		return location{}, "", false
	}
	end := start
	if s[start] == '(' || strings.HasPrefix(s[start:], ":[") {
		end = start + strings.IndexAny(s[start:], ")]") + 1
		if end == start || !text.Only(strings.TrimLeft(s[start:end-1], ":(["), "0123456789,") {
			return location{}, "", false
		}
	}
	for end < len(s) && s[end] == ':' && text.Digits(s[end+1:]) > 0 {
		end += 1 + text.Digits(s[end+1:])
	}
	return location{path: s[:start], place: s[start:end]}, s[end:], end > start
}

func isFile(s string) bool {
	return strings.ContainsAny(s, "./") && !text.IsDigit(s[len(s)-1]) && s[0] != '['
}

// parseListed reads the form of ESLint, where a heading names the file:
// "  12:5  error  message  rule".
func parseListed(lines []text.Line) (entry, bool) {
	place, message, _ := strings.Cut(text.Unindent(lines[0].Text), " ")
	row, column, _ := strings.Cut(place, ":")
	message = text.Unindent(message)
	if !text.IsNumber(row) || !text.IsNumber(column) || !text.HasAnyPrefix(message, "error ", "warning ", "✖ ", "⚠ ") {
		return entry{}, false
	}
	_, message, _ = strings.Cut(squeezeListed(lines[0].Text), " ") // each file pads its rows differently
	return entry{location: location{place: ":" + place}, message: message, lines: lines[:1], head: 1, listed: true}, true
}

// parseAnnotated reads the form of ShellCheck: "In path line 3:", the source,
// and its messages after carets.
func parseAnnotated(lines []text.Line) (entry, bool) {
	where, ok := strings.CutPrefix(lines[0].Text, "In ")
	if !ok || !strings.HasSuffix(where, ":") || len(lines) < 3 {
		return entry{}, false
	}
	start := strings.LastIndex(where, " line ")
	if start < 1 {
		return entry{}, false
	}
	e := entry{location: location{path: where[:start], place: where[start : len(where)-1]}, head: 1}
	end := extent(lines, 2, func(i int) bool { return strings.HasPrefix(text.Unindent(lines[i].Text), "^") })
	for _, line := range lines[2:end] {
		e.message += strings.TrimLeft(line.Text, " \t^-")
	}
	if end+2 < len(lines) && lines[end].Text == "" && strings.HasPrefix(lines[end+1].Text, "Did you mean:") {
		end += 3
	}
	e.lines, e.head = lines[:end], end
	return e, e.message != ""
}

// isCarets reports whether a line only points at the one above.
func isCarets(line string) bool {
	return text.Only(line, " \t^~") && strings.ContainsAny(line, "^~")
}

// isError reports whether the message may be what stopped the command.
func (e *entry) isError() bool {
	return !e.isAdvice() || text.HasAnyPrefix(e.message, "E: ", "F: ") || strings.Contains(e.message, "(error)")
}

// isAdvice reports whether the message starts as a warning or a linter's code does.
func (e *entry) isAdvice() bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(e.message, "- "), " ")
	code := strings.TrimLeft(strings.TrimSuffix(first, ":"), "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	return text.HasAnyPrefix(first, "warn", "Warn", "[WARN", "w:", "note", "info", "style", "⚠") ||
		len(code) < len(first) && (text.IsNumber(code) || len(first) == len("C:") && code == "")
}

// detail returns a hash of what the diagnostic says below its message, apart
// from the code it quotes and the places of its notes.
func (e *entry) detail() text.Hash {
	hash := text.EmptyHash
	for i := e.head; i < len(e.lines); i++ {
		line := e.lines[i].Text
		if e.quotesAt(i) {
			hash = hash.WithString(label(line))
			continue
		}
		if _, note, ok := splitLocated(line); ok {
			line = note
		}
		// rustc says which lint is on only the first time.
		if !text.HasAnyPrefix(text.Unindent(line), "= note: `#[", "= note: `-", "= help: to override `", "--> ") {
			hash = hash.WithString(text.Unindent(line))
		}
	}
	return hash
}

// quotesAt reports whether the entry's line i is quoted code, or points at it.
func (e *entry) quotesAt(i int) bool {
	_, inGutter := parseGutter(e.lines[i].Text)
	removed := e.arrowed && strings.HasPrefix(text.Unindent(e.lines[i].Text), "-") && !strings.Contains(e.lines[i].Text, "--> ")
	return inGutter || removed || isCarets(e.lines[i].Text) || i+1 < len(e.lines) && isCarets(e.lines[i+1].Text)
}

// label returns the words that follow the pointer on a line of an excerpt.
func label(line string) string {
	if g, ok := parseGutter(line); ok && !g.quotes() {
		return strings.TrimLeft(g.content, " |^~-_/+")
	}
	return ""
}

func (e *entry) hasLabels() bool {
	return slices.ContainsFunc(e.lines[e.head:], func(line text.Line) bool { return label(line.Text) != "" })
}
