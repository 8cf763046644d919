package secret

import "bytes"

// assignment finds a credential that is given to a telling name.
func assignment(text []byte, start, end int) span {
	if text[end-1] == '=' {
		return signature(text, start, end)
	}
	if !isKeyChar(at(text, end)) && at(text, start-1) == ' ' && (has(text, start, "PASS") || has(text, start, "key")) {
		return span{} // a short cut for test runs and logs, where every line has one
	}
	keyword := span{start, keywordEnd(text, end)}
	end = nameEnd(text, keyword.end)
	if isKeyChar(at(text, end)) {
		return span{}
	}
	joint, valueStart := readLink(text, end)
	if joint == unlinked {
		return span{}
	}
	n := readName(text, keyword, end)
	if n.promise == nothing || joint == colon && valueStart == end+1 && partOfAddress(text, n, end) {
		return span{}
	}
	return given(text, n, joint, valueStart)
}

// partOfAddress reports whether the colon at i only separates the parts of a
// search result, as in src/token:12:, or of an AWS resource's name.
func partOfAddress(text []byte, n name, i int) bool {
	number := skip(text, i+1, isDigit)
	return number > i+1 && at(text, number) == ':' || has(text, i-len(":secret"), ":secret") && !n.env ||
		n.endsIn("passwd") && account(text, i+1)
}

// account reports whether a line of /etc/passwd starts at i, with no password in it.
func account(text []byte, i int) bool {
	i = skip(text, i, func(b byte) bool { return isKeyChar(b) || b == '.' })
	return (has(text, i, ":x:") || has(text, i, ":*:")) && isDigit(at(text, i+len(":x:")))
}

// given judges the value at start, which is given to a telling name.
func given(text []byte, n name, joint link, start int) span {
	v, ok := readValue(text, start)
	if !ok {
		return span{}
	}
	switch {
	case n.promise == encoded:
		return v.when(len(v.text) >= 40 && all(v.text, isBase64) && random(v.text) && some(v.text, isUpper) && some(v.text, isLower))
	case joint == argument:
		return v.when(passed(text, n, v))
	case v.quoted:
		return v.when(credential(n, joint, v))
	}
	if joint == element {
		v = wholeWord(text, start, '<')
		return v.when(credential(n, joint, v))
	}
	if n.promise == password || n.promise == key && n.env {
		// Marks that would end a value in code can be part of a password.
		if oneOf(v.next, "&=:") {
			if whole := wholeWord(text, start, ';'); n.owns(joint, whole) {
				v = whole
			}
		}
		if (joint != blank || n.flag || v.endsLine) && !v.inList() && generated(v.text) && !reference(v.text) {
			return v.span
		}
	}
	return v.when(credential(n, joint, v))
}

// owns reports whether a whole word is the name's value, rather than code or a
// query with further names and values.
func (n name) owns(joint link, whole value) bool {
	switch {
	case joint == tight && (n.env || n.flag):
		return whole.endsLine || whole.next == ' '
	case joint == tight:
		return whole.next == ';' || n.first && whole.endsLine && generated(whole.text)
	}
	return (whole.endsLine || n.flag) && (mixed(whole.text) || generated(whole.text))
}

