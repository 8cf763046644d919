package secret

import "bytes"

// passed judges a quoted value that follows a quoted name and a comma. A list of
// names looks the same, so the less the place says, the more the value must show.
func passed(text []byte, n name, v value) bool {
	bothQuoted := v.quoted && isQuote(at(text, n.start-1))
	if !bothQuoted || some(v.text, isBlank) || !credential(n, argument, v) {
		return false
	}
	machineMade := generated(v.text) || random(v.text) && !mentions(v.text)
	if machineMade && mixed(v.text) {
		return true
	}
	if n.flag {
		return v.text[0] != '-' && (n.promise == password || mixed(v.text))
	}
	open := skipBack(text, n.start-1, func(b byte) bool { return b <= ' ' || b == '\\' }) - 1
	if at(text, open) != '(' {
		return false
	}
	isName := numbered(v.text) || standIn(v.text) || wordy(v.text)
	chosen := len(v.text) >= minUnquoted && mixed(v.text) && !isName
	return chosen || sets(text[:open])
}

// sets reports whether text ends in the name of a function that stores a value under a name.
func sets(text []byte) bool {
	var buf [32]byte
	text = text[max(0, len(text)-len(buf)):]
	function := lowered(buf[:], text[skipBack(text, len(text), func(b byte) bool { return isLetter(b) || b == '_' }):])
	switch string(function) {
	case "set", "put", "define", "env", "putenv", "set_var", "setdefault", "setproperty", "setitem", "putstring",
		"setenvironmentvariable":
		return true
	}
	return bytes.HasSuffix(function, []byte("setenv")) || bytes.HasSuffix(function, []byte("header"))
}
