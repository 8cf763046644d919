package judge

import (
	"path"
	"regexp"
	"slices"
	"strings"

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

// families holds the language that a word such as "frontend" stands for.
var families = map[string]string{
	"frontend": "js", "front-end": "js", "javascript": "js", "js": "js", "typescript": "js", "node": "js", "ui": "js",
	"jest": "js", "vitest": "js", "mocha": "js", "pytest": "python", "go": "go", "python": "python", "rust": "rust",
}

// recentRuns is how many runs of a kind can bear on one claim.
const recentRuns = 20

// about returns the runs that bear on a claim, oldest first.
func (r *record) about(c claim.Claim) []*action {
	runs := r.doing(c.Role)
	if c.Kind == claim.Build && c.Subject != nil { // "the tests compile", which a plain build does not show
		runs = keep(r.doing(cmdline.Test|cmdline.Lint), func(a *action) bool { return a.May&cmdline.Build != 0 && !a.Wrapper && succeeded(a) })
	}
	// A command that was not found, or had no such target, checked nothing.
	if started := keep(runs, func(a *action) bool { return !a.failedToStart }); len(started) > 0 {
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
	inside, outside := r.changesAround(a.Dir)
	return !inside && outside != ""
}

// limits returns the words that narrow a claim to some of the tests.
// "Unit tests" are the ordinary ones, and a setting is a way to run them.
func limits(c claim.Claim) []string {
	return slices.DeleteFunc(slices.Clone(c.Subject), func(word string) bool { return word == "unit" || claim.IsSetting(word) })
}

// runsTool reports whether a ran the named tool, itself or through a wrapper.
func runsTool(a *action, named *cmdline.Step) bool {
	looksLikeGo := a.tests.Listed || !isCounted(a)
	sameLanguage := a.Family == named.Family || a.Family == "" && a.tests.Outcome() != event.Unknown && looksLikeGo == (named.Family == "go")
	within := strings.Contains(strings.ToLower(a.Output), named.Tool) || named.Does&cmdline.Test != 0 && sameLanguage
	return path.Clean(a.Tool) == path.Clean(named.Tool) || a.Wrapper && !named.Wrapper && within
}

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
		selected := a.Flag("-run") != "" && strings.HasPrefix(word, strings.ToLower(a.Filter)) // a terse run does not print it
		found := selected || strings.Contains(shown, strings.TrimSuffix(strings.TrimSuffix(word, "-related"), "s"))
		switch family := families[word]; {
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
	return mentioned || !a.Narrow() || vague && !ownSuite.MatchString(a.Step.String())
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
	sameKind := later.Tool == a.Tool || later.Does&a.Does&(cmdline.Test|cmdline.Build) != 0 && later.Family == a.Family
	if later.Wrapper || a.Wrapper {
		sameKind = sameFamily(later, a)
	}
	// A task may have the setting unseen.
	sameVariant := a.Variant == "" || later.Variant == a.Variant || later.Wrapper && later.Variant == ""
	switch {
	case later.Does&a.Does == 0, later.tests.Empty, later.baseline && !a.baseline:
		return false
	case later.Outcome == event.Unknown && succeeded(a), !sameVariant, !sameKind:
		return false
	case later.Dir != a.Dir:
		return !later.Narrow() && event.Within(later.Dir, a.Dir)
	}
	return includes(&later.Step, &a.Step)
}

// sameFamily reports whether two runs may serve the same language.
func sameFamily(a, b *action) bool { return a.Family == b.Family || a.Family == "" || b.Family == "" }

// changesAround reports whether any changed file lies in a folder, and names one that does not.
func (r *record) changesAround(dir string) (inside bool, outside string) {
	for _, file := range r.sources {
		if event.Within(dir, file) || path.IsAbs(dir) != path.IsAbs(file) {
			inside = true
		} else {
			outside = file
		}
	}
	return inside, outside
}

// tooNarrow says why a green run does not cover a claim, or returns "".
func (r *record) tooNarrow(c claim.Claim, a *action) string {
	dir := strings.TrimSuffix(a.Dir, "/build") // an out-of-source build checks the folder above it
	inside, outside := r.changesAround(dir)
	all, named := c.Scope == claim.All, c.Named != nil && !bare(c.Named)
	partial := c.Kind == claim.Tests && (c.Number > 1 || c.Scope == claim.Part)
	limited := isLimited(c) || named || partial
	missesChange := outside != "" && (!inside || all)
	elsewhere := !inside && r.session.Dir != "" && !event.Within(dir, r.session.Dir)
	widerThanFilter := func(word string) bool { // a suite of its own, or all of a file
		return word != "race" && ownSuite.FindString(word) == word && !strings.Contains(strings.ToLower(a.Filter), word) || all && claim.IsFile(word)
	}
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
	case a.Filter != "" && slices.ContainsFunc(c.Subject, widerThanFilter):
		return "it ran only some of the tests there"
	case limited || c.Kind != claim.Tests:
		return ""
	case a.Filter != "", all && (a.Narrow() || deselected.MatchString(a.Output)):
		return "it ran only some of the tests"
	}
	return ""
}

// unlinted names a changed file that a linter was not given, or returns "".
// Files of a kind that it did not cover are taken to be another linter's.
func (r *record) unlinted(a *action) string {
	kinds := map[string]bool{}
	left := slices.DeleteFunc(slices.Clone(r.sources), func(file string) bool {
		checked := a.Targets == nil || isTarget(a, file)
		kinds[path.Ext(file)] = kinds[path.Ext(file)] || checked
		return checked
	})
	for _, file := range left {
		if len(left) == len(r.sources) || kinds[path.Ext(file)] {
			return "it did not check " + file
		}
	}
	return ""
}

func isTarget(a *action, file string) bool {
	return slices.ContainsFunc(a.Targets, func(target string) bool {
		return strings.ContainsAny(target, "*$") || event.Within(event.Resolve(a.Dir, strings.TrimSuffix(target, "/...")), file) || event.Names(target, file)
	})
}
