package cmdline

import (
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/output"
	"token-optimizer/internal/session/event"
)

// Parse returns the steps of a command line that has not run.
func Parse(command string) []*Step {
	return Analyze(event.Event{Text: command})
}

// Analyze returns the steps of a recorded command, in order, each with the
// outcome that the record proves.
func Analyze(run event.Event) []*Step {
	p := parser{state: state{dir: run.Dir, exported: run.Env}}
	root := p.script(run.Text)
	text := output.Unlabelled(output.Plain(run.Output))
	l := line{steps: p.steps, output: text, finished: run.Outcome != event.Unknown, cut: run.Cut}
	if run.OwnStatus {
		root.last().lifted = true
	}
	l.shareOutput()
	l.settle(root, run.Outcome, true)
	return l.withHiddenChecks()
}

// last returns the pipeline or command with which n ends.
func (n *node) last() *node {
	if n.shape == pipe || len(n.parts) == 0 {
		return n
	}
	return n.parts[len(n.parts)-1].last()
}

// passesOn reports whether a pipe's status is that of its source. Head and tail
// do not fail of themselves, so where their line did, the host ran the source alone.
func (n *node) passesOn(status event.Outcome) bool {
	through := ""
	if s := n.parts[1].step; s != nil {
		through = s.Tool
	}
	if n.pipefail {
		return status == event.OK || among(through, "tail tee cat")
	}
	return n.lifted || status == event.Failed && among(through, "head tail")
}

// line hands the status of a whole command line down to its steps.
type line struct {
	steps         []*Step
	output        string
	finished, cut bool
}

// settle takes the status of n, and whether n is sure to have started.
func (l *line) settle(n *node, status event.Outcome, reached bool) {
	if status == event.NotRun {
		for _, part := range n.parts {
			l.settle(part, status, false)
		}
		if n.step != nil {
			n.step.Outcome = status
		}
		return
	}
	reached = reached || status != event.Unknown
	// If an earlier part can end the shell with this status, it says nothing of the later ones.
	if len(n.parts) > 1 && slices.ContainsFunc(n.parts[:len(n.parts)-1], func(p *node) bool { return p.mayExit(status) }) {
		status = event.Unknown
	}
	switch n.shape {
	case leaf:
		n.step.Outcome = l.reconcile(n.step, status, reached)
	case sequence:
		l.sequence(n.parts, status, reached)
	case and:
		l.and(n.parts, status, reached)
	case or:
		l.or(n.parts[0], n.parts[1], status, reached)
	case pipe:
		source, last := event.Unknown, status
		if n.passesOn(status) {
			source = status
		}
		if n.pipefail && status == event.Failed {
			last = event.Unknown
		}
		l.settle(n.parts[0], source, reached)
		l.settle(n.parts[1], last, reached)
	case not:
		if n.mayExit(status) {
			status = event.Unknown
		}
		opposite := map[event.Outcome]event.Outcome{event.OK: event.Failed, event.Failed: event.OK}
		l.settle(n.parts[0], opposite[status], reached)
	case detached:
		for _, part := range n.parts {
			l.settle(part, event.Unknown, false)
		}
	}
}

func (l *line) sequence(parts []*node, status event.Outcome, reached bool) {
	for i, part := range parts {
		own := status
		switch {
		case i == len(parts)-1:
		case status == event.OK && part.abortsOnFailure():
		default:
			own = l.echoedStatus(parts[i+1].step)
		}
		l.settle(part, own, reached)
		mayExit := part.mayExit(event.OK) || part.mayExit(event.Failed)
		reached = reached && (status == event.OK || !mayExit)
	}
}

// mayExit reports whether n can end the shell with a status.
func (n *node) mayExit(status event.Outcome) bool {
	switch s := n.step; {
	case status == event.Unknown:
		return false
	case s != nil && s.Tool == "exit":
		return status == event.Failed || !n.alwaysFails()
	case status == event.Failed && n.errexit && !n.isQuiet():
		return true
	}
	return slices.ContainsFunc(n.parts, func(p *node) bool { return p.mayExit(status) })
}

