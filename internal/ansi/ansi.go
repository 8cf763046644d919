// Package ansi is the one grammar of terminal escape codes. A malformed code is
// just its escape byte, so that no text is ever taken for part of one. No code
// spans a line, and reading one takes bounded time.
package ansi

import "strings"

// Escape is the byte that starts every code.
const Escape = 0x1b

// maxCode is the longest code that is read as one. Only a link comes near it.
const maxCode = 4 << 10

// Kind says what a code does to the text around it.
type Kind uint8

const (
	// Stray is an escape byte that starts no well-formed code.
	Stray Kind = iota
	// Style sets colour, erases, or moves the cursor other than as below.
	Style
	// Return moves the cursor to the first column, as a carriage return does.
	Return
	// Gap moves the cursor along the line, and so parts two words.
	Gap
	// Link opens or closes a hyperlink, and holds its address.
	Link
	// Message is other text for the terminal itself, such as a window's title.
	Message
	// Mode switches the character set or keypad, as full-screen programs do.
	Mode
)

// Read returns the kind and length of the code that starts text, whose first
// byte must be Escape. The length is at least 1.
func Read[T string | []byte](text T) (Kind, int) {
	text = text[:min(len(text), maxCode)]
	switch at(text, 1) {
	case '[':
		return control(text)
	case ']':
		return message(text)
	case '(', ')':
		return characterSet(text)
	case '7', '8': // save and restore the cursor
		return Style, 2
	case '=', '>':
		return Mode, 2
	}
	return Stray, 1
}

// control reads ESC [, then parameters, then one final byte.
func control[T string | []byte](text T) (Kind, int) {
	end := len("\x1b[")
	for between(at(text, end), '0', '?') {
		end++
	}
	parameters := text[len("\x1b["):end]
	// Any final byte may follow an intermediate one, but only these two do, as
	// in a cursor's shape. The rest would eat the word after a code that was cut off.
	if between(at(text, end), ' ', '/') && between(at(text, end+1), 'p', 'q') {
		end++
	}
	switch final := at(text, end); {
	case !between(final, '@', '~'):
		return Stray, 1
	case final == 'G' && isFirstColumn(string(parameters)):
		return Return, end + 1
	case final == 'G', final == 'C':
		return Gap, end + 1
	}
	return Style, end + 1
}

func isFirstColumn(column string) bool { return column == "" || column == "0" || column == "1" }

// message reads ESC ], then text, then BEL or ESC \.
func message[T string | []byte](text T) (Kind, int) {
	kind := Message
	if at(text, 2) == '8' && at(text, 3) == ';' {
		kind = Link
	}
	for i := len("\x1b]"); i < len(text); i++ {
		switch c := text[i]; {
		case c == '\a':
			return kind, i + 1
		case c == Escape && at(text, i+1) == '\\':
			return kind, i + 2
		case c == Escape, c == '\n':
			return Stray, 1
		}
	}
	return Stray, 1
}

func characterSet[T string | []byte](text T) (Kind, int) {
	switch set := at(text, 2); {
	case text[1] == '(' && set == 'B': // ASCII, which is part of many terminals' colour reset
		return Style, 3
	case between(set, 'A', 'B'), between(set, '0', '9'):
		return Mode, 3
	}
	return Stray, 1
}

// Strip returns text without its codes. A Return leaves a carriage return and a
// Gap a space. Text that has no code is not copied.
func Strip(text string) string {
	next := strings.IndexByte(text, Escape)
	if next < 0 {
		return text
	}
	var plain strings.Builder
	plain.Grow(len(text))
	for ; next >= 0; next = strings.IndexByte(text, Escape) {
		plain.WriteString(text[:next])
		kind, size := Read(text[next:])
		switch kind {
		case Return:
			plain.WriteByte('\r')
		case Gap:
			plain.WriteByte(' ')
		}
		text = text[next+size:]
	}
	plain.WriteString(text)
	return plain.String()
}

// at is text[i], or 0 past the end.
func at[T string | []byte](text T, i int) byte {
	if i < len(text) {
		return text[i]
	}
	return 0
}

func between(c, low, high byte) bool { return low <= c && c <= high }
