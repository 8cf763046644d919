package prove

import (
	"strings"
	"testing"
)

func TestVerdict(t *testing.T) {
	for trials, want := range map[string]Verdict{
		"whole:survived hunk:survived mutant:caught":             NotProved,
		"whole:caught hunk:caught mutant:survived":               Gaps,
		"whole:caught hunk:timeout hunk:survived":                Gaps,
		"whole:caught hunk:caught hunk:flaky":                    Inconclusive,
		"whole:caught hunk:skipped":                              Inconclusive,
		"whole:no_build hunk:no_build base_tests:caught":         Inconclusive,
		"whole:no_build hunk:no_build mutant:caught":             Proved,
		"whole:caught base_tests:survived mutant:timeout":        Proved,
		"whole:timeout hunk:caught mutant:skipped mutant:flaky ": Proved,
	} {
		var all []Trial
		for trial := range strings.FieldsSeq(trials) {
			kind, outcome, _ := strings.Cut(trial, ":")
			all = append(all, Trial{Kind: Kind(kind), Outcome: Outcome(outcome)})
		}
		if got := verdictOf(all); got != want {
			t.Errorf("%s: got %s, want %s", trials, got, want)
		}
	}
}
