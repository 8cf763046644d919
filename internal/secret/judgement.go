package secret

import "bytes"

// The shortest values that are taken for a credential. The less else speaks
// for one, the longer it must be.
const (
	minValue      = 4
	minUnquoted   = 6
	minAfterBlank = 7
	minPlainKey   = 8
	minPlainToken = 20
	minEncoded    = 40
)

// credential decides whether what is given to a name is a credential, rather
// than code, prose or a placeholder.
func credential(n name, joint link, v value) bool {
	closedElement := joint == element && (v.next == '<' || v.endsLine)
	switch {
	case len(v.text) < minValue || placeholder(v.text) || n.namesResource(v.text):
		return false
	case joint == blank && !n.flag:
		return n.takesAnyMark() && v.endsLine && afterBlank(v)
	case v.quoted || closedElement:
		return literal(n, v.text)
	case joint == element || v.code() && !dotted(n, joint, v):
		return false
	case random(v.text) && !reference(v.text):
		return !v.inList() || !mentions(v.text) || generated(v.text)
	case n.promise == possible:
		isSetting := joint == tight || joint == colon && v.endsLine
		return isSetting && plainToken(n, v.text)
	}
	return bare(n, joint, v)
}

// afterBlank judges a value that only a blank joins to its name, as in .netrc,
// SQL and Dockerfiles. Most often it is prose.
func afterBlank(v value) bool {
	if v.code() || reference(v.text) {
		return false
	}
	oneWord := len(v.text) >= minAfterBlank && isAlnum(v.text[0]) && !some(v.text, isBlank)
	chosen := oneWord && mixed(v.text) && !standIn(v.text)
	return chosen || random(v.text)
}

// encodedKey reports whether text is a long random value in base64.
func encodedKey(text []byte) bool {
	base64 := len(text) >= minEncoded && all(text, isBase64)
	return base64 && random(text) && bothCases(text)
}

// dotted reports whether a bare value such as john.doe1985 is data, though it reads as a field.
func dotted(n name, joint link, v value) bool {
	const yearDigits = 2
	switch {
	case n.promise < key, v.next == '<', !contains(v.text, '.'):
		return false
	case !all(v.text, func(b byte) bool { return isKeyChar(b) || oneOf(b, ".!@#$%^*+") }):
		return false
	case n.setInShell(joint) && !v.inList() && !mentions(v.text):
		return true
	}
	switch number := v.text[len(v.text)-trailingDigits(v.text):]; string(number) {
	case "16", "32", "64", "128", "256", "384", "512":
		return false // a size in bits
	default:
		return n.promise == password && len(number) >= yearDigits
	}
}

// literal judges a value that is certainly data.
func literal(n name, text []byte) bool {
	switch {
	case contains(text, ' '):
		return passphrase(n, text)
	case reference(text) || widget(text):
		return false
	case random(text):
		return n.promise > possible || all(text, func(b byte) bool { return isTokenChar(b) || oneOf(b, ":|%") })
	case n.promise == password:
		return mixed(text) || !standIn(text) && !anotherName(text)
	case n.promise == key:
		return len(text) >= minUnquoted && (mixed(text) || plainKey(text))
	}
	return plainToken(n, text)
}

// passphrase judges several words. A sentence about a password is far more
// common than one that is a password.
func passphrase(n name, text []byte) bool {
	if n.endsIn("psk") {
		return true
	}
	expected := n.promise == password && (n.env || n.endsIn("phrase"))
	return expected && !mentions(text) && !some(text, isUpper)
}

// anotherName reports whether text is a name such as old_password or apiKey.
func anotherName(text []byte) bool {
	return mentions(text) && all(text, isKeyChar) && !all(text, isLower)
}

// plainKey reports whether one long word can be a key.
func plainKey(text []byte) bool {
	longWord := len(text) >= minPlainKey && all(text, isAlnum)
	return longWord && !standIn(text) && !anotherName(text)
}

// plainToken reports whether a mere "token" has a value that no parser's token has.
func plainToken(n name, text []byte) bool {
	const lead, tail = 3, 3 // letters first and digits last, as in abc123
	oneWord := len(text) >= minUnquoted && all(text, isAlnum)
	if !oneWord || !n.endsIn("token") || standIn(text) {
		return false
	}
	if all(text[:lead], isLetter) && trailingDigits(text) >= tail {
		return true
	}
	return len(text) >= minPlainToken && !some(text, isUpper) && !mentions(text)
}

func trailingDigits(text []byte) int { return len(text) - skipBack(text, len(text), isDigit) }

// numbered reports whether text is a variable such as secret2.
func numbered(text []byte) bool { return mentions(text) && trailingDigits(text) == 1 }

// bare judges a value without quotes, which may be a variable or a type.
func bare(n name, joint link, v value) bool {
	envPassword := joint == tight && n.env && n.promise == password
	usage := n.flag && all(v.text, isUpper) && mentions(v.text) // --password PASSWORD
	wordWithMarks := !all(v.text, isKeyChar) && some(v.text, isLetter)
	switch {
	case envPassword && string(v.text) == "password":
		return !v.inList()
	case usage || reference(v.text) || standIn(v.text):
		return false
	case n.setInShell(joint) && !v.inList():
		return n.promise == password || some(v.text, isLetter) || len(v.text) >= minPlainKey
	case len(v.text) < minUnquoted:
		return false
	case mixed(v.text) || n.promise == password && wordWithMarks:
		return bareMixed(n, joint, v)
	}
	return n.promise == password && !v.inList() && bareWord(n, joint, v)
}

// bareMixed judges a bare value that has more than letters.
func bareMixed(n name, joint link, v value) bool {
	inSentence := joint == colon && n.promise == key && !v.endsLine
	term := inSentence && bytes.IndexByte(v.text, '-') > 0 // such as SHA-256
	if term || numbered(v.text) {
		return false
	}
	printedField := n.promise == password && (joint == tight || v.next == '}')
	return printedField || !v.inList()
}

// bareWord judges a plain word or number that is given to a password.
func bareWord(n name, joint link, v value) bool {
	if joint == tight || n.flag && n.endsIn("requirepass") {
		return !mentions(v.text) || string(v.text) == "secret"
	}
	isSetting := joint == colon && n.first || all(v.text, isDigit)
	small := all(v.text, func(b byte) bool { return isLower(b) || isDigit(b) || b == '-' })
	return v.endsLine && isSetting && small
}
