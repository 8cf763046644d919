package prove

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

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

// testRun is what one run of the tests says. Its Caught is a failure that has yet to repeat.
type testRun struct {
	checkout.Result
	outcome Outcome
	tests   []string
	note    string
	empty   bool // no test ran
	known   bool // a runner that we can read reported success
	passed  int  // where the runner counts
}

var (
	// compilerError is a compiler's message anywhere in a line, as when a test quotes a build that it ran.
	compilerError = regexp.MustCompile(`\.go:\d+:\d+: |error\[E\d+\]|error: could not compile|error TS\d+` +
		`|\.(?:c|cc|cpp|h|hpp|java):\d+:(?:\d+:)? (?:fatal )?error\b|undefined reference to`)
	// outOfMemory is a runtime's own report, where its limit is lower than ours.
	outOfMemory = regexp.MustCompile(`heap out of memory|runtime: out of memory|\b(?:OutOf)?MemoryError\b` +
		`|memory allocation of \d+ bytes failed`)
)

// read judges a run of the shell line command, beside the baseline's.
func read(run checkout.Result, command string, baseline testRun) testRun {
	text := output.Plain(run.Output)
	run.Output = text
	isNew := func(pattern *regexp.Regexp) bool {
		return len(pattern.FindAllStringIndex(text, -1)) > len(pattern.FindAllStringIndex(baseline.Output, -1))
	}
	totals := output.ParseTests(text)
	r := testRun{Result: run, tests: output.FailedTests(text), known: totals.Green}
	if len(totals.Readings) > 0 {
		r.passed = totals.Readings[0].Passed
	}
	// After `go test | tail` or `pytest; true` the status is another program's.
	statusHidden := totals.Red && strings.ContainsAny(command, "|;")
	failed := run.Status != 0 || statusHidden
	switch {
	case run.OutOfMemory:
		r.outcome, r.note = Timeout, "stopped at the memory limit, with "+humanize.IBytes(run.Memory)+" in use"
	case run.TimedOut, failed && output.RanOutOfTime(text):
		r.outcome = Timeout
	case run.Status == statusKilled, failed && isNew(outOfMemory):
		r.outcome, r.note = Timeout, "the tests were killed, perhaps for want of memory"
	case failed && output.BadSyntax(text):
		r.outcome = NoBuild
	case failed && len(r.tests) > 0 && isNew(compilerError):
		r.outcome, r.note = NoBuild, "a test failed, but so did a build"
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
	case baseline.known && !totals.Green && !output.ParseTests(withoutMake(text)).Red:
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
func repeated(first, second testRun) testRun {
	both := slices.DeleteFunc(slices.Clone(first.tests), func(name string) bool { return !slices.Contains(second.tests, name) })
	if second.outcome != Caught || len(both) == 0 && len(first.tests) > 0 {
		first.outcome, first.note = Flaky, "the failure did not repeat"
		return first
	}
	first.tests = both
	return first
}
