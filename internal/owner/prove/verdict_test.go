package prove

import (
	"strings"
	"testing"

	"token-optimizer/internal/owner/prove/change"
	"token-optimizer/internal/owner/prove/source"
)

func TestVerdict(t *testing.T) {
	for trials, want := range map[string]Verdict{
		"whole:survived hunk:survived mutant:caught":            NotProved,
		"whole:caught hunk:caught mutant:survived":              Gaps,
		"whole:caught hunk:timeout hunk:survived":               Gaps,
		"whole:caught hunk:caught hunk:flaky":                   Inconclusive,
		"whole:caught hunk:skipped":                             Inconclusive,
		"whole:no_build hunk:no_build base_tests:caught":        Inconclusive,
		"whole:caught base_tests:survived mutant:timeout":       Inconclusive,
		"whole:caught hunk:caught mutant:caught mutant:timeout": Proved,
		"whole:caught hunk:caught mutant:caught mutant:skipped": Inconclusive,
		"whole:caught hunk:caught mutant:caught mutant:flaky":   Inconclusive,
		"whole:timeout hunk:caught mutant:no_build":             Proved,
		"whole:no_build hunk:no_build mutant:caught":            Proved,
		"whole:caught hunk:caught hunk:no_build":                Inconclusive,
	} {
		var jobs []*job
		hunk := &change.Hunk{File: &change.File{}, New: []*source.Line{{}}}
		for trial := range strings.FieldsSeq(trials) {
			kind, outcome, _ := strings.Cut(trial, ":")
			jobs = append(jobs, &job{Trial: Trial{Kind: Kind(kind), Outcome: Outcome(outcome)}, hunks: []*change.Hunk{hunk}})
		}
		markUndecided(jobs)
		var all []Trial
		for _, j := range jobs {
			all = append(all, j.Trial)
		}
		if got := verdictOf(all); got != want {
			t.Errorf("%s: got %s, want %s", trials, got, want)
		}
	}
}
