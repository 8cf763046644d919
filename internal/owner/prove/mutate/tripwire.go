package mutate

import (
	"regexp"
	"slices"

	"token-optimizer/internal/owner/prove/source"
)

// Tripwire is a line's text with a crash in front, so that any test that runs the line fails.
type Tripwire struct {
	Line *source.Line
	Text string
}

// crashes stand behind a condition where a compiler would object to the code below them.
var crashes = map[source.Language]string{
	source.Go:         `if true { panic("reached") }`,
	source.Rust:       `if true { panic!("reached"); }`,
	source.JavaScript: `if (Date.now()) throw new Error("reached");`,
	source.Python:     `raise SystemError("reached")`,
}

// clause matches a line that belongs to the statement above it.
var clause = regexp.MustCompile(`^[)\]{}]|^(?:else|elif|except|finally|catch|case|default|where)\b`)

// Tripwires returns one for the first statement of lines, and one for each branch in them.
func Tripwires(f source.File, lines []*source.Line) []Tripwire {
	var found []Tripwire
	for i, l := range lines {
		s := site{f, l}
		if start, end, isIf := s.condition(); isIf && f.StandsAlone(l) && f.Language == source.JavaScript {
			// Its branch is on the same line.
			text := "(" + s.Text[start:end] + ") && [].reached()"
			found = append(found, Tripwire{l, s.replace(start, end, text, "").Text})
			continue
		}
		startsRun := i == 0 || lines[i-1] != f.Before(l) || lines[i-1].Indent() < l.Indent()
		if s = s.start(); !startsRun || !s.takesCrash() {
			continue
		}
		if !slices.ContainsFunc(found, func(t Tripwire) bool { return t.Line == s.Line }) {
			found = append(found, Tripwire{s.Line, s.Text[:s.Indent()] + crashes[f.Language] + "\n" + s.Text})
		}
	}
	return found
}

// start returns the line on which the statement that holds this one starts.
func (s site) start() site {
	for s.Number > 0 {
		switch {
		case !s.inBlock():
			s.Line = s.Parent
		case !s.startsStatement() || carriesOn.MatchString(s.Trimmed()) || clause.MatchString(s.Trimmed()):
			s.Line = s.Before(s.Line)
		default:
			return s
		}
	}
	return s
}

func (s site) takesCrash() bool { return s.Indent() > 0 && crashes[s.Language] != "" }
