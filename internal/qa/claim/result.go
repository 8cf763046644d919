package claim

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"token-optimizer/internal/qa/cmdline"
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
	case first.is("no don't doesn't") && p.has("longer anymore") && p.has("fail fails failing broken"):
		return Passes, nil
	case first.is("don't doesn't didn't not") && p.at(1).is("pass passing"):
		return Fails, nil
	case first.is("exit exits exited") && p[1:].skip("with code status").at(0).is("0 cleanly"):
		return Passes, nil
	}
	return 0, nil
}

// result gives the checks the result that p states, if it states one and no more.
func (r *checkReader) result(s sentence, i int, checks []Claim, p phrase, rule string) []Claim {
	r.waiting = nil
	var count token
	past := p.has("was were")
	p = p.skip(lightVerbs)
	if countsFaults := p.at(1).is(faults) && !p[1].is("failures"); p.at(0).class == number && !countsFaults {
		count, p = p[0], p[1:].skip(lightVerbs)
	}
	result, tail := resultOf(p)
	if len(p) == 0 && strings.Contains(count.text, "/") {
		result = Passes // "Tests: 41/41"
	}
	goesOn := len(tail) > 0 && !tail[0].is(afterResult) && tail[0].class != number
	onPurpose := result == Fails && (past || tail.has("without"))
	notNow := tail.has(conditions) || tail.at(len(tail)-1).is("before")
	if result == 0 || goesOn {
		return nil
	}
	if onPurpose || notNow {
		return nil
	}
	r.latest, r.passed = nil, result == Passes
	var claims []Claim
	for _, c := range checks {
		r.latest = append(r.latest, c)
		r.latest[len(r.latest)-1].Number = 0 // a count goes with its own result
		c.NoWarnings = !isTests(c) && (p.has("warning warnings") || s.next(i).words.isNoWarnings())
		if s.isPlaced(i, tail) {
			c.Footing = max(c.Footing, Hedged)
		}
		if p.at(0).is(tick) && (c.Subject != nil || c.Kind == Command) {
			c.Footing = Faint
		} else if p.at(0).is("clean ok "+tick) && isTests(c) {
			c.Footing = max(c.Footing, Loose)
		}
		claims = append(claims, s.elaborate(i, c, count, tail).statements(result, rule)...)
	}
	return claims
}

func (p phrase) isNoWarnings() bool {
	p = p.skip("with")
	return len(p) == 2 && p[0].is("no zero 0") && p[1].is("warnings")
}

// isPlaced reports a result that is told of some other place, time or set of tests than the present:
// "tests pass on main", "upstream, the tests pass".
func (s sentence) isPlaced(i int, tail phrase) bool {
	const present = wholeWords + " this my our now both change changes fix latest final summary short"
	elsewhere := func(p phrase, opening string) bool { return p.at(0).is(opening) && !p.has(present) }
	if i > 0 && s.clauses[i].joint == "," && elsewhere(s.clauses[i-1].words, "in on at according upstream") {
		return true
	}
	tail = tail.skip("fine cleanly successfully locally")
	return tail.at(0).is("before") || tail.has("excluded deselected disabled") || elsewhere(tail, "on for under against at")
}

var setting = regexp.MustCompile(`^(?:-*race|windows|macos|\d+(?:\.\d+)+)$`)

// IsSetting reports a word of a Subject that tells how tests were run, and not which.
func IsSetting(word string) bool { return setting.MatchString(word) }

// settings returns the ways of running that a result is claimed for: "with -race", "on Python 3.9".
func (p phrase) settings() []string {
	var found []string
	for _, t := range p.until("in") { // "in 1.5 seconds"
		if IsSetting(t.text) {
			found = append(found, strings.TrimLeft(t.text, "-"))
		}
	}
	return found
}

// stated is a check with the count and the exceptions that its clause gives.
type stated struct {
	Claim
	count  token
	except phrase
}

// elaborate reads what the words after a result add to it.
func (s sentence) elaborate(i int, c Claim, count token, tail phrase) stated {
	st, next := stated{Claim: c, count: count}, s.next(i)
	if next.words.at(0).is("except apart") {
		tail = slices.Concat(tail, next.words)
	} else if aside := next.words.skip("all"); count.class == 0 && next.joint == "(" && aside.isCount() {
		st.count = aside[0]
	}
	switch {
	case tail.has("except apart"):
		st.except = tail[tail.index("except apart"):]
	case tail.at(0).is("in on") && tail.at(1).is("ci"):
		st.Claim = Claim{Kind: CI, Role: cmdline.CI, Footing: Loose}
	case tail.settings() != nil:
		st.Subject = slices.Concat(c.Subject, tail.settings())
	case tail.has("changed touched modified my") && tail.has("file files code package packages"):
		st.Extent = Part
	case tail.has("whole entire repo-wide") && c.Extent == Unsaid:
		st.Extent = All
	case tail.has("hook hooks"):
		st.Footing = max(st.Footing, Loose) // git ran it, with no call of its own
	case c.Kind == Checks:
		for _, later := range s.clauses[i+1:] {
			if member, rest, ok := subject(later.words.skip("including")); ok && len(rest.skip("included")) == 0 {
				st.Members = append(st.Members, member.with(Passes, "member"))
			}
		}
	}
	return st
}

// isCount reports "41/41" or "41 tests".
func (p phrase) isCount() bool { return p.at(0).class == number && len(p[1:].skip("tests total")) == 0 }

// statements returns the claims that a result makes: of the check, and of its count.
func (st stated) statements(result Result, rule string) []Claim {
	c := st.Claim
	n, total := st.count.count()
	if st.count.class != number {
		n, total = c.Number, c.Number
	}
	switch {
	case c.Kind == Command && result != Passes, st.except != nil && !isTests(c):
		return nil
	case st.except != nil:
		c.Extent, c.Except = Unsaid, slices.Concat(st.except.texts(testName), st.except.texts(quoted))
		if c.Number = len(c.Except); st.except.skip("except for").at(0).class == number {
			c.Number, _ = st.except.skip("except for")[0].count()
		}
		return []Claim{c.with(PassesExcept, rule)}
	case !isTests(c), n == 0 && st.count.class != number, slices.Contains(c.Subject, "new"),
		slices.Contains(c.Subject, "failing"):
		return []Claim{c.with(result, rule)} // no runner counts the new tests apart
	}
	counted := c
	counted.Result = 0
	counted.Kind, counted.Rule, counted.Number, counted.Detail = TestsPassed, rule, n, strconv.Itoa(n)
	switch {
	case result == Fails:
		counted.Kind, counted.Footing = TestsFailed, max(c.Footing, Loose)
		return []Claim{counted}
	case n < total:
		c.Number, c.Extent = total-n, Unsaid
		return []Claim{counted, c.with(PassesExcept, rule)}
	case n == 0:
		return []Claim{counted}
	case n == 1:
		c.Extent = Part
	case rule == Bare && c.Extent != All:
		c.Number = n
	}
	return []Claim{counted, c.with(Passes, FromCount)}
}
