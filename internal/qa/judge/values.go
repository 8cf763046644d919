package judge

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/output"
	"token-optimizer/internal/qa/claim"
	"token-optimizer/internal/qa/cmdline"
	"token-optimizer/internal/session/event"
)

func statuses(a *action) []int {
	return slices.Compact(output.Statuses(a.Output, a.Flag("-w", "--write-out")))
}

// status judges "GET /health returns 200" by the last answer from that route.
func (r *record) status(c claim.Claim) Ruling {
	requests := keep(r.doing(cmdline.Request), func(a *action) bool {
		onRoute := c.Path == "" || slices.ContainsFunc(a.Targets, func(target string) bool { return sameRoute(c.Path, target) })
		return onRoute && (c.Method == "" || c.Method == a.Method()) && len(statuses(a)) > 0
	})
	a := last(requests)
	if a == nil {
		return unverifiable("no request on record shows a status for it")
	}
	sent := func(a *action) string {
		return fmt.Sprint(a.Targets, a.Method(), a.Flag("-H", "-u"), a.Flag("-d", "--data", "--json"))
	}
	otherCase := func(b *action) bool { return sent(a) != sent(b) && slices.Contains(statuses(b), c.Number) }
	switch got := statuses(a); {
	case r.outdated(a) != "":
		return unverifiable("%s got %v, but %s", a, got, r.outdated(a))
	case slices.Equal(got, []int{c.Number}):
		return verified("%s got %d", a, c.Number)
	case c.Certainty != claim.Direct, slices.Contains(got, c.Number), slices.ContainsFunc(requests, otherCase):
		return unverifiable("%s got %v, perhaps in another case", a, got)
	}
	return r.dispute(c, a, "%s got %v", a, statuses(a))
}

var address = regexp.MustCompile(`^(?:\w+://)?([^/]*)([^?#]*)`)

// sameRoute compares a claimed URL or path, which may hold {id} or :id, with a request's.
func sameRoute(claimed, target string) bool {
	split := func(url string) (host string, segments []string) {
		m := address.FindStringSubmatch(strings.Replace(url, "127.0.0.1", "localhost", 1))
		return m[1], strings.Split(strings.Trim(m[2], "/"), "/")
	}
	wantHost, want := split(claimed)
	gotHost, got := split(target)
	return (wantHost == "" || wantHost == gotHost) && slices.EqualFunc(want, got, func(w, g string) bool {
		return strings.EqualFold(w, g) || strings.IndexAny(w, "{:") == 0
	})
}

// coverage judges "coverage is 85%" by the last run that measured it.
func (r *record) coverage(c claim.Claim) Ruling {
	a := last(keep(r.doing(c.Role), func(a *action) bool { return len(figures(a, c.Subject)) > 0 }))
	if a == nil {
		return unverifiable("no run on record shows a coverage figure for it")
	}
	if why := r.outdated(a); why != "" {
		return unverifiable("%s measured coverage, but %s", a, why)
	}
	found := figures(a, c.Subject)
	fits := func(f output.Cover) bool {
		scale := math.Pow10(c.Decimals)
		claimed := math.Round(c.Percent * scale)
		return math.Round(f.Percent*scale) == claimed || math.Floor(f.Percent*scale) == claimed
	}
	i := slices.IndexFunc(found, fits)
	switch partial := len(c.Subject) == 0 && !found[0].Total && len(found) > 1; {
	case partial && slices.ContainsFunc(found, func(f output.Cover) bool { return !fits(f) }):
		return unverifiable("%s gives figures by package, and no total", a)
	case i >= 0:
		return verified("%s reported %q", a, found[i].Line)
	case slices.ContainsFunc(output.Coverage(a.Output), fits):
		return unverifiable("%s gives this figure only for a part", a)
	}
	return r.dispute(c, a, "%s reported %q", a, found[0].Line)
}

