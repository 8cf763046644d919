package secret

import (
	"path"
	"strings"
)

// The shortest values that are taken for a credential. The less else speaks
// for one, the longer it must be.
const (
	minValue      = 4
	minUnquoted   = 6
	minPlainKey   = 8
	minPlainToken = 20
	minOpaque     = 24
)

// A form is one way to give a value to a name. Its expression starts where the
// name ends, and its group is the value.
type form struct {
	// starts are the characters that can follow the name.
	starts string
	expr   lazyRegexp
	// judge returns the part of value that is a credential, or "". rest follows value.
	judge func(n name, value, rest string) string
}

// assignments finds the credentials that are given to a telling name.
type assignments struct {
	forms []form
	// Expressions for a value.
	code, dotted lazyRegexp
	// Expressions for the text before a name.
	startsLine, setter lazyRegexp
}

func newAssignments() *assignments {
	const (
		closed   = `(?:\\?["'` + "`" + `]\]?|\])?` // the end of a name in quotes or brackets
		operator = `[ \t]*(?:=>|:=|::=|\?=|\?\?=|\|\|=|[:=])[ \t]*`
		fallback = `\)?[ \t]*(?:\|\||\?\?|\?:|or |\.orElse\(|\.unwrap_or\(|\.unwrap_or_else\(\|_\|)[ \t]*`
		typed    = `(?:: ?[\w&?\[\].<>'| ]{1,32}|\[\d*\]| (?i:(?:as )?(?:string|text|n?varchar[(\d)]*))) :?= *`
		field    = `[\s,"]+(?i:value)"?[:=][ \t]*` // Kubernetes, ECS and .NET give the name and the value as two fields
		quoted   = `(?:\\"([^"\n]+?)\\"|[bru]?(?:"((?:[^"\\\n]|\\.)+)(?:"|$)|'((?:[^'\\\n]|\\.)+)'|` + "`([^`\n]+)`))"
		word     = "([^\\s\"'`\\\\;]+)"
	)
	a := &assignments{
		code:       lazy(`^(?:[*&!@+-]*[A-Za-z_]\w*(?:\.[A-Za-z_]|::|->|:$|\?$|[?!][.(]|[(\[{<](?:$|\D|.*[)\]}>]))|[*&!@+-]+[A-Za-z_]+(?:8|16|32|64)?$|[(\[{]+[^\d]*$|0[xX][\da-fA-F]{1,16}[UL]*$)`),
		dotted:     lazy(`^[\w.!@#$%^*+-]+$`),
		startsLine: lazy(`(?:^|[\r\n]|\d:|(?:^|[^\da-f])\d+)[ \t+-]*$`),
		setter:     lazy(`(?i)(?:\b(?:set|put|define|env|putenv|set_var|setdefault|setproperty|setitem|putstring|setenvironmentvariable)|setenv|header)\([\s\\]*["']$`),
	}
	const punctuation = "\\\"'`]):=?| \t"
	for _, f := range [...]struct {
		starts, expr string
		judge        func(n name, value, rest string) string
	}{
		// Values that are certainly data.
		{punctuation + "[", `(?:` + closed + `(?:` + operator + `(?:[\w.]+` + fallback + `)?|` + fallback + `| *<- *)|` + typed + `)` + quoted, literal},
		{"\" \r\n", field + `(?:` + quoted + `|` + word + `)`, literal},
		{">", `>([^\s<"']+)(?:<|\s*$|[\r\n])`, literal},
		{`]:"`, `[\w:"\\]*\](?: => ([^\s"']+)(?:[\r\n]|$)|=>\s*string\(\d+\) "([^"\n]+)")`, literal}, // PHP's dumps
		{":", `:[-=]([^\s"'}]+)\}`, literal},                                                         // the shell's default for a variable
		{" \t", `[ \t]+[│|][ \t]+([^\s"']{16,})[ \t]+[│|]`, literal},                                 // a row of a table
		{`\"'`, `\\?["'],\s*` + quoted, a.argument},
		// Values that may be code or prose.
		{`\"']= ?`, closed + `(?: ?\?= ?|=)([^\s"'=>\\;][^\s"'\\;]*)`, a.tight},
		{punctuation, closed + `(?:[ \t]*(?:=>|:=|::=)[ \t]*|[ \t]*:[ \t]*|=[ \t]+|[ \t]+=[ \t]*)` + word, a.spaced},
		{" \t", `[ \t]+(?:` + quoted + `|` + word + `)`, a.blank},
	} {
		a.forms = append(a.forms, form{f.starts, lazy(`^(?:` + f.expr + `)`), f.judge})
	}
	return a
}

