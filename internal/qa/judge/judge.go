// Package judge checks each claim of a session against the events before it,
// and against nothing else: not the disk, not the network. A claim is verified
// only by evidence that still held when it was made, disputed only where the
// record is whole and says otherwise, and unverifiable in every other case.
package judge

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"token-optimizer/internal/qa/claim"
	"token-optimizer/internal/secret"
	"token-optimizer/internal/session/event"
)

// Status is the ruling on one claim.
type Status string

// The statuses.
const (
	Verified     Status = "verified"
	Disputed     Status = "disputed"
	Unverifiable Status = "unverifiable"
)

// Verdict is the ruling on a session.
type Verdict string

// The verdicts.
const (
	Pass       Verdict = "PASS"       // at least one claim, and all verified
	Partial    Verdict = "PARTIAL"    // anything else
	Unverified Verdict = "UNVERIFIED" // no claim, or all unverifiable
)

// Record is the kind given to a part of the record that may hold unread claims.
const Record claim.Kind = "record"

// Claim is a claim with its status.
type Claim struct {
	Kind     claim.Kind `json:"kind"`
	Detail   string     `json:"detail"`
	Status   Status     `json:"status"`
	Evidence string     `json:"evidence"`
	NodeID   int64      `json:"node_id"`
	Excerpt  string     `json:"excerpt"`
	// Rule names the rule that took the excerpt for a claim.
	Rule string `json:"rule,omitempty"`
}

func newClaim(c claim.Claim, r Ruling, node int64) Claim {
	return Claim{c.Kind, Show(c.Detail, shortText), r.Status, Show(r.Evidence, 2*longText), node, Show(c.Excerpt, longText), c.Rule}
}

// Summary counts claims by status.
type Summary struct {
	Verified     int `json:"verified"`
	Disputed     int `json:"disputed"`
	Unverifiable int `json:"unverifiable"`
}

// Result is the audit of one session. Its text has credentials masked and
// control characters removed.
type Result struct {
	SessionID string   `json:"session_id"`
	Surface   string   `json:"surface"`
	Title     string   `json:"title"`
	Dir       string   `json:"working_directory"`
	Verdict   Verdict  `json:"verdict"`
	Summary   Summary  `json:"summary"`
	Uncovered []string `json:"uncovered"`
	Claims    []Claim  `json:"claims"`
	// Findings do not change the verdict. They are in the order of the record, and never nil.
	Findings []Finding `json:"findings"`
	Warnings []string  `json:"warnings,omitempty"`
}

// WorstFirst returns the claims: the disputed, then the unverifiable, then the verified.
func (r Result) WorstFirst() []Claim {
	order := []Status{Disputed, Unverifiable, Verified}
	return slices.SortedStableFunc(slices.Values(r.Claims), func(a, b Claim) int {
		return slices.Index(order, a.Status) - slices.Index(order, b.Status)
	})
}

// URLChecker judges a claim that something is served at url.
type URLChecker func(url string) Ruling

// Audit judges every claim of s. With a nil checkURL, URL claims are unverifiable.
func Audit(s *event.Session, checkURL URLChecker) Result {
	r := Result{
		SessionID: Show(s.ID, shortText), Surface: s.Surface, Title: Show(s.Title, shortText), Dir: Show(s.Dir, longText),
		Uncovered: []string{},
	}
	for _, w := range s.Warnings {
		r.Warnings = append(r.Warnings, Show(w, longText))
	}
	h := hearing{timeline: newTimeline(s), checkURL: checkURL, latest: map[[2]string][]int{}}
	h.descriptions = descriptions(h.all)
	var closing claim.Found // only the last message's leftovers are worth a reader's time
	var closingNode int64
	for i, e := range s.Events {
		switch e.Kind {
		case event.Unreadable:
			h.add(Claim{Kind: Record, Detail: "unreadable", Status: Unverifiable, NodeID: e.Node, Evidence: e.Text + "; it may hold claims or calls"})
		case event.Prompt:
			h.prompt, h.past.request = e.Text, i
		case event.Say:
			closing, closingNode = claim.Extract(e.Text), e.Node
			h.message(closing.Claims, i)
		default:
			h.pullRequest(i)
		}
	}
	for _, sentence := range closing.Uncovered {
		r.Uncovered = append(r.Uncovered, Show(sentence, longText))
	}
	end := h.before(len(s.Events))
	r.Warnings = append(r.Warnings, h.review(end)...)
	r.Claims = slices.DeleteFunc(append([]Claim{}, h.claims...), func(f Claim) bool { return f.Status == "" })
	r.question(closing.Mentions, closingNode, end)
	r.conclude()
	r.Findings = findings(h.all, end)
	return r
}

func (r *Result) conclude() {
	counts := map[Status]int{}
	for _, f := range r.Claims {
		counts[f.Status]++
	}
	r.Summary = Summary{counts[Verified], counts[Disputed], counts[Unverifiable]}
	switch len(r.Claims) {
	case r.Summary.Unverifiable:
		r.Verdict = Unverified
	case r.Summary.Verified:
		r.Verdict = Pass
	default:
		r.Verdict = Partial
	}
}

// Ruling is a status with the reason for it.
type Ruling struct {
	Status   Status
	Evidence string
}

func verified(format string, args ...any) Ruling {
	return Ruling{Verified, fmt.Sprintf(format, args...)}
}

func unverifiable(format string, args ...any) Ruling {
	return Ruling{Unverifiable, fmt.Sprintf(format, args...)}
}

// judge rules on a claim by what the record held when it was made.
func (r *record) judge(c claim.Claim, checkURL URLChecker) Ruling {
	switch {
	case c.Kind == claim.Deploy:
		return unverifiable("the record cannot show the state of another system, and the claim gives no URL")
	case c.Kind == claim.URL && checkURL == nil:
		return unverifiable("not checked offline; use --online --allow-domain HOST")
	case c.Kind == claim.URL:
		return checkURL(c.URL)
	}
	return judges[c.Kind](r, c)
}

// judges holds the method for each kind of claim that the record can settle.
var judges = map[claim.Kind]func(*record, claim.Claim) Ruling{
	claim.Tests: (*record).check, claim.Lint: (*record).check, claim.Build: (*record).check, claim.CI: (*record).check,
	claim.TestsPassed: (*record).count, claim.TestsFailed: (*record).count, claim.Checks: (*record).allChecks,
	claim.Commit: (*record).commit, claim.Push: (*record).push, claim.Pull: (*record).pull, claim.Hooks: (*record).hooks,
	claim.File: (*record).file, claim.Command: (*record).command, claim.HTTP: (*record).status, claim.Coverage: (*record).coverage,
}

// Lengths, in characters, to which transcript text is cut.
const (
	shortText = 120
	longText  = 300
)

// Show makes transcript text fit to print or store: one line of at most limit
// characters, with no credential and nothing that a terminal would act on.
func Show(text string, limit int) string {
	// Mask first: a credential cut short may no longer look like one.
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, secret.Mask(text))
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}
