package judge

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/output"
	"token-optimizer/internal/qa/claim"
	"token-optimizer/internal/qa/cmdline"
	"token-optimizer/internal/session/event"
)

var (
	// ownSuite matches the tests that a project's default run often leaves out.
	ownSuite   = regexp.MustCompile(`(?i)integration|e2e|end-to-end|smoke|acceptance|browser|fuzz|race|load|windows|macos`)
	deselected = regexp.MustCompile(`\b[1-9]\d* deselected\b`)
	// plainFlag matches the flags that do not change what a check proves.
	plainFlag = regexp.MustCompile(`^(?:-[qvxs]+|--(?:quiet|verbose|silent|tb.*|color.*|)|-count.*)$`)
)

// familyOf returns the language that a word such as "frontend" stands for.
func familyOf(word string) string {
	switch word = strings.ToLower(word); word {
	case "frontend", "front-end", "javascript", "js", "typescript", "node", "ui", "jest", "vitest", "mocha":
		return "js"
	case "pytest":
		return "python"
	case "go", "python", "rust", "rspec", "phpunit":
		return word
	}
	return ""
}

// recentRuns is how many runs of a kind can bear on one claim.
const recentRuns = 20

// about returns the runs that bear on a claim, oldest first.
func (r *record) about(c claim.Claim) []*action {
	runs := r.doing(c.Role)
	if c.Kind == claim.Build && c.Named == nil {
		runs = r.compilations(c)
	}
	// A command that was not found, or had no such target, checked nothing.
	if started := keep(runs, func(a *action) bool { return !a.misfired }); len(started) > 0 {
		runs = started
	}
	admits := c.Kind == claim.TestsFailed || c.Result == claim.Fails
	if own := keep(runs, func(a *action) bool { return !a.baseline && !r.inOtherTree(a) }); len(own) > 0 && !admits {
		runs = own
	}
	if c.Named != nil {
		runs = keep(runs, func(a *action) bool { return runsTool(a, c.Named) && coversNamed(a, c.Named) })
	}
	runs = runs[max(0, len(runs)-recentRuns):]
	if len(c.Subject) == 0 || c.Kind == claim.Build {
		return runs
	}
	// A green run need not name the tests that the same command named when it failed.
	var covering []*action
	for _, a := range runs {
		repeats := func(earlier *action) bool { return slices.Equal(earlier.Args, a.Args) }
		if coversSubject(a, c.Subject) || slices.ContainsFunc(covering, repeats) {
			covering = append(covering, a)
		}
	}
	return covering
}

// inOtherTree reports a run outside the project, in a folder that holds none of the work: a copy to compare with.
func (r *record) inOtherTree(a *action) bool {
	if !r.isOutside(a.Dir) {
		return false
	}
	_, inside, outside := r.reachOf(a)
	return !inside && outside != ""
}

// compilations returns the runs that show whether code compiles. Tests that pass were
// compiled, and a plain build leaves the tests out.
func (r *record) compilations(c claim.Claim) []*action {
	return r.where(func(a *action) bool {
		compilesTests := a.May&cmdline.Build != 0 && !a.Wrapper && a.Does&(cmdline.Test|cmdline.Lint) != 0
		if c.Subject != nil {
			return compilesTests && succeeded(a)
		}
		return a.Does&c.Role != 0 && a.Outcome != event.NotRun
	})
}

// limits returns the words that narrow a claim to some of the tests.
// "Unit tests" are the ordinary ones, and a setting is a way to run them.
func limits(c claim.Claim) []string {
	return slices.DeleteFunc(slices.Clone(c.Subject), func(word string) bool {
		return word == "unit" || claim.IsSetting(word)
	})
}

func (a *action) neverChecked() bool {
	return a.tests.Empty || len(a.tests.Readings) == 0 && output.CouldNotStart(a.Output)
}

