package session

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/output"
	"token-optimizer/internal/session/event"
)

// Result is a tool's answer.
type Result struct {
	Text string
	// Printed is a command's output as the terminal had it, where the record keeps that too.
	Printed string
	// Exit is the exit code from a structured field, where there is one.
	Exit *int
	// Status is the tool's own verdict. It says nothing about a command.
	Status event.Outcome
	Dir    string
	// Response is the result's other fields, as JSON, where the record has them.
	Response string

	// frame is given by another host's reader, whose Status is then to be trusted, with op where it knows that.
	frame *frame
	op    event.Op
}

// Recorder turns tool calls and their results into events. Call ids repeat, so a
// result belongs to the nearest earlier call with its id.
type Recorder struct {
	session *event.Session
	calls   map[string]pending
	// shells maps a shell id to the command still running in it.
	shells map[string]int
	// names gives Devin's names for the tools of another host.
	names map[string]string
}

type pending struct {
	tool     string
	shell    string
	events   []int
	exchange int
}

// NewRecorder returns a Recorder that appends to s.
func NewRecorder(s *event.Session) *Recorder {
	return &Recorder{session: s, calls: map[string]pending{}, shells: map[string]int{}}
}

// Call records a call. The events take their place and time from at.
func (r *Recorder) Call(at event.Event, id, tool string, args gjson.Result) {
	args = decoded(args)
	p := pending{tool: cmp.Or(r.names[tool], tool), shell: args.Get("[shell_id,shellId].0").String(), exchange: r.session.Begin(at, tool, args.Raw)}
	for _, e := range r.events(at, tool, args) {
		p.events = append(p.events, r.session.Add(e))
	}
	r.calls[id] = p
}

func (r *Recorder) events(at event.Event, tool string, args gjson.Result) []event.Event {
	at.PowerShell = tool == "powershell"
	return devinEvents(at, cmp.Or(r.names[tool], tool), args, r.session.Dir)
}

// decoded returns a call's arguments, whether stored as an object or as JSON text.
func decoded(args gjson.Result) gjson.Result {
	if args.Type == gjson.String && gjson.Valid(args.Str) {
		return gjson.Parse(args.Str)
	}
	return args
}

// devinEvents returns what a call sets out to do, with no outcome yet.
func devinEvents(at event.Event, tool string, args gjson.Result, dir string) []event.Event {
	at.Dir = dir
	switch tool {
	case "exec":
		at.Kind, at.Text = event.Run, strings.Clone(args.Get("command").String())
		at.Dir = event.Resolve(dir, args.Get("workdir").String())
		at.PowerShell = at.PowerShell || args.Get("shell_flavor").Str == "powershell"
		for name, value := range args.Get("env").Map() {
			at.Env = append(at.Env, name+"="+value.String())
		}
		if at.Text == "" {
			at.Kind, at.Text = event.Hole, "an exec call has no readable command"
		}
	case "write", "edit", "multi_edit", "notebook_edit":
		name := args.Get("[file_path,filePath,notebook_path,path].0").String()
		at.Kind, at.Text, at.Path = event.Change, tool, event.Resolve(dir, name)
		if at.Edits = event.Edits(args); tool != "write" {
			at.Op = event.Modify
		}
		if name == "" {
			at.Kind, at.Text = event.Hole, "a file tool names no readable path"
		}
	case "apply_patch":
		return patchEvents(at, args)
	case "run_subagent":
		at.Kind, at.Text = event.Delegate, strings.Clone(args.Get("[profile,subagent_type,agent_type,agent].0").String())
	case "write_to_process":
		at.Kind, at.Text = event.Hole, "input was typed into a running process"
	case "read", "grep", "glob", "find_file_by_name", "ls", "list_dir", "todo_write", "notebook_read",
		"get_output", "kill_shell", "read_subagent", "ask_user_question", "web_search", "webfetch",
		"skill", "exit_plan_mode", "request_scope", "mcp_list_tools", "mcp_list_servers", "code_search":
		return nil
	default:
		at.Kind, at.Text = event.Tool, strings.TrimSpace(tool+" "+args.Get("tool_name").String())
	}
	return []event.Event{at}
}

var patchHeader = regexp.MustCompile(`(?m)^\*\*\* (Add File|Update File|Delete File|Move to): (.+)$`)

func patchEvents(at event.Event, args gjson.Result) []event.Event {
	var events []event.Event
	at.Kind, at.Text = event.Change, "apply_patch"
	args.ForEach(func(_, value gjson.Result) bool {
		bodies := patchHeader.Split(value.String(), -1)
		for i, m := range patchHeader.FindAllStringSubmatch(value.String(), -1) {
			at.Edits = event.PatchEdits(bodies[i+1])
			at.Path, at.Op = event.Resolve(at.Dir, strings.TrimSpace(m[2])), event.Create
			switch {
			case m[1] == "Update File":
				at.Op = event.Modify
			case m[1] == "Delete File":
				at.Op = event.Delete
			case m[1] == "Move to" && len(events) > 0:
				events[len(events)-1].Op = event.Delete
			}
			events = append(events, at)
		}
		return true
	})
	if events == nil {
		at.Kind, at.Text = event.Hole, "a patch names no readable path"
		return []event.Event{at}
	}
	return events
}

