package cmdline

import (
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/output"
	"token-optimizer/internal/session/event"
)

// readers print what a file holds, which could pass for any program's words.
const readers = "cat tail head grep rg sed less awk"

var complaint = regexp.MustCompile(`(?im)^(?:\w*sh|rm|mv|cp|sed|touch|tee|cat|fatal|error): |no such file` +
	`|permission denied|read-only file system`)

func echoed(s *Step) string { return strings.Join(afterFlags(s.Args[1:], ""), " ") }

// blankLines allows for those that a host trims from the ends of an output.
const blankLines = 2

// shareOutput gives each step the part of the output that can be its own.
func (l *line) shareOutput() {
	own, foreign := l.output, false
	for i, s := range l.steps {
		switch {
		case s.View == Hidden:
		case among(s.Tool, "echo printf"):
			for _, said := range strings.FieldsFunc(strings.ReplaceAll(echoed(s), `\n`, "\n"), func(r rune) bool { return r == '\n' }) {
				own = strings.Replace("\n"+own+"\n", "\n"+said+"\n", "\n", 1)
			}
			formats := s.Tool == "printf" && strings.Contains(echoed(s), "%")
			foreign = foreign || formats || strings.Contains(echoed(s), "$(")
		case among(s.Tool, readers), s.Tool == "token-optimizer" && s.Flag("--stdout") != "":
			foreign = l.readsForeignFile(i) || foreign
		}
	}
	lines := strings.Count(strings.TrimSpace(l.output), "\n") + 1
	for _, s := range l.steps {
		if s.View != Hidden && lines < s.keeps-blankLines && !output.Folded(l.output) {
			s.View = Whole // head or tail had nothing to cut
		}
		if l.truncated {
			s.View = max(s.View, Part)
		}
		if foreign && (s.Does&(Checks|Cover|Request) != 0 || s.Wrapper) {
			s.View = Hidden
		}
		if s.View != Hidden {
			s.Output = own
		}
	}
}

// readsForeignFile reports whether step i prints a file that this line did not
// write. One that it did write shows the writer's output.
func (l *line) readsForeignFile(i int) bool {
	reader := l.steps[i]
	files := operands(reader.Args[1:], "-n -c -A -B -C -m")
	if reader.Tool == "token-optimizer" { // our skill's filter
		files = []string{reader.Flag("--stdout")}
	} else if !among(reader.Tool, "cat tail head less") && len(files) > 0 {
		files = files[1:] // the pattern or script
	}
	for _, file := range files {
		at := slices.IndexFunc(l.steps[:i], func(s *Step) bool {
			return s.sink == event.Resolve(reader.Dir, file) && s.Does != 0
		})
		if at < 0 {
			return true
		}
		l.steps[at].View = reader.View
		filter(l.steps[at:at+1], reader)
	}
	return false
}

// outcomeFromOutput returns what a step's own output says of its outcome. Success needs
// the end of a finished command's output, and no other step that could have
// printed the same.
func (l *line) outcomeFromOutput(s *Step) event.Outcome {
	echoesSame := func(o *Step) bool { return o.Tool == "echo" && echoed(o) == echoed(s) }
	role, said := s.says()
	switch {
	case s.View == Hidden:
		return event.Unknown
	case s.Tool == "echo" && echoed(s) != "" && l.count(echoesSame) == 1 && strings.Count("\n"+l.output+"\n", "\n"+echoed(s)+"\n") == 1:
		return event.OK
	case l.count(func(o *Step) bool { return o.Does&role != 0 }) != 1, said == event.OK && role&Checks != 0 && !l.showsEndOf(s):
		return event.Unknown
	}
	return said
}

// showsEndOf reports whether the output holds a check's last word. Go and cargo
// report suite by suite, so a run that was stopped midway looks green.
func (l *line) showsEndOf(s *Step) bool {
	mayBeStopped := s.limited && among(s.Family, "go rust")
	return l.finished && s.View <= Tail && !mayBeStopped
}

