package claim

import (
	"slices"
	"strconv"

	"token-optimizer/internal/qa/cmdline"
)

const (
	suiteNames = "unit integration e2e end-to-end smoke frontend front-end backend back-end client server python go rust js"
	// listConnectors stand between the items of a list, and labelConnectors between a label and its value.
	listConnectors, labelConnectors = "and comma-and , & + /", ": | - – — ("
	pronouns                        = "they they're it all both everything everything's them these those each"
)

// checkReader reads claims about tests, lint and builds, one clause at a time. A check and its
// result often stand in different clauses, so it remembers checks from one clause to the next:
//
//	The tests pass.                   a check with its result
//	Lint, and the tests pass.         "lint" is pending until the list reaches a result
//	Tests: 41 passed.                 a result alone is for the pending check
//	I ran the tests. They all pass.   a pronoun means the previous checks
//	Tests pass, and so does lint.     "lint" shares the success before it
type checkReader struct {
	pending, previous []Claim
	// afterSuccess is set where the last clause claimed a success.
	afterSuccess bool
}

func (r *checkReader) startSentence() { *r = checkReader{previous: r.pending} }

// read returns the claims of a clause.
func (r *checkReader) read(cl clause) []Claim {
	words, sharesSuccess := plainOrder(cl), r.afterSuccess && cl.words.has("does too including")
	r.afterSuccess = false
	if claims := idiom(words); claims != nil {
		r.pending = nil
		return claims
	}
	if check, ok := ranCheck(words); ok {
		r.pending = append(r.pending, check)
		return nil
	}
	if words.at(1).class == number {
		words = words.skip(cross) // "✗ 2 failed"
	}
	if len(words) > 1 {
		words = words.skip(tick + " running")
	}
	switch check, rest, named := readCheck(words); {
	case !named:
		return r.readUnnamed(cl, words)
	case len(rest.skip("too")) > 0:
		listed := slices.DeleteFunc(r.pending, func(c Claim) bool { return c.onlyRan || !among(cl.connector, listConnectors) })
		return r.giveResult(cl, append(listed, check), slices.Concat(leadingCount(words, check), rest), "check-result")
	case sharesSuccess:
		r.afterSuccess = true
		return []Claim{check.with(Passes, "check-too")}
	case r.pending != nil && among(cl.connector, "( : |"): // another name for the pending check: "the suite (`make test`)"
	case r.pending == nil && cl.connector == "and" && cl.next().connector != "and": // a verb's object: "added a helper and tests"
	default:
		r.pending = append(r.pending, check)
	}
	return nil
}

// plainOrder rewrites a clause as a check followed by its result, where it says that in another way.
func plainOrder(cl clause) phrase {
	p := cl.words.skip("so good great yes now then finally also as does including")
	told, verb := p.skip(speaker+" have can was able to"), p.skip("the this it change commit fix code everything also now")
	isCheck := func(p phrase) bool { _, rest, ok := readCheck(p); return ok && len(rest) == 0 }
	switch with := p.after("with"); {
	case told.at(0).is("verified confirmed confirm got get") && len(told) > 2 && !p.at(0).is("confirm get to"):
		return told[1:].skip("that") // "I verified that the tests pass"
	case cl.connector == "or" && cl.previous().words.has("no"):
		return slices.Concat(phrase{{class: word, text: "no"}}, p) // "no lint or type errors"
	case (verb.at(0).is("passes") || verb.at(0).is("passed") && len(verb) < len(p)) && isCheck(verb[1:]):
		return slices.Concat(verb[1:], verb[:1]) // "the change passes all tests"
	case told.at(0).is("committed pushed") && with.at(len(with)-1).is("passing green"):
		return with // "committed with all tests passing"
	}
	return p
}

// ranCheck returns the check in "I ran the tests". That is no claim, but its result may follow.
func ranCheck(p phrase) (Claim, bool) {
	p = p.skip("when").afterOpeners()
	c, _, ok := readCheck(p.from(1))
	c.onlyRan = true
	return c, ok && c.Kind != Command && p.at(0).is("ran reran re-ran executed")
}

// leadingCount returns the number that opens "41 tests pass", if it counts tests. "39 of 41 tests" gives "39/41".
func leadingCount(p phrase, c Claim) phrase {
	count := p[0]
	if n, _ := count.count(); count.class != number || c.Number == 0 && n > 0 {
		return nil
	}
	if p.has("of") {
		count.text += "/" + strconv.Itoa(c.Number)
	}
	return phrase{count}
}

// readUnnamed reads a clause that names no check. It may hold the result of an earlier one: "they all pass", "41 passed".
func (r *checkReader) readUnnamed(cl clause, words phrase) (claims []Claim) {
	if name := words.skip("both all the"); len(name) == 1 && name[0].is(suiteNames) { // "unit" in "unit and e2e tests pass"
		r.pending = append(r.pending, Claim{Kind: Tests, Role: cmdline.Test, Subject: []string{name[0].text}})
		return nil
	}
	pending, result := r.pending, words.skip(pronouns+" there are")
	checks := r.checksMeant(cl, words, result)
	if r.pending = nil; checks != nil {
		claims = r.giveResult(cl, checks, result, CountOnly)
	}
	// The result may still come after brackets, or in a table's next cell.
	if claims == nil && (cl.connector == "(" || cl.connector == "|" && checks != nil) {
		r.pending = pending
	}
	return claims
}

// checksMeant returns the checks that a clause is about, though it names none. result is its words without their pronouns.
func (r *checkReader) checksMeant(cl clause, words, result phrase) []Claim {
	hasCount := result.at(0).class == number
	refersBack := len(result) < len(words) || hasCount || cl.connector == "which"
	checks := r.pending
	if checks == nil && refersBack {
		checks = r.previous
	}
	switch newCount := hasCount && !slices.ContainsFunc(checks, isTests); {
	case newCount && result.at(1).is("passed"):
		return []Claim{{Kind: Tests, Role: cmdline.Test}}
	case newCount && result.has("pass passed passing fail failed failing"):
		return []Claim{{Kind: Tests, Role: cmdline.Test, Certainty: Indirect}} // other things pass and fail too
	case checks == nil && words.at(0).is("all everything everything's") && result.has("pass passes passed passing green"):
		return []Claim{anyChecks()}
	case refersBack, among(cl.connector, labelConnectors):
		return checks
	}
	return nil
}

func isTests(c Claim) bool { return c.Kind == Tests }
