package session

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
)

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
			at.Kind, at.Text = event.Hole, "a shell call has no readable command"
		}
	case writes, edits:
		name := args.Get("[file_path,filePath,notebook_path,path].0").String()
		at.Kind, at.Text, at.Path = event.Change, tool, event.Resolve(at.Dir, name)
		if at.Edits = replacements(args); role == edits {
			at.Op = event.Modify
		}
		if name == "" {
			at.Kind, at.Text = event.Hole, "a file tool names no readable path"
		}
	case patches:
		return patchEvents(at, args)
	case delegates:
		at.Kind, at.Text = event.Delegate, args.Get("[profile,subagent_type,agent_type,agent].0").String()
	case sendsInput:
		at.Kind, at.Text = event.Hole, "input was typed into a running process"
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
		at.Kind, at.Text = event.Hole, "a patch names no readable path"
		return []event.Event{at}
	}
	return events
}
