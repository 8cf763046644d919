package view

import (
	"cmp"
	"slices"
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

	coloured map[int]string // the lines that had escape codes, as they were printed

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
	s.coloured = map[int]string{}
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
		if strings.Contains(line, "\x1b[") && !strings.Contains(line, "\r") {
			s.coloured[i] = line
		}
	}
	return s
}

// KeepTellingColour gives a line its colour back, if lines with the same words mostly have another.
func (p *Plan) KeepTellingColour() {
	if len(p.coloured) == 0 || p.prefixes != nil {
		return
	}
	var words text.Words
	var alike text.Groups[text.Hash, int]
	for i, line := range p.Lines {
		if p.Free(i) && !text.Blank(line) {
			words.Read(line)
			alike.Add(words.Wording, i)
		}
	}
	for _, lines := range alike.Values {
		var colours text.Groups[text.Hash, int]
		for _, i := range lines {
			colours.Add(colourOf(p.coloured[i]), i)
		}
		slices.SortStableFunc(colours.Values, func(a, b []int) int { return len(b) - len(a) })
		for _, i := range slices.Concat(colours.Values[1:]...) {
			if len(lines) >= text.LeastForNorm {
				p.Lines[i] = cmp.Or(p.coloured[i], p.Lines[i])
			}
		}
	}
}

// colourOf returns a hash of the codes that set colours in a line.
func colourOf(line string) text.Hash {
	colour := text.EmptyHash
	for _, code := range strings.Split(line, "\x1b[")[1:] {
		if end := len(code) - len(strings.TrimLeft(code, "0123456789;:")); text.IsAt(code, end, "m") {
			colour = colour.WithString(code[:end+1])
		}
	}
	return colour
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
