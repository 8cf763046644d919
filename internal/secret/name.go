package secret

import (
	"strings"

	"token-optimizer/internal/wordlist"
)

// nameKeywords start the last word of a name that announces a credential. Too
// short for a keyword, pw is listed with each character that can follow it.
const nameKeywords = "pass|pwd|psk|secret|token|key|auth|credential|pw=|pw:|pw |pw\t|pw?|pw>|pw'|pw\"|pw\\"

// A strength is how much a name says about the value that it is given.
type strength int

const (
	none     strength = iota
	faint             // key, primaryKey: only a long random value in both cases is a credential
	weak              // token, auth: so is any random value
	strong            // api_key, secret: so is one with letters and digits
	password          // so is a plain word
)

// A name is what stands to the left of a value.
type name struct {
	strength strength
	keyword  string // its last telling word, in lower case
	text     string
	before   string // the text before it
	flag     bool   // --password
	env      bool   // DB_PASSWORD
	colon    bool   // a colon follows it, as in YAML
}

// readName reads the name whose keyword starts after, and returns the text that follows it.
func readName(before, after string) (n name, rest string) {
	rest = after
	for _, word := range [...]string{"password", "passwd", "passphrase", "pass", "pwd", "pw", "psk", "secret", "token", "key", "auth", "credentials", "credential"} {
		if hasPrefixFold(after, word) {
			n.keyword, rest = word, withoutSuffix(after[len(word):])
			break
		}
	}
	if isKeyChar(at(rest, 0)) {
		return name{}, rest
	}
	n.before = trimEnd(before, func(b byte) bool { return isKeyChar(b) || b == '.' })
	start := before[len(n.before):]
	n.text = start + after[:len(after)-len(rest)]
	n.flag = n.text[0] == '-'
	n.colon = strings.HasPrefix(rest, ":") && !strings.HasPrefix(rest, ":=")
	n.env = !n.flag && !some(n.text, isLower)
	if len(n.keyword) <= len("pwd") && random(start) && all(start, isAlnum) {
		return name{}, rest // at the end of base64, the letters mean nothing
	}
	n.strength = n.strengthAfter(strings.ToLower(lastWord(start)))
	return n, rest
}

// withoutSuffix passes over an ending that leaves a name's meaning as it is.
func withoutSuffix(rest string) string {
	ending := strings.TrimLeft(rest, "_-")
	word := ending[:len(ending)-len(trimStart(ending, isAlnum))]
	newWord := len(ending) < len(rest) || isUpper(at(word, 0))
	if word != "" && all(word, isDigit) || newWord && wordlist.Has("base data value string prod production staging dev test live", strings.ToLower(word)) {
		return ending[len(word):]
	}
	return rest
}

// The words before a keyword that change what it says.
const (
	harmlessQualifiers = `no has is use ask show hide require requires need needs invalid forgot reset change
		public pub publishable page next continuation pagination sync cancel cancellation starting forward
		backward sequence idempotency request creation lock`
	accessQualifiers = `api access auth oauth refresh bearer session security secret private personal bot app
		admin client deploy service github gitlab slack npm vault`
	accountQualifiers = `db database user admin root smtp mail email ftp ssh proxy auth login store key mysql
		pg postgres redis mongo ldap default become bind`
	secretKeyQualifiers = `signing encryption master account subscription license preshared`
	lookupKeyQualifiers = `cache gpg pgp foreign partition sort hash host object site public pub publishable idempotency`
)

// strengthAfter weighs the keyword by the word that stands before it in the name.
func (n name) strengthAfter(qualifier string) strength {
	switch {
	case qualifier+n.keyword == "requirepass", qualifier+n.keyword == "masterauth":
		return password // Redis
	case wordlist.Has(harmlessQualifiers, qualifier):
		return none
	}
	switch n.keyword {
	case "password", "passwd", "passphrase", "psk":
		return password
	case "pass", "pwd", "pw":
		return n.passStrength(qualifier)
	case "secret":
		return strong
	case "key":
		return n.keyStrength(qualifier)
	case "token":
		if n.flag || n.env || wordlist.Has(accessQualifiers, qualifier) {
			return strong
		}
	}
	return weak
}

// passStrength tells DB_PASS from a test's PASS and a compiler's pass.
func (n name) passStrength(qualifier string) strength {
	switch {
	case wordlist.Has(accountQualifiers, qualifier):
		return password
	case n.text == "PASS", wordlist.Has("x by com sur old", qualifier):
		return none
	case n.env, qualifier == "" && (n.keyword != "pass" || n.flag):
		return strong
	}
	return weak
}

func (n name) keyStrength(qualifier string) strength {
	// A label for people has spaces between its words, as in "S3 Secret Key".
	label := qualifier == "" && strings.HasSuffix(n.before, " ") && isAlnum(at(n.before, len(n.before)-2))
	if label {
		qualifier = strings.ToLower(lastWord(n.before))
	}
	switch {
	case wordlist.Has(lookupKeyQualifiers, qualifier):
		return none
	case qualifier == "primary", qualifier == "secondary":
		return faint // Azure's, or a table's
	case label, n.inQuery(), wordlist.Has("session client user shared", qualifier):
		return weak
	case wordlist.Has(secretKeyQualifiers, qualifier), wordlist.Has(accessQualifiers, qualifier):
		return strong
	case n.env && qualifier != "", n.flag:
		return weak
	case qualifier != "" && strings.HasSuffix(n.text, qualifier+"key"):
		return none // the end of another word, as in hotkey
	}
	return faint
}

// inQuery reports whether the name is a parameter of a URL.
func (n name) inQuery() bool {
	return strings.HasSuffix(n.before, "?") || strings.HasSuffix(n.before, "&")
}

// takesAnyCharacter reports whether the value may be a password, with any punctuation in it.
func (n name) takesAnyCharacter() bool {
	return n.strength == password || n.strength == strong && n.env
}

// lastWord returns the last word of a name in snake, kebab or camel case.
func lastWord(text string) string {
	text = trimEnd(text, func(b byte) bool { return !isAlnum(b) })
	start := len(trimEnd(text, isLower))
	switch {
	case start == len(text):
		start = len(trimEnd(text, isUpper))
	case isUpper(at(text, start-1)):
		start--
	}
	return text[start:]
}

// mentions reports whether a value has one of the words that names have: it is
// then another name, as in password=old_password.
func mentions(value string) bool {
	return containsAny(strings.ToLower(value), "pass", "pw", "secret", "token", "key", "cred")
}
