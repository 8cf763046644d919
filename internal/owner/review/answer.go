package review

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"token-optimizer/internal/owner/prove"
)

// Label is the kind of a finding.
type Label string

// The labels, gravest first.
const (
	Defect     Label = "defect"
	ProcessGap Label = "process_gap"
	TestGap    Label = "test_gap"
	Wording    Label = "wording"
)

func labels() []Label { return []Label{Defect, ProcessGap, TestGap, Wording} }

// The statuses of a claim.
const (
	True       = "TRUE"
	False      = "FALSE"
	Unverified = "UNVERIFIED"
)

// Finding is one fault.
type Finding struct {
	Label Label  `json:"label"`
	Text  string `json:"text"`
	File  string `json:"file"`
	Line  int    `json:"line"`
}

// Claim is a sentence of the PR description, and whether it holds.
type Claim struct {
	Claim    string `json:"claim"`
	Status   string `json:"status"`
	Evidence string `json:"evidence"`
}

// Answer is what a reviewer hands in.
type Answer struct {
	Findings  []Finding      `json:"findings"`
	Claims    []Claim        `json:"claims"`
	Breakages []prove.Mutant `json:"breakages"`
	// Equivalent are prove's survivors that change nothing which a test could see.
	Equivalent []prove.Acceptance `json:"equivalent,omitempty"`
}

// ParseAnswer refuses whatever it does not understand: a slip in an answer must not read as a pass.
func ParseAnswer(data []byte) (Answer, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	var answer Answer
	if err := json.Unmarshal(data, &answer); err != nil {
		return Answer{}, fmt.Errorf("its answer is not the JSON asked for: %w", err)
	}
	var present struct{ Findings json.RawMessage }
	if json.Unmarshal(data, &present) != nil || present.Findings == nil {
		return Answer{}, errors.New(`its answer has no "findings" list`)
	}
	for i, f := range answer.Findings {
		if !slices.Contains(labels(), f.Label) || strings.TrimSpace(f.Text) == "" {
			return Answer{}, fmt.Errorf("its finding %d needs a text and one of the labels %v; it has %q",
				i+1, labels(), f.Label)
		}
	}
	for i, c := range answer.Claims {
		if !slices.Contains([]string{True, False, Unverified}, c.Status) || strings.TrimSpace(c.Claim) == "" {
			return Answer{}, fmt.Errorf("its claim %d needs a sentence and TRUE, FALSE or UNVERIFIED; it has %q",
				i+1, c.Status)
		}
	}
	for i, b := range answer.Breakages {
		if b.File == "" || b.Old == "" {
			return Answer{}, fmt.Errorf(`its breakage %d needs "file" and "old"`, i+1)
		}
	}
	for i, e := range answer.Equivalent {
		if e.File == "" || e.Line < 1 || strings.TrimSpace(e.Reason) == "" {
			return Answer{}, fmt.Errorf(`its equivalent %d needs "file", "line" and "reason"`, i+1)
		}
		answer.Equivalent[i].By = "the reviewer"
	}
	return answer, nil
}
