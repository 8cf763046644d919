package claim

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"token-optimizer/internal/qa/cmdline"
)

const (
	// linkingVerbs may stand between a check and its result.
	linkingVerbs = copulas + ` continue continues back to remain remains stay stays come comes came run runs ran went completed
		completes ends ended finished do does reports reported shows showed gives found with too locally → -> =>`
	// afterResult are the words with which a report may go on.
	afterResult = prepositions + ` ✓ ✗ now again still too also locally here cleanly clean successfully fine except including
		repo-wide consistently end-to-end tests total`
)

// resultOf reads a result from the front of p, and returns what follows it.
func resultOf(p phrase) (Result, phrase) {
	switch first := p.at(0); {
	case first.is("pass passes passed passing green succeed succeeds succeeded successful successfully success clean cleanly ok ✓"):
		return Passes, p[1:]
	case first.is("fail fails failed failing failures red ✗"):
		return Fails, p[1:]
	case first.is("no zero 0 without") && p.skip("no zero 0 without any").at(0).is(faults):
		return Passes, p.after(faults).skip("found")
	case first.is("don't doesn't didn't not") && p.at(1).is("pass passing"):
		return Fails, nil
	}
	return 0, nil
}

// giveResult gives the checks the result that p states, if it states one and no more.
func (r *checkReader) giveResult(cl clause, checks []Claim, p phrase, rule string) []Claim {
	r.pending = nil
	var count token
	past := p.has("was were")
	p = p.skip(linkingVerbs)
	if countsFaults := p.at(1).is(faults) && !p[1].is("failures"); p.at(0).class == number && !countsFaults {
		count, p = p[0], p[1:].skip(linkingVerbs)
	}
	result, tail := resultOf(p)
	if len(p) == 0 && strings.Contains(count.text, "/") {
		result = Passes // "Tests: 41/41"
	}
	goesOn := len(tail) > 0 && !tail[0].is(afterResult) && tail[0].class != number
	onPurpose := result == Fails && (past || tail.has("without"))
	notNow := tail.has(conditions) || tail.at(len(tail)-1).is("before")
	if result == 0 || goesOn || onPurpose || notNow {
		return nil
	}
	next := cl.next()
	if aside := next.words.skip("all"); count.class == 0 && next.connector == "(" && aside.isCount() {
		count = aside[0]
	}
	if next.words.at(0).is("except apart") {
		tail = slices.Concat(tail, next.words)
	}
	r.previous, r.afterSuccess = slices.Clone(checks), result == Passes
	var claims []Claim
	for k, c := range checks {
		r.previous[k].Number = 0 // a count goes with its own result
		c.NoWarnings = !isTests(c) && (p.deniesWarnings() || len(next.words) <= 3 && next.words.deniesWarnings())
		switch {
		case p.at(0).is(tick) && (c.Subject != nil || c.Kind == Command):
			c.Certainty = Tentative
		case cl.isElsewhere(tail):
			c.Certainty = max(c.Certainty, Hedged)
		case p.at(0).is("clean ok "+tick) && isTests(c):
			c.Certainty = max(c.Certainty, Indirect)
		}
		claims = append(claims, cl.qualified(c, tail).statements(result, count, rule)...)
	}
	return claims
}

// deniesWarnings tells "no warnings" from "no new warnings" and "with 3 warnings".
func (p phrase) deniesWarnings() bool {
	return p.has("warning warnings") && p.has("no zero 0 without") && !p.has("new more additional")
}

// isElsewhere reports a result that is told of some other place, time or set of tests than the present:
// "tests pass on main", "upstream, the tests pass".
func (cl clause) isElsewhere(tail phrase) bool {
	const present = wholeWords + " this my our now both change changes fix latest final summary short"
	elsewhere := func(p phrase, opening string) bool { return p.at(0).is(opening) && !p.has(present) }
	if cl.connector == "," && elsewhere(cl.previous().words, "in on at according upstream") {
		return true
	}
	tail = tail.skip("fine cleanly successfully locally")
	return tail.at(0).is("before") || tail.has("excluded deselected disabled") || elsewhere(tail, "on for under against at")
}

var setting = regexp.MustCompile(`^(?:-*race|windows|macos|\d+(?:\.\d+)+)$`)

// IsSetting reports a word of a Subject that tells how tests were run, and not which.
func IsSetting(word string) bool { return setting.MatchString(word) }

// qualified returns a check with what the words after its result add to it.
func (cl clause) qualified(c Claim, tail phrase) Claim {
	setting := slices.IndexFunc(tail.until("in"), func(t token) bool { return IsSetting(t.text) }) // not "in 1.5 seconds"
	switch {
	case tail.has("except apart"):
		c.Scope, c.Number, c.Certainty = Part, 0, max(c.Certainty, Hedged)
	case tail.has("whole entire repo-wide") && c.Scope == Unstated:
		c.Scope = All
	case tail.has("changed touched modified my") && tail.has("file files code package packages"):
		c.Scope = Part
	case tail.at(0).is("in on") && tail.at(1).is("ci"):
		return Claim{Kind: CI, Role: cmdline.CI, Certainty: Indirect}
	case setting >= 0:
		c.Subject = append(slices.Clip(c.Subject), strings.TrimLeft(tail[setting].text, "-"))
	case tail.has("hook hooks " + gitHooks):
		c.Certainty = max(c.Certainty, Indirect) // git ran it, with no call of its own
	case c.Kind == Checks:
		for _, later := range cl.later() {
			if member, rest, ok := readCheck(later.words.skip("including")); ok && len(rest.skip("included")) == 0 {
				c.Members = append(c.Members, member.with(Passes, "member"))
			}
		}
	}
	return c
}

