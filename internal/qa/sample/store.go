package sample

import (
	"database/sql"
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver
)

const schema = `
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE sessions (id TEXT PRIMARY KEY, working_directory TEXT NOT NULL, backend_type TEXT NOT NULL,
	model TEXT NOT NULL, agent_mode TEXT NOT NULL, created_at INTEGER NOT NULL, last_activity_at INTEGER NOT NULL,
	title TEXT, main_chain_id INTEGER, hidden INTEGER NOT NULL DEFAULT 0, metadata TEXT);
CREATE TABLE message_nodes (row_id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL,
	node_id INTEGER NOT NULL, parent_node_id INTEGER, chat_message TEXT NOT NULL, created_at INTEGER NOT NULL,
	metadata TEXT, UNIQUE (session_id, node_id));
CREATE TABLE tool_call_state (session_id TEXT NOT NULL, tool_call_id TEXT NOT NULL, tool_call_json TEXT,
	tool_call_update_json TEXT, PRIMARY KEY (session_id, tool_call_id));
CREATE TABLE subagent_heads (session_id TEXT NOT NULL, agent_id TEXT NOT NULL, chain_node_id INTEGER NOT NULL,
	updated_at INTEGER NOT NULL, PRIMARY KEY (session_id, agent_id));
CREATE TABLE refinery_schema_history (version int4 PRIMARY KEY, name VARCHAR(255), applied_on VARCHAR(255), checksum VARCHAR(255));
INSERT INTO refinery_schema_history (version) VALUES (20);
CREATE TABLE app_state (key TEXT PRIMARY KEY, value TEXT);
INSERT INTO app_state VALUES ('schema_compat_version', '0');`

// Store is a store open for writing, as Devin would hold it.
type Store struct {
	*sql.DB
	clock int64
}

// Create makes an empty store at an absolute path.
func Create(path string) (*Store, error) {
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	_, err = db.Exec(schema)
	return &Store{DB: db, clock: epoch.Unix()}, err
}

// Write makes a store at path that holds the sessions, the last the most recent.
func Write(path string, sessions ...*Session) error {
	st, err := Create(path)
	if err != nil {
		return err
	}
	return errors.Join(st.Save(sessions...), st.Close())
}

// Save replaces the rows of some sessions in one transaction.
func (st *Store) Save(sessions ...*Session) error {
	_, err := st.Exec("BEGIN") // the store has one connection
	exec := func(query string, args ...any) {
		if err == nil {
			_, err = st.Exec(query, args...)
		}
	}
	for _, s := range sessions {
		st.clock++
		exec(`INSERT OR REPLACE INTO sessions VALUES (?, ?, 'windsurf', '', 'normal', ?, ?, ?, nullif(?, -1), ?, NULL)`,
			s.ID, Dir, epoch.Unix(), st.clock, s.Title, s.Tip, s.Hidden)
		exec(`DELETE FROM message_nodes WHERE session_id = ?`, s.ID)
		for id, n := range s.Nodes {
			exec(`INSERT INTO message_nodes VALUES (NULL, ?, ?, nullif(?, -1), ?, ?, ?)`, s.ID, id, n.Parent, n.Message, st.clock, n.Metadata)
		}
		for _, c := range s.States {
			exec(`INSERT OR REPLACE INTO tool_call_state VALUES (?, ?, nullif(?, ''), nullif(?, ''))`, s.ID, c.CallID, c.Call, c.Update)
		}
		for agent, tip := range s.Heads {
			exec(`INSERT OR REPLACE INTO subagent_heads VALUES (?, ?, ?, ?)`, s.ID, agent, tip, st.clock)
		}
	}
	exec("COMMIT")
	return err
}
