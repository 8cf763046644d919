package session

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
)

// noOutput matches Claude Code's word for an empty result.
var noOutput = regexp.MustCompile(`^\(\w+ completed with no output\)$`)

var (
	claudeExit    = regexp.MustCompile(`^(?:Error: )?Exit code (\d+)\n?`)
	claudeRefusal = regexp.MustCompile(`(?i)^<tool_use_error>|doesn't want to proceed|permission .*denied` +
		`|^(?:tool call )?cancell?ed|was rejected|requires? approval|was blocked|hook .*(?:blocked|error)`)
	claudeBackground = regexp.MustCompile(`(?:running in|moved to the|manually) background\w*.*?ID: ([\w-]+)`)
	taskExit         = regexp.MustCompile(`<exit_code>(-?\d+)</exit_code>|<summary>.*exit code (-?\d+)`)
	taskID           = regexp.MustCompile(`<task[-_]id>([\w-]+)<`)
	taskTags         = regexp.MustCompile(`</?(?:output|stdout|stderr)>`)
)

// claudeReader pairs Claude Code's tool calls with their results.
type claudeReader struct {
	s         *event.Session
	subagents subagentLines
	calls     map[string]claudeCall
	// tasks maps a background task to its command.
	tasks map[string]int
	// seen holds the IDs of the lines already read.
	seen map[string]bool
}

type claudeCall struct {
	// index is the call's event, or -1.
	index int
	// task is the background task that the call asks about.
	task       string
	background bool
	exchange   int
}

// claudeEvent returns what a tool_use block sets out to do, if anything.
func claudeEvent(at event.Event, block gjson.Result) (event.Event, bool) {
	input := block.Get("input")
	switch at.Text = block.Get("name").Str; at.Text {
	case "Bash", "PowerShell":
		at.Kind, at.PowerShell, at.Text = event.Run, at.Text == "PowerShell", input.Get("command").Str
	case "Write", "Edit", "MultiEdit", "NotebookEdit":
		at.Kind, at.Path = event.Change, event.Resolve(at.Dir, input.Get("[file_path,notebook_path].0").Str)
		if at.Edits = event.Edits(input); at.Text != "Write" {
			at.Op = event.Modify
		}
	case "Task", "Agent", "Workflow":
		at.Kind, at.Text = event.Delegate, input.Get("subagent_type").Str
	case "", "Read", "Grep", "Glob", "LS", "TodoWrite", "WebFetch", "WebSearch", "BashOutput", "TaskOutput",
		"KillShell", "TaskStop", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet", "AskUserQuestion",
		"EnterPlanMode", "ExitPlanMode", "Skill", "ToolSearch", "LSP":
		return at, false
	default:
		at.Kind = event.Tool
	}
	return at, true
}

func (r *claudeReader) call(at event.Event, block gjson.Result) {
	input := block.Get("input")
	c := claudeCall{index: -1, task: input.Get("[bash_id,task_id].0").Str,
		background: input.Get("run_in_background").Bool()}
	c.exchange = r.s.Begin(at, block.Get("name").Str, input.Raw)
	if e, ok := claudeEvent(at, block); ok {
		c.index = r.s.Add(e)
	}
	r.calls[block.Get("id").Str] = c
}

func (r *claudeReader) result(block, detail gjson.Result, at time.Time) {
	c, known := r.calls[block.Get("tool_use_id").Str]
	text, isError := textOf(block.Get("content")), block.Get("is_error").Bool()
	if !known {
		r.s.Add(event.Event{Kind: event.Hole, Text: "a result answers a call that is not on record"})
		return
	}
	x := &r.s.Exchanges[c.exchange]
	x.Text, x.Response, x.Failed = text, detail.Raw, isError
	x.NotRun = isError && !claudeExit.MatchString(text) && claudeRefusal.MatchString(text)
	if c.index < 0 {
		r.finishTask(c.task, text)
		return
	}
	e := &r.s.Events[c.index]
	e.Settled, e.Outcome = len(r.s.Events), event.OK
	if isError {
		e.Outcome = event.Failed
	}
	switch {
	case x.NotRun:
		e.Outcome = event.NotRun
	case e.Kind == event.Run:
		r.settleCommand(c, text, detail)
	case e.Kind == event.Change && e.Op == event.Write && strings.HasPrefix(text, "File created"):
		e.Op = event.Create
	case e.Kind == event.Change && strings.Contains(text, "has been updated"):
		e.Op = event.Modify
	case e.Kind == event.Delegate:
		r.follow(c.index, text, detail, at)
	default:
		e.Output = text
	}
}

func (r *claudeReader) settleCommand(c claudeCall, text string, detail gjson.Result) {
	e := &r.s.Events[c.index]
	task := detail.Get("backgroundTaskId").Str
	if m := claudeBackground.FindStringSubmatch(text); m != nil {
		task = cmp.Or(task, m[1])
	}
	switch {
	case task != "" || c.background:
		e.Outcome, r.tasks[task] = event.Unknown, c.index
		return
	case detail.Get("interrupted").Bool(), detail.Get("returnCodeInterpretation").Exists(),
		e.Outcome == event.Failed && !claudeExit.MatchString(text):
		e.Outcome = event.Unknown // stopped, or a non-zero status that was not called an error
	}
	cut := strings.Contains(text, "<persisted-output>") || strings.Contains(text, " truncated] ...")
	if noOutput.MatchString(text) {
		text = ""
	}
	e.Output, e.Cut = event.Bound(claudeExit.ReplaceAllString(text, ""), cut)
}

func (r *claudeReader) notification(text string) {
	if m := taskID.FindStringSubmatch(text); m != nil {
		r.finishTask(m[1], text)
	}
}

func (r *claudeReader) finishTask(task, text string) {
	i, running := r.tasks[task]
	m := taskExit.FindStringSubmatch(text)
	if !running || task == "" || m == nil {
		return
	}
	e := &r.s.Events[i]
	if e.Outcome == event.Unknown {
		e.Settled = len(r.s.Events)
	}
	if e.Outcome = event.Failed; m[1]+m[2] == "0" {
		e.Outcome = event.OK
	}
	if taskTags.MatchString(text) {
		e.Output, e.Cut = event.Bound(taskTags.ReplaceAllString(text, "\n"), false)
	}
}
