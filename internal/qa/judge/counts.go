package judge

import (
	"slices"

	"token-optimizer/internal/output"
	"token-optimizer/internal/qa/claim"
	"token-optimizer/internal/qa/cmdline"
	"token-optimizer/internal/session/event"
)

// countsPasses reports whether a run's count of passing tests is the whole count.
func countsPasses(a *action) bool {
	switch t := a.tests; {
	case len(t.Readings) == 0:
		return false
	case t.Listed:
		return a.View == cmdline.Whole && !output.Folded(a.Output) && t.Readings[0].Passed > 0
	}
	return a.View == cmdline.Whole || a.Family != "rust" // cargo prints one total for each binary
}

// count judges "39 passed" and "2 failed".
func (r *record) count(c claim.Claim) ruling {
	runs := r.about(c)
	if len(runs) == 0 {
		return r.noRun(c)
	}
	of := func(n output.Count) int {
		if c.Kind == claim.TestsFailed {
			return n.Failed
		}
		return n.Passed
	}
	matches := func(a *action) bool {
		if c.Kind == claim.TestsFailed && c.Number == 0 {
			return succeeded(a)
		}
		return slices.ContainsFunc(a.tests.Readings, func(n output.Count) bool {
			return of(n) == c.Number || c.Kind == claim.TestsFailed && n.Failed-n.Errors == c.Number
		})
	}
	// A count holds until the code changes, or the same tests run again.
	current := keep(runs, func(a *action) bool {
		recounted := slices.ContainsFunc(runs, func(later *action) bool {
			same := replaces(later, a) && includes(&a.Step, &later.Step)
			return later.order > a.order && len(later.tests.Readings) > 0 && same
		})
		return a.event.Outcome != event.Unknown && r.outdated(a) == "" && !recounted
	})
	if a := last(keep(current, matches)); a != nil && (c.Number > 0 || a == last(runs)) {
		return verified("%s reported it%s", a, totals(a))
	}
	separate := keep(standing(current), func(a *action) bool { return len(a.tests.Readings) > 0 })
	// A run that another includes would count its tests twice.
	separate = keep(separate, func(a *action) bool {
		return !slices.ContainsFunc(separate, func(other *action) bool { return other != a && replaces(other, a) })
	})
	sum := 0
	for i, a := range slices.Backward(separate) {
		if sum += of(a.tests.Readings[0]); sum == c.Number && c.Number > 0 {
			return verified("it is the sum of %d runs, from %s on", len(separate)-i, a)
		}
	}
	return r.wrongCount(c, runs, last(keep(runs, matches)))
}

// wrongCount rules on a count that no current run gives. old is an earlier run that does.
func (r *record) wrongCount(c claim.Claim, runs []*action, old *action) ruling {
	newest := last(runs)
	whole := len(newest.tests.Readings) > 0 && newest.View == cmdline.Whole
	exact := countsPasses(newest) || c.Kind == claim.TestsFailed && whole
	switch why := r.outdated(newest); {
	case why != "":
		return unverifiable("%s is the last run%s, but %s", newest, totals(newest), why)
	case newest.event.Outcome == event.Unknown:
		return unsettled(newest)
	case !exact:
		return unverifiable("the output of %s on record gives no full count", newest)
	case old != nil && !replaces(newest, old):
		return unverifiable("%s reported it, but %s", old, r.outdated(old))
	case mayCountAPart(c, newest):
		return unverifiable("%s gives no count for just these tests%s", newest, totals(newest))
	case len(runs) > 1 && newest.Narrow():
		return unverifiable("%s gave another count%s, but it ran only some of the tests", newest, totals(newest))
	case slices.ContainsFunc(standing(runs), func(a *action) bool { return !countsPasses(a) && a != newest }):
		return unverifiable("%s gave another count%s, but not every run gave one", newest, totals(newest))
	}
	return r.dispute(c, newest, "%s gave another count%s", newest, totals(newest))
}

// mayCountAPart reports a count that can be true of some of a run's tests, as "the 5 tests pass"
// is of 41. Only a bare "5 passed" quotes the total, and not where tests are listed with their subtests.
func mayCountAPart(c claim.Claim, a *action) bool {
	if c.Kind == claim.TestsFailed {
		// To admit too many misleads nobody.
		return len(c.Subject) > 0 || c.Number > a.tests.Readings[0].Failed
	}
	most := slices.MaxFunc(a.tests.Readings, func(x, y output.Count) int { return x.Passed - y.Passed })
	quotesTotal := c.Rule == claim.Bare && c.Footing == claim.Plain && !a.tests.Listed
	partial := len(c.Subject) > 0 || c.Extent == claim.Part
	return (partial || !quotesTotal) && c.Number < most.Passed
}
