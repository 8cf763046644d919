package source

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	constant = regexp.MustCompile(`[\w.$]+`)
	whole    = regexp.MustCompile(`^(?:0|[1-9]\d{0,8})$`)
	fraction = regexp.MustCompile(`^\d+\.\d+$`)
	// arrayType matches what follows the length in a Go type, which the compiler checks or nothing reads.
	arrayType = regexp.MustCompile(`^\][\w*]`)
	// byDefault matches what precedes a false that only spells out a JavaScript property's default.
	byDefault = regexp.MustCompile(`\b(?:enumerable|writable|configurable): *$`)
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
		case text == "false" && s.Language == JavaScript && byDefault.MatchString(s.Code[:at[0]]):
			to = ""
		case to == "" && !s.isAmount(at[0], at[1]):
		case text == "1":
			to = "0"
		case whole.MatchString(text):
			n, _ := strconv.Atoi(text) // nine digits at most
			to = strconv.Itoa(n + 1)
		case fraction.MatchString(text):
			to = "(" + text + " + 1.0)"
		}
		if to != "" && !s.compared(at[0]) {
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

// compared reports whether the constant at start is a bound, which boundaries has moved already.
func (s site) compared(start int) bool {
	before := strings.TrimRight(s.Code[:start], " ")
	return strings.HasSuffix(strings.TrimSuffix(before, "="), "<") ||
		strings.HasSuffix(before, ">=") || strings.HasSuffix(before, " >")
}
