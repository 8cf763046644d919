package session

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
)

// message is a decoded chat_message.
type message struct {
	node       int64
	id         string
	role       string
	text       string
	callID     string
	calls      []call
	human      bool
	summary    bool
	time       time.Time
	extensions map[string]gjson.Result
}

type call struct {
	id, tool string
	args     gjson.Result
}

// decodeMessage returns false for anything but a message of a known role.
func decodeMessage(node int64, raw string) (message, bool) {
	m := message{node: node}
	if !gjson.Valid(raw) {
		return m, false
	}
	fields := gjson.Parse(raw).Map()
	m.id, m.role, m.callID = fields["message_id"].String(), fields["role"].String(), fields["tool_call_id"].String()
	content := fields["content"]
	m.text = content.Str
	if content.IsArray() {
		var parts []string
		for _, part := range content.Array() {
			parts = append(parts, cmp.Or(part.Str, part.Get("text").Str))
		}
		m.text = strings.Join(parts, "\n")
	}
	for _, c := range fields["tool_calls"].Array() {
		if inner := c.Get("function"); inner.IsObject() {
			m.calls = append(m.calls, call{c.Get("id").String(), inner.Get("name").Str,
				decoded(inner.Get("arguments"))})
		} else {
			m.calls = append(m.calls, call{c.Get("id").String(), c.Get("name").Str,
				decoded(c.Get("arguments"))})
		}
	}
	metadata := fields["metadata"].Map()
	m.human = metadata["is_user_input"].Bool()
	m.time, _ = time.Parse(time.RFC3339Nano, metadata["created_at"].Str) // zero if absent: order comes from the chain
	m.extensions = metadata["extensions"].Map()
	_, m.summary = m.extensions["devin-rs/summary"]
	isText := content.Type == gjson.Null || content.Type == gjson.String || content.IsArray()
	return m, isText && slices.Contains([]string{"system", "user", "assistant", "tool"}, m.role)
}

// result returns what a tool message says of its call.
func (m message) result() Result {
	terminal := m.extensions["chisel/terminal_output"]
	res := Result{
		Text:    cmp.Or(m.text, terminal.Get("text").Str),
		Printed: terminal.Get("text").Str,
		Exit:    exitCode(terminal.Get("exit.exit_code")),
		Dir:     strings.Clone(terminal.Get("cwd").Str),
	}
	switch m.extensions["chisel/tool_result_meta"].Get("success").Type {
	case gjson.True:
		res.Status = event.OK
	case gjson.False:
		res.Status = event.Failed
	}
	// A deny rule, the user's refusal, or a cancel that came before the command started.
	reason := m.extensions["chisel/tool_failure"].Get("reason")
	stopped := reason.Str == "Blocked" || reason.Str == "Canceled" || reason.Get("Rejected").Exists()
	if stopped && !terminal.Exists() {
		res.Status = event.NotRun
	}
	return res
}

func exitCode(v gjson.Result) *int {
	if v.Type != gjson.Number {
		return nil
	}
	return new(int(v.Int()))
}
