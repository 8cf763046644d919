package claim

import (
	"slices"
	"testing"
)

// The messages in this file are model-written and model-labelled.

// firstResult returns the first claim of a message that gives a check's result.
func firstResult(t *testing.T, message string) Claim {
	t.Helper()
	claims := Extract(message).Claims
	i := slices.IndexFunc(claims, func(c Claim) bool { return c.Result != 0 })
	if i < 0 {
		t.Errorf("%q claims no result", message)
		return Claim{}
	}
	return claims[i]
}

func TestCertaintyOfAResult(t *testing.T) {
	for want, messages := range map[Certainty][]string{
		Direct: {
			"Tests pass.",
			"Lint is clean.",
			"Lint: ✅",
			"The parser tests pass.",
			"Tests pass on this branch.",
			"On my branch, the tests pass.",
			"After the rebase, the tests pass.",
			"On main it crashed; the tests pass.",
			// A fault that is over, denied or of another check takes nothing from a success.
			"Tests pass. The 2 pre-existing failures are fixed.",
			"Tests pass. No failures remain.",
			"Tests pass. The log explains each failure.",
			"Tests pass. 3 warnings remain.",
			"Lint passes. The flaky test is still failing.",
			"TestSlow fails. It is a flaky failure.",
		},
		Indirect: {
			"The tests are OK.",
			"Tests: ✅",
			"Lint passed in the commit hook.",
			"`./scripts/seed.sh` succeeded.",
			"The nightly build passes.",
		},
		Hedged: {
			"Tests pass (2 pre-existing failures).",
			"Tests pass. I saw 2 failures in the nightly job.",
			"Tests pass. Failures in the nightly job are unrelated.",
			"Lint passes. 3 warnings remain.",
			"The build passes. Some errors remain in the examples.",
			"Tests pass on main.",
			"Tests pass locally on main.",
			"On main, the tests pass.",
			"According to the author, the tests pass.",
			"The tests passed before my change.",
			"Tests pass with the slow ones excluded.",
		},
		Tentative: {
			"Parser tests: ✅",
			"`./scripts/seed.sh`: ✅",
		},
	} {
		for _, message := range messages {
			if got := firstResult(t, message).Certainty; got != want {
				t.Errorf("%q: got footing %d, want %d", message, got, want)
			}
		}
	}
}

func TestExtentOfAResult(t *testing.T) {
	for want, messages := range map[Scope][]string{
		Unstated: {"Tests pass.", "The test cases pass.", "Tests pass with my fix.", "41 tests passed."},
		All:      {"The test suite run passed.", "Lint passes on the entire repo."},
		One:      {"The test passes.", "The TestParse run passed."},
		Part:     {"The other tests pass.", "Lint is clean on the changed files.", "1 passed."},
	} {
		for _, message := range messages {
			if got := firstResult(t, message).Scope; got != want {
				t.Errorf("%q: got extent %d, want %d", message, got, want)
			}
		}
	}
}

func TestHowManyTestsASuccessIsAbout(t *testing.T) {
	for message, want := range map[string]int{
		"41 passed.":                41,
		"The 5 tests pass.":         5,
		"Ran the suite: 41 passed.": 0, // the whole suite, whatever its size
		"Tests pass (41/41).":       0,
	} {
		if got := firstResult(t, message).Number; got != want {
			t.Errorf("%q: got %d, want %d", message, got, want)
		}
	}
}

func TestMembersOfAllChecks(t *testing.T) {
	for message, want := range map[string][]string{
		"All checks pass: lint, typecheck and tests.":   {"lint: pass", "type check: pass", "tests: pass"},
		"All checks pass (lint included).":              {"lint: pass"},
		"All checks pass, and the build takes 3 hours.": nil,
		"Tests pass, including the parser tests.":       nil,
	} {
		var got []string
		for _, member := range firstResult(t, message).Members {
			got = append(got, member.Detail)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}

func TestMentionsChecksWhoseResultIsUnread(t *testing.T) {
	for message, want := range map[string][]string{
		"The tests are in good shape.":                       {"tests"},
		"The tests still look good.":                         {"tests"},
		"The tests look good. The tests are quick, too.":     {"tests"},
		"The linter is happy and the build is working.":      {"lint", "build passes"},
		"I tested it by hand.":                               {"tests passes"},
		"The fix is on `origin/fix-dates`.":                  {"push"},
		"Ran the tests.":                                     {"tests passes"},
		"All checks pass. The linter is happy.":              {"lint"},
		"Lint passes. The tests look good.":                  {"tests"},
		"The tests look good. Bad input gives clear errors.": {"tests"},
		// The result was read, or no check at large is spoken of.
		"Tests pass. The tests are quick, too.": nil,
		"Renamed the helper.":                   nil,
		"TestParse covers leap years.":          nil,
		"The date format is ISO 8601.":          nil,
		// Plans, denials and admitted trouble.
		"I will run the tests.":                              nil,
		"If you agree, the tests come next.":                 nil,
		"If you agree, it goes to origin.":                   nil,
		"The tests were not run.":                            nil,
		"The tests look good. I couldn't start Docker.":      nil,
		"The linter is happy. The nightly job is still red.": nil,
	} {
		var got []string
		for _, c := range Extract(message).Mentions {
			text := string(c.Kind)
			if c.Result == Passes {
				text += " passes"
			}
			got = append(got, text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}
