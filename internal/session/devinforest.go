package session

import (
	"database/sql"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
)

// node is a row of message_nodes without its message.
type node struct {
	id     int64
	parent sql.NullInt64
	// summarizes is the tip of the history that a compaction replaced.
	summarizes sql.NullInt64
	// damaged is set where the row's metadata, which may hold that link, is unreadable.
	damaged bool
	walked  bool
}

// forest is the shape of one session: many trees, most of them copies and
// abandoned branches.
type forest struct {
	nodes  map[int64]*node
	newest int64
}

func (f *forest) add(id int64, parent sql.NullInt64, metadata string) {
	f.nodes[id] = &node{
		id: id, parent: parent, summarizes: nullInt(gjson.Get(metadata, "summarized_from")),
		damaged: metadata != "" && !gjson.Valid(metadata),
	}
	f.newest = max(f.newest, id)
}

// chain returns the nodes that lead to tip, oldest first, with the history
// behind each compaction put back in front. No node is returned twice.
func (f *forest) chain(tip int64, s *event.Session) []*node {
	var own []*node
	for next := (sql.NullInt64{Int64: tip, Valid: true}); next.Valid; {
		n := f.nodes[next.Int64]
		if n == nil {
			s.MarkIncomplete(fmt.Sprintf("node %d is missing, and with it the history before it", next.Int64))
			break
		}
		if n.walked {
			if slices.Contains(own, n) {
				s.MarkIncomplete(fmt.Sprintf("the chain loops at node %d, so its start is unknown", n.id))
			}
			break
		}
		if n.damaged {
			s.MarkIncomplete(fmt.Sprintf("the metadata of node %d is unreadable", n.id))
		}
		n.walked = true
		own = append(own, n)
		next = n.parent
	}
	slices.Reverse(own)
	var history []*node
	for _, n := range own {
		if n.summarizes.Valid {
			history = append(history, f.chain(n.summarizes.Int64, s)...)
		}
	}
	return append(history, own...)
}
