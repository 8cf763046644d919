package source

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	declarative = regexp.MustCompile(`^(?:#|//|@|impl\b|where\b|(?:pub )?(?:type|trait)\b|(?:debug_)?assert)|\bdyn\b` +
		`|\bimpl [A-Z]`)
	// operator takes the longest run, so that <<, => and <- are not read as comparisons.
	operator = regexp.MustCompile(`[-+*/%<>=!&|^]+|\b(?:is not|is|not in)\b`)
	loopHead = regexp.MustCompile(`^(?:\} *)?(?:while|for|loop)\b`)
	step     = regexp.MustCompile(`(?:\+\+|--|[-+]= *1);?$`)
	// tuning matches lines whose numbers set a size, a wait or a base, which no result shows.
	tuning = regexp.MustCompile(`(?i)\bmake\(|capacity|\.(?:grow|reserve)\(|timeout|sleep|delay|interval` +
		`|buf(?:fer)?_?size|maxsize` +
		`|stacklevel|stacktracelimit|time\.(?:\w*second|minute|hour)|duration::|strconv\.|parseInt\(|toString\(|<<|>> *\d`)
)

// swaps returns a mutant for each operator that the table names and that stands between two operands.
func (s site) swaps(note string, table map[string]string) []Mutant {
	var found []Mutant
	for _, at := range operator.FindAllStringIndex(s.Code, -1) {
		if to, ok := table[s.Code[at[0]:at[1]]]; ok && s.isBinary(at[0], at[1]) {
			found = append(found, s.replace(at[0], at[1], to, note))
		}
	}
	return found
}

var (
	operandEnd  = regexp.MustCompile(`[\w)\]"?]\s*$`)
	keywordEnd  = regexp.MustCompile(`\b(?:return|yield|case|in|if|else|move|function|import|and|or|not|match|\de)\s*$`)
	elementType = regexp.MustCompile(`\[\]$|\bmap\[[^\]]*\]$`)
	stringLeft  = regexp.MustCompile(`"\s*$`)
	stringRight = regexp.MustCompile(`^\s*["']`)
)

func (s site) isBinary(start, end int) bool {
	before, op, after := s.Code[:start], s.Code[start:end], s.Code[end:]
	spaced := strings.HasSuffix(before, " ") && (after == "" || after[0] == ' ')
	if strings.TrimSpace(before) == "" { // it carries on the line above
		before = s.Before(s.Line).Code + " "
	}
	if !operandEnd.MatchString(before) || keywordEnd.MatchString(before) {
		return false
	}
	switch op {
	case "<", ">": // elsewhere they also enclose generics and markup
		return spaced || s.Language == Go || s.Language == Python
	case "*", "-", "/": // also a pointer, a flag and a path
		return spaced == strings.HasSuffix(before, " ") && !elementType.MatchString(before)
	case "+", "+=": // also joins strings
		return !strings.ContainsRune(s.Code, Quote) || !stringLeft.MatchString(before) && !stringRight.MatchString(after)
	}
	return true
}

var comparison = regexp.MustCompile(`([\w.$]+(?:\([\w.]*\)|\[\w+\])?) *[<>]=? *(-?[\w.$]+(?:\([\w.]*\)|\[\w+\])?)`)

// emptiness matches a length set against zero, which has no other side to move to.
var emptiness = regexp.MustCompile(`(?:\b[lL]en\([^()]*\)|\.(?:length|size)) *(?:>|<=) *0\b`)

// boundaries leaves out a loop's count. One turn more either crashes in any test, or reads nothing.
func boundaries(s site) []Mutant {
	if s.clamps() || s.counts() || emptiness.MatchString(s.Code) {
		return nil
	}
	return s.swaps("boundary moved", map[string]string{"<": "<=", "<=": "<", ">": ">=", ">=": ">"})
}

