package session

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/output"
	"token-optimizer/internal/session/event"
)

// message is a node's message. One that cannot be read has no role.
type message struct {
	node                   int64
	id, role, text, callID string
	calls                  []call
	human, summary         bool
	time                   time.Time
	extensions             map[string]gjson.Result
}

type call struct {
	id, tool string
	args     gjson.Result
}

func (n *node) decode() message {
	if n == nil {
		return message{}
	}
	fields := gjson.Parse(n.message).Map()
	content, metadata := fields["content"], fields["metadata"].Map()
	isText := content.Type == gjson.Null || content.Type == gjson.String || content.IsArray()
	if !isText || !gjson.Valid(n.message) || !slices.Contains([]string{"system", "user", "assistant", "tool"}, fields["role"].Str) {
		return message{node: n.id}
	}
	m := message{
		node: n.id, id: fields["message_id"].String(), role: fields["role"].Str, text: textOf(content),
		callID: fields["tool_call_id"].String(), human: metadata["is_user_input"].Bool(),
		time: parseTime(metadata["created_at"].Str), extensions: metadata["extensions"].Map(),
	}
	m.summary = m.extensions["devin-rs/summary"].Exists() || n.summarizes() != noNode
	for _, c := range fields["tool_calls"].Array() {
		args := decoded(c.Get("[function.arguments,arguments].0"))
		m.calls = append(m.calls, call{c.Get("id").String(), c.Get("[function.name,name].0").Str, args})
	}
	return m
}

// outcomes reads a tool's verdict, as a message or a row of tool_call_state gives it.
var outcomes = map[string]event.Outcome{"true": event.OK, "completed": event.OK, "false": event.Failed, "failed": event.Failed}

// result returns what the fields of a tool message say of its call.
func (m message) result() Result {
	terminal, reason := m.extensions["chisel/terminal_output"], m.extensions["chisel/tool_failure"].Get("reason")
	res := Result{
		Text: cmp.Or(m.text, terminal.Get("text").Str), Status: outcomes[m.extensions["chisel/tool_result_meta"].Get("success").Raw],
		Output: terminal.Get("text").Str, Exit: number(terminal.Get("exit.exit_code").Raw), Dir: terminal.Get("cwd").Str,
	}
	// A deny rule, the user's refusal, or a cancel that came before the command started.
	if stopped := reason.Str == "Blocked" || reason.Str == "Canceled" || reason.Get("Rejected").Exists(); stopped && !terminal.Exists() {
		res.Status = event.NotRun
	}
	return res
}

var (
	toolError  = regexp.MustCompile(`(?i)^[^\n]*\b(error|failed|not found|denied|no such file)\b`)
	diffPrefix = regexp.MustCompile(`(?m)^(?:-.*$|[+ ] ?)`)
)

// devinResult completes a result from Devin's words in its text.
func (r *Recorder) devinResult(id string, res Result) Result {
	switch role := r.calls[id].role; {
	case devin.Refused(res.Text):
		res.Status = event.NotRun
	case role == runs, role == polls:
		parsed := devin.ReadShellResult(res.Text)
		shown := parsed.Output()
		if parsed.Changes {
			shown = diffPrefix.ReplaceAllString(shown, "")
		}
		// Where our view replaced what the model read, the terminal's copy is the original.
		if shown = strings.TrimSpace(shown); !output.Folded(shown) || res.Output == "" {
			res.Output = shown
		}
		if res.Shell, res.Trimmed, res.Truncated = parsed.Shell, parsed.Trimmed, parsed.Partial(); parsed.Exited {
			res.Exit = cmp.Or(res.Exit, &parsed.Exit)
		}
	case role != writes && role != edits && role != patches, res.Status == event.NotRun:
	case toolError.MatchString(res.Text) && !fileCreated.MatchString(res.Text) && !fileUpdated.MatchString(res.Text):
		res.Status = event.Failed
	}
	return res
}

// callState is a row of tool_call_state. Many calls have none, so it only adds to what the messages say.
type callState struct {
	call, update string
	// uses counts the calls with this ID. The row describes only one of them.
	uses int
}

func (st *callState) damaged() bool {
	return !gjson.Valid(cmp.Or(st.call, "{}")) || !gjson.Valid(cmp.Or(st.update, "{}"))
}

// enrich fills in what the tool message left out.
func (st *callState) enrich(res Result) Result {
	if st == nil || st.uses != 1 || st.damaged() {
		return res
	}
	meta := gjson.Get(st.update, "_meta").Map()
	exit := number(cmp.Or(meta["terminal_exit"].Get("exit_code").Raw, meta["cognition.ai/terminal_exit"].Get("exit_code").Raw))
	switch {
	case meta["cognition.ai/rejected"].Bool():
		res.Status = event.NotRun
	case meta["cognition.ai/canceled"].Bool():
		exit = new(-1)
	default:
		res.Status = cmp.Or(res.Status, outcomes[gjson.Get(st.update, "status").Str])
	}
	// The row is updated when a command ends in the background, but the agent learns of that only from a later poll.
	if !strings.Contains(res.Text, "running in background") {
		res.Exit = cmp.Or(res.Exit, exit)
	}
	// A preview of the command is a resource block, so it has no text here.
	res.Text = cmp.Or(res.Text, textOf(gjson.Get(st.update, "content.#.content")))
	return res
}
