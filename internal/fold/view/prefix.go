package view

import (
	"slices"
	"strings"
)

// Prefix is what a runner puts before each line of the programs that it runs: a CI job
// and its step, a service or a package, and perhaps the time. The zero value is none.
type Prefix struct {
	Label string
	Timed bool
}

// Unprefix takes the prefix off each line. The view says it once, wherever it changes.
func (s *Source) Unprefix(cut func(line string) (Prefix, string)) {
	s.prefixes, s.altered = make([]Prefix, len(s.Lines)), true
	for i, line := range s.Lines {
		if s.prefixes[i], s.Lines[i] = cut(line); line == "" && i > 0 {
			s.prefixes[i] = s.prefixes[i-1]
		}
	}
}

// PrefixOf returns the prefix that was taken off line i.
func (s *Source) PrefixOf(i int) Prefix {
	if s.prefixes == nil {
		return Prefix{}
	}
	return s.prefixes[i]
}

// A Prefix stands in the view like a piece, but for no line.

func (Prefix) covers() []int                            { return nil }
func (Prefix) check(*Plan, []string, int) (Loss, error) { return Lossy, nil }

func (x Prefix) print(*Plan) []string {
	start := "`" + strings.TrimSpace(x.Label) + "`"
	switch {
	case x == Prefix{}:
		return []string{"[lines with no prefix:]"}
	case x.Label == "":
		start = "a time"
	case x.Timed:
		start += " and a time"
	}
	return []string{"[lines that start with " + start + ":]"}
}

// mixesPrefixes reports whether a piece would show one program's lines as another's.
func (p *Plan) mixesPrefixes(piece Piece) bool {
	if p.prefixes == nil {
		return false
	}
	lines := piece.covers()
	switch piece := piece.(type) {
	case Rule, Room, Index:
		return false
	case footnote:
		lines = slices.Concat(lines, piece.about(p))
	}
	return slices.ContainsFunc(lines, func(i int) bool { return p.prefixes[i] != p.prefixes[lines[0]] })
}
