package secret

// A link is what joins a name to its value.
type link int

const (
	unlinked link = iota
	tight         // name=value: the environment, flags, queries, keyword arguments
	spaced        // name = value, name := value, name => value
	colon         // name: value
	blank         // --name value
	element       // <name>value</name>, or a name followed by its value field
	argument      // set("name", "value")
)

// readLink reads what follows a name, and returns where the value starts.
func readLink(text []byte, end int) (link, int) {
	if start, ok := dumped(text, end); ok {
		return element, start
	}
	i := end
	if at(text, i) == '\\' {
		i++
	}
	if isQuote(at(text, i)) {
		i++
	} else {
		i = end
	}
	if at(text, i) == ']' && (i > end || has(text, i, "] = ")) {
		i++
	}
	if start, ok := fallback(text, i); ok {
		return spaced, start
	}
	if start, ok := valueField(text, i); ok {
		return element, start
	}
	sign := skip(text, i, isBlank)
	if i > end && at(text, sign) == ',' {
		return argument, skip(text, sign+1, func(b byte) bool { return b <= ' ' })
	}
	if start, ok := declared(text, sign); ok && i == end {
		return spaced, start
	}
	return readSign(text, end, i, sign)
}

// readSign reads the sign, if there is one. The name ends at end, and its quotes at i.
func readSign(text []byte, end, i, sign int) (link, int) {
	after := func(width int) int { return skip(text, sign+width, isBlank) }
	switch first, second := at(text, sign), at(text, sign+1); {
	case first == ':' && second == '=', first == '=' && second == '>':
		return spaced, after(2)
	case first == '?' && second == '=':
		return tight, after(2) // as in the environment, a word in a Makefile is no variable
	case first == second && oneOf(first, ":|?") && at(text, sign+2) == '=':
		return spaced, after(3)
	case first == '<' && second == '-' && isQuote(at(text, after(2))):
		return spaced, after(2)
	case first == second && (first == '=' || first == ':'):
		return unlinked, 0
	case first == '=' && sign == i:
		if isBlank(second) {
			return spaced, after(1)
		}
		return tight, sign + 1
	case first == '=':
		return spaced, after(1)
	case first == ':':
		return colon, annotated(text, after(1))
	case first == '>' && sign == end:
		return element, sign + 1
	case sign > end && i == end:
		return blank, sign
	}
	return unlinked, 0
}

// dumped reads PHP's listings, in which a value is data with quotes or without:
// [password] => x, [password:protected] => x and ["password"]=> string(1) "x".
func dumped(text []byte, end int) (int, bool) {
	const longestClass = 80
	if !oneOf(at(text, end), `]:"`) {
		return 0, false
	}
	i := skipAtMost(text, end, longestClass, func(b byte) bool { return isWordChar(b) || oneOf(b, `:"\`) })
	if has(text, i, "] => ") && text[i-1] != '"' {
		return i + len("] => "), true
	}
	if !has(text, i, "]=>") {
		return 0, false
	}
	kind := skip(text, i+len("]=>"), func(b byte) bool { return b <= ' ' })
	size := skip(text, kind+len("string("), isDigit)
	return size + len(") "), has(text, kind, "string(") && has(text, size, `) "`)
}

// fallback returns the start of the quoted value that code takes where what
// ends at i is unset, as in env.PASSWORD || "x" and getenv("PASSWORD") ?: "x".
func fallback(text []byte, i int) (int, bool) {
	if at(text, i) == ')' {
		i++
	}
	i = skip(text, i, isBlank)
	if !oneOf(at(text, i), "|?o.") {
		return 0, false
	}
	for _, sign := range [...]string{"||", "??", "?:", "or ", ".orElse(", ".unwrap_or(", ".unwrap_or_else(|_|"} {
		if has(text, i, sign) {
			start := skip(text, i+len(sign), isBlank)
			return start, isQuote(at(text, start)) || has(text, start, `\"`)
		}
	}
	return 0, false
}

// annotated passes over the type in `password: str = "..."`.
func annotated(text []byte, start int) int {
	const longestType = 24
	from := start
	if has(text, from, "&'static ") {
		from += len("&'static ")
	}
	end := skipAtMost(text, from, longestType, func(b byte) bool { return isLetter(b) || oneOf(b, "&?[].<>") })
	if has(text, end, " | None") {
		end += len(" | None")
	}
	if value, ok := initialised(text, end); ok && end > from {
		return value
	}
	return start
}

// declared passes over the type in `password string = "..."`, `password[] = "..."`
// and `password As String = "..."`. Any other word there is likely to be prose.
func declared(text []byte, i int) (int, bool) {
	if hasFold(text, i, "as ") {
		i += len("as ")
	}
	switch lower(at(text, i)) {
	case '[':
		size := skip(text, i+1, isDigit)
		value, ok := initialised(text, size+1)
		return value, ok && at(text, size) == ']'
	case 's', 't', 'v', 'n':
		for _, kind := range [...]string{"string", "text", "varchar", "nvarchar"} {
			if hasFold(text, i, kind) && isBlank(at(text, i-1)) {
				return initialised(text, skip(text, i+len(kind), among("(0123456789)")))
			}
		}
	}
	return 0, false
}

// initialised returns the start of the quoted value, if = or := and one follow i.
func initialised(text []byte, i int) (int, bool) {
	sign := skip(text, i, isBlank)
	if at(text, sign) == ':' {
		sign++
	}
	if sign == i || at(text, sign) != '=' {
		return 0, false
	}
	start := skip(text, sign+1, isBlank)
	return start, isQuote(at(text, start)) || has(text, start, `\"`)
}

// valueField reads the pairs of Kubernetes, ECS and .NET, where "value" follows
// the name as a field of its own.
func valueField(text []byte, end int) (int, bool) {
	i := skip(text, end, func(b byte) bool { return b <= ' ' || b == ',' || b == '"' })
	if i == end || !hasFold(text, i, "value") {
		return 0, false
	}
	i += len("value")
	if at(text, i) == '"' {
		i++
	}
	return skip(text, i+1, isBlank), at(text, i) == ':' || at(text, i) == '='
}
