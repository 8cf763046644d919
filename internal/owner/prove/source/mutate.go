package source

import (
	"slices"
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