// clamps reports whether the line picks one of the two things that it compares, as in
// `if n > limit { n = limit }`. Where they are equal, either branch gives the same.
func (s site) clamps() bool {
	m := comparison.FindStringSubmatchIndex(s.Code)
	if m == nil {
		return false
	}
	left, right := regexp.QuoteMeta(s.Code[m[2]:m[3]]), regexp.QuoteMeta(s.Code[m[4]:m[5]])
	either := `-?(?:` + left + `|` + right + `)`
	picks := regexp.MustCompile(`(?:^|[{):\n])\s*(?:return |` + either + ` = )?` + either + `\s*(?:[;}\n]|, nil)` +
		`|\? *` + either + ` *:|(?:return|=) ` + either + ` if ` +
		`|(?:[{?\n]|return)\s*` + either + ` - ` + either + `\s*[;:}\n]`)
	return picks.MatchString(s.Code + "\n" + s.After(s.Line).Code + "\n")
}

var (
	ifLine = map[Language]*regexp.Regexp{
		Go:     regexp.MustCompile(`^\s*(?:\} else )?if (?:.*; )?([^;]+?) \{(?: .*\})?$`),
		Rust:   regexp.MustCompile(`\bif ([^{}]+?) \{`),
		Python: regexp.MustCompile(`^\s*(?:el)?if (.+):$`),
	}
	ifParen   = regexp.MustCompile(`\bif *\(`)
	neverRuns = regexp.MustCompile(`__name__|TYPE_CHECKING|require\.main|\blet\b`)
)

// condition returns where the condition of an if stands.
func (s site) condition() (start, end int, ok bool) {
	switch m := cmp.Or(ifLine[s.Language], ifParen).FindStringSubmatchIndex(s.Code); {
	case m == nil:
		return 0, 0, false
	case ifLine[s.Language] != nil:
		return m[2], m[3], true
	default:
		end = scanTo(s.Code, m[1], ")", false)
		return m[1], end, end < len(s.Code)
	}
}

func conditions(s site) []Mutant {
	start, end, ok := s.condition()
	if !ok || neverRuns.MatchString(s.Code[start:end]) {
		return nil
	}
	not, never := "!(", "false && ("
	if s.Language == Python {
		not, never = "not (", "False and ("
	}
	// Any test catches a negated guard, and a bare exit has no mutant of its own to show that none takes it.
	if bareExit.MatchString(s.Code[end:] + "\n" + s.After(s.Line).Code) {
		return []Mutant{s.replace(start, end, never+s.Text[start:end]+")", NoteGuardOff)}
	}
	return []Mutant{s.replace(start, end, not+s.Text[start:end]+")", "condition negated")}
}

var bareExit = regexp.MustCompile(`^[\s){:]*(?:(?:throw|raise)\b` +
	`|(?:continue|return(?: (?:nil|null|undefined|None|-1|""))?) *(?:[;}\n]|$))`)

func equalities(s site) []Mutant {
	found := s.swaps("comparison negated", map[string]string{
		"==": "!=", "!=": "==", "===": "!==", "!==": "===", "is": "is not", "is not": "is", "not in": "in",
	})
	_, _, isIf := s.condition()
	sameAsNegated := isIf && len(found) == 1 && len(operands(s)) == 0
	if sameAsNegated || neverRuns.MatchString(s.Code) && s.Language != Rust && !strings.HasPrefix(s.Trimmed(), "let") {
		return nil
	}
	return found
}

var noOperand = regexp.MustCompile(`[-+*] *0\b[^.]|[*/] *1\b[^.]`)

func arithmetic(s site) []Mutant {
	inMessage := s.Raises() && strings.ContainsRune(s.Code, Quote)
	if inMessage || tuning.MatchString(s.Code) || s.steps() || noOperand.MatchString(s.Code+" ") {
		return nil
	}
	table := map[string]string{"+": "-", "-": "+", "*": "/", "/": "*", "+=": "-=", "-=": "+=", "*=": "/="}
	if strings.ContainsRune(s.Code, Quote) { // paths are joined with / and text with +
		table = map[string]string{"-": "+", "*": "/"}
	}
	return s.swaps("arithmetic changed", table)
}

