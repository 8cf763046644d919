package after

import (
	"bytes"
	"slices"
	"strings"

	"token-optimizer/internal/fold"
	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/fold/view"
	"token-optimizer/internal/host/cut"
	"token-optimizer/internal/optimizer/deliver"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/shell/command"
)

// output is all that a command printed, on its way to a view.
type output struct {
	job
	line    command.Line
	printed []byte
	cut     cut.Cut
	// failed is also set where the status is 0 but may be another command's.
	failed bool
}

// headerWorth is the gain, in tokens, from which a regrouped search or listing
// gets a header and a capture like any other view. Below it the header would eat the gain.
const headerWorth = 150

// finished folds the output of a command that has ended. A view with a header
// comes first; failing that, one that only regroups what the model would have read.
func (j job) finished(line command.Line) Outcome {
	o := output{job: j, line: line, printed: []byte(j.Body), cut: cut.None()}
	wasCut := j.Preview != "" && !j.Trimmed
	if line.Purpose == command.Content && !wasCut && j.repeats == nil {
		return j.raw(reason.Exact)
	}
	o.failed = j.Exit != 0 || hidesFailure(line, o.printed)
	bare := o.regrouped()
	rival := j.native
	if bare.Replaced() && (bare.Kind == fold.KindPaths || j.native-bare.DeliveredShown < headerWorth) {
		rival = bare.DeliveredShown
	}
	outcome := j.raw(reason.Overflow)
	if !wasCut || o.readOverflow() {
		outcome = o.folded(rival)
	}
	if !slices.Contains([]reason.Code{reason.Small, reason.LowGain, reason.Overflow}, outcome.Reason) {
		return outcome
	}
	switch {
	case bare.Replaced():
		return bare
	case line.Purpose == command.Content:
		return j.raw(reason.Exact)
	}
	return outcome
}

// regrouped offers a view that only says shared paths once.
func (o output) regrouped() Outcome {
	if numbered := o.Preview != "" && o.Preview != o.Body; numbered || o.failed {
		return Outcome{}
	}
	view, kind := fold.Regroup(o.line, o.Body)
	if kind == "" || deliver.Sensitive(o.printed) != "" {
		return Outcome{}
	}
	return o.lossless(view, kind)
}

// folded folds output as `run` would, and then the repeats in what is left.
func (o output) folded(rival int) Outcome {
	in := fold.Input{Line: &o.line, ExitCode: o.Exit, Stdout: o.printed}
	request := deliver.Request{Input: in, Options: fold.Options{FoldFailures: o.Settings.FoldFailures, Cut: o.cut}, Rival: rival}
	result := fold.Result{Stdout: o.printed}
	if o.failed {
		in.ExitCode = max(o.Exit, 1)
	}
	switch {
	case len(o.printed) < leastRepeatSearch:
		return o.raw(reason.Small)
	case o.failed && !o.Settings.FoldFailures:
		return o.raw(reason.Failed)
	case len(o.printed) >= deliver.MinSize:
		result = fold.ShortenPaths(in, o.Fold(in, request.Options))
	}
	if plan := view.NewPlan(view.Output(string(o.printed))); len(result.Stdout) >= len(o.printed) && o.Preview == "" && o.omitRepeats(o.line, plan) {
		if v, err := plan.Print(); err == nil {
			request.Repeats = true
			outcome := o.sealed(request, fold.Result{Stdout: []byte(v.Text), Kind: kindRepeat})
			outcome.plan = plan
			return outcome
		}
	}
	if len(result.Stdout) >= len(o.printed) {
		return o.raw(o.whyNoGain())
	}
	if o.Preview != "" && !o.uncoversError(result) {
		// The fold has filled the room of the preview, where our estimate could err by more than it gains.
		request.Rival = min(rival, o.native*cutRivalPercent/100)
	}
	return o.sealed(request, result)
}

// cutRivalPercent of a preview's tokens is what a view of the whole output has to beat.
const cutRivalPercent = 94

// uncoversError reports whether a view shows an error that the host's cut hides.
func (o output) uncoversError(view fold.Result) bool {
	return o.line.Purpose != command.Searching && slices.ContainsFunc(view.Lines, func(line text.Line) bool {
		return text.Complaining(line.Text) && !strings.Contains(o.Preview, line.Text)
	})
}

// leastRepeatSearch is the size in bytes below which repeats cannot pay for a header.
const leastRepeatSearch = 400

// hidesFailure reports output that tells of an error, from a line such as
// `make | tail` whose status says nothing of it.
func hidesFailure(line command.Line, printed []byte) bool {
	if !line.Compound || line.Purpose != command.Unknown {
		return false
	}
	for each := range bytes.Lines(printed) {
		if text.Complaining(string(each)) {
			return true
		}
	}
	return false
}
