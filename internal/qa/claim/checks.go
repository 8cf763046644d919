package claim

import (
	"slices"
	"strings"

	"token-optimizer/internal/qa/cmdline"
)

// checkReader reads claims about tests, lint and builds. Subjects wait for the
// result that follows them, across clauses, as in "lint and tests pass".
type checkReader struct {
	s      *sentence
	claims []Claim
	// waiting are the subjects with no result yet; latest, those that "they" would mean.
	waiting, latest []Claim
	// mark is the check mark that came before its subjects.
	mark Result
	// passed is set after a clause that reported success; listing, while the
	// clauses after it name what else did.
	passed, listing bool
}

func (r *checkReader) read(s *sentence) []Claim {
	*r = checkReader{s: s, latest: r.latest}
	hadSubject := false
	for i := range s.clauses {
		if among(s.clauses[i].joint, "; but because since although though so") {
			r.flush()
		}
		hadSubject = r.clause(i) || hadSubject
	}
	r.flush()
	if !hadSubject {
		r.latest = nil
	}
	return s.withBuilds(r.claims)
}

// flush settles the subjects that got no result in words.
func (r *checkReader) flush() {
	for _, c := range r.waiting {
		switch {
		case r.mark != 0:
			r.state(c, r.mark)
		case c.Result == Ran && c.Kind != Command:
			r.claims = append(r.claims, describe(c))
		}
	}
	r.waiting = nil
}

// clause reads clause i, and reports whether it names a check.
func (r *checkReader) clause(i int) bool {
	words := r.s.clauses[i].words
	var named []Claim
	var given Result
	after := 0 // the word after the last subject
	for w := range words {
		qualifies := len(named) > 0 && given == 0 && among(at(words, w-1), "in for of under") // "tests for the build"
		if c, ok := r.s.subjectAt(words, w); ok && (!qualifies || c.Named != nil) {
			named = append(named, r.subject(c, i, w, given, after == w && len(named) > 0))
			after = w + 1
			continue
		}
		if result := r.result(i, w, after); result != 0 {
			given = result
			r.apply(i, w, result, len(named) > 0)
		}
	}
	r.listing = given == 0 && len(named) > 0 && r.echoes(i)
	r.passed = given == Passes || r.listing
	switch {
	case r.listing:
		r.stateWaiting(Passes)
	case given == 0:
		r.carry(i, len(named))
	}
	// A count goes with its own result, even a past one, and not with a later "they".
	if slices.ContainsFunc(words, func(w string) bool { return resultOf(w) != 0 }) {
		for k := range named {
			named[k].Number = -1
		}
		for k := range r.waiting {
			r.waiting[k].Number = -1
		}
	}
	if len(named) > 0 {
		r.latest = named
		if len(r.waiting) > len(named) {
			r.latest = slices.Clone(r.waiting)
		}
	}
	return len(named) > 0
}

// subject files a check that word w names. given is the result so far in its clause.
func (r *checkReader) subject(c Claim, i, w int, given Result, adjacent bool) Claim {
	words := r.s.clauses[i].words
	if adjacent && len(r.waiting) > 0 && r.waiting[len(r.waiting)-1].Named == nil && c.Named == nil {
		r.waiting = r.waiting[:len(r.waiting)-1] // "the lint test" is a test
	}
	if anyAmong(words[:w], "added wrote new created add") && c.Kind == Tests && c.Named == nil {
		c.Number, c.All = -1, false
		if len(c.Subject) == 0 {
			c.Subject = []string{"new"}
		}
	}
	if v := slices.IndexFunc(words[:w], func(w string) bool { return among(w, runVerbs) }); v >= 0 && r.s.asserts(i, v) &&
		(words[v] != "run" || anyAmong(words[:v], "have i've we've")) || r.continuesRun(i) {
		c.Result = Ran
	}
	switch {
	case given == 0 || slices.Contains(words[:w], "except"):
		if given == 0 {
			r.waiting = append(r.waiting, c)
		}
	case resultOf(at(words, w+1)) != 0 || among(at(words, w+1), "_yes _no") && r.mark == 0:
		r.waiting = append(r.waiting, c)
	case r.mark != 0 && among(at(words, w-1), "_yes _no"):
		r.waiting = append(r.waiting, c)
	case c.Named != nil && among(at(words, w-1), "with via under using"):
		r.state(c, given)
	}
	return c
}

