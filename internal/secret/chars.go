package secret

import (
	"bytes"
)

// at is text[i], or 0 outside the text.
func at(text []byte, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

func isLower(b byte) bool  { return b-'a' < 26 }
func isUpper(b byte) bool  { return b-'A' < 26 }
func isDigit(b byte) bool  { return b-'0' < 10 }
func isLetter(b byte) bool { return isLower(b | 0x20) }
func isAlnum(b byte) bool  { return isLetter(b) || isDigit(b) }
func isBlank(b byte) bool  { return b == ' ' || b == '\t' }
func isQuote(b byte) bool  { return b == '"' || b == '\'' || b == '`' }

func isLineEnd(b byte) bool { return b == '\n' || b == '\r' || b == 0 }

// isKeyChar is the alphabet of most keys: base64 for URLs.
func isKeyChar(b byte) bool { return isAlnum(b) || b == '_' || b == '-' }

func isBase64(b byte) bool { return isAlnum(b) || isBase64Mark(b) }

func isBase64Mark(b byte) bool { return b == '+' || b == '/' || b == '=' }

// isWordChar is the alphabet of a variable's name.
func isWordChar(b byte) bool { return isAlnum(b) || b == '_' }

// isTokenChar is the alphabet of a bearer token.
func isTokenChar(b byte) bool { return isKeyChar(b) || oneOf(b, "+/=.~") }

// oneOf is inlined, which for so short a set is quicker than strings.IndexByte.
func oneOf(b byte, set string) bool {
	for i := range len(set) {
		if set[i] == b {
			return true
		}
	}
	return false
}

// among is the class of the bytes in set.
func among(set string) func(byte) bool { return func(b byte) bool { return oneOf(b, set) } }

// skip returns the end of the run of class that starts at i.
func skip(text []byte, i int, class func(byte) bool) int {
	for i < len(text) && class(text[i]) {
		i++
	}
	return i
}

// skipAtMost is skip for no more than n bytes, which keeps a scan linear.
func skipAtMost(text []byte, i, n int, class func(byte) bool) int {
	return skip(text[:min(len(text), i+n)], i, class)
}

// skipBack returns the start of the run of class that ends at i.
func skipBack(text []byte, i int, class func(byte) bool) int {
	for i > 0 && class(text[i-1]) {
		i--
	}
	return i
}

func all(text []byte, class func(byte) bool) bool { return skip(text, 0, class) == len(text) }

func some(text []byte, class func(byte) bool) bool {
	for _, b := range text {
		if class(b) {
			return true
		}
	}
	return false
}

// has reports whether word stands at i.
func has(text []byte, i int, word string) bool {
	return i >= 0 && i+len(word) <= len(text) && string(text[i:i+len(word)]) == word
}

// hasFold is has in any case of text, for a lower-case word.
func hasFold(text []byte, i int, word string) bool {
	if i < 0 || i+len(word) > len(text) {
		return false
	}
	for j := range len(word) {
		if lower(text[i+j]) != word[j] {
			return false
		}
	}
	return true
}

func lower(b byte) byte {
	if isUpper(b) {
		return b | 0x20
	}
	return b
}

// lowered copies text into buf in lower case, as far as it fits.
func lowered(buf, text []byte) []byte {
	buf = buf[:min(len(buf), len(text))]
	for i := range buf {
		buf[i] = lower(text[i])
	}
	return buf
}

// startsWord reports whether a word can start at i. One can after the letters
// of an escape, as in "\n" or "%3D".
func startsWord(text []byte, i int) bool {
	return !isAlnum(at(text, i-1)) || at(text, i-2) == '\\' || at(text, i-3) == '%'
}

// random reports whether value changes between digits, lower and upper case
// more often than names do.
func random(value []byte) bool {
	const (
		minLength, enough = 16, 64
		// There must be a change in every so many characters. Camel case makes
		// changes too, so it takes more of them where there is no digit.
		spacing, spacingOfLetters = 5, 4.5
	)
	if len(value) < minLength {
		return false
	}
	value = value[:min(len(value), enough)]
	if some(value, isDigit) {
		return changes(value)*spacing >= len(value)
	}
	return float64(changes(value))*spacingOfLetters >= float64(len(value))
}

// changes counts the steps from a small letter to a capital, and between letters and digits.
func changes(text []byte) int {
	n := 0
	for i := 1; i < len(text); i++ {
		switch before, b := text[i-1], text[i]; {
		case isLower(before) && isUpper(b):
			n++
		case isDigit(before) && isLetter(b), isLetter(before) && isDigit(b):
			n++
		}
	}
	return n
}

func bothCases(text []byte) bool { return some(text, isUpper) && some(text, isLower) }

func contains(text []byte, b byte) bool { return bytes.IndexByte(text, b) >= 0 }
