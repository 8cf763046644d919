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
	if b := at(text, open); b == '\\' || b == 'b' || b == 'r' || b == 'u' {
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
	if word := text[start:end]; !some(word, func(b byte) bool { return b == '(' || b == '[' || b == '{' }) {
		end = start + skipBack(word, len(word), func(b byte) bool { return b == ')' || b == ']' || b == '}' || b == '.' })
	}
	return bareValue(text, start, end), true
}

func bareValue(text []byte, start, end int) value {
	return value{span: span{start, end}, text: text[start:end], next: at(text, end), endsLine: endsLine(text, end)}
}

// wholeWord reads up to white space, a quote or stop. A very long word is no value.
func wholeWord(text []byte, start int, stop byte) value {
	const longest = 128
	end := skip(text[:min(len(text), start+longest)], start, func(b byte) bool { return b > ' ' && b != stop && !isQuote(b) })
	if end == start+longest {
		return value{}
	}
	return bareValue(text, start, end)
}

// generated reports whether text mixes cases, digits and marks as a generator
// of passwords does, and code does not.
func generated(text []byte) bool {
	if len(text) < 10 || has(text, 0, "0x") || text[0] == '$' && (oneOf(text[1], "{(") || all(text[1:], isKeyChar)) {
		return false
	}
	changes, longestWord, word := 0, 0, 0
	for i, b := range text[1:] {
		before := text[i]
		if isAlnum(before) && isAlnum(b) && (isDigit(before) != isDigit(b) || isLower(before) && isUpper(b)) {
			changes++
		}
		if word++; !isLower(b) {
			word = 0
		}
		longestWord = max(longestWord, word)
	}
	return changes*6 >= len(text) && longestWord < 5 && some(text, isUpper) && some(text, isLower)
}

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
	return v, len(v.text) > 0 && !oneOf(v.text[0], " ,);") && (v.text[0] != '+' || v.text[len(v.text)-1] != '+')
}

func endsLine(text []byte, end int) bool {
	i := skip(text, end, isBlank)
	return isLineEnd(at(text, i)) || i > end && at(text, i) == '#' || at(text, i) == ';' && isQuote(at(text, end-1))
}

// inList reports whether the value is one of a call's arguments or a struct's fields.
func (v value) inList() bool { return v.next == ',' || v.next == ')' || v.next == '}' || v.next == ']' }

// code reports whether a bare value is an expression: a call, an index, a field.
func (v value) code() bool {
	if v.quoted {
		return false
	}
	text := bytes.TrimLeft(v.text, "*!@-+")
	end := skip(text, 0, func(b byte) bool { return isAlnum(b) || b == '_' })
	if isDigit(at(text, 0)) {
		return hasFold(text, 0, "0x") && end <= 18
	}
	switch at(text, end) {
	case '(', '[', '{':
		// A password can hold a bracket too, but seldom closes it.
		return !v.endsLine && v.next != ';' || bytes.ContainsAny(text, ")]}") || oneOf(text[len(text)-1], "([{") || !mixed(text)
	case '.':
		rest := text[end+1:]
		return (isLetter(at(rest, 0)) || at(rest, 0) == '_') && !random(text[:end]) && !random(rest[:skip(rest, 0, isKeyChar)])
	case '?', '!', '-':
		return oneOf(at(text, end+1), ".(") || end+1 == len(text) && (v.next == '>' || text[end] == '?')
	case 0:
		return v.next == '<' || v.next == ':' && !mixed(text) || len(text) < len(v.text) && (!mixed(text) || standIn(text))
	}
	return false
}

// mixed reports whether text has both letters and digits.
func mixed(text []byte) bool { return some(text, isDigit) && some(text, isLetter) }

// placeholder reports whether text stands for a value that is kept elsewhere,
// was blanked, or is yet to be filled in.
func placeholder(text []byte) bool {
	if len(text) == 0 || blanked(text) {
		return true
	}
	text = text[:min(len(text), 64)]
	switch first, second, last := text[0], at(text, 1), text[len(text)-1]; {
	case first == '$' && (second == '{' || second == '(' || variable(text[1:])),
		first == '%' && (second == '(' || second == '{' || last == '%' || len(text) <= 3),
		first == '<', first == '{' && (second == '{' || last == '}'), first == '[' && last == ']', first == '(' && last == ')',
		first == '#' && second == '{', first == '_' && second == '_', first == '@' && last == '@', first >= 0x80 && !some(text, isAlnum):
		return true
	}
	for i := range text {
		if blankAt(text, i) {
			return true
		}
	}
	return has(text, len(text)-2, "%s") || has(text, 0, `\u`) || version(text)
}

