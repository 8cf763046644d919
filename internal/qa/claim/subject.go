package claim

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/qa/cmdline"
)

const (
	copulas      = "is are was were has have been all both now still also again fully already"
	prepositions = "in for on under at from of to with without via using across after before against by into as"
	// determiners come first in the name of a check, and leave it as wide as it is.
	determiners = "the a an both these those this my our existing project project's repo local automated previously"
	wholeWords  = "all every full whole entire complete"
	partWords   = "other remaining rest almost nearly most only"
	// notInNames are the words that end the search for the name of a check.
	notInNames = copulas + " " + prepositions + " " + negations + " " + conditions + " " + intentions +
		" initially originally its their i we you it they that no none make makes get run write add fix keep do does did"
	// gitHooks is the one token that "pre-commit hooks" and its like become.
	gitHooks = "git-hooks"
	// longestName is how many words may come before "tests".
	longestName = 6
)

var testFile = regexp.MustCompile(`[._](?:test|spec)\.|(?:^|/)test_|^tests?/`)

// checkWords holds the words that name a check.
var checkWords = []struct {
	words string
	Claim
}{
	{"tests specs", Claim{Kind: Tests, Role: cmdline.Test}},
	{"test", Claim{Kind: Tests, Role: cmdline.Test, Scope: One}},
	{"suite suites", Claim{Kind: Tests, Role: cmdline.Test, Scope: All}},
	{"lint linter linters linting lints", Claim{Kind: Lint, Role: cmdline.Lint}},
	{"vet", commandClaim("go vet")},
	{"clippy", commandClaim("cargo clippy")},
	{"typecheck typechecks type-check type-checking typechecking types", Claim{Kind: Lint, Role: cmdline.Types}},
	{"formatting formatter format fmt", Claim{Kind: Lint, Role: cmdline.Format, Certainty: Indirect}},
	{"build compilation", Claim{Kind: Build, Role: cmdline.Build}},
	{"ci", Claim{Kind: CI, Role: cmdline.CI, Certainty: Indirect}},
	{gitHooks, Claim{Kind: Hooks, Role: cmdline.Commit}},
	{"pre-push", Claim{Kind: Hooks, Role: cmdline.Push}},
	{"hooks", Claim{Kind: Hooks, Role: cmdline.Commit | cmdline.Push, Certainty: Tentative}},
	{"checks", anyChecks()},
}

// checkNamed returns the check that a single token names.
func checkNamed(t token) (Claim, bool) {
	switch {
	case t.text == "pre-commit":
		return Claim{Kind: Hooks, Role: cmdline.Commit}, true
	case t.class == command:
		return commandClaim(t.text), true
	case t.class == file && strings.HasSuffix(t.text, ".sh"):
		return commandClaim("./" + strings.TrimPrefix(t.text, "./")), true
	case t.class == testName, t.class == file && testFile.MatchString(t.text):
		return Claim{Kind: Tests, Role: cmdline.Test, Scope: One, Subject: []string{t.text}}, true
	}
	for i := range checkWords {
		if t.is(checkWords[i].words) {
			return checkWords[i].Claim, true
		}
	}
	return Claim{}, false
}

func anyChecks() Claim {
	return Claim{Kind: Checks, Role: cmdline.Checks | cmdline.CI, Certainty: Indirect}
}

func commandClaim(text string) Claim {
	steps := append(cmdline.Parse(text), &cmdline.Step{Args: []string{text}}) // the last serves where text holds no command
	step := steps[max(0, slices.IndexFunc(steps, func(s *cmdline.Step) bool { return s.Does&cmdline.Checks != 0 }))]
	switch {
	case step.Does&cmdline.Test != 0:
		return Claim{Kind: Tests, Role: cmdline.Test, Named: step}
	case step.Does&cmdline.Build != 0 && !strings.HasSuffix(step.Tool, "tsc"):
		return Claim{Kind: Build, Role: cmdline.Build, Named: step}
	case step.Does&cmdline.Checks != 0:
		return Claim{Kind: Lint, Role: step.Does & cmdline.Checks &^ cmdline.Build, Named: step}
	}
	return Claim{Kind: Command, Certainty: Indirect, Named: step} // it may tell what the command does, and not that it ran
}

