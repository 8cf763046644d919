package session

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
)

const openCodeName = "opencode.db"

// openCodeTools gives Devin's name for each of OpenCode's tools that has the same effects.
var openCodeTools = map[string]string{
	"bash": "exec", "multiedit": "multi_edit", "patch": "apply_patch", "task": "run_subagent", "list": "ls",
	"todowrite": "todo_write", "todoread": "read", "websearch": "web_search", "codesearch": "code_search",
	"lsp": "code_search", "question": "ask_user_question", "invalid": "read", "plan_exit": "exit_plan_mode",
}

var openCodeRefusal = regexp.MustCompile(`^The user (?:has specified a rule|rejected permission)|^The \w+ tool was called with invalid`)

// addOpenCode lists the sessions of a database. A subagent's is a part of its parent's.
func (c *Catalog) addOpenCode(ctx context.Context, db *database) error {
	const query = `SELECT id, title, directory, time_updated, ifnull(revert, '') FROM session
		WHERE parent_id IS NULL ORDER BY time_updated DESC`
	return each(ctx, db, query, nil, func(rows *sql.Rows) error {
		head, active, revert := event.Session{Surface: OpenCode}, int64(0), ""
		err := rows.Scan(&head.ID, &head.Title, &head.Dir, &active, &revert)
		c.add(Entry{ID: head.ID, Source: db.path, Active: unixTime(active), Read: func(ctx context.Context) (*event.Session, error) {
			s := head
			return &s, db.explain(readOpenCode(ctx, db, &s, gjson.Get(revert, "messageID").Str))
		}})
		return err
	})
}

// part is a piece of a message: its text, or one call with its result.
type part struct {
	session, messageID string
	message, data      gjson.Result
	time               time.Time
}

// readOpenCode reads a session and its subagents. The user has undone the messages from reverted on.
func readOpenCode(ctx context.Context, db *database, s *event.Session, reverted string) error {
	const query = `WITH RECURSIVE family(id) AS (SELECT ? UNION SELECT s.id FROM session s JOIN family f ON s.parent_id = f.id)
		SELECT p.session_id, m.id, m.data, p.data, p.time_created FROM part p JOIN message m ON m.id = p.message_id
		WHERE p.session_id IN family ORDER BY p.time_created, p.id`
	var parts []part
	onRecord := map[string]bool{}
	err := each(ctx, db, query, []any{s.ID}, func(rows *sql.Rows) error {
		p, message, data, created := part{}, "", "", int64(0)
		err := rows.Scan(&p.session, &p.messageID, &message, &data, &created)
		if gjson.Valid(message) && gjson.Valid(data) {
			p.message, p.data = gjson.Parse(message), gjson.Parse(data)
		}
		p.time, onRecord[p.session] = unixTime(created), true
		parts = append(parts, p)
		return err
	})
	undone := slices.IndexFunc(parts, func(p part) bool { return p.messageID == reverted })
	rec := NewRecorder(s)
	rec.names = openCodeTools
	for i, p := range parts {
		at := event.Event{Node: int64(i + 1), Time: p.time}
		if p.session != s.ID {
			at.Agent = p.session
		}
		kind, tool, state := p.data.Get("type").Str, p.data.Get("tool").Str, p.data.Get("state")
		switch {
		case kind == "":
			s.AddUnreadable(at.Node, fmt.Sprintf("part %d is unreadable", at.Node))
		case undone >= 0 && i >= undone:
			if kind == "tool" {
				s.Aside = append(s.Aside, rec.events(at, tool, state.Get("input"))...)
			}
		case kind == "tool":
			rec.Call(at, "", tool, state.Get("input"))
			if tool == "task" {
				s.Events[len(s.Events)-1].Followed = onRecord[state.Get("metadata.sessionId").Str]
			}
			if status := state.Get("status").Str; status == "completed" || status == "error" {
				rec.Result("", openCodeResult(state))
			}
		case kind == "compaction" && at.Agent == "":
			s.Compacted()
		case kind != "text", p.data.Get("synthetic").Bool(), p.message.Get("summary").Type == gjson.True:
		case p.message.Get("role").Str == "user":
			addText(s, at, event.Prompt, p.data.Get("text").Str)
		default:
			addText(s, at, event.Say, p.data.Get("text").Str)
		}
	}
	return err
}

func openCodeResult(state gjson.Result) Result {
	text, meta := cmp.Or(state.Get("output").Str, state.Get("error").Str), state.Get("metadata")
	res := Result{
		Text: text, Response: meta.Raw, Status: event.OK, Exit: exitCode(meta.Get("exit")),
		frame: &frame{output: strings.TrimPrefix(text, "(no output)"), cut: meta.Get("truncated").Bool()},
	}
	switch existed := meta.Get("exists").Type; {
	case state.Get("status").Str == "error" && openCodeRefusal.MatchString(text):
		res.Status = event.NotRun
	case state.Get("status").Str == "error":
		res.Status = event.Failed
	case existed == gjson.False:
		res.op = event.Create
	case existed == gjson.True:
		res.op = event.Modify
	}
	return res
}
