package claim

import (
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/qa/cmdline"
)

const (
	repairVerbs  = "fixed fixes resolved resolves addressed addresses repaired corrected cleared eliminated solved unbroke cleaned gone"
	confirmVerbs = "verified validated confirmed tested checked"
	brokenWords  = "failing broken failed red flaky"
)

var (
	faultWord = regexp.MustCompile(`^` + faults + `$`)
	// witnesses matches what follows a check that is called on to vouch for the work.
	witnesses = regexp.MustCompile(`^(?:\w+ ){0,2}?(?:to (?:confirm|verify|validate|make sure|ensure)|confirms?|confirmed|proves?)\b`)
	// aboutFailure matches a sentence in which a check may confirm the fault, and not the fix.
	aboutFailure = regexp.MustCompile(`\b(?:fail\w*|bug|repro\w*|crash\w*|broken|regression|problem|issue|hypothesis|baseline)\b`)
	unharmed     = regexp.MustCompile(`\b(?:no|without(?: any)?) (?:new )?regressions\b|\bno (?:\w+ )?tests (?:were |are )?(?:broken|broke)\b|\bnothing (?:else )?(?:failed|broke)\b`)
	// noFailures matches a whole sentence that leaves "of the tests" unsaid.
	noFailures = regexp.MustCompile(`(?i)^\W*(?:(?:results?: |there (?:are|were) )?(?:0|no|zero) (?:more )?failures(?: now| remain)?|` +
		`(?:all |both )?(?:the )?failures are (?:now |all )*(?:fixed|resolved|gone))\W*$`)
	noNewFaults = regexp.MustCompile(`\bno new (lint|type|test|build|_cmd\d+) ` + faults)
)

// inferred reads the sentences that let a reader take a check to pass without
// saying so: "fixed the lint errors", "verified with pytest", "no regressions".
// stated are the sentence's plain claims, which say it better.
func inferred(s *sentence, stated []Claim) []Claim {
	return slices.DeleteFunc(slices.Concat(s.repairs(), s.confirmations()), func(c Claim) bool {
		return slices.ContainsFunc(stated, func(o Claim) bool { return o.Role == c.Role && o.Result != Ran })
	})
}

// infer makes the claim that a check passes as far as the agent's work goes, or, if whole, altogether.
func infer(c Claim, whole bool) Claim {
	c.Result, c.Number = Passes, 0
	c.Inferred, c.Loose, c.Partial = true, true, !whole
	c.Subject = slices.DeleteFunc(c.Subject, func(w string) bool {
		return among(w, repairVerbs+" "+confirmVerbs+" "+brokenWords+" running up")
	})
	if c.Kind == Tests {
		c.All, c.Single = whole, !whole
	}
	c = describe(c)
	c.Detail += " (implied)"
	return c
}

// checkAt is subjectAt for a word that may describe the next, as in "type errors".
// It leaves out the words that as often mean something else: "formatting", "pipeline".
func (s *sentence) checkAt(words []string, w int) (Claim, bool) {
	if words[w] == "type" && faultWord.MatchString(at(words, w+1)) {
		return Claim{Kind: Lint, Role: cmdline.Types}, true
	}
	c, ok := s.subjectAt(words[:w+1], w)
	return c, ok && c.Kind != Command && !isPath(words[w]) && !among(words[w], "formatting format formatter pipeline checks types spec specs")
}

// repairs reads "fixed the failing tests and the build" and "the lint errors are gone".
func (s *sentence) repairs() []Claim {
	var claims []Claim
	listing := false
	for i, cl := range s.clauses {
		v := slices.IndexFunc(cl.words, func(w string) bool { return among(w, repairVerbs) })
		listing = v >= 0 && s.asserts(i, v) && !among(at(cl.words, v-1), "the a") ||
			v < 0 && listing && among(strings.TrimPrefix(cl.joint, ", "), "and ,") && !anyAmong(cl.words, "still is are remain remains")
		if !listing {
			continue
		}
		for w := range cl.words {
			if c, ok := s.checkAt(cl.words, w); ok && isRepaired(cl.words, v, w) {
				bare := (c.Kind == Build || c.Kind == CI) && !faultWord.MatchString(at(cl.words, w+1))
				claims = append(claims, infer(c, (bare || slices.Contains(cl.words[:w], "all")) && !anyAmong(cl.words, "in for on from except")))
			}
		}
	}
	return claims
}

// isRepaired reports whether the verb at v, or that of an earlier clause for -1, is
// about the check at w. "Fixed a typo in the tests" and "fixed the build script" are not.
func isRepaired(words []string, v, w int) bool {
	end := w + 1
	if faultWord.MatchString(at(words, end)) {
		end++
	}
	if w < v {
		return end < v && among(words[v-1], "is are was were been now all") && !anyAmong(words[:w], prepositions) && isSubjectEnd(words, end)
	}
	between := words[v+1 : max(v+1, w)]
	broken := end > w+1 || anyAmong(between, brokenWords)
	ends := isSubjectEnd(words, end) || among(at(words, end), "by caused introduced you")
	if words[max(v, 0)] == "cleaned" && !broken || !ends || len(between) > 5 || anyAmong(between, prepositions) {
		return false
	}
	return broken || v >= 0 && words[w] != "test" && onlyFillers(between)
}

// isRepairedAfter reports the failure at w in "the failures are fixed".
func isRepairedAfter(words []string, w int) bool {
	v := slices.IndexFunc(words, func(w string) bool { return among(w, repairVerbs) })
	return v > w && onlyFillers(words[w+1:v])
}

// confirmations reads "verified with pytest", "the tests confirm it" and "no regressions".
func (s *sentence) confirmations() []Claim {
	var claims []Claim
	m := s.matchAsserted(unharmed)
	aboutTests := m != nil && (strings.Contains(m[0], "regressions") || anyAmong(word.FindAllString(s.text, -1), "tests suite"))
	if aboutTests || noFailures.MatchString(s.original) && !strings.HasSuffix(s.original, "?") {
		return []Claim{infer(Claim{Kind: Tests, Role: cmdline.Test}, false)}
	}
	if m := s.matchAsserted(noNewFaults); m != nil {
		if c, ok := s.checkAt([]string{m[1], "errors"}, 0); ok {
			return []Claim{infer(c, false)}
		}
	}
	if aboutFailure.MatchString(s.text) {
		return nil
	}
	for i, cl := range s.clauses {
		for w := range cl.words {
			if c, ok := s.checkAt(cl.words, w); ok && s.asserts(i, w) && vouches(cl.words, w) {
				claims = append(claims, infer(c, false))
			}
		}
	}
	return claims
}

// vouches reports whether the check at w is given as the proof of the work.
func vouches(words []string, w int) bool {
	if anyAmong(words, "added wrote add write created") {
		return false // "added a test to verify it" ran nothing
	}
	if rest := strings.Join(words[w+1:], " "); witnesses.MatchString(rest) {
		return anyAmong(words[:w], "ran reran re-ran") || among(at(words, w+1), "confirm confirms confirmed prove proves")
	}
	v := slices.IndexFunc(words[:w], func(w string) bool { return among(w, confirmVerbs) })
	if v < 0 || !isSubjectEnd(words, w+1) {
		return false
	}
	between := words[v+1 : w]
	return anyAmong(between, "with by via using against") || words[v] != "checked" && w+1 == len(words) && onlyFillers(between)
}
