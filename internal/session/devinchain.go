package session

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
)

// node holds one of Devin's messages. A session is many trees of nodes, most of them copies and abandoned branches.
type node struct {
	id, parent        int64
	metadata, message string
	walked            bool
}

const noNode = -1

func nodeID(text string) int64 {
	if id := number(text); id != nil {
		return int64(*id)
	}
	return noNode
}

// summarizes returns the tip of the history that a compaction replaced.
func (n *node) summarizes() int64 { return nodeID(gjson.Get(n.metadata, "summarized_from").Raw) }

// devinReader builds the events of one session, from the database or the file store.
type devinReader struct {
	s         *event.Session
	nodes     map[int64]*node
	states    map[string]*callState
	subagents []subagent
	// seen holds the messages and calls already taken: resumes copy them.
	seen map[string]bool
}

func newDevinReader(s *event.Session) *devinReader {
	return &devinReader{s: s, nodes: map[int64]*node{}, states: map[string]*callState{}, seen: map[string]bool{}}
}

func (r *devinReader) add(id, parent, metadata, message string) {
	r.nodes[nodeID(id)] = &node{id: nodeID(id), parent: nodeID(parent), metadata: metadata, message: message}
}

// read adds the events that lead to tip, and then puts aside the calls that no live chain holds.
func (r *devinReader) read(tip int64) {
	ids := slices.Sorted(maps.Keys(r.nodes))
	if r.nodes[tip] == nil && ids != nil {
		const reason = "the session names no live node that exists, so its newest was taken for the end"
		r.s.Add(event.Event{Kind: event.Unreadable, Text: reason})
		r.s.Warn(reason)
		tip = ids[len(ids)-1]
	}
	r.walk(tip, "")
	rec := NewRecorder(r.s)
	for _, id := range ids {
		n := r.nodes[id]
		if !n.walked && strings.Contains(n.message, `"arguments"`) && !r.seen[gjson.Get(n.message, "message_id").Str] {
			m, _ := r.take(n)
			for _, c := range m.calls {
				rec.aside(event.Event{Node: id}, c.tool, c.args)
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(r.states)) {
		switch st := r.states[id]; {
		case st.uses > 0:
		case st.damaged():
			r.s.MarkIncomplete("a row of tool_call_state is unreadable")
		case st.command() != "":
			rec.aside(event.Event{}, "exec", gjson.Get(st.call, "rawInput"))
		case gjson.Get(st.call, "kind").Str == "edit":
			rec.aside(event.Event{}, "write", gjson.Get(st.call, "rawInput"))
		}
	}
}

// chain returns the nodes that lead to tip, oldest first, with the history
// behind each compaction put back in front. No node is returned twice.
func (r *devinReader) chain(tip int64) (history []*node) {
	var own []*node
	for n := r.nodes[tip]; n != nil && !n.walked; n = r.nodes[tip] {
		if n.metadata != "" && !gjson.Valid(n.metadata) {
			r.s.MarkIncomplete(fmt.Sprintf("the metadata of node %d is unreadable", n.id))
		}
		n.walked, own, tip = true, append(own, n), n.parent
	}
	if tip != noNode && r.nodes[tip] == nil {
		r.s.MarkIncomplete(fmt.Sprintf("node %d is missing, and with it the history before it", tip))
	} else if slices.Contains(own, r.nodes[tip]) {
		r.s.MarkIncomplete(fmt.Sprintf("the chain loops at node %d, so its start is unknown", tip))
	}
	slices.Reverse(own)
	for _, n := range own {
		history = append(history, r.chain(n.summarizes())...)
	}
	return append(history, own...)
}

// take returns a node's message without what an earlier copy of it gave. Of two copies, only one may hold the calls.
func (r *devinReader) take(n *node) (m message, fresh bool) {
	m = n.decode()
	repeated := func(call string) (was bool) {
		was, r.seen[m.id+call] = r.seen[m.id+call], m.id != ""
		return was
	}
	m.calls = slices.DeleteFunc(m.calls, func(c call) bool { return repeated("\x00" + c.id) })
	for _, c := range m.calls {
		if st := r.states[c.id]; st != nil {
			st.uses++
		}
	}
	if repeated("") {
		m.text = ""
		return m, len(m.calls) > 0
	}
	return m, true
}

// walk adds the events of one agent's chain.
func (r *devinReader) walk(tip int64, agent string) {
	var messages []message
	answered := map[string]bool{}
	for _, n := range r.chain(tip) {
		if m, fresh := r.take(n); fresh {
			messages, answered[m.callID] = append(messages, m), true
		}
	}
	rec, before := NewRecorder(r.s), r.placeSubagents(messages, agent == "")
	for i, m := range messages {
		for _, sub := range before[i] {
			// A message that names no delegation is taken for the end of the oldest.
			if n := r.nodes[sub.tip]; n != nil && !n.walked && !rec.follow(m.callID) && len(rec.tasks) > 0 {
				rec.follow(rec.tasks[0].id)
			}
			r.walk(sub.tip, sub.name)
		}
		at := event.Event{Node: m.node, Time: m.time, Agent: agent}
		switch {
		case m.role == "":
			r.s.AddUnreadable(m.node, "node")
		case m.role == "tool":
			rec.Result(at, m.callID, rec.devinResult(m.callID, r.states[m.callID].enrich(m.result())))
		case m.summary && agent == "":
			r.s.Compacted()
		case m.role == "assistant":
			rec.message(at, event.Say, m.text)
		case m.role == "user" && m.human:
			rec.message(at, event.Prompt, m.text)
		}
		for _, c := range m.calls {
			st := r.states[c.id]
			if rec.Call(at, c.id, c.tool, c.args); st.rewrote(c.args.Get("command").Str) {
				reason := fmt.Sprintf("the command at node %d is stored in two forms, and it is not known which ran", m.node)
				r.s.Add(event.Event{Kind: event.Hole, Node: m.node, Agent: agent, Text: reason})
				r.s.Warn(reason)
			}
			if !answered[c.id] && st != nil {
				rec.Result(at, c.id, rec.devinResult(c.id, st.enrich(Result{})))
			}
		}
	}
}
