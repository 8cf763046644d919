package session

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"token-optimizer/internal/session/event"
)

var errSchema = errors.New("not a Devin session store of a known schema")

// checkSchema gates on the columns in use. A new version alone means nothing:
// Devin has its own mark for a change that breaks readers.
func (d *database) checkSchema(ctx context.Context) error {
	for _, need := range [][]string{
		{"sessions", "id", "working_directory", "last_activity_at", "title", "main_chain_id"},
		{"message_nodes", "session_id", "node_id", "parent_node_id", "chat_message", "metadata"},
	} {
		for _, column := range need[1:] {
			if !d.has(need[0], column) {
				return fmt.Errorf("%w: it has no column %s.%s", errSchema, need[0], column)
			}
		}
	}
	if !d.has("app_state", "key", "value") {
		return nil
	}
	const mark = `SELECT value FROM app_state WHERE key = 'schema_compat_version' AND trim(value, '"') != '0'`
	return each(ctx, d, mark, nil, func(rows *sql.Rows) error {
		var version string
		err := rows.Scan(&version)
		d.warnings = append(d.warnings, "Devin marks this store as changed for its readers (schema_compat_version "+version+
			"), so calls or claims may be misread")
		return err
	})
}

func (d *database) listDevin(ctx context.Context) (all []Entry, err error) {
	if err := d.checkSchema(ctx); err != nil {
		return nil, err
	}
	hidden := "0"
	if d.has("sessions", "hidden") {
		hidden = "ifnull(hidden, 0) != 0"
	}
	query := `SELECT id, CAST(ifnull(last_activity_at, 0) AS INTEGER), ` + hidden + ` FROM sessions ORDER BY 2 DESC, 1`
	err = each(ctx, d, query, nil, func(rows *sql.Rows) error {
		e, active := Entry{Source: d.path}, int64(0)
		err := rows.Scan(&e.ID, &active, &e.hidden)
		e.Active, e.Read = unixTime(active), func(ctx context.Context) (*event.Session, error) {
			s := &event.Session{ID: e.ID, Surface: Devin}
			return s, d.read(ctx, s)
		}
		all = append(all, e)
		return err
	})
	return all, err
}

// read fills in a session, inside one transaction.
func (d *database) read(ctx context.Context, session *event.Session) error {
	tx, err := d.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return d.explain(err)
	}
	defer tx.Rollback() //nolint:errcheck // nothing was written
	session.Warnings = slices.Clone(d.warnings)
	if err = d.readRows(&sessionRows{ctx: ctx, tx: tx, id: session.ID}, session); errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("%w %q in %s", ErrNoSession, session.ID, d.path)
	}
	return d.explain(err)
}

func (d *database) readRows(rows *sessionRows, session *event.Session) (err error) {
	var title, dir sql.NullString
	var tip sql.NullInt64
	const query = `SELECT title, working_directory, main_chain_id FROM sessions WHERE id = ?`
	if err = rows.tx.QueryRowContext(rows.ctx, query, rows.id).Scan(&title, &dir, &tip); err != nil {
		return err
	}
	session.Title, session.Dir = title.String, dir.String
	r := newReader(session, rows)
	if err = rows.readForest(r.forest); err != nil {
		return err
	}
	if d.has("tool_call_state", "session_id", "tool_call_id", "tool_call_json", "tool_call_update_json") {
		if r.states, err = readStates(rows.ctx, rows.tx, rows.id); err != nil {
			return err
		}
	}
	if d.has("subagent_heads", "session_id", "agent_id", "chain_node_id") {
		if r.heads, err = rows.heads(); err != nil {
			return err
		}
	}
	const message = `SELECT chat_message FROM message_nodes WHERE session_id = ? AND node_id = ?`
	if rows.byNode, err = rows.tx.PrepareContext(rows.ctx, message); err != nil {
		return err
	}
	defer rows.byNode.Close()
	return r.read(tip)
}

// sessionRows is the messages of one session in the database.
type sessionRows struct {
	ctx    context.Context
	tx     *sql.Tx
	id     string
	byNode *sql.Stmt
}

func (s *sessionRows) each(query string, scan func(*sql.Rows) error) error {
	return each(s.ctx, s.tx, query, []any{s.id}, scan)
}

func (s *sessionRows) readForest(f *forest) error {
	return s.each(`SELECT node_id, parent_node_id, metadata FROM message_nodes WHERE session_id = ?`, func(rows *sql.Rows) error {
		var id int64
		var parent sql.NullInt64
		var metadata sql.NullString
		err := rows.Scan(&id, &parent, &metadata)
		f.add(id, parent, metadata.String)
		return err
	})
}

func (s *sessionRows) message(id int64) (string, error) {
	var raw sql.NullString
	err := s.byNode.QueryRowContext(s.ctx, s.id, id).Scan(&raw)
	return raw.String, err
}

func (s *sessionRows) eachWithCalls(visit func(id int64, message string)) error {
	const query = `SELECT node_id, chat_message FROM message_nodes
		WHERE session_id = ? AND instr(chat_message, '"arguments"') ORDER BY node_id`
	return s.each(query, func(rows *sql.Rows) error {
		var id int64
		var raw string
		if err := rows.Scan(&id, &raw); err != nil {
			return err
		}
		visit(id, raw)
		return nil
	})
}