// readCheck reads the name of a check from the front of p, as "all 12 parser tests in pkg/date",
// and returns what follows it.
func readCheck(p phrase) (c Claim, rest phrase, ok bool) {
	head := slices.IndexFunc(p, func(t token) bool { _, names := checkNamed(t); return names })
	if head < 0 || head > longestName {
		return c, nil, false
	}
	if p.at(head + 1).is("tests test suite suites") {
		head++ // "the test suite", "the lint tests"
	}
	c, _ = checkNamed(p[head])
	if c.Scope == One && p.at(head+1).is("cases files") { // as many as "tests"
		c.Scope = Unstated
	}
	if !c.readModifiers(p[:head]) {
		return c, nil, false
	}
	rest = p[head+1:]
	if rest.at(0).is("cases files run runs results check checks step tasks job status") && !rest.at(1).is("successfully") {
		if rest = rest[1:]; c.Scope == One && c.Subject == nil {
			c.Scope = Unstated
		}
	}
	if p[head].is("suite suites") || p.at(head+1).is("files") {
		c.Number = 0 // not a count of tests
	}
	return c, c.readQualifier(rest), true
}

// readModifiers reads the words before the name. It fails on one that no name holds.
func (c *Claim) readModifiers(p phrase) bool {
	var limits []string
	for i, t := range p {
		switch {
		case t.is(determiners+" "+wholeWords) && limits != nil && !t.is("existing"):
			return false // the word before was a verb
		case t.is(wholeWords):
			if c.Scope == Unstated || t.is("every") {
				c.Scope = All
			}
		case t.is(partWords):
			c.Scope = Part
		case t.class == number && limits == nil:
			c.Number, _ = t.count()
		case t.is(determiners + " test of out"):
		case t.is(notInNames), i == 0 && t.isVerb():
			return false
		default:
			limits = append(limits, t.text)
		}
	}
	if c.Kind == Tests && c.Named == nil {
		c.Subject = append(limits, c.Subject...)
	} else if limits != nil {
		c.Certainty = Indirect
	}
	return true
}

// isVerb tells "added tests" and "keeping tests" from "related tests".
func (t token) isVerb() bool {
	return (t.isPast() || strings.HasSuffix(t.text, "ing")) && !t.is("failing related affected targeted focused")
}

// readQualifier reads "in pkg/date" or "that failed before", and returns what follows it.
func (c *Claim) readQualifier(p phrase) phrase {
	if !p.at(0).is("in for under across i that") {
		return p
	}
	qualifier := p.until("is are all now still pass passes passed passing green clean succeed succeeds fail fails")
	if len(qualifier) > longestName || p[0].is("that") && !qualifier.has("failed failing") {
		return p
	}
	switch {
	case p[0].is("i"):
		c.Subject = append(c.Subject, "new")
	case p[0].is("that"):
		c.Subject = append(c.Subject, "failing")
	case c.Kind == Tests:
		for _, t := range qualifier[1:] {
			if t.class != number && !t.is(determiners+" package packages module file directory") {
				c.Subject = append(c.Subject, t.text)
			}
		}
	}
	return p[len(qualifier):]
}

// with returns the claim that a check had a result, found by a rule.
func (c Claim) with(result Result, rule string) Claim {
	c.Result, c.Rule = result, rule
	name := cmp.Or(map[cmdline.Role]string{cmdline.Types: "type check", cmdline.Format: "formatting"}[c.Role], string(c.Kind))
	if c.Named != nil {
		name = c.Named.String()
	}
	c.Detail = strings.Join(append(slices.Clip(c.Subject), name), " ") + [...]string{Passes: ": pass", Fails: ": fail"}[result]
	switch {
	case c.NoWarnings:
		c.Detail += ", no warnings"
	case c.Certainty == Implied:
		c.Detail += " (implied)"
	}
	if c.Scope == All && isTests(c) {
		c.Detail = "all " + c.Detail
	}
	return c
}
