package source

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	lastComma = regexp.MustCompile(`,([)\]{}]|$)`)
	// pythonLastComma spares (x,), which is not (x).
	pythonLastComma = regexp.MustCompile(`(,[^,()]*|\w\([^,()]*),(\))|,([\]}])`)
	// pythonOperator matches the end of code after which a bracket is no call.
	pythonOperator = regexp.MustCompile(`\b(?:in|return|yield|else|and|or|not|is)\s*$`)
	// endsEarly matches the JavaScript lines whose end is no layout: it cuts a return or a head off from what follows.
	endsEarly = regexp.MustCompile(`^(?:return;?|(?:if|for|while) *\((?:[^()]|\([^()]*\))*\) *;)$`)
)

// Normalized returns lines without all that a formatter may change. Two runs of
// lines with the same result do the same.
func (f File) Normalized(lines []*Line) string {
	var b []byte
	twoKindsOfQuote := f.Language == Python || f.Language == JavaScript
	for _, l := range lines {
		if l.Blank() {
			continue
		}
		above := f.Before(l).Code
		if (f.Language == Python || f.Language == Data) && l.Within == 0 && !strings.HasSuffix(above, `\`) {
			b = append(b, "\n"+l.Code[:l.Indent()]...)
		}
		for i, c := range []byte(l.Code) {
			switch {
			case c == ' ', c == '\t', c == ';' && f.Language == JavaScript:
			case c == '(' && f.Language == Python && pythonOperator.MatchString(cmp.Or(strings.TrimSpace(l.Code[max(0, i-16):i]), above)):
				b = append(b, " ("...)
			case l.Bare[i] == '\'' && twoKindsOfQuote && (i == 0 || !strings.HasPrefix(l.Code[i-1:], `"""`)):
				b = append(b, '"')
			default:
				b = append(b, l.Bare[i])
			}
		}
		if l.quoted || f.Language == JavaScript && endsEarly.MatchString(l.Trimmed()) {
			b = append(b, '\n')
		}
	}
	if f.Language == Python {
		return pythonLastComma.ReplaceAllString(string(b), "$1$2$3")
	}
	return lastComma.ReplaceAllString(string(b), "$1")
}

// spelling is one way to write something, and another that does the same.
type spelling struct {
	pattern *regexp.Regexp // its first group is replaced
	with    string
}

func spelt(pattern, with string) spelling { return spelling{regexp.MustCompile(pattern), with} }

// upgrades lead from an older spelling to a newer. They hold one way only: const to let may well be a fix.
// So may var to let, a loop to yield from, and % to an f-string, which is why those are not here.
var upgrades = map[Language][]spelling{
	Go: {
		spelt(`\b(interface\{\})`, "any"),
		spelt(`\b(ioutil)\.(?:Read|Write)File\b`, "os"),
		spelt(`\b(ioutil)\.(?:ReadAll|Discard|NopCloser)\b`, "io"),
		spelt(`\b(ioutil\.TempDir)\b`, "os.MkdirTemp"),
		spelt(`\b(ioutil\.TempFile)\b`, "os.CreateTemp"),
		spelt(`\b(bytes\.Buffer)\b`, "strings.Builder"),
		spelt(`\breflect\.(Ptr)(?:To)?\b`, "Pointer"),
	},
	JavaScript: {spelt(`\b(let) `, "const"), spelt(`^(var) `, "const")},
	Python:     {spelt(`^\s*class \w+(\((?:object)?\)):`, "")},
	Rust:       {spelt(`\b(?:const|static) \w+: &('static )`, ""), spelt(`\b(std::)[iuf](?:\d+|size)::[A-Z]`, "")},
}

// Equivalent reports whether lines say what the lines was of the file old said,
// but for layout, type annotations and newer spellings.
func (f File) Equivalent(lines []*Line, old File, was []*Line) bool {
	now := f.meaning(lines, nil)
	return now == old.meaning(was, nil) || now == old.meaning(was, upgrades[old.Language])
}

func (f File) meaning(lines []*Line, spellings []spelling) string {
	plain := make([]*Line, len(lines))
	for i, l := range lines {
		line := *l
		for _, at := range slices.Backward(f.annotations(l)) {
			line.splice(at[0], at[1], "")
		}
		for _, s := range spellings {
			for _, at := range slices.Backward(s.pattern.FindAllStringSubmatchIndex(line.Code, -1)) {
				line.splice(at[2], at[3], s.with)
			}
		}
		plain[i] = &line
	}
	return f.Normalized(plain)
}

func (l *Line) splice(start, end int, text string) {
	l.Code, l.Bare = l.Code[:start]+text+l.Code[end:], l.Bare[:start]+text+l.Bare[end:]
}

var (
	typedVariable = map[Language]*regexp.Regexp{
		Python:     regexp.MustCompile(`^\s*(?:self\.)?\w+(: [^=:]+)= `),
		JavaScript: regexp.MustCompile(`^\s*(?:export )?(?:const|let|var) [\w$]+(: [^=;,]+(?:<[^=;]*>)? *)(?:= |;|$)`),
	}
	oneLineBlock   = regexp.MustCompile(`^(?:else|try|except|finally):`)
	typedParameter = regexp.MustCompile(`^\s*(?:\*{1,2}|\.\.\.)?[\w$]+(\??:)`)
	typedResult    = regexp.MustCompile(`^\)( *(?:->|:) *[^{}=]+?) *(?::|\{|=> *\{?)$`)
	arrowHead      = regexp.MustCompile(`^\s*(?:export )?const [\w$]+ = (?:async )?\(.*=> *\{?$`)
	plainDecorator = regexp.MustCompile(`^@(?:\w+\.)?(?:staticmethod|classmethod|(?:cached_)?property|setter` +
		`|abstractmethod|override|wraps|contextmanager)\b`)
)

// annotations returns where l has types that nothing reads when the program runs.
// Those of a class's fields and of a decorated function are not among them: a framework may act on them.
func (f File) annotations(l *Line) [][2]int {
	variable, typed := typedVariable[f.Language]
	switch {
	case !typed:
		return nil
	case f.Function(l) != "", arrowHead.MatchString(l.Code):
		if !f.decorated(l) {
			return f.signatureTypes(l.Code, strings.IndexByte(l.Code, '(')+1)
		}
	case l.Within == '(':
		if f.Function(l.Parent) != "" && !f.decorated(l.Parent) {
			return f.signatureTypes(l.Code, 0)
		}
	case f.Language == JavaScript, l.Within == 0 && (l.Indent() == 0 || f.inFunction(l)):
		if m := variable.FindStringSubmatchIndex(l.Code); m != nil && !oneLineBlock.MatchString(l.Trimmed()) {
			return [][2]int{{m[2], m[3]}}
		}
	}
	return nil
}

// inFunction reports whether l is in a function's own body, and not in a class's.
func (f File) inFunction(l *Line) bool {
	function, isClass := f.Enclosing(l), func(above *Line) bool { return strings.HasPrefix(above.Trimmed(), "class ") }
	return function != nil && !slices.ContainsFunc(f.Lines[function.Number:l.Number], isClass)
}

func (f File) decorated(header *Line) bool {
	for l := f.Before(header); ; l = f.Before(l) {
		for l.Within == '(' && l.Parent != header.Parent { // the end of a statement of several lines
			l = l.Parent
		}
		if isDecorator := strings.HasPrefix(l.Trimmed(), "@"); !isDecorator || !plainDecorator.MatchString(l.Trimmed()) {
			return isDecorator
		}
	}
}

// signatureTypes reads the parameters that start at the offset at, and the result after them.
func (f File) signatureTypes(code string, at int) (found [][2]int) {
	for at < len(code) {
		if m := typedParameter.FindStringSubmatchIndex(code[at:]); m != nil && !strings.Contains(code[:at], "lambda") {
			end := scanTo(code, at+m[3], ",=)", f.Language == JavaScript)
			found, at = append(found, [2]int{at + m[2], end}), end
		}
		at = scanTo(code, at, ",)", false)
		if m := typedResult.FindStringSubmatchIndex(code[at:]); m != nil {
			return append(found, [2]int{at + m[2], at + m[3]})
		}
		if at++; at <= len(code) && code[at-1] == ')' {
			break
		}
	}
	return found
}

// scanTo returns the offset of the first of stops outside brackets, or the end of code.
func scanTo(code string, at int, stops string, generics bool) int {
	for depth := 0; at < len(code); at++ {
		switch c := code[at]; {
		case strings.HasPrefix(code[at:], "=>"):
			at++
		case depth <= 0 && strings.IndexByte(stops, c) >= 0:
			return at
		case nesting(c) > 0, generics && c == '<':
			depth++
		case nesting(c) < 0, generics && c == '>':
			depth--
		}
	}
	return at
}
