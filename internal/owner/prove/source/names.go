package source

import (
	"regexp"
	"slices"
	"strings"
)

var (
	word = regexp.MustCompile(`[\p{L}_$][\p{L}\p{N}_$]*`)
	hole = regexp.MustCompile(`\{[^{}]*\}`)

	modifiers = `^(?:(?:export|default|pub(?:\([^)]*\))?|async|unsafe|extern|abstract|declare|static|public` +
		`|private|protected|"+)\s+)*`
	function = regexp.MustCompile(modifiers + `(?:const\s+)?(?:func\s+(?:\([^)]*\)\s*)?|function[\s*]+|def\s+` +
		`|fn\s+)([\w$]+)`)
	method   = regexp.MustCompile(modifiers + `(?:[gs]et\s+)?[*#]?([\w$]+)\s*(?:<.*>)?\(.*\)[^;=]*\{$`)
	typeName = regexp.MustCompile(modifiers + `(?:class|struct|enum|trait|interface|type|union|mod` +
		`|macro_rules!)\s+([\w$]+)`)
	variable = regexp.MustCompile(modifiers + `(?:const|let|var|static)\s+(?:mut\s+)?(\{[^}]*\}|\[[^\]]*\]` +
		`|\([^)]+\)|[\w$]+(?:, *\w+)*)`)
	parameter  = regexp.MustCompile(`[(,] *(?:mut |\.\.\.|\*+)?([\w$]+)`)
	patternKey = regexp.MustCompile(`[\w$]+ *:`)
	goShort    = regexp.MustCompile(`^(\w+(?:, *\w+)*) *:=`)
	assigned   = regexp.MustCompile(`^(?:self\.)?(\w+(?:, *\w+)*) *(?::[^=]+)?=[^=]`)
	memberOf   = regexp.MustCompile(`\b(?:struct|enum|interface)\b[^(){}]*\{$|^(?:const|var|type) \($`)
	member     = regexp.MustCompile(modifiers + `(\w+)`)

	importPath = regexp.MustCompile(`"[^"]*"|'[^']*'`)
	importFrom = regexp.MustCompile(`^\s*from\s+\S+|\w+\s*::|[\w*]+\s+as\b|\.\w+`)
	goVersion  = regexp.MustCompile(`[/.]v\d+$|[-.]go$`)

	keywords = strings.Fields(`_ as catch const crate else extern export for from function if import let mod mut pub
		require return self super switch type use var while with`)
)

// Words returns the names that a line mentions, those in a string's {holes} too.
func (l *Line) Words() []string {
	text := l.Code
	if strings.ContainsRune(l.Code, Quote) {
		text += " " + strings.Join(hole.FindAllString(l.Bare, -1), " ")
	}
	return names(text)
}

func names(text string) []string {
	return slices.DeleteFunc(word.FindAllString(text, -1), func(w string) bool { return slices.Contains(keywords, w) })
}

// Shape splits lines into the words of their code, and all that stands between those.
func Shape(lines []*Line) (shape string, words []string) {
	var b strings.Builder
	for _, l := range lines {
		end := 0
		for _, at := range word.FindAllStringIndex(l.Code, -1) {
			b.WriteString(l.Bare[end:at[0]] + "\x00")
			words, end = append(words, l.Code[at[0]:at[1]]), at[1]
		}
		b.WriteString(l.Bare[end:])
	}
	return b.String(), words
}

// Function returns the name of the function or method that l starts, or "".
func (f File) Function(l *Line) string {
	m := function.FindStringSubmatch(l.Trimmed())
	if m == nil && f.Language == JavaScript {
		m = method.FindStringSubmatch(l.Trimmed())
	}
	if m == nil || slices.Contains(keywords, m[1]) {
		return ""
	}
	return m[1]
}

// HasParameter reports whether name stands first among the words of one of the parameters on l.
func (l *Line) HasParameter(name string) bool {
	return slices.ContainsFunc(parameter.FindAllStringSubmatch(l.Code, -1), func(m []string) bool { return m[1] == name })
}

// Declares returns the names that l brings into being.
func (f File) Declares(l *Line) []string {
	if l.Role == Import {
		return f.imported(l)
	}
	if name := f.Function(l); name != "" {
		return []string{name}
	}
	patterns := []*regexp.Regexp{typeName, variable}
	switch {
	case f.Language == Data:
		return nil
	case l.Parent != nil && memberOf.MatchString(l.Parent.Code):
		patterns = []*regexp.Regexp{member}
	case f.Language == Go:
		patterns = append(patterns, goShort)
	case f.Language == Python && l.Within == 0:
		patterns = append(patterns, assigned)
	}
	for _, pattern := range patterns {
		if m := pattern.FindStringSubmatch(l.Trimmed()); m != nil {
			return names(patternKey.ReplaceAllString(m[1], ""))
		}
	}
	return nil
}

