package judge

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/output"
	"token-optimizer/internal/qa/claim"
	"token-optimizer/internal/qa/cmdline"
	"token-optimizer/internal/qa/filename"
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
	case "frontend", "front-end", "javascript", "js", "typescript", "node", "ui":
		return "js"
	case "go", "python", "rust":
		return word
	}
	return ""
}

// about returns the runs that bear on a claim, oldest first.
func (r *record) about(c claim.Claim) []*action {
	runs := r.doing(c.Role)
	// A command that was not found, or had no such target, checked nothing.
	if started := keep(runs, func(a *action) bool { return a.Outcome != event.Failed || !misfired(a) }); len(started) > 0 {
		runs = started
	}
	if own := keep(runs, func(a *action) bool { return !a.baseline }); len(own) > 0 && c.Kind != claim.TestsFailed && c.Result != claim.Fails {
		runs = own
	}
	if c.Named != nil {
		runs = keep(runs, func(a *action) bool { return runsTool(a, c.Named) && coversNamed(a, c.Named) })
	}
	if len(c.Subject) > 0 {
		runs = keep(runs, func(a *action) bool { return coversSubject(a, c.Subject) })
	}
	return runs
}

func misfired(a *action) bool {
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
	return named.Does&cmdline.Test != 0 && (a.Family == named.Family || a.Family == "" && a.tests.Outcome() != event.Unknown && (named.Family == "go") == goOutput(a))
}

func goOutput(a *action) bool { return a.tests.Listed || len(a.tests.Readings) == 0 }

// bare reports a command given by its name alone, which says nothing of scope.
func bare(named *cmdline.Step) bool { return len(named.Args) <= len(strings.Fields(named.Tool)) }

func coversNamed(a *action, named *cmdline.Step) bool {
	for _, arg := range named.Args {
		if strings.HasPrefix(arg, "-") && !plainFlag.MatchString(arg) && !slices.Contains(a.Args, arg) && !strings.Contains(a.Output, arg) {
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
		found := strings.Contains(shown, strings.TrimSuffix(word, "s"))
		switch family := familyOf(word); {
		case family != "":
			if found = a.Family == family || a.Family == "" && found; !found {
				return false
			}
		case word == "backend" && a.Family == "js" && !found, ownSuite.MatchString(word) && !found:
			return false
		}
		mentioned = mentioned || found
		vague = vague || slices.Contains([]string{"new", "unit", "relevant", "related", "affected", "targeted", "updated", "failing", "regression"}, word)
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

func replaces(later, a *action) bool {
	if later.Outcome == event.Unknown && a.Outcome == event.OK || later.tests.Empty || later.baseline && !a.baseline || later.Does&a.Does == 0 {
		return false
	}
	if a.Variant != "" && later.Variant != a.Variant && (!later.Wrapper || later.Variant != "") {
		return false
	}
	sameKind := later.Tool == a.Tool || later.Does&a.Does&(cmdline.Test|cmdline.Build) != 0 && later.Family == a.Family ||
		(later.Wrapper || a.Wrapper) && (later.Family == "" || a.Family == "" || later.Family == a.Family)
	if later.Dir != a.Dir {
		return sameKind && !later.Narrow() && event.Within(later.Dir, a.Dir)
	}
	return sameKind && includes(&later.Step, &a.Step)
}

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
	limited := len(c.Subject) > 0 || c.Single || c.Named != nil && !bare(c.Named) || c.Number > 1
	switch {
	case a.tests.Empty:
		return "it ran no test"
	case outside != "" && len(c.Subject) == 0 && (!inside || c.All):
		return "it ran in " + a.Dir + ", which does not hold " + outside
	case c.All && !limited && !inside && r.session.Dir != "" && !event.Within(dir, r.session.Dir):
		return "it ran in " + a.Dir + ", which is not the whole project"
	case !limited && c.Kind == claim.Lint:
		return r.unlinted(a)
	case c.All && a.Filter != "" && c.Number <= 1 && slices.ContainsFunc(c.Subject, filename.Is):
		return "it ran only some of the tests there"
	case !limited && c.Kind == claim.Build && c.All && a.Narrow():
		return "it built only a part"
	case limited || c.Kind != claim.Tests:
		return ""
	case a.Filter != "" || c.All && (a.Narrow() || deselected.MatchString(a.Output)):
		return "it ran only some of the tests"
	}
	return ""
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
				return strings.ContainsAny(target, "*$") || event.Within(event.Resolve(a.Dir, strings.TrimSuffix(target, "/...")), file) || event.Names(target, file)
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
