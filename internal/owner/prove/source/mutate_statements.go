package source

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	action = regexp.MustCompile(`^(?:await |delete |del |\*)?[\w$.:]+(?:\[[^=]*\][\w.]*)*(?:!?\(.*\)\??;?$` +
		`| *(?:[-+*/|&]|\?\?|\|\|)?= *[^=]|\+\+|--)` +
		`|^(?:raise|throw) `)
	notAction = regexp.MustCompile(`^(?:if|for|while|switch|return|assert\w*|super|func|function|match|yield|_)\b` +
		`|(?i:close|unlock|lock|cancel|flush|done|wait|release|unref|cleartimeout)\(`)
	unfinished = regexp.MustCompile(`[-+*/%&|=,(\[.?\\<>]$`)
	carriesOn  = regexp.MustCompile(`^[-+.?:&|]`)
)

// drops takes out a call or an assignment. It is kept behind a false condition, so that its names stay in use.
func drops(s site) []Mutant {
	if !s.isDroppable() {
		return nil
	}
	statement := s.Text[s.Indent():len(s.Code)]
	guarded := map[Language]string{
		Go: "if false { " + statement + " }", Rust: "if false { " + statement + " }",
		JavaScript: "if (false) { " + statement + " }", Python: "pass", Other: ";",
	}[s.Language]
	m := s.replace(s.Indent(), len(s.Code), guarded, NoteDropped)
	m.Shown = ""
	return []Mutant{m}
}

func (s site) isDroppable() bool {
	code := s.Trimmed()
	if !s.isStatement() || !action.MatchString(code) || notAction.MatchString(code) {
		return false
	}
	if s.steps() || tuning.MatchString(code) || s.Indent() == 0 {
		return false
	}
	switch s.Language {
	case Rust, Other:
		return strings.HasSuffix(code, ";")
	case Python: // a name's first assignment declares it, and dropping that proves nothing
		return !s.firstAssignment()
	}
	return s.Enclosing(s.Line) != nil || s.Language == JavaScript
}

func (s site) firstAssignment() bool {
	names, function := s.Declares(s.Line), s.Enclosing(s.Line)
	if len(names) == 0 || strings.HasPrefix(s.Trimmed(), "self.") {
		return false
	}
	return function == nil || !slices.ContainsFunc(s.Lines[function.Number-1:s.Number-1], func(l *Line) bool {
		return slices.Contains(l.Words(), names[0])
	})
}

// isStatement reports whether the line holds a whole statement.
func (s site) isStatement() bool {
	ends := func(l *Line) bool { return step.MatchString(l.Code) || !unfinished.MatchString(l.Code) }
	standsAlone := ends(s.Before(s.Line)) && ends(s.Line) && len(s.Statement(s.Line)) == 1
	return s.inBlock() && standsAlone && !carriesOn.MatchString(s.After(s.Line).Trimmed())
}

func (s site) inBlock() bool { return s.Within == 0 || s.Within == '{' && s.Language != Python }

var (
	returned = regexp.MustCompile(`^\s*return (.+?);?$`)
	nothing  = regexp.MustCompile(`^(?:nil|null|undefined|void \w+|None|NotImplemented|""|-?[01]|false|\[\]|\w+::new\(\)` +
		`|[\w.]+\{\})$`)
	emptyLiteral = regexp.MustCompile(`([\w.]+)\{\}`)
	goNilable    = regexp.MustCompile(`^(?:\*|\[\]|map\[|error$|any$)`)
	goZero       = map[string]string{"int": "0", "uint": "0", "float": "0", "byte": "0", "rune": "0", "string": `""`, "bool": "false"}
	goResult     = regexp.MustCompile(`\) (?:\(((?:[\w.*\[\]]+, )*[\w.*\[\]]+)\)|([\w.*\[\]]+)) \{$`)
)

// returns makes a function give back nothing in place of its result.
func returns(s site) []Mutant {
	if s.Language == Rust {
		return rustResult(s)
	}
	m := returned.FindStringSubmatchIndex(s.Code)
	if m == nil || !s.inBlock() || s.returnsNothing(s.Code[m[2]:m[3]]) {
		return nil
	}
	zeros, early := "", "return %s; "
	switch s.Language {
	case Python:
		zeros = "None"
	case JavaScript:
		zeros, early = "undefined", "if (Date.now()) return %s; else "
	case Go:
		zeros, early = s.goZeros(), "if true { return %s }; "
	}
	if zeros == "" || zeros == emptyLiteral.ReplaceAllString(s.Bare[m[2]:m[3]], "*new($1)") {
		return nil
	}
	// The old result stays, out of reach, since it may go on below and its names must stay in use.
	mutant := s.replace(m[2], m[3], zeros, resultDropped)
	mutant.Text = s.replace(s.Indent(), s.Indent(), fmt.Sprintf(early, zeros), resultDropped).Text
	return []Mutant{mutant}
}

// returnsNothing is also true of Go's results that end in false, since nobody reads the others.
func (s site) returnsNothing(results string) bool {
	return nothing.MatchString(results) || s.Language == Go && strings.HasSuffix(results, ", false")
}

const resultDropped = "result dropped"

var rustDefaults = regexp.MustCompile(`-> (?:[\w:]*(Result)<)?(?:bool|String|&str|[iuf](?:\d+|size)` +
	`|(?:Option|Vec)<.*>)(?:,.*>|>)? \{$`)

// rustResult replaces a function's last expression, where its type is sure to have a default.
func rustResult(s site) []Mutant {
	isLast := s.Parent != nil && s.After(s.Line).Trimmed() == "}" && !strings.HasSuffix(s.Code, ";")
	isWhole := s.isStatement() && s.Balance() == 0 && !carriesOn.MatchString(s.Trimmed())
	if !isLast || !isWhole || nothing.MatchString(s.Trimmed()) {
		return nil
	}
	m := rustDefaults.FindStringSubmatch(s.Parent.Code)
	if m == nil {
		return nil
	}
	value := "Default::default()"
	if m[1] != "" {
		value = "Ok(" + value + ")"
	}
	return []Mutant{s.replace(s.Indent(), len(s.Code), value, resultDropped)}
}

// goZeros returns the zero values of the results of the function that holds the line, or "".
func (s site) goZeros() string {
	function := s.Parent
	for function != nil && !slices.Contains(function.Words(), "func") {
		function = function.Parent
	}
	if function == nil {
		return ""
	}
	m := goResult.FindStringSubmatch(function.Code)
	if m == nil {
		return ""
	}
	types := strings.Split(m[1]+m[2], ", ")
	for i, name := range types {
		if goNilable.MatchString(name) {
			types[i] = "nil"
		} else {
			types[i] = cmp.Or(goZero[strings.TrimRight(name, "123468")], "*new("+name+")")
		}
	}
	return strings.Join(types, ", ")
}
