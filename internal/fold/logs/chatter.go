package logs

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"token-optimizer/internal/fold/text"
)

// IsChatter reports whether a line outside a log may be one of many that
// count something off. Rows, measurements, locations and failures are not.
func IsChatter(line string) bool {
	startsPlainly := line != "" && text.Indent(line) == 0 && line[0] < utf8.RuneSelf
	if !startsPlainly || !strings.ContainsAny(line, "0123456789") || !strings.Contains(line, " ") {
		return false
	}
	isRow := text.ContainsAny(line, "  ", "\t", ",", "|") || strings.HasPrefix(line[text.Digits(line):], ") ")
	if isRow || holdsResult(line) || !strings.ContainsFunc(line, unicode.IsLetter) {
		return false
	}
	return !text.Alarming(line) && !text.Comparing(line)
}

// holdsResult reports whether a line has a location, or a decimal number that is no duration.
func holdsResult(line string) bool {
	for i := 1; i+1 < len(line); i++ {
		if !text.IsDigit(line[i+1]) {
			continue
		}
		after := strings.TrimPrefix(line[i+1+text.Digits(line[i+1:]):], " ")
		isLocation := line[i] == ':' && text.IsLetter(line[i-1])
		isMeasurement := line[i] == '.' && !text.HasAnyPrefix(after, "s", "ms", "%")
		if isLocation || isMeasurement {
			return true
		}
	}
	return false
}

// CountsOff reports whether the first and last line of each shape tell the
// rest: whatever changes, apart from times and durations, goes up by one, or
// is a part of a total. Other values are results or IDs.
func CountsOff(lines []text.Line) bool {
	var r reading
	last := map[text.Hash][]word{}
	for i := range lines {
		line := lines[i].Text
		r.read(line)
		before := last[r.shape]
		for at := range min(len(before), len(r.words)) {
			w, was := r.words[at], before[at]
			isNext := w.numbers == 1 && w.number == was.number+1
			if w.exact == was.exact || w.clock || isNext {
				continue
			}
			words := strings.Fields(line)
			if !isDuration(words, at) && !isFraction(words[min(at, len(words)):]) {
				return false
			}
		}
		last[r.shape] = append(before[:0], r.words...)
	}
	return true
}

// isDuration reports whether the word at a position is in seconds or milliseconds.
func isDuration(words []string, at int) bool {
	hasUnit := at < len(words) && strings.HasSuffix(strings.TrimRight(words[at], ").]"), "s")
	return hasUnit || at+1 < len(words) && text.HasAnyPrefix(words[at+1], "ms", "sec")
}

// isFraction reports whether the words start as "3 of 48", "3/48" and "6%" do.
func isFraction(words []string) bool {
	isSpelled := len(words) > 2 && words[1] == "of" && text.Digits(words[2]) > 0
	return isSpelled || len(words) > 0 && text.HasFraction(words[0])
}