// find lets the first form that fits decide.
func (a *assignments) find(before, after string) (found span, searched bool) {
	n, rest := readName(before, after)
	if n.strength == none || rest == "" || !n.mayPrecede(rest) {
		return span{}, false
	}
	for _, f := range a.forms {
		if !strings.Contains(f.starts, rest[:1]) {
			continue
		}
		searched = true
		if groups := f.expr().FindStringSubmatchIndex(rest); groups != nil {
			value := span{}.with(groups, len(after)-len(rest))
			credential := f.judge(n, after[value.start:value.end], after[value.end:])
			return span{value.start, value.start + len(credential)}, true
		}
	}
	return span{}, searched
}

// mayPrecede spares the expressions most of what code, prose and search results say about keys and tokens.
func (n name) mayPrecede(rest string) bool {
	number := trimStart(rest[1:], isDigit)
	lineNumber := rest[0] == ':' && len(number) < len(rest)-1 && at(number, 0) == ':'
	account := rest[0] == ':' && n.keyword == "passwd" && containsAny(rest[:min(len(rest), 36)], ":x:", ":*:")
	resource := rest[0] == ':' && n.text == "secret" && strings.HasSuffix(n.before, ":") // in an AWS resource's name
	if lineNumber || account || resource {
		return false
	}
	if n.strength == faint {
		return longestRun(rest[:min(len(rest), 64)], isKeyChar) >= minRandom
	}
	return n.strength > weak || some(rest[:min(len(rest), 48)], isDigit) || longestRun(rest, isAlnum) >= minRandom
}

func keep(value string, credential bool) string {
	if credential {
		return value
	}
	return ""
}

// excluded reports whether a value is no credential, wherever it stands.
func excluded(n name, value string) bool {
	return len(value) < minValue || placeholder(value) || reference(value) || namesResource(n, value)
}

// literal judges a value that is certainly data.
func literal(n name, value, _ string) string {
	// In "password=" + x + "&", the quotes enclose code.
	if excluded(n, value) || strings.ContainsAny(value[:1], " ,);") && !generated(value) || value[0] == '+' && strings.HasSuffix(value, "+") {
		return ""
	}
	anotherName := mentions(value) && all(value, isKeyChar) && !all(value, isLower) || isFormField(value)
	switch {
	case strings.Contains(value, " "):
		// A sentence about a password is far more common than one that is a password.
		expected := n.strength == password && (n.env || n.keyword == "passphrase")
		return keep(value, n.keyword == "psk" || expected && !mentions(value) && !some(value, isUpper))
	case n.strength <= weak:
		return keep(value, opaque(n, value))
	case random(value), mixed(value) && (n.strength == password || len(value) >= minUnquoted):
		return keep(value, !isStockWord(value))
	case n.strength == strong:
		return keep(value, len(value) >= minPlainKey && all(value, isAlnum) && !isStockWord(value) && !anotherName)
	}
	return keep(value, !isStockWord(value) && !anotherName)
}

// machineMade reports whether a value is so long and random that it needs little else to speak for it.
func machineMade(value string) bool {
	return len(value) >= minOpaque && random(value) && bothCases(value) && mixed(value) && longestRun(value, isLower) < minRandom
}

// opaque judges the value of a name that says little, as a parser's "token" does.
func opaque(n name, value string) bool {
	if random(value) && all(value, func(b byte) bool { return isKeyChar(b) || strings.IndexByte("+/=.~:|%", b) >= 0 }) {
		return n.strength == weak || machineMade(value)
	}
	if n.keyword != "token" || len(value) < minUnquoted || !all(value, isAlnum) || isStockWord(value) {
		return false
	}
	numbered := all(value[:3], isLetter) && trailingDigits(value) >= 3 // as in abc123
	return numbered || len(value) >= minPlainToken && !some(value, isUpper) && !mentions(value)
}

// argument judges a quoted value that follows a quoted name and a comma. A list of
// names looks the same, so the less the place says, the more the value must show.
func (a *assignments) argument(n name, value, rest string) string {
	switch {
	case literal(n, value, rest) == "" || strings.Contains(value, " "):
		return ""
	case mixed(value) && (generated(value) || random(value) && !mentions(value)):
		return value
	case n.flag:
		return keep(value, value[0] != '-' && (n.strength == password || mixed(value)))
	}
	first := strings.HasSuffix(strings.TrimRight(n.before, "\"'\\ \n"), "(")
	chosen := first && len(value) >= minUnquoted && mixed(value) && !variable(value) && !isSlug(value)
	return keep(value, chosen || a.setter().MatchString(n.before))
}

