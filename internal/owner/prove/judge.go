package prove

import (
	"slices"
	"strings"
	"time"

	"token-optimizer/internal/output"
	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/session/event"
)

// Exit statuses that are no verdict of the tests.
const (
	statusCannotRun = 126
	statusNotFound  = 127
	statusKilled    = 137
)

// reading is what one run of the tests says. Its Caught is a failure that has yet to repeat.
type reading struct {
	outcome Outcome
	tests   []string
	note    string
	empty   bool // no test ran
	known   bool // a runner that we can read reported success
	passed  int  // where the runner counts
	output  string
	took    time.Duration
}

// read judges a run of the shell line command. known is that of the baseline.
func read(run checkout.Result, command string, known bool) reading {
	text := output.Plain(run.Output)
	totals := output.ParseTests(text)
	r := reading{tests: output.FailedTests(text), known: totals.Green, output: text, took: run.Time}
	if len(totals.Readings) > 0 {
		r.passed = totals.Readings[0].Passed
	}
	// After `go test | tail` or `pytest; true` the status is another program's.
	statusHidden := totals.Red && strings.ContainsAny(command, "|;")
	failed := run.Status != 0 || statusHidden
	switch {
	case run.TimedOut, failed && output.RanOutOfTime(text):
		r.outcome = Timeout
	case run.Status == statusKilled:
		r.outcome, r.note = Timeout, "the tests were killed, perhaps for want of memory"
	case failed && output.BadSyntax(text):
		r.outcome = NoBuild
	case failed && len(r.tests) > 0:
		r.outcome = Caught
		return r
	case failed && output.NotBuilt(text), run.Status == statusCannotRun, run.Status == statusNotFound:
		r.outcome = NoBuild
	case output.RanNoTests(text):
		r.outcome, r.note, r.empty = NoBuild, "no test ran", true
	case !failed:
		r.outcome = Survived
	case output.LintOutcome(withoutMake(text)) == event.Failed, output.CoverageTooLow(text):
		r.outcome, r.note = NoBuild, "a linter or a coverage limit failed, not a test"
	case known && !totals.Green && !output.ParseTests(withoutMake(text)).Red:
		r.outcome, r.note = NoBuild, "the command failed before any test reported"
	default:
		r.outcome = Caught
	}
	r.tests = nil
	return r
}

// withoutMake drops the lines in which make and npm pass on a failure, whatever its kind.
func withoutMake(text string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if !strings.Contains(line, ": *** ") && !strings.HasPrefix(line, "npm ") && !strings.Contains(line, "ELIFECYCLE") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// repeated judges a failure by a second run: the same test has to fail again.
func repeated(first, second reading) reading {
	both := slices.DeleteFunc(slices.Clone(first.tests), func(name string) bool { return !slices.Contains(second.tests, name) })
	if second.outcome != Caught || len(both) == 0 && len(first.tests) > 0 {
		first.outcome, first.note = Flaky, "the failure did not repeat"
		return first
	}
	first.tests = both
	return first
}

// verdictOf sums trials up. The base's tests count for nothing: they are reported, not judged.
func verdictOf(trials []Trial) Verdict {
	some := func(is func(Trial) bool) bool { return slices.ContainsFunc(trials, is) }
	unnoticed := some(func(t Trial) bool { return t.Kind == KindWhole && t.Outcome == Survived })
	allAccepted := some(func(t Trial) bool { return t.Kind == KindHunk }) &&
		!some(func(t Trial) bool { return t.Kind == KindHunk && t.Accepted == nil })
	switch {
	case unnoticed && !allAccepted:
		return NotProved
	case some(Trial.isGap):
		return Gaps
	case unnoticed, some(Trial.isUndecidedHunk), !some(func(t Trial) bool { return t.Kind != KindBaseTests && t.Outcome == Caught }):
		return Inconclusive
	}
	return Proved
}

func (t Trial) isUndecidedHunk() bool {
	return t.Rewrite || t.Kind == KindHunk && slices.Contains([]Outcome{Timeout, Flaky, Skipped}, t.Outcome)
}
