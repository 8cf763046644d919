// Package secret recognises text that holds a credential. It judges by looks,
// so it can miss one or raise a false alarm; the manual has both rates.
// Its time is linear in the text, whatever the text's shape.
package secret

import (
	"cmp"
	"slices"
	"strings"
)

// Mark is what Mask leaves in place of a credential.
const Mark = "[credential]"

// span is where a credential lies. The zero span is none.
type span struct{ start, end int }

// Contains reports whether text looks like it holds a credential, also one
// that colour codes have split.
func Contains(text []byte) bool {
	for range withoutColour(text).credentials {
		return true
	}
	return false
}

// Mask replaces each credential in text with Mark. A text that holds one also
// loses its colour codes; any other comes back unchanged.
func Mask(text string) string {
	plain := withoutColour([]byte(text))
	spans := slices.Collect(plain.credentials)
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var masked strings.Builder
	done := 0
	for _, s := range spans {
		if s.start >= done {
			masked.Write(plain.text[done:s.start])
			masked.WriteString(Mark)
		}
		done = max(done, s.end)
	}
	masked.Write(plain.text[done:])
	return masked.String()
}
