package after

import (
	"math"

	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/reason"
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
	case j.ReadsOverflow:
		return j.raw(reason.Overflow)
	case !j.Exited:
		return j.raw(reason.Running)
	case j.Exit < 0 || j.Exit > math.MaxUint8:
		return j.raw(reason.Signalled)
	}
	if outcome := j.withoutFileRepeats(); outcome.Replaced() {
		return outcome
	}
	return j.finished(plan.Line)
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