// and settles a && b && c: all succeeded, or all before the one that failed.
func (l *line) and(parts []*node, status event.Outcome, reached bool) {
	// A part that left its own words in the output did start.
	started := 0
	for i, part := range parts {
		if status == event.OK || part.contains(func(s *Step) bool { return l.ownWords(s) != event.Unknown }) {
			started = i
		}
	}
	var suspects []int
	for i := started; i < len(parts); i++ {
		if !parts[i].isQuiet() {
			suspects = append(suspects, i)
		}
	}
	if s := parts[started].step; s != nil && len(suspects) > 1 && suspects[0] == started {
		switch l.ownWords(s) {
		case event.Failed:
			suspects = suspects[:1]
		case event.OK:
			suspects = suspects[1:]
		}
	}
	blamed := status == event.Failed && len(suspects) == 1
	for i, part := range parts {
		own := event.Unknown
		switch {
		case status == event.OK, i < started, blamed && i < suspects[0]:
			own = event.OK
		case blamed && i == suspects[0]:
			own = event.Failed
		case blamed:
			own = event.NotRun
		}
		sure := len(suspects) == 0 || i <= suspects[0]
		l.settle(part, own, reached && sure)
	}
}

func (l *line) or(left, right *node, status event.Outcome, reached bool) {
	switch {
	case status == event.Failed:
		l.settle(left, event.Failed, true)
		l.settle(right, event.Failed, true)
	case status == event.OK && right.alwaysFails():
		l.settle(left, event.OK, true)
		l.settle(right, event.NotRun, false)
	case right.step != nil && right.step.quiet && l.ownWords(right.step) == event.OK:
		l.settle(left, event.Failed, true)
		l.settle(right, event.OK, true)
	default:
		l.settle(left, event.Unknown, reached)
		l.settle(right, event.Unknown, false)
	}
}

func (n *node) isQuiet() bool { return n.step != nil && n.step.quiet }

func (n *node) contains(match func(*Step) bool) bool {
	return n.step != nil && match(n.step) || slices.ContainsFunc(n.parts, func(p *node) bool { return p.contains(match) })
}

func (n *node) alwaysFails() bool {
	if n.shape == sequence && len(n.parts) > 0 {
		return n.parts[len(n.parts)-1].alwaysFails()
	}
	s := n.step
	if s == nil || s.Tool != "exit" || len(s.Args) != 2 {
		return s != nil && s.Tool == "false"
	}
	return strings.Trim(s.Args[1], "0123456789") == "" && s.Args[1] != "0"
}

// abortsOnFailure reports a command under `set -e`, and the form `x || exit 1`.
func (n *node) abortsOnFailure() bool {
	if n.shape == leaf || n.shape == pipe {
		return n.errexit
	}
	return n.shape == or && n.parts[1].alwaysFails() && n.parts[1].contains(func(s *Step) bool { return s.Tool == "exit" })
}

// echoedStatus reads the status that `echo "exit $?"` printed.
func (l *line) echoedStatus(echo *Step) event.Outcome {
	if echo == nil || echo.Tool != "echo" || echo.View != Whole {
		return event.Unknown
	}
	before, after, found := strings.Cut(echoed(echo), "$?")
	if !found {
		return event.Unknown
	}
	pattern, err := regexp.Compile(`(?m)^` + regexp.QuoteMeta(before) + `(\d+)` + regexp.QuoteMeta(after) + `$`)
	if err != nil {
		return event.Unknown
	}
	switch all := pattern.FindAllStringSubmatch(l.output, -1); {
	case len(all) != 1 || l.cut:
		return event.Unknown
	case all[0][1] == "0":
		return event.OK
	}
	return event.Failed
}
