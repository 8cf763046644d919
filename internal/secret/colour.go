package secret

import (
	"bytes"

	"token-optimizer/internal/ansi"
)

// withoutColour drops colour, cursor and character-set codes, also those that
// are spelled out, as in JSON. A hyperlink's address stays, since it can hold a
// password. Plain text is not copied.
func withoutColour(text []byte) []byte {
	return without(without(text, ansi.Escape, rawCode), '\\', spelledCode)
}

// without drops the codes that start with lead. read tells where what starts
// at a lead ends, and whether it is a code.
func without(text []byte, lead byte, read func(text []byte, start int) (int, bool)) []byte {
	var plain []byte
	done := 0
	for i := 0; ; {
		n := bytes.IndexByte(text[i:], lead)
		if n < 0 {
			break
		}
		end, isCode := read(text, i+n)
		if isCode {
			if plain == nil {
				plain = make([]byte, 0, len(text))
			}
			plain, done = append(plain, text[done:i+n]...), end
		}
		i = end
	}
	if done == 0 {
		return text
	}
	return append(plain, text[done:]...)
}

// rawCode takes only the escape byte from a code that holds text of its own.
func rawCode(text []byte, start int) (int, bool) {
	kind, size := ansi.Read(text[start:])
	if kind == ansi.Link || kind == ansi.Message {
		size = 1
	}
	return start + size, true
}

// spelledCode reads \u001b[1m and its like, escaped once or more. It is stricter
// than rawCode, since a code that was cut off must not swallow the quote after it.
func spelledCode(text []byte, start int) (int, bool) {
	name := skip(text, start, func(b byte) bool { return b == '\\' })
	for _, spelling := range [...]string{"u001b", "x1b", "033", "e", "u{1b}"} {
		if at(text, name)|0x20 != spelling[0] || !hasFold(text, name, spelling) {
			continue
		}
		i := name + len(spelling)
		if has(text, i, "(B") {
			return i + len("(B"), true
		}
		last := skip(text, i+1, func(b byte) bool { return isDigit(b) || oneOf(b, ";:?") })
		if at(text, i) == '[' && isLetter(at(text, last)) {
			return last + 1, true
		}
	}
	return name, false
}
