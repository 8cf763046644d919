package tokens

import (
	"slices"
	"unicode/utf8"
)

// DefaultLimit is how many characters Devin is taken to show whole. Its real
// limit is unpublished, and varies by build.
const DefaultLimit = 20_000

// Truncation is how a host truncates long output before its model reads it. Savings are counted
// against what is left, and a view must fit within it. It shows output of up to Limit characters whole, and of longer output the
// first Head and the last Tail.
type Truncation struct {
	Limit, Head, Tail int
}

// Halves is the truncation that shows as much of both ends as the limit allows.
func Halves(limit int) Truncation { return Truncation{Limit: limit, Head: limit / 2, Tail: limit / 2} }

// DefaultTruncation is the truncation that Devin is taken to make.
func DefaultTruncation() Truncation { return Halves(DefaultLimit) }

// NoTruncation is for output that the host has shown whole, however long it is.
func NoTruncation() Truncation { return Halves(1 << 30) }

// Kept is how many characters are left of output that is truncated.
func (c Truncation) Kept() int { return c.Head + c.Tail }

// Whole reports whether the parts, in a row, would be shown whole.
func (c Truncation) Whole(parts ...[]byte) bool {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	if size <= c.Limit {
		return true
	}
	_, whole := head(parts, c.Limit)
	return whole
}

// Tokens estimates what would be shown of the parts in a row.
func (c Truncation) Tokens(parts ...[]byte) int {
	if c.Whole(parts...) {
		return sum(parts)
	}
	first, _ := head(parts, c.Head)
	return sum(first) + sum(tail(parts, c.Tail))
}

// Apply returns what would be shown of output, with a line in place of the rest.
func (c Truncation) Apply(output []byte) string {
	parts := [][]byte{output}
	if c.Whole(output) {
		return string(output)
	}
	first, _ := head(parts, c.Head)
	return string(first[0]) + "\n[lines omitted]\n" + string(tail(parts, c.Tail)[0])
}

func sum(parts [][]byte) int {
	total := 0
	for _, part := range parts {
		total += Estimate(part)
	}
	return total
}

// head returns the first n characters, and whether that is all there is.
func head(parts [][]byte, n int) (kept [][]byte, whole bool) {
	for _, part := range parts {
		end := 0
		for ; end < len(part) && n > 0; n-- {
			_, size := utf8.DecodeRune(part[end:])
			end += size
		}
		kept = append(kept, part[:end])
		if end < len(part) {
			return kept, false
		}
	}
	return kept, true
}

// tail returns the last n characters, last part first.
func tail(parts [][]byte, n int) (kept [][]byte) {
	for _, part := range slices.Backward(parts) {
		start := len(part)
		for ; start > 0 && n > 0; n-- {
			_, size := utf8.DecodeLastRune(part[:start])
			start -= size
		}
		kept = append(kept, part[start:])
	}
	return kept
}
