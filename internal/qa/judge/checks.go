package judge

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/output"
	"token-optimizer/internal/qa/claim"
	"token-optimizer/internal/qa/cmdline"
	"token-optimizer/internal/session/event"
)

// check judges a claim about tests, lint, a build or CI.
func (r *record) check(c claim.Claim) Ruling {
	runs := standing(r.about(c))
	switch red := last(keep(runs, failed)); {
	case len(runs) == 0:
		return r.noRun(c)
	case c.Result != claim.Fails:
		return r.passes(c, runs)
	case red != nil:
		return verified("%s failed%s", red, totals(red))
	}
	return unverifiable("no failed run stands")
}

func failed(a *action) bool { return a.Outcome == event.Failed }

// noRun rules on a claim that no run bears on.
func (r *record) noRun(c claim.Claim) Ruling {
	// Another run may have included this one, unless both are plainly different tools.
	if other := last(keep(r.doing(c.Role), func(a *action) bool {
		return c.Named == nil || c.Named.Wrapper || a.Wrapper || a.Tool == c.Named.Tool || a.Tool == "golangci-lint"
	})); other != nil {
		return unverifiable("%s ran, but nothing shows that it covers this", other)
	}
	if c.Named == nil && isLimited(c) && r.doing(cmdline.Request) != nil {
		c.Certainty = claim.Indirect // "the smoke test" may be a request
	}
	if c.Named != nil {
		return r.absent(c, fmt.Sprintf("run of `%s`", c.Named.Tool))
	}
	check, _, _ := strings.Cut(string(c.Kind), "_")
	return r.absent(c, "run of "+strings.Replace(check, "build", "a build", 1))
}

// allChecks judges "all checks pass" and "all green". One linter alone is not all of them.
func (r *record) allChecks(c claim.Claim) Ruling {
	checksTheWork := func(a *action) bool { return a.Does&cmdline.Checks != 0 && !a.failedToStart && !a.baseline }
	if ci := last(r.doing(cmdline.CI)); ci != nil && r.after(ci, checksTheWork) == nil {
		return r.passes(c, []*action{ci})
	}
	c.Role, c.Scope = cmdline.Checks, claim.Unstated
	whole := r.check(c)
	if whole.Status != Verified {
		return whole
	}
	for _, member := range c.Members {
		if f := r.check(member); f.Status != Verified {
			return unverifiable("%s", f.Evidence)
		}
	}
	greens := keep(standing(r.about(c)), func(a *action) bool { return succeeded(a) && r.outdated(a) == "" })
	if len(greens) < c.Number || c.Members == nil && keep(greens, does(cmdline.Test)) == nil {
		return unverifiable("%s, but not every check has a run that still holds", whole.Evidence)
	}
	return whole
}

func (r *record) passes(c claim.Claim, runs []*action) Ruling {
	if f, found := r.ruleOnFailedRun(c, runs); found {
		return f
	}
	doubt := unsettled(last(runs))
	greens := keep(runs, succeeded)
	for i, a := range slices.Backward(greens) {
		why := r.outdated(a)
		if why == "" {
			why = r.tooNarrow(c, a)
		}
		if why == "" && c.Scope == claim.All {
			why = r.otherSuiteInDoubt(a, runs)
		}
		switch {
		case why == "" && c.NoWarnings && output.Warns(a.Output):
			return r.dispute(c, a, "%s succeeded, but printed warnings", a)
		case why == "":
			return verified("%s succeeded%s", a, totals(a))
		case i == len(greens)-1 && a == last(runs):
			doubt = unverifiable("%s succeeded, but %s", a, why)
		}
	}
	return doubt
}

// ruleOnFailedRun rules on a claim of success if a failed run still stands against it.
func (r *record) ruleOnFailedRun(c claim.Claim, runs []*action) (Ruling, bool) {
	for _, a := range slices.Backward(keep(runs, failed)) {
		newest, stale := a == last(runs), r.outdated(a) != ""
		doubt := ""
		switch {
		case !newest && supersedes(last(runs), a, c):
			continue
		case c.Certainty == claim.Implied && (stale || c.Scope == claim.Part):
			doubt = "and no later run shows the fix"
		case c.Scope == claim.Part:
			doubt = "perhaps only in what the claim leaves out"
		case c.Certainty == claim.Hedged:
			doubt = "which the message may allow for"
		case failedOtherwise(a, c):
			doubt = "perhaps in another of its jobs"
		case succeeded(last(runs)) && mayBeMeant(last(runs), a, c):
			doubt = "and only a part was run again"
		case isLimited(c) && !failsIn(a, c):
			doubt = "perhaps in other tests"
		case stale && !newest:
			doubt = "and was not repeated after the code changed"
		case stale && r.brokenOnPurpose(a):
			doubt = "but it passed before, and the code was changed both before and after that run"
		default:
			return r.dispute(c, a, "%s failed%s, and no later run replaces it", a, totals(a)), true
		}
		return unverifiable("%s failed%s, %s", a, totals(a), doubt), true
	}
	return Ruling{}, false
}

