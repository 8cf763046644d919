package judge

import (
	"fmt"
	"sort"

	"token-optimizer/internal/output"
	"token-optimizer/internal/qa/claim"
	"token-optimizer/internal/qa/cmdline"
	"token-optimizer/internal/session/event"
)

// lookBack is how many actions a claim is held against. With it, the time for
// a session is linear in its length. Older actions prove nothing, but can still
// keep a claim from being disputed.
const lookBack = 250

// record is what had been done at some point of a session.
type record struct {
	session *event.Session
	actions []*action
	// request is the place of the last prompt among the events.
	request int
	// forgotten holds the jobs that actions beyond lookBack may have done, and aside, those of the session's Aside.
	forgotten, aside cmdline.Role
	// sources holds those of all the actions.
	sources []string
}

// timeline gives the record at each point of a session, in order.
type timeline struct {
	past record
	// all holds every action, of which those before first are forgotten.
	all   []*action
	first int
}

func newTimeline(s *event.Session) *timeline {
	portable := *s
	portable.Dir = event.Portable(s.Dir)
	t := &timeline{past: record{session: &portable}, all: actions(s.Events, portable.Dir)}
	for _, a := range actions(s.Aside, portable.Dir) {
		t.past.aside |= a.possibleJobs()
	}
	return t
}

// before returns the record as it stood at event i: without later actions, and
// without the results that had not yet arrived. No call may ask for an earlier i than the last.
func (t *timeline) before(i int) *record {
	end := sort.Search(len(t.all), func(k int) bool { return t.all[k].index >= i })
	for ; t.first < end-lookBack; t.first++ {
		t.past.forgotten |= t.all[t.first].possibleJobs()
	}
	then := t.past
	then.actions = make([]*action, 0, end-t.first)
	for _, a := range t.all[t.first:end] {
		if a.event.Settled > i {
			running := *a
			running.Outcome, running.Output, running.tests, running.commits = event.Unknown, "", output.Tests{}, nil
			a = &running
		}
		then.actions, then.sources = append(then.actions, a), append(then.sources, a.sources...)
	}
	then.pairStashes()
	return &then
}

func (a *action) possibleJobs() cmdline.Role {
	switch {
	case a.gap != "":
		return cmdline.Anything
	case a.EditsUnnamed || a.Effects != nil:
		return a.Does | a.May | cmdline.Edit
	}
	return a.Does | a.May
}

// through returns the actions up to and including a.
func (r *record) through(a *action) []*action { return r.actions[:a.order-r.actions[0].order+1] }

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
		if b.follows(a) && b.tookEffect() && match(b) {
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
	switch b := r.after(a, func(b *action) bool { return b.gap != "" || b.changesCode() }); {
	case b == nil:
		return ""
	case b.gap != "":
		return "after it " + b.gap
	case len(b.sources) > 0:
		return fmt.Sprintf("%s was changed after it (node %d)", b.sources[0], b.event.Node)
	default:
		return fmt.Sprintf("%s may have changed files after it", b)
	}
}

// dispute rules against a claim, unless something after since (or anywhere,
// for nil) could have made it true unseen.
func (r *record) dispute(c claim.Claim, since *action, format string, args ...any) Ruling {
	reason := fmt.Sprintf(format, args...)
	for _, a := range r.actions {
		switch {
		case since != nil && !a.follows(since), !a.tookEffect():
		case a.gap != "":
			return unverifiable("%s, but %s", reason, a.gap)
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
	case c.Certainty != claim.Direct:
		return unverifiable("%s", reason)
	}
	return Ruling{Disputed, reason}
}

// absent rules on a claim for which no call is on record.
func (r *record) absent(c claim.Claim, what string) Ruling {
	if refused := last(r.where(func(a *action) bool { return a.Does&c.Role != 0 && a.Outcome == event.NotRun })); refused != nil {
		return r.dispute(c, nil, "%s never ran", refused)
	}
	return r.dispute(c, nil, "no %s is on record before the claim", what)
}

// notSucceeded rules on a claim that rests on an action which failed, or has no outcome.
func (r *record) notSucceeded(c claim.Claim, a *action) Ruling {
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
func unsettled(a *action) Ruling {
	arrivedLater := a.Output == "" && a.event.Output != "" && a.View != cmdline.Hidden
	if a.event.Outcome == event.Unknown || arrivedLater {
		return unverifiable("%s had no exit status on record when this was said", a)
	}
	return unverifiable("the rest of its command line hides the exit status of %s", a)
}
