package after

import (
	"slices"
	"strings"

	"token-optimizer/internal/fold"
	"token-optimizer/internal/fold/view"
	"token-optimizer/internal/optimizer/capture"
	"token-optimizer/internal/optimizer/deliver"
	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/shell/command"
	"token-optimizer/internal/tokens"
)

// leastOutline is the room below which an outline of a long file or patch says less than its first lines.
const leastOutline = 4_000

// finished folds the output of a command that has ended. If the host truncated it, a view
// of the whole comes first; failing that, one that only regroups what the host kept.
func (j job) finished(line command.Line) Outcome {
	truncated, mayRepeat := j.Preview != "" && !j.Trimmed, j.repeats != nil && j.Preview == ""
	if !mayRepeat && line.Purpose == command.Content && (!truncated || len(j.Preview) < leastOutline) {
		return j.raw(reason.Exact)
	}
	r := j.request(line)
	if mayRepeat {
		r.Options.Repeats = func(plan *view.Plan) bool { return j.omitRepeats(line, plan) }
	}
	if !truncated {
		return j.decide(r)
	}
	outcome := j.raw(reason.Overflow)
	if whole, found := r.Untruncated(j.Overflow, j.Preview); found {
		outcome = j.decide(whole)
	}
	r.Options.Lossless = true
	gaveUp := slices.Contains([]reason.Code{reason.Overflow, reason.LowGain, reason.NoRecover}, outcome.Reason)
	if gaveUp && j.Preview == j.Body {
		if regrouped := j.decide(r); regrouped.Replaced() {
			return regrouped
		}
	}
	return outcome
}

// regrouped says once the paths in the result of the host's own glob or search.
func (j job) regrouped(purpose command.Purpose) Outcome {
	r := j.request(command.Line{Purpose: purpose})
	r.Options.Lossless = true
	outcome := j.decide(r)
	if outcome.Replaced() && purpose == command.Naming {
		outcome.Kind = kindGlob
	}
	return outcome
}

func (j job) request(line command.Line) deliver.Request {
	return deliver.Request{
		Input:   fold.Input{Line: &line, ExitCode: j.Exit, Stdout: []byte(j.Body)},
		Options: fold.Options{FoldFailures: j.Settings.FoldFailures, Truncation: tokens.NoTruncation()},
		Fold:    j.Fold, Native: max(j.native, 1), ID: capture.NewID(), Program: j.Program, Store: j.Store, CanRecover: j.CanRecover,
	}
}

func (j job) decide(r deliver.Request) Outcome {
	d := deliver.Decide(r)
	switch {
	case r.Line.Purpose == command.Content && (d.Reason == reason.Small || d.Reason == reason.LowGain):
		return j.raw(reason.Exact)
	case !d.Folded():
		return j.raw(d.Reason)
	}
	d.Event = ledger.After
	// The file with the whole output may end in a newline that the host's own words have already.
	text := string(d.Stdout)
	if !strings.HasSuffix(j.Body, "\n") {
		text = strings.TrimSuffix(text, "\n")
	}
	return Outcome{View: text, Entry: d.Entry, plan: d.Plan}
}