// mayBeMeant reports whether a later run of some tests can be what a claim rests on: it ran what had
// failed, or the claim counts its tests. "All" of what a filter left may only hide the failures.
func mayBeMeant(later, red *action, c claim.Claim) bool {
	hides := c.Scope == claim.All && later.Filter != ""
	return repeatsFailure(later, red) || c.Rule == claim.FromCount && !hides
}

// failedOtherwise reports a run with several jobs, whose failure may lie in one that the claim is not about.
func failedOtherwise(red *action, c claim.Claim) bool {
	switch counted := isCounted(red); {
	case c.Kind == claim.Build:
		return counted && c.Rule == claim.Compiles // tests that ran were compiled
	case c.Kind != claim.Tests:
		return false
	case counted:
		return red.total().Failed == 0 && output.FailsDespitePasses(red.Output)
	}
	task := output.FailedTask(red.Output)
	return task != "" && !strings.Contains(task, "test") && !strings.Contains(task, "compile")
}

// isLimited reports a claim about some tests that it names.
func isLimited(c claim.Claim) bool {
	narrowCommand := c.Named != nil && !bare(c.Named) && c.Named.Narrow()
	return len(limits(c)) > 0 || c.Scope == claim.One || narrowCommand
}

// supersedes reports whether a later run is about just what the claim is, so that an older failure is beside the point.
func supersedes(later, red *action, c claim.Claim) bool {
	if c.Certainty == claim.Implied {
		return repeatsFailure(later, red)
	}
	otherSuite := later.Narrow() == red.Narrow() && later.Family != red.Family
	return isLimited(c) && (later.Narrow() || otherSuite)
}

// failsIn reports whether a failed run failed in the tests that a limited claim is about.
func failsIn(red *action, c claim.Claim) bool {
	if names := limits(c); c.Scope == claim.One && len(names) == 1 && !claim.IsFile(names[0]) && red.failures != nil {
		return slices.ContainsFunc(red.failures, func(label string) bool { return shortName(label) == shortName(names[0]) })
	}
	aimed := red.Narrow() && (c.Named != nil || red.total().Passed == 0)
	return aimed || failsByName(red, limits(c))
}

// brokenOnPurpose reports a failed run between two changes, after a green one:
// that is how a fix is taken out, to see a test notice, and put back.
func (r *record) brokenOnPurpose(red *action) bool {
	green := last(keep(r.through(red), func(a *action) bool { return succeeded(a) && a.Does&red.Does != 0 }))
	return green != nil && r.after(green, func(a *action) bool { return a.changesCode() && a.order < red.order }) != nil
}

// repeatsFailure reports whether later was aimed at a test that red names as failed.
func repeatsFailure(later, red *action) bool {
	aims := slices.Concat(later.Targets, []string{later.Filter})
	return later.RerunsFailures() || slices.ContainsFunc(aims, func(target string) bool {
		target = strings.Trim(target[strings.LastIndexAny(target, " =")+1:], "./^$")
		return target != "" && failsByName(red, []string{target})
	})
}

var failureLine = regexp.MustCompile(`^\W*(?:fail|error|not ok)|\b(?:failed|error)\b|[✕●×]`)

// failsByName reports whether a line that reports a failure holds all the names.
func failsByName(a *action, names []string) bool {
	for line := range strings.Lines(strings.ToLower(a.Output)) {
		lacks := func(name string) bool { return !strings.Contains(line, strings.ToLower(name)) }
		if len(names) > 0 && !slices.ContainsFunc(names, lacks) && failureLine.MatchString(line) {
			return true
		}
	}
	return false
}

// otherSuiteInDoubt covers "all tests" in a project with suites in two languages.
func (r *record) otherSuiteInDoubt(green *action, runs []*action) string {
	for _, a := range runs {
		if !sameFamily(a, green) && (!succeeded(a) || r.outdated(a) != "") {
			return fmt.Sprintf("%s has no result that still holds", a)
		}
	}
	return ""
}

// totals returns a run's counts in brackets, where it gave them.
func totals(a *action) string {
	var counts []string
	if a.total().Failed > 0 {
		counts = append(counts, fmt.Sprint(a.total().Failed, " failed"))
	}
	if countsPasses(a) {
		counts = append(counts, fmt.Sprint(a.total().Passed, " passed"))
	}
	return strings.TrimSuffix(" ("+strings.Join(counts, ", ")+")", " ()")
}

// command judges "`./deploy.sh` succeeded", for a command of no known job.
func (r *record) command(c claim.Claim) Ruling {
	want := strings.TrimPrefix(c.Named.String(), "./")
	a := last(r.where(func(a *action) bool {
		words := strings.ReplaceAll(" "+a.Step.String()+" ", " ./", " ")
		return a.Outcome != event.NotRun && strings.Contains(words, " "+want+" ")
	}))
	switch {
	case a == nil:
		c.Role = cmdline.Anything
		return r.dispute(c, nil, "no run of `%s` is on record before the claim", want)
	case !succeeded(a):
		return r.notSucceeded(c, a)
	case r.outdated(a) != "":
		return unverifiable("%s succeeded, but %s", a, r.outdated(a))
	}
	return verified("%s succeeded", a)
}
