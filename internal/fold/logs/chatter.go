package logs

import (
	"strings"

	"token-optimizer/internal/fold/text"
)

// IsChatter reports whether a line outside a log may be one of many that
// count something off. Rows, measurements, locations and failures are not.
func IsChatter(line string) bool {
	if line == "" || text.Indent(line) > 0 || line[0] >= 0x80 || !strings.ContainsAny(line, "0123456789") ||
		strings.Count(line, " ") < 1 || text.ContainsAny(line, "  ", "\t", ",", "|") || strings.HasPrefix(line[text.Digits(line):], ") ") {
		return false
	}
	for i := 1; i+1 < len(line); i++ {
		if !text.IsDigit(line[i+1]) {
			continue
		}
		after := strings.TrimPrefix(line[i+1+text.Digits(line[i+1:]):], " ")
		isLocation := line[i] == ':' && text.IsLetter(line[i-1])
		isMeasurement := line[i] == '.' && !text.HasAnyPrefix(after, "s", "ms", "%")
		if isLocation || isMeasurement {
			return false
		}
	}
	return strings.IndexFunc(line, func(r rune) bool { return r < 0x80 && text.IsLetter(byte(r)) }) >= 0 && !text.Alarming(line) && !text.Comparing(line)
}

// CountsOff reports whether no number in chatter of one shape ever falls,
// apart from durations. One that goes up and down is a result, not a counter.
func CountsOff(lines []text.Line) bool {
	var r reading
	last := map[text.Hash][]word{}
	for i := range lines {
		r.read(lines[i].Text)
		before := last[r.shape]
		for at := range min(len(before), len(r.words)) {
			if w := r.words[at]; w.numbers == 1 && w.number < before[at].number && !isDuration(strings.Fields(lines[i].Text), at) {
				return false
			}
		}
		last[r.shape] = append(before[:0], r.words...)
	}
	return true
}

// isDuration reports whether the word at a position is in seconds or milliseconds.
func isDuration(words []string, at int) bool {
	return at < len(words) && strings.HasSuffix(strings.TrimRight(words[at], ").]"), "s") ||
		at+1 < len(words) && text.HasAnyPrefix(words[at+1], "ms", "sec")
}
