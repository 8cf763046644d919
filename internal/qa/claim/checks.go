package claim

import (
	"slices"
	"strconv"

	"token-optimizer/internal/qa/cmdline"
)

const (
	faults = "error errors issue issues warning warnings failure failures problems violations findings complaints offenses"
	// lightVerbs may stand between a check and its result.
	lightVerbs = copulas + ` continue continues back to remain remains stay stays come comes came run runs ran went
		completed
		completes ends ended finished do does reports reported shows showed gives found with too locally → -> =>`
	// afterResult are the words with which a report may go on.
	afterResult = prepositions + ` ✓ ✗ now again still too also locally here cleanly clean successfully fine except
		including
		repo-wide consistently end-to-end tests total`
	suites     = "unit integration e2e end-to-end smoke frontend front-end backend back-end client server python go rust js"
	listJoints = "and comma-and , & + /"
	pronouns   = "they they're it all both everything everything's them these those each"
	buildable  = `it everything project code codebase app application package packages module modules crate
		workspace repo binary
		image docker library site frontend backend server client service branch solution program production release
		typescript`
)

// checkReader reads claims about tests, lint and builds. A check that is named
// alone waits for the result of a later clause, as in "lint and tests pass".
type checkReader struct {
	// waiting are the checks with no result yet; latest, those that "they" would mean.
	waiting, latest []Claim
	// passed is set while each clause since a success has only named more checks.
	passed bool
}

func (r *checkReader) startSentence() {
	*r = checkReader{latest: r.waiting}
}

// read returns the claims of clause i.
func (r *checkReader) read(s sentence, i int) []Claim {
	p, afterSuccess := reported(s, i), r.passed
	r.passed = false
	for _, rule := range []func(phrase) []Claim{r.ran, r.noFaults, r.builds, r.marks, implied} {
		if claims := rule(p); claims != nil {
			return claims
		}
	}
	if p.at(1).class == number {
		p = p.skip(cross)
	}
	if len(p) > 1 {
		p = p.skip(tick + " running")
	}
	c, rest, named := subject(p)
	switch joint := s.clauses[i].joint; {
	case !named:
		return r.unnamed(s, i, p)
	case len(rest.skip("too")) > 0:
		if p[0].class == number && p.has("of") { // "39 of 41 tests pass"
			p[0].text += "/" + strconv.Itoa(c.Number)
		}
		n, _ := p[0].count()
		if countsTests := c.Number > 0 || n == 0; p[0].class == number && countsTests {
			rest = slices.Concat(p[:1], rest)
		}
		listed := slices.DeleteFunc(r.waiting, func(c Claim) bool { return c.Result == Ran || !among(joint, listJoints) })
		return r.result(s, i, append(listed, c), rest, "check-result")
	case afterSuccess && s.clauses[i].words.has("does too including"):
		r.passed = true
		return []Claim{c.with(Passes, "check-too")}
	case r.waiting != nil && among(joint, "( : |"): // "the suite (`make test`)" is one check
	case r.waiting == nil && joint == "and" && s.next(i).joint != "and": // "added a helper and tests"
	default:
		r.waiting = append(r.waiting, c)
	}
	return nil
}

// reported returns clause i without what only introduces a result: "I verified that", "I got".
func reported(s sentence, i int) phrase {
	p := slices.Clone(s.clauses[i].words).skip("so good great yes now then finally also as does including")
	switch told := p.skip(speaker + " have can was able to"); {
	case told.at(0).is("verified confirmed confirm got get") && len(told) > 2 && !p.at(0).is("confirm get to"):
		return told[1:].skip("that")
	case s.clauses[i].joint == "or" && s.clauses[max(0, i-1)].words.has("no"):
		return slices.Concat(phrase{{class: word, text: "no"}}, p)
	}
	// "The change passes all tests" is read as "all tests pass".
	if verb := p.skip("the this it change fix code everything also now"); verb.at(0).is("passes") {
		if _, rest, ok := subject(verb[1:]); ok && len(rest) == 0 {
			return append(verb[1:], verb[0])
		}
	}
	return p
}

// unnamed reads a result whose check was named before it, or not at all: "they all pass", "41 passed".
func (r *checkReader) unnamed(s sentence, i int, p phrase) []Claim {
	if name := p.skip("both all the"); len(name) == 1 && name[0].is(suites) { // "unit and e2e tests pass"
		r.waiting = append(r.waiting, Claim{Kind: Tests, Role: cmdline.Test, Subject: []string{name[0].text}})
		return nil
	}
	rest, about := p.skip(pronouns+" there are"), r.waiting
	counted := rest.at(0).class == number
	refers := len(rest) < len(p) || counted || s.clauses[i].joint == "which"
	if about == nil && refers {
		about = r.latest
	}
	switch {
	case counted && !slices.ContainsFunc(about, isTests) && rest.has("pass passed passing fail failed failing"):
		about = []Claim{{Kind: Tests, Role: cmdline.Test}}
		if !rest.at(1).is("passed") {
			about[0].Footing = Loose
		}
	case about == nil && p.at(0).is("all everything everything's") && rest.has("pass passes passed passing green"):
		about = []Claim{anyChecks()}
	case about == nil, !refers && !among(s.clauses[i].joint, ": | - – — ("):
		if s.clauses[i].joint != "(" {
			r.waiting = nil
		}
		return nil
	}
	waiting := r.waiting
	claims := r.result(s, i, about, rest, Bare)
	if claims == nil && among(s.clauses[i].joint, "( |") {
		r.waiting = waiting
	}
	return claims
}

