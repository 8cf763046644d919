package claim

import (
	"regexp"
	"slices"
)

const (
	gitVerbs = "committed pushed opened merged"
	// ownWork holds the words that can stand before a verb without naming another doer.
	ownWork = `a an this i'm we've change changes fix fixes work code commit commits branch pr file files edits new draft
		already successfully then finally additionally first next`
)

var (
	// longAgo matches a time before the session, of which its record says nothing.
	longAgo = regexp.MustCompile(`\b(?:yesterday|last (?:week|month|year)|(?:days?|weeks?|months?|years?) ago|in 20\d\d|` +
		`in (?:the|a|an) (?:last|previous|earlier|recent) \w+)\b|^(?:latest|last) commit\b|^(?:this|that|the) (?:pr|commit) \w+ed\b`)
	// byHook matches a check that git ran, which leaves no call of its own.
	byHook      = regexp.MustCompile(`\b(?:in|via|during|by) the (?:\S+ )?hooks?\b`)
	firstPerson = regexp.MustCompile(`\b(?:i|we|my)\b`)
)

// mayBeOthers reports whether a claim may tell of what somebody else did, or
// did before the session: "Dependabot updated go.mod". The record cannot dispute that.
func (s *sentence) mayBeOthers(kind Kind) bool {
	if longAgo.MatchString(s.text) || byHook.MatchString(s.text) {
		return true
	}
	if !slices.Contains([]Kind{File, Commit, Push, Pull}, kind) || firstPerson.MatchString(s.text) {
		return false
	}
	for _, c := range s.clauses {
		v := slices.IndexFunc(c.words, func(w string) bool { _, ok := verbOp(w); return ok || among(w, gitVerbs) })
		if v >= 0 {
			return slices.ContainsFunc(c.words[:v], func(w string) bool {
				return w[0] != '_' && !onlyFillers([]string{w}) && !among(w, ownWork) && !hash.MatchString(w)
			})
		}
	}
	return false
}

// opensWithDeed reports a sentence such as "Rotated the keys" or "I rotated the keys".
func (s *sentence) opensWithDeed() bool {
	if len(s.clauses) == 0 {
		return false
	}
	words := s.clauses[0].words
	v := slices.IndexFunc(words, func(w string) bool { return !among(w, "i i've we we've have also _yes") })
	return isParticiple(at(words, v)) && !among(words[v], "need based") && v+1 < len(words) && s.asserts(0, v+1)
}
