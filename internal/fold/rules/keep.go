package rules

import (
	"strings"

	"token-optimizer/internal/fold/text"
)

// Whatever a rule says, a line stays if it is unusual, or if one that stays would be misread without it.

// keepUnusual keeps a line whose words no other has, among lines that nearly all have the
// same ones. A pattern that allows for any name of a test would else take a remark for part of it.
func (j judged) keepUnusual() {
	const usualFrom, mostKinds = 10, 4 // lines with the same words; wordings that one drop may have
	type tally struct {
		first map[text.Hash]int // each wording's line, or -1 once it has two
		lines int
	}
	var words text.Words
	tallies := map[*cut]*tally{}
	for i, c := range j.cuts {
		if c == nil || !c.lines.Match(j.lines[i]) {
			continue
		}
		t := tallies[c]
		if t == nil {
			t = &tally{first: map[text.Hash]int{}}
			tallies[c] = t
		}
		if t.lines++; len(t.first) <= mostKinds {
			words.Read(j.lines[i])
			if _, known := t.first[words.Frame]; known {
				i = -1
			}
			t.first[words.Frame] = i
		}
	}
	for _, t := range tallies {
		for _, i := range t.first {
			if i >= 0 && len(t.first) <= mostKinds && t.lines >= usualFrom+len(t.first) {
				j.cuts[i] = nil
			}
		}
	}
}

// keepVerdicts keeps the verdict on a test that printed something, or that follows an
// error in a run that passed. Without it, a test that passed would read as one that failed.
func (j judged) keepVerdicts() {
	passed, owed := !j.failed && j.Kind == "tests", false
	for i, c := range j.cuts {
		if c == nil {
			owed = owed || passed && text.IsCrash(j.lines[i])
			continue
		}
		if !c.ofTests || c.ifNext != nil || strings.HasPrefix(j.lines[i], "{") || !owed && len(j.printed) == 0 {
			continue
		}
		for word := range strings.FieldsSeq(j.lines[i]) {
			owed = owed || j.printed[word]
			delete(j.printed, word)
		}
		if owed {
			j.cuts[i], owed = nil, false
		}
	}
}

// keepHeadings keeps each line that one which stays is indented under.
func (j judged) keepHeadings() {
	var above []int // the dropped lines that the next may stand under
	for i, c := range j.cuts {
		for len(above) > 0 && !text.IndentedUnder(j.lines[i], j.lines[above[len(above)-1]]) {
			above = above[:len(above)-1]
		}
		if c != nil && !c.InPlace {
			above = append(above, i)
		} else if c == nil {
			for _, heading := range above {
				j.cuts[heading] = nil
			}
			above = above[:0]
		}
	}
}
