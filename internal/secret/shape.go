package secret

import (
	"bytes"
	"encoding/base64"
)

// shapeClues lead to credentials that are known by their structure.
func shapeClues() []clue {
	return []clue{
		{text: "PRIVATE KEY", judge: privateKey},
		{text: "LS0tLS1CRUdJTi", judge: encodedPrivateKey},
		{text: "Private-Lines: ", judge: puttyKey},
		{text: "eyJ", judge: webToken},
		{text: ":AA", judge: botToken},
		{text: "eyJhdXRocyI6", judge: encodedLogins}, // {"auths":
		{text: ".dockerconfigjson", judge: pullSecret},
		{text: ".dockercfg", judge: pullSecret},
		{text: "bearer ", anyCase: true, judge: bearer},
		{text: "basic ", anyCase: true, judge: basic},
		{text: "authorization", anyCase: true, judge: authorization},
		{text: "cookie: ", anyCase: true, judge: cookie},
	}
}

// privateKey finds a PEM or PGP block. Its first line in the middle of another,
// as in code that parses keys, is no credential unless a body follows.
func privateKey(text []byte, start, end int) span {
	const longestLabel, headers = len("BEGIN SSH2 ENCRYPTED "), 200
	if has(text, end, " BLOCK") {
		end += len(" BLOCK")
	}
	from := max(0, start-longestLabel)
	begin := bytes.Index(text[from:start], []byte("BEGIN "))
	if begin < 0 || !has(text, end, "----") && !has(text, end, " ----") {
		return span{}
	}
	isFrame := func(b byte) bool { return b == '-' || b == ' ' || b == '+' }
	body := skip(text, end+1, func(b byte) bool { return b == '-' })
	if isLineEnd(at(text, body)) && isLineEnd(at(text, skipBack(text, from+begin, isFrame)-1)) {
		return span{body, upTo(text, body, "----")}
	}
	near := text[:min(len(text), body+headers)]
	for i := body; i < len(near) && !has(near, i, "-----"); i++ {
		run := skip(near, i, isBase64)
		if line := near[i:run]; random(line) || bytes.Contains(line, []byte("MII")) {
			return span{body, upTo(text, run, "----")}
		}
		i = run
	}
	return span{}
}

// encodedPrivateKey finds a PEM block in base64, as Kubernetes keeps it.
func encodedPrivateKey(text []byte, start, _ int) span {
	var firstLine [36]byte
	n, _ := base64.StdEncoding.Decode(firstLine[:], text[start:min(len(text), start+48)])
	if !bytes.Contains(firstLine[:n], []byte("PRIVATE KEY")) {
		return span{}
	}
	return span{start, skip(text, start, isBase64)}
}

func puttyKey(text []byte, _, end int) span {
	if !isDigit(at(text, end)) {
		return span{}
	}
	return span{end, upTo(text, end, "Private-MAC")}
}

// upTo returns where word next stands, or the end of the text.
func upTo(text []byte, i int, word string) int {
	if n := bytes.Index(text[i:], []byte(word)); n >= 0 {
		return i + n
	}
	return len(text)
}

// webToken finds a JWT: a JSON header and two or more further parts in base64.
func webToken(text []byte, start, _ int) span {
	const shortestHeader, shortestClaims = 12, 3
	inKey := at(text, start-1) == '-' || at(text, start-1) == '_' && isKeyChar(at(text, start-2))
	if inKey || !startsWord(text, start) {
		return span{}
	}
	header := skip(text, start, isKeyChar)
	if header-start < shortestHeader || at(text, header) != '.' {
		return span{}
	}
	claims := skip(text, header+1, isKeyChar)
	if at(text, claims) != '.' || claims-header <= shortestClaims && !isKeyChar(at(text, claims+1)) {
		return span{}
	}
	end := skip(text, claims, func(b byte) bool { return isKeyChar(b) || b == '.' })
	return span{start, end}
}

// botToken finds a Telegram token: the bot's number, a colon and 35 characters.
func botToken(text []byte, colon, _ int) span {
	const shortestNumber, shortestKey, longestKey = 8, 33, 36
	start, end := skipBack(text, colon, isDigit), skip(text, colon+1, isKeyChar)
	if key := end - colon - 1; colon-start < shortestNumber || key < shortestKey || key > longestKey {
		return span{}
	}
	return span{start, end}
}

// discordClues are the ways in which a number can start in base64.
func discordClues() []clue {
	clues := make([]clue, 0, 90)
	for n := byte(10); n < 100; n++ {
		var start [4]byte
		base64.StdEncoding.Encode(start[:], []byte{'0' + n/10, '0' + n%10, '0'})
		clues = append(clues, clue{text: string(start[:3]), judge: discordToken})
	}
	return clues
}

