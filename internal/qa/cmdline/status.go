package cmdline

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/output"
	"token-optimizer/internal/session/event"
)

// Parse returns the steps of a command line that has not run.
func Parse(command string) []*Step { return Analyze(event.Event{Text: command}) }

// Analyze returns the steps of a recorded command, in order. A step has an outcome if it
// had the same one in every execution that fits the line's exit status and its output.
func Analyze(run event.Event) []*Step {
	p := parser{state: state{dir: event.Portable(run.Dir), exported: run.Env}}
	if p.start = p.dir; run.PowerShell || onDrive.MatchString(p.dir) && powerShellOnly.MatchString(run.Text) {
		run.Text = fromPowerShell(run.Text)
	}
	l := line{root: p.script(run.Text), finished: run.Outcome != event.Unknown, truncated: run.Truncated}
	l.steps, l.output = p.steps, output.Unlabelled(output.Plain(run.Output))
	l.root.last().hostApplied = run.OwnStatus
	l.shareOutput()
	l.settle(run.Outcome)
	return l.withHiddenChecks()
}

// line is a command line with what is on record of its run.
type line struct {
	root                *node
	steps               []*Step
	output              string
	finished, truncated bool
}

// endings is a set of ways in which a command can end.
type endings uint8

const (
	passes endings = 1 << iota
	fails
	exitsWithZero // and takes the shell with it
	exitsWithError
	skipped

	runs = passes | fails | exitsWithZero | exitsWithError
)

var endingsOf = [...]endings{
	event.Unknown: runs | skipped, event.OK: passes | exitsWithZero, event.Failed: fails | exitsWithError, event.NotRun: skipped,
}

// when returns e if the condition holds, and else the empty set.
func (e endings) when(condition endings) endings {
	if condition == 0 {
		return 0
	}
	return e
}

// status returns e as seen from outside a subshell.
func (e endings) status() endings {
	return e&skipped | passes.when(e&endingsOf[event.OK]) | fails.when(e&endingsOf[event.Failed])
}

// then returns the endings of two commands, of which the second runs if the first ends in goOn.
func (e endings) then(next, goOn endings) endings {
	return (next & runs).when(e&goOn) | (e &^ goOn).when(next&skipped)
}

// endings returns the ways in which n can end, given what has been ruled out for it and its parts.
func (n *node) endings() endings {
	e := passes | skipped
	switch n.shape {
	case leaf:
		e = n.step.endings()
	case sequence:
		for _, part := range n.parts {
			e = e.then(part.endings(), passes|fails)
		}
	case and:
		e = n.parts[0].endings().then(n.parts[1].endings(), passes)
	case or:
		e = n.parts[0].endings().then(n.parts[1].endings(), fails)
	case pipe:
		e = n.pipeEndings(n.parts[0].endings().status(), n.parts[1].endings().status())
	case subshell:
		e = n.parts[0].endings().status()
	case not:
		inner := n.parts[0].endings()
		e = inner&^(passes|fails) | passes.when(inner&fails) | fails.when(inner&passes)
	case detached:
		for _, part := range n.parts {
			inner := part.endings()
			e = (e | fails | inner&runs) &^ (skipped &^ inner)
		}
	}
	if n.errexit {
		e = e&^fails | exitsWithError.when(e&fails)
	}
	return e &^ n.ruledOut
}

func (n *node) pipeEndings(source, sink endings) endings {
	neither := source & sink & skipped
	source, sink = source&runs, sink&runs
	tool := cmp.Or(n.parts[1].step, &Step{}).Tool
	if among(tool, "tail tee cat") || tool == "head" && !n.pipefail { // head may break the pipe
		sink &= passes
	}
	switch {
	case n.hostApplied:
		return neither | source.when(sink)
	case n.pipefail:
		return neither | source&sink&passes | ((source | sink) & fails).when(source).when(sink)
	case among(tool, "head tail"): // where their line failed, the host ran the source alone
		return neither | (sink | source&fails).when(source).when(sink)
	}
	return neither | sink.when(source)
}

