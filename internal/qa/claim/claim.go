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

// Footing is how surely the words report the agent's own finished work.
type Footing int

// The footings, the firmest first.
const (
	Plain   Footing = iota // it is false if no call could have done it
	Loose                  // it can be true with no call: another's deed, a state of things
	Hedged                 // a failed run may not contradict it: "passes on main", or beside an admitted failure
	Implied                // a success that is left to be understood: "fixed the build"
	Faint                  // perhaps no report at all; it counts only where a call settles it
)

// Extent is how much a claim takes in.
type Extent int

// The extents.
const (
	Unsaid Extent = iota // "tests pass"
	All                  // "all tests", "committed everything"
	One                  // "the test"
	Part                 // some, not named: "the other tests", "lint on my files"
)

// The rules that bear on how a claim is judged.
const (
	CountOnly = "result" // a result whose check is not named with it: "41 passed"
	FromCount = "count"  // the success that follows from such a count
	Compiles  = "builds" // "it compiles", which says less than "the build passes"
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
	Role    cmdline.Role
	Footing Footing
	Extent  Extent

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
}

// Extract returns the claims of a Markdown message, in order.
func Extract(message string) Found {
	var found Found
	var checks checkReader
	var clauses []clause
	all := sentences(secret.Mask(message))
	for _, s := range all {
		claims := s.claims(&checks)
		if len(claims) == 0 && s.opensWithAction() {
			found.Uncovered = append(found.Uncovered, s.text)
		}
		found.Claims, clauses = append(found.Claims, claims...), append(clauses, s.clauses...)
	}
	found.Claims = hedged(withAdmissions(withoutHistory(found.Claims)), clauses)
	found.Mentions = mentions(all, found.Claims)
	return found
}

// claims tries the rules on each clause that the sentence states.
func (s sentence) claims(checks *checkReader) []Claim {
	var claims []Claim
	checks.startSentence()
	// What was done at another time may be on no record.
	recalls := slices.ContainsFunc(s.clauses, func(c clause) bool { return c.words.has("already previous earlier yesterday ago") })
	own := true // no clause so far has brought in another doer or topic
	for i, cl := range s.clauses {
		if cl.sentence, cl.index = &s, i; cl.supposed {
			checks.pending = nil
			continue
		}
		footing := Loose
		if own || cl.words.skip(openers).at(0).is(speaker) {
			footing = Plain
		}
		found := slices.Concat(checks.read(cl), workDone(cl, footing), values(cl))
		own = own && (len(found) > 0 || cl.words.isOwnReport())
		for _, one := range found {
			if one.Excerpt = s.text; recalls {
				one.Footing = max(one.Footing, Loose)
			}
			claims = append(claims, one)
		}
	}
	return claims
}