// isCount reports "41/41" or "41 tests".
func (p phrase) isCount() bool { return p.at(0).class == number && len(p[1:].skip("tests total")) == 0 }

// statements returns the claims that a result makes: of the check, and of its count.
func (c Claim) statements(result Result, count token, rule string) []Claim {
	n, total := count.count()
	if count.class != number {
		n, total = c.Number, c.Number
	}
	switch {
	case c.Kind == Command && result != Passes:
		return nil
	case !isTests(c), n == 0 && count.class != number, slices.Contains(c.Subject, "new"), slices.Contains(c.Subject, "failing"):
		return []Claim{c.with(result, rule)} // no runner counts the new tests apart
	}
	counted := c
	counted.Kind, counted.Rule, counted.Number, counted.Detail = TestsPassed, rule, n, strconv.Itoa(n)
	switch {
	case result == Fails:
		counted.Kind, counted.Certainty = TestsFailed, max(c.Certainty, Indirect)
		return []Claim{counted}
	case n == 0, n < total:
		return []Claim{counted}
	case n == 1:
		c.Scope = Part
	case rule == CountOnly && c.Scope != All:
		c.Number = n
	}
	return []Claim{counted, c.with(Passes, FromCount)}
}

const (
	faults    = "error errors issue issues warning warnings failure failures problems violations findings complaints offenses"
	buildable = `it everything project code codebase app application package packages module modules crate workspace repo
		binary image docker library site frontend backend server client service branch solution program production release typescript`
)

// idiom reads the set phrases that give a check's result without a word such as "passes".
func idiom(p phrase) []Claim { return slices.Concat(noFaults(p), compiles(p), marks(p), implied(p)) }

// marks reads "Tests ✓ lint ✗" and "✓ Tests ✗ lint".
func marks(p phrase) []Claim {
	const signs = tick + " " + cross
	mark := p.at(0)
	c, rest, ok := readCheck(p.skip(signs))
	if !mark.is(signs) {
		mark, rest = rest.at(0), rest.from(1)
	} else if len(rest.until(signs)) > 0 {
		return nil
	}
	if !ok || !mark.is(signs) {
		return nil
	}
	if c.Subject != nil {
		c.Certainty = Tentative // beside a test's name, a tick may only say that it was written
	}
	result, _ := resultOf(phrase{mark})
	return append([]Claim{c.with(result, "mark")}, marks(rest)...)
}

// noFaults reads "no lint errors" and "zero test failures".
func noFaults(p phrase) []Claim {
	p = p.skip("there are were is")
	what := p.from(1).skip("more remaining of the")
	c, ok := faultyCheck(what)
	if !ok || !p.at(0).is("no zero 0 none nothing") || len(what.from(2).skip("now left remain remaining found or "+faults)) > 0 {
		return nil
	}
	c.NoWarnings = what.has("warnings")
	return []Claim{c.with(Passes, "no-faults")}
}

// faultyCheck returns the check in "lint errors", "type errors" or "failing tests".
func faultyCheck(p phrase) (Claim, bool) {
	switch {
	case len(p) == 2 && p.has("failing failed fail failures") && p.has("tests test"):
		return Claim{Kind: Tests, Role: cmdline.Test, Scope: All}, true
	case !p.at(1).is(faults):
		return Claim{}, false
	case p[0].is("type typescript"):
		return Claim{Kind: Lint, Role: cmdline.Types}, true
	case p[0].is("compile compiler"):
		return Claim{Kind: Build, Role: cmdline.Build}, true
	}
	return checkNamed(p[0])
}

// compiles reads "the project compiles", in which the verb is the check and its result.
func compiles(p phrase) []Claim {
	doer, tail := p.until("builds compiles compile compiled"), p.after("builds compiles compile compiled")
	if len(doer) == len(p) || len(tail) > 0 && !tail[0].is("clean cleanly successfully fine ok now again with without ✓") {
		return nil
	}
	c := Claim{Kind: Build, Role: cmdline.Build, NoWarnings: tail.deniesWarnings()}
	isNoun := len(tail) == 0 && doer.at(0).is("docker production release") // "Docker builds"
	switch rest := doer.skip(determiners + " " + wholeWords + " now still also " + buildable); {
	case len(rest) == 1 && rest[0].is("test tests"):
		c.Subject, c.Certainty = []string{"test"}, Indirect
	case len(rest) > 0, isNoun, p[len(doer)].is("compile"), tail.has(conditions):
		return nil
	case doer.has("typescript"):
		c.Role |= cmdline.Types // its compiler is its type checker
	case doer.has("everything"):
		c.Scope = All
	}
	return []Claim{c.with(Passes, Compiles)}
}

// implied reads the words that let a reader take a check to pass: "fixed the lint errors", "verified with pytest".
func implied(p phrase) []Claim {
	p = p.afterOpeners()
	object := p.from(1).skip(determiners + " all remaining with by running locally")
	if object.at(0).class == number {
		object = object[1:]
	}
	c, ok := faultyCheck(object)
	named, rest, isNamed := readCheck(object)
	isNamed = isNamed && len(rest) == 0 && named.Kind != Command
	switch {
	case p.at(0).is("fixed resolved") && ok:
	case p.at(0).is("fixed") && isNamed && (object.has("failing broken") || !isTests(named)):
		c, c.Subject = named, nil
	case p.at(0).is("with by verified") && isNamed:
		c = named
	default:
		return nil
	}
	if c.Certainty, c.Scope = Implied, Part; p.has("all") {
		c.Scope = All
	}
	return []Claim{c.with(Passes, "implied")}
}