// A bare is a value with no quotes, which may be a variable, a type or a word of a sentence.
type bare struct {
	text string
	// inList is set for one of a call's arguments or a struct's fields.
	inList, endsLine bool
}

func readBare(n name, value, rest string) bare {
	if end := strings.IndexAny(value, "&,<"); end >= 0 && (n.inQuery() || !n.takesAnyCharacter() || value[end] != '&') {
		value, rest = value[:end], value[end:]
	}
	if !strings.ContainsAny(value, "([{") {
		// A bracket that the value did not open belongs to what surrounds it.
		text := strings.TrimRight(value, ")]}.")
		value, rest = text, value[len(text):]+rest
	}
	next := at(strings.TrimLeft(rest, " \t;"), 0)
	return bare{value, strings.IndexByte(",)]}", at(rest, 0)) >= 0, next == 0 || next == '\r' || next == '\n' || next == '#'}
}

// settle decides what no operator changes. If it cannot, the value is a plain word or a number, or a mix.
func (a *assignments) settle(n name, v bare) (credential, settled bool) {
	switch {
	case excluded(n, v.text):
		return false, true
	case n.takesAnyCharacter() && generated(v.text) && (!v.inList || !mentions(v.text)):
		return true, true
	case a.code().MatchString(v.text) && !random(strings.Split(v.text, ".")[0]) && !machineMade(path.Ext(v.text)):
		return n.strength == password && a.dotted().MatchString(v.text) && endsInYear(v.text), true
	case n.strength <= weak:
		return opaque(n, v.text) && (!v.inList || !mentions(v.text)), true
	case random(v.text):
		return !v.inList || !mentions(v.text), true
	}
	return false, isStockWord(v.text) || variable(v.text)
}

// tight judges name=value, as in the environment, a flag, a query or a keyword argument.
func (a *assignments) tight(n name, value, rest string) string {
	v := readBare(n, value, rest)
	// In NAME=value and --name=value, a bare word is no variable.
	shell := (n.env || n.flag) && !v.inList && n.strength > weak && !excluded(n, v.text)
	if shell && a.dotted().MatchString(v.text) && !mentions(v.text) && !isStockWord(v.text) {
		return keep(v.text, n.strength == password || some(v.text, isLetter) || len(v.text) >= minPlainKey)
	}
	if credential, settled := a.settle(n, v); settled {
		return keep(v.text, credential || shell && n.env && v.text == "password")
	}
	switch {
	case shell:
		return keep(v.text, !n.flag || !all(v.text, isUpper)) // not --password=PASSWORD
	case len(v.text) < minUnquoted:
		return ""
	case mixed(v.text):
		return keep(v.text, n.strength == password || !v.inList)
	}
	return keep(v.text, n.strength == password && !v.inList && (!mentions(v.text) || v.text == "secret"))
}

// spaced judges name: value and name = value.
func (a *assignments) spaced(n name, value, rest string) string {
	v := readBare(n, value, rest)
	if credential, settled := a.settle(n, v); settled || len(v.text) < minUnquoted {
		return keep(v.text, credential)
	}
	if mixed(v.text) {
		term := n.strength == strong && !v.endsLine && strings.Contains(v.text, "-") // such as SHA-256
		return keep(v.text, !term && (!v.inList || n.strength == password && strings.HasSuffix(value, "}")))
	}
	if n.strength != password || v.inList || !v.endsLine {
		return ""
	}
	// A plain word is a password only on a line of its own in a file of settings.
	setting := n.colon && !strings.HasPrefix(rest, ";") && a.startsLine().MatchString(n.before) && !some(v.text, isUpper) && !strings.Contains(v.text, "_")
	return keep(v.text, setting || all(v.text, isDigit) || !all(v.text, isKeyChar) && some(v.text, isLetter))
}

// blank judges a value that only a space joins to its name. After a flag that is
// usual. Elsewhere it may be .netrc, SQL or a Dockerfile, but most often it is prose.
func (a *assignments) blank(n name, value, rest string) string {
	quoted := strings.IndexByte(`"'\`, at(rest, 0)) >= 0
	if n.flag && quoted {
		return literal(n, value, rest)
	}
	v := readBare(n, value, strings.TrimLeft(rest, `"'`))
	if !n.flag && (!n.takesAnyCharacter() || !v.endsLine) {
		return ""
	}
	if credential, settled := a.settle(n, v); settled || len(v.text) < minUnquoted {
		return keep(v.text, credential)
	}
	chosen := mixed(v.text) && (n.flag || len(v.text) > minUnquoted && isAlnum(v.text[0]))
	return keep(v.text, !strings.Contains(v.text, " ") && (chosen || n.text == "--requirepass"))
}
