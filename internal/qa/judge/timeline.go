package judge

import (
	"path"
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
	aside   []*action
	// request is the place of the last prompt among the events.
	request int
	// forgotten holds the jobs that actions beyond lookBack may have done, and
	// forgottenFiles, the base names of the files that they changed.
	forgotten      cmdline.Role
	forgottenFiles map[string]bool
	// manyAgents is set where place alone does not give the order.
	manyAgents bool
	// slowEdits are the commands that changed files and ran on in the background.
	slowEdits []*action
}

// timeline gives the record at each point of a session, in order.
type timeline struct {
	past record
	// all holds every action, of which those before first are forgotten.
	all   []*action
	first int
}

func newTimeline(s *event.Session) *timeline {
	return &timeline{
		past: record{session: s, aside: actions(s.Aside, s.Dir), forgottenFiles: map[string]bool{}},
		all:  actions(s.Events, s.Dir),
	}
}

// before returns the record as it stood at event i: without later actions, and
// without the results that had not yet arrived. No call may ask for an earlier i than the last.
func (t *timeline) before(i int) *record {
	end := sort.Search(len(t.all), func(k int) bool { return t.all[k].index >= i })
	for ; t.first < end-lookBack; t.first++ {
		t.past.forget(t.all[t.first])
	}
	then := t.past
	then.actions = make([]*action, 0, end-t.first)
	for _, a := range t.all[t.first:end] {
		if a.event.Settled > i {
			running := *a
			running.Outcome, running.Output, running.tests, running.commits = event.Unknown, "", output.Tests{}, nil
			a = &running
		}
		then.manyAgents = then.manyAgents || a.event.Agent != ""
		then.actions = append(then.actions, a)
		if a.event.Kind == event.Run && a.event.Settled > a.index+1 && a.changesCode() {
			then.slowEdits = append(then.slowEdits, a)
		}
	}
	then.pairStashes()
	return &then
}

func (r *record) forget(a *action) {
	r.forgotten |= a.Does | a.May
	if a.hole != "" {
		r.forgotten = cmdline.Anything
	}
	if a.Sweeps {
		r.forgotten |= cmdline.Edit
	}
	for _, e := range a.Effects {
		r.forgottenFiles[path.Base(e.Path)] = true
	}
}

// through returns the actions up to and including a.
func (r *record) through(a *action) []*action { return r.actions[:a.order-r.actions[0].order+1] }