// counts reports whether the line is the head of a loop with a counter.
func (s site) counts() bool {
	return loopHead.MatchString(s.Trimmed()) && strings.Contains(s.Code, ";")
}

// steps reports whether the line may be what moves a loop on.
func (s site) steps() bool {
	if loopHead.MatchString(s.Trimmed()) {
		return s.counts()
	}
	words := s.Words()
	if !step.MatchString(s.Code) || len(words) == 0 {
		return false
	}
	indent := s.Indent()
	for above := s.Before(s.Line); above.Number > 0 && indent > 0; above = s.Before(above) {
		if above.Indent() < indent && loopHead.MatchString(above.Trimmed()) && slices.Contains(above.Words(), words[0]) {
			return true
		}
		indent = min(indent, above.Indent())
	}
	return false
}

// normalizing matches a call that tidies a value and keeps its type. Its groups are what has to go to undo it.
var normalizing = regexp.MustCompile(`(\.(?:[lr]?strip|trim(?:Start|End|_start|_end)?|lower|upper` +
	`|casefold|to(?:Lower|Upper)Case|abs)\(\))` +
	`|(?:^|[^\w.])((?:strings|bytes)\.(?:TrimSpace|ToLower|ToUpper)|(?:path|filepath)\.Clean` +
	`|[mM]ath\.(?:[aA]bs|[rR]ound)|abs|sorted)\([\w.]+\)`)

func droppedCalls(s site) []Mutant {
	const note = "call dropped"
	var found []Mutant
	for _, m := range normalizing.FindAllStringSubmatchIndex(s.Code, -1) {
		start, end := max(m[2], m[4]), max(m[3], m[5])
		mutant := s.replace(start, end, "", note)
		if s.Language == Go && s.isStatement() { // its import may have no other use
			mutant.Text = s.Text[:s.Indent()] + "_ = " + s.Code[start:end] + "\n" + mutant.Text
		}
		found = append(found, mutant)
	}
	return found
}

var (
	// operandBound matches what may end an operand of && or ||, and the longer operators that only look so.
	operandBound = regexp.MustCompile(`[(\[{}\])]|&&=?|\|\|=?|::|\?[.?]|[=!<>]=+|=>|:=|[,;:?=]` +
		`|\b(?:and|or|if|elif|else|for|return|yield|case|assert)\b`)
	insideOperand = regexp.MustCompile(`^(?:::|\?[.?]|[=!<>]=+)$`)
	// noOperands matches lines where && and || bind a pattern, or start a closure or a reference.
	noOperands = regexp.MustCompile(`(?:if|&&) let\b|(?:move|[=(,]) *(?:\|\||&&)`)
)

