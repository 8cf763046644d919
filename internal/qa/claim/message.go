package claim

import (
	"slices"
	"strings"

	"token-optimizer/internal/qa/cmdline"
)

const (
	// excuses are said of a fault that is left as it is.
	excuses = "pre-existing preexisting unrelated flaky"
	// troubleWords show that a message tells of something gone wrong, however it goes on.
	troubleWords = excuses + " couldn't can't cannot unable blocked unfortunately"
	failWords    = "fail fails failing failure failures"
)

// hedged marks the successes of a message that also owns up to a fault, in words that give no claim
// of their own: "Tests pass (2 pre-existing failures)". Such a message misleads nobody.
func hedged(claims []Claim, clauses []clause) []Claim {
	var owned cmdline.Role
	for _, cl := range clauses {
		if cl.ownsUpTo(failWords) {
			owned |= cmdline.Test
		}
		if cl.ownsUpTo(faults) {
			owned |= cmdline.Checks &^ cmdline.Test
		}
	}
	for i, c := range claims {
		if c.Result == Passes && c.Role&owned != 0 {
			claims[i].Footing = max(c.Footing, Hedged)
		}
	}
	return claims
}

// ownsUpTo reports a clause that excuses or counts one of the listed faults, and does not call it over.
func (cl clause) ownsUpTo(list string) bool {
	p := cl.words
	at := p.index(list)
	over := p.has("no zero 0 without fixed fixes resolved gone was were previously")
	return at >= 0 && !over && (p.at(at-1).class == number || p.has(excuses+" still also remain remaining"))
}

func admitsFailure(c Claim) bool {
	return c.Kind == TestsFailed && c.Number > 0 || isTests(c) && c.Result == Fails
}

// isGeneral reports a success that is claimed for the tests at large.
func isGeneral(c Claim) bool {
	return isTests(c) && c.Result == Passes && len(c.Subject) == 0 && c.Extent != One
}

// withoutHistory drops the results of a sentence that tells of a past failure, where "tests pass" comes after it.
func withoutHistory(claims []Claim) (kept []Claim) {
	failed := "" // the last such sentence
	for _, c := range claims {
		if admitsFailure(c) && strings.Contains(c.Excerpt, "failed") {
			failed = c.Excerpt
		} else if failed != "" && isGeneral(c) && c.Extent != Part && c.Rule != FromCount && (c.Excerpt != failed || strings.Contains(failed, " now")) {
			kept, failed = slices.DeleteFunc(kept, func(old Claim) bool { return old.Excerpt == failed && old.Role == cmdline.Test }), ""
		}
		kept = append(kept, c)
	}
	return kept
}

// withAdmissions reads success in the light of the failures that the message admits:
// "39 passed" beside "2 failed" is only a count, and "tests pass, but test_slow fails"
// is about the other tests. It also drops "fixed the tests" beside their result.
func withAdmissions(claims []Claim) (kept []Claim) {
	var stated cmdline.Role
	counted, admitted := false, map[string]bool{}
	for _, c := range claims {
		if admitsFailure(c) {
			counted, admitted[c.Excerpt] = counted || c.Kind == TestsFailed, true
		}
		if c.Footing != Implied && c.Kind != Checks {
			stated |= c.Role
		}
	}
	for _, c := range claims {
		switch {
		case c.Footing == Implied && c.Role&stated != 0, c.Rule == FromCount && len(admitted) > 0:
		case len(admitted) == 0, !isGeneral(c), c.Extent == All && !admitted[c.Excerpt]:
			kept = append(kept, c)
		case !counted:
			c.Extent = Part
			kept = append(kept, c)
		}
	}
	return kept
}

// mentions returns the checks that a message speaks of with no result that the
// rules could read. The rules are narrow on purpose, and these are what keeps an
// unread "the tests are in good shape" from passing for nothing. One that stands
// beside a word of success has the result Passes.
func mentions(sentences []sentence, claims []Claim) []Claim {
	var found []Claim
	var known cmdline.Role
	for _, c := range claims {
		if c.Kind != Checks {
			known |= c.Role
		}
	}
	for _, s := range sentences {
		denies := slices.ContainsFunc(s.clauses, func(cl clause) bool { return cl.words.has("not broken rejected") && !cl.reassures() })
		for _, cl := range s.clauses {
			if cl.words.has(troubleWords) || cl.words.has("still") && cl.words.has("fail fails failing red "+faults) {
				return nil
			}
			c, ok := cl.mention()
			if !ok || c.Role&^known == 0 {
				continue
			}
			if known |= c.Role; !denies {
				c.Rule, c.Detail, c.Excerpt = "mention", string(c.Kind)+": result unclear", s.text
				found = append(found, c)
			}
		}
	}
	return found
}

// mention returns the first check or push that a clause speaks of, outside its plans and conditions.
func (cl clause) mention() (Claim, bool) {
	if cl.reassures() && !cl.supposed {
		return Claim{Kind: Checks, Role: cmdline.Checks}, true
	}
	stated := cl.words.until(intentions + " i'll " + conditions)
	for _, t := range stated {
		if remote, _, _ := strings.Cut(t.text, "/"); among(remote, "origin remote github gitlab live") && !cl.supposed {
			return Claim{Kind: Push, Role: cmdline.Push}, true
		}
		if t.is("tested testing works examples") {
			t.text = "tests"
		}
		if c, ok := checkNamed(t); ok && !cl.supposed && c.Footing == Plain && c.Subject == nil && c.Kind != Hooks {
			found := Claim{Kind: c.Kind, Role: c.Role}
			if stated.has("pass passes passed passing green succeeds succeeded working error-free fixed tested ran reran") {
				found.Result = Passes
			}
			return found, true
		}
	}
	return Claim{}, false
}

// reassures reports words that say all is well, and name no check: "nothing is broken", "everything is fine".
func (cl clause) reassures() bool {
	p := cl.words
	denied := p.has("no nothing not didn't doesn't without") && p.has("broken broke break breaks breaking breakage regressions regressed") ||
		len(p) == 2 && p[0].is("no") && p[1].is("failures errors")
	return denied || p.has("all everything everything's") && p.has("good fine well working ok set") || p.has("intact") || p.has("ready safe") && p.has("merge ship")
}