// keptSilent reports a tool that prints only faults, and printed none though all that it printed is on record.
func (s *Step) keptSilent() bool {
	tool, said := s.Tool, s.Output
	if lines := announced.FindAllStringSubmatch(said, -1); s.Wrapper && lines != nil {
		if steps := Parse(lines[len(lines)-1][1]); len(steps) == 1 {
			tool, said = steps[0].Tool, announced.ReplaceAllString(said, "")
		}
	}
	printsOnlyFaults := slices.Contains([]string{"go build", "go vet", "tsc", "eslint", "flake8", "shellcheck"}, tool)
	sawAll := s.View == Whole && !s.limited && !s.stderrHidden
	return printsOnlyFaults && sawAll && strings.TrimSpace(greenLine.ReplaceAllString(said, "")) == ""
}

// greenLine matches what the other checks of a line print when they pass.
var greenLine = regexp.MustCompile(`(?m)^(?:ok\s.*|\?\s.*\[no test files\]|0 issues\.)$`)

func (s *Step) says() (Role, event.Outcome) {
	switch {
	case s.Does&Test != 0:
		t := output.ParseTests(s.Output)
		if s.Tool == "gradle" && t.Outcome() == event.Unknown { // it gives no count of tests that pass
			return Test, output.BuildOutcome(s.Output)
		}
		return Test, t.Outcome()
	case s.Does&Build != 0:
		return Build, output.BuildOutcome(s.Output)
	case s.Formats():
		return Format, event.Unknown
	case s.Does&Checks == Format:
		return Lint | Types | Format, output.LintOutcome(s.Output)
	case s.Does&Checks != 0:
		return s.Does & (Lint | Types), output.LintOutcome(s.Output)
	case s.Does&Commit != 0:
		return Commit, output.CommitOutcome(s.Output)
	case s.Does&Push != 0:
		return Push, output.PushOutcome(s.Output)
	case s.Does&OpenPull != 0:
		return OpenPull, output.PullOutcome(s.Output)
	}
	return 0, event.Unknown
}

func (l *line) count(match func(*Step) bool) int {
	n := 0
	for _, s := range l.steps {
		if match(s) {
			n++
		}
	}
	return n
}

var (
	failedCheck = regexp.MustCompile(`(?m)\sfail(?:ed|ure)?(?:\s|$)|^X |\b[1-9]\d* failing`)
	unformatted = regexp.MustCompile(`(?m)^(?:diff .*)?\S+\.go$`)
)

// reconcile weighs the outcome that the shell proves against what the step said.
// ended is set where it surely ran, and all that its line printed is on record.
func (s *Step) reconcile(said event.Outcome, ended bool, lineOutput string) {
	// These formatters exit 0, and list the files that they would change.
	lists := among(s.Tool, "gofmt goimports gofumpt") && has(s.Args, "-l -d") && !has(s.Args, "-w") && s.Outcome != event.Failed && ended
	wouldShowErrors := len(s.Effects) > 0 && s.Does|s.May == 0 && !s.stderrHidden
	switch status := s.Outcome; {
	case status == event.OK && said == event.Failed && s.Wrapper:
		s.Outcome = event.Failed // a script can swallow its runner's status
	case status == event.OK && said == event.Failed, lists && (s.View > Tail || complaint.MatchString(s.Output)):
		s.Outcome = event.Unknown
	case lists && unformatted.MatchString(s.Output):
		s.Outcome = event.Failed
	case status == event.Failed && strings.HasSuffix(s.Tool, "pr checks") && !failedCheck.MatchString(s.Output):
		s.Outcome = event.Unknown // still pending, or there are none
	case lists, status == event.Unknown && ended && (s.keptSilent() || wouldShowErrors && !complaint.MatchString(lineOutput)):
		s.Outcome = event.OK
	}
}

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
	hosts := l.count((*Step).mayRunChecks)
	for _, s := range l.steps {
		all = append(all, s)
		if !s.mayRunChecks() || s.Outcome == event.NotRun {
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

// mayRunChecks reports a step that runs what the project defines. Inline code
// and a program that shows a log print results of which they ran none.
func (s *Step) mayRunChecks() bool {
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
		if hookRole(m[1]) == role && m[2] == "Failed" {
			return true, event.Failed
		}
		ran = ran || hookRole(m[1]) == role
	}
	switch {
	case ran, role == Lint && output.LintOutcome(text) == event.OK:
		return true, event.OK
	case role == Test:
		t := output.ParseTests(text)
		return t.Green || t.Red && len(t.Readings) > 0, t.Outcome()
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
