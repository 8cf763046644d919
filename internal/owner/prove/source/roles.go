package source

import (
	"regexp"
	"strings"
)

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
	if f.Language == Data {
		return
	}
	for i := 0; i < len(f.Lines); i++ {
		l := f.Lines[i]
		if inlineTest.MatchString(l.Trimmed()) {
			i = f.markTest(l) - 1
			continue
		}
		if role := f.roleOf(l); role != Logic {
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
	onlyPrints := isOutput && isAlone && !hasElse
	if !onlyPrints || !guard.MatchString(above.Trimmed()) {
		return
	}
	above.Role = role
	if below.Parent == above {
		below.Role = role
	}
}

func (f File) roleOf(l *Line) Role {
	switch code := l.Trimmed(); {
	case imports[f.Language].MatchString(code):
		return Import
	case logCall.MatchString(inlineGuard.ReplaceAllString(code, "")):
		return Log
	case printCall.MatchString(inlineGuard.ReplaceAllString(code, "")):
		return Print
	case noEffectLine.MatchString(code) && (l.Indent() == 0 || code[0] == '#'):
		return NoEffect
	case f.Language == JavaScript && (typeOnly.MatchString(code) || f.listsExports(l)):
		return NoEffect
	}
	return Logic
}

// listsExports reports whether the statement on l only hands out names that are declared elsewhere.
func (f File) listsExports(l *Line) bool {
	if l.Indent() > 0 || !strings.Contains(l.Code, "export") {
		return false
	}
	var text strings.Builder
	for _, line := range f.Statement(l) {
		text.WriteString(line.Trimmed())
	}
	return exportList.MatchString(text.String())
}

// markTest marks the item that starts at first, with the attributes and doc
// comments above it, and returns the number of its last line.
func (f File) markTest(first *Line) int {
	for i := first.Number - 2; i >= 0 && decoration.MatchString(f.Lines[i].Text); i-- {
		f.Lines[i].Test = true
	}
	outer := first.depth - first.Balance()
	for _, l := range f.Lines[first.Number-1:] {
		l.Test = true
		if l.depth <= outer && strings.ContainsAny(l.Code[max(0, len(l.Code)-1):], "};,") {
			return l.Number
		}
	}
	return len(f.Lines)
}
