package text

import (
	"slices"
	"strings"
)

// Norm is what is usual at each place in some like lines. It learns that from
// all of them or from a sample, and must not be added to once it has been asked.
type Norm map[int]*place

type place struct {
	total   int
	numbers []uint64
	words   map[string]int
	sorted  bool
}

// LeastForNorm is the fewest lines of which something can be usual.
const LeastForNorm = 8

// number reads a word such as 12, 0.25 or 40ms, in thousandths.
func number(word string) (uint64, bool) {
	thousandths, unit := cutDecimal(word)
	return thousandths, Digits(word) > 0 && (unit == "" || isUnit(unit))
}

// IsMeasure reports whether a word is a number with a unit of time or size.
func IsMeasure(word string) bool {
	_, unit := cutDecimal(word)
	return Digits(word) > 0 && isUnit(unit)
}

// Add notes the word that one line has at a place.
func (n Norm) Add(at int, word string) {
	if n[at] == nil {
		n[at] = &place{words: map[string]int{}}
	}
	p := n[at]
	p.total++
	p.words[word]++
	if value, ok := number(word); ok {
		p.numbers = append(p.numbers, value)
	}
}

// Odd returns a hash of how a word stands out at its place, or 0 if it does not. A number stands out
// if it is an outlier by Tukey's rule or a rare zero, and any other word if it is rare where the others recur.
func (n Norm) Odd(at int, word string) Hash {
	const recurs, mostRare = 4, 2 // times
	p := n[at]
	if p == nil || p.total < LeastForNorm {
		return 0
	}
	if value, ok := number(word); ok && 4*len(p.numbers) >= 3*p.total {
		if !p.sorted {
			slices.Sort(p.numbers)
			p.sorted = true
		}
		low, high := p.numbers[len(p.numbers)/4], p.numbers[len(p.numbers)*3/4]
		switch reach := (high - low) * 3 / 2; {
		case value > high+reach:
			return EmptyHash.With(uint64(at)).With('>')
		case value+reach < low, value == 0 && p.words[word] <= mostRare:
			return EmptyHash.With(uint64(at)).With('<')
		}
	} else if len(p.words)*recurs <= p.total && p.words[word] <= mostRare {
		return EmptyHash.With(uint64(at)).WithString(word)
	}
	return 0
}

// Minority reports whether a place has few values, as a status does, and another is commoner than this one.
func (n Norm) Minority(at int, word string) bool {
	const fewValues = 4
	p := n[at]
	if p == nil || p.total < LeastForNorm || len(p.words) > min(fewValues, p.total/fewValues) {
		return false
	}
	for other, uses := range p.words {
		if uses > p.words[word] || uses == p.words[word] && other < word {
			return true
		}
	}
	return false
}

// CutPart returns the first number, word or ID within a field, and what follows it. Of "/a/0.5s" that is "a".
func CutPart(field string) (part, rest string) {
	start := 0
	for start < len(field) && !isAlphanumeric(field[start]) && field[start] < 0x80 {
		start++
	}
	field = field[start:]
	end := Digits(field)
	if end > 0 && strings.HasPrefix(field[end:], ".") && Digits(field[end+1:]) > 0 {
		end++
	}
	for end < len(field) && (isAlphanumeric(field[end]) || field[end] >= 0x80) {
		end++
	}
	return field[:end], field[end:]
}
