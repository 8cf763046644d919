package session

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"token-optimizer/internal/session/event"
)

var errSchema = errors.New("not a Devin session store of a known schema")

// listDevin gates on the columns in use. A new version alone means nothing:
// Devin has its own mark for a change that breaks readers.
func (d *database) listDevin(ctx context.Context) (all []Entry, err error) {
	if missing := cmp.Or(d.lacks("sessions", "id", "working_directory", "last_activity_at", "title", "main_chain_id"),
		d.lacks("message_nodes", "session_id", "node_id", "parent_node_id", "chat_message", "metadata")); missing != "" {
		return nil, fmt.Errorf("%w: it has no column %s", errSchema, missing)
	}
	var marks [][]string
	if d.lacks("app_state", "key", "value") == "" {
		marks, err = query(ctx, d, `SELECT value FROM app_state WHERE key = 'schema_compat_version' AND trim(value, '"') != '0'`)
	}
	hidden := "ifnull(hidden, 0) != 0"
	if d.lacks("sessions", "hidden") != "" {
		hidden = "0"
	}
	rows, unlisted := query(ctx, d, `SELECT id, last_activity_at, `+hidden+` FROM sessions ORDER BY 2 DESC, 1`)
	for _, row := range rows {
		read := func(ctx context.Context) (*event.Session, error) {
			s := &event.Session{ID: row[0], Surface: Devin}
			for _, version := range slices.Concat(marks...) {
				s.Warn("Devin marks this store as changed (schema_compat_version " + version + "), so calls or claims may be misread")
			}
			return s, d.explain(d.readDevin(ctx, s))
		}
		all = append(all, Entry{ID: row[0], Source: d.path, Active: parseTime(row[1]), hidden: row[2] == "1", Read: read})
	}
	return all, cmp.Or(err, unlisted)
}

// readDevin fills in a session. It reads inside one transaction, and so never sees half of a save.
func (d *database) readDevin(ctx context.Context, s *event.Session) error {
	tx, err := d.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // nothing was written
	rows := func(text string) (found [][]string) {
		if err == nil {
			found, err = query(ctx, tx, text, s.ID)
		}
		return found
	}
	r, head := newDevinReader(s), rows(`SELECT title, working_directory, main_chain_id FROM sessions WHERE id = ?`)
	for _, row := range rows(`SELECT node_id, parent_node_id, metadata, chat_message FROM message_nodes WHERE session_id = ?`) {
		r.add(row[0], row[1], row[2], row[3])
	}
	if d.lacks("tool_call_state", "session_id", "tool_call_id", "tool_call_json", "tool_call_update_json") == "" {
		for _, row := range rows(`SELECT tool_call_id, tool_call_json, tool_call_update_json FROM tool_call_state WHERE session_id = ?`) {
			r.states[row[0]] = &callState{call: row[1], update: row[2]}
		}
	}
	if d.lacks("subagent_heads", "session_id", "agent_id", "chain_node_id") == "" {
		for _, row := range rows(`SELECT agent_id, chain_node_id FROM subagent_heads WHERE session_id = ? ORDER BY 2`) {
			r.subagents = append(r.subagents, subagent{cmp.Or(row[0], "subagent"), nodeID(row[1])})
		}
	}
	if err != nil || head == nil {
		return cmp.Or(err, fmt.Errorf("%w %q", ErrNoSession, s.ID))
	}
	s.Title, s.Dir = head[0][0], head[0][1]
	r.read(nodeID(head[0][2]))
	return nil
}
