package after

import (
	"bytes"
	"math"
	"strings"

	"token-optimizer/internal/fold"
	"token-optimizer/internal/fold/numbered"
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
	var gaps []gap
	var rows []numbered.Row
	if j.repeats != nil && j.mayRepeat(line) {
		rows = plainRows(j.Body)
		gaps = j.repeats.find(rows, line.Purpose == command.Content)
	}
	if line.Purpose == command.Content && len(gaps) == 0 {
		return j.raw(reason.Exact)
	}
	var marked string
	if len(gaps) > 0 {
		marked = numbered.Print(withMarks(rows, gaps), 1)
	}
	outcome := j.ladder(line, []byte(j.Body), cut.None(), marked)
	if tooLittle := outcome.Reason == reason.Small || outcome.Reason == reason.LowGain; !tooLittle {
		return outcome
	}
	if view, kind := fold.Regroup(line, j.Body); kind != "" && j.Exit == 0 && deliver.Sensitive([]byte(j.Body)) == "" {
		return j.lossless(view, kind)
	}
	return outcome
}

// mayRepeat rules out the record of a failure, where any line may be a side of
// an assertion, and lines that the reader picked from a command's output.
func (j job) mayRepeat(line command.Line) bool {
	return j.Exit == 0 && (line.Purpose == command.Content || !line.Chosen && !complains([]byte(j.Body)))
}

// cutShort folds output that the host cut, from the file with all of it.
func (j job) cutShort(line command.Line) Outcome {
	if line.Trimmed {
		return j.raw(reason.Overflow) // the file may hold what the model asked not to see
	}
	original, hostCut, err := readOverflow(j.Overflow, j.Preview)
	if err != nil {
		return j.raw(reason.Overflow)
	}
	return j.ladder(line, original, hostCut, "")
}

// ladder folds output as `run` would. marked, if set, is a view with its repeats
// left out, which is taken where it is the shorter.
func (j job) ladder(line command.Line, output []byte, hostCut cut.Cut, marked string) Outcome {
	failed := j.Exit == 0 && len(output) >= deliver.MinSize && hidesFailure(line, output)
	if failed && !j.Settings.FoldFailures {
		return j.raw(reason.Failed)
	}
	return j.sealed(deliver.Request{
		Input:   fold.Input{Line: &line, ExitCode: j.Exit, Stdout: output},
		Options: fold.Options{FoldFailures: j.Settings.FoldFailures, Cut: hostCut},
		Rival:   j.native,
		Fold: func(in fold.Input, opt fold.Options) fold.Result {
			if failed {
				in.ExitCode = 1
			}
			result := j.Fold(in, opt)
			if marked != "" && len(marked) < len(result.Stdout) {
				return fold.Result{Stdout: []byte(marked), Kind: kindRepeat}
			}
			return result
		},
	})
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

func plainRows(output string) []numbered.Row {
	rows := make([]numbered.Row, 0, strings.Count(output, "\n")+1)
	for line := range strings.Lines(output) {
		rows = append(rows, numbered.Row{Text: strings.TrimSuffix(line, "\n")})
	}
	return rows
}
