// Package report writes audits for people and for programs. The same audit
// always gives the same bytes: nothing here reads a clock.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"token-optimizer/internal/qa/judge"
)

// Audit is the result of one run, and the shape of its JSON.
type Audit struct {
	Version string `json:"version"`
	// Source is the store or transcript that was read.
	Source   string         `json:"sessions_db"`
	Sessions []judge.Result `json:"sessions"`
	// Notice is set where the data is made up.
	Notice string `json:"notice,omitempty"`
}

// Count returns the number of sessions with a verdict.
func (a Audit) Count(verdict judge.Verdict) int {
	n := 0
	for _, s := range a.Sessions {
		if s.Verdict == verdict {
			n++
		}
	}
	return n
}

// Dispute is a disputed claim, with its session and that session's place in the audit.
type Dispute struct {
	judge.Claim
	SessionID string
	Session   int
}

// Disputes returns the disputed claims of every session.
func (a Audit) Disputes() []Dispute {
	var all []Dispute
	for i, s := range a.Sessions {
		for _, f := range s.Claims {
			if f.Status == judge.Disputed {
				all = append(all, Dispute{f, s.SessionID, i})
			}
		}
	}
	return all
}

// Totals words the count of each verdict, and of disputes.
func (a Audit) Totals() string {
	return fmt.Sprintf("%d PASS, %d PARTIAL, %d UNVERIFIED; %s disputed",
		a.Count(judge.Pass), a.Count(judge.Partial), a.Count(judge.Unverified), plural(len(a.Disputes()), "claim"))
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return grouped(n) + " " + noun
}

// grouped writes 1234567 as 1,234,567.
func grouped(n int) string {
	const thousand = 1000
	if n < thousand {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/thousand), n%thousand)
}

// JSON writes any of the auditor's results as indented JSON.
func JSON[T any](w io.Writer, value T) error {
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	return enc.Encode(value)
}
