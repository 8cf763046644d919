package source

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// operandBound matches what may end an operand of && or ||, and the longer operators that only look so.
	operandBound = regexp.MustCompile(`[(\[{}\])]|&&=?|\|\|=?|::|\?[.?]|[=!<>]=+|=>|:=|[,;:?=]` +
		`|\b(?:and|or|if|elif|else|for|return|yield|case|assert)\b`)
	insideOperand = regexp.MustCompile(`^(?:::|\?[.?]|[=!<>]=+)$`)
	// fallback matches a choice of the first value that is there. The others are often for old platforms.
	fallback = regexp.MustCompile(`[^=!<>]= [\w$.]+(?: \|\| (?:[\w$.]+|\{\}|\[\]))+;?$`)
	// noOperands matches lines where && and || bind a pattern, or start a closure or a reference.
	noOperands = regexp.MustCompile(`(?:if|&&) let\b|(?:move|[=(,]) *(?:\|\||&&)`)
)

// operands drops each operand of && and || in turn, since a test of one says nothing of the other.
func operands(s site) (found []Mutant) {
	if loopHead.MatchString(s.Trimmed()) || noOperands.MatchString(s.Code) || s.Language == JavaScript && fallback.MatchString(s.Code) {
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
