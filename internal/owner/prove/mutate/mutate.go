// Package mutate breaks a line of code in small ways. It leaves out breakages
// that are likely to change nothing, or to loop for ever: the first are noise,
// and the second cost a whole timeout and decide nothing.
package mutate

import (
	"strings"

	"token-optimizer/internal/owner/prove/source"
)

// perLine is the most mutants that one line gets.
const perLine = 3

// Mutant is a line, broken.
type Mutant struct {
	Text  string // what the line becomes
	Shown string // the same without what only keeps the compiler content; empty for a dropped line
	Note  string
}

// site is a line in its file.
type site struct {
	source.File
	*source.Line
}

// Line returns the mutants of l, the most telling first.
func Line(f source.File, l *source.Line) []Mutant {
	s := site{f, l}
	if f.Language == source.Data || s.isDeclarative() {
		return nil
	}
	var found []Mutant
	operators := []func(site) []Mutant{boundaries, logic, conditions, equalities, untidied, arithmetic, constants, drops}
	for _, operator := range operators {
		found = append(found, operator(s)...)
	}
	if len(found) == 0 {
		found = returns(s)
	}
	return found[:min(perLine, len(found))]
}

// The Notes of mutants that others may repeat.
const (
	NoteTakenBack = "line taken back"
	NoteGuardOff  = "guard switched off"
	NoteDropped   = "statement dropped"
)

// TakenBack returns the mutant in which l is as it was.
func TakenBack(l, was *source.Line) Mutant {
	return site{Line: l}.replace(0, len(l.Bare), was.Bare, NoteTakenBack)
}

// replace returns the mutant that has text in place of the bytes from start to end.
func (s site) replace(start, end int, text, note string) Mutant {
	line := s.Text[:start] + text + s.Text[end:]
	return Mutant{Text: line, Shown: strings.TrimRight(line, "\r\n"), Note: note}
}

// isDeclarative reports whether the line is an attribute or a type, whose operators are no arithmetic.
func (s site) isDeclarative() bool {
	if s.Language == source.Rust && s.Function(s.Line) != "" {
		return !strings.HasSuffix(s.Code, "}")
	}
	return declarative.MatchString(s.Trimmed())
}
