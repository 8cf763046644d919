package prove

import (
	"fmt"
	"path"
	"slices"
)

// Acceptance is someone's word that the survivors on a line need no test.
type Acceptance struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
	By     string `json:"by,omitempty"`
}

func (a Acceptance) String() string {
	text := fmt.Sprintf("%s:%d: %s", path.Clean(a.File), a.Line, a.Reason)
	if a.By != "" {
		text += " (accepted by " + a.By + ")"
	}
	return text
}

// Accept returns the report with the trials on these lines accepted, and the verdict that follows.
// It takes in those that no run can decide, since they hang or do not build.
func (r Report) Accept(acceptances []Acceptance) Report {
	r.Trials, r.Notes = slices.Clone(r.Trials), slices.Clone(r.Notes)
	for _, a := range acceptances {
		used := false
		for i, t := range r.Trials {
			undecidable := t.Undecided && (t.Outcome == Timeout || t.Outcome == NoBuild)
			if path.Clean(a.File) == t.File && a.Line == t.Line && (t.survived() || undecidable) {
				r.Trials[i].Accepted, used = &a, true
			}
		}
		if !used {
			r.Notes = append(r.Notes, fmt.Sprintf("Nothing survived at %s:%d, so there was nothing to accept.", a.File, a.Line))
		}
	}
	r.Verdict = verdictOf(r.Trials)
	return r
}

// Accepted returns the acceptances that apply to some trial.
func (r Report) Accepted() (all []Acceptance) {
	for _, t := range r.Trials {
		if t.Accepted != nil && !slices.Contains(all, *t.Accepted) {
			all = append(all, *t.Accepted)
		}
	}
	return all
}
