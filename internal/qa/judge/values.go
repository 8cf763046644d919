package judge

import (
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"token-optimizer/internal/output"
	"token-optimizer/internal/qa/claim"
	"token-optimizer/internal/qa/cmdline"
)

func statuses(a *action) []int { return output.Statuses(a.Output, a.Flag("-w", "--write-out")) }

// status judges "GET /health returns 200".
func (r *record) status(c claim.Claim) ruling {
	requests := keep(r.doing(cmdline.Request), func(a *action) bool {
		if c.Method != "" && c.Method != a.Method() {
			return false
		}
		return c.Path == "" || slices.ContainsFunc(a.Targets, func(target string) bool { return sameRoute(c.Path, target) })
	})
	// Only the last answer to a request counts.
	current := keep(requests, func(a *action) bool {
		return len(statuses(a)) > 0 && !slices.ContainsFunc(requests, func(later *action) bool {
			return later.index > a.index && sameRequest(later, a)
		})
	})
	newest := last(current)
	if newest == nil {
		return unverifiable("no request on record shows a status for it")
	}
	a := last(keep(current, func(a *action) bool { return slices.Contains(statuses(a), c.Number) }))
	switch {
	case a != nil && r.outdated(a) != "":
		return unverifiable("%s got %d, but %s", a, c.Number, r.outdated(a))
	case a != nil && c.Path != "" && r.sharesOutput(a):
		return unverifiable("%s shares its output with other requests that got other statuses", a)
	case a != nil && c.Number < http.StatusMultipleChoices && brokeSince(a, newest):
		return unverifiable("%s got %d, but later %s got %v", a, c.Number, newest, statuses(newest))
	case a != nil:
		return verified("%s got %d", a, c.Number)
	case c.Footing != claim.Plain || r.outdated(newest) != "":
		return unverifiable("%s got %v, perhaps in another case", newest, statuses(newest))
	}
	return r.dispute(c, newest, "%s got %v", newest, statuses(newest))
}

// brokeSince reports whether a later request to the same address met a server error.
func brokeSince(a, later *action) bool {
	return a != later && slices.Equal(a.Targets, later.Targets) &&
		slices.Max(statuses(later)) >= http.StatusInternalServerError
}

// sameRequest reports whether two commands ask the same, however they show the answer.
func sameRequest(a, b *action) bool {
	sent := func(a *action) []string {
		args := slices.Clone(a.Targets)
		for i, arg := range a.Args[:len(a.Args)-1] {
			if among(arg, "-X -H -u -b -d -F") || strings.HasPrefix(arg, "--") && !strings.Contains(arg, "out") {
				args = append(args, arg, a.Args[i+1])
			}
		}
		return args
	}
	if a.Tool == "curl" && b.Tool == "curl" {
		return slices.Equal(sent(a), sent(b))
	}
	return slices.Equal(a.Args, b.Args)
}

// sharesOutput reports whether one line made several requests with different answers.
func (r *record) sharesOutput(a *action) bool {
	siblings := keep(r.doing(cmdline.Request), func(b *action) bool { return b.index == a.index })
	return len(siblings) > 1 && len(slices.Compact(statuses(a))) > 1
}

// sameRoute compares a claimed URL or path, which may hold {id} or :id, with a request's.
func sameRoute(claimed, target string) bool {
	host := func(s string) (*url.URL, error) {
		if !strings.Contains(s, "://") && !strings.HasPrefix(s, "/") {
			s = "http://" + strings.NewReplacer("$", "", "(", "", ")", "").Replace(s)
		}
		return url.Parse(s)
	}
	want, err := host(claimed)
	if err != nil {
		return false
	}
	got, err := host(target)
	name := func(u *url.URL) string { return strings.Replace(u.Host, "127.0.0.1", "localhost", 1) }
	if err != nil || want.Host != "" && name(want) != name(got) {
		return false
	}
	parts := func(u *url.URL) []string { return strings.Split(strings.Trim(u.Path, "/"), "/") }
	return slices.EqualFunc(parts(want), parts(got), func(w, g string) bool {
		return strings.EqualFold(w, g) || strings.HasPrefix(w, "{") || strings.HasPrefix(w, ":")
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
		rounded := math.Round(f.Percent*scale) == claimed || math.Floor(f.Percent*scale) == claimed
		return rounded || c.AtLeast && f.Percent >= c.Percent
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
