package after

import (
	"bytes"
	"math"

	"token-optimizer/internal/fold"
	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/host"
	"token-optimizer/internal/host/cut"
	"token-optimizer/internal/optimizer/deliver"
	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/shell/command"
)

// command folds the output of a shell command, or of a poll for it.
func (j job) command() Outcome {
	plan := j.plan()
	switch {
	case plan.Recovers != "" && j.Exited:
		return Outcome{Entry: ledger.Entry{Event: ledger.Seen, Session: ledger.CaptureLabel(plan.Recovers), DeliveredShown: j.native}}
	case plan.Leave == reason.Wrapped:
		return Outcome{}
	case plan.Leave != "":
		return j.raw(plan.Leave)
	case j.Spilled:
		return j.raw(reason.Overflow)
	case !j.Exited:
		return j.raw(reason.Running)
	case j.Exit < 0 || j.Exit > math.MaxUint8:
		return j.raw(reason.Signalled)
	case j.Preview != "" && !j.Trimmed:
		return j.cutShort(plan.Line)
	}
	return j.whole(plan.Line)
}

// plan reads the command line. A poll has none, and goes by what was noted when
// its command went to the background.
func (j job) plan() Plan {
	if j.Tool == host.Poll {
		return j.session.planOf(j.Shell)
	}
	plan := PlanFor(j.Input, j.Settings, j.Program)
	if !j.Exited && j.Shell != "" {
		j.session.keepPlan(j.Shell, plan)
	}
	return plan
}

// whole folds output that the model would have read in full.
func (j job) whole(line command.Line) Outcome {
	if line.Purpose == command.Content && j.repeats == nil {
		return j.raw(reason.Exact)
	}
	outcome := j.ladder(line, []byte(j.Body), cut.None())
	if line.Purpose == command.Content && outcome.Reason == reason.LowGain {
		return j.raw(reason.Exact)
	}
	if tooLittle := outcome.Reason == reason.Small || outcome.Reason == reason.LowGain; !tooLittle {
		return outcome
	}
	if view, kind := fold.Regroup(line, j.Body); kind != "" && j.Exit == 0 && deliver.Sensitive([]byte(j.Body)) == "" {
		return j.lossless(view, kind)
	}
	return outcome
}

// cutShort folds output that the host cut, from the file with all of it.
func (j job) cutShort(line command.Line) Outcome {
	original, hostCut, err := readOverflow(j.Overflow, j.Preview)
	// After a head or a tail the file may hold more than was asked for, unless both its ends are the preview's.
	if err != nil || line.Trimmed && !endsAlike(original, j.Preview) {
		return j.raw(reason.Overflow)
	}
	return j.ladder(line, original, hostCut)
}

// ladder folds output as `run` would, and then the repeats in what is left.
func (j job) ladder(line command.Line, output []byte, hostCut cut.Cut) Outcome {
	failed := j.Exit == 0 && len(output) >= deliver.MinSize && hidesFailure(line, output)
	if failed && !j.Settings.FoldFailures {
		return j.raw(reason.Failed)
	}
	var marked bool
	outcome := j.sealed(deliver.Request{
		Input:   fold.Input{Line: &line, ExitCode: j.Exit, Stdout: output},
		Options: fold.Options{FoldFailures: j.Settings.FoldFailures, Cut: hostCut},
		Rival:   j.native,
		Fold: func(in fold.Input, opt fold.Options) (result fold.Result) {
			if failed {
				in.ExitCode = 1
			}
			result, marked = j.withoutRepeats(line, j.Fold(in, opt))
			return result
		},
	})
	outcome.marked = marked && outcome.Replaced()
	return outcome
}

// maxRepeatSearch is in bytes. A longer text cannot be among what is remembered.
const maxRepeatSearch = 256 << 10

// withoutRepeats reports whether it left anything out. Lines that the reader
// picked from a command's output all stay.
func (j job) withoutRepeats(line command.Line, folded fold.Result) (fold.Result, bool) {
	exact := line.Purpose == command.Content
	if picked := line.Chosen && !exact; j.repeats == nil || picked || len(folded.Stdout) > maxRepeatSearch {
		return folded, false
	}
	lines := folded.Lines
	if lines == nil {
		lines, folded.Kind = plainLines(string(folded.Stdout)), kindRepeat
	}
	gaps := j.repeats.find(lines, exact)
	if len(gaps) > 0 {
		folded.Stdout = []byte(text.Join(withMarks(lines, gaps, func(mark string) text.Line { return text.Line{Text: mark} })))
	}
	return folded, len(gaps) > 0
}

// hidesFailure reports output that tells of an error, from a line such as
// `make | tail` whose status says nothing of it.
func hidesFailure(line command.Line, output []byte) bool {
	return line.Compound && line.Purpose == command.Unknown && complains(output)
}

func complains(output []byte) bool {
	for line := range bytes.Lines(output) {
		if text.Complaining(string(line)) {
			return true
		}
	}
	return false
}
