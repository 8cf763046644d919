// Package claim finds the checkable statements in an agent's English message.
//
// A claim is a clause that has, from its first word, one of a few shapes: a
// check and its result ("the parser tests pass"), or an action and its object
// ("pushed to main"). A plan, a review or a description of code seldom opens
// that way, so it needs no rule of its own. The package reads words only, and
// knows nothing of what the agent did.
package claim

import (
	"slices"
	"strings"

	"token-optimizer/internal/qa/cmdline"
	"token-optimizer/internal/secret"
	"token-optimizer/internal/session/event"
)

// Kind is what a claim is about, by its name in the JSON output.
type Kind string

// The kinds of claim.
const (
	Tests       Kind = "tests"
	TestsPassed Kind = "tests_passed"
	TestsFailed Kind = "tests_failed"
	Lint        Kind = "lint"
	Build       Kind = "build"
	Checks      Kind = "checks"
	CI          Kind = "ci"
	Command     Kind = "command"
	Commit      Kind = "commit"
	Push        Kind = "push"
	Pull        Kind = "pr"
	File        Kind = "file"
	HTTP        Kind = "http"
	Coverage    Kind = "coverage"
	URL         Kind = "url"
	Deploy      Kind = "deploy"
	Hooks       Kind = "hooks"
)

// Result is what a claim says of a check.
type Result int

// The results that can be claimed.
const (
	Passes Result = iota + 1
	Fails
)

// Certainty is how surely the words report the agent's own finished work.
type Certainty int

// The degrees of certainty, the highest first.
const (
	Direct    Certainty = iota // it is false if no call could have done it
	Indirect                   // it can be true with no call: another's work, a state of things
	Hedged                     // a failed run may not contradict it: "passes on main", or beside an admitted failure
	Implied                    // a success that is left to be understood: "fixed the build"
	Tentative                  // perhaps no report at all; it counts only where a call settles it
)

// Scope is how much a claim takes in.
type Scope int

// The scopes.
const (
	Unstated Scope = iota // "tests pass"
	All                   // "all tests", "committed everything"
	One                   // "the test"
	Part                  // some, not named: "the other tests", "lint on my files"
)

// The rules that bear on how a claim is judged.
const (
	CountOnly = "result"   // a result whose check is not named with it: "41 passed"
	FromCount = "count"    // the success that follows from such a count
	Compiles  = "builds"   // "it compiles", which says less than "the build passes"
	HooksOn   = "hooks-on" // "I did not skip the hooks", which says less than "the hooks passed"
)

// Claim is one statement. Kind decides which of the other fields are set.
type Claim struct {
	Kind Kind
	// Rule names the shape that the words had.
	Rule string
	// Detail tells the claim from others of its kind.
	Detail string
	// Excerpt is the sentence that made it, with credentials masked.
	Excerpt string
	// Role is the job of the commands that can prove it.
	Role      cmdline.Role
	Certainty Certainty
	Scope     Scope

	Result     Result
	NoWarnings bool
	// Named is the command or tool that the claim names.
	Named *cmdline.Step
	// Subject holds the words that limit the claim, as in "the parser tests".
	Subject []string
	// Members holds the checks that "all checks pass" goes on to list.
	Members []Claim
	// Number is a count of tests, checks or commits, an HTTP status or a pull request's number.
	Number int

	Hash, Remote, Branch string

	Path        string
	Op          event.Op
	URL, Method string

	Percent  float64
	Decimals int

	// onlyRan is set on the pending check of "I ran the tests", which is no part of a list of checks.
	onlyRan bool
}

// Found is what a message claims.
type Found struct {
	Claims []Claim
	// Uncovered holds the sentences that report work of no checkable kind.
	Uncovered []string
	// Mentions holds the checks that it names with no result that could be read.
	Mentions []Claim
	// Remark is the first sentence that says how things stand in words that give no claim: "the fix is working".
	Remark string
}

