package deliver

import (
	"encoding/binary"
	"unicode/utf8"

	"token-optimizer/internal/ansi"
)

// isBinary reports invalid UTF-8, or control bytes other than newline, tab, CR
// and the escape sequences for colour, cursor and links.
func isBinary(text []byte) bool {
	if !utf8.Valid(text) {
		return true
	}
	for i := 0; i < len(text); {
		if len(text)-i >= 8 && !hasControl(binary.LittleEndian.Uint64(text[i:])) {
			i += 8
			continue
		}
		for end := min(i+8, len(text)); i < end; i++ {
			switch c := text[i]; {
			case c >= ' ' && c != 0x7f, c == '\n', c == '\t', c == '\r':
			case c == ansi.Escape:
				kind, size := ansi.Read(text[i:])
				if !decorates(kind) {
					return true
				}
				i += size - 1
			default:
				return true
			}
		}
	}
	return false
}

// decorates reports a code that ordinary tools print among their text.
func decorates(kind ansi.Kind) bool {
	return kind != ansi.Stray && kind != ansi.Message && kind != ansi.Mode
}

// hasControl tests eight bytes at once for one below a space, or DEL.
func hasControl(word uint64) bool {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	del := word ^ (ones * 0x7f)
	return ((word-ones*' ')&^word|(del-ones)&^del)&highs != 0
}
