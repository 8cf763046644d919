package deliver

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"
)

const escape = 0x1b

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
			case c == escape:
				n := sequenceLen(text[i+1:])
				if n == 0 {
					return true
				}
				i += n
			default:
				return true
			}
		}
	}
	return false
}

// hasControl tests eight bytes at once for one below a space, or DEL.
func hasControl(word uint64) bool {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	del := word ^ (ones * 0x7f)
	return ((word-ones*' ')&^word|(del-ones)&^del)&highs != 0
}

// sequenceLen is the length of the known sequence that follows an ESC, or 0.
func sequenceLen(rest []byte) int {
	const longest = 4 << 10
	rest = rest[:min(len(rest), longest)]
	switch {
	case len(rest) == 0:
	case rest[0] == '7', rest[0] == '8': // save and restore the cursor
		return 1
	case bytes.HasPrefix(rest, []byte("(B")): // part of many terminals' colour reset
		return 2
	case rest[0] == '[':
		for i, c := range rest[1:] {
			if c >= '@' && c <= '~' {
				return i + 2
			} else if c < ' ' || c > '?' {
				break
			}
		}
	case bytes.HasPrefix(rest, []byte("]8;")): // a link, which compilers print with colour
		end := bytes.IndexAny(rest, "\a\x1b\n")
		if end >= 0 && rest[end] == '\a' {
			return end + 1
		} else if end >= 0 && bytes.HasPrefix(rest[end:], []byte("\x1b\\")) {
			return end + 2
		}
	}
	return 0
}