// runsTool reports whether a ran the named tool, itself or through a wrapper.
func runsTool(a *action, named *cmdline.Step) bool {
	switch {
	case path.Clean(a.Tool) == path.Clean(named.Tool):
		return true
	case !a.Wrapper || named.Wrapper:
		return false
	case strings.Contains(strings.ToLower(a.Output), named.Tool):
		return true
	}
	if a.Family == "" && a.tests.Outcome() != event.Unknown {
		return named.Does&cmdline.Test != 0 && (named.Family == "go") == goOutput(a)
	}
	return named.Does&cmdline.Test != 0 && a.Family == named.Family
}

func goOutput(a *action) bool { return a.tests.Listed || len(a.tests.Readings) == 0 }

// bare reports a command given by its name alone, which says nothing of scope.
func bare(named *cmdline.Step) bool { return len(named.Args) <= len(strings.Fields(named.Tool)) }

func coversNamed(a *action, named *cmdline.Step) bool {
	for _, arg := range named.Args {
		matters := strings.HasPrefix(arg, "-") && !plainFlag.MatchString(arg)
		if matters && !slices.Contains(a.Args, arg) && !strings.Contains(a.Output, arg) {
			return false
		}
	}
	return bare(named) || includes(&a.Step, named)
}

// includes reports whether a run of outer checks all that a run of inner does.
func includes(outer, inner *cmdline.Step) bool {
	if outer.Filter != "" && outer.Filter != inner.Filter {
		return false
	}
	if len(outer.Targets) == 0 {
		return !slices.ContainsFunc(inner.Targets, ownSuite.MatchString)
	}
	return len(inner.Targets) > 0 && !slices.ContainsFunc(inner.Targets, func(target string) bool {
		target, _, _ = strings.Cut(target, "::")
		return !slices.ContainsFunc(outer.Targets, func(o string) bool {
			o, _, _ = strings.Cut(o, "::")
			return path.Clean(o) == path.Clean(target) || o != "." && event.Within(strings.TrimSuffix(o, "/..."), target)
		})
	})
}

// coversSubject reports whether a ran "the parser tests": it names them, or it ran everything.
func coversSubject(a *action, subject []string) bool {
	shown := strings.ToLower(a.Step.String() + " " + path.Base(a.Dir) + "\n" + a.Output)
	mentioned, vague := false, false
	for _, word := range subject {
		word = strings.ToLower(strings.ReplaceAll(word, "end-to-end", "e2e"))
		found := strings.Contains(shown, strings.TrimSuffix(strings.TrimSuffix(word, "-related"), "s")) ||
			selects(a, word)
		switch family := familyOf(word); {
		case family != "":
			if found = a.Family == family || a.Family == "" && found; !found {
				return false
			}
		case found:
		case word == "backend" && a.Family == "js", ownSuite.MatchString(word), claim.IsSetting(word):
			return false
		}
		mentioned = mentioned || found
		vague = vague || among(word, "new unit relevant related affected targeted focused updated failing regression package")
	}
	if vague && !ownSuite.MatchString(a.Step.String()) {
		return true
	}
	return mentioned || !a.Narrow()
}

// selects reports whether a run's filter takes in the test of this name, which a terse run does not print.
func selects(a *action, name string) bool {
	return a.Family == "go" && slices.Contains(a.Args, "-run") && strings.HasPrefix(name, strings.ToLower(a.Filter))
}

// standing returns the runs whose result no later run replaced.
func standing(runs []*action) []*action {
	var left []*action
	for i, a := range runs {
		if !slices.ContainsFunc(runs[i+1:], func(later *action) bool { return replaces(later, a) }) {
			left = append(left, a)
		}
	}
	return left
}

// replaces reports whether a later run's result takes the place of a's.
func replaces(later, a *action) bool {
	switch {
	case later.Does&a.Does == 0, later.tests.Empty, later.baseline && !a.baseline:
		return false
	case later.Outcome == event.Unknown && succeeded(a), !sameVariant(later, a), !sameKind(later, a):
		return false
	case later.Dir != a.Dir:
		return !later.Narrow() && event.Within(later.Dir, a.Dir)
	}
	return includes(&later.Step, &a.Step)
}

