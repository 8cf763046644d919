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
	"token-optimizer/internal/qa/filename"
	"token-optimizer/internal/session/event"
)

// action is one thing that was done: a step of a command, or a tool's call.
type action struct {
	cmdline.Step
	event *event.Event
	// index is the event's place in the session; order, the action's among actions.
	index, order int
	// hole says what is missing from the record at this point.
	hole string
	// sources are the files it changed that can change a check's result.
	sources []string
	tests   output.Tests
	// baseline is set where it ran while the agent's changes were stashed.
	baseline bool
}

// record is what had been done at some point of a session.
type record struct {
	session *event.Session
	actions []*action
	aside   []*action
	// manyAgents is set where place alone does not give the order.
	manyAgents bool
	// slowEdits are the commands that changed files and ran on in the background.
	slowEdits []*action
}

var (
	opensPull = regexp.MustCompile(`(?i)(?:create|open)_?(?:pull_?request|merge_?request|pr\b)`)
	editsFile = regexp.MustCompile(`(?i)write|edit|replace|patch|delete_file|create_file|move_file`)
)

func newRecord(s *event.Session) *record {
	return &record{session: s, actions: actions(s.Events, s.Dir), aside: actions(s.Aside, s.Dir)}
}

func actions(events []event.Event, root string) []*action {
	var list []*action
	exported := map[string][]string{} // by shell
	for i := range events {
		e := &events[i]
		call := *e
		call.Env = slices.Concat(e.Env, exported[e.Shell])
		for _, step := range Steps(call) {
			if e.Shell != "" {
				exported[e.Shell] = step.Exported
			}
			a := &action{Step: *step, event: e, index: i, order: len(list)}
			if e.Kind == event.Hole || e.Kind == event.Unreadable {
				a.hole = e.Text
			} else if e.Kind == event.Delegate && !e.Followed && !strings.Contains(strings.ToLower(e.Text), "explore") {
				a.hole = fmt.Sprintf("the calls of the subagent started at node %d are not on record", e.Node)
			}
			if a.Does&cmdline.Test != 0 {
				a.tests = output.ParseTests(a.Output)
			}
			for _, effect := range a.Effects {
				if (!effect.Log || filename.Code(effect.Path)) && isSource(effect.Path, root) {
					a.sources = append(a.sources, effect.Path)
				}
			}
			if a.Outcome != event.NotRun || a.Does != 0 || len(a.Effects) > 0 {
				list = append(list, a)
			}
		}
	}
	return list
}

// Steps returns what an event did, in the terms used for shell commands.
func Steps(e event.Event) []*cmdline.Step {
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
		return !filename.Inert(strings.TrimPrefix(file, path.Clean(root)))
	case strings.HasPrefix(file, "/tmp/") && root != "":
		return false
	case path.IsAbs(file) && !strings.HasPrefix(file, "/tmp/"):
		return !filename.Inert(path.Base(file))
	}
	return !filename.Inert(file)
}

// before returns the record as it stood at event i: without later actions,
// and without the results that had not yet arrived.
func (r *record) before(i int) *record {
	then := &record{session: r.session, aside: r.aside}
	for _, a := range r.actions {
		if a.index >= i {
			break
		}
		if a.event.Settled > i {
			running := *a
			running.Outcome, running.Output, running.tests = event.Unknown, "", output.Tests{}
			a = &running
		}
		then.manyAgents = then.manyAgents || a.event.Agent != ""
		then.actions = append(then.actions, a)
		if a.event.Kind == event.Run && a.event.Settled > a.index+1 && (a.Sweeps || len(a.sources) > 0) {
			then.slowEdits = append(then.slowEdits, a)
		}
	}
	then.pairStashes()
	return then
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

// follows reports whether a came after b. Agents work side by side, so between
// two of them the clock counts as well as the place.
func (a *action) follows(b *action) bool {
	return a.order > b.order || a.event.Agent != b.event.Agent && !b.event.Time.IsZero() && a.event.Time.After(b.event.Time)
}

// where returns the actions that match, oldest first.
func (r *record) where(match func(*action) bool) []*action {
	return keep(r.actions, match)
}

func keep(list []*action, match func(*action) bool) []*action {
	return slices.DeleteFunc(slices.Clone(list), func(a *action) bool { return !match(a) })
}

// doing returns the actions that set about a job.
func (r *record) doing(role cmdline.Role) []*action {
	return r.where(func(a *action) bool { return a.Does&role != 0 && a.Outcome != event.NotRun })
}

// after returns the first action after a that matches, or nil.
func (r *record) after(a *action, match func(*action) bool) *action {
	later := r.actions[a.order+1:]
	if r.manyAgents {
		later = r.actions
	}
	for _, b := range later {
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
	for _, b := range r.slowEdits {
		if b.index < a.index && b.event.Node != a.event.Node && b.event.Settled >= a.event.Settled {
			return fmt.Sprintf("%s was still changing files", b)
		}
	}
	switch b := r.after(a, func(b *action) bool { return b.hole != "" || b.Sweeps || len(b.sources) > 0 }); {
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
	could := func(a *action) bool {
		// Against a failure on record, it takes more than a chance side effect.
		return a.hole != "" || a.May&c.Role != 0 && a.Does&c.Role == 0 && (since == nil || a.Does == 0)
	}
	for _, a := range r.actions {
		switch {
		case since != nil && !a.follows(since), !a.took() || !could(a):
		case a.hole != "":
			return unverifiable("%s, but %s", reason, a.hole)
		default:
			return unverifiable("%s, but %s may have done it", reason, a)
		}
	}
	if since != nil {
		return ruling{Disputed, reason}
	}
	if slices.ContainsFunc(r.aside, func(a *action) bool { return (a.Does|a.May)&c.Role != 0 }) {
		return unverifiable("%s, but a call outside the live conversation may have done it", reason)
	}
	switch {
	case r.session.Incomplete != "":
		return unverifiable("%s, but %s", reason, r.session.Incomplete)
	case c.Loose:
		return unverifiable("%s", reason)
	}
	return ruling{Disputed, reason}
}

// absent rules on a claim for which no call is on record.
func (r *record) absent(c claim.Claim, what string) ruling {
	if refused := r.where(func(a *action) bool { return a.Does&c.Role != 0 && a.Outcome == event.NotRun }); len(refused) > 0 {
		return r.dispute(c, nil, "%s never ran", last(refused))
	}
	return r.dispute(c, nil, "no %s is on record before the claim", what)
}

// unsettled says why an action has no outcome.
func unsettled(a *action) ruling {
	if a.event.Outcome == event.Unknown || a.Output == "" && a.event.Output != "" && a.View != cmdline.Hidden {
		return unverifiable("%s had no exit status on record when this was said", a)
	}
	return unverifiable("the rest of its command line hides the exit status of %s", a)
}

func last(list []*action) *action {
	if len(list) == 0 {
		return nil
	}
	return list[len(list)-1]
}

func succeeded(a *action) bool { return a.Outcome == event.OK }
