package cli

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// selection says which lines of a recovered stream to print. The zero value takes all.
type selection struct {
	ranges   []lineRange // in order of their first lines
	pattern  *regexp.Regexp
	numbered bool
}

// lineRange counts from 1, and includes both ends.
type lineRange struct{ first, last int }

// parseRanges reads a list such as "3,10-20,90-".
func parseRanges(list string) (ranges []lineRange, err error) {
	for item := range strings.SplitSeq(list, ",") {
		from, to, ranged := strings.Cut(strings.TrimSpace(item), "-")
		var r lineRange
		r.first, err = strconv.Atoi(from)
		if r.last = r.first; ranged && to == "" {
			r.last = math.MaxInt
		} else if ranged && err == nil {
			r.last, err = strconv.Atoi(to)
		}
		if err != nil || r.first < 1 || r.last < r.first {
			return nil, fmt.Errorf("%q is not a range of lines, counted from 1, such as 120-180 or 3,10-20", item)
		}
		ranges = append(ranges, r)
	}
	slices.SortFunc(ranges, func(a, b lineRange) int { return a.first - b.first })
	return ranges, nil
}

// chunkSize is about how much each hands over at a time.
const chunkSize = 64 << 10

// each hands the selected lines to emit, a chunk at a time, each line with its
// own ending. It returns them too, without numbers, moved to the front of text:
// a copy would double the memory that a large capture needs.
func (s selection) each(text []byte, emit func(chunk []byte) error) ([]byte, error) {
	if s.ranges == nil && s.pattern == nil && !s.numbered {
		return text, emit(text)
	}
	var chunk []byte
	kept, number, ahead := text[:0], 0, s.ranges
	for line := range bytes.Lines(text) {
		for number++; len(ahead) > 0 && ahead[0].last < number; {
			ahead = ahead[1:]
		}
		inRange := s.ranges == nil || len(ahead) > 0 && ahead[0].first <= number
		if !inRange || s.pattern != nil && !s.pattern.Match(bytes.TrimRight(line, "\r\n")) {
			continue
		}
		if s.numbered {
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
