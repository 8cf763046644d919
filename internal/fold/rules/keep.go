package rules

import (
	"iter"
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
)

// Whatever a rule says, a line stays if it is unusual, or if one that stays would be misread without it.

// keepUnusual keeps a line that no other is like, among lines that are nearly all alike: in their words,
// or failing that in how many they have. A pattern that allows for any name of a test would else take a
// remark for part of it. For the same reason, a rule for every command needs more than a line or two.
func (j judged) keepUnusual() {
	const rareAmong, mostRare = 8, 2 // lines
	var byDrop text.Groups[*activeDrop, int]
	for i, c := range j.drops {
		if c != nil && c.lines.Match(j.lines[i]) {
			byDrop.Add(c, i)
		}
	}
	var words text.Words
	wording := func(line string) text.Hash { words.Read(line); return words.Wording }
	for n, lines := range byDrop.Values {
		if c := byDrop.Keys[n]; c.guessed && c.ofTests && c.ifNext == nil {
			j.keepResults(lines)
		}
		for _, alike := range slices.Concat(j.fewKinds(lines, wording, 4), j.fewKinds(lines, wordCount, 2)) {
			if len(alike) <= mostRare && (len(alike)*rareAmong <= len(lines) || byDrop.Keys[n].general && len(lines) <= mostRare) {
				for _, i := range alike {
					j.drops[i] = nil
				}
			}
		}
	}
}

// keepResults is for lines that only look like passing tests, and so may hold a result as well as a name.
// One stays if it has a word that stands out at its place, or a status that is not the commonest.
// The first of the others then stays too, to show what they have there.
func (j judged) keepResults(lines []int) {
	const sampled = 1000
	norm, sample, kept := text.Norm{}, -1, false
	for n := 0; n < len(lines); n += 1 + len(lines)/sampled {
		for at, word := range placedWords(j.lines[lines[n]]) {
			norm.Add(at, word)
		}
	}
	for _, i := range lines {
		for at, word := range placedWords(j.lines[i]) {
			if norm.Odd(at, word) != 0 || norm.Minority(at, word) {
				j.drops[i], kept = nil, true
			}
		}
		if sample < 0 && j.drops[i] != nil {
			sample = i
		}
	}
	if kept && sample >= 0 {
		j.drops[sample] = nil
	}
}

// placedWords yields each word of a line but its durations twice: by its place from the start, and from the end.
func placedWords(line string) iter.Seq2[int, string] {
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t,;=()[]", r) })
	if last := len(words) - 1; last > 0 && text.Letters(words[last]) > 0 && text.IsMeasure(words[last-1]+words[last]) {
		words = words[:last-1]
	}
	words = slices.DeleteFunc(words, text.IsMeasure)
	return func(yield func(int, string) bool) {
		for at, word := range words {
			if !yield(at, word) || !yield(at-len(words), word) {
				return
			}
		}
	}
}

// fewKinds groups lines by their kind, or returns nil if they have more than so many.
func (j judged) fewKinds(lines []int, kindOf func(string) text.Hash, most int) [][]int {
	var kinds text.Groups[text.Hash, int]
	for _, i := range lines {
		if kinds.Add(kindOf(j.lines[i]), i); len(kinds.Keys) > most {
			return nil
		}
	}
	return kinds.Values
}

func wordCount(line string) (n text.Hash) {
	for range strings.FieldsSeq(line) {
		n++
	}
	return n
}

// keepVerdicts keeps the verdict on a test that printed something, or that follows an
// error in a run that passed. Without it, a test that passed would read as one that failed.
func (j judged) keepVerdicts() {
	passed, owed := !j.failed && j.Kind == "tests", false
	for i, c := range j.drops {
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
			j.drops[i], owed = nil, false
		}
	}
}

// keepHeadings keeps each line that one which stays is indented under.
func (j judged) keepHeadings() {
	var above []int // the dropped lines that the next may stand under
	for i, c := range j.drops {
		for len(above) > 0 && !text.IndentedUnder(j.lines[i], j.lines[above[len(above)-1]]) {
			above = above[:len(above)-1]
		}
		if c != nil && !c.InPlace {
			above = append(above, i)
		} else if c == nil {
			for _, heading := range above {
				j.drops[heading] = nil
			}
			above = above[:0]
		}
	}
}