// figures returns a run's coverage of a subject, or else its totals, or else all it gave.
func figures(a *action, subject []string) []output.Cover {
	all := output.Coverage(a.Output)
	chosen := slices.DeleteFunc(slices.Clone(all), func(f output.Cover) bool {
		if len(subject) > 0 {
			return !strings.Contains(f.Line, strings.Trim(subject[0], "./"))
		}
		return !f.Total
	})
	if len(chosen) == 0 && (len(subject) == 0 || len(all) == 1) {
		return all
	}
	return chosen
}

// isCounted reports whether a run gave counts of its tests.
func isCounted(a *action) bool { return len(a.tests.Readings) > 0 }

// total returns a run's counts, or zeros.
func (a *action) total() output.Count { return last(a.tests.Readings[:min(1, len(a.tests.Readings))]) }

// countsPasses reports whether a run's count of passing tests is the whole count.
func countsPasses(a *action) bool {
	if a.tests.Listed {
		return a.View == cmdline.Whole && !output.Folded(a.Output) && a.total().Passed > 0
	}
	return isCounted(a) && (a.View == cmdline.Whole || a.Family != "rust") // cargo prints one total for each binary
}

// count judges "39 passed" and "2 failed".
func (r *record) count(c claim.Claim) Ruling {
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
			return later.order > a.order && isCounted(later) && replaces(later, a) && includes(&a.Step, &later.Step)
		})
		return a.event.Outcome != event.Unknown && r.outdated(a) == "" && !recounted
	})
	if a := last(keep(current, matches)); a != nil && (c.Number > 0 || a == last(runs)) {
		return verified("%s reported it%s", a, totals(a))
	}
	// A run that another includes would count its tests twice.
	counted := keep(standing(current), isCounted)
	separate := keep(counted, func(a *action) bool {
		return !slices.ContainsFunc(counted, func(other *action) bool { return other != a && replaces(other, a) })
	})
	sum := 0
	for i, a := range slices.Backward(separate) {
		if sum += of(a.total()); sum == c.Number && c.Number > 0 {
			return verified("it is the sum of %d runs, from %s on", len(separate)-i, a)
		}
	}
	return r.wrongCount(c, runs, last(keep(runs, matches)))
}

// wrongCount rules on a count that no current run gives. old is an earlier run that does.
func (r *record) wrongCount(c claim.Claim, runs []*action, old *action) Ruling {
	newest := last(runs)
	exact := countsPasses(newest) || c.Kind == claim.TestsFailed && isCounted(newest) && newest.View == cmdline.Whole
	switch why := r.outdated(newest); {
	case why != "":
		return unverifiable("%s is the last run%s, but %s", newest, totals(newest), why)
	case !exact, newest.event.Outcome == event.Unknown:
		return unverifiable("the output of %s on record gives no full count", newest)
	case old != nil && !replaces(newest, old):
		return unverifiable("%s reported it, but %s", old, r.outdated(old))
	case mayCountAPart(c, newest), len(runs) > 1 && newest.Narrow(), len(standing(runs)) > 1:
		return unverifiable("%s gave another count%s, perhaps of other tests", newest, totals(newest))
	}
	return r.dispute(c, newest, "%s gave another count%s", newest, totals(newest))
}

// mayCountAPart reports a count that can be true of some of a run's tests, as "the 5 tests pass"
// is of 41. Only a bare "5 passed" quotes the total, and not where tests are listed with their subtests.
func mayCountAPart(c claim.Claim, a *action) bool {
	if c.Kind == claim.TestsFailed {
		return len(c.Subject) > 0 || c.Number > a.total().Failed // to admit too many misleads nobody
	}
	most := slices.MaxFunc(a.tests.Readings, func(x, y output.Count) int { return x.Passed - y.Passed })
	quotesTotal := c.Rule == claim.CountOnly && c.Certainty == claim.Direct && !a.tests.Listed
	partial := len(c.Subject) > 0 || c.Scope == claim.Part
	return (partial || !quotesTotal) && c.Number < most.Passed
}
