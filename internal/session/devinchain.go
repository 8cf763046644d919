package session

import (
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
)

// messages is where the text of a session's nodes is kept.
type messages interface {
	message(node int64) (string, error)
	// eachWithCalls visits, in order, at least the nodes that hold a call.
	eachWithCalls(visit func(node int64, message string)) error
}

// reader builds the events of one session.
type reader struct {
	messages
	session *event.Session
	forest  *forest
	states  map[string]*callState
	heads   []head
	// seen holds the messages and calls already taken: resumes copy them.
	seen map[string]bool
}

func newReader(session *event.Session, m messages) *reader {
	return &reader{messages: m, session: session, forest: &forest{nodes: map[int64]*node{}}, seen: map[string]bool{}}
}

// read adds the events that lead to tip, once the forest is filled in.
func (r *reader) read(tip sql.NullInt64) error {
	if !tip.Valid && len(r.forest.nodes) == 0 {
		return nil
	}
	if !tip.Valid || r.forest.nodes[tip.Int64] == nil {
		r.session.AddUnreadable(0, "the session names no live node that exists, so its newest was taken for the end")
		tip.Int64 = r.forest.newest
	}
	if err := r.walk(tip.Int64, ""); err != nil {
		return err
	}
	return r.readAside()
}

// load returns the messages that lead to tip. One that cannot be read has no role.
func (r *reader) load(tip int64) ([]message, error) {
	var messages []message
	for _, n := range r.forest.chain(tip, r.session) {
		raw, err := r.message(n.id)
		if err != nil {
			return nil, err
		}
		m, ok := decodeMessage(n.id, raw)
		if !ok {
			m = message{node: n.id}
		}
		m.summary = m.summary || n.summarizes.Valid
		if m, fresh := r.withoutCopies(m); fresh {
			messages = append(messages, m)
		}
	}
	return messages, nil
}

// withoutCopies drops what an earlier copy of the message already gave. Of two
// copies, only one may hold the calls.
func (r *reader) withoutCopies(m message) (_ message, fresh bool) {
	m.calls = slices.DeleteFunc(m.calls, func(c call) bool { return m.id != "" && r.repeat(m.id+"\x00"+c.id) })
	copied := m.id != "" && r.repeat(m.id)
	if copied {
		m.text = ""
	}
	for _, c := range m.calls {
		if st := r.states[c.id]; st != nil {
			st.uses++
		}
	}
	return m, !copied || len(m.calls) > 0
}

func (r *reader) repeat(key string) bool {
	if r.seen[key] {
		return true
	}
	r.seen[strings.Clone(key)] = true
	return false
}

// walk adds the events of one agent's chain.
func (r *reader) walk(tip int64, agent string) error {
	messages, err := r.load(tip)
	if err != nil {
		return err
	}
	answered := map[string]bool{}
	for _, m := range messages {
		answered[m.callID] = true
	}
	links := r.links(messages, agent == "")
	rec := NewRecorder(r.session)
	tasks := delegations{session: r.session}
	for i, m := range messages {
		for _, l := range links[i] {
			if n := r.forest.nodes[l.tip]; n != nil && !n.walked {
				tasks.found(m.callID)
			}
			if err := r.walk(l.tip, l.agent); err != nil {
				return err
			}
		}
		at := event.Event{Node: m.node, Time: m.time, Agent: agent}
		r.addMessage(m, at, rec)
		for _, c := range m.calls {
			tasks.note(c)
			r.addCall(c, at, rec, answered[c.id])
		}
	}
	return nil
}

func (r *reader) addMessage(m message, at event.Event, rec *Recorder) {
	switch {
	case m.role == "":
		r.session.AddUnreadable(m.node, fmt.Sprintf("node %d is unreadable", m.node))
	case m.role == "tool":
		if !rec.Result(m.callID, r.states[m.callID].enrich(m.result())) {
			at.Kind, at.Text = event.Hole, fmt.Sprintf("node %d answers a call that is not on record", m.node)
			r.session.Add(at)
		}
	case at.Agent == "" && m.summary:
		r.session.Compacted()
	case at.Agent != "" || m.text == "":
	case m.role == "assistant":
		at.Kind, at.Text = event.Say, strings.Clone(m.text)
		r.session.Add(at)
	case m.role == "user" && m.human:
		at.Kind, at.Text = event.Prompt, strings.Clone(m.text)
		r.session.Add(at)
	}
}

func (r *reader) addCall(c call, at event.Event, rec *Recorder, answered bool) {
	st := r.states[c.id]
	rec.Call(at, c.id, c.tool, c.args)
	if st.rewrote(c.args.Get("command").Str) {
		at.Kind = event.Hole
		at.Text = fmt.Sprintf("the command at node %d is stored in two forms, and it is not known which ran", at.Node)
		r.session.Add(at)
		r.session.Warn(at.Text)
	}
	if !answered && st != nil {
		rec.Result(c.id, st.enrich(Result{}))
	}
}

// readAside collects the calls that no live chain holds.
func (r *reader) readAside() error {
	err := r.eachWithCalls(func(id int64, raw string) {
		if r.forest.nodes[id].walked || r.seen[gjson.Get(raw, "message_id").Str] {
			return
		}
		m, _ := decodeMessage(id, raw)
		m, _ = r.withoutCopies(m)
		for _, c := range m.calls {
			r.session.Aside = append(r.session.Aside, devinEvents(event.Event{Node: id}, c.tool, c.args,
				r.session.Dir)...)
		}
	})
	for _, id := range slices.Sorted(maps.Keys(r.states)) {
		switch st := r.states[id]; {
		case st.uses > 0:
		case st.unreadable:
			r.session.MarkIncomplete("a row of tool_call_state is unreadable")
		case st.command != "":
			r.session.Aside = append(r.session.Aside, event.Event{Kind: event.Run, Text: st.command, Dir: r.session.Dir})
		case st.path != "":
			r.session.Aside = append(r.session.Aside, event.Event{Kind: event.Change,
				Path: event.Resolve(r.session.Dir, st.path)})
		}
	}
	return err
}
