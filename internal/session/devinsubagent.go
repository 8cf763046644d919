package session

import (
	"cmp"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
)

// head is the tip of a subagent's own tree.
type head struct {
	agent string
	tip   int64
	time  time.Time
}

func (s *sessionRows) heads() (heads []head, err error) {
	const query = `SELECT h.agent_id, h.chain_node_id, m.chat_message FROM subagent_heads h
		LEFT JOIN message_nodes m ON m.session_id = h.session_id AND m.node_id = h.chain_node_id
		WHERE h.session_id = ? ORDER BY h.chain_node_id`
	err = s.each(query, func(rows *sql.Rows) error {
		var h head
		var raw sql.NullString
		err := rows.Scan(&h.agent, &h.tip, &raw)
		m, _ := decodeMessage(h.tip, raw.String)
		h.agent, h.time = cmp.Or(h.agent, "subagent"), m.time
		heads = append(heads, h)
		return err
	})
	return heads, err
}

// links returns, for each message, the subagents whose work comes just before
// it. A result message names its subagent's tip. A tip known only from
// subagent_heads or from its task goes before the last message that mentions the subagent, or
// else by its time; with neither, its calls stay aside.
func (r *reader) links(messages []message, main bool) map[int][]head {
	links := map[int][]head{}
	for i, m := range messages {
		if tip := m.extensions["subagent/chain_node_id"]; tip.Exists() && tip.Type != gjson.Null {
			agent := cmp.Or(m.extensions["subagent/agent_id"].String(), fmt.Sprint("subagent ", tip.Int()))
			links[i] = append(links[i], head{agent: strings.Clone(agent), tip: tip.Int()})
		}
	}
	if !main {
		return links
	}
	for _, h := range slices.Concat(r.heads, r.backgroundHeads(messages)) {
		at := slices.IndexFunc(messages, func(m message) bool { return !h.time.IsZero() && m.time.After(h.time) })
		for i, m := range messages {
			reports := m.role == "tool" || m.role == "system"
			mentions := m.extensions["subagent/agent_id"].String() == h.agent || reports && strings.Contains(m.text, h.agent)
			if early := !m.time.IsZero() && m.time.Before(h.time); mentions && !early {
				at = i
			}
		}
		if at >= 0 {
			links[at] = append(links[at], h)
		}
	}
	return links
}

// backgroundHeads returns the tips of the finished subagents that no message points at.
// Only its task, which is the first prompt of its tree, ties such a subagent to its call.
func (r *reader) backgroundHeads(messages []message) (heads []head) {
	tasks := map[string]string{} // by call
	tips := sync.OnceValue(r.tipsByPrompt)
	for _, m := range messages {
		for _, c := range m.calls {
			tasks[c.id] = c.args.Get("task").Str
		}
		task, agent := tasks[m.callID], m.extensions["subagent/agent_id"].String()
		if task == "" || agent == "" || len(tips()[task]) == 0 {
			continue
		}
		tip := r.peek(*tips()[task][0])
		tips()[task] = tips()[task][1:]
		if tip.role == "assistant" && tip.calls == nil && m.extensions["subagent/chain_node_id"].Type == gjson.Null {
			heads = append(heads, head{agent: strings.Clone(agent), tip: tip.node, time: tip.time})
		}
	}
	return heads
}

// tipsByPrompt returns the newest node of each conversation, by the text of its first prompt and oldest first.
func (r *reader) tipsByPrompt() map[string][]*int64 {
	byText, byID, under := map[string][]*int64{}, map[string]*int64{}, map[int64]*int64{}
	for _, id := range slices.Sorted(maps.Keys(r.forest.nodes)) {
		if parent := r.forest.nodes[id].parent; parent.Valid && under[parent.Int64] != nil {
			under[id] = under[parent.Int64]
			*under[id] = id
		} else if m := r.peek(id); m.role == "user" {
			if byID[m.id] == nil { // copies of a prompt share its ID
				byID[m.id] = new(id)
				byText[m.text] = append(byText[m.text], byID[m.id])
			}
			under[id] = byID[m.id]
		}
	}
	return byText
}

// peek returns a node's message. One that cannot be read has no role, and its subagent stays a hole in the record.
func (r *reader) peek(id int64) message {
	raw, _ := r.message(id)
	m, _ := decodeMessage(id, raw)
	return m
}

// delegations tracks the subagents that were started, until their calls are found.
type delegations struct {
	session *event.Session
	open    []delegation
}

type delegation struct {
	callID string
	index  int
}

// note must come just before the call is recorded.
func (d *delegations) note(c call) {
	if c.tool == "run_subagent" {
		d.open = append(d.open, delegation{c.id, len(d.session.Events)})
	}
}

// found closes the delegation that callID answers, or else the oldest.
func (d *delegations) found(callID string) {
	if i := max(0, slices.IndexFunc(d.open, func(o delegation) bool { return o.callID == callID })); i < len(d.open) {
		d.session.Events[d.open[i].index].Followed = true
		d.open = slices.Delete(d.open, i, i+1)
	}
}
