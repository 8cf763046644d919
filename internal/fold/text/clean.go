package text

import (
	"slices"
	"strings"
	"unicode/utf8"

	"token-optimizer/internal/ansi"
)

// Clean returns a line without its escape sequences, and without the progress
// that a later part of the line was drawn over. Overdrawn text that does not
// look like progress stays, followed by its carriage return.
func Clean(line string) string {
	line = ansi.Strip(strings.TrimRight(line, "\r"))
	if strings.IndexByte(line, '\r') >= 0 {
		line = lastDrawing(line)
	}
	return line
}

// lastDrawing drops each drawing that is only a sign of life, or a gauge that
// a later one of its kind replaces.
func lastDrawing(line string) string {
	drawings := strings.Split(strings.TrimRight(line, "\r "), "\r")
	last := len(drawings) - 1
	kept := []string{drawings[last]}
	redrawn := map[string]bool{subject(drawings[last]): true}
	for i := last - 1; i >= 0; i-- {
		drawing := drawings[i]
		replaced := isGauge(drawing) && redrawn[subject(drawing)]
		if !isSignOfLife(drawing) && !replaced && drawing != drawings[i+1] {
			kept = append(kept, drawing)
			redrawn[subject(drawing)] = true
		}
	}
	slices.Reverse(kept)
	return strings.Join(kept, "\r")
}

// subject returns the letters that a drawing starts with, past any count of steps.
func subject(drawing string) string {
	drawing, _ = CutStep(drawing)
	drawing = Unindent(drawing)
	return drawing[:Letters(drawing)]
}

// isGauge reports whether a drawing says how far some work has come.
func isGauge(drawing string) bool {
	measures := HasFraction(drawing) || Ongoing(drawing) != "" && strings.ContainsAny(drawing, "0123456789")
	return measures && !Alarming(drawing)
}

// isSignOfLife reports whether a drawing is blank, a spinner or a promise of more to come.
func isSignOfLife(drawing string) bool {
	bare := strings.TrimSpace(drawing)
	spinner := strings.HasPrefix(bare, "\xe2\xa0") // the Braille block
	if spinner || strings.HasSuffix(bare, "...") {
		return !Alarming(bare)
	}
	return bare == "" || utf8.RuneCountInString(bare) == 1 && !isAlphanumeric(bare[0])
}
