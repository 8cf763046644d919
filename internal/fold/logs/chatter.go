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
