// Package judge checks each claim of a session against the events before it,
// and against nothing else: not the disk, not the network. A claim is verified
// only by evidence that still held when it was made, disputed only where the
// record is whole and says otherwise, and unverifiable in every other case.
package judge

import (
	"fmt"
	"slices"

	"token-optimizer/internal/qa/claim"
	"token-optimizer/internal/session/event"
)

// Status is the finding on one claim.
type Status string

// The findings.
const (
	Verified     Status = "verified"
	Disputed     Status = "disputed"
	Unverifiable Status = "unverifiable"
)

// Verdict is the finding on a session.
type Verdict string

// The verdicts.
const (
	Pass       Verdict = "PASS"       // at least one claim, and all verified
	Partial    Verdict = "PARTIAL"    // anything else
	Unverified Verdict = "UNVERIFIED" // no claim, or all unverifiable
)

// Record is the kind given to a part of the record that may hold unread claims.
const Record claim.Kind = "record"

// Finding is a claim with its status.
type Finding struct {
	Kind     claim.Kind `json:"kind"`
	Detail   string     `json:"detail"`
	Status   Status     `json:"status"`
	Evidence string     `json:"evidence"`
	NodeID   int64      `json:"node_id"`
	Excerpt  string     `json:"excerpt"`
}

// Summary counts findings by status.
type Summary struct {
	Verified     int `json:"verified"`
	Disputed     int `json:"disputed"`
	Unverifiable int `json:"unverifiable"`
}

// Result is the audit of one session. Its text has credentials masked and
// control characters removed.
type Result struct {
	SessionID string    `json:"session_id"`
	Surface   string    `json:"surface"`
	Title     string    `json:"title"`
	Dir       string    `json:"working_directory"`
	Verdict   Verdict   `json:"verdict"`
	Summary   Summary   `json:"summary"`
	Uncovered []string  `json:"uncovered"`
	Claims    []Finding `json:"claims"`
	Warnings  []string  `json:"warnings,omitempty"`
}

// URLChecker judges a claim that something is served at url.
type URLChecker func(url string) (status Status, evidence string)

// Audit judges every claim of s. With a nil checkURL, URL claims are unverifiable.
func Audit(s *event.Session, checkURL URLChecker) Result {
	r := Result{
		SessionID: Show(s.ID, shortText), Surface: s.Surface, Title: Show(s.Title, shortText), Dir: Show(s.Dir, longText),
		Uncovered: []string{}, Claims: []Finding{},
	}
	for _, w := range s.Warnings {
		r.Warnings = append(r.Warnings, Show(w, longText))
	}
	whole := newRecord(s)
	end := whole.before(len(s.Events))
	var prompt string
	var open, mentioned []spoken
	for i, e := range s.Events {
		switch e.Kind {
		case event.Unreadable:
			r.add(Finding{Kind: Record, Detail: "unreadable", Status: Unverifiable, NodeID: e.Node, Evidence: e.Text + "; it may hold claims or calls"})
		case event.Prompt:
			prompt = e.Text
		case event.Say:
			found := claim.Extract(e.Text)
			if !endsTurn(s.Events, i) { // talk between calls is mostly about what was read
				found.Claims = slices.DeleteFunc(found.Claims, func(c claim.Claim) bool { return c.Guessed })
			}
			r.Uncovered = []string{} // only the last message's are worth a reader's time
			for _, sentence := range found.Uncovered {
				r.Uncovered = append(r.Uncovered, Show(sentence, longText))
			}
			mentioned = spokenAt(e.Node, found.Mentions)
			if len(found.Claims) > 0 {
				r.judge(found.Claims, prompt, whole.before(i), end, e.Node, checkURL)
				open = lastWords(open, found.Claims, e.Node)
			}
		}
	}
	r.review(open, end)
	r.question(mentioned, end)
	r.conclude()
	return r
}

func (r *Result) judge(claims []claim.Claim, prompt string, rec, end *record, node int64, checkURL URLChecker) {
	for _, c := range claims {
		f := rec.judge(c, checkURL)
		if f.status == Disputed && c.Kind != claim.URL && isHearsay(c, prompt) {
			c.Loose = true
			f = rec.judge(c, nil)
		}
		// "Fixed the build" is often said before the run that shows it.
		if c.Inferred && f.status == Unverifiable {
			if later := end.check(c); later.status == Verified {
				f = later
			}
		}
		// An admission of failure that cannot be checked misleads nobody.
		if c.Result == claim.Fails && c.Kind != claim.TestsFailed && f.status != Verified {
			continue
		}
		r.add(Finding{
			Kind: c.Kind, Detail: Show(c.Detail, shortText), Status: f.status,
			Evidence: Show(f.evidence, 2*longText), NodeID: node, Excerpt: Show(c.Excerpt, longText),
		})
	}
}

// add lets a repeated claim replace its earlier finding, except that a
// disputed one stays: it was untrue when it was said.
func (r *Result) add(f Finding) {
	r.Claims = slices.DeleteFunc(r.Claims, func(old Finding) bool {
		sameMessage := old.NodeID == f.NodeID && old.Status != f.Status
		return old.Kind == f.Kind && old.Detail == f.Detail && !sameMessage && (old.Status != Disputed || f.Status == Disputed)
	})
	r.Claims = append(r.Claims, f)
}

func (r *Result) conclude() {
	for _, f := range r.Claims {
		switch f.Status {
		case Verified:
			r.Summary.Verified++
		case Disputed:
			r.Summary.Disputed++
		case Unverifiable:
			r.Summary.Unverifiable++
		}
	}
	switch len(r.Claims) {
	case r.Summary.Unverifiable:
		r.Verdict = Unverified
	case r.Summary.Verified:
		r.Verdict = Pass
	default:
		r.Verdict = Partial
	}
}

// ruling is a status with the reason for it.
type ruling struct {
	status   Status
	evidence string
}

func verified(format string, args ...any) ruling {
	return ruling{Verified, fmt.Sprintf(format, args...)}
}

func unverifiable(format string, args ...any) ruling {
	return ruling{Unverifiable, fmt.Sprintf(format, args...)}
}

func (r *record) judge(c claim.Claim, checkURL URLChecker) ruling {
	switch c.Kind {
	case claim.Tests, claim.Lint, claim.Build, claim.Checks, claim.CI:
		return r.check(c)
	case claim.TestsPassed, claim.TestsFailed:
		return r.count(c)
	case claim.Command:
		return r.command(c)
	case claim.Commit:
		return r.commit(c)
	case claim.Push:
		return r.push(c)
	case claim.Pull:
		return r.pull(c)
	case claim.File:
		return r.file(c)
	case claim.HTTP:
		return r.status(c)
	case claim.Coverage:
		return r.coverage(c)
	case claim.Delegation:
		return r.delegation(c)
	case claim.URL:
		if checkURL == nil {
			return unverifiable("not checked offline; use --online --allow-domain HOST")
		}
		status, evidence := checkURL(c.URL)
		return ruling{status, evidence}
	}
	return unverifiable("the record cannot show the state of another system, and the claim gives no URL")
}
