package secret

import (
	"slices"
	"strings"
)

// at is text[i], or 0 outside the text.
func at[T string | []byte](text T, i int) byte {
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

// isKeyChar is the alphabet of most keys: base64 for URLs.
func isKeyChar(b byte) bool { return isAlnum(b) || b == '_' || b == '-' }

func trimStart(text string, class func(byte) bool) string {
	for text != "" && class(text[0]) {
		text = text[1:]
	}
	return text
}

func trimEnd(text string, class func(byte) bool) string {
	for text != "" && class(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

func longestRun(text string, class func(byte) bool) (longest int) {
	run := 0
	for i := range len(text) {
		if run++; !class(text[i]) {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

func all(text string, class func(byte) bool) bool  { return trimStart(text, class) == "" }
func some(text string, class func(byte) bool) bool { return longestRun(text, class) > 0 }

func mixed(text string) bool         { return some(text, isDigit) && some(text, isLetter) }
func bothCases(text string) bool     { return some(text, isUpper) && some(text, isLower) }
func trailingDigits(text string) int { return len(text) - len(trimEnd(text, isDigit)) }

func hasPrefixFold(text, prefix string) bool {
	return strings.EqualFold(text[:min(len(text), len(prefix))], prefix)
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
