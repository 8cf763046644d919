package secret

import "bytes"

// A link is what joins a name to its value.
type link int

const (
	unlinked link = iota
	tight         // name=value: the environment, flags, queries, keyword arguments
	spaced        // name = value, name := value, name => value
	colon         // name: value
	blank         // --name value
	element       // <name>value</name>, or a name followed by its value field
)

// assignment finds a credential that is given to a telling name.
func assignment(text []byte, start, end int) span {
	if text[end-1] == '=' {
		return signature(text, start, end)
	}
	keywordEnd := end
	for _, rest := range [...]string{"word", "wd", "phrase"} {
		if lower(text[start]) == 'p' && hasFold(text, end, rest) {
			keywordEnd += len(rest)
		}
	}
	end = nameEnd(text, keywordEnd)
	if isKeyChar(at(text, end)) {
		return span{}
	}
	joint, valueStart := readLink(text, end)
	if joint == unlinked {
		return span{}
	}
	n := readName(text, start, keywordEnd, end)
	if end > keywordEnd && n.promise == nothing && (hasFold(text, keywordEnd, "-data") || hasFold(text, keywordEnd, "_base")) {
		n.promise = possible
	}
	if n.promise == nothing {
		return span{}
	}
	v, ok := readValue(text, valueStart)
	if !ok || !credential(n, joint, v) {
		return span{}
	}
	return v.span
}

// signature finds the signature that makes a URL a credential.
func signature(text []byte, start, end int) span {
	value := text[end:skip(text, end, func(b byte) bool { return isKeyChar(b) || b == '%' || b == '+' || b == '/' })]
	if !oneOf(at(text, start-1), "?&-") || !random(value) {
		return span{}
	}
	return span{end, end + len(value)}
}

// nameEnd passes over an ending that leaves a name's meaning as it is.
func nameEnd(text []byte, end int) int {
	i := end
	if b := at(text, i); b == '_' || b == '-' {
		i++
	}
	if isDigit(at(text, i)) {
		return skip(text, i, isDigit)
	}
	if i == end && !isUpper(at(text, i)) {
		if at(text, i) == 's' && lower(text[i-1]) == 'l' {
			return end + 1 // credentials
		}
		return end
	}
	var buf [12]byte
	word := lowered(buf[:], text[i:skip(text[:min(len(text), i+len(buf))], i, isLetter)])
	switch string(word) {
	case "base", "data", "value", "string", "prod", "production", "staging", "dev", "test", "live":
		return i + len(word)
	}
	return end
}

// readLink reads what follows a name, and returns where the value starts.
func readLink(text []byte, end int) (link, int) {
	i := end
	if at(text, i) == '\\' {
		i++
	}
	if isQuote(at(text, i)) {
		if i++; at(text, i) == ']' {
			i++
		}
	} else {
		i = end
	}
	if start, ok := valueField(text, i); ok {
		return element, start
	}
	sign := skip(text, i, isBlank)
	after := func(width int) int { return skip(text, sign+width, isBlank) }
	switch first, second := at(text, sign), at(text, sign+1); {
	case first == ':' && second == '=', first == '=' && second == '>':
		return spaced, after(2)
	case first == second && (first == '=' || first == ':'):
		return unlinked, 0
	case first == '=' && sign == i:
		if isBlank(second) {
			return spaced, after(1)
		}
		return tight, sign + 1
	case first == '=':
		return spaced, after(1)
	case first == ':':
		return colon, annotated(text, after(1))
	case first == '>' && sign == end:
		return element, sign + 1
	case sign > end && i == end:
		return blank, sign
	}
	return unlinked, 0
}

// annotated passes over the type in `password: str = "..."`.
func annotated(text []byte, start int) int {
	end := skip(text, start, func(b byte) bool { return isLetter(b) || b == '&' })
	if end > start && has(text, end, " = ") && isQuote(at(text, end+3)) {
		return end + 3
	}
	return start
}

// valueField reads the pairs of Kubernetes, ECS and .NET, where "value" follows
// the name as a field of its own.
func valueField(text []byte, end int) (int, bool) {
	i := skip(text, end, func(b byte) bool { return b <= ' ' || b == ',' || b == '"' })
	if i == end || !hasFold(text, i, "value") {
		return 0, false
	}
	i += len("value")
	if at(text, i) == '"' {
		i++
	}
	return skip(text, i+1, isBlank), at(text, i) == ':' || at(text, i) == '='
}

// credential decides whether what is given to a name is a credential, rather
// than code, prose or a placeholder.
func credential(n name, joint link, v value) bool {
	switch {
	case len(v.text) < 4 || placeholder(v.text):
		return false
	case joint == blank && !n.flag:
		// As in .netrc, SQL and Dockerfiles. Most often it is prose.
		return (n.promise == password || n.env && n.promise == key) && v.endsLine && !v.code() && !reference(v.text) &&
			(random(v.text) || len(v.text) >= 7 && mixed(v.text) && !standIn(v.text) && (v.quoted || all(v.text, isAlnum)))
	case v.quoted || joint == element && (v.next == '<' || v.endsLine):
		return literal(n, v.text)
	case joint == element || v.code():
		return false
	case random(v.text) && !reference(v.text):
		return true
	case n.promise == possible:
		return false
	}
	return bare(n, joint, v)
}

// literal judges a value that is certainly data.
func literal(n name, text []byte) bool {
	if bytes.IndexByte(text, ' ') >= 0 {
		// A sentence about a password is far more common than one that is a password.
		return n.promise == password && !mentions(text) && (n.env || hasFold(n.text, len(n.text)-6, "phrase")) && !some(text, isUpper)
	}
	switch {
	case reference(text):
		return false
	case random(text):
		return n.promise > possible || all(text, func(b byte) bool { return isTokenChar(b) || oneOf(b, ":|%") })
	case n.promise == password:
		return mixed(text) || !standIn(text) && (!mentions(text) || all(text, isLower) || !all(text, isKeyChar))
	case n.promise == key:
		return len(text) >= 6 && (mixed(text) || len(text) >= 8 && !standIn(text) && all(text, isAlnum) && (all(text, isLower) || !mentions(text)))
	}
	return len(text) >= 6 && mixed(text) && all(text, isAlnum) && hasFold(n.text, len(n.text)-5, "token") && len(text)-skipBack(text, len(text), isDigit) >= 3
}

// bare judges a value without quotes, which may be a variable or a type.
func bare(n name, joint link, v value) bool {
	switch {
	case reference(v.text) || standIn(v.text):
		return false
	case joint == tight && (n.env || n.flag) && !v.inList():
		return n.promise == password || mixed(v.text) || len(v.text) >= 6 && some(v.text, isLower) || len(v.text) >= 12
	case mixed(v.text) || n.promise == password && !all(v.text, isKeyChar) && some(v.text, isLetter):
		// A numbered variable, such as secret2, is code.
		numbered := mentions(v.text) && len(v.text)-skipBack(v.text, len(v.text), isDigit) == 1
		return len(v.text) >= 6 && !numbered && (!v.inList() || joint == tight && n.promise == password)
	case n.promise != password || v.inList() || len(v.text) < 6 || mentions(v.text) && !n.env:
		return false
	case joint == tight:
		return true
	}
	return v.endsLine && (joint == colon && n.first || all(v.text, isDigit)) && !some(v.text, isUpper) && all(v.text, isAlnum)
}
