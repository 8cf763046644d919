package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/settings"
	"token-optimizer/internal/secret"
)

// BypassTrailer is the commit trailer that waives what the rules find up to that commit.
const BypassTrailer = "Guard-Bypass"

// Violation is one thing that a rule objects to.
type Violation struct {
	Rule    string `json:"rule"`
	Message string `json:"message,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Text    string `json:"text"`
}

func (h Violation) String() string {
	text := h.Rule + ": " + h.Text
	if h.Message != "" {
		text += " (" + h.Message + ")"
	}
	return secret.Mask(text)
}

// GuardResult is what the rules made of a change.
type GuardResult struct {
	Blocked  []Violation `json:"blocked,omitempty"`
	Bypassed []Violation `json:"bypassed,omitempty"`
	// Reasons are those of the bypasses, if any was needed.
	Reasons []string `json:"reasons,omitempty"`
}

// GuardCheck is one run of the rules.
type GuardCheck struct {
	Repo  git.Repo
	Rules []settings.Guard
	Env   []string // of the rules' commands
	Base  string   // the commit at which the change starts
	Head  string   // its last commit
	Tree  string   // its files, which may be ahead of Head
}

// Run applies the rules.
func (c GuardCheck) Run(ctx context.Context) (GuardResult, error) {
	hits, err := c.since(ctx, c.Base)
	if err != nil || len(hits) == 0 {
		return GuardResult{}, err
	}
	last, reasons, err := c.bypasses(ctx)
	if err != nil || last == "" {
		return GuardResult{Blocked: hits}, err
	}
	later, err := c.since(ctx, last)
	var result GuardResult
	for _, hit := range hits {
		if slices.ContainsFunc(later, func(h Violation) bool { return h.Rule == hit.Rule && h.Text == hit.Text }) {
			result.Blocked = append(result.Blocked, hit)
		} else {
			result.Bypassed, result.Reasons = append(result.Bypassed, hit), reasons
		}
	}
	return result, err
}

func (c GuardCheck) since(ctx context.Context, old string) ([]Violation, error) {
	if len(c.Rules) == 0 {
		return nil, nil
	}
	lines, err := changedLines(ctx, c.Repo, old, c.Tree)
	if err != nil {
		return nil, err
	}
	var all []Violation
	for _, rule := range c.Rules {
		name := cmp.Or(rule.Name, rule.Pattern, rule.Command)
		var hits []Violation
		if rule.Pattern != "" {
			hits = newMatches(rule, lines)
		} else if hits, err = c.newFailures(ctx, rule.Command, old); err != nil {
			return nil, fmt.Errorf("guard %q: %w", name, err)
		}
		for _, hit := range hits {
			hit.Rule, hit.Message, hit.Text = name, rule.Message, secret.Mask(hit.Text)
			all = append(all, hit)
		}
	}
	return all, nil
}

// bypasses returns the newest commit that has a bypass, and the reasons of all that do.
func (c GuardCheck) bypasses(ctx context.Context) (last string, reasons []string, err error) {
	log, err := c.Repo.Run(ctx, "log", "-z", "--topo-order", "--no-show-signature", "--format=%H%n%B", c.Base+".."+c.Head)
	for entry := range strings.SplitSeq(log, "\x00") {
		commit, message, _ := strings.Cut(entry, "\n")
		for line := range strings.Lines(message) {
			key, reason, _ := strings.Cut(line, ":")
			if reason = strings.TrimSpace(reason); strings.EqualFold(key, BypassTrailer) && reason != "" {
				last, reasons = cmp.Or(last, commit), append(reasons, reason)
			}
		}
	}
	return last, reasons, err
}
