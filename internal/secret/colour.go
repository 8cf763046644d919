package secret

import (
	"bytes"
	"sort"
	"strings"

	"token-optimizer/internal/ansi"
)

// A plain text has lost its colour, cursor and character-set codes, also those
// that are spelled out, as in JSON. A hyperlink's address stays, since it can
// hold a password.
type plain struct {
	text []byte
	// seams are where a code stood between two characters of a word. It may have
	// split a credential, or parted one from the word before it.
	seams []int32
	// searches counts towards maxSearches.
	searches int
}

// withoutColour copies text only if it has a code.
func withoutColour(text []byte) plain {
	var p plain
	done := 0
	raw, spelled := next(text, 0, ansi.Escape), next(text, 0, '\\')
	for start := min(raw, spelled); start < len(text); start = min(raw, spelled) {
		read := rawCode
		if start == spelled {
			read = spelledCode
		}
		end, isCode := read(text, start)
		if isCode {
			if p.text == nil {
				p.text = make([]byte, 0, len(text))
			}
			p.add(text[done:start])
			done = end
		}
		if raw < end {
			raw = next(text, end, ansi.Escape)
		}
		if spelled < end {
			spelled = next(text, end, '\\')
		}
	}
	if done == 0 {
		return plain{text: text}
	}
	p.add(text[done:])
	return p
}

// add appends the text that follows a code.
func (p *plain) add(text []byte) {
	if isKeyChar(at(p.text, len(p.text)-1)) && isKeyChar(at(text, 0)) {
		p.seams = append(p.seams, int32(len(p.text)))
	}
	p.text = append(p.text, text...)
}

// next returns where b next stands from i on, or the end of the text.
func next(text []byte, i int, b byte) int {
	if n := bytes.IndexByte(text[i:], b); n >= 0 {
		return i + n
	}
	return len(text)
}

// credentials yields those in the text as it is joined, and then as it is with
// a space at every seam. They may overlap.
func (p plain) credentials(yield func(span) bool) {
	if !p.scan(yield) || len(p.seams) == 0 {
		return
	}
	parted, done := make([]byte, 0, len(p.text)+len(p.seams)), int32(0)
	for _, seam := range p.seams {
		parted, done = append(append(parted, p.text[done:seam]...), ' '), seam
	}
	joined := func(place int) int {
		return place - sort.Search(len(p.seams), func(i int) bool { return int(p.seams[i])+i >= place })
	}
	spaced := plain{text: append(parted, p.text[done:]...)}
	spaced.scan(func(found span) bool {
		return yield(span{joined(found.start), joined(found.end)})
	})
}

// rawCode takes only the escape byte from a code that holds text of its own.
func rawCode(text []byte, start int) (int, bool) {
	kind, size := ansi.Read(text[start:])
	if kind == ansi.Link || kind == ansi.Message {
		size = 1
	}
	return start + size, true
}

// spelledCode reads \u001b[1m and its like, escaped once or more. A code that was
// cut off must not swallow the quote after it.
func spelledCode(text []byte, start int) (int, bool) {
	name := len(text) - len(bytes.TrimLeft(text[start:], `\`))
	if !strings.ContainsRune("ux0e", rune(at(text, name))) {
		return name, false
	}
	code := string(text[name:min(len(text), name+64)])
	for _, spelling := range [...]string{"u001b", "x1b", "033", "e", "u{1b}"} {
		if !hasPrefixFold(code, spelling) {
			continue
		}
		rest := code[len(spelling):]
		if parameters, ok := strings.CutPrefix(rest, "["); ok {
			rest = strings.TrimLeft(parameters, "0123456789;:?")
			if isLetter(at(rest, 0)) {
				return name + len(code) - len(rest) + 1, true
			}
		} else if strings.HasPrefix(rest, "(B") {
			return name + len(spelling+"(B"), true
		}
	}
	return name, false
}