// Result records the answer to a call, and reports whether the call is known.
func (r *Recorder) Result(id string, res Result) bool {
	p, ok := r.calls[id]
	if !ok {
		return false
	}
	if res.frame == nil && devin.Refused(res.Text) {
		res.Status = event.NotRun
	}
	x := &r.session.Exchanges[p.exchange]
	x.Text, x.Response, x.Failed, x.NotRun = res.Text, res.Response, res.frame != nil && res.Status == event.Failed, res.Status == event.NotRun
	if i, running := r.shells[p.shell]; running && p.tool == "get_output" && res.Status != event.NotRun {
		r.settleCommand(i, p.shell, res)
	}
	if p.tool == "kill_shell" {
		delete(r.shells, p.shell)
	}
	for _, i := range p.events {
		e := &r.session.Events[i]
		e.Settled = len(r.session.Events)
		switch {
		case res.Status == event.NotRun:
			e.Outcome = event.NotRun
		case e.Kind == event.Run:
			if res.Dir != "" {
				e.Dir = res.Dir
			}
			r.settleCommand(i, p.shell, res)
		case e.Kind == event.Change && res.frame != nil:
			e.Outcome, e.Op = res.Status, cmp.Or(e.Op, res.op)
		case e.Kind == event.Change:
			settleChange(e, res)
		default:
			e.Outcome, e.Output = res.Status, strings.Clone(res.Text)
		}
	}
	return true
}

func (r *Recorder) settleCommand(i int, shell string, res Result) {
	e := &r.session.Events[i]
	f := res.frame
	if f == nil {
		f = new(unframe(res.Text))
	}
	if output.Folded(f.output) && res.Printed != "" {
		f.output = strings.Clone(res.Printed) // our view replaced only what the model read
	}
	e.OwnStatus = f.trimmed
	e.Output, e.Cut = event.Bound(joinOutput(e.Output, f.output), e.Cut || f.cut)
	e.Settled = len(r.session.Events)
	if f.shell != "" {
		shell = f.shell
	}
	e.Shell = strings.Clone(shell)
	exit := res.Exit
	if exit == nil {
		exit = f.exit
	}
	if exit == nil {
		r.shells[shell] = i
		return
	}
	delete(r.shells, shell)
	switch {
	case *exit == 0:
		e.Outcome = event.OK
	case *exit > 0:
		e.Outcome = event.Failed
	default: // Devin or a signal stopped it: it neither passed nor failed.
		e.Cut = true
	}
}

// joinOutput adds a poll to what was read before. A poll that is not
// incremental repeats it, and must not double its counts.
func joinOutput(before, poll string) string {
	if before = strings.TrimSpace(before); before == "" || strings.Contains(poll, before) {
		return poll
	}
	return before + "\n" + poll
}

func settleChange(e *event.Event, res Result) {
	created := strings.HasPrefix(res.Text, "File created successfully")
	updated := fileUpdated.MatchString(res.Text)
	switch {
	case res.Status == event.Failed:
		e.Outcome = event.Failed
	case created || updated:
		e.Outcome = event.OK
	case toolError.MatchString(res.Text):
		e.Outcome = event.Failed
	default:
		e.Outcome = res.Status
	}
	if e.Op == event.Write && created {
		e.Op = event.Create
	} else if e.Op == event.Write && updated {
		e.Op = event.Modify
	}
}

var (
	fileUpdated = regexp.MustCompile(`^The file .+ has been updated`)
	toolError   = regexp.MustCompile(`(?i)^[^\n]*\b(error|failed|not found|denied|no such file)\b`)
	diffPrefix  = regexp.MustCompile(`(?m)^(?:-.*$|[+ ] ?)`)
)

// frame is an exec or get_output result without Devin's wording around it.
type frame struct {
	output string
	shell  string
	exit   *int
	cut    bool
	// trimmed is set where Devin applied a head or tail itself, so that exit is the producer's.
	trimmed bool
}

func unframe(text string) frame {
	read := devin.ReadFrame(text)
	f := frame{output: read.Output(), shell: read.Shell, trimmed: read.Trimmed}
	if read.Exited {
		f.exit = &read.Exit
	}
	if read.Changes {
		f.output = diffPrefix.ReplaceAllString(f.output, "")
	}
	f.cut = read.Partial()
	f.output = strings.Clone(strings.TrimSpace(f.output))
	return f
}
