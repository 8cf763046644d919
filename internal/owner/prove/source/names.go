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
	if strings.ContainsRune(l.Code, Quote) {
		return names(l.Code + " " + strings.Join(hole.FindAllString(l.Bare, -1), " "))
	}
	return names(l.Code)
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
	return l.Code != "" && (l.Indent() > 0 || l.Within == 0) && !strings.ContainsAny(l.Trimmed()[:1], `")]{`) && l.Trimmed() != "where"
}

// BlockEnd returns the number of the last line of what header starts.
func (f File) BlockEnd(header *Line) int {
	statement := f.Statement(header)
	end := statement[len(statement)-1].Number
	for _, l := range f.Lines[end:] {
		closesOuter := l.Code != "" && l.balance < 0 && l.Indent() < header.Indent()
		if closesOuter || l.startsBlock() && l.Indent() <= header.Indent() {
			break
		}
		end = l.Number
	}
	return end
}

var qualifier = regexp.MustCompile(`(?:^|[^\w.]|\.\.\.)\w+\.`)

// Qualifiers returns the words that may be imported names, in those of lines that are no imports.
func (f File) Qualifiers(lines []*Line) map[string]bool {
	found := map[string]bool{}
	for _, l := range lines {
		words := l.Words()
		if f.Language == Go {
			words = names(strings.Join(qualifier.FindAllString(l.Code, -1), " "))
		}
		for _, name := range words {
			found[name] = found[name] || l.Role != Import
		}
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
func (f File) Uses(name string) bool {
	alone := regexp.MustCompile(`(?:^|[^\pL\pN_$.])` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `(?:$|[^\pL\pN_$])`)
	return slices.ContainsFunc(f.Lines, func(l *Line) bool {
		return l.Role != Import && strings.Contains(l.Code, name) && alone.MatchString(l.Code)
	})
}

var (
	imports = map[Language]*regexp.Regexp{
		Go: regexp.MustCompile(`^import\b`),
		JavaScript: regexp.MustCompile(`^import\b[^(.]|^export\s+(?:type\s+)?(?:\*|\{.*\}\s*from\b)` +
			`|^(?:const|let|var)\s[^=]*=\s*require\("+\)(?:\.\w+)?;?$`),
		Python: regexp.MustCompile(`^import\s|^from\s+\S+\s+import\b`),
		Rust:   regexp.MustCompile(`^(?:pub(?:\(.*\))?\s+)?(?:use\s|mod\s+\w+;|extern\s+crate\s)`),
		Other:  regexp.MustCompile(`^(?:import\s|#\s*include\b|using\s+[\w.]+;|require(?:_relative)?\s)`),
	}
	logCall = regexp.MustCompile(`^(?:\w+(?:\(\))?\.)*(?i:_*(?:s?log|logging|logrus|[kg]log|zap|\w*logger))` +
		`(?:\(\))?(?:\.\w+\([^()]*\))*\.(?i:print|debug|info|warn|error|trace|exception|critical|log|msg)\w*\(` +
		`|^(?:\w+\.)*(?:log|[dD]ebug|[iI]nfo|[wW]arn|[tT]race)f\(|^(?:this|self)\._?(?:log|debug)\(` +
		`|^console\.(?:debug|trace)\(|^debug\(|^(?:log::|tracing::)?(?:trace|debug|info|warn|error)!`)
	printCall = regexp.MustCompile(`^(?:console\.\w+|print|fmt\.Print\w*|System\.(?:out|err)\.print\w*` +
		`|warnings\.warn)\(` +
		`|^(?:e?print(?:ln)?|dbg)!|^fmt\.Fprint\w*\(os\.Std`)
	noEffectLine = regexp.MustCompile(`^(?:export\s+)?(?:pub\s+)?(?:(?:const|var|let` +
		`|static)\s+)?(?i:_*version(?:_info)?_*)\b[^=(]*= *["(]` +
		`|^__(?:all|author|copyright)__\b|^#!?\[(?:allow|warn|deny|forbid|doc|inline|must_use|cold|deprecated)\b` +
		`|^package \w+$` +
		`|^if (?:\w+\.)?TYPE_CHECKING:$|^\w+ = (?:\w+\.)?(?:TypeVar|ParamSpec)\(`)
	exportList  = regexp.MustCompile(`^(?:module\.exports *=|export) *\{[\w$, ]*\};?$`)
	guard       = regexp.MustCompile(`^if\b[^;]*[{:)]$`)
	inlineGuard = regexp.MustCompile(`^if *\((?:[^()]|\([^()]*\))*\) *`)
	typeOnly    = regexp.MustCompile(`^(?:export\s+)?(?:declare\s|interface\s+\w|type\s+\w+\s*[<=])` +
		`|^(?:import|export)\s+type\b`)

	decoration = regexp.MustCompile(`^\s*(?:#\[|///)`)
	inlineTest = regexp.MustCompile(`^#\[(?:cfg\((?:all\()?test\b|(?:\w+::)*(?:test|bench|rstest)\b)` +
		`|^if\s*\(import\.meta\.vitest\)|^test "+ \{$`)
)

func (f File) markRoles() {
	for i := 0; i < len(f.Lines) && f.Language != Data; i++ {
		l := f.Lines[i]
		if inlineTest.MatchString(l.Trimmed()) {
			i = f.markTest(l) - 1
		} else if role := f.roleOf(l); role != Logic {
			statement := f.Statement(l)
			for _, line := range statement {
				line.Role = role
			}
			i += len(statement) - 1
			f.markGuard(statement)
		}
	}
}

// markGuard gives an if that holds nothing but one statement of output the role of that statement.
func (f File) markGuard(statement []*Line) {
	role, above, below := statement[0].Role, f.Before(statement[0]), f.After(statement[len(statement)-1])
	isOutput := role == Log || role == Print
	isAlone := above.Indent() < statement[0].Indent() && below.Indent() <= above.Indent()
	hasElse := strings.HasPrefix(strings.TrimLeft(below.Trimmed(), "} "), "el")
	if isOutput && isAlone && !hasElse && guard.MatchString(above.Trimmed()) {
		if above.Role = role; below.Parent == above {
			below.Role = role
		}
	}
}

func (f File) roleOf(l *Line) Role {
	// Such a statement only hands out names that are declared elsewhere.
	listsExports := l.Indent() == 0 && strings.Contains(l.Code, "export") && exportList.MatchString(f.Normalized(f.Statement(l)))
	switch code := l.Trimmed(); {
	case imports[f.Language].MatchString(code):
		return Import
	case logCall.MatchString(inlineGuard.ReplaceAllString(code, "")):
		return Log
	case printCall.MatchString(inlineGuard.ReplaceAllString(code, "")):
		return Print
	case noEffectLine.MatchString(code) && (l.Indent() == 0 || code[0] == '#'),
		f.Language == JavaScript && (typeOnly.MatchString(code) || listsExports):
		return NoEffect
	}
	return Logic
}

// markTest marks the item that starts at first, with the attributes and doc
// comments above it, and returns the number of its last line.
func (f File) markTest(first *Line) int {
	for i := first.Number - 2; i >= 0 && decoration.MatchString(f.Lines[i].Text); i-- {
		f.Lines[i].Test = true
	}
	outer := first.depth - first.balance
	for _, l := range f.Lines[first.Number-1:] {
		l.Test = true
		if l.depth <= outer && strings.ContainsAny(l.Code[max(0, len(l.Code)-1):], "};,") {
			return l.Number
		}
	}
	return len(f.Lines)
}
