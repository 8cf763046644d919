package judge

import (
	"sort"

	"token-optimizer/internal/output"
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
	case a.hole != "":
		return cmdline.Anything
	case a.Sweeps || a.Effects != nil:
		return a.Does | a.May | cmdline.Edit
	}
	return a.Does | a.May
}

// through returns the actions up to and including a.
func (r *record) through(a *action) []*action { return r.actions[:a.order-r.actions[0].order+1] }
