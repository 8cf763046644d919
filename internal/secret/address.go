package secret

import "bytes"

// longestPassword bounds the search for a password's other end, which keeps the scan linear.
const longestPassword = 80

// addressClues lead to passwords in URLs and in the addresses of databases.
func addressClues() []clue {
	return []clue{
		{text: "://", judge: urlPassword},
		{text: "@tcp(", judge: driverPassword},
		{text: "@tcp4(", judge: driverPassword},
		{text: "@tcp6(", judge: driverPassword},
		{text: "@unix(", judge: driverPassword},
		{text: "@cloudsql(", judge: driverPassword},
		{text: "jdbc:oracle:thin:", judge: oraclePassword},
		{text: "jdbc:oracle:oci:", judge: oraclePassword},
		{text: "sqlplus ", judge: oraclePassword},
		{text: "expdp ", judge: oraclePassword},
		{text: "impdp ", judge: oraclePassword},
	}
}

func inAddress(b byte) bool { return b > ' ' && b != '\\' && !isQuote(b) }

// filledIn reports whether the password's place in an address holds a real one.
func filledIn(password []byte) bool {
	return !placeholder(password) && (!all(password, isLetter) || !standIn(password))
}

// urlPassword finds scheme://user:password@host, and a token in the user's place.
func urlPassword(text []byte, _, start int) span {
	end := skip(text, start, func(b byte) bool { return b != '/' && inAddress(b) })
	sign := bytes.LastIndexByte(text[start:end], '@')
	if sign < 0 {
		return slashedPassword(text, start, end)
	}
	user, password, _ := bytes.Cut(text[start:start+sign], []byte(":"))
	switch {
	case random(user) && all(user, isKeyChar):
		return span{start, start + sign}
	case !filledIn(password):
		return span{}
	case some(user, func(b byte) bool { return b == '?' || b == ',' || b == '[' }):
		return span{} // the host ended before the colon
	}
	return span{start + len(user) + 1, start + sign}
}

// slashedPassword finds a password with a slash that nobody escaped. It has to
// be told from host:port/path@version.
func slashedPassword(text []byte, start, slash int) span {
	colon := skip(text[:slash], start, func(b byte) bool { return isKeyChar(b) || b == '.' })
	if at(text, colon) != ':' || at(text, slash) != '/' {
		return span{}
	}
	port := text[colon+1 : slash]
	numbered := all(port, isDigit)
	if numbered && (has(text, start-len("http://"), "http") || has(text, start-len("https://"), "https")) {
		return span{}
	}
	sign := skipAtMost(text, slash, longestPassword, func(b byte) bool { return b != '@' && b != ':' && inAddress(b) })
	if at(text, sign) != '@' || !isAlnum(at(text, sign+1)) {
		return span{}
	}
	password := text[colon+1 : sign]
	isPort := numbered || hasFold(port, 0, "port")
	isPath := text[sign-1] == '/' || some(text[start:sign], among(".,{$%<"))
	chosen := !isPort && !isPath && mixed(password)
	if placeholder(password) || !chosen && !generated(password) {
		return span{}
	}
	return span{colon + 1, sign}
}

// driverPassword finds user:password@tcp(host), the address that Go's MySQL driver takes.
func driverPassword(text []byte, sign, _ int) span {
	from := max(0, sign-longestPassword)
	start := from + skipBack(text[from:], sign-from, func(b byte) bool { return b != ':' && inAddress(b) })
	if at(text, start-1) != ':' || has(text, start, "//") || !filledIn(text[start:sign]) {
		return span{}
	}
	// A number before the colon is a search's line number, and what follows it the user.
	if user := skipBack(text, start-1, isDigit); !isKeyChar(at(text, user-1)) {
		return span{}
	}
	return span{start, sign}
}

// oraclePassword finds user/password@database.
func oraclePassword(text []byte, _, start int) span {
	for at(text, start) == '-' && isLetter(at(text, start+1)) && at(text, start+2) == ' ' {
		start += len("-S ")
	}
	slash := skip(text, start, isKeyChar)
	if slash == start || at(text, slash) != '/' {
		return span{}
	}
	end := skipAtMost(text, slash, longestPassword, inAddress)
	sign := bytes.LastIndexByte(text[slash:end], '@')
	if sign < 0 || !filledIn(text[slash+1:slash+sign]) {
		return span{}
	}
	return span{slash + 1, slash + sign}
}
