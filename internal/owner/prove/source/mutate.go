package source

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// perLine is the most mutants that one line gets, beside one for each operand of && and ||.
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
	if f.Language == Data || s.isDeclarative() {
		return nil
	}
	var found []Mutant
	operators := []func(site) []Mutant{boundaries, conditions, equalities, droppedCalls, arithmetic, constants, drops}
	for _, operator := range operators {
		found = append(found, operator(s)...)
	}
	if found = slices.Concat(operands(s), found[:min(perLine, len(found))]); len(found) == 0 {
		return returns(s)
	}
	return found
}

// The Notes of mutants that others may repeat.
const (
	NoteTakenBack = "line taken back"
	NoteGuardOff  = "guard switched off"
	NoteDropped   = "statement dropped"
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

// isDeclarative reports whether the line is an attribute or a type, whose operators are no arithmetic.
func (s site) isDeclarative() bool {
	if s.Language == Rust && s.Function(s.Line) != "" {
		return !strings.HasSuffix(s.Code, "}")
	}
	return declarative.MatchString(s.Trimmed())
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
