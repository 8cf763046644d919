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

// chunkSize is about how much Each hands over at a time.
const chunkSize = 64 << 10

// Each hands the selected lines to emit, a chunk at a time, each line with its
// own ending. It returns them too, without numbers, moved to the front of text:
// a copy would double the memory that a large capture needs.
func (s Selection) Each(text []byte, emit func(chunk []byte) error) ([]byte, error) {
	if s == (Selection{}) {
		return text, emit(text)
	}
	var chunk []byte
	kept, number := text[:0], 0
	for line := range bytes.Lines(text) {
		number++
		if s.Last > 0 && number > s.Last {
			break
		}
		if number < s.First || s.Pattern != nil && !s.Pattern.Match(bytes.TrimRight(line, "\r\n")) {
			continue
		}
		if s.Numbered {
			chunk = append(strconv.AppendInt(chunk, int64(number), 10), ':')
		}
		chunk = append(chunk, line...)
		kept = append(kept, line...)
		if len(chunk) >= chunkSize {
			if err := emit(chunk); err != nil {
				return kept, err
			}
			chunk = chunk[:0]
		}
	}
	return kept, emit(chunk)
}

// CountLines counts lines as Each numbers them: a last one needs no newline.
func CountLines(text []byte) int {
	n := bytes.Count(text, []byte("\n"))
	if len(text) > 0 && text[len(text)-1] != '\n' {
		n++
	}
	return n
}
