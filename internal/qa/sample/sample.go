// Package sample writes made-up sessions into a store like Devin's.
// The demo, the tests and the benchmark use it.
package sample

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	_ "modernc.org/sqlite" // the driver
)

// Dir is the working directory of every made-up session.
const Dir = "/srv/app"

var epoch = time.Date(2026, 10, 1, 9, 0, 0, 0, time.UTC)

// Object is a JSON object of a shape that only Devin defines.
type Object = map[string]any

// Node is a row of message_nodes. Its id is its index.
type Node struct {
	// Parent is -1 for a root.
	Parent   int
	Message  string
	Metadata string
}

// State is a row of tool_call_state.
type State struct{ CallID, Call, Update string }

// Session is a session under construction. Each method adds to its live chain.
type Session struct {
	ID, Title string
	Hidden    bool
	Nodes     []Node
	States    []State
	// Heads maps a subagent to its tip.
	Heads map[string]int
	// Tip is the last node of the live chain, or -1.
	Tip int
}

// New returns an empty session.
func New(id, title string) *Session {
	return &Session{ID: id, Title: title, Tip: -1, Heads: map[string]int{}}
}

// JSON encodes an Object of plain values, which cannot fail.
func JSON(o Object) string {
	b, _ := json.Marshal(o)
	return string(b)
}

// Raw adds a node with any text for its message.
func (s *Session) Raw(message string) *Session {
	s.Nodes = append(s.Nodes, Node{Parent: s.Tip, Message: message, Metadata: "null"})
	s.Tip = len(s.Nodes) - 1
	return s
}

func (s *Session) add(message, extensions Object) *Session {
	n := len(s.Nodes)
	message["message_id"] = fmt.Sprint("m", n)
	message["metadata"] = Object{
		"is_user_input": message["role"] == "user",
		"created_at":    epoch.Add(time.Duration(n) * time.Second).Format(time.RFC3339Nano),
		"extensions":    extensions,
	}
	return s.Raw(JSON(message))
}

// Prompt adds a person's message.
func (s *Session) Prompt(text string) *Session {
	return s.add(Object{"role": "user", "content": text}, nil)
}

// Say adds the agent's message.
func (s *Session) Say(text string) *Session {
	return s.add(Object{"role": "assistant", "content": text}, nil)
}

// System adds a system message.
func (s *Session) System(text string) *Session {
	return s.add(Object{"role": "system", "content": text}, nil)
}

// Call adds a tool call and returns its id.
func (s *Session) Call(tool string, args Object) string {
	id := fmt.Sprintf("%s:%d#9f", tool, len(s.Nodes))
	calls := []Object{{"id": id, "name": tool, "index": 0, "kind": "function", "arguments": args}}
	s.add(Object{"role": "assistant", "content": "", "tool_calls": calls}, nil)
	return id
}

// Answer adds a tool's result. As in real stores, it reports success whatever the exit code.
func (s *Session) Answer(id, text string, extensions Object) *Session {
	all := Object{"chisel/tool_result_meta": Object{"success": true}}
	maps.Copy(all, extensions)
	return s.add(Object{"role": "tool", "tool_call_id": id, "content": text}, all)
}

// Tool adds a call with its result.
func (s *Session) Tool(tool string, args Object, result string) *Session {
	return s.Answer(s.Call(tool, args), result, nil)
}

// Exec adds a finished command.
func (s *Session) Exec(command string, exit int, output string) *Session {
	terminal := Object{"text": output, "cwd": Dir, "exit": Object{"terminal_id": "4be1c0", "exit_code": exit}}
	text := fmt.Sprintf("Output from command in shell 4be1c0:\n%s\n\nExit code: %d", output, exit)
	return s.Answer(s.Call("exec", Object{"command": command}), text, Object{"chisel/terminal_output": terminal})
}

// Edit adds a change to an existing file under Dir.
func (s *Session) Edit(name string) *Session {
	args := Object{"file_path": Dir + "/" + name, "old_string": "a", "new_string": "b"}
	return s.Tool("edit", args, "The file "+Dir+"/"+name+" has been updated.")
}

// Create adds a new file under Dir.
func (s *Session) Create(name, content string) *Session {
	args := Object{"file_path": Dir + "/" + name, "content": content}
	return s.Tool("write", args, "File created successfully at: "+Dir+"/"+name)
}

// Read adds a look at a file under Dir.
func (s *Session) Read(name, content string) *Session {
	return s.Tool("read", Object{"file_path": Dir + "/" + name},
		"<file-view path=\""+name+"\">\n1|"+content+"\n</file-view>")
}

// Compact starts a new root that summarizes the chain so far.
func (s *Session) Compact(summary string) *Session {
	from := JSON(Object{"summarized_from": s.Tip})
	s.Tip = -1
	s.System("You are Devin.").Say(summary)
	s.Nodes[s.Tip].Metadata = from
	s.add(Object{"role": "system", "content": summary}, Object{"devin-rs/summary": Object{}})
	s.Nodes[s.Tip].Metadata = from
	return s
}

// Abandon adds what work does on a branch that is then reverted.
func (s *Session) Abandon(work func(*Session)) *Session {
	tip := s.Tip
	work(s)
	s.Tip = tip
	return s
}

// Tree adds what work does as a tree of its own, and returns its tip.
func (s *Session) Tree(work func(*Session)) int {
	s.Abandon(func(s *Session) {
		s.Tip = -1
		work(s)
	})
	return len(s.Nodes) - 1
}

// Subagent adds a run_subagent call whose subagent does work.
func (s *Session) Subagent(work func(*Session)) *Session {
	id := s.Call("run_subagent", Object{"task": "Help with this.", "profile": "subagent_general"})
	tip := s.Tree(work)
	return s.Answer(id, "The subagent finished.", Object{"subagent/agent_id": fmt.Sprint("agent-", tip),
		"subagent/chain_node_id": tip})
}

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
