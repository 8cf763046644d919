package claim

import (
	"slices"
	"strconv"

	"token-optimizer/internal/qa/cmdline"
)

const (
	suites     = "unit integration e2e end-to-end smoke frontend front-end backend back-end client server python go rust js"
	listJoints = "and comma-and , & + /"
	// labelJoints stand between a label and its value: "Tests: passed".
	labelJoints = ": | - – — ("
	pronouns    = "they they're it all both everything everything's them these those each"
)

// checkReader reads claims about tests, lint and builds, one clause at a time. It has
// a memory because a check and its result often stand in different clauses:
//
//	"the tests pass"              a check with its result       withResult
//	"lint, | and the tests pass"  a check that waits for one    alone
//	"Tests: | 41 passed"          a result for those that wait  resultAlone
type checkReader struct {
	// waiting are the checks with no result yet; latest, those that "they" would mean.
	waiting, latest []Claim
	// passed is set while each clause since a success has only named more checks.
	passed bool
}

func (r *checkReader) startSentence() { *r = checkReader{latest: r.waiting} }

// read returns the claims of clause i.
func (r *checkReader) read(s sentence, i int) []Claim {
	p, afterSuccess := withoutIntroduction(s, i), r.passed
	r.passed = false
	if c, ok := ranCheck(p); ok {
		r.waiting = append(r.waiting, c)
		return nil
	}
	for _, idiom := range []func(phrase) []Claim{noFaults, compiles, marks, implied} {
		if claims := idiom(p); claims != nil {
			r.waiting = nil
			return claims
		}
	}
	if p.at(1).class == number {
		p = p.skip(cross) // "✗ 2 failed"
	}
	if len(p) > 1 {
		p = p.skip(tick + " running")
	}
	switch c, rest, named := subject(p); {
	case !named:
		return r.resultAlone(s, i, p)
	case len(rest.skip("too")) > 0:
		return r.withResult(s, i, c, slices.Concat(leadingCount(p, c), rest))
	case afterSuccess && s.clauses[i].words.has("does too including"): // "tests pass, and so does lint"
		r.passed = true
		return []Claim{c.with(Passes, "check-too")}
	default:
		r.alone(s, i, c)
		return nil
	}
}

// withoutIntroduction returns clause i without the words that only lead up to a result: "I verified that", "I got".
func withoutIntroduction(s sentence, i int) phrase {
	p := s.clauses[i].words.skip("so good great yes now then finally also as does including")
	switch told := p.skip(speaker + " have can was able to"); {
	case told.at(0).is("verified confirmed confirm got get") && len(told) > 2 && !p.at(0).is("confirm get to"):
		return told[1:].skip("that")
	case s.clauses[i].joint == "or" && s.clauses[max(0, i-1)].words.has("no"): // "no lint or type errors"
		return slices.Concat(phrase{{class: word, text: "no"}}, p)
	}
	// "The change passes all tests" is read as "all tests pass".
	if verb := p.skip("the this it change fix code everything also now"); verb.at(0).is("passes") {
		if _, rest, ok := subject(verb[1:]); ok && len(rest) == 0 {
			return slices.Concat(verb[1:], verb[:1])
		}
	}
	return p
}

// ranCheck returns the check in "I ran the tests". That is no claim, but its result may follow.
func ranCheck(p phrase) (Claim, bool) {
	p = p.skip("when").afterOpeners()
	c, _, ok := subject(p.from(1))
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

// withResult gives a result to a check, and to those listed before it.
func (r *checkReader) withResult(s sentence, i int, c Claim, result phrase) []Claim {
	listed := slices.DeleteFunc(r.waiting, func(c Claim) bool { return c.onlyRan || !among(s.clauses[i].joint, listJoints) })
	return r.result(s, i, append(listed, c), result, "check-result")
}

// alone remembers a check that is all of its clause.
func (r *checkReader) alone(s sentence, i int, c Claim) {
	joint := s.clauses[i].joint
	renames := r.waiting != nil && among(joint, "( : |")                       // "the suite (`make test`)"
	isObject := r.waiting == nil && joint == "and" && s.next(i).joint != "and" // "added a helper and tests"
	if !renames && !isObject {
		r.waiting = append(r.waiting, c)
	}
}

// resultAlone reads a result whose check was named before it, or not at all: "they all pass", "41 passed".
func (r *checkReader) resultAlone(s sentence, i int, p phrase) []Claim {
	if name := p.skip("both all the"); len(name) == 1 && name[0].is(suites) { // "unit and e2e tests pass"
		r.waiting = append(r.waiting, Claim{Kind: Tests, Role: cmdline.Test, Subject: []string{name[0].text}})
		return nil
	}
	joint, waiting := s.clauses[i].joint, r.waiting
	rest := p.skip(pronouns + " there are")
	about := r.meant(p, rest, joint)
	if about == nil {
		if joint != "(" { // an aside does not end a list
			r.waiting = nil
		}
		return nil
	}
	claims := r.result(s, i, about, rest, Bare)
	if claims == nil && among(joint, "( |") { // the result may be in the next cell
		r.waiting = waiting
	}
	return claims
}

// meant returns the checks that a clause with no check of its own is about. rest is p without its pronouns.
func (r *checkReader) meant(p, rest phrase, joint string) []Claim {
	counted := rest.at(0).class == number
	refersBack := len(rest) < len(p) || counted || joint == "which"
	about := r.waiting
	if about == nil && refersBack {
		about = r.latest
	}
	switch countsTests := counted && !slices.ContainsFunc(about, isTests); {
	case countsTests && rest.at(1).is("passed"):
		return []Claim{{Kind: Tests, Role: cmdline.Test}}
	case countsTests && rest.has("pass passed passing fail failed failing"):
		return []Claim{{Kind: Tests, Role: cmdline.Test, Footing: Loose}} // other things pass and fail too
	case about == nil && p.at(0).is("all everything everything's") && rest.has("pass passes passed passing green"):
		return []Claim{anyChecks()}
	case refersBack, among(joint, labelJoints):
		return about
	}
	return nil
}

func isTests(c Claim) bool { return c.Kind == Tests }