func (f File) imported(l *Line) []string {
	found := names(importFrom.ReplaceAllString(l.Code, " "))
	quoted := importPath.FindString(l.Bare)
	if f.Language != Go || quoted == "" {
		return found
	}
	if before, _, _ := strings.Cut(l.Code, string(Quote)); strings.TrimSpace(strings.TrimPrefix(before, "import")) != "" {
		return found // it has a name of its own, or _
	}
	// A Go package is nearly always named by the last word of its path.
	all := word.FindAllString(goVersion.ReplaceAllString(strings.Trim(quoted, `"`), ""), -1)
	return all[max(0, len(all)-1):]
}

// Enclosing returns the first line of the function that holds l, or nil.
func (f File) Enclosing(l *Line) *Line {
	indent := l.Indent()
	for i := l.Number - 2; i >= 0 && indent > 0; i-- {
		above := f.Lines[i]
		if !above.startsBlock() || above.Indent() >= indent {
			continue
		}
		if f.Function(above) != "" || strings.Contains(above.Code, "=>") && f.Language == JavaScript {
			return above
		}
		indent = above.Indent()
	}
	return nil
}

// startsBlock is false for lines whose indentation says nothing:
// blank ones, labels, and the rest of a string or a signature.
func (l *Line) startsBlock() bool {
	if l.Code == "" || l.Indent() == 0 && l.Within != 0 {
		return false
	}
	return !strings.ContainsAny(l.Trimmed()[:1], `")]{`) && l.Trimmed() != "where"
}

// BlockEnd returns the number of the last line of what header starts.
func (f File) BlockEnd(header *Line) int {
	statement := f.Statement(header)
	end := statement[len(statement)-1].Number
	for _, l := range f.Lines[end:] {
		closesOuter := l.Code != "" && l.Balance() < 0 && l.Indent() < header.Indent()
		if closesOuter || l.startsBlock() && l.Indent() <= header.Indent() {
			break
		}
		end = l.Number
	}
	return end
}

// Binds reports whether the import on l gives the file a name.
func (f File) Binds(l *Line) bool { return len(f.imported(l)) > 0 }

var qualifier = regexp.MustCompile(`(?:^|[^\w.]|\.\.\.)(\w+)\.`)

// Qualifiers returns the words of l that may be imported names.
func (f File) Qualifiers(l *Line) []string {
	if f.Language != Go {
		return l.Words()
	}
	var found []string
	for _, m := range qualifier.FindAllStringSubmatch(l.Code, -1) {
		found = append(found, m[1])
	}
	return found
}

// codeToken is a string, a name with its dots, a number or an operator.
var codeToken = regexp.MustCompile(`"+|[\p{L}\p{N}_$]+(?:(?:\.|::)[\p{L}\p{N}_$]+)*|:=|[-+*/%<>=!&|^?~]+`)

// Tokens splits lines into their tokens, and a layout: the brackets and commas, with a mark in each token's place.
func Tokens(lines []*Line) (tokens []string, layout string) {
	var b strings.Builder
	for _, l := range lines {
		for _, at := range codeToken.FindAllStringIndex(l.Code, -1) {
			tokens = append(tokens, l.Bare[at[0]:at[1]])
		}
		b.WriteString(codeToken.ReplaceAllString(l.Code, "_"))
	}
	return tokens, strings.NewReplacer(" ", "", "\t", "", ";", "").Replace(b.String())
}

// IsName reports whether a token names something, and is no keyword, operator or literal.
func IsName(token string) bool {
	found := names(token)
	return len(found) > 0 && strings.HasPrefix(token, found[0]) && !slices.Contains(plainWords, token)
}

var plainWords = strings.Fields(`and or not in is elif def func fn new true false True False nil null undefined None`)

var raising = regexp.MustCompile(`\b(?:throw|raise)\b` +
	`|(?:Error|Errorf|Exception|errors\.New|\bErr|panic!?|bail!|anyhow!|\.expect)\(`)

// Raises reports whether l is part of a statement that makes an error.
func (l *Line) Raises() bool {
	return raising.MatchString(l.Code) || l.Within == '(' && l.Parent.Raises()
}

// Uses reports whether the file's code, apart from its imports, has name on its own or before a dot.
func (f File) Uses(name string) bool { return f.used != nil && f.used()[name] }

func (f File) namesUsed() map[string]bool {
	used := map[string]bool{}
	for _, l := range f.Lines {
		for _, at := range codeToken.FindAllStringIndex(l.Code, -1) {
			if l.Role != Import && !strings.HasSuffix(l.Code[:at[0]], ".") {
				name, _, _ := strings.Cut(l.Code[at[0]:at[1]], ".")
				used[name] = true
			}
		}
	}
	return used
}
