package session

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"
	"strings"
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
// subagent_heads goes before the last message that mentions the subagent, or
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
	for _, h := range r.heads {
		at := slices.IndexFunc(messages, func(m message) bool { return !h.time.IsZero() && m.time.After(h.time) })
		for i, m := range messages {
			reports := m.role == "tool" || m.role == "system"
			if m.extensions["subagent/agent_id"].String() == h.agent || reports && strings.Contains(m.text, h.agent) {
				at = i
			}
		}
		if at >= 0 {
			links[at] = append(links[at], h)
		}
	}
	return links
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
