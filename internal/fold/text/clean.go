package text

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"token-optimizer/internal/ansi"
)

// Clean returns a line without its escape sequences, and without the progress
// that a later part of the line was drawn over. Overdrawn text that does not
// look like progress stays, followed by its carriage return.
func Clean(line string) string {
	line = ansi.Strip(strings.TrimRight(line, "\r"))
	if strings.IndexByte(line, '\r') >= 0 {
		line = finalRedraw(line)
	}
	return line
}

// finalRedraw drops each drawing that is only a sign of life, or a gauge that
// a later one of its kind replaces.
func finalRedraw(line string) string {
	drawings := strings.Split(strings.TrimRight(line, "\r "), "\r")
	last := len(drawings) - 1
	kept := []string{drawings[last]}
	redrawn := map[string]bool{subject(drawings[last]): true}
	for i := last - 1; i >= 0; i-- {
		drawing := drawings[i]
		replaced := isProgressMeter(drawing) && (redrawn[subject(drawing)] || subject(drawing) == "" && isProgressMeter(kept[len(kept)-1]))
		if !isSpinner(drawing) && !replaced && drawing != drawings[i+1] {
			kept = append(kept, drawing)
			redrawn[subject(drawing)] = true
		}
	}
	slices.Reverse(kept)
	return strings.Join(kept, "\r")
}

// subject returns the first word of a drawing.
func subject(drawing string) string {
	drawing = strings.TrimLeftFunc(drawing, func(r rune) bool { return !unicode.IsLetter(r) })
	return drawing[:Letters(drawing)]
}

// isProgressMeter reports whether a drawing says how far some work has come: it has a
// percentage, a part of a total, or a count after a word such as "Reading".
func isProgressMeter(drawing string) bool {
	for at := 1; at < len(drawing); at++ {
		if !IsDigit(drawing[at-1]) {
			continue
		}
		total := strings.TrimPrefix(strings.TrimPrefix(drawing[at:], "/"), " of ")
		isPart := len(total) < len(drawing)-at && Digits(total) > 0 && strings.Count(drawing, "/") != 2 // as a date has
		if drawing[at] == '%' || isPart || strings.HasSuffix(subject(drawing), "ing") {
			return !MentionsProblem(drawing)
		}
	}
	return false
}

// isSpinner reports whether a drawing is blank, a spinner or a promise of more to come.
func isSpinner(drawing string) bool {
	bare := strings.TrimSpace(drawing)
	spinner := strings.HasPrefix(bare, "\xe2\xa0") // the Braille block
	if spinner || strings.HasSuffix(bare, "...") {
		return !MentionsProblem(bare)
	}
	return bare == "" || utf8.RuneCountInString(bare) == 1 && !isAlphanumeric(bare[0])
}
