package cmdline

import (
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/output"
	"token-optimizer/internal/session/event"
)

var (
	// announced matches a command that a task runner or `set -x` shows before it runs it.
	announced = regexp.MustCompile(`(?m)^(?:[$>+]|task: \[\S+\]) (\S.{0,200})$`)
	// hookResult matches a line of pre-commit and of the hook managers that copy it.
	hookResult = regexp.MustCompile(`(?m)^(\w[^\n]*?)\.{4,}(Passed|Failed)$`)
	hookWords  = regexp.MustCompile(`husky|lint-staged|lefthook|pre-commit`)
)

// withHiddenChecks returns the steps, each followed by the checks that its name
// does not show but its output does: those of a script, a task or a git hook.
func (l *line) withHiddenChecks() []*Step {
	var all []*Step
	hosts := l.count((*Step).hostsChecks)
	for _, s := range l.steps {
		all = append(all, s)
		if !s.hostsChecks() || s.Outcome == event.NotRun {
			continue
		}
		isGit := s.Does&(Commit|Push) != 0
		if isGit && !s.NoHooks && (hookWords.MatchString(s.Output) || hookResult.MatchString(s.Output)) {
			s.May |= Checks
		}
		// The output of a line is all of its steps'. That of `git commit && git push` goes to the first.
		if hosts == 1 || isGit && hosts == l.count(func(o *Step) bool { return o.Does&(Commit|Push) != 0 }) {
			all, hosts = append(all, l.hiddenChecks(s)...), 0
		}
	}
	// Totals that no step accounts for came from a run that we cannot see, as in a log that is read back.
	if !slices.ContainsFunc(all, func(s *Step) bool { return s.Does&Test != 0 }) {
		i := slices.IndexFunc(all, func(s *Step) bool { return !s.quiet && s.Output != "" && !strings.HasPrefix(s.Tool, "git ") })
		if i >= 0 && output.ParseTests(all[i].Output).Outcome() == event.OK {
			all = append(all, &Step{Args: all[i].Args, Dir: all[i].Dir, Tool: all[i].Tool, May: Test, Exported: all[len(all)-1].Exported})
		}
	}
	return all
}

// hostsChecks reports a step that runs what the project defines. Inline code
// and a program that shows a log print results of which they ran none.
func (s *Step) hostsChecks() bool {
	relays := among(s.Tool, interpreters+" ssh") || has(s.Args, "log logs show view cat")
	ownTask := s.Wrapper && !relays && !s.Formats()
	return ownTask || s.Does&(Commit|Push) != 0
}

func (l *line) hiddenChecks(host *Step) []*Step {
	var found []*Step
	for _, role := range []Role{Test, Lint, Types, Format, Build} {
		ran, said := shows(host.Output, role)
		if !ran || l.count(func(o *Step) bool { return o.Does&role != 0 }) > 0 {
			continue
		}
		check := &Step{
			Args: host.Args, Dir: host.Dir, Tool: host.Tool, Family: host.Family, Wrapper: true, Does: role,
			View: host.View, Output: host.Output, Exported: host.Exported,
		}
		if host.Does == 0 {
			check.Targets = host.Targets // a file of tests that was run as a program
		}
		if host.Does&(Commit|Push) != 0 {
			check.Tool = "hook"
		} else if role == Test {
			check.Filter = flagValue(host.Args, strings.Fields(filterFlags)...)
		}
		sawEnd := l.finished && host.View <= Tail && host.Outcome != event.Failed
		switch {
		case said == event.Failed:
			check.Outcome = event.Failed
		case host.Outcome == event.OK, said == event.OK && sawEnd:
			check.Outcome = event.OK
		}
		found = append(found, check)
	}
	return found
}

// shows reports whether output shows that a kind of check ran, and what it says of the result.
func shows(text string, role Role) (ran bool, said event.Outcome) {
	for _, m := range hookResult.FindAllStringSubmatch(text, -1) {
		if hookRole(m[1]) == role && said != event.Failed {
			ran, said = true, event.OK
			if m[2] == "Failed" {
				said = event.Failed
			}
		}
	}
	switch {
	case ran:
		return true, said
	case role == Test:
		t := output.ParseTests(text)
		return t.Green || t.Red && len(t.Readings) > 0, t.Outcome()
	case role == Lint && output.LintOutcome(text) == event.OK:
		return true, event.OK
	}
	const mostAnnounced = 50
	return slices.ContainsFunc(announced.FindAllStringSubmatch(text, mostAnnounced), func(m []string) bool {
		return slices.ContainsFunc(Parse(m[1]), func(s *Step) bool { return s.Does&role != 0 && !s.Wrapper })
	}), event.Unknown
}

// hookRole reads the name of a hook: a tool's, or a description such as "unit tests".
func hookRole(name string) Role {
	var role Role
	for _, part := range nameParts.FindAllString(strings.ToLower(name), -1) {
		var tool Step
		if part != "check" && taskRoles[part] != 0 {
			role = taskRoles[part]
		} else if role == 0 && tool.checker(part, nil) {
			role = tool.Does
		}
	}
	return role
}