func (s *Step) endings() endings {
	code := first(s.Args[1:])
	switch {
	case s.quiet:
		return passes | skipped
	case s.Tool == "false":
		return fails | skipped
	case s.Tool != "exit":
		return passes | fails | skipped
	case code == "0":
		return exitsWithZero | skipped
	case code != "" && strings.Trim(code, "0123456789") == "":
		return exitsWithError | skipped
	}
	return exitsWithZero | exitsWithError | skipped
}

// fits reports whether some execution of the line has n end in one of these ways.
func (l *line) fits(n *node, e endings) bool {
	defer func(saved endings) { n.ruledOut = saved }(n.ruledOut)
	n.ruledOut |= ^e
	return l.root.endings() != 0
}

// assume rules out n's other endings, unless that contradicts what is already known.
func (l *line) assume(n *node, e endings) {
	if e != endingsOf[event.Unknown] && l.fits(n, e) {
		n.ruledOut |= ^e
	}
}

// mostSteps bounds the search, whose cost is the square of a line's length.
const mostSteps = 100

// settle gives each step its outcome. The surest evidence is assumed first.
func (l *line) settle(status event.Outcome) {
	if len(l.steps) > mostSteps {
		return
	}
	l.assume(l.root, endingsOf[status])
	l.assumeShownStatuses(l.root, status)
	said := make([]event.Outcome, len(l.steps))
	for i, s := range l.steps {
		if said[i] = l.outcomeFromOutput(s); said[i] != event.Unknown {
			l.assume(s.node, runs)
		}
	}
	for i, s := range l.steps {
		l.assume(s.node, endingsOf[said[i]])
	}
	for i, s := range l.steps {
		possible := slices.DeleteFunc([]event.Outcome{event.OK, event.Failed, event.NotRun}, func(o event.Outcome) bool {
			return !l.fits(s.node, endingsOf[o])
		})
		if len(possible) == 1 {
			s.Outcome = possible[0]
		}
		s.reconcile(said[i], l.finished && !l.truncated && !slices.Contains(possible, event.NotRun), l.output)
	}
}

// assumeShownStatuses reads the statuses that a line passes on: `x; echo $?` and `x; code=$?; …; exit $code`.
func (l *line) assumeShownStatuses(n *node, status event.Outcome) {
	for i, part := range n.parts {
		if l.assumeShownStatuses(part, status); i == 0 || n.shape != sequence {
			continue
		}
		name, isSaved := strings.CutSuffix(part.assigns, "=$?")
		setsAgain := func(o *node) bool { return strings.HasPrefix(o.assigns, name+"=") }
		end := n.last()
		if isSaved && end == l.root.last() && end.step != nil && end.step.String() == "exit $"+name &&
			!slices.ContainsFunc(n.parts[i+1:], setsAgain) {
			l.assume(n.parts[i-1], endingsOf[status]|skipped.when(endingsOf[status]&fails))
		}
		l.assume(n.parts[i-1], endingsOf[l.echoedStatus(part.step)])
	}
}

// last returns the pipeline or command with which n ends.
func (n *node) last() *node {
	if n.shape == pipe || len(n.parts) == 0 {
		return n
	}
	return n.parts[len(n.parts)-1].last()
}

// echoedStatus reads the status that `echo "exit $?"` printed.
func (l *line) echoedStatus(echo *Step) event.Outcome {
	if echo == nil || echo.Tool != "echo" || echo.View != Whole || !strings.Contains(echoed(echo), "$?") {
		return event.Unknown
	}
	pattern := regexp.MustCompile(`(?m)^` + strings.Replace(regexp.QuoteMeta(strings.ToValidUTF8(echoed(echo), "")), `\$\?`, `(\d+)`, 1) + `$`)
	switch all := pattern.FindAllStringSubmatch(l.output, -1); {
	case len(all) != 1 || l.truncated:
		return event.Unknown
	case all[0][1] == "0":
		return event.OK
	}
	return event.Failed
}
