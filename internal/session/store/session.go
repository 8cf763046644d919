package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/devintool"
	"token-optimizer/internal/session/event"
)

// Session returns the live conversation of a session, with the history behind
// its compactions and the calls of its subagents.
func (s *Store) Session(ctx context.Context, id string) (*event.Session, error) {
	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, s.explain(err)
	}
	defer tx.Rollback() //nolint:errcheck // nothing was written
	r := reader{
		ctx: ctx, tx: tx, seen: map[string]bool{},
		session: &event.Session{ID: id, Surface: "devin-cli", Warnings: slices.Clone(s.warnings)},
	}
	if err := r.read(s); errors.Is(err, sql.ErrNoRows) {
		return nil, fmt.Errorf("%w %q in %s", ErrNoSession, id, s.Path)
	} else if err != nil {
		return nil, s.explain(err)
	}
	return r.session, nil
}

// reader builds the events of one session inside one transaction.
type reader struct {
	ctx     context.Context
	tx      *sql.Tx
	message *sql.Stmt
	session *event.Session
	forest  *forest
	states  map[string]*callState
	heads   []head
	// seen holds the messages and calls already taken: resumes copy them.
	seen map[string]bool
}

func (r *reader) read(s *Store) (err error) {
	var title, dir sql.NullString
	var tip sql.NullInt64
	const query = `SELECT title, working_directory, main_chain_id FROM sessions WHERE id = ?`
	if err = r.tx.QueryRowContext(r.ctx, query, r.session.ID).Scan(&title, &dir, &tip); err != nil {
		return err
	}
	r.session.Title, r.session.Dir = title.String, dir.String
	if r.forest, err = readForest(r.ctx, r.tx, r.session.ID); err != nil {
		return err
	}
	if s.has("tool_call_state", "session_id", "tool_call_id", "tool_call_json", "tool_call_update_json") {
		if r.states, err = readStates(r.ctx, r.tx, r.session.ID); err != nil {
			return err
		}
	}
	if s.has("subagent_heads", "session_id", "agent_id", "chain_node_id") {
		if err = r.readHeads(); err != nil {
			return err
		}
	}
	r.message, err = r.tx.PrepareContext(r.ctx, `SELECT chat_message FROM message_nodes WHERE session_id = ? AND node_id = ?`)
	if err != nil {
		return err
	}
	defer r.message.Close()
	if !tip.Valid && len(r.forest.nodes) == 0 {
		return nil
	}
	if !tip.Valid || r.forest.nodes[tip.Int64] == nil {
		r.session.AddUnreadable(0, "the session names no live node that exists, so its newest was taken for the end")
		tip.Int64 = r.forest.newest
	}
	if err = r.walk(tip.Int64, ""); err != nil {
		return err
	}
	return r.readAside()
}

// load returns the messages that lead to tip. One that cannot be read has no role.
func (r *reader) load(tip int64) ([]message, error) {
	var messages []message
	for _, n := range r.forest.chain(tip, r.session) {
		var raw sql.NullString
		if err := r.message.QueryRowContext(r.ctx, r.session.ID, n.id).Scan(&raw); err != nil {
			return nil, err
		}
		m, ok := decodeMessage(n.id, raw.String)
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
	rec := devintool.NewRecorder(r.session)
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

func (r *reader) addMessage(m message, at event.Event, rec *devintool.Recorder) {
	switch {
	case m.role == "":
		r.session.AddUnreadable(m.node, fmt.Sprintf("node %d is unreadable", m.node))
	case m.role == "tool":
		if !rec.Result(m.callID, r.states[m.callID].enrich(m.result())) {
			at.Kind, at.Text = event.Hole, fmt.Sprintf("node %d answers a call that is not on record", m.node)
			r.session.Add(at)
		}
	case at.Agent != "" || m.summary || m.text == "":
	case m.role == "assistant":
		at.Kind, at.Text = event.Say, strings.Clone(m.text)
		r.session.Add(at)
	case m.role == "user" && m.human:
		at.Kind, at.Text = event.Prompt, strings.Clone(m.text)
		r.session.Add(at)
	}
}

func (r *reader) addCall(c call, at event.Event, rec *devintool.Recorder, answered bool) {
	st := r.states[c.id]
	rec.Call(at, c.id, c.tool, c.args)
	if st.rewrote(c.args.Get("command").Str) {
		at.Kind = event.Hole
		at.Text = fmt.Sprintf("the command at node %d is stored in two forms, and it is not known which ran", at.Node)
		r.session.Add(at)
		r.session.Warn(at.Text)
	}
	if !answered && st != nil {
		rec.Result(c.id, st.enrich(devintool.Result{}))
	}
}

// readAside collects the calls that no live chain holds.
func (r *reader) readAside() error {
	const query = `SELECT node_id, chat_message FROM message_nodes
		WHERE session_id = ? AND instr(chat_message, '"arguments"') ORDER BY node_id`
	err := each(r.ctx, r.tx, query, []any{r.session.ID}, func(rows *sql.Rows) error {
		var id int64
		var raw string
		if err := rows.Scan(&id, &raw); err != nil {
			return err
		}
		if r.forest.nodes[id].walked || r.seen[gjson.Get(raw, "message_id").Str] {
			return nil
		}
		m, _ := decodeMessage(id, raw)
		m, _ = r.withoutCopies(m)
		for _, c := range m.calls {
			r.session.Aside = append(r.session.Aside, devintool.Events(event.Event{Node: id}, c.tool, c.args, r.session.Dir)...)
		}
		return nil
	})
	for _, id := range slices.Sorted(maps.Keys(r.states)) {
		switch st := r.states[id]; {
		case st.uses > 0:
		case st.unreadable:
			r.session.MarkIncomplete("a row of tool_call_state is unreadable")
		case st.command != "":
			r.session.Aside = append(r.session.Aside, event.Event{Kind: event.Run, Text: st.command, Dir: r.session.Dir})
		case st.path != "":
			r.session.Aside = append(r.session.Aside, event.Event{Kind: event.Change, Path: event.Resolve(r.session.Dir, st.path)})
		}
	}
	return err
}
