package session

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
)

// Result is a tool's answer, as the reader for its host understood it.
type Result struct {
	// Text is what the model read, and Response the host's other fields as JSON, where the record has them.
	Text, Response string
	// Status is the tool's own verdict. It says nothing about a command.
	Status event.Outcome
	// Op tells of a write whether the file was new, where Text does not.
	Op event.Op

	// Output is what a command printed, without the host's words around it. Truncated is set if it is not all.
	Output    string
	Truncated bool
	// Exit is nil where the command has not ended, and negative where it was stopped.
	Exit *int
	// Trimmed is set where the host applied a final head or tail itself, so that Exit is not theirs.
	Trimmed    bool
	Shell, Dir string
}

// Recorder turns the tool calls of any host, and their results, into events.
// Call IDs repeat, so a result belongs to the nearest earlier call with its ID.
type Recorder struct {
	s     *event.Session
	calls map[string]pending
	// shells maps a shell, or a background task, to the command whose end or output is still to come.
	shells map[string]int
	// tasks holds the delegations whose subagents' calls have not been found.
	tasks []pending
}

type pending struct {
	id, shell string
	role      role
	events    []int
	exchange  int
}

// NewRecorder returns a Recorder that appends to s.
func NewRecorder(s *event.Session) *Recorder {
	return &Recorder{s: s, calls: map[string]pending{}, shells: map[string]int{}}
}

// message adds a prompt or an answer, unless it is empty or a subagent's.
func (r *Recorder) message(at event.Event, kind event.Kind, text string) {
	if at.Agent == "" && strings.TrimSpace(text) != "" {
		at.Kind, at.Text = kind, text
		r.s.Add(at)
	}
}

// Call records a call. Its events take their place and time from at.
func (r *Recorder) Call(at event.Event, id, tool string, args gjson.Result) {
	args, at.Dir = decoded(args), cmp.Or(at.Dir, r.s.Dir)
	p := pending{id: id, role: roleOf(tool), shell: args.Get("[shell_id,shellId,bash_id,task_id].0").String()}
	p.exchange = r.s.Begin(at, tool, args.Raw)
	for _, e := range callEvents(at, tool, args) {
		p.events = append(p.events, r.s.Add(e))
	}
	if r.calls[id] = p; p.role == delegates {
		r.tasks = append(r.tasks, p)
	}
}

// aside records a call that is no part of the conversation.
func (r *Recorder) aside(at event.Event, tool string, args gjson.Result) {
	at.Dir = cmp.Or(at.Dir, r.s.Dir)
	r.s.Aside = append(r.s.Aside, callEvents(at, tool, decoded(args))...)
}

// follow notes that the calls of a delegation's subagent are on record, and reports whether the ID is of one.
func (r *Recorder) follow(id string) bool {
	i := slices.IndexFunc(r.tasks, func(p pending) bool { return p.id == id })
	if i >= 0 {
		r.s.Events[r.tasks[i].events[0]].Followed = true
		r.tasks = slices.Delete(r.tasks, i, i+1)
	}
	return i >= 0
}

var (
	fileCreated = regexp.MustCompile(`^(?:File created|Created file )`)
	fileUpdated = regexp.MustCompile(`^The file .*has been updated`)
)

// Result records the answer to a call. One that answers no call shows a gap in the record.
func (r *Recorder) Result(at event.Event, id string, res Result) {
	p, known := r.calls[id]
	if !known {
		at.Kind, at.Text = event.Gap, "a result answers a call that is not on record"
		r.s.Add(at)
		return
	}
	x := &r.s.Exchanges[p.exchange]
	x.Text, x.Response, x.Outcome, x.Exit = res.Text, res.Response, res.Status, res.Exit
	if p.role == polls && res.Status != event.NotRun {
		r.poll(p.shell, res)
	} else if p.role == kills {
		delete(r.shells, p.shell)
	}
	for _, i := range p.events {
		e := &r.s.Events[i]
		switch e.Settled = len(r.s.Events); {
		case res.Status == event.NotRun:
			e.Outcome = event.NotRun
		case e.Kind == event.Run:
			e.Dir, e.Shell = cmp.Or(res.Dir, e.Dir), cmp.Or(res.Shell, p.shell)
			r.shells[e.Shell] = i
			r.poll(e.Shell, res)
		case e.Kind != event.Change:
			e.Outcome, e.Output = res.Status, res.Text
		case fileCreated.MatchString(res.Text):
			e.Outcome, e.Op = cmp.Or(res.Status, event.OK), cmp.Or(e.Op, event.Create)
		case fileUpdated.MatchString(res.Text):
			e.Outcome, e.Op = cmp.Or(res.Status, event.OK), cmp.Or(e.Op, event.Modify)
		default:
			e.Outcome, e.Op = res.Status, cmp.Or(e.Op, res.Op)
		}
	}
	delete(r.shells, "") // nothing can ask after a shell that has no name
}

// poll gives a result to the command that runs in a shell.
func (r *Recorder) poll(shell string, res Result) {
	i, waiting := r.shells[shell]
	if !waiting {
		return
	}
	e := &r.s.Events[i]
	// A poll that is not incremental repeats what was read before, and must not double its counts.
	if before := strings.TrimSpace(e.Output); !strings.Contains(res.Output, before) {
		res.Output = before + "\n" + res.Output
	}
	if e.Output, e.Truncated = event.Bound(res.Output, e.Truncated || res.Truncated); res.Exit != nil && e.Output != "" {
		delete(r.shells, shell)
	}
	if e.Outcome != event.Unknown {
		return // its end was told before its output
	}
	switch e.Settled, e.OwnStatus = len(r.s.Events), res.Trimmed; {
	case res.Exit == nil:
	case *res.Exit == 0:
		e.Outcome = event.OK
	case *res.Exit > 0:
		e.Outcome = event.Failed
	default: // it neither passed nor failed
		e.Truncated = true
	}
}

