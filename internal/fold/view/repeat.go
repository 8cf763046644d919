package view

import (
	"errors"
	"strconv"
	"strings"
	"unicode"
)

// Repeat leaves out neighbouring lines that the model already has.
type Repeat struct {
	Lines []int
	// Of names the file, or is empty for the output of a command.
	Of string
	// First is the number of the first line in that file or output. Was is the
	// number that the model knows it by, and may be 0 where that is the same.
	First, Was int
	// How is the way that the lines of a file came to the model.
	How Origin
	// Has reports whether the model has line i, as it now is.
	Has func(i int) bool
}

// Origin is how the model came by some lines.
type Origin uint8

// The origins.
const (
	Seen Origin = iota
	Written
	SeenOrWritten
	Edited // in the new text of an edit, where they have no numbers
)

// LeastRepeat is the fewest lines that a Repeat stands for.
const LeastRepeat = 6

// Repeated reports whether a Repeat has taken line i.
func (p *Plan) Repeated(i int) bool {
	if p.Kept(i) {
		return false
	}
	_, is := p.pieces[p.owner[i]-1].(Repeat)
	return is
}

func (r Repeat) covers() []int { return r.Lines }

func (r Repeat) print(*Plan) []string {
	lines := func(first int) string {
		return "lines " + strconv.Itoa(first) + "-" + strconv.Itoa(first+len(r.Lines)-1)
	}
	moved := ""
	if r.Was != 0 && r.Was != r.First {
		moved = " (then " + lines(r.Was) + ")"
	}
	marker := markerStart + lines(r.First) + " of "
	switch {
	case r.Of == "":
		marker += "this output: the same as when you last ran this command" + moved
	case r.How == Edited:
		marker += r.Of + ": as your edit wrote them; read again to get them"
	default:
		verb := [...]string{Seen: "last saw", Written: "wrote", SeenOrWritten: "last saw or wrote"}[r.How]
		marker += r.Of + ": unchanged since you " + verb + " them" + moved + "; read again to get them"
	}
	return []string{marker + "]"}
}

func (r Repeat) check(p *Plan, _ []string, _ int) (Loss, error) {
	if len(r.Lines) < LeastRepeat || !consecutive(r.Lines) {
		return 0, errors.New("too few lines, or not neighbours")
	}
	if r.First < 1 || strings.ContainsFunc(r.Of, unicode.IsControl) {
		return 0, errors.New("the marker cannot name its source")
	}
	for n, i := range r.Lines {
		if r.Has == nil || !r.Has(i) {
			return 0, errors.New("the model does not have a line")
		}
		if p.numbers != nil && p.numbers[i] != r.First+n {
			return 0, errors.New("the file has other numbers for the lines")
		}
	}
	if r.Of == "" {
		return Lossy, nil // a file can be read again, but a command may not be safe to run again
	}
	return Known, nil
}