// operands drops each operand of && and || in turn, since a test of one says nothing of the other.
func operands(s site) (found []Mutant) {
	if loopHead.MatchString(s.Trimmed()) || noOperands.MatchString(s.Code) {
		return nil
	}
	// An operand is still being read at each depth of brackets. It started after the mark.
	type open struct {
		start int
		mark  string
	}
	above, below := strings.Fields(". "+s.Before(s.Line).Code), strings.Fields(s.After(s.Line).Code+" .")
	stack := []open{{0, above[len(above)-1]}}
	end := func(at, next int, mark string) {
		last := &stack[len(stack)-1]
		found = append(found, s.dropOperand(last.start, at, last.mark, mark)...)
		*last = open{next, mark}
	}
	for _, at := range operandBound.FindAllStringIndex(s.Code, -1) {
		switch mark := s.Code[at[0]:at[1]]; {
		case insideOperand.MatchString(mark), mark == "?" && s.Language == Rust:
		case strings.Contains("([{", mark):
			if mark == "{" && s.Language != Python && strings.HasSuffix(s.Code[:at[0]], " ") && operandEnd.MatchString(s.Code[:at[0]]) {
				end(at[0], at[1], mark) // it starts a block
			}
			stack = append(stack, open{at[1], mark})
		case strings.Contains(")]}", mark):
			end(at[0], at[1], mark)
			stack = stack[:max(1, len(stack)-1)]
		default:
			end(at[0], at[1], mark)
		}
	}
	if code := strings.TrimSuffix(s.Code, `\`); !unfinished.MatchString(code) {
		end(len(code), 0, below[0])
	}
	return found
}

// dropOperand returns a mutant if the code from start to end has && or || on either side.
// The operand stays, behind a constant that decides first, so that its names stay in use.
func (s site) dropOperand(start, end int, left, right string) []Mutant {
	and, or, yes, no := "&&", "||", "true", "false"
	if s.Language == Python {
		and, or, yes, no = "and", "or", "True", "False"
	}
	operand := strings.TrimSpace(s.Code[start:end])
	start += strings.Index(s.Code[start:end], operand)
	end = start + len(operand)
	value, decider := yes, or
	switch sides := []string{left, right}; {
	case operand == "":
		return nil
	case slices.Contains(sides, and):
	case slices.Contains(sides, or):
		value, decider = no, and
	default:
		return nil
	}
	m := s.replace(start, end, "("+value+" "+decider+" ("+s.Text[start:end]+"))", "operand dropped")
	m.Shown = s.replace(start, end, value, "").Shown
	return []Mutant{m}
}

var (
	comma = regexp.MustCompile(`, *`)
	bar   = regexp.MustCompile(` *\| *`)
	// lists match, as their first group, alternatives that are written without && or ||.
	lists = []struct{ pattern, separator *regexp.Regexp }{
		{regexp.MustCompile(`(?:\bin |\bexcept |with\(|\bisinstance\([^,]+, )[(\[{]([^()\[\]{}]*[^()\[\]{}, ]),? *[)\]}]`), comma},
		{regexp.MustCompile(`\[([^()\[\]{}]+)\]\.(?:includes|contains)\(`), comma},
		{regexp.MustCompile(`(?:[\[{]|[=(,] *\(|^) *("+(?:, *"+)+),? *(?:[)\]}]|$)`), comma},
		{regexp.MustCompile(`^\s*case ([^()\[\]{}]+?)(?::$|: | ->)`), comma},
		{regexp.MustCompile(`^\s*(?:case )?([\w.:"-]+(?: *\| *[\w.:"-]+)+)(?: =>|:$|\))`), bar},
		{regexp.MustCompile(`\[ ([^\[\]]+) \]`), regexp.MustCompile(` -[oa] `)},
		{regexp.MustCompile(`((?:(?:[\w$."]|\?\.|\([^()]*\)|\[[^\[\]]*\])+ \?\? )+(?:[\w$."-]|\?\.|\([^()]*\)|\[[^\[\]]*\]|\{\})+)`), regexp.MustCompile(` \?\? `)},
	}
)

// alternatives drops each item of a list of alternatives in turn.
func alternatives(s site) (found []Mutant) {
	drop := func(start, end int, text string) {
		if m := s.replace(start, end, text, "alternative dropped"); !slices.Contains(found, m) {
			found = append(found, m)
		}
	}
	for _, list := range lists {
		for _, m := range list.pattern.FindAllStringSubmatchIndex(s.Code, -1) {
			marks, start, tail := list.separator.FindAllStringIndex(s.Code[m[2]:m[3]], -1), m[2], ""
			if len(marks) == 1 && s.Language == Python && strings.HasPrefix(s.Code[m[3]:], ")") && list.separator == comma {
				tail = "," // a tuple of one needs it
			}
			for i, mark := range marks {
				drop(start, m[3], s.Text[m[2]+mark[1]:m[3]]+tail)
				if start = m[2] + mark[1]; i == len(marks)-1 {
					drop(m[2]+mark[0], m[3], tail)
				}
			}
		}
	}
	return found
}
