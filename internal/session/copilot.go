package session

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
)

// copilotName is the log in the folder of each of Copilot CLI's sessions.
const copilotName = "events.jsonl"

// copilotFoot is the last line of a command's result.
var copilotFoot = regexp.MustCompile(`(?:^|\n)<(?:[^\n<>]*?shellId: ([^\s>]+))?[^\n<>]*?(?:exit code (-?\d+))?>$`)

// readCopilot reads a log, in which the calls of subagents stand among the main agent's.
func readCopilot(s *event.Session, text string) error {
	if detect(text) != Copilot {
		return fmt.Errorf("%w: it is not a log of Copilot CLI", ErrNotSession)
	}
	s.Surface = Copilot
	rec := NewRecorder(s)
	for _, l := range parseLines(text) {
		data := l.fields["data"]
		at := event.Event{Node: l.number, Time: l.time, Agent: cmp.Or(l.fields["agentId"].Str, data.Get("parentToolCallId").Str)}
		id, content := data.Get("toolCallId").Str, data.Get("content").Str
		switch l.kind() {
		case "":
			s.AddUnreadable(l.number, "line")
		case "session.start", "session.resume", "session.context_changed":
			s.ID, s.Dir = cmp.Or(data.Get("sessionId").Str, s.ID), cmp.Or(data.Get("[context.cwd,cwd].0").Str, s.Dir)
		case "session.compaction_complete":
			if at.Agent == "" {
				s.Compacted()
			}
		case "user.message":
			if !data.Get("source").Exists() { // with one, a skill, a hook or an agent wrote it
				rec.message(at, event.Prompt, content)
			}
		case "assistant.message":
			rec.message(at, event.Say, content)
		case "tool.execution_start":
			if rec.Call(at, id, data.Get("toolName").Str, data.Get("arguments")); data.Get("toolName").Str == "task_complete" {
				rec.message(at, event.Say, data.Get("arguments.summary").Str)
			}
		case "subagent.started":
			rec.follow(id)
		case "tool.execution_complete":
			rec.Result(at, id, copilotResult(data))
		}
	}
	return nil
}

func copilotResult(data gjson.Result) Result {
	text := data.Get("[result.content,error.message].0").Str
	res := Result{Text: text, Output: text, Status: event.OK, Exit: number(data.Get("shellExecution.exitCode").Raw)}
	if code := data.Get("error.code").Str; code == "denied" || code == "rejected" {
		res.Status = event.NotRun
	} else if !data.Get("success").Bool() {
		res.Status = event.Failed
	}
	if m := copilotFoot.FindStringSubmatch(text); m != nil {
		res.Output, res.Shell, res.Exit = strings.TrimSuffix(text, m[0]), m[1], cmp.Or(res.Exit, number(m[2]))
	}
	res.Truncated = strings.HasPrefix(text, "Output too large to read at once") || strings.Contains(text, "-copilot-tool-output-")
	return res
}
