// Package guard applies a team's rules to a change. It objects only to what is
// new since the base, so an old failure never blocks anyone.
package guard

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

// Trailer is the commit trailer that waives what the rules find up to that commit.
const Trailer = "Guard-Bypass"

// Hit is one thing that a rule objects to.
type Hit struct {
	Rule    string `json:"rule"`
	Message string `json:"message,omitempty"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Text    string `json:"text"`
}

func (h Hit) String() string {
	text := h.Rule + ": " + h.Text
	if h.Message != "" {
		text += " (" + h.Message + ")"
	}
	return secret.Mask(text)
}

// Result is what the rules made of a change.
type Result struct {
	Blocked  []Hit `json:"blocked,omitempty"`
	Bypassed []Hit `json:"bypassed,omitempty"`
	// Reasons are those of the bypasses, if any was needed.
	Reasons []string `json:"reasons,omitempty"`
}

// Check is one run of the rules.
type Check struct {
	Repo  git.Repo
	Rules []settings.Guard
	Env   []string // of the rules' commands
	Base  string   // the commit at which the change starts
	Head  string   // its last commit
	Tree  string   // its files, which may be ahead of Head
}

// Run applies the rules.
func (c Check) Run(ctx context.Context) (Result, error) {
	hits, err := c.since(ctx, c.Base)
	if err != nil || len(hits) == 0 {
		return Result{}, err
	}
	last, reasons, err := c.bypasses(ctx)
	if err != nil || last == "" {
		return Result{Blocked: hits}, err
	}
	later, err := c.since(ctx, last)
	var result Result
	for _, hit := range hits {
		if slices.ContainsFunc(later, func(h Hit) bool { return h.Rule == hit.Rule && h.Text == hit.Text }) {
			result.Blocked = append(result.Blocked, hit)
		} else {
			result.Bypassed, result.Reasons = append(result.Bypassed, hit), reasons
		}
	}
	return result, err
}

func (c Check) since(ctx context.Context, old string) ([]Hit, error) {
	if len(c.Rules) == 0 {
		return nil, nil
	}
	lines, err := changedLines(ctx, c.Repo, old, c.Tree)
	if err != nil {
		return nil, err
	}
	var all []Hit
	for _, rule := range c.Rules {
		name := cmp.Or(rule.Name, rule.Pattern, rule.Command)
		var hits []Hit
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
func (c Check) bypasses(ctx context.Context) (last string, reasons []string, err error) {
	log, err := c.Repo.Run(ctx, "log", "-z", "--topo-order", "--no-show-signature", "--format=%H%n%B", c.Base+".."+c.Head)
	for entry := range strings.SplitSeq(log, "\x00") {
		commit, message, _ := strings.Cut(entry, "\n")
		for line := range strings.Lines(message) {
			key, reason, _ := strings.Cut(line, ":")
			if reason = strings.TrimSpace(reason); strings.EqualFold(key, Trailer) && reason != "" {
				last, reasons = cmp.Or(last, commit), append(reasons, reason)
			}
		}
	}
	return last, reasons, err
}
