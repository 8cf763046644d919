package secret

// assignment finds a credential that is given to a telling name.
func assignment(text []byte, start, end int) span {
	if text[end-1] == '=' {
		return signature(text, start, end)
	}
	alone := !isKeyChar(at(text, end)) && at(text, start-1) == ' '
	if alone && (has(text, start, "PASS") || has(text, start, "key")) {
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
	tightColon := joint == colon && valueStart == end+1
	if n.promise == nothing || tightColon && partOfAddress(text, n, end) {
		return span{}
	}
	if has(text, n.start-len("${"), "${") && (has(text, end, ":-") || has(text, end, ":=")) {
		v := wholeWord(text, end+len(":-"), '}') // the shell's default for a variable
		v.quoted = true
		return v.when(credential(n, tight, v))
	}
	if found := given(text, n, joint, valueStart); found.end > 0 {
		return found
	}
	return givenAsFallback(text, n, joint, valueStart)
}

// givenAsFallback judges the quoted value in password = env.DB || "x".
func givenAsFallback(text []byte, n name, joint link, start int) span {
	const longestLookup = 64
	if joint == blank || joint == argument {
		return span{}
	}
	end := skipAtMost(text, start, longestLookup, func(b byte) bool { return b > ' ' && b != '=' && b != ':' })
	if start, ok := fallback(text, end); ok {
		return given(text, n, spaced, start)
	}
	return span{}
}

// partOfAddress reports whether the colon at i only separates the parts of a
// search result, as in src/token:12:, or of an AWS resource's name.
func partOfAddress(text []byte, n name, i int) bool {
	number := skip(text, i+1, isDigit)
	lineNumber := number > i+1 && at(text, number) == ':'
	resource := has(text, i-len(":secret"), ":secret") && !n.env
	user := n.endsIn("passwd") && account(text, i+1)
	return lineNumber || resource || user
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
		return v.when(encodedKey(v.text))
	case joint == argument:
		return v.when(passed(text, n, v))
	case v.quoted:
		return v.when(credential(n, joint, v))
	}
	if joint == element {
		v = wholeWord(text, start, '<')
		return v.when(credential(n, joint, v))
	}
	if n.takesAnyMark() {
		// Marks that would end a value in code can be part of a password.
		if oneOf(v.next, "&=:") {
			if whole := wholeWord(text, start, ';'); n.owns(joint, whole) {
				v = whole
			}
		}
		inSentence := joint == blank && !n.flag && !v.endsLine
		if !inSentence && v.isGenerated() {
			return v.span
		}
	}
	return v.when(credential(n, joint, v))
}

// owns reports whether a whole word is the name's value, rather than code or a
// query with further names and values.
func (n name) owns(joint link, whole value) bool {
	switch {
	case n.setInShell(joint):
		return whole.endsLine || whole.next == ' '
	case joint == tight:
		ownLine := n.first && whole.endsLine
		return whole.next == ';' || ownLine && generated(whole.text)
	}
	ended := whole.endsLine || n.flag
	return ended && (mixed(whole.text) || generated(whole.text))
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
	value := text[end:skip(text, end, func(b byte) bool { return isKeyChar(b) || oneOf(b, "%+/") })]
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
	word := lowered(buf[:], text[i:skipAtMost(text, i, len(buf), isLetter)])
	switch string(word) {
	case "base", "data", "value", "string", "prod", "production", "staging", "dev", "test", "live":
		return i + len(word)
	}
	return end
}
