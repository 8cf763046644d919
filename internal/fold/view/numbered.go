package view

import (
	"fmt"
	"strconv"
	"strings"

	"token-optimizer/internal/fold/text"
)

// Numbered reads lines of a file that a host has numbered, in any one of the forms
// " 12|text", "12<TAB>text" and "12: text". Lines has the text alone, byte for byte.
// A line with no number is the host's own, and stays as it is.
func Numbered(original string) *Source {
	s := Exact(original)
	s.numbers = make([]int, len(s.Lines))
	for i, line := range s.Lines {
		if s.separator == "" {
			s.separator = separatorOf(line)
		}
		s.numbers[i], s.Lines[i] = cutNumber(line, s.separator)
	}
	return s
}

// Number returns the host's number for line i, or 0 if it has none.
func (s *Source) Number(i int) int {
	if s.numbers == nil {
		return 0
	}
	return s.numbers[i]
}

func separatorOf(line string) string {
	for _, separator := range [...]string{"|", "\t", ": "} {
		if number, _ := cutNumber(line, separator); number > 0 {
			return separator
		}
	}
	return ""
}

// cutNumber returns 0 and the whole line if it has no number.
func cutNumber(line, separator string) (number int, rest string) {
	const longest = 9 // digits, which is well within an int
	padded := strings.TrimLeft(line, " ")
	digits := text.Digits(padded)
	rest, found := strings.CutPrefix(padded[digits:], separator)
	if digits == 0 || digits > longest || !found || separator == "" || padded[0] == '0' {
		return 0, line
	}
	number, _ = strconv.Atoi(padded[:digits])
	return number, rest
}

// withNumber leaves a line's number out where the reader can count on from the line above.
func (p *Plan) withNumber(i int, line string) string {
	number := p.Number(i)
	if number == 0 {
		return line
	}
	follows := p.Kept(i-1) && p.numbers[i-1] > 0 && p.numbers[i-1] == number-1
	vanishes := line == "" && i == len(p.Lines)-1 && p.end == ""
	if follows && p.NumberEvery > 0 && number%p.NumberEvery != 0 && !vanishes && !p.needsNumber(line) {
		return line
	}
	return strconv.Itoa(number) + p.separator + line
}

// needsNumber reports whether a line's own text could be taken for a number, a marker or a host's note.
func (s *Source) needsNumber(line string) bool {
	rest := strings.TrimLeft(line, "> ")
	if digits := text.Digits(rest); digits > 0 {
		return strings.HasPrefix(rest[digits:], s.separator)
	}
	return text.HasAnyPrefix(line, markerStart, "… ")
}

// checkNumbers counts through the view as its reader would.
func (p *Plan) checkNumbers(g page, rows []string) error {
	if p.numbers == nil {
		return nil
	}
	next := 0
	for _, part := range g.parts {
		if _, isRepeat := part.piece.(Repeat); part.piece != nil && !isRepeat {
			return fmt.Errorf("%T changes the text of a file", part.piece)
		}
		if part.piece != nil || p.numbers[part.line] == 0 {
			next = 0
			continue
		}
		number, line := cutNumber(rows[part.row], p.separator)
		if number == 0 {
			number = next
		}
		if next = number + 1; number != p.numbers[part.line] || line != p.Lines[part.line] {
			return fmt.Errorf("line %d does not read back with its number", p.numbers[part.line])
		}
	}
	return nil
}
