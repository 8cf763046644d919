package claim

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"token-optimizer/internal/qa/cmdline"
)

const (
	// fillers can stand between a subject and what is said of it.
	fillers = `is are was were has have had been all both each also now still again too fully completely currently already finally
		it it's they they're them these those which that everything everything's else the i we i've my our its of and as well
		comes came come back looks look runs ran run remains remain stays stay continue continues does do did went goes go turned
		got reports report reported shows show showed gives gave returns returned finishes finished completes completed found finds
		result results status output final overall with total 100% _yes _no _nowarn locally otherwise rest other others remaining only there just`
	prepositions = "in for on under at from of to with via using across after against except"
	runVerbs     = "ran reran re-ran executed run"
	// general words before "tests" do not limit which tests are meant.
	general   = "all the existing full whole entire complete every automated project project's repo local current other remaining both these those my our its"
	pastWords = "previously initially originally earlier before first were was had"
	fixVerbs  = "fixed fix fixes fixing resolved resolves addressed repaired reproduced investigate"
)

var (
	testName  = regexp.MustCompile(`^[Tt]est[A-Z_]|::|[._](?:test|spec)\.|(?:^|/)test_|^tests?/`)
	ratio     = regexp.MustCompile(`^(\d{1,9})/(\d{1,9})$`)
	smallOnes = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve")
)

// count reads "41", "two" and "39/41". Without a slash, total is n.
func count(word string) (n, total int, ok bool) {
	if m := ratio.FindStringSubmatch(word); m != nil {
		n, _, _ = count(m[1])
		total, _, _ = count(m[2])
		return n, total, true
	}
	if i := slices.Index(smallOnes, word); i >= 0 {
		return i, i, true
	}
	n, err := strconv.Atoi(word)
	return n, n, err == nil
}

// subjectAt returns the check that word i names, if it names one.
func (s *sentence) subjectAt(words []string, i int) (Claim, bool) {
	w := words[i]
	value := s.atoms.value(w)
	switch {
	case isAtom(w, "cmd"):
		return commandSubject(value), !among(at(words, i+1), "config configuration rule rules plugin fixture")
	case isAtom(w, "path") && strings.HasSuffix(value, ".sh"):
		return commandSubject("./" + strings.TrimPrefix(value, "./")), true
	case !isSubjectEnd(words, i+1):
		return Claim{}, false
	case among(w, "tests test suite suites specs spec"):
		return s.testsSubject(words, i), true
	case among(w, "lint linter linters linting lints"):
		return Claim{Kind: Lint, Role: cmdline.Lint}, true
	case w == "vet":
		return commandSubject("go vet"), true
	case among(w, "typecheck types typescript"), w == "type" && among(at(words, i+1), "_clean _nowarn"):
		return Claim{Kind: Lint, Role: cmdline.Types}, true
	case among(w, "formatting formatter format fmt"):
		return Claim{Kind: Lint, Role: cmdline.Format, Loose: true}, true
	case among(w, "build builds compilation compile compiler"):
		return Claim{Kind: Build, Role: cmdline.Build}, true
	case among(w, "ci pipeline"):
		return Claim{Kind: CI, Role: cmdline.CI, Loose: true}, true
	case w == "checks":
		return anyChecks(), true
	case testName.MatchString(value) || strings.HasPrefix(w, "test") && testName.MatchString(s.cased(w)):
		return Claim{Kind: Tests, Role: cmdline.Test, Single: true, Subject: []string{s.cased(value)}}, true
	}
	return Claim{}, false
}

// cased returns a word as the sentence spelled it.
func (s *sentence) cased(w string) string {
	for _, original := range word.FindAllString(s.original, -1) {
		if original = strings.TrimRight(original, "."); strings.ToLower(original) == w {
			return original
		}
	}
	return w
}

func anyChecks() Claim { return Claim{Kind: Checks, Role: cmdline.Checks, Loose: true} }

// isSubjectEnd tells "the build passes" from "the build script".
func isSubjectEnd(words []string, i int) bool {
	w := at(words, i)
	_, _, number := count(w)
	return w == "" || number || w[0] == '_' || among(w, fillers) || among(w, prepositions) || resultOf(w) != 0 ||
		among(w, "not will should before covering added included successfully cleanly") || strings.HasSuffix(w, "n't")
}

