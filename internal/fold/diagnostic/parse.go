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

// parseArrowed reads a message that stands above its place: "--> path:1:2" as
// rustc has it, or the same in a frame, behind a label or bare.
func parseArrowed(lines []text.Line) (entry, bool) {
	const mostBetween = 1
	e := entry{message: lines[0].Text, arrowed: true}
	for at := 1; at < min(len(lines), mostBetween+2) && lines[at].Role == text.Plain; at++ {
		var found bool
		if e.location, found = cutPlace(lines[at].Text); found {
			e.head = at + 1
			break
		}
		if text.Indent(lines[at].Text) == 0 && lines[at].Text != "" {
			break
		}
		e.message += text.Unindent(lines[at].Text)
	}
	if e.head == 0 || !isHeadline(lines[0].Text) {
		return entry{}, false
	}
	spaced := lines[1].Text == "" // so blank lines part its details too
	e.lines = lines[:extent(lines, e.head, func(i int) bool {
		if lines[i].Text != "" {
			return isArrowedDetail(lines[i].Text)
		}
		if i+1 == len(lines) {
			return false
		}
		return isRuler(lines[i+1].Text) || spaced && text.Indent(lines[i+1].Text) > 0
	})]
	return e, true
}

func isHeadline(line string) bool {
	return text.Indent(line) == 0 || text.HasAnyPrefix(text.Unindent(line), "× ", "⚠ ", "x ", "! ")
}

func isRuler(line string) bool { return len(line) > len("---") && text.Only(line, "-") }

// cutPlace reads a line that holds nothing but a location.
func cutPlace(line string) (location, bool) {
	bare, led := text.Unindent(line), false
	for _, lead := range []string{"--> ", "┌─ ", "╭─[", ",-[", "╭▸ ", "Location: "} {
		if bare, led = strings.CutPrefix(bare, lead); led {
			break
		}
	}
	at, rest, ok := cutLocation(bare)
	if led {
		return at, ok && (rest == "" || rest == "]")
	}
	return at, ok && rest == ":" && text.Indent(line) > 0
}

func isArrowedDetail(line string) bool {
	if text.Indent(line) > 0 || text.IsDigit(line[0]) {
		return true
	}
	return isRuler(line) || text.HasAnyPrefix(line, "help:", "note:", "info:", "...")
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
	head := 1 + wrapped(lines)
	for _, line := range lines[1:head] {
		message += " " + line.Text
	}
	end := extent(lines, head, func(i int) bool {
		line := lines[i].Text
		if text.Blank(line) {
			return text.Blank(lines[1].Text) && at.hasColumn() && startsDetail(lines[i+1:], indent)
		}
		if _, other, ok := splitLocated(line); ok {
			return at.hasColumn() && strings.HasPrefix(other, "note:") && !namesItsCheck(other)
		}
		quoted := i+1 < len(lines) && isCarets(lines[i+1].Text) && !text.Complaining(line)
		return text.Indent(line) > indent || isCarets(line) || quoted
	})
	if head > 1 {
		message = text.Squeeze(message) // where it breaks depends on the length of its path
	}
	return entry{location: at, message: strings.TrimRight(message, "━"), lines: lines[:end], head: head}, true
}

// startsDetail reports whether the lines after a blank one go on with a
// diagnostic: they are indented more than it is, or quote code.
func startsDetail(lines []text.Line, indent int) bool {
	if len(lines) < 2 || text.Blank(lines[0].Text) {
		return false
	}
	_, _, located := splitLocated(lines[0].Text)
	return !located && (text.Indent(lines[0].Text) > indent || isCarets(lines[1].Text))
}

// wrapped returns how many lines after the first carry on its message, up to the code that it quotes.
func wrapped(lines []text.Line) int {
	const most = 5
	end := extent(lines, 1, func(i int) bool {
		_, _, located := splitLocated(lines[i].Text)
		isFlush := lines[i].Text != "" && text.Indent(lines[i].Text) == 0
		return i <= most && isFlush && !located
	})
	if end+1 >= len(lines) || isCarets(lines[end].Text) || !isCarets(lines[end+1].Text) {
		return 0
	}
	if !namesItsCheck(lines[end-1].Text) || namesItsCheck(lines[0].Text) {
		return 0
	}
	return end - 1
}

// namesItsCheck reports whether a message ends in a code such as [SC2086]. A
// note that does is a finding of its own, and no remark on the one above.
func namesItsCheck(message string) bool {
	last := message[strings.LastIndexByte(message, ' ')+1:]
	code, opens := strings.CutPrefix(last, "[")
	isCode := len(code) > len("a]") && text.IsLetter(code[0])
	return opens && isCode && strings.HasSuffix(code, "]")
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
	isLogged := text.Indent(line) > 0 && !at.hasColumn()
	if !ok || !strings.HasPrefix(rest, " ") || isLogged {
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

// parseListed reads a row whose file is in a heading, or is not named. ESLint
// has "  12:5  error  message  rule", and others "12 | ERROR | message" or
// "line 12 column 5 - Warning: message".
func parseListed(lines []text.Line) (entry, bool) {
	place, message, ok := cutRowPlace(lines[0].Text)
	if !ok || !startsWithLevel(message) {
		return entry{}, false
	}
	// With one bare number, only bars tell it from a count, an excerpt or a match.
	startsBare := text.Digits(text.Unindent(lines[0].Text)) > 0
	if startsBare && !strings.Contains(place, ":") && strings.Count(lines[0].Text, " | ") < 2 {
		return entry{}, false
	}
	if startsBare && text.Indent(lines[0].Text) == 0 && !strings.Contains(lines[0].Text, " | ") {
		return entry{}, false // it may be a time of day
	}
	e := entry{location: location{place: ":" + place}, message: text.Squeeze(message), listed: true}
	e.head = extent(lines, 1, func(i int) bool { return strings.HasPrefix(text.Unindent(lines[i].Text), "| ") })
	for _, line := range lines[1:e.head] {
		e.message += text.Squeeze(line.Text)
	}
	e.lines = lines[:e.head]
	return e, true
}

// cutRowPlace takes a line's number, and perhaps a column's, off the start of a row, and spells them "12:5".
func cutRowPlace(row string) (place, rest string, ok bool) {
	const separators = " :|-,"
	rest = text.Unindent(row)
	var numbers []string
	for _, labels := range [][]string{{"line", "Line", "L"}, {"column", "col", "P"}} {
		bare := rest
		if label := rest[:text.Letters(rest)]; slices.Contains(labels, label) {
			bare = strings.TrimLeft(rest[len(label):], separators)
		}
		digits := text.Digits(bare)
		if digits == 0 || !text.IsAt(bare, digits, separators) {
			break
		}
		numbers, rest = append(numbers, bare[:digits]), strings.TrimLeft(bare[digits:], separators)
	}
	return strings.Join(numbers, ":"), rest, len(numbers) > 0
}

// startsWithLevel reports whether a message starts with its severity, or with a check's code in a column of its own.
func startsWithLevel(message string) bool {
	first, rest, _ := strings.Cut(message, " ")
	switch strings.TrimSuffix(first, ":") {
	case "error", "warning", "Error", "Warning", "Info", "ERROR", "WARNING", "✖", "⚠":
		return true
	}
	isCode := text.Letters(first) > 0 && text.IsNumber(first[text.Letters(first):])
	return isCode && strings.HasPrefix(rest, "| ")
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