// blankAt reports whether a word that marks a blank starts at i.
func blankAt(text []byte, i int) bool {
	switch lower(text[i]) {
	case 'y':
		return hasFold(text, i, "your")
	case 'x':
		return hasFold(text, i, "xxxx")
	case 'r':
		return hasFold(text, i, "redacted") || hasFold(text, i, "replace")
	case 'c':
		return hasFold(text, i, "changeme") || hasFold(text, i, "change") && hasFold(text, i+len("change_"), "me")
	case 'p':
		return hasFold(text, i, "placeholder")
	case '*', '.':
		return at(text, i+1) == text[i] && at(text, i+2) == text[i]
	case '$':
		return at(text, i+1) == '{'
	}
	return false
}

// version reports whether text starts like 1.2.3 or ^1.2.3, as it does after a package's name.
func version(text []byte) bool {
	i := skip(text, 0, func(b byte) bool { return b == '^' || b == '~' || b == 'v' || b == '>' || b == '=' })
	for range 2 {
		end := skip(text, i, isDigit)
		if end == i || at(text, end) != '.' {
			return false
		}
		i = end + 1
	}
	return true
}

// variable reports whether text is the name of a shell, PHP or Perl variable.
func variable(text []byte) bool {
	end := skip(text, 0, func(b byte) bool { return isAlnum(b) || b == '_' })
	name := text[:end]
	if end < len(text) && generated(text) {
		return false
	}
	if !some(name, isDigit) || !some(name, isLower) {
		return true
	}
	return !some(name, isUpper) && !respelled(name)
}

// respelled reports whether a lower-case word has digits where a variable has
// none, as in $uper5ecret or $ummer2024.
func respelled(word []byte) bool {
	if len(word) < 8 || !all(word, isAlnum) || mentions(word) {
		return false
	}
	for _, term := range [...]string{"sha1", "sha256", "sha512", "md5", "base64", "utf8", "oauth2"} {
		if bytes.Contains(word, []byte(term)) {
			return false
		}
	}
	return some(word[:len(word)-1], isDigit)
}

// widget reports whether text names a part of a form, as TextInput does.
func widget(text []byte) bool {
	last := lastWord(text)
	if len(last) == len(text) || !all(text, isLetter) || random(text) {
		return false
	}
	switch string(last) {
	case "Input", "Field", "Widget", "Control", "Component", "Validator", "Type":
		return true
	}
	return false
}

// reference reports whether text says where a credential is: a path, a URL, or
// the name of a variable.
func reference(text []byte) bool {
	text = text[:min(len(text), 128)]
	for _, prefix := range [...]string{"./", "../", "~/", "http://", "https://", "file:", "arn:", "env:", "op://", "vault:"} {
		if has(text, 0, prefix) {
			return true
		}
	}
	if random(text) {
		return false
	}
	for _, suffix := range [...]string{".pem", ".key", ".json", ".txt", ".p12", ".crt", ".yaml", ".yml"} {
		if has(text, len(text)-len(suffix), suffix) {
			return true
		}
	}
	constant := bytes.IndexByte(text, '_') > 0 && !some(text, isLower) && mentions(text)
	return text[0] == '/' && !generated(text) || constant
}

// standIn reports whether text is a word that code, help or prose puts where a
// credential would go.
func standIn(text []byte) bool {
	var buf [16]byte
	switch string(lowered(buf[:], text)) {
	case "true", "false", "none", "null", "nil", "undefined", "empty", "unset", "default", "auto", "always", "never", "enabled", "disabled",
		"string", "str", "text", "bytes", "boolean", "bool", "number", "integer", "object", "unknown", "varchar", "bytearray",
		"uint16", "uint32", "uint64", "uintptr", "float32", "float64", "base64", "sha256", "sha512", "bcrypt", "argon2",
		"value", "name", "file", "path", "word", "prompt", "stdin", "input", "example", "todo",
		"required", "optional", "missing", "invalid", "incorrect", "expired", "hidden", "masked", "changed", "updated", "provided", "encrypted",
		"nullable", "nonnull", "notnull", "readonly", "writeonly", "mandatory", "sensitive", "deprecated", "hashed", "unchanged", "confirmed",
		"password", "passwd", "pass", "pwd", "passphrase", "token", "key", "apikey":
		return true
	}
	return false
}
