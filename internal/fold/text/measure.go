package text

import "unicode/utf8"

// Width returns the length of s in UTF-16 units, the strictest of the usual
// ways to count characters.
func Width(s string) int {
	width := 0
	for i := range len(s) {
		if utf8.RuneStart(s[i]) {
			width++
		}
		if s[i] >= 0xf0 {
			width++
		}
	}
	return width
}

// Prefix returns the longest start of s that is at most width wide.
func Prefix(s string, width int) string {
	for at, r := range s {
		if width -= runeWidth(r); width < 0 {
			return s[:at]
		}
	}
	return s
}

// Suffix returns the longest end of s that is at most width wide.
func Suffix(s string, width int) string {
	for at := len(s); at > 0; {
		r, size := utf8.DecodeLastRuneInString(s[:at])
		if width -= runeWidth(r); width < 0 {
			return s[at:]
		}
		at -= size
	}
	return s
}

func runeWidth(r rune) int {
	if r > 0xffff {
		return 2
	}
	return 1
}