// continuesRun reports the second object in "ran lint and tests".
func (r *checkReader) continuesRun(i int) bool {
	c := r.s.clauses[i]
	return len(r.waiting) > 0 && r.waiting[0].Result == Ran && among(strings.TrimPrefix(c.joint, ", "), "and ,") && len(c.words) <= 3
}

// result returns what word w says of a check, if it is a result word in that use.
func (r *checkReader) result(i, w, afterSubject int) Result {
	words := r.s.clauses[i].words
	if among(words[w], "_yes _no") {
		r.checkMark(i, w, afterSubject)
		return 0
	}
	result, next := resultOf(words[w]), at(words, w+1)
	switch {
	case result == 0:
		return 0
	case isWeak(words[w]) && (!onlyFillers(words[afterSubject:w]) || len(r.waiting) == 0 && r.object(words, w) == nil && !anyAmong(words[:w], "all both")):
		return 0
	case result == Fails && (anyAmong(words, pastWords) && !anyAmong(words, "still now") || anyAmong(words[:w], fixVerbs) || anyAmong(words[w:], "when without")),
		result == Fails && isRepairedAfter(words, w),
		result == Fails && r.object(words, w) != nil && (!isCounted(words, w) || anyAmong(words[w:], "pass passes passed passing green fixed")):
		return 0 // history, or "the failing test"
	case strings.HasPrefix(words[w], "pass") && r.object(words, w) == nil && takesObject(next),
		among(at(words, w-1), "a first second one this") && words[w] == "pass",
		at(words, w-1) == "that" && among(next, "are is get"),
		words[w] == "clean" && next == "up":
		return 0
	case !r.s.asserts(i, w), anyAmong(words, "initially originally"), next == "before" && !strings.HasSuffix(at(words, w+2), "ing"):
		r.waiting = nil
		return 0
	}
	return result
}

func takesObject(next string) bool {
	return among(next, "a an the its their it them this that through along over nil null") || isAtom(next, "code") || isAtom(next, "path")
}

// checkMark handles ✅ after its subjects, or before them.
func (r *checkReader) checkMark(i, w, afterSubject int) {
	words := r.s.clauses[i].words
	result := Passes
	if words[w] == "_no" {
		result = Fails
	}
	// Words that follow the mark say it better, as in "Tests: ✅ 41 passed".
	spelledOut := slices.ContainsFunc(words[w+1:], func(w string) bool { return resultOf(w) != 0 })
	switch {
	case r.mark != 0 || len(r.waiting) == 0:
		r.flush()
		r.mark = result
	case !spelledOut && onlyFillers(words[afterSubject:w]) && !r.reportsOtherWork(words[:w]) && r.s.asserts(i, w):
		r.stateWaiting(result)
	}
}

func (r *checkReader) stateWaiting(result Result) {
	for _, c := range r.waiting {
		r.state(c, result)
	}
	r.waiting = nil
}

func (r *checkReader) reportsOtherWork(words []string) bool {
	return slices.ContainsFunc(words, func(w string) bool {
		return (isParticiple(w) || among(w, "wrote add write update fix")) && !among(w, runVerbs) && !among(w, "related affected automated")
	})
}

// object returns the check that follows its result: "passes all tests", "a clean build".
func (r *checkReader) object(words []string, w int) *Claim {
	for j := w + 1; j < len(words) && j <= w+4; j++ {
		if c, ok := r.s.subjectAt(words, j); ok {
			return &c
		}
		if _, _, number := count(words[j]); !number && !among(words[j], general+" unit integration from by") {
			break
		}
	}
	return nil
}

// apply gives a result to the subjects that it is about.
func (r *checkReader) apply(i, w int, result Result, ownSubject bool) {
	words := r.s.clauses[i].words
	n, total, counted := countBefore(words, w)
	subjects := r.subjectsFor(words, w, counted, ownSubject)
	// "All 3 tests pass" is about those three; "the suite passes (3 tests)" is still about the suite.
	limits := counted || at(words, w+1) == "all"
	if !counted {
		n, total, counted = r.countAfter(i, w)
	}
	for _, c := range subjects {
		c.NoWarnings = slices.Contains(words, "_nowarn") && c.Kind != Tests
		c.All = c.All || c.Kind == Tests && c.Named == nil && !c.Single && len(c.Subject) == 0 && anyAmong(words[:w], "all everything")
		c.rest = c.rest || anyAmong(words, "rest other others otherwise remaining else")
		c.Partial = result == Passes && leavesSomeOut(words, c)
		c.past = words[w] == "failed"
		switch {
		case result == Passes && among(at(words, w+1), "in on") && at(words, w+2) == "ci":
			c = Claim{Kind: CI, Role: cmdline.CI, Loose: true}
		case c.Kind != Tests:
		case result == Passes && slices.Contains(words[w:], "except"):
			r.exceptions(c, i)
			continue
		case counted && (result == Fails || !isShare(c)):
			r.count(c, result, n, total, limits && !c.suite)
			continue
		case c.Named == nil && c.Number > 0 && !c.Single && !isShare(c):
			r.count(c, result, c.Number, c.Number, true)
			continue
		}
		if slices.Contains(words[w:], "except") {
			r.state(c, Ran)
		} else {
			r.state(c, result)
		}
	}
}

