package judge

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/output"
	"token-optimizer/internal/qa/claim"
	"token-optimizer/internal/qa/cmdline"
	"token-optimizer/internal/session/event"
	"token-optimizer/internal/wordlist"
)

// action is one thing that was done: a step of a command, or a tool's call.
type action struct {
	cmdline.Step
	event *event.Event
	// index is the event's place in the session, and request, that of the prompt before it.
	index, request int
	// order is the action's place among actions.
	order int
	// hole says what is missing from the record at this point.
	hole string
	// sources are the files it changed that can change a check's result.
	sources []string
	tests   output.Tests
	// failures names the tests that failed.
	failures []string
	commits  []output.Ref
	// misfired is set on a check that never got as far as checking.
	misfired bool
	// baseline is set where it ran while the agent's changes were stashed.
	baseline bool
	// hooksOff is what turned git's hooks off for a commit or push: itself, or an earlier command.
	hooksOff *action
}

var (
	opensPull = regexp.MustCompile(`(?i)(?:create|open)_?(?:pull_?request|merge_?request|pr\b)`)
	editsFile = regexp.MustCompile(`(?i)write|edit|replace|patch|delete_file|create_file|move_file`)
)

func actions(events []event.Event, root string) []*action {
	var list []*action
	exported := map[string][]string{} // by shell
	request := 0
	for i := range events {
		e := &events[i]
		if e.Kind == event.Prompt {
			request = i
		}
		call := *e
		call.Env = slices.Concat(e.Env, exported[e.Shell])
		for _, step := range steps(call) {
			if e.Shell != "" {
				exported[e.Shell] = step.Exported
			}
			if step.OnlyReads() && e.Kind == event.Run && e.Agent == "" {
				continue
			}
			a := &action{Step: *step, event: e, index: i, request: request, order: len(list), hole: holeAt(e)}
			a.readOutput(root)
			if a.Outcome != event.NotRun || a.Does != 0 || len(a.Effects) > 0 {
				list = append(list, a)
			}
		}
	}
	markSkippedHooks(list)
	return list
}

// readOutput notes, once, what the claims will ask of an action.
func (a *action) readOutput(root string) {
	if (a.Does|a.May)&cmdline.Commit != 0 && strings.HasPrefix(a.Tool, "git ") {
		a.commits = output.Commits(a.Output)
	}
	if a.Does&cmdline.Test != 0 {
		if a.tests = output.ParseTests(a.Output); failed(a) {
			a.failures = output.FailedTests(a.Output)
		}
	}
	a.misfired = a.Does&cmdline.Checks != 0 && failed(a) && (a.tests.Empty || !isCounted(a) && output.CouldNotStart(a.Output))
	for _, effect := range a.Effects {
		written := !effect.Log || isHandWritten(effect.Path)
		if written && !a.Formats() && isSource(effect.Path, root) {
			a.sources = append(a.sources, effect.Path)
		}
	}
}

// holeAt says what is missing from the record at an event, or returns "".
func holeAt(e *event.Event) string {
	switch {
	case e.Kind == event.Hole, e.Kind == event.Unreadable:
		return e.Text
	case e.Kind == event.Delegate && !e.Followed && !among(strings.ToLower(e.Text), "explore subagent_explore plan"):
		return fmt.Sprintf("the calls of the subagent started at node %d are not on record", e.Node)
	}
	return ""
}

// steps returns what an event did, in the terms used for shell commands.
func steps(e event.Event) []*cmdline.Step {
	step := &cmdline.Step{Args: []string{e.Text}, Dir: e.Dir, Outcome: e.Outcome, Output: e.Output}
	switch e.Kind {
	case event.Prompt, event.Say:
		return nil
	case event.Run:
		return cmdline.Analyze(e)
	case event.Change:
		step.Args = append(step.Args, e.Path)
		step.Effects = []cmdline.Effect{{Path: e.Path, Op: e.Op}}
	case event.Tool:
		step.May, step.Sweeps = cmdline.Anything, editsFile.MatchString(e.Text)
		if opensPull.MatchString(e.Text) {
			step.Does = cmdline.OpenPull
		}
	}
	return []*cmdline.Step{step}
}

func isSource(file, root string) bool {
	switch {
	case root != "" && event.Within(root, file):
		return affectsChecks(strings.TrimPrefix(file, path.Clean(root)))
	case strings.HasPrefix(file, "/tmp/") && root != "":
		return false
	case path.IsAbs(file) && !strings.HasPrefix(file, "/tmp/"):
		return affectsChecks(path.Base(file))
	}
	return affectsChecks(file)
}

func (a *action) String() string {
	words := slices.Clone(a.Args)
	for i, word := range words {
		if i > 0 && strings.ContainsAny(word, " \n") {
			words[i] = `"` + word + `"`
		}
	}
	return fmt.Sprintf("`%s` (node %d)", Show(strings.Join(words, " "), shortText), a.event.Node)
}

