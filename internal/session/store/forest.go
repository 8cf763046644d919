package store

import (
	"context"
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

func readForest(ctx context.Context, tx *sql.Tx, session string) (*forest, error) {
	f := &forest{nodes: map[int64]*node{}}
	const query = `SELECT node_id, parent_node_id, metadata FROM message_nodes WHERE session_id = ?`
	return f, each(ctx, tx, query, []any{session}, func(rows *sql.Rows) error {
		var n node
		var metadata sql.NullString
		if err := rows.Scan(&n.id, &n.parent, &metadata); err != nil {
			return err
		}
		n.damaged = metadata.String != "" && !gjson.Valid(metadata.String)
		if from := gjson.Get(metadata.String, "summarized_from"); from.Type == gjson.Number {
			n.summarizes = sql.NullInt64{Int64: from.Int(), Valid: true}
		}
		f.nodes[n.id] = &n
		f.newest = max(f.newest, n.id)
		return nil
	})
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
