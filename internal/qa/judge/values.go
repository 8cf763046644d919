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
)

func statuses(a *action) []int {
	return slices.Compact(output.Statuses(a.Output, a.Flag("-w", "--write-out")))
}

// status judges "GET /health returns 200" by the last answer from that route.
func (r *record) status(c claim.Claim) ruling {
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
	case c.Footing != claim.Plain, slices.Contains(got, c.Number), slices.ContainsFunc(requests, otherCase):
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
func (r *record) coverage(c claim.Claim) ruling {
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