func isTests(c Claim) bool { return c.Kind == Tests }

// marks reads "Tests ✓ lint ✗" and "✓ Tests ✗ lint".
func (r *checkReader) marks(p phrase) []Claim {
	const marks = tick + " " + cross
	mark := p.at(0)
	c, rest, ok := subject(p.skip(marks))
	if !mark.is(marks) {
		mark, rest = rest.at(0), rest.from(1)
	} else if len(rest.until(marks)) > 0 {
		return nil
	}
	if !ok || !mark.is(marks) {
		return nil
	}
	if r.waiting = nil; c.Subject != nil {
		c.Footing = Faint // beside a test's name, a tick may only say that it was written
	}
	result, _ := resultOf(phrase{mark})
	return append([]Claim{c.with(result, "mark")}, r.marks(rest)...)
}

// ran reads "I ran the tests", whose result may follow.
func (r *checkReader) ran(p phrase) []Claim {
	p = p.skip("when").afterOpeners()
	c, _, ok := subject(p.from(1))
	if !p.at(0).is("ran reran re-ran executed") || !ok || c.Kind == Command {
		return nil
	}
	c = c.with(Ran, "ran")
	r.waiting = append(r.waiting, c)
	return []Claim{c}
}

// noFaults reads "no lint errors", "zero test failures" and "no failing tests".
func (r *checkReader) noFaults(p phrase) []Claim {
	if p = p.skip("there are were is"); !p.at(0).is("no zero 0 none nothing") {
		return nil
	}
	p = p[1:].skip("more remaining of the")
	c, ok := checkBefore(p)
	if len(p) <= 2 && p.has("failing failed fail failures") && p.has("tests test") {
		c, ok = Claim{Kind: Tests, Role: cmdline.Test, Extent: All}, true
	}
	if !ok || len(p.from(2).skip("now left remain remaining found or "+faults)) > 0 {
		return nil
	}
	c.NoWarnings = p.has("warnings")
	return []Claim{c.with(Passes, "no-faults")}
}

// checkBefore returns the check in "lint errors" or "type errors".
func checkBefore(p phrase) (Claim, bool) {
	switch {
	case !p.at(1).is(faults):
		return Claim{}, false
	case p[0].is("type typescript"):
		return Claim{Kind: Lint, Role: cmdline.Types}, true
	case p[0].is("compile compiler"):
		return Claim{Kind: Build, Role: cmdline.Build}, true
	}
	return checkNamed(p[0])
}

// builds reads "the project compiles", in which the verb is the check and its result.
func (r *checkReader) builds(p phrase) []Claim {
	doer, tail := p.until("builds compiles compile compiled"), p.after("builds compiles compile compiled")
	if len(doer) == len(p) || len(tail) > 0 && !tail[0].is("clean cleanly successfully fine ok now again with without ✓") {
		return nil
	}
	c := Claim{Kind: Build, Role: cmdline.Build, NoWarnings: tail.has("warnings")}
	switch rest := doer.skip(determiners + " " + wholeWords + " now still also " + buildable); {
	case len(rest) == 1 && rest[0].is("test tests"):
		c.Subject, c.Footing = []string{"test"}, Loose
	case len(rest) > 0, p[len(doer)].is("compile"), tail.has(conditions):
		return nil
	case len(tail) == 0 && doer.at(0).is("docker production release"): // a plural noun
		return nil
	case doer.has("everything"):
		c.Extent = All
	case doer.has("typescript"):
		c.Role |= cmdline.Types // its compiler is its type checker
	}
	r.waiting = nil
	return []Claim{c.with(Passes, Compiles)}
}

// implied reads the words that let a reader take a check to pass: "fixed the lint errors", "verified with pytest".
func implied(p phrase) []Claim {
	p = p.afterOpeners()
	object := p.from(1).skip(determiners + " all remaining with by running locally")
	if object.at(0).class == number {
		object = object[1:]
	}
	c, ok := checkBefore(object)
	named, rest, isNamed := subject(object)
	isNamed = isNamed && len(rest) == 0 && named.Kind != Command
	wasBroken := object.has("failing broken") || !isTests(named)
	switch {
	case p.at(0).is("no") && p.at(1).is("regressions"):
		c = Claim{Kind: Tests, Role: cmdline.Test}
	case p.at(0).is("fixed resolved") && ok:
	case p.at(0).is("fixed") && isNamed && wasBroken:
		c, c.Subject = named, nil
	case p.at(0).is("with by") && isNamed, p.at(0).is("verified") && isNamed: // "verified with"
		c = named
	default:
		return nil
	}
	if c.Footing, c.Extent = Implied, Part; p.has("all") {
		c.Extent = All
	}
	return []Claim{c.with(Passes, "implied")}
}
