package session

import (
	"context"
	"database/sql"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
)

// callState is a row of tool_call_state. Many calls have none, so it only
// adds to what the messages say.
type callState struct {
	command    string
	path       string
	exit       *int
	status     event.Outcome
	text       string
	unreadable bool
	// uses counts the calls with this id. The row describes only one of them.
	uses int
}

func readStates(ctx context.Context, tx *sql.Tx, session string) (map[string]*callState, error) {
	states := map[string]*callState{}
	const query = `SELECT tool_call_id, tool_call_json, tool_call_update_json FROM tool_call_state WHERE session_id = ?`
	return states, each(ctx, tx, query, []any{session}, func(rows *sql.Rows) error {
		var id string
		var call, update sql.NullString
		err := rows.Scan(&id, &call, &update)
		states[id] = decodeState(call.String, update.String)
		return err
	})
}

func decodeState(call, update string) *callState {
	st := &callState{}
	damaged := func(text string) bool { return text != "" && !gjson.Valid(text) }
	if damaged(call) || damaged(update) {
		st.unreadable = true
		return st
	}
	st.command = strings.Clone(gjson.Get(call, "rawInput.command").Str)
	if gjson.Get(call, "kind").Str == "edit" {
		st.path = strings.Clone(gjson.Get(call, "rawInput.file_path").Str)
	}
	meta := gjson.Get(update, "_meta").Map()
	if st.exit = exitCode(meta["terminal_exit"].Get("exit_code")); st.exit == nil {
		st.exit = exitCode(meta["cognition.ai/terminal_exit"].Get("exit_code"))
	}
	// A preview of the command is a resource block, so it has no text here.
	for _, text := range gjson.Get(update, "content.#.content.text").Array() {
		st.text += text.Str + "\n"
	}
	switch status := gjson.Get(update, "status").Str; {
	case meta["cognition.ai/rejected"].Bool():
		st.status = event.NotRun
	case meta["cognition.ai/canceled"].Bool():
		st.exit = new(-1)
	case status == "completed":
		st.status = event.OK
	case status == "failed":
		st.status = event.Failed
	}
	return st
}

func (st *callState) describesOne() bool { return st != nil && st.uses == 1 }

// enrich fills in what the tool message left out.
func (st *callState) enrich(res Result) Result {
	if !st.describesOne() {
		return res
	}
	// The row is updated when a backgrounded command ends, but the agent
	// learns of that only from a later poll.
	if res.Exit == nil && !strings.Contains(res.Text, "running in background") {
		res.Exit = st.exit
	}
	if res.Status == event.Unknown || st.status == event.NotRun {
		res.Status = st.status
	}
	if res.Text == "" {
		res.Text = st.text
	}
	return res
}

// rewrote reports whether the row names another command than the message
// does. A launcher put in front, as by our own hook, is the same command.
func (st *callState) rewrote(command string) bool {
	if !st.describesOne() || st.command == "" || command == "" {
		return false
	}
	a, b := strings.TrimSpace(st.command), strings.TrimSpace(command)
	launched := strings.HasSuffix(a, " -- "+b) || strings.HasSuffix(b, " -- "+a) || a == "rtk "+b
	return a != b && !launched
}