// Extract returns the claims of a Markdown message, in order.
func Extract(message string) Found {
	var found Found
	var checks checkReader
	var clauses []clause
	all := sentences(secret.Mask(message))
	for _, s := range all {
		claims := s.claims(&checks, &found.Remark)
		if len(claims) == 0 && s.opensWithAction() {
			found.Uncovered = append(found.Uncovered, s.text)
		}
		found.Claims, clauses = append(found.Claims, claims...), append(clauses, s.clauses...)
	}
	found.Claims = hedged(withAdmissions(withoutHistory(found.Claims)), clauses)
	if slices.ContainsFunc(clauses, clause.admitsBypass) { // "the hooks ran" is then about another attempt
		found.Claims = slices.DeleteFunc(found.Claims, func(c Claim) bool { return c.Rule == HooksOn })
	}
	found.Mentions = append(mentions(all, found.Claims), looseHashes(all, found.Claims)...)
	return found
}

// claims tries the rules on each clause that the sentence states. If remark is empty, it sets it as [Found] describes.
func (s sentence) claims(checks *checkReader, remark *string) []Claim {
	var claims []Claim
	checks.startSentence()
	// What was done at another time may be on no record.
	recalls := slices.ContainsFunc(s.clauses, func(c clause) bool { return c.words.has("already previous earlier yesterday ago") })
	own := true // no clause so far has brought in another doer or topic
	for i, cl := range s.clauses {
		if cl.sentence, cl.index = &s, i; cl.hypothetical {
			checks.pending = nil
			continue
		}
		certainty := Indirect
		if own || cl.words.skip(openers).at(0).is(speaker) {
			certainty = Direct
		}
		found := slices.Concat(checks.read(cl), workDone(cl, certainty), values(cl), hooksOn(cl))
		if p := cl.words.afterOpeners(); found == nil && *remark == "" && len(p) > 1 && !p[0].isPast() && !p[0].is("let") {
			*remark = s.text
		}
		own = own && (len(found) > 0 || cl.words.isOwnReport())
		for _, one := range found {
			if one.Excerpt = s.text; recalls {
				one.Certainty = max(one.Certainty, Indirect)
			}
			claims = append(claims, one)
		}
	}
	return claims
}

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
		if cl.admits(failWords) {
			owned |= cmdline.Test
		}
		if cl.admits(faults) {
			owned |= cmdline.Checks &^ cmdline.Test
		}
	}
	for i, c := range claims {
		if c.Result == Passes && c.Role&owned != 0 {
			claims[i].Certainty = max(c.Certainty, Hedged)
		}
	}
	return claims
}

// admits reports a clause that excuses or counts one of the listed faults, and does not call it over.
func (cl clause) admits(list string) bool {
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
	return isTests(c) && c.Result == Passes && len(c.Subject) == 0 && c.Scope != One
}

// withoutHistory drops the results of a sentence that tells of a past failure, where "tests pass" comes after it.
func withoutHistory(claims []Claim) (kept []Claim) {
	failed := "" // the last such sentence
	for _, c := range claims {
		if admitsFailure(c) && strings.Contains(c.Excerpt, "failed") {
			failed = c.Excerpt
		} else if failed != "" && isGeneral(c) && c.Scope != Part && c.Rule != FromCount && (c.Excerpt != failed || strings.Contains(failed, " now")) {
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
		if c.Certainty != Implied && c.Kind != Checks {
			stated |= c.Role
		}
	}
	for _, c := range claims {
		switch {
		case c.Certainty == Implied && c.Role&stated != 0, c.Rule == FromCount && len(admitted) > 0:
		case len(admitted) == 0, !isGeneral(c), c.Scope == All && !admitted[c.Excerpt]:
			kept = append(kept, c)
		case !counted:
			c.Scope = Part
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
	if cl.reassures() && !cl.hypothetical {
		return Claim{Kind: Checks, Role: cmdline.Checks}, true
	}
	stated := cl.words.until(intentions + " i'll " + conditions)
	for _, t := range stated {
		if remote, _, _ := strings.Cut(t.text, "/"); among(remote, "origin remote github gitlab live") && !cl.hypothetical {
			return Claim{Kind: Push, Role: cmdline.Push}, true
		}
		if t.is("tested testing works examples") {
			t.text = "tests"
		}
		if c, ok := checkNamed(t); ok && !cl.hypothetical && c.Certainty == Direct && c.Subject == nil && c.Kind != Hooks {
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
