package secret

import (
	"bytes"
	"unicode/utf8"
)

// placeholder reports whether text stands for a value that is kept elsewhere,
// was blanked, or is yet to be filled in.
func placeholder(text []byte) bool {
	if len(text) == 0 || blanked(text) {
		return true
	}
	text = text[:min(len(text), 64)]
	if template(text) {
		return true
	}
	for i := range text {
		if blankAt(text, i) {
			return true
		}
	}
	return has(text, len(text)-2, "%s") || has(text, 0, `\u`) || version(text)
}

// template reports whether text is a slot in some language's templates.
func template(text []byte) bool {
	second, last := at(text, 1), text[len(text)-1]
	switch text[0] {
	case '$':
		return oneOf(second, "{(") || variable(text[1:])
	case '%':
		return oneOf(second, "({") || last == '%' || len(text) <= len("%2s")
	case '<':
		return true
	case '{':
		return second == '{' || last == '}'
	case '[':
		return last == ']'
	case '(':
		return last == ')'
	case '#':
		return second == '{'
	case '_':
		return second == '_'
	case '@':
		return last == '@'
	}
	return text[0] >= utf8.RuneSelf && !some(text, isAlnum) // such as a row of bullets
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
	i := skip(text, 0, among("^~v>="))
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
	end := skip(text, 0, isWordChar)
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
	places := [...]string{"./", "../", "~/", "http://", "https://", "file:", "arn:", "env:", "op://", "vault:"}
	for _, prefix := range places {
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
	case "true", "false", "none", "null", "nil", "undefined", "empty", "unset", "default", "auto", "always", "never",
		"enabled", "disabled", "string", "str", "text", "bytes", "boolean", "bool", "number", "integer", "object",
		"array", "unknown", "varchar", "bytearray", "uint16", "uint32", "uint64", "uintptr", "float32", "float64",
		"base64", "sha256", "sha512", "bcrypt", "argon2", "value", "name", "file", "path", "word", "prompt", "stdin",
		"input", "example", "todo", "required", "optional", "missing", "invalid", "incorrect", "expired", "hidden",
		"masked", "changed", "updated", "provided", "encrypted", "nullable", "nonnull", "notnull", "readonly",
		"writeonly", "mandatory", "sensitive", "deprecated", "hashed", "unchanged", "confirmed", "password", "passwd",
		"pass", "pwd", "passphrase", "token", "key", "apikey":
		return true
	}
	return false
}
