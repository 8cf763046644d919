package savings

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/host"
	"token-optimizer/internal/host/hosts"
	"token-optimizer/internal/optimizer/deliver"
	"token-optimizer/internal/session"
	"token-optimizer/internal/session/event"
	"token-optimizer/internal/shell/command"
	"token-optimizer/internal/wordlist"
)

// payload is what the host would have given its hook.
type payload struct {
	Event    string          `json:"hook_event_name"`
	Session  string          `json:"session_id"`
	Prompt   string          `json:"prompt_id"`
	Agent    string          `json:"agent_id,omitempty"`
	Tool     string          `json:"tool_name"`
	Input    json.RawMessage `json:"tool_input"`
	Response json.RawMessage `json:"tool_response"`
}

// hookCall returns an exchange as the host's own adapter reads it, or false if no hook would get it.
func hookCall(s *event.Session, x event.Exchange) (host.Call, bool) {
	p := payload{
		Event: "PostToolUse", Session: s.ID, Prompt: strconv.Itoa(x.Prompts), Tool: x.Tool,
		Input: json.RawMessage(cmp.Or(x.Input, "{}")), Response: object("output", x.Text),
	}
	if s.Surface == session.Claude {
		p.Agent, p.Response = x.Agent, claudeResponse(x)
		if x.Failed {
			p.Event = "PostToolUseFailure"
		}
	}
	text, err := json.Marshal(p)
	if err != nil || len(text) > host.MaxPayload {
		return host.Call{}, false
	}
	for _, adapter := range hosts.All() {
		if call, ok := adapter.Read(gjson.ParseBytes(text)); ok {
			return call, true
		}
	}
	return host.Call{}, false
}

// claudeResponse returns the record's copy of the result, or makes one from the text:
// where a log has left it out, and where the model read our view.
func claudeResponse(x event.Exchange) json.RawMessage {
	recorded := gjson.Parse(x.Response)
	usable := recorded.IsObject() && (x.Tool != "Bash" || recorded.Get("stdout").Exists())
	if usable && !deliver.StartsWithHeader(x.Text) {
		return json.RawMessage(x.Response)
	}
	return object("stdout", x.Text)
}

func object(key, text string) json.RawMessage {
	return append(gjson.AppendJSONString([]byte(`{"`+key+`":`), text), '}')
}

// subject returns what a call was about: its command, its file or its pattern.
func subject(x event.Exchange) string {
	return gjson.Get(x.Input, "[command,file_path,pattern,url,query,description,shell_id].0").String()
}

// programOf names the program whose output a shell call returned, or returns "" for another tool.
func programOf(x event.Exchange, call host.Call) string {
	switch {
	case call.Tool == host.Poll:
		return "(in the background)"
	case x.Tool != "exec" && x.Tool != "Bash":
		return ""
	}
	for _, c := range command.Read(subject(x)).Calls {
		if _, how := c.Launched(); how != command.NoLaunch || wordlist.Has("echo printf cd", c.Program) {
			continue
		}
		if wordlist.Has("git gh go cargo npm pnpm yarn bun docker kubectl", c.Program) {
			return strings.TrimSpace(c.Program + " " + c.Subcommand())
		}
		return c.Program
	}
	return "(other)"
}
