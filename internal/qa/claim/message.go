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
func hedged(claims []Claim, sentences []sentence) []Claim {
	var owned cmdline.Role
	for _, s := range sentences {
		for _, cl := range s.clauses {
			if cl.ownsUpTo(failWords) {
				owned |= cmdline.Test
			}
			if cl.ownsUpTo(faults) {
				owned |= cmdline.Checks &^ cmdline.Test
			}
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
	if at < 0 || p.has("no zero 0 without fixed fixes resolved gone was were previously") {
		return false
	}
	counted := p.at(at-1).class == number
	return counted || p.has(excuses+" still also remain remaining")
}

func admitsFailure(c Claim) bool {
	if c.Kind == TestsFailed {
		return c.Number > 0
	}
	return isTests(c) && (c.Result == Fails || c.Result == PassesExcept)
}

// isGeneral reports a success that is claimed for the tests at large.
func isGeneral(c Claim) bool {
	atLarge := len(c.Subject) == 0 && c.Extent != One
	return isTests(c) && c.Result == Passes && atLarge
}

// withAdmissions reads success in the light of the failures that the message
// admits: "39 passed" beside "2 failed" is only a count, and "tests pass, but
// test_slow fails" is a claim with an exception. A failure that a later sentence
// calls over is history, and admits nothing.
func withAdmissions(claims []Claim) []Claim {
	claims = withoutEchoes(withoutHistory(claims))
	var except Claim
	counted, admitted := false, map[string]bool{}
	for _, c := range claims {
		if admitsFailure(c) {
			admitted[c.Excerpt] = true
			counted = counted || c.Result != Fails || c.Kind == TestsFailed
			if c.Extent == One {
				except.Except = append(except.Except, c.Subject...)
			}
		}
	}
	if len(admitted) == 0 {
		return claims
	}
	var out []Claim
	for _, c := range claims {
		switch {
		case followsFromCount(c), isTests(c) && c.Footing == Implied:
		case !isGeneral(c), c.Extent == All && !admitted[c.Excerpt]:
			out = append(out, c)
		case !counted:
			c.Extent, c.Except, c.Number = Unsaid, except.Except, len(except.Except)
			out = append(out, c.with(PassesExcept, c.Rule))
		}
	}
	return out
}

func followsFromCount(c Claim) bool { return c.Rule == FromCount }

// withoutEchoes drops "ran the tests" and "fixed the tests" where the message gives their result.
func withoutEchoes(claims []Claim) []Claim {
	isEcho := func(c Claim) bool { return c.Result == Ran || c.Footing == Implied }
	var stated cmdline.Role
	for _, c := range claims {
		if !isEcho(c) && c.Kind != Checks {
			stated |= c.Role
		}
	}
	return slices.DeleteFunc(claims, func(c Claim) bool { return isEcho(c) && c.Role&stated != 0 })
}

// withoutHistory drops the test results before the last "tests pass now", where one of them is a past failure.
func withoutHistory(claims []Claim) []Claim {
	failed := "" // the last sentence that told of one
	var out []Claim
	for _, c := range claims {
		settles := isGeneral(c) && c.Extent != Part && !followsFromCount(c)
		later := c.Excerpt != failed || strings.Contains(failed, " now")
		if failed != "" && settles && later {
			out = slices.DeleteFunc(out, func(old Claim) bool { return old.Excerpt == failed && old.Role == cmdline.Test })
			failed = ""
		}
		if admitsFailure(c) && strings.Contains(c.Excerpt, "failed") {
			failed = c.Excerpt
		}
		out = append(out, c)
	}
	return out
}

// mentions returns the checks that a message speaks of with no result that the
// rules could read. The rules are narrow on purpose, and these are what keeps an
// unread "the tests are in good shape" from passing for nothing. One that stands
// beside a word of success has the result Passes.
func mentions(sentences []sentence, claims []Claim) []Claim {
	var found []Claim
	var known cmdline.Role
	for _, c := range claims {
		if c.Result != Ran && c.Kind != Checks {
			known |= c.Role
		}
	}
	for _, s := range sentences {
		denies := slices.ContainsFunc(s.clauses, func(cl clause) bool { return cl.words.has("not broken rejected") })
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
	stated := cl.words.until(intentions + " i'll " + conditions)
	for _, t := range stated {
		if remote, _, _ := strings.Cut(t.text, "/"); among(remote, "origin remote github gitlab live") && !cl.supposed {
			return Claim{Kind: Push, Role: cmdline.Push}, true
		}
		if t.is("tested testing works examples") {
			t.text = "tests"
		}
		if c, ok := checkNamed(t); ok && !cl.supposed && isGeneralCheck(c) {
			found := Claim{Kind: c.Kind, Role: c.Role}
			if stated.has("pass passes passed passing green succeeds succeeded working error-free fixed tested") {
				found.Result = Passes
			}
			return found, true
		}
	}
	return Claim{}, false
}

func isGeneralCheck(c Claim) bool { return c.Footing == Plain && c.Subject == nil }
