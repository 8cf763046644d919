package secret

import (
	"strings"
	"unicode/utf8"

	"token-optimizer/internal/wordlist"
)

const minRandom = 16

// random reports whether value changes between digits, lower and upper case more
// often than names do. Camel case changes too, so it takes more where there is no digit.
func random(value string) bool {
	value = value[:min(len(value), 64)]
	spacing := 4.5
	if some(value, isDigit) {
		spacing = 5
	}
	return len(value) >= minRandom && float64(changes(value))*spacing >= float64(len(value))
}

// generated reports whether text mixes cases, digits and punctuation as a
// generator of passwords does, and code does not.
func generated(text string) bool {
	const shortest, spacing, wordLength = 10, 6, 5
	if len(text) < shortest || strings.HasPrefix(text, "0x") || text[0] == '$' && all(text[1:], isKeyChar) {
		return false
	}
	return longestRun(text[1:], isLower) < wordLength && changes(text)*spacing >= len(text) && bothCases(text)
}

// changes counts the steps from a small letter to a capital, and between letters and digits.
func changes(text string) int {
	n := 0
	for i := 1; i < len(text); i++ {
		a, b := text[i-1], text[i]
		if isLower(a) && isUpper(b) || isDigit(a) && isLetter(b) || isLetter(a) && isDigit(b) {
			n++
		}
	}
	return n
}

// isSlug reports whether text is short words and numbers with punctuation between
// them, such as the name of a CSS class, a branch or a pod.
func isSlug(text string) bool {
	const longWord, longNumber = 15, 9
	parts := strings.FieldsFunc(text, func(r rune) bool { return r > 'z' || !isAlnum(byte(r)) })
	for _, part := range parts {
		camel := some(part[1:], isUpper) && some(part, isLower)
		if camel || len(part) > longWord || len(part) >= longNumber && all(part, isDigit) {
			return false
		}
	}
	return len(parts) > 1
}

// blanked reports whether a value was crossed out, as in documentation.
func blanked(value string) bool { return strings.Trim(value, "xX*.-_#0") == "" }

// placeholder reports whether text stands for a value that is kept elsewhere,
// was blanked, or is yet to be filled in.
func placeholder(text string) bool {
	if blanked(text) || template(text) || strings.HasSuffix(text, "%s") || strings.HasPrefix(text, `\u`) {
		return true
	}
	// After a package's name stands a version, such as ^1.2.3.
	numbers := strings.SplitN(strings.TrimLeft(text, "^~v>="), ".", 3)
	version := len(numbers) == 3 && numbers[0] != "" && all(numbers[0]+numbers[1], isDigit)
	// A constant such as 0x7f879679 fits a machine word, which no key does.
	digits, hex := strings.CutPrefix(strings.TrimPrefix(text, "-"), "0x")
	return version || hex && len(digits) <= 16 || containsAny(strings.ToLower(text[:min(len(text), 64)]),
		"your", "xxxx", "redacted", "replace", "changeme", "change_me", "change-me", "placeholder", "***", "...", "${")
}

// template reports whether text is a slot in some language's templates.
func template(text string) bool {
	for _, slot := range [...]string{"$( ", "%( ", "%{ ", "% %", "< ", "{{ ", "{ }", "[ ]", "( )", "#{ ", "__ ", "@ @"} {
		if open, end, _ := strings.Cut(slot, " "); strings.HasPrefix(text, open) && strings.HasSuffix(text, end) {
			return true
		}
	}
	switch text[0] {
	case '%':
		return len(text) <= len("%2s")
	case '$':
		return shellVariable(text[1:])
	}
	return text[0] >= utf8.RuneSelf && !some(text, isAlnum) // such as a row of bullets
}

// shellVariable tells the name of a shell, PHP or Perl variable from the rest
// of a password such as $uper5ecret or $ummer2024.
func shellVariable(text string) bool {
	name := text[:len(text)-len(trimStart(text, func(b byte) bool { return isAlnum(b) || b == '_' }))]
	switch {
	case name != text && generated(text):
		return false
	case !some(name, isDigit) || !some(name, isLower):
		return true
	}
	respelled := len(name) >= minPlainKey && all(name, isAlnum) && some(name[:len(name)-1], isDigit) &&
		!mentions(name) && !containsAny(name, "sha1", "sha256", "sha512", "md5", "base64", "utf8", "oauth2")
	return !some(name, isUpper) && !respelled
}

// reference reports whether text says where a credential is: a path, a URL, or
// the name of a variable.
func reference(text string) bool {
	for _, prefix := range [...]string{"./", "../", "~/", "http://", "https://", "file:", "arn:", "env:", "op://", "vault:"} {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	file := wordlist.Has(".pem .key .json .txt .p12 .crt .yaml .yml", text[max(0, strings.LastIndexByte(text, '.')):])
	constant := strings.IndexByte(text, '_') > 0 && !some(text, isLower) && mentions(text)
	return !random(text) && (file || constant || text[0] == '/' && !generated(text))
}

// namesResource reports whether the name is one by which Kubernetes refers to a
// secret, and the value is such a secret's name, as my-app-tls-v2 is.
func namesResource(n name, value string) bool {
	refers := n.text == "secret" || containsAny(strings.ToLower(n.text), "existingsecret", "tlssecret", "pullsecret")
	if !refers || !isSlug(value) || some(value, isUpper) || mentions(value) {
		return false
	}
	return containsAny(value, "tls", "cert") || longestRun(value, isDigit) < 2
}

// isFormField reports whether text names a part of a form, as TextInput does.
func isFormField(text string) bool {
	last := lastWord(text)
	return last != text && all(text, isLetter) && wordlist.Has("Input Field Widget Control Component Validator Type", last)
}

// variable reports whether text is a name such as secret2.
func variable(text string) bool { return mentions(text) && trailingDigits(text) == 1 }

// endsInYear tells john.doe1985 from a field such as hashlib.sha256.
func endsInYear(text string) bool {
	number := text[len(text)-trailingDigits(text):]
	return len(number) >= 2 && !wordlist.Has("16 32 64 128 256 384 512", number)
}

// isStockWord reports whether text is a word that code, help or prose puts where a
// credential would go.
func isStockWord(text string) bool {
	return wordlist.Has(`true false none null nil undefined empty unset default auto always never enabled
		disabled string str text bytes boolean bool number integer object array unknown varchar bytearray uint16
		uint32 uint64 uintptr float32 float64 base64 sha256 sha512 bcrypt argon2 value name file path word prompt
		stdin input example todo required optional missing invalid incorrect expired hidden masked changed updated
		provided encrypted nullable nonnull notnull readonly writeonly mandatory sensitive deprecated hashed
		unchanged confirmed password passwd pass pwd passphrase token key apikey`, strings.ToLower(text))
}
