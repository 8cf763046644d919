package view

import (
	"errors"
	"strconv"
)

// Repeat leaves out neighbouring lines that the model already has.
type Repeat struct {
	Lines []int
	// Of names the file, or is empty for the output of a command.
	Of string
	// First is the number of the first line in that file or output, or 0 if that is
	// not known. In a Numbered source it is the host's number, and is not read.
	First int
	// Has reports whether the model has line i, as it now is.
	Has func(i int) bool
}

// LeastRepeat is the fewest lines that a Repeat stands for.
const LeastRepeat = 6

func (r Repeat) covers() []int { return r.Lines }

func (r Repeat) print(p *Plan) []string {
	first := r.First
	if p.numbers != nil {
		first = p.numbers[r.Lines[0]]
	}
	which := count(len(r.Lines), "line")
	if first > 0 {
		which = "lines " + strconv.Itoa(first) + "-" + strconv.Itoa(first+len(r.Lines)-1)
	}
	if r.Of == "" {
		return []string{markerStart + which + " of this output: the same as in its last run; run it again to get them]"}
	}
	return []string{markerStart + which + " of " + r.Of + ": unchanged since you last saw them; read again to get them]"}
}

func (r Repeat) check(p *Plan, _ []string, _ int) (Loss, error) {
	if len(r.Lines) < LeastRepeat || !consecutive(r.Lines) {
		return 0, errors.New("too few lines, or not neighbours")
	}
	for n, i := range r.Lines {
		if r.Has == nil || !r.Has(i) {
			return 0, errors.New("the model does not have a line")
		}
		if p.numbers != nil && (p.numbers[i] == 0 || p.numbers[i] != p.numbers[r.Lines[0]]+n) {
			return 0, errors.New("the lines are not neighbours in the file")
		}
	}
	return Known, nil
}
