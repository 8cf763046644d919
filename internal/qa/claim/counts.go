package claim

import (
	"slices"
	"strconv"
	"strings"
)

func isCounted(words []string, w int) bool {
	_, _, ok := countBefore(words, w)
	return ok
}

// countBefore returns the number in "41 passed", "two failing" and "39/41 tests pass".
func countBefore(words []string, w int) (n, total int, ok bool) {
	for j := w - 1; j >= 0; j-- {
		if n, total, ok := count(words[j]); ok {
			return n, total, true
		}
		if !onlyFillers(words[j:j+1]) && !among(words[j], "tests test specs examples unit existing") || resultOf(words[j]) != 0 {
			break
		}
	}
	return 0, 0, false
}

// isShare reports tests that no runner counts apart, as in "the 3 new tests".
func isShare(c Claim) bool { return anyAmong(c.Subject, "new failing") }

// countAfter returns the number in "tests pass (41/41)" and "passes all 41 tests".
func (r *checkReader) countAfter(i, w int) (n, total int, ok bool) {
	rest := r.s.clauses[i].words[w+1:]
	if len(rest) == 0 && i+1 < len(r.s.clauses) {
		rest = r.s.clauses[i+1].words
	}
	if at(rest, 0) == "all" {
		rest = rest[1:]
	}
	if len(rest) == 1 || len(rest) == 2 && among(rest[1], "tests total specs") {
		return count(rest[0])
	}
	return 0, 0, false
}

func (r *checkReader) count(c Claim, result Result, n, total int, limits bool) {
	counted := c
	counted.Kind, counted.Number, counted.Detail, counted.implied = TestsPassed, n, strconv.Itoa(n), false
	if result == Fails {
		counted.Kind, counted.Subject = TestsFailed, slices.DeleteFunc(slices.Clone(c.Subject), func(w string) bool { return onlyFillers([]string{w}) })
	}
	// "The 8 existing tests" may be part of a larger run.
	counted.Loose = c.rest || strings.Contains(r.s.text, "existing")
	r.claims = append(r.claims, counted)
	switch {
	case result == Passes && n == total && n > 0:
		if c.Number, c.implied, c.Result = 0, true, Passes; limits {
			c.Number = n
		}
		r.claims = append(r.claims, describe(c))
	case result == Passes && n < total:
		counted.Kind, counted.Result, counted.Number, counted.All = Tests, PassesExcept, total-n, false
		r.claims = append(r.claims, describe(counted))
	}
}

// exceptions reads what follows "except": a number of tests, or their names.
func (r *checkReader) exceptions(c Claim, i int) {
	_, rest, _ := strings.Cut(r.s.text[r.s.clauses[i].start:], "except")
	words := word.FindAllString(rest, -1)
	c.Result, c.All, c.Number, c.implied = PassesExcept, false, 1, false
	for _, w := range words {
		if value := r.s.cased(r.s.atoms.value(w)); isAtom(w, "code") || testName.MatchString(value) {
			c.Except = append(c.Except, value)
		}
	}
	c.Number = max(1, len(c.Except))
	if j := slices.IndexFunc(words[:min(2, len(words))], func(w string) bool { _, _, ok := count(w); return ok }); j >= 0 {
		c.Number, _, _ = count(words[j])
	} else if len(c.Except) == 0 && anyAmong(words, "tests ones those some few") {
		c.Number = 0 // any number
	}
	r.claims = append(r.claims, describe(c))
}
