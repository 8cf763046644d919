package session

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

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
