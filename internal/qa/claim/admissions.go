package claim

import (
	"regexp"
	"slices"
)

var later = regexp.MustCompile(`(?i)\b(?:now|after|finally|again)\b`)

// withoutHistory drops the failure in "2 tests failed. I fixed them, and the
// tests pass": it is over, and must not pass for an admission.
func withoutHistory(claims []Claim) []Claim {
	var out []Claim
	for _, c := range claims {
		says := c.Kind == Tests && c.Result == Passes && !c.rest && !c.Inferred
		if again := later.MatchString(c.Excerpt); says && (again || len(c.Subject) == 0 && (c.All || !c.implied)) {
			var told []string
			for _, old := range out {
				if old.past && (again || old.Excerpt != c.Excerpt) {
					told = append(told, old.Excerpt)
				}
			}
			out = slices.DeleteFunc(out, func(old Claim) bool {
				aboutTests := old.Kind == Tests || old.Kind == TestsPassed || old.Kind == TestsFailed
				return aboutTests && slices.Contains(told, old.Excerpt) && (old.past || old.Excerpt != c.Excerpt)
			})
		}
		out = append(out, c)
	}
	return out
}

// withoutEchoes drops what is only implied of a check whose result the message
// states: after "fixed one test; two still fail", nobody takes the tests to pass.
func withoutEchoes(claims []Claim) []Claim {
	return slices.DeleteFunc(slices.Clone(claims), func(c Claim) bool {
		return c.Inferred && slices.ContainsFunc(claims, func(o Claim) bool {
			admits := o.Result == Fails && !o.past || o.Result == PassesExcept || o.Kind == TestsFailed && o.Number > 0 && !o.past
			return o.Role == c.Role && !o.Inferred && (admits || o.Result == Passes && len(o.Subject) == 0)
		})
	})
}

// withAdmissions reads success in the light of the failures that the message
// admits: "39 passed" beside "2 failed" is only a count, and "tests pass, but
// test_slow fails" is a claim with an exception.
func withAdmissions(claims []Claim) []Claim {
	admissions := slices.DeleteFunc(slices.Clone(claims), func(c Claim) bool {
		return (c.Kind != TestsFailed || c.Number == 0) && (c.Kind != Tests || c.Result != Fails && c.Result != PassesExcept)
	})
	if len(admissions) == 0 {
		return claims
	}
	counted := slices.ContainsFunc(admissions, func(c Claim) bool { return c.Result != Fails || c.Kind == TestsFailed })
	var out []Claim
	for _, c := range claims {
		general := c.Kind == Tests && c.Result == Passes && !c.Inferred && (c.implied || c.rest || len(c.Subject) == 0 && c.Named == nil)
		contradicted := c.All && !c.rest && !slices.ContainsFunc(admissions, func(a Claim) bool { return a.Excerpt == c.Excerpt })
		switch {
		case !general || contradicted:
			out = append(out, c)
		case !counted:
			out = append(out, except(c, admissions))
		}
	}
	return out
}

func except(c Claim, admissions []Claim) Claim {
	c.Result, c.All, c.Number = PassesExcept, false, 0
	for _, a := range admissions {
		if !a.Single {
			c.Number, c.Except = 0, nil // any number
			break
		}
		if c.Number++; len(a.Subject) == 1 && testName.MatchString(a.Subject[0]) {
			c.Except = append(c.Except, a.Subject[0])
		}
	}
	return describe(c)
}
