// Package report writes audits for people and for programs. The same audit
// always gives the same bytes: nothing here reads a clock.
package report

import (
	"encoding/json"
	"io"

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

// JSON writes any of the auditor's results as indented JSON.
func JSON[T any](w io.Writer, value T) error {
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	return enc.Encode(value)
}
