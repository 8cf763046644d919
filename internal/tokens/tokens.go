// Package tokens estimates how many o200k tokens a text takes, with no
// vocabulary. docs/estimates.md has the measured error.
package tokens

import (
	"slices"
	"unicode/utf8"
)

// A text longer than sampleAbove is judged by evenly spread windows.
const (
	windows     = 256
	windowSize  = 2 << 10
	sampleAbove = windows * windowSize
)

// Estimate returns the estimated tokens of text: 0 only if it is empty.
func Estimate(text []byte) int {
	if len(text) == 0 {
		return 0
	}
	if len(text) <= sampleAbove {
		return max(1, int(price(text)+0.5))
	}
	var total float64
	stride := len(text) / windows
	for i := range windows {
		// An uneven offset keeps the windows out of step with repeating text.
		start := i*stride + i*i*7919%(stride-windowSize+1)
		total += price(text[start : start+windowSize])
	}
	return int(total * float64(len(text)) / sampleAbove)
}

// Shown estimates what Devin would show of the parts in a row: all of them, or
// past limit characters the first and last limit/2. A limit of 0 cuts nothing.
func Shown(limit int, parts ...[]byte) int {
	if _, whole := head(parts, limit); whole || limit <= 0 {
		return sum(parts)
	}
	first, _ := head(parts, limit/2)
	return sum(first) + sum(tail(parts, limit/2))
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
