// Package text holds the cheap tests of a line that the folds and the checker share:
// its words, its paths and locations, and whether it reports an error.
package text

import "strings"

// IsDigit reports whether c is an ASCII digit.
func IsDigit(c byte) bool { return c-'0' < 10 }

// IsLetter reports whether c is an ASCII letter.
func IsLetter(c byte) bool { return (c|0x20)-'a' < 26 }

// IsHex reports whether c is a digit or one of the letters a to f.
func IsHex(c byte) bool { return IsDigit(c) || c-'a' < 6 }

// Digits returns the number of digits that s starts with.
func Digits(s string) int {
	n := 0
	for n < len(s) && IsDigit(s[n]) {
		n++
	}
	return n
}

// Letters returns the number of ASCII letters that s starts with.
func Letters(s string) int {
	n := 0
	for n < len(s) && IsLetter(s[n]) {
		n++
	}
	return n
}

// HexDigits returns the number of hexadecimal digits that s starts with.
func HexDigits(s string) int {
	n := 0
	for n < len(s) && IsHex(s[n]) {
		n++
	}
	return n
}

// IsNumber reports whether s is one or more digits and nothing else.
func IsNumber(s string) bool { return s != "" && Digits(s) == len(s) }

// Indent returns the number of spaces and tabs that s starts with.
func Indent(s string) int {
	n := 0
	for n < len(s) && (s[n] == ' ' || s[n] == '\t') {
		n++
	}
	return n
}

// Unindent returns s without its leading spaces and tabs.
func Unindent(s string) string { return s[Indent(s):] }

// Blank reports whether s holds only spaces and tabs, and perhaps a final carriage return.
func Blank(s string) bool { return Unindent(s) == "" || Unindent(s) == "\r" }

// HasBlank reports whether s holds a space or a tab.
func HasBlank(s string) bool {
	return strings.IndexByte(s, ' ') >= 0 || strings.IndexByte(s, '\t') >= 0
}

// IsAt reports whether s has one of the bytes of set at an index, which may be out of range.
func IsAt(s string, at int, set string) bool {
	return at >= 0 && at < len(s) && strings.IndexByte(set, s[at]) >= 0
}

// Only reports whether s is not empty and holds no character outside set.
func Only(s, set string) bool {
	for _, r := range s {
		if !strings.ContainsRune(set, r) {
			return false
		}
	}
	return s != ""
}

// HasAnyPrefix reports whether s starts with one of the prefixes.
func HasAnyPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}

// ContainsAny reports whether s holds one of the parts.
func ContainsAny(s string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(s, part) {
			return true
		}
	}
	return false
}

func isAlphanumeric(c byte) bool { return IsLetter(c) || IsDigit(c) }

// Squeeze returns s with each run of spaces and tabs made one space, and none at its ends.
func Squeeze(s string) string { return strings.Join(strings.Fields(s), " ") }

// IndentedUnder reports whether a row is indented more than a line above it.
func IndentedUnder(row, above string) bool {
	return !Blank(row) && !Blank(above) && Indent(row) > Indent(above)
}

// Mostly reports whether the test holds for at least the given percentage of
// the lines that are not blank, and for at least one.
func Mostly(lines []string, percent int, test func(string) bool) bool {
	total, passed := 0, 0
	for _, line := range lines {
		if Blank(line) {
			continue
		}
		if total++; test(line) {
			passed++
		}
	}
	return passed > 0 && passed*100 >= total*percent
}
