package session

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
)

var openCodeRefusal = regexp.MustCompile(`^The user (?:has specified a rule|rejected permission)|^The \w+ tool was called with invalid`)

// addOpenCode lists the sessions of a database. A subagent's is a part of its parent's.
func (c *Catalog) addOpenCode(ctx context.Context, db *database) error {
	rows, err := query(ctx, db, `SELECT id, title, directory, time_updated, revert FROM session
		WHERE parent_id IS NULL ORDER BY time_updated DESC`)
	for _, row := range rows {
		c.entries = append(c.entries, Entry{ID: row[0], Source: db.path, Active: parseTime(row[3]), Read: func(ctx context.Context) (*event.Session, error) {
			s := &event.Session{Surface: OpenCode, ID: row[0], Title: row[1], Dir: row[2]}
			return s, db.explain(readOpenCode(ctx, db, s, gjson.Get(row[4], "messageID").Str))
		}})
	}
	return db.explain(err)
}

// readOpenCode reads a session and its subagents. Each row is a part of a message: its text, or one call
// with its result. The user has undone the messages from reverted on.
func readOpenCode(ctx context.Context, db *database, s *event.Session, reverted string) error {
	rows, err := query(ctx, db, `
		WITH RECURSIVE family(id) AS (SELECT ? UNION SELECT s.id FROM session s JOIN family f ON s.parent_id = f.id)
		SELECT p.session_id, m.id, m.data, p.data, p.time_created FROM part p JOIN message m ON m.id = p.message_id
		WHERE p.session_id IN family ORDER BY p.time_created, p.id`, s.ID)
	rec, undone := NewRecorder(s), false
	for i, row := range rows {
		at, message, part := event.Event{Node: int64(i + 1), Time: parseTime(row[4])}, gjson.Parse(row[2]), gjson.Parse(row[3])
		if undone = undone || row[1] == reverted; row[0] != s.ID {
			at.Agent = row[0]
		}
		switch kind, id, state := part.Get("type").Str, part.Get("callID").Str, part.Get("state"); {
		case kind == "" || !gjson.Valid(row[2]) || !gjson.Valid(row[3]):
			s.AddUnreadable(at.Node, "part")
		case kind == "tool" && undone:
			rec.aside(at, part.Get("tool").Str, state.Get("input"))
		case undone:
		case kind == "tool":
			rec.Call(at, id, part.Get("tool").Str, state.Get("input"))
			child := state.Get("metadata.sessionId").Str
			if child != "" && slices.ContainsFunc(rows, func(row []string) bool { return row[0] == child }) {
				rec.follow(id)
			}
			if status := state.Get("status").Str; status == "completed" || status == "error" {
				rec.Result(at, id, openCodeResult(state))
			}
		case kind == "compaction" && at.Agent == "":
			s.Compacted()
		case kind != "text", part.Get("synthetic").Bool(), message.Get("summary").Type == gjson.True:
		case message.Get("role").Str == "user":
			rec.message(at, event.Prompt, part.Get("text").Str)
		default:
			rec.message(at, event.Say, part.Get("text").Str)
		}
	}
	return err
}

func openCodeResult(state gjson.Result) Result {
	text, meta := cmp.Or(state.Get("output").Str, state.Get("error").Str), state.Get("metadata")
	res := Result{
		Text: text, Status: event.OK, Op: map[string]event.Op{"false": event.Create, "true": event.Modify}[meta.Get("exists").Raw],
		Output: strings.TrimPrefix(text, "(no output)"), Exit: number(meta.Get("exit").Raw), Truncated: meta.Get("truncated").Bool(),
	}
	if failed := state.Get("status").Str == "error"; failed && openCodeRefusal.MatchString(text) {
		res.Status = event.NotRun
	} else if failed {
		res.Status = event.Failed
	}
	return res
}