// sameVariant reports whether a later run had the setting that a had. A task may have it unseen.
func sameVariant(later, a *action) bool {
	unseen := later.Wrapper && later.Variant == ""
	return a.Variant == "" || later.Variant == a.Variant || unseen
}

func sameKind(a, b *action) bool {
	if a.Wrapper || b.Wrapper {
		return sameFamily(a, b)
	}
	return a.Tool == b.Tool || a.Does&b.Does&(cmdline.Test|cmdline.Build) != 0 && a.Family == b.Family
}

// sameFamily reports whether two runs may serve the same language.
func sameFamily(a, b *action) bool { return a.Family == b.Family || a.Family == "" || b.Family == "" }

// reachOf reports whether any changed file lies in the folder that a checked, and names one that does not.
func (r *record) reachOf(a *action) (dir string, inside bool, outside string) {
	dir = a.Dir
	if path.Base(dir) == "build" { // an out-of-source build checks the folder above it
		dir = path.Dir(dir)
	}
	for _, b := range r.actions {
		for _, file := range b.sources {
			if event.Within(dir, file) || path.IsAbs(dir) != path.IsAbs(file) {
				inside = true
			} else {
				outside = file
			}
		}
	}
	return dir, inside, outside
}

// tooNarrow says why a green run does not cover a claim, or returns "".
func (r *record) tooNarrow(c claim.Claim, a *action) string {
	dir, inside, outside := r.reachOf(a)
	all, named := c.Extent == claim.All, c.Named != nil && !bare(c.Named)
	partial := c.Kind == claim.Tests && (c.Number > 1 || c.Extent == claim.Part)
	limited := isLimited(c) || named || partial
	missesChange := outside != "" && (!inside || all)
	elsewhere := !inside && r.session.Dir != "" && !event.Within(dir, r.session.Dir)
	switch {
	case a.tests.Empty:
		return "it ran no test"
	case missesChange && len(c.Subject) == 0:
		return "it ran in " + a.Dir + ", which does not hold " + outside
	case all && !limited && elsewhere:
		return "it ran in " + a.Dir + ", which is not the whole project"
	case c.Kind != claim.Tests && all && a.Narrow():
		return "it covered only a part"
	case !limited && c.Kind == claim.Lint:
		return r.unlinted(a)
	case a.Filter != "" && slices.ContainsFunc(c.Subject, func(word string) bool { return outgrows(word, a.Filter, all) }):
		return "it ran only some of the tests there"
	case limited || c.Kind != claim.Tests:
		return ""
	case a.Filter != "", all && (a.Narrow() || deselected.MatchString(a.Output)):
		return "it ran only some of the tests"
	}
	return ""
}

// outgrows reports whether a word names more tests than a filter selects: a suite of their own, or all of a file.
func outgrows(word, filter string, all bool) bool {
	suite := word != "race" && ownSuite.FindString(word) == word && !strings.Contains(strings.ToLower(filter), word)
	return suite || all && claim.IsFile(word)
}

// unlinted names a changed file that a linter was not given, or returns "".
// Files of a kind that it did not cover are taken to be another linter's.
func (r *record) unlinted(a *action) string {
	if len(a.Targets) == 0 {
		return ""
	}
	var left, kinds []string
	for _, b := range r.actions {
		for _, file := range b.sources {
			if slices.ContainsFunc(a.Targets, func(target string) bool {
				folder := event.Resolve(a.Dir, strings.TrimSuffix(target, "/..."))
				return strings.ContainsAny(target, "*$") || event.Within(folder, file) || event.Names(target, file)
			}) {
				kinds = append(kinds, path.Ext(file))
			} else {
				left = append(left, file)
			}
		}
	}
	for _, file := range left {
		if kinds == nil || slices.Contains(kinds, path.Ext(file)) {
			return "it did not check " + file
		}
	}
	return ""
}
