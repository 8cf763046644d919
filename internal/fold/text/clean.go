package text

import (
	"strings"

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

func lastDrawing(line string) string {
	line = strings.TrimRight(line, "\r ")
	last := strings.LastIndexByte(line, '\r') + 1
	var kept strings.Builder
	previous := ""
	for drawing := range strings.SplitSeq(line[:last], "\r") {
		if drawing != previous && !isProgress(drawing) {
			kept.WriteString(drawing)
			kept.WriteByte('\r')
		}
		previous = drawing
	}
	return kept.String() + line[last:]
}

// isProgress reports whether overdrawn text was a spinner, a counter or a
// promise of more to come.
func isProgress(drawing string) bool {
	letters, counter := false, false
	for i := range len(drawing) {
		letters = letters || IsLetter(drawing[i])
		counter = counter || IsDigit(drawing[i])
	}
	if !letters {
		return counter || len(strings.TrimSpace(drawing)) <= len("⠋")
	}
	spinner := strings.HasPrefix(drawing, "\xe2\xa0") // the Braille block
	return (counter || spinner || strings.Contains(drawing, "...")) && !Alarming(drawing)
}
