package view

import (
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/fold/text"
)

// Source is the original, line by line. Lines are indexed from 0 here, and
// counted from 1 in markers.
type Source struct {
	Lines []string
	// Stderr is set for the second stream, which markers then name.
	Stderr bool
	// Truncated is set where the host would not show all of the original.
	Truncated bool

	altered bool   // Lines do not add up to the original's bytes
	note    string // how Lines differ from the original, beyond colour
	crlf    bool   // every line ended in CRLF, which Lines do not have
	end     string // what follows the last line

	numbers   []int  // the host's number for each line, or 0; nil if it gave none
	separator string // what follows such a number

	prefixes []Prefix // nil unless they were taken off

	headings []int32
	shapes   *Shapes
	tallies  []tally
}

// Exact reads text that must stay byte for byte, such as a file or a patch.
func Exact(original string) *Source {
	if original == "" {
		return &Source{}
	}
	body, terminated := strings.CutSuffix(original, "\n")
	s := &Source{Lines: strings.Split(body, "\n")}
	if terminated {
		s.end = "\n"
	}
	return s
}

// Output reads what a command printed as a terminal would show it: without
// colour, carriage returns and progress that was drawn over.
func Output(original string) *Source {
	s := Exact(original)
	if !strings.Contains(original, "\r") && !strings.Contains(original, "\x1b") {
		return s
	}
	s.crlf = strings.Count(original, "\r\n") == strings.Count(original, "\n")
	if s.crlf && strings.HasSuffix(s.Lines[len(s.Lines)-1], "\r") {
		s.end = "\r" + s.end
	}
	for i, line := range s.Lines {
		if s.crlf {
			line = strings.TrimSuffix(line, "\r")
		}
		s.Lines[i] = text.Clean(line)
		s.altered = s.altered || s.Lines[i] != line
	}
	return s
}

// Unwrap replaces each line that is a JSON object by the first of the string
// fields that it has. The view says so.
func (s *Source) Unwrap(fields []string) {
	for i, line := range s.Lines {
		if len(fields) == 0 || !strings.HasPrefix(line, "{") || !gjson.Valid(line) {
			continue
		}
		for _, field := range fields {
			if value := gjson.Get(line, field); value.Type == gjson.String {
				s.Lines[i], s.altered = strings.TrimRight(value.Str, "\n"), true
				s.note = "[of JSON lines, only the field " + strings.Join(fields, " or ") + " is shown]"
				break
			}
		}
	}
}
