// Package secret recognises text that holds a credential. It judges by looks,
// so it can miss one or raise a false alarm; docs/credentials.md has both rates.
// Its time is linear in the text, whatever the text's shape.
package secret

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// Mark is what Mask leaves in place of a credential.
const Mark = "[credential]"

const escape = 0x1b

// span is where a credential lies. The zero span is none.
type span struct{ start, end int }

// Contains reports whether text looks like it holds a credential, also one
// that colour codes have split.
func Contains(text []byte) bool {
	for range find(withoutColour(text)) {
		return true
	}
	return false
}

// Mask replaces each credential in text with Mark. A text that holds one also
// loses its colour codes; any other comes back unchanged.
func Mask(text string) string {
	plain := withoutColour([]byte(text))
	spans := slices.Collect(find(plain))
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var masked strings.Builder
	done := 0
	for _, s := range spans {
		if s.start >= done {
			masked.Write(plain[done:s.start])
			masked.WriteString(Mark)
		}
		done = max(done, s.end)
	}
	masked.Write(plain[done:])
	return masked.String()
}

// withoutColour drops colour, cursor and character-set codes. A hyperlink's
// address stays, since it can hold a password. Plain text is not copied.
func withoutColour(text []byte) []byte {
	next := bytes.IndexByte(text, escape)
	if next < 0 {
		return text
	}
	plain := make([]byte, 0, len(text))
	for ; next >= 0; next = bytes.IndexByte(text, escape) {
		plain = append(plain, text[:next]...)
		text = text[codeEnd(text, next):]
	}
	return append(plain, text...)
}

func codeEnd(text []byte, start int) int {
	i := start + 1
	switch at(text, i) {
	case '[':
		i = skip(text, i+1, func(b byte) bool { return b >= 0x20 && b < 0x40 })
		if at(text, i) >= 0x40 && at(text, i) < 0x7f {
			i++
		}
	case '(', ')':
		i = min(i+2, len(text))
	}
	return i
}
