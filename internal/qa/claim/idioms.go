package claim

import (
	"slices"

	"token-optimizer/internal/qa/cmdline"
)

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
		c.Footing = Faint // beside a test's name, a tick may only say that it was written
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
		return Claim{Kind: Tests, Role: cmdline.Test, Extent: All}, true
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
		c.Subject, c.Footing = []string{"test"}, Loose
	case len(rest) > 0, isNoun, p[len(doer)].is("compile"), tail.has(conditions):
		return nil
	case doer.has("typescript"):
		c.Role |= cmdline.Types // its compiler is its type checker
	case doer.has("everything"):
		c.Extent = All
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
	if c.Footing, c.Extent = Implied, Part; p.has("all") {
		c.Extent = All
	}
	return []Claim{c.with(Passes, "implied")}
}
