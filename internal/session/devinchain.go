package session

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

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
		case gjson.Get(st.call, "rawInput.command").Str != "":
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
			rec.Call(at, c.id, c.tool, c.args)
			if st := r.states[c.id]; st != nil && !answered[c.id] {
				rec.Result(at, c.id, rec.devinResult(c.id, st.enrich(Result{})))
			}
		}
	}
}

// subagent names the tip of a subagent's own tree.
type subagent struct {
	name string
	tip  int64
}

func (m message) agentID() string { return m.extensions["subagent/agent_id"].String() }

func (m message) agentTip() int64 { return nodeID(m.extensions["subagent/chain_node_id"].String()) }

// placeSubagents returns, for each message, the subagents whose work comes just before it. A result names
// its subagent's tip. A tip known only from subagent_heads or from its task goes before the last message
// that mentions the subagent, or else by its time; with neither, its calls stay aside.
func (r *devinReader) placeSubagents(messages []message, main bool) map[int][]subagent {
	before := map[int][]subagent{}
	for i, m := range messages {
		if tip := m.agentTip(); tip != noNode {
			before[i] = append(before[i], subagent{cmp.Or(m.agentID(), fmt.Sprint("subagent ", tip)), tip})
		}
	}
	if !main {
		return before
	}
	for _, sub := range slices.Concat(r.subagents, r.background(messages)) {
		ended := r.nodes[sub.tip].decode().time
		at := slices.IndexFunc(messages, func(m message) bool { return !ended.IsZero() && m.time.After(ended) })
		for i, m := range messages {
			reports := m.role == "tool" || m.role == "system"
			mentions := m.agentID() == sub.name || reports && strings.Contains(m.text, sub.name)
			if early := !m.time.IsZero() && m.time.Before(ended); mentions && !early {
				at = i
			}
		}
		before[at] = append(before[at], sub) // no message has the index -1
	}
	return before
}

// background returns the finished subagents that no message points at.
// Only its task, which is the first prompt of its tree, ties such a subagent to its call.
func (r *devinReader) background(messages []message) (found []subagent) {
	args, tips := map[string]gjson.Result{}, sync.OnceValue(r.tipsByPrompt)
	for _, m := range messages {
		for _, c := range m.calls {
			args[c.id] = c.args
		}
		if task := args[m.callID].Get("task").Str; task != "" && m.agentID() != "" && len(tips()[task]) > 0 {
			tip := r.nodes[*tips()[task][0]].decode()
			if tips()[task] = tips()[task][1:]; tip.role == "assistant" && tip.calls == nil && m.agentTip() == noNode {
				found = append(found, subagent{m.agentID(), tip.node})
			}
		}
	}
	return found
}

// tipsByPrompt returns the newest node of each conversation, by the text of its first prompt and oldest first.
func (r *devinReader) tipsByPrompt() map[string][]*int64 {
	byText, byID, under := map[string][]*int64{}, map[string]*int64{}, map[int64]*int64{}
	for _, id := range slices.Sorted(maps.Keys(r.nodes)) {
		if under[id] = under[r.nodes[id].parent]; under[id] != nil {
			*under[id] = id
		} else if m := r.nodes[id].decode(); m.role == "user" {
			if byID[m.id] == nil { // copies of a prompt share its ID
				byID[m.id] = new(id)
				byText[m.text] = append(byText[m.text], byID[m.id])
			}
			under[id] = byID[m.id]
		}
	}
	return byText
}
