package source

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// perLine is the most mutants that one line gets, beside one for each operand of && and || and each alternative.
const perLine = 3

// Mutant is a line, broken.
type Mutant struct {
	Text  string // what the line becomes
	Shown string // the same without what only keeps the compiler content; empty for a dropped line
	Note  string
}

// site is a line in its file.
type site struct {
	File
	*Line
}

// Mutants returns the small breakages of l, the most telling first. It leaves out those that are likely
// to change nothing, or to loop for ever: the first are noise, and the second decide nothing.
func (f File) Mutants(l *Line) []Mutant {
	s := site{f, l}
	// The operators in an attribute, a type or a Rust signature are no arithmetic.
	isSignature := f.Language == Rust && f.Function(l) != "" && !strings.HasSuffix(l.Code, "}")
	if f.Language == Data || isSignature || declarative.MatchString(l.Trimmed()) {
		return nil
	}
	var found []Mutant
	operators := []func(site) []Mutant{boundaries, conditions, equalities, droppedCalls, arithmetic, constants, drops}
	for _, operator := range operators {
		found = append(found, operator(s)...)
	}
	if found = slices.Concat(operands(s), alternatives(s), found[:min(perLine, len(found))]); len(found) == 0 {
		return returns(s)
	}
	return found
}

var (
	caseLabel = regexp.MustCompile(`^case .*:$`)
	notRun    = regexp.MustCompile(`^(?:[)\]}]|(?:case|default|else|pass|global|nonlocal|func|def|function|fn)\b)`)
	// crashes start a statement with a failure. Go and Rust refuse a name that is out of use, so theirs is behind a condition.
	crashes = map[Language]string{
		Go: `if true { panic("reached") }; `, Rust: `if true { panic!("reached") } `,
		JavaScript: `throw new Error("reached"); `, Python: `raise BaseException("reached"); `,
	}
)

// Fallback returns the mutant, if any, for a line that Mutants has none for. An item, a label or a
// script's statement outside any function is dropped. A statement in a function is
// made to crash, which shows only whether a test reaches it.
func (f File) Fallback(l *Line) []Mutant {
	s, code := site{f, l}, l.Trimmed()
	isLast := strings.HasSuffix(f.Before(l).Code, ",") && strings.IndexAny(f.After(l).Trimmed(), ")]}") == 0
	isItem := l.Within != 0 && f.StandsAlone(l) && (strings.HasSuffix(code, ",") || isLast) && !notRun.MatchString(code)
	isWhole := crashes[f.Language] != "" && s.isStatement() && f.StandsAlone(l) && !notRun.MatchString(code)
	switch {
	case f.Language == Data, declarative.MatchString(code), f.Before(l).quoted:
	case isItem && strings.IndexAny(f.Before(l).Code[max(0, len(f.Before(l).Code)-1):], ",([{") == 0,
		caseLabel.MatchString(code) && f.Language != Go && f.Language != Python,
		isWhole && f.Enclosing(l) == nil && (f.Language == Python || f.Language == JavaScript):
		return []Mutant{{Text: "\n", Note: "line dropped"}}
	case isWhole && f.Enclosing(l) != nil && !strings.HasSuffix(cmp.Or(l.Parent, l).Code, "struct {"):
		return []Mutant{s.replace(l.Indent(), l.Indent(), crashes[f.Language], NoteCrash)}
	}
	return nil
}

// The Notes of mutants that others may repeat.
const (
	NoteTakenBack = "line taken back"
	NoteGuardOff  = "guard switched off"
	NoteDropped   = "statement dropped"
	NoteCrash     = "made to crash"
)

// TakenBack returns the mutant in which l is as it was.
func TakenBack(l, was *Line) Mutant {
	return site{Line: l}.replace(0, len(l.Bare), was.Bare, NoteTakenBack)
}

// replace returns the mutant that has text in place of the bytes from start to end.
func (s site) replace(start, end int, text, note string) Mutant {
	line := s.Text[:start] + text + s.Text[end:]
	return Mutant{Text: line, Shown: strings.TrimRight(line, "\r\n"), Note: note}
}

var (
	constant = regexp.MustCompile(`[\w.$]+`)
	whole    = regexp.MustCompile(`^(?:0|[1-9]\d{0,8})$`)
	fraction = regexp.MustCompile(`^\d+\.\d+$`)
	// arrayType matches what follows the length in a Go type, which the compiler checks or nothing reads.
	arrayType = regexp.MustCompile(`^\][\w*]`)
	// beforeBound matches what precedes a bound, which boundaries has moved already.
	beforeBound = regexp.MustCompile(`(?:<=?|>=| >) *$`)
	// failure matches a Go return whose other results nobody reads.
	failure  = regexp.MustCompile(`^return .*, (?:false|\w*[eE]rr\w*|(?:fmt|errors)\..*|&?\w*Error\{.*)$`)
	opposite = map[string]string{"true": "false", "false": "true", "True": "False", "False": "True"}
)