// discordToken finds a bot's number in base64, a time and a signature, with dots between them.
func discordToken(text []byte, start, _ int) span {
	const fewestDigits, longestNumber, timeLength, shortestSignature = 17, 27, 6, 27
	if !startsWord(text, start) {
		return span{}
	}
	number := skipAtMost(text, start, longestNumber, isAlnum)
	stamp := number + 1 + timeLength
	if at(text, number) != '.' || at(text, stamp) != '.' || !all(text[number+1:stamp], isKeyChar) {
		return span{}
	}
	var buf [longestNumber]byte
	n, err := base64.RawStdEncoding.Decode(buf[:], text[start:number])
	end := skip(text, stamp+1, isKeyChar)
	isNumber := err == nil && n >= fewestDigits && all(buf[:n], isDigit)
	if !isNumber || end-stamp <= shortestSignature || blanked(text[stamp:end]) {
		return span{}
	}
	return span{start, end}
}

// pullSecret finds the Docker logins in a Kubernetes secret.
func pullSecret(text []byte, _, end int) span {
	joint, start := readLink(text, end)
	start = skip(text, start, func(b byte) bool { return b == '\\' || isQuote(b) })
	// In base64, a JSON object starts with ey or ew.
	if joint == unlinked || !has(text, start, "ey") && !has(text, start, "ew") {
		return span{}
	}
	return encodedLogins(text, start, start)
}

// encodedLogins finds Docker's config.json in base64, unless it is too short to hold a login.
func encodedLogins(text []byte, start, _ int) span {
	const shortest = 40
	if end := skip(text, start, isBase64); end-start >= shortest {
		return span{start, end}
	}
	return span{}
}

func bearer(text []byte, start, end int) span {
	end = skip(text, end, isBlank)
	value := text[end:skip(text, end, isTokenChar)]
	likely := random(value) || len(value) >= minPlainKey && mixed(value)
	if !likely || !startsWord(text, start) || placeholder(value) {
		return span{}
	}
	return span{end, end + len(value)}
}

// basic finds user:password in base64.
func basic(text []byte, _, start int) span {
	end := skip(text, start, isBase64)
	if end-start < 8 || (end-start)%4 != 0 {
		return span{}
	}
	var buf [192]byte
	n, err := base64.StdEncoding.Decode(buf[:], text[start:min(end, start+256)])
	printable := all(buf[:n], func(b byte) bool { return b >= ' ' && b <= '~' })
	if err != nil || !printable || !contains(buf[:n], ':') {
		return span{}
	}
	return span{start, end}
}

// authorization finds the header's value under any scheme, or none.
func authorization(text []byte, _, end int) span {
	start := skip(text, end, func(b byte) bool { return oneOf(b, "\"'\\]:=, [") })
	if !some(text[end:start], func(b byte) bool { return oneOf(b, ":=,") }) {
		return span{}
	}
	scheme := skip(text, start, isKeyChar)
	known := hasFold(text, start, "bearer ") || hasFold(text, start, "basic ") || hasFold(text, start, "token ")
	if at(text, scheme) == ' ' && scheme-start < 16 {
		start = scheme + 1
	}
	// Bounded, since a value's alphabet can spell this header again.
	value := text[start:skipAtMost(text, start, 64, isTokenChar)]
	// After a known scheme even a plain word counts, unless a sentence goes on.
	isName := some(value, func(b byte) bool { return isUpper(b) || b == '_' })
	lastWord := at(text, start+len(value)) != ' ' && !isName && !standIn(value)
	plain := len(value) >= minUnquoted && (mixed(value) || lastWord)
	likely := random(value) || known && plain
	if !likely || placeholder(value) {
		return span{}
	}
	return span{start, skip(text, start, isTokenChar)}
}

// cookie finds a random value in a Cookie or Set-Cookie header.
func cookie(text []byte, _, start int) span {
	for i := start; ; i += len("; ") {
		name := skip(text, i, func(b byte) bool { return isKeyChar(b) || b == '.' })
		if at(text, name) != '=' {
			return span{}
		}
		i = skip(text, name+1, func(b byte) bool { return isTokenChar(b) || b == '%' })
		if random(text[name+1 : i]) {
			return span{name + 1, skip(text, i, func(b byte) bool { return !isLineEnd(b) && !isQuote(b) })}
		}
		if !has(text, i, "; ") {
			return span{}
		}
	}
}
