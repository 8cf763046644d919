package text

import "strings"

const escape = 0x1b

// Clean returns a line without its escape sequences, and without the progress
// that a later part of the line was drawn over. Overdrawn text that does not
// look like progress stays, followed by its carriage return.
func Clean(line string) string {
	line = strings.TrimRight(line, "\r")
	if strings.IndexByte(line, escape) >= 0 {
		line = stripEscapes(line)
	}
	if strings.IndexByte(line, '\r') >= 0 {
		line = lastDrawing(line)
	}
	return line
}

// stripEscapes removes escape sequences. One that moves the cursor to the
// first column becomes a carriage return.
func stripEscapes(line string) string {
	var out strings.Builder
	out.Grow(len(line))
	for {
		at := strings.IndexByte(line, escape)
		if at < 0 {
			out.WriteString(line)
			return out.String()
		}
		out.WriteString(line[:at])
		size := escapeSize(line[at:])
		switch sequence := line[at+1 : at+size]; {
		case sequence == "[G" || sequence == "[0G" || sequence == "[1G":
			out.WriteByte('\r')
		case strings.HasSuffix(sequence, "C") || strings.HasSuffix(sequence, "G"):
			out.WriteByte(' ') // a move to the right separates two words
		}
		line = line[at+size:]
	}
}

// escapeSize returns the length of the sequence that starts s. A malformed
// one is just its escape byte, so that no text is taken for part of it.
func escapeSize(s string) int {
	if len(s) < 2 {
		return 1
	}
	switch s[1] {
	case '[':
		end := 2
		for end < len(s) && s[end] >= '0' && s[end] <= '?' {
			end++
		}
		if end < len(s) && s[end] >= '@' && s[end] <= '~' {
			return end + 1
		}
	case ']':
		end := 2 + strings.IndexAny(s[2:], "\a\x1b")
		if end >= 2 && s[end] == '\a' {
			return end + 1
		}
		if end >= 2 && strings.HasPrefix(s[end:], "\x1b\\") {
			return end + 2
		}
	case '(', ')':
		if len(s) > 2 && (s[2] == 'A' || s[2] == 'B' || IsDigit(s[2])) {
			return 3
		}
	case '7', '8', '=', '>':
		return 2
	}
	return 1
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
