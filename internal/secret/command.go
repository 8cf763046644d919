package secret

import "bytes"

// commandClues lead to passwords that only the command shows to be such.
func commandClues() []clue {
	clues := []clue{
		{text: "-u ", judge: userFlag},
		{text: "--user ", judge: userFlag},
		{text: "mysql", judge: mysqlFlag},
		{text: "sshpass -p", judge: nextWord},
		{text: "identified by ", anyCase: true, judge: sqlPassword},
		{text: "mariadb", judge: mysqlFlag},
	}
	add := func(flag shortFlag, commands ...string) {
		judge := flag.judge
		for _, command := range commands {
			clues = append(clues, clue{text: command, judge: judge})
		}
	}
	add(" -p", "docker login", "podman login", "buildah login", "skopeo login", "nerdctl login",
		"oras login", "registry login", "az login", "acr login", "oc login", "cf login", "mongosh", "mongodump", "mongorestore")
	add(" -a", "redis-cli", "valkey-cli", "redis-benchmark")
	add(" -w", "ldapsearch", "ldapadd", "ldapmodify")
	add(" -P", "sqlcmd", "mosquitto_pub", "mosquitto_sub") //nolint:misspell // the programs' names
	return clues
}

// A shortFlag is the flag, with the space before it, that gives a command its password.
type shortFlag string

func (f shortFlag) judge(text []byte, start, end int) span {
	value, ok := f.after(text, end)
	if at(text, value) == '=' {
		value++
	}
	if !ok || !startsWord(text, start) || oneOf(at(text, skip(text, value, isBlank)), "-|&>") {
		return span{}
	}
	return nextWord(text, start, value)
}

// after returns the end of the flag, if it is among the first arguments from i on.
func (f shortFlag) after(text []byte, i int) (int, bool) {
	const arguments = 10
	for range arguments {
		if at(text, i) != ' ' || at(text, i+1) == '|' || has(text, i, " && ") {
			break
		}
		if has(text, i, string(f)) && text[i-1] != ',' {
			return i + len(f), true
		}
		i = skip(text, i+1, func(b byte) bool { return b > ' ' })
	}
	return 0, false
}

// userFlag finds curl's -u user:password. Other tools take user:group there.
func userFlag(text []byte, start, end int) span {
	const reach = 200
	if isQuote(at(text, end)) {
		end++
	}
	colon := skip(text, end, func(b byte) bool { return isKeyChar(b) || oneOf(b, ".@") })
	if at(text, start-1) != ' ' || at(text, colon) != ':' {
		return span{}
	}
	before := text[max(0, start-reach):start]
	if !bytes.Contains(before[bytes.LastIndexByte(before, '\n')+1:], []byte("curl ")) {
		return span{}
	}
	return word(text, colon+1)
}

// mysqlFlag finds -pPASSWORD among the first arguments of a MySQL client.
func mysqlFlag(text []byte, start, end int) span {
	if !startsWord(text, start) {
		return span{}
	}
	value, ok := shortFlag(" -p").after(text, skip(text, end, isLower))
	if !ok || at(text, value) == ' ' {
		return span{}
	}
	return nextWord(text, start, value)
}

func nextWord(text []byte, _, end int) span {
	end = skip(text, end, isBlank)
	if isQuote(at(text, end)) {
		return quotedPassword(text, end)
	}
	return word(text, end)
}

// word takes the word at start for a password, unless it only stands for one.
func word(text []byte, start int) span {
	value := text[start:skip(text, start, func(b byte) bool { return b > ' ' && !isQuote(b) })]
	if !usable(value) {
		return span{}
	}
	return span{start, start + len(value)}
}

func sqlPassword(text []byte, _, end int) span {
	if at(text, end) != '\'' {
		return span{}
	}
	return quotedPassword(text, end)
}

func quotedPassword(text []byte, start int) span {
	v, ok := readValue(text, start)
	if !ok || !v.quoted || !usable(v.text) {
		return span{}
	}
	return v.span
}

// usable reports whether what stands in a password's place can be one.
func usable(value []byte) bool {
	return len(value) >= minValue && !placeholder(value) && !standIn(value)
}