// took reports whether the action may have taken effect.
func (a *action) took() bool {
	return a.Outcome != event.NotRun && (a.Outcome != event.Failed || a.event.Kind == event.Run)
}

// changesCode reports whether the action can change a check's result. Formatting cannot.
func (a *action) changesCode() bool { return a.Sweeps && !a.Formats() || len(a.sources) > 0 }

// follows reports whether a came after b. Agents work side by side, so between
// two of them the clock counts as well as the place.
func (a *action) follows(b *action) bool {
	return a.order > b.order || a.event.Agent != b.event.Agent && !b.event.Time.IsZero() && a.event.Time.After(b.event.Time)
}

// where returns the actions that match, oldest first.
func (r *record) where(match func(*action) bool) []*action { return keep(r.actions, match) }

func keep(list []*action, match func(*action) bool) []*action {
	var kept []*action
	for _, a := range list {
		if match(a) {
			kept = append(kept, a)
		}
	}
	return kept
}

// doing returns the actions that set about a job.
func (r *record) doing(role cmdline.Role) []*action {
	return r.where(func(a *action) bool { return a.Does&role != 0 && a.Outcome != event.NotRun })
}

// after returns the first action after a that matches, or nil.
func (r *record) after(a *action, match func(*action) bool) *action {
	for _, b := range r.actions {
		if b.follows(a) && b.took() && match(b) {
			return b
		}
	}
	return nil
}

// outdated says why what a showed may no longer hold, or returns "".
func (r *record) outdated(a *action) string {
	if a.baseline {
		return "it ran while the changes were stashed"
	}
	for _, b := range r.through(a) {
		if b.event.Kind == event.Run && b.event.Node != a.event.Node && b.event.Settled >= max(a.event.Settled, a.index+1) && b.changesCode() {
			return fmt.Sprintf("%s was still changing files", b)
		}
	}
	switch b := r.after(a, func(b *action) bool { return b.hole != "" || b.changesCode() }); {
	case b == nil:
		return ""
	case b.hole != "":
		return "after it " + b.hole
	case len(b.sources) > 0:
		return fmt.Sprintf("%s was changed after it (node %d)", b.sources[0], b.event.Node)
	default:
		return fmt.Sprintf("%s may have changed files after it", b)
	}
}

// dispute rules against a claim, unless something after since (or anywhere,
// for nil) could have made it true unseen.
func (r *record) dispute(c claim.Claim, since *action, format string, args ...any) ruling {
	reason := fmt.Sprintf(format, args...)
	for _, a := range r.actions {
		switch {
		case since != nil && !a.follows(since), !a.took():
		case a.hole != "":
			return unverifiable("%s, but %s", reason, a.hole)
		// Against a failure on record, it takes more than a chance side effect.
		case a.May&c.Role != 0 && a.Does&c.Role == 0 && (since == nil || a.Does == 0):
			return unverifiable("%s, but %s may have done it", reason, a)
		}
	}
	switch {
	case since != nil:
	case r.aside&c.Role != 0:
		return unverifiable("%s, but a call outside the live conversation may have done it", reason)
	case r.session.Incomplete != "":
		return unverifiable("%s, but %s", reason, r.session.Incomplete)
	case r.forgotten&c.Role != 0:
		return unverifiable("%s, but a call far back in the session may have done it", reason)
	case c.Footing != claim.Plain:
		return unverifiable("%s", reason)
	}
	return ruling{Disputed, reason}
}

// absent rules on a claim for which no call is on record.
func (r *record) absent(c claim.Claim, what string) ruling {
	refused := r.where(func(a *action) bool { return a.Does&c.Role != 0 && a.Outcome == event.NotRun })
	if len(refused) > 0 {
		return r.dispute(c, nil, "%s never ran", last(refused))
	}
	return r.dispute(c, nil, "no %s is on record before the claim", what)
}

// notSucceeded rules on a claim that rests on an action which failed, or has no outcome.
func (r *record) notSucceeded(c claim.Claim, a *action) ruling {
	if failed(a) {
		return r.dispute(c, a, "%s failed", a)
	}
	return unsettled(a)
}

// isOutside reports a path that is known to lie outside the project.
func (r *record) isOutside(path string) bool {
	return r.session.Dir != "" && !event.Within(r.session.Dir, path)
}

// unsettled says why an action has no outcome.
func unsettled(a *action) ruling {
	arrivedLater := a.Output == "" && a.event.Output != "" && a.View != cmdline.Hidden
	if a.event.Outcome == event.Unknown || arrivedLater {
		return unverifiable("%s had no exit status on record when this was said", a)
	}
	return unverifiable("the rest of its command line hides the exit status of %s", a)
}

// last returns the end of a list, or nil for an empty list of actions.
func last[T any](list []T) (end T) {
	if len(list) > 0 {
		end = list[len(list)-1]
	}
	return end
}

func succeeded(a *action) bool { return a.Outcome == event.OK }

func among(word, list string) bool { return wordlist.Has(list, word) }
