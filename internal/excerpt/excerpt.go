// Package excerpt picks lines out of a recovered stream, unchanged.
package excerpt

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Selection says which lines to keep. The zero value keeps all.
type Selection struct {
	// First and Last count from 1 and are both kept; 0 leaves that end open.
	First, Last int
	Pattern     *regexp.Regexp
	// Numbered puts each line's number before it.
	Numbered bool
}

// ParseRange reads "A-B", "A-" or "A".
func ParseRange(text string) (first, last int, err error) {
	from, to, ranged := strings.Cut(text, "-")
	first, err = strconv.Atoi(from)
	last = first
	if ranged && to == "" {
		last = math.MaxInt
	} else if ranged && err == nil {
		last, err = strconv.Atoi(to)
	}
	if err != nil || first < 1 || last < first {
		return 0, 0, fmt.Errorf("%q is not a range of lines such as 120-180, counted from 1", text)
	}
	return first, last, nil
}

// Apply returns the selected lines of text, each with its own line ending.
func (s Selection) Apply(text []byte) []byte {
	if s == (Selection{}) {
		return text
	}
	var out []byte
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if s.Last > 0 && number > s.Last {
			break
		}
		if number < s.First || s.Pattern != nil && !s.Pattern.Match(bytes.TrimRight(line, "\r\n")) {
			continue
		}
		if s.Numbered {
			out = append(strconv.AppendInt(out, int64(number), 10), ':')
		}
		out = append(out, line...)
	}
	return out
}

// CountLines counts lines as Apply numbers them: a last one needs no newline.
func CountLines(text []byte) int {
	n := bytes.Count(text, []byte("\n"))
	if len(text) > 0 && text[len(text)-1] != '\n' {
		n++
	}
	return n
}