func commandSubject(command string) Claim {
	steps := cmdline.Parse(command)
	if len(steps) == 0 {
		return Claim{Kind: Command, Named: &cmdline.Step{Args: []string{command}}}
	}
	step := steps[max(0, slices.IndexFunc(steps, func(s *cmdline.Step) bool { return s.Does&cmdline.Checks != 0 }))]
	c := Claim{Kind: Command, Named: step}
	for _, k := range []struct {
		kind Kind
		role cmdline.Role
	}{{Tests, cmdline.Test}, {Build, cmdline.Build}, {Lint, cmdline.Lint}, {Lint, cmdline.Types}, {Lint, cmdline.Format}} {
		if step.Does&k.role != 0 && (k.kind != Build || !strings.HasSuffix(step.Tool, "tsc")) {
			c.Kind, c.Role = k.kind, k.role
			break
		}
	}
	return c
}

// testsSubject reads the words around "tests": "all 12 parser tests in x_test.go".
func (s *sentence) testsSubject(words []string, i int) Claim {
	c := Claim{Kind: Tests, Role: cmdline.Test, All: strings.HasPrefix(words[i], "suite"), Single: among(words[i], "test spec"), Number: -1}
	c.suite = c.All
	for j := i - 1; j >= 0 && j >= i-5; j-- {
		w := words[j]
		if n, _, ok := count(w); ok {
			c.Number = n
			continue
		}
		if among(w, general) {
			c.All = c.All || among(w, "all every full whole entire complete")
			c.rest = c.rest || among(w, "other remaining")
			continue
		}
		if among(w, fillers) || among(w, prepositions) || among(w, runVerbs) || among(w, "a an passes pass passing") || isAtom(w, "cmd") ||
			among(at(words, j+1), general) || c.Number >= 0 || j == 0 && isParticiple(w) && !among(w, "related affected") {
			break
		}
		c.Subject = slices.Insert(c.Subject, 0, s.atoms.value(w))
	}
	if among(at(words, i+1), "in for under covering") {
		for _, w := range words[i+2:] {
			if resultOf(w) != 0 {
				break
			}
			if !among(w, fillers) && !among(w, general) && !among(w, "this package module file directory") {
				c.Subject = append(c.Subject, s.atoms.value(w))
			}
		}
	}
	c.Single = c.Single && !c.All && !among(at(words, i+1), "_clean _nowarn")
	c.All = c.All || !c.Single && among(at(words, i+1), "all _clean")
	return c
}

func resultOf(w string) Result {
	switch {
	case among(w, "pass passes passed passing green succeeds succeed succeeded successful success _clean _nowarn"), isWeak(w):
		return Passes
	case among(w, "fail fails failed failing failures failure red"):
		return Fails
	}
	return 0
}

// isWeak reports a word that means success only right beside its subject.
func isWeak(w string) bool {
	return among(w, "clean cleanly ok okay fine good happy successfully works clear")
}

func onlyFillers(words []string) bool {
	return !slices.ContainsFunc(words, func(w string) bool {
		_, _, number := count(w)
		return !number && !among(w, fillers) && resultOf(w) == 0 && !among(w, "pre-existing unrelated flaky known full whole")
	})
}

// describe sets the Detail of a claim about a check.
func describe(c Claim) Claim {
	var words []string
	if c.All {
		words = append(words, "all")
	}
	words = append(words, c.Subject...)
	switch {
	case c.Named != nil:
		words = append(words, c.Named.String())
	case c.Role == cmdline.Types:
		words = append(words, "type check")
	case c.Role == cmdline.Format:
		words = append(words, "formatting")
	default:
		words = append(words, string(c.Kind))
	}
	c.Detail = strings.Join(words, " ") + ": " + [...]string{Passes: "pass", PassesExcept: "pass except", Fails: "fail", Ran: "ran"}[c.Result]
	if c.Result == PassesExcept && len(c.Except) > 0 {
		c.Detail += " " + strings.Join(c.Except, ", ")
	} else if c.Result == PassesExcept && c.Number > 0 {
		c.Detail += " " + strconv.Itoa(c.Number)
	} else if c.Result == PassesExcept {
		c.Detail += " some"
	}
	if c.NoWarnings {
		c.Detail += ", no warnings"
	}
	return c
}