func (r *checkReader) subjectsFor(words []string, w int, counted, ownSubject bool) []Claim {
	subjects := r.waiting
	r.waiting = nil
	if ownSubject {
		// In "ran lint and the build passes", lint only ran.
		r.waiting = slices.DeleteFunc(slices.Clone(subjects[:max(0, len(subjects)-1)]), func(c Claim) bool { return c.Result != Ran || c.Kind == Tests })
		subjects = slices.DeleteFunc(subjects, func(c Claim) bool {
			return slices.ContainsFunc(r.waiting, func(o Claim) bool { return o.Role == c.Role })
		})
		r.flushRan()
		return subjects
	}
	if c := r.object(words, w); c != nil {
		return append(subjects, *c)
	}
	if !onlyFillers(words[:w]) {
		r.waiting = subjects
		return nil
	}
	refers := anyAmong(words[:w], "they they're it both all them these which everything everything's rest others")
	switch {
	case len(subjects) > 0:
		r.latest = subjects
		return subjects
	case counted && anyAmong(words[:w], "full whole"):
		return []Claim{{Kind: Tests, Role: cmdline.Test}}
	case counted && !slices.ContainsFunc(r.latest, func(c Claim) bool { return c.Kind == Tests }):
		if among(words[w], "passed passing pass") || len(r.latest) == 0 && (r.s.mentionsPassing() || strings.Contains(r.s.context, "test")) {
			return []Claim{{Kind: Tests, Role: cmdline.Test}}
		}
	case len(r.latest) > 0 && (counted || refers):
		return r.latest
	case strings.Contains(r.s.context, "test") && refers:
		return []Claim{{Kind: Tests, Role: cmdline.Test}}
	case anyAmong(words[:w], "all everything everything's") && among(words[w], "pass passes passed passing green"):
		return []Claim{anyChecks()}
	}
	return nil
}

func (r *checkReader) flushRan() {
	mark := r.mark
	r.mark = 0
	r.flush()
	r.mark = mark
}

func (s *sentence) mentionsPassing() bool { return strings.Contains(s.text, "pass") }

func (r *checkReader) state(c Claim, result Result) {
	c.Result, c.Number = result, 0
	if c.Kind == Command && result != Passes {
		return
	}
	r.claims = append(r.claims, describe(c))
}

// carry decides whether the n subjects of a clause with no result wait for the next clause's.
func (r *checkReader) carry(i, n int) {
	c := r.s.clauses[i]
	kept := max(0, len(r.waiting)-n)
	switch {
	case c.unreal || governed(c.words):
		if n == 0 {
			kept = 0 // "Tests: not run"
		}
		r.waiting = r.waiting[:kept]
	case n == 0:
		if n, total, ok := count(at(c.words, len(c.words)-1)); ok && onlyFillers(c.words) && ratio.MatchString(c.words[len(c.words)-1]) {
			for _, subject := range r.waiting {
				if subject.Kind == Tests {
					r.count(subject, Passes, n, total, false)
				}
			}
		}
	case len(r.waiting) > kept && r.waiting[kept].Result == Ran:
	case r.reportsOtherWork(c.words), c.joint == "and" && kept == 0 && i > 0 && r.reportsOtherWork(r.s.clauses[i-1].words) && r.endsList(i):
		r.waiting = r.waiting[:kept] // "added code and tests"
	}
}

// endsList reports whether clause i is not joined to the next by a bare "and".
func (r *checkReader) endsList(i int) bool {
	return i+1 == len(r.s.clauses) || r.s.clauses[i+1].joint != "and"
}
