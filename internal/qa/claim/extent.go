package claim

import "slices"

// echoes reports whether clause i shares the success of the one before it:
// "and so does lint", "(lint too)", "all green: tests, lint, build".
func (r *checkReader) echoes(i int) bool {
	c := r.s.clauses[i]
	if !r.passed || c.unreal {
		return false
	}
	for w, word := range c.words {
		if _, names := r.s.subjectAt(c.words, w); !names && !among(word, fillers+" so including included") {
			return false
		}
	}
	for _, next := range r.s.clauses[i+1:] {
		if slices.ContainsFunc(next.words, func(w string) bool { return resultOf(w) != 0 || among(w, "_yes _no") }) {
			return false // that result is theirs
		}
	}
	opensList := c.joint == ":" && anyAmong(r.s.clauses[i-1].words, "all everything")
	return r.listing || opensList || anyAmong(c.words, "too also well does do did including included")
}

// leavesSomeOut reports a success that is claimed for an unnamed part only,
// or for how the code reads ("the tests look good").
// "The other tests pass too" leaves nothing out.
func leavesSomeOut(words []string, c Claim) bool {
	return anyAmong(words, "look looks") || c.rest && !anyAmong(words, "too also still well") || anyAmong(words, "almost nearly most mostly only") ||
		anyAmong(words, "files code lines") && anyAmong(words, "changed touched modified edited my new")
}
