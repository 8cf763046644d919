// Package tokens estimates how many o200k tokens a text takes, with no
// vocabulary. docs/token-optimizer-reference.md has the measured error.
package tokens

import "unsafe"

// A text longer than sampleAbove is judged by evenly spread windows.
const (
	windows     = 256
	windowSize  = 2 << 10
	sampleAbove = windows * windowSize
	// scatter is any prime that is larger than a window.
	scatter = 7919
)

// EstimateString is Estimate with no copy of the text, which it only reads.
func EstimateString(text string) int {
	return Estimate(unsafe.Slice(unsafe.StringData(text), len(text)))
}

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
		start := i*stride + i*i*scatter%(stride-windowSize+1)
		total += price(text[start : start+windowSize])
	}
	return int(total * float64(len(text)) / sampleAbove)
}
