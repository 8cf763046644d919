package secret

import "bytes"

// A promise is how much a name says about the value that it is given.
type promise int

const (
	nothing  promise = iota
	encoded          // primaryKey: only a long value in base64 is a credential
	possible         // token, auth: so is any random value
	key              // api_key, secret: so is one with letters and digits
	password         // so is a plain word
)

// A name is what stands to the left of a value.
type name struct {
	promise promise
	text    []byte
	start   int
	flag    bool // --password
	env     bool // DB_PASSWORD
	first   bool // nothing but indentation or a search's prefix precedes it
}

// nameClues lead to the last word of a name that announces a credential.
func nameClues() []clue {
	var clues []clue
	words := []string{"pass", "pwd", "psk", "secret", "token", "key", "auth", "credential", "sig=", "signature="}
	for _, word := range words {
		clues = append(clues, clue{text: word, anyCase: true, judge: assignment})
	}
	// Too short for a clue, pw is looked for with each mark that can follow it.
	for _, word := range []string{"pw=", "pw:", "pw ", "pw\t", "pw?", "pw>", "pw'", `pw"`, `pw\`} {
		clues = append(clues, clue{text: word, anyCase: true, judge: abbreviated})
	}
	return clues
}

func abbreviated(text []byte, start, end int) span {
	// At the end of base64, the letters mean nothing.
	if random(text[max(0, start-16):start]) && all(text[start-16:start], isBase64) {
		return span{}
	}
	return assignment(text, start, end-1)
}

// namesResource reports whether the name is one by which Kubernetes refers to a
// secret, and the value is such a secret's name, as my-app-tls-v2 is.
func (n name) namesResource(value []byte) bool {
	qualified := n.endsIn("existingsecret") || n.endsIn("tlssecret") || n.endsIn("pullsecret")
	if !qualified && string(n.text) != "secret" {
		return false
	}
	if bytes.IndexByte(value, '-') < 0 || mentions(value) {
		return false
	}
	certificate, counted := false, false
	for part := range bytes.SplitSeq(value, []byte("-")) {
		switch {
		case all(part, isLower):
			certificate = certificate || string(part) == "tls" || string(part) == "cert"
		case all(part, isDigit):
			counted = true
		case len(part) > 3 || !isLower(part[0]): // v2, s3 and k8s are words
			return false
		}
	}
	return certificate || !counted
}

func (n name) endsIn(word string) bool { return hasFold(n.text, len(n.text)-len(word), word) }

// takesAnyMark reports whether the value may be a password, with any mark in it.
func (n name) takesAnyMark() bool { return n.promise == password || n.promise == key && n.env }

// setInShell reports NAME=value and --name=value, where a bare word is no variable.
func (n name) setInShell(joint link) bool { return joint == tight && (n.env || n.flag) }

// readName reads the name that holds the keyword and ends at end.
func readName(text []byte, keyword span, end int) name {
	const longest = 64
	start := keyword.start
	from := max(0, start-longest)
	from += skipBack(text[from:], start-from, func(b byte) bool { return isKeyChar(b) || b == '.' })
	n := name{text: text[from:end], start: from, flag: text[from] == '-'}
	n.env = !n.flag && !some(n.text, isLower)
	indent := skipBack(text, from, func(b byte) bool { return isBlank(b) || b == '-' || b == '+' })
	n.first = endsPrefix(text[:indent])

	var word, qualifier [16]byte
	last, before := lowered(word[:], text[start:keyword.end]), lowered(qualifier[:], lastWord(text[from:start]))
	n.promise = promiseOf(string(last), string(before), n)
	return n
}

// endsPrefix reports whether text ends with a line, or with a line's number or time.
func endsPrefix(text []byte) bool {
	switch last := at(text, len(text)-1); {
	case isDigit(last):
		return !endsInCommit(text)
	case last == ':':
		return isDigit(at(text, len(text)-2))
	default:
		return isLineEnd(last)
	}
}

// endsInCommit reports whether text ends in a commit's hash rather than a line's
// number or a time. What follows a hash is a subject, such as "password: tighten".
func endsInCommit(text []byte) bool {
	const shortest, longest = 7, 40
	text = text[max(0, len(text)-longest):]
	start := skipBack(text, len(text), func(b byte) bool { return isDigit(b) || b >= 'a' && b <= 'f' })
	return len(text)-start >= shortest && some(text[start:], isLetter) && at(text, start-1) <= ' '
}

// lastWord returns the last word of a name in snake, kebab or camel case.
func lastWord(text []byte) []byte {
	text = text[:skipBack(text, len(text), func(b byte) bool { return !isAlnum(b) })]
	start := skipBack(text, len(text), isLower)
	switch {
	case start == len(text):
		start = skipBack(text, start, isUpper)
	case isUpper(at(text, start-1)):
		start--
	}
	return text[start:]
}

func promiseOf(keyword, qualifier string, n name) promise {
	switch [2]string{qualifier, keyword} {
	case [2]string{"require", "pass"}, [2]string{"master", "auth"}:
		return password // Redis
	}
	switch qualifier {
	case "no", "has", "is", "use", "ask", "show", "hide", "require", "requires", "need", "needs", "invalid", "forgot",
		"reset", "change", "public", "pub", "publishable", "page", "next", "continuation", "pagination", "sync",
		"cancel", "cancellation", "starting", "forward", "backward", "sequence", "idempotency", "request", "creation",
		"lock":
		return nothing
	}
	switch keyword {
	case "password", "passwd", "passphrase", "psk":
		return password
	case "pass", "pwd", "pw":
		return passPromise(keyword, qualifier, n)
	case "secret":
		return key
	case "token":
		if n.flag || n.env || grantsAccess(qualifier) {
			return key
		}
	case "key":
		return keyPromise(qualifier, n)
	}
	return possible
}

// passPromise tells DB_PASS from a test's PASS and a compiler's pass.
func passPromise(keyword, qualifier string, n name) promise {
	switch qualifier {
	case "db", "database", "user", "admin", "root", "smtp", "mail", "email", "ftp", "ssh", "proxy", "auth", "login",
		"store", "key", "mysql", "pg", "postgres", "redis", "mongo", "ldap", "default", "become", "bind":
		return password
	case "":
		if keyword != "pass" || n.flag {
			return key
		}
		if n.env {
			return nothing
		}
	case "x", "by", "com", "sur", "old":
		return nothing
	}
	if n.env {
		return key
	}
	return possible
}

func keyPromise(qualifier string, n name) promise {
	switch qualifier {
	case "secret", "private", "signing", "encryption", "master", "account", "subscription", "license", "preshared":
		return key
	case "cache", "gpg", "pgp", "foreign", "partition", "sort", "hash", "host", "object", "site", "":
		return nothing
	case "primary", "secondary":
		return encoded // Azure's, or a table's
	case "session", "client", "user", "shared":
		return possible
	}
	if grantsAccess(qualifier) {
		return key
	}
	if n.env {
		return possible
	}
	return nothing
}

func grantsAccess(qualifier string) bool {
	switch qualifier {
	case "api", "access", "auth", "oauth", "refresh", "bearer", "session", "security", "secret", "private", "personal",
		"bot", "app", "admin", "client", "deploy", "service", "github", "gitlab", "slack", "npm", "vault":
		return true
	}
	return false
}

// mentions reports whether a value has one of the words that names have: it is
// then another name, as in password=old_password.
func mentions(value []byte) bool {
	for i := range min(len(value), 64) {
		for _, word := range [...]string{"pass", "pw", "secret", "token", "key", "cred"} {
			if value[i]|0x20 == word[0] && hasFold(value, i, word) {
				return true
			}
		}
	}
	return false
}