func constants(s site) []Mutant {
	if s.Language == Go && failure.MatchString(s.Trimmed()) || loopHead.MatchString(s.Trimmed()) {
		return nil
	}
	var found []Mutant
	for _, at := range constant.FindAllStringIndex(s.Code, -1) {
		text := s.Code[at[0]:at[1]]
		to := opposite[text]
		switch {
		case s.Language == Go && arrayType.MatchString(s.Code[at[1]:]):
		case to == "" && !s.isAmount(at[0], at[1]):
		case text == "1":
			to = "0"
		case whole.MatchString(text):
			n, _ := strconv.Atoi(text) // nine digits at most
			to = strconv.Itoa(n + 1)
		case fraction.MatchString(text):
			to = "(" + text + " + 1.0)"
		}
		if to != "" && !beforeBound.MatchString(s.Code[:at[0]]) {
			found = append(found, s.replace(at[0], at[1], to, "constant changed"))
		}
	}
	return found
}

var (
	// beforeAmount and afterAmount match the sum or comparison that a number is part of.
	beforeAmount = regexp.MustCompile(`(?:[\w)\]] *[-+*/%]=?|[=!]==?|\?|\belse) *$`)
	afterAmount  = regexp.MustCompile(`^ *(?:[-+*/%]|[=!]=|if\b)`)
	// soleValue matches what precedes a number that is all that a statement sets or gives back.
	soleValue = regexp.MustCompile(`(?:[=:]|=>|\breturn|^) *$`)
	valueEnd  = regexp.MustCompile(`^[,;]?$|^, nil$|^ *\}`)
)

// isAmount reports whether the number from start to end is one that a result is made of. The others are
// indexes, sizes, modes and the zero that a count starts from: a change to those crashes, or does nothing.
func (s site) isAmount(start, end int) bool {
	before, text, after := s.Code[:start], s.Code[start:end], s.Code[end:]
	inIndex := strings.Count(before, "[") > strings.Count(before, "]")
	startsCount := text == "0" && !strings.Contains(before, "return")
	switch {
	case tuning.MatchString(s.Code), inIndex, text == "1" && strings.HasSuffix(before, "-"):
		return false
	case beforeAmount.MatchString(before), afterAmount.MatchString(after):
		return true
	}
	return soleValue.MatchString(before) && valueEnd.MatchString(after) && !startsCount
}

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
	switch {
	case !s.isStatement(), !action.MatchString(code), notAction.MatchString(code), s.steps(), tuning.MatchString(code), s.Indent() == 0:
		return false
	case s.Language == Rust, s.Language == Other:
		return strings.HasSuffix(code, ";")
	case s.Language == Python: // a name's first assignment declares it, and dropping that proves nothing
		names, function := s.Declares(s.Line), s.Enclosing(s.Line)
		mentions := func(l *Line) bool { return slices.Contains(l.Words(), names[0]) }
		return len(names) == 0 || strings.HasPrefix(code, "self.") ||
			function != nil && slices.ContainsFunc(s.Lines[function.Number-1:s.Number-1], mentions)
	}
	return s.Enclosing(s.Line) != nil || s.Language == JavaScript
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
	// Where Go's results end in false, nobody reads the others.
	if m == nil || !s.inBlock() || nothing.MatchString(s.Code[m[2]:m[3]]) || s.Language == Go && strings.HasSuffix(s.Code, ", false") {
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

const resultDropped = "result dropped"

var rustDefaults = regexp.MustCompile(`-> (?:[\w:]*(Result)<)?(?:bool|String|&str|[iuf](?:\d+|size)` +
	`|(?:Option|Vec)<.*>)(?:,.*>|>)? \{$`)

// rustResult replaces a function's last expression, where its type is sure to have a default.
func rustResult(s site) []Mutant {
	m := rustDefaults.FindStringSubmatch(cmp.Or(s.Parent, &Line{}).Code)
	isLast := s.After(s.Line).Trimmed() == "}" && !strings.HasSuffix(s.Code, ";")
	isWhole := s.isStatement() && s.balance == 0 && !carriesOn.MatchString(s.Trimmed())
	if m == nil || !isLast || !isWhole || nothing.MatchString(s.Trimmed()) {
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
	m := goResult.FindStringSubmatch(cmp.Or(function, &Line{}).Code)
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
