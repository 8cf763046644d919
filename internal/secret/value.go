package secret

import "bytes"

// A value is what stands to the right of a name.
type value struct {
	span            // all of it, for masking
	text     []byte // as much of it as is judged
	quoted   bool
	next     byte // what follows text
	endsLine bool // nothing but a comment or a semicolon follows
}

// when returns where the value lies if it is a credential.
func (v value) when(credential bool) span {
	if credential {
		return v.span
	}
	return span{}
}

func readValue(text []byte, start int) (value, bool) {
	open := start
	if oneOf(at(text, open), `\bru`) { // an escape, or a string's prefix
		open++
	}
	if isQuote(at(text, open)) {
		return readQuoted(text, open)
	}
	if start >= len(text) {
		return value{}, false
	}
	// Stopping where another assignment could start keeps the scan linear.
	end := skip(text, start, func(b byte) bool {
		switch b {
		case '"', '\'', '`', '\\', ',', ';', '&', '=', ':', '<', '>':
			return false
		}
		return b > ' '
	})
	// A bracket that the value did not open belongs to what surrounds it.
	if word := text[start:end]; !some(word, among("([{")) {
		end = start + skipBack(word, len(word), among(")]}."))
	}
	return bareValue(text, start, end), true
}

func bareValue(text []byte, start, end int) value {
	return value{span: span{start, end}, text: text[start:end], next: at(text, end), endsLine: endsLine(text, end)}
}

// wholeWord reads up to white space, a quote or stop. A very long word is no value.
func wholeWord(text []byte, start int, stop byte) value {
	const longest = 128
	end := skipAtMost(text, start, longest, func(b byte) bool { return b > ' ' && b != stop && !isQuote(b) })
	if end == start+longest {
		return value{}
	}
	return bareValue(text, start, end)
}

// generated reports whether text mixes cases, digits and marks as a generator
// of passwords does, and code does not.
func generated(text []byte) bool {
	// There must be a change in every so many characters, and no run of small letters as long as a word.
	const shortest, spacing, wordLength = 10, 6, 5
	if len(text) < shortest || has(text, 0, "0x") || expansion(text) {
		return false
	}
	longestRun, run := 0, 0
	for _, b := range text[1:] {
		if run++; !isLower(b) {
			run = 0
		}
		longestRun = max(longestRun, run)
	}
	return longestRun < wordLength && changes(text)*spacing >= len(text) && bothCases(text)
}

// expansion reports ${...}, $(...) and $name.
func expansion(text []byte) bool {
	return at(text, 0) == '$' && (oneOf(at(text, 1), "{(") || all(text[1:], isKeyChar))
}

// isGenerated reports whether a bare value is a generated password, and no code.
func (v value) isGenerated() bool { return !v.inList() && generated(v.text) && !reference(v.text) }

func readQuoted(text []byte, open int) (value, bool) {
	quote, escaped := text[open], at(text, open-1) == '\\'
	end := open + 1
	for ; end < len(text) && text[end] != quote && text[end] != '\n'; end++ {
		if text[end] == '\\' && !escaped {
			end++
		}
	}
	if at(text, end) != quote {
		return value{}, false
	}
	v := value{quoted: true, next: at(text, end+1), endsLine: endsLine(text, end+1)}
	if escaped && end > open+1 {
		end--
	}
	v.span, v.text = span{open + 1, end}, text[open+1:end]
	// In "password=" + x + "&", the quotes enclose code.
	joined := at(v.text, 0) == '+' && at(v.text, len(v.text)-1) == '+'
	return v, len(v.text) > 0 && !oneOf(v.text[0], " ,);") && !joined
}

func endsLine(text []byte, end int) bool {
	i := skip(text, end, isBlank)
	comment := i > end && at(text, i) == '#'
	statementEnd := at(text, i) == ';' && isQuote(at(text, end-1))
	return isLineEnd(at(text, i)) || comment || statementEnd
}

// inList reports whether the value is one of a call's arguments or a struct's fields.
func (v value) inList() bool { return oneOf(v.next, ",)}]") }

// code reports whether a bare value is an expression: a call, an index, a field.
func (v value) code() bool {
	if v.quoted {
		return false
	}
	text := bytes.TrimLeft(v.text, "*!@-+")
	end := skip(text, 0, isWordChar)
	if isDigit(at(text, 0)) {
		return hasFold(text, 0, "0x") && end <= len("0x0123456789abcdef")
	}
	switch at(text, end) {
	case '(', '[', '{':
		// A password can hold a bracket too, but seldom closes it.
		goesOn := !v.endsLine && v.next != ';' || oneOf(text[len(text)-1], "([{")
		return goesOn || bytes.ContainsAny(text, ")]}") || !mixed(text)
	case '.':
		rest := text[end+1:]
		field := isLetter(at(rest, 0)) || at(rest, 0) == '_'
		return field && !random(text[:end]) && !random(rest[:skip(rest, 0, isKeyChar)])
	case '?', '!', '-':
		arrowOrOptional := end+1 == len(text) && (v.next == '>' || text[end] == '?')
		return arrowOrOptional || oneOf(at(text, end+1), ".(")
	case 0:
		typeOrPath := v.next == '<' || v.next == ':' && !mixed(text)
		operand := len(text) < len(v.text) && (!mixed(text) || standIn(text))
		return typeOrPath || operand
	}
	return false
}

// mixed reports whether text has both letters and digits.
func mixed(text []byte) bool { return some(text, isDigit) && some(text, isLetter) }
