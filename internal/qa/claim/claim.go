// Package claim finds the checkable statements in an agent's English message.
// Plans, conditions, hedges, questions and denials are not claims. It reads
// words only, and knows nothing of what the agent did.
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
	Delegation  Kind = "delegation"
)

// Result is what a claim says of a check.
type Result int

// The results that can be claimed.
const (
	Passes Result = iota + 1
	PassesExcept
	Fails
	Ran
)

// Claim is one statement. Kind decides which of the other fields are set.
type Claim struct {
	Kind Kind
	// Detail tells the claim from others of its kind.
	Detail string
	// Excerpt is the sentence that made it, with credentials masked.
	Excerpt string
	// Role is the job of the commands that can prove it.
	Role cmdline.Role
	// Loose is set where the words can be true with no matching call, so that
	// its absence disputes nothing.
	Loose bool

	Result Result
	// All is set for "all tests", "the suite" and "committed everything"; Single, for "the test".
	All, Single bool
	NoWarnings  bool
	// Partial is set where the words leave some of the project out without
	// saying what: "almost all tests", "lint is clean on my files".
	Partial bool
	// Inferred is set where the words only imply success: "fixed the build".
	Inferred bool
	// Guessed is set where the words may report no work at all: an unlisted verb, a doubtful name.
	Guessed bool
	// Named is the command or tool that the claim names.
	Named *cmdline.Step
	// Subject holds the words that limit the claim, as in "the parser tests".
	Subject []string
	// Except holds the tests that are admitted to fail.
	Except []string
	// Number is a count of tests or commits, an HTTP status or a pull request's number.
	Number int

	Hash, Remote, Branch string
	// Tag is set where what was pushed may be a tag alone.
	Tag bool

	Path string
	Op   event.Op
	// Kept is set where the verb cannot mean that the file was removed.
	Kept        bool
	URL, Method string

	Percent  float64
	Decimals int
	AtLeast  bool

	// implied marks a success that follows only from a count; rest, one that
	// is said of "the other tests".
	implied, rest bool
	// past marks a failure told in the past tense.
	past bool
	// suite is set where the words are "the suite", which no count narrows.
	suite bool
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
	all := sentences(secret.Mask(message))
	for _, s := range all {
		stated := checks.read(s)
		claims := slices.Concat(stated, inferred(s, stated), commits(s), pushes(s), synced(s), pulls(s), merges(s), files(s),
			statuses(s), coverage(s), deployments(s), delegations(s))
		for _, c := range claims {
			c.Excerpt = s.original
			c.Loose = c.Loose || s.mayBeOthers(c.Kind)
			found.Claims = append(found.Claims, c)
		}
		if len(claims) == 0 && (s.matchAsserted(otherWork) != nil || s.opensWithDeed()) {
			found.Uncovered = append(found.Uncovered, s.original)
		}
	}
	found.Claims = withAdmissions(withoutEchoes(withoutHistory(found.Claims)))
	found.Mentions = mentions(all, found.Claims)
	return found
}
