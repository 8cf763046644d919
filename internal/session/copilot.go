package session

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
)

// copilotName is the log in the folder of each of Copilot CLI's sessions.
const copilotName = "events.jsonl"

// copilotTools gives Devin's name for each of Copilot CLI's tools that has the same effects.
var copilotTools = map[string]string{
	"bash": "exec", "powershell": "exec", "read_bash": "get_output", "read_powershell": "get_output",
	"write_bash": "write_to_process", "write_powershell": "write_to_process", "stop_bash": "kill_shell",
	"stop_powershell": "kill_shell", "create": "write", "task": "run_subagent", "view": "read", "rg": "grep",
	"list_bash": "ls", "list_powershell": "ls", "list_agents": "ls", "read_agent": "read_subagent",
	"sql": "todo_write", "session_store_sql": "read", "update_todo": "todo_write", "report_intent": "todo_write",
	"task_complete": "todo_write", "ask_user": "ask_user_question", "web_fetch": "webfetch",
	"fetch_copilot_cli_documentation": "webfetch",
}

// copilotFoot is the last line of a command's result.
var copilotFoot = regexp.MustCompile(`(?:^|\n)<(?:[^\n<>]*?shellId: ([^\s>]+))?[^\n<>]*?(?:exit code (-?\d+))?>$`)

// readCopilot reads a log, in which the calls of subagents stand among the main agent's.
func readCopilot(s *event.Session, text string) error {
	if detect(text) != Copilot {
		return fmt.Errorf("%w: it is not a log of Copilot CLI", ErrNotSession)
	}
	s.Surface = Copilot
	rec, tasks := NewRecorder(s), map[string]int{}
	rec.names = copilotTools
	for _, l := range parseLines(text) {
		data := l.fields["data"]
		at := event.Event{Node: l.number, Time: l.time, Agent: cmp.Or(l.fields["agentId"].Str, data.Get("parentToolCallId").Str)}
		id, content := data.Get("toolCallId").Str, data.Get("content").Str
		switch l.fields["type"].Str {
		case "":
			s.AddUnreadable(l.number, fmt.Sprintf("line %d is unreadable", l.number))
		case "session.start", "session.resume", "session.context_changed":
			s.ID, s.Dir = cmp.Or(data.Get("sessionId").Str, s.ID), cmp.Or(data.Get("[context.cwd,cwd].0").Str, s.Dir)
		case "session.compaction_complete":
			if at.Agent == "" {
				s.Compacted()
			}
		case "user.message":
			if !data.Get("source").Exists() { // with one, a skill, a hook or an agent wrote it
				addText(s, at, event.Prompt, content)
			}
		case "assistant.message":
			addText(s, at, event.Say, content)
		case "tool.execution_start":
			tool := data.Get("toolName").Str
			if tool == "task" {
				tasks[id] = len(s.Events)
			} else if tool == "task_complete" {
				addText(s, at, event.Say, data.Get("arguments.summary").Str)
			}
			rec.Call(at, id, tool, data.Get("arguments"))
		case "subagent.started":
			if i, ok := tasks[id]; ok {
				s.Events[i].Followed = true
			}
		case "tool.execution_complete":
			if !rec.Result(id, copilotResult(data)) {
				s.Add(event.Event{Kind: event.Hole, Node: l.number, Text: "a result answers a call that is not on record"})
			}
		}
	}
	return nil
}

func copilotResult(data gjson.Result) Result {
	text := data.Get("[result.content,error.message].0").Str
	res := Result{Text: text, Status: event.OK, Exit: exitCode(data.Get("shellExecution.exitCode")), frame: &frame{output: text}}
	switch code := data.Get("error.code").Str; {
	case code == "denied", code == "rejected":
		res.Status = event.NotRun
	case !data.Get("success").Bool():
		res.Status = event.Failed
	case strings.HasPrefix(text, "Created file "):
		res.op = event.Create
	}
	if m := copilotFoot.FindStringSubmatch(text); m != nil {
		res.frame.output, res.frame.shell = strings.TrimSuffix(text, m[0]), m[1]
		if code, err := strconv.Atoi(m[2]); err == nil {
			res.frame.exit = &code
		}
	}
	res.frame.cut = strings.HasPrefix(text, "Output too large to read at once") || strings.Contains(text, "-copilot-tool-output-")
	return res
}

// addText adds a message, unless it is empty or a subagent's.
func addText(s *event.Session, at event.Event, kind event.Kind, text string) {
	if at.Agent == "" && strings.TrimSpace(text) != "" {
		at.Kind, at.Text = kind, text
		s.Add(at)
	}
}