// role is what a tool does, whatever a host calls it.
type role int

const (
	unknownEffects role = iota
	noEffects
	runs
	polls
	kills
	sendsInput
	writes
	edits
	patches
	delegates
)

// roleOf knows the tools of Devin, Claude Code, Copilot CLI and OpenCode. No two use one name for different jobs.
func roleOf(tool string) role {
	switch strings.ReplaceAll(strings.ToLower(tool), "_", "") {
	case "exec", "bash", "powershell":
		return runs
	case "getoutput", "bashoutput", "taskoutput", "readbash", "readpowershell":
		return polls
	case "killshell", "taskstop", "stopbash", "stoppowershell":
		return kills
	case "writetoprocess", "writebash", "writepowershell":
		return sendsInput
	case "write", "create":
		return writes
	case "edit", "multiedit", "notebookedit":
		return edits
	case "applypatch", "patch":
		return patches
	case "runsubagent", "task", "agent", "workflow":
		return delegates
	case "read", "view", "notebookread", "grep", "rg", "glob", "findfilebyname", "ls", "list", "listdir", "lsp",
		"codesearch", "websearch", "webfetch", "fetchcopilotclidocumentation", "toolsearch", "mcplisttools",
		"mcplistservers", "listbash", "listpowershell", "listagents", "readagent", "readsubagent", "skill",
		"todowrite", "todoread", "updatetodo", "taskcreate", "taskupdate", "tasklist", "taskget", "taskcomplete",
		"sql", "sessionstoresql", "reportintent", "askuserquestion", "askuser", "question", "requestscope",
		"enterplanmode", "exitplanmode", "planexit", "invalid":
		return noEffects
	}
	return unknownEffects
}

// IsShell reports whether a tool runs a command.
func IsShell(tool string) bool { return roleOf(tool) == runs }

// callEvents returns what a call sets out to do, with no outcome yet. The events take their place, time and folder from at.
func callEvents(at event.Event, tool string, args gjson.Result) []event.Event {
	switch role := roleOf(tool); role {
	case runs:
		at.Kind, at.Text, at.Dir = event.Run, args.Get("command").String(), event.Resolve(at.Dir, args.Get("workdir").String())
		at.PowerShell = strings.EqualFold(tool, "powershell") || args.Get("shell_flavor").Str == "powershell"
		for name, value := range args.Get("env").Map() {
			at.Env = append(at.Env, name+"="+value.String())
		}
		if at.Text == "" {
			at.Kind, at.Text = event.Gap, "a shell call has no readable command"
		}
	case writes, edits:
		name := args.Get("[file_path,filePath,notebook_path,path].0").String()
		at.Kind, at.Text, at.Path = event.Change, tool, event.Resolve(at.Dir, name)
		if at.Edits = replacements(args); role == edits {
			at.Op = event.Modify
		}
		if name == "" {
			at.Kind, at.Text = event.Gap, "a file tool names no readable path"
		}
	case patches:
		return patchEvents(at, args)
	case delegates:
		at.Kind, at.Text = event.Delegate, args.Get("[profile,subagent_type,agent_type,agent].0").String()
	case sendsInput:
		at.Kind, at.Text = event.Gap, "input was typed into a running process"
	case unknownEffects:
		at.Kind, at.Text = event.Tool, strings.TrimSpace(tool+" "+args.Get("tool_name").String())
	default:
		return nil
	}
	return []event.Event{at}
}

// replacements reads the text that a file tool took out and put in.
func replacements(args gjson.Result) (list []event.Edit) {
	for _, one := range append(args.Get("edits").Array(), args) {
		if text := one.Get("[new_string,newString,new_str,content,file_text].0"); text.Exists() {
			list = append(list, event.Edit{Old: one.Get("[old_string,oldString,old_str].0").Str, New: text.Str})
		}
	}
	return list
}

var (
	patchHeader  = regexp.MustCompile(`(?m)^\*\*\* (Add File|Update File|Delete File|Move to): (.+)$`)
	patchOps     = map[string]event.Op{"Add File": event.Create, "Move to": event.Create, "Update File": event.Modify, "Delete File": event.Delete}
	allButBefore = regexp.MustCompile(`(?m)^(?:[- ]|.*\n?)`)
	allButAfter  = regexp.MustCompile(`(?m)^(?:[+ ]|.*\n?)`)
)

// patchEvents finds the patch in whichever argument holds it, and returns a change for each of its files.
func patchEvents(at event.Event, args gjson.Result) (events []event.Event) {
	for _, value := range args.ForEach {
		bodies := patchHeader.Split(value.String(), -1)
		for i, m := range patchHeader.FindAllStringSubmatch(value.String(), -1) {
			if m[1] == "Move to" && events != nil {
				events[len(events)-1].Op = event.Delete
			}
			e := at
			e.Kind, e.Text, e.Path, e.Op = event.Change, "apply_patch", event.Resolve(at.Dir, strings.TrimSpace(m[2])), patchOps[m[1]]
			for hunk := range strings.SplitSeq(bodies[i+1], "\n@@") {
				e.Edits = append(e.Edits, event.Edit{Old: allButBefore.ReplaceAllString(hunk, ""), New: allButAfter.ReplaceAllString(hunk, "")})
			}
			events = append(events, e)
		}
	}
	if events == nil {
		at.Kind, at.Text = event.Gap, "a patch names no readable path"
		return []event.Event{at}
	}
	return events
}