// keywordEnd passes over the rest of password, passwd or passphrase.
func keywordEnd(text []byte, end int) int {
	if lower(text[end-1]) == 's' {
		for _, rest := range [...]string{"word", "wd", "phrase"} {
			if hasFold(text, end, rest) {
				return end + len(rest)
			}
		}
	}
	return end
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

// credential decides whether what is given to a name is a credential, rather
// than code, prose or a placeholder.
func credential(n name, joint link, v value) bool {
	switch {
	case len(v.text) < 4 || placeholder(v.text) || n.namesResource(v.text):
		return false
	case joint == blank && !n.flag:
		// As in .netrc, SQL and Dockerfiles. Most often it is prose.
		return (n.promise == password || n.env && n.promise == key) && v.endsLine && !v.code() && !reference(v.text) &&
			(random(v.text) || len(v.text) >= 7 && mixed(v.text) && !standIn(v.text) && isAlnum(v.text[0]) && !some(v.text, isBlank))
	case v.quoted || joint == element && (v.next == '<' || v.endsLine):
		return literal(n, v.text)
	case joint == element || v.code() && !dotted(n, joint, v):
		return false
	case random(v.text) && !reference(v.text):
		return !v.inList() || !mentions(v.text) || generated(v.text)
	case n.promise == possible:
		return (joint == tight || joint == colon && v.endsLine) && plainToken(n, v.text)
	}
	return bare(n, joint, v)
}

// dotted reports whether a bare value such as john.doe1985 is data, though it reads as a field.
func dotted(n name, joint link, v value) bool {
	if n.promise < key || v.next == '<' || bytes.IndexByte(v.text, '.') < 0 || !all(v.text, func(b byte) bool { return isKeyChar(b) || oneOf(b, ".!@#$%^*+") }) {
		return false
	}
	if joint == tight && (n.env || n.flag) && !v.inList() && !mentions(v.text) {
		return true
	}
	switch number := v.text[len(v.text)-trailingDigits(v.text):]; string(number) {
	case "16", "32", "64", "128", "256", "384", "512":
		return false // a size in bits
	default:
		return n.promise == password && len(number) >= 2
	}
}

// literal judges a value that is certainly data.
func literal(n name, text []byte) bool {
	if bytes.IndexByte(text, ' ') >= 0 {
		// A sentence about a password is far more common than one that is a password.
		return n.promise == password && !mentions(text) && (n.env || n.endsIn("phrase")) && !some(text, isUpper)
	}
	switch {
	case reference(text) || widget(text):
		return false
	case random(text):
		return n.promise > possible || all(text, func(b byte) bool { return isTokenChar(b) || oneOf(b, ":|%") })
	case n.promise == password:
		return mixed(text) || !standIn(text) && (!mentions(text) || all(text, isLower) || !all(text, isKeyChar))
	case n.promise == key:
		return len(text) >= 6 && (mixed(text) || len(text) >= 8 && !standIn(text) && all(text, isAlnum) && (all(text, isLower) || !mentions(text)))
	}
	return plainToken(n, text)
}

// plainToken reports whether a mere "token" has a value that no parser's token has.
func plainToken(n name, text []byte) bool {
	if !n.endsIn("token") || len(text) < 6 || !all(text, isAlnum) || standIn(text) {
		return false
	}
	return all(text[:3], isLetter) && trailingDigits(text) >= 3 || len(text) >= 20 && !some(text, isUpper) && !mentions(text)
}

func trailingDigits(text []byte) int { return len(text) - skipBack(text, len(text), isDigit) }

// numbered reports whether text is a variable such as secret2.
func numbered(text []byte) bool { return mentions(text) && trailingDigits(text) == 1 }

// bare judges a value without quotes, which may be a variable or a type.
func bare(n name, joint link, v value) bool {
	switch {
	case joint == tight && n.env && n.promise == password && string(v.text) == "password":
		return !v.inList()
	case reference(v.text) || standIn(v.text), n.flag && all(v.text, isUpper) && mentions(v.text):
		return false
	case joint == tight && (n.env || n.flag) && !v.inList():
		return n.promise == password || some(v.text, isLetter) || len(v.text) >= 8
	case mixed(v.text) || n.promise == password && !all(v.text, isKeyChar) && some(v.text, isLetter):
		// A name such as SHA-256 is prose.
		prose := joint == colon && n.promise == key && !v.endsLine && bytes.IndexByte(v.text, '-') > 0
		return len(v.text) >= 6 && !numbered(v.text) && !prose && (!v.inList() || n.promise == password && (joint == tight || v.next == '}'))
	case n.promise != password || v.inList() || len(v.text) < 6:
		return false
	case joint == tight || n.flag && n.endsIn("requirepass"):
		return !mentions(v.text) || string(v.text) == "secret"
	}
	return v.endsLine && (joint == colon && n.first || all(v.text, isDigit)) && all(v.text, func(b byte) bool { return isLower(b) || isDigit(b) || b == '-' })
}
