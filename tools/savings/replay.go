package main

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/fold"
	"token-optimizer/internal/optimizer/deliver"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/tokens"
)

// Mode is a way to run the product.
type Mode string

// The modes.
const (
	Default      Mode = "default"
	FoldFailures Mode = "--fold-failures"
)

// Raw is what the command printed: stdout, then stderr.
func (c Case) Raw() string { return string(c.Stdout) + string(c.Stderr) }

// Replay returns what `run` prints for the case, header included, and why.
// Nothing is stored, and the header names a fixed ID.
func (c Case) Replay(mode Mode) (string, reason.Code) {
	options := fold.Options{FoldFailures: mode == FoldFailures, Truncation: tokens.Halves(c.limit())}
	delivery := deliver.Decide(deliver.Request{
		Input:   fold.Input{Argv: c.Argv, ExitCode: c.Exit, Stdout: c.Stdout, Stderr: c.Stderr},
		Options: options,
		Fold:    fold.Fold,
		ID:      "482913057716",
		Program: "~/.local/bin/token-optimizer",
	})
	if !delivery.Folded() {
		return c.Raw(), delivery.Reason
	}
	return string(delivery.Stdout) + string(delivery.Stderr), delivery.Reason
}

func (c Case) limit() int { return cmp.Or(c.Limit, tokens.DefaultLimit) }

// Shown models Devin's own truncation: past the limit, a head and a tail.
func (c Case) Shown(output string) string {
	return tokens.Halves(c.limit()).Apply([]byte(output))
}

// The judge has its own idea of colour, so that a fault in the folder's cannot hide.
var colour = regexp.MustCompile(`\x1b\[[0-9;?]*[ -/]*[@-~]`)

// Missing returns the facts of the case that are not in view.
func (c Case) Missing(view string) []string {
	view = colour.ReplaceAllString(view, "")
	return slices.DeleteFunc(slices.Clone(c.MustKeep), func(fact string) bool { return strings.Contains(view, fact) })
}

// Harm says how output serves the reader worse than the native output does:
// a fact is lost that Devin would have shown, or verbatim output is altered.
func (c Case) Harm(output string) []string {
	var harm []string
	if c.Verbatim && output != c.Raw() {
		harm = append(harm, "verbatim output altered")
	}
	lostNatively := c.Missing(c.Shown(c.Raw()))
	for _, fact := range c.Missing(c.Shown(output)) {
		if !slices.Contains(lostNatively, fact) {
			harm = append(harm, "lost "+fact)
		}
	}
	return harm
}
