package thread

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"token-optimizer/internal/owner/review"
	"token-optimizer/internal/owner/sanitize"
	"token-optimizer/internal/secret"
)

// A builder's outcomes.
const (
	outcomeBuilt    = "built"
	outcomeQuestion = "question"
	outcomeDecision = "decision"
	outcomeApproval = "approval"
	outcomeOwner    = "owner"
	outcomeDecline  = "decline"
)

// A tester's outcomes.
const (
	outcomeWorks   = "works"
	outcomeFails   = "fails"
	outcomeBlocked = "blocked"
)

const (
	maxQuestions = 5
	maxOptions   = 26 // one for each letter
	// A comment has room for 65,536 characters, and these texts share it.
	maxLongBytes  = 10_000
	maxShortBytes = 3_000
	maxTitleBytes = 200
)

type question struct {
	Text    string   `json:"text"`
	Options []string `json:"options"`
}

func (q question) malformed() bool {
	return blank(q.Text) || len(q.Options) < 2 || len(q.Options) > maxOptions
}

// answer is what a builder or a tester hands in.
type answer struct {
	Outcome  string      `json:"outcome"`
	Handover string      `json:"handover"`
	Tier     review.Tier `json:"tier"`
	Work
	Questions []question `json:"questions"`
	question
	Recommendation string `json:"recommendation"`
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

func parseAnswer(data []byte, tester bool) (answer, error) {
	var a answer
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &a); err != nil {
		return answer{}, fmt.Errorf("its answer is not the JSON asked for: %w", err)
	}
	if err := a.check(tester); err != nil {
		return answer{}, fmt.Errorf("its answer %w", err)
	}
	keep := func(text string, limit int) string { return sanitize.Truncate(secret.Mask(text), limit) }
	a.Title, a.Body, a.Steps = keep(a.Title, maxTitleBytes), keep(a.Body, maxLongBytes), keep(a.Steps, maxShortBytes)
	a.MergeOrder, a.Text = keep(a.MergeOrder, maxShortBytes), keep(a.Text, maxShortBytes)
	a.Unverified = strings.FieldsFunc(keep(strings.Join(a.Unverified, "\x00"), maxShortBytes), func(r rune) bool { return r == 0 })
	if a.Handover = secret.Mask(a.Handover); len(a.Handover) > maxLongBytes { // its end is what the next builder needs
		a.Handover = "[…] " + strings.ToValidUTF8(a.Handover[len(a.Handover)-maxLongBytes:], "")
	}
	return a, nil
}

func (a answer) check(tester bool) error {
	if tester {
		if blank(a.Text) || !slices.Contains([]string{outcomeWorks, outcomeFails, outcomeBlocked}, a.Outcome) {
			return errors.New("needs a text, and the outcome works, fails or blocked")
		}
		return nil
	}
	switch a.Outcome {
	case outcomeBuilt:
		if slices.ContainsFunc([]string{a.Title, a.Body, a.Steps}, blank) {
			return errors.New("needs a title, a pr_body and test_steps")
		}
	case outcomeQuestion:
		if n := len(a.Questions); n == 0 || n > maxQuestions || slices.ContainsFunc(a.Questions, question.malformed) {
			return errors.New("needs one to five questions, each with a text and at least two options")
		}
	case outcomeDecision:
		if a.malformed() || blank(a.Recommendation) {
			return errors.New("needs a text, at least two options and a recommendation")
		}
	case outcomeApproval, outcomeOwner:
		if blank(a.Text) {
			return errors.New("needs a text")
		}
	case outcomeDecline:
	default:
		return fmt.Errorf("has the unknown outcome %q", sanitize.Truncate(a.Outcome, maxTitleBytes))
	}
	return nil
}
