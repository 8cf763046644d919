package devin

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
	"token-optimizer/skills"
)

// Host is Devin's adapter for the after-hook.
type Host struct{}

// Name is Devin's program, and its word in our flags and files.
const Name = "devin"

// Name is "devin".
func (Host) Name() string { return Name }

// Read takes a payload apart.
func (Host) Read(payload gjson.Result) (host.Call, bool) {
	fields := payload.Map() // one pass over a payload that may be large
	event, tool, input, response := fields["hook_event_name"].Str, fields["tool_name"].Str, fields["tool_input"], fields["tool_response"]
	call := host.Call{TracksContext: true, Session: fields["session_id"].Str, ID: fields["tool_use_id"].Str, ToolName: tool}
	switch {
	case event == "PostCompaction", event == "SessionStart":
		call.Event = host.ContextCleared
	case tool == "apply_patch", tool == "notebook_edit": // we cannot tell what these did to which file
		call.Event = host.ContextCleared
	case tool == "run_subagent", tool == "sidekick", tool == "skill":
		call.Event = host.SubagentStarted
	case event == "PostToolUse" && isOwnTool(tool) && response.IsObject():
		call.Result = ReadResult(tool, input, response.Get("output").Str)
		call.Dir, call.Changes = input.Get("workdir").Str, readChanges(tool, input, call.Body)
		call.Overflow = response.Get("overflow_path").Str
		if call.Overflow != "" && call.Preview == "" {
			call.Preview = call.Body
		}
	default:
		return host.Call{}, false
	}
	return call, true
}

// isOwnTool tells Devin's payloads from Claude Code's, whose tools have capitals.
func isOwnTool(tool string) bool { return tool != "" && tool == strings.ToLower(tool) }

// Reply replaces the result. Builds before 3000.11.205 pass over it.
func (Host) Reply(call host.Call, view string) []byte {
	const start = `{"hookSpecificOutput":{"hookEventName":"PostToolUse","updatedToolOutput":`
	out := append(make([]byte, 0, len(start)+2*len(view)), start...)
	return append(gjson.AppendJSONString(out, call.Text(view)), "}}\n"...)
}

// ReadResult takes apart the text that one of Devin's tools returned for an input.
func ReadResult(tool string, input gjson.Result, text string) host.Result {
	r := host.Result{Body: text, Input: tool + input.Raw, ReadsOverflow: namesOverflow(input.Raw)}
	r.Path, r.Ranged = input.Get("file_path").Str, input.Get("offset").Exists() || input.Get("limit").Exists()
	r.Limit = int(input.Get("limit").Int())
	first, _, _ := strings.Cut(text, "\n")
	switch {
	case text == "": // the call failed, and its error is in another field
		r.Tool = host.Excerpt
	case tool == "exec":
		r.Input = input.Get("command").Str
		return withShellResult(r, host.Shell)
	case tool == "get_output":
		r.Shell = input.Get("shell_id").Str
		return withShellResult(r, host.Poll)
	case holdsTags(text):
	case tool == "read" && strings.HasPrefix(first, viewStart):
		if end := strings.LastIndex(text, "\n"+viewEnd); end > len(first) {
			r.Tool, r.Head, r.Body, r.Foot = host.File, first+"\n", text[len(first)+1:end+1], text[end+1:]
		}
	case tool == "glob", tool == "find_file_by_name":
		r.Tool = host.Paths
	case tool == "grep" && (strings.HasPrefix(first, "Found ") || strings.HasPrefix(first, "No matches found ")),
		(tool == "edit" || tool == "write") && succeeded(text):
		r.Tool = host.Excerpt
	}
	return r
}

// namesOverflow looks for the folder in which Devin keeps long output, as it is named on Unix or on Windows.
func namesOverflow(input string) bool {
	return strings.Contains(input, "devin-overflows-") || strings.Contains(input, "devin.exe-overflows")
}

// readChanges returns what a call did to files.
func readChanges(tool string, input gjson.Result, text string) []host.Change {
	change := host.Change{Path: input.Get("file_path").Str}
	switch {
	case tool == "write" && succeeded(text):
		change.New = input.Get("content").Str
	case tool == "edit" && succeeded(text):
		change.Old, change.New = input.Get("old_string").Str, input.Get("new_string").Str
	case tool == "read", change.Path == "":
		return nil
	}
	return []host.Change{change}
}

// succeeded reads the text that a write or an edit returned.
func succeeded(text string) bool {
	return strings.HasPrefix(text, "File created ") || strings.HasPrefix(text, "The file ")
}

func withShellResult(r host.Result, tool host.Tool) host.Result {
	f := ReadShellResult(r.Body)
	r.Shell = cmp.Or(r.Shell, f.Shell)
	if headless := f.Exited && f.Head == "" && tool == host.Shell; headless || f.Changes {
		r.Exact = f.Changes
		return r
	}
	r.Tool, r.Head, r.Body, r.Foot, r.Exited, r.Exit = tool, f.Head, f.Body, f.Foot, f.Exited, f.Exit
	if f.Truncated {
		r.Preview = f.Output()
	}
	// Where Devin shortened its own head or tail, Body is not what was asked for, and the file has more than that.
	r.Trimmed, r.ReadsOverflow = f.Trimmed, r.ReadsOverflow || f.Truncated && f.Trimmed
	return r
}

// ReplacesSince is the first build that lets a hook replace a result.
const ReplacesSince = "3000.11.205"

// Setup describes an install for Devin.
func (h Host) Setup(dirs paths.Dirs, _ func(string) string) host.Setup {
	rewrite, subagents := host.On(dirs, PreToolUse, "exec"), host.On(dirs, PreToolUse, "run_subagent", "sidekick", "skill")
	rewrite.Rival, subagents.Rival = subagents.Tool, rewrite.Tool
	return host.Setup{
		Name: h.Name(), Title: "Devin", Folds: "commands, file reads and listings", Since: ReplacesSince,
		Config: dirs.DevinConfig(),
		// PermissionRequest approves recover. The rest say when to forget what the model has
		// seen, even with repeats off, since the settings file alone turns those on.
		After: []host.Entry{
			host.On(dirs, "PostToolUse",
				"exec", "get_output", "read", "glob", "find_file_by_name", "grep", "write", "edit", "apply_patch", "notebook_edit",
				"run_subagent", "sidekick", "skill"),
			subagents,
			host.On(dirs, PermissionRequest, "exec"),
			host.On(dirs, "PostCompaction"),
			host.On(dirs, SessionStart),
		},
		// Only UserPromptSubmit shows a skill that the user types.
		Wrapper:   []host.Entry{rewrite, host.On(dirs, UserPromptSubmit)},
		Audit:     []host.Entry{host.Auditing(dirs, "SessionEnd", "session-end")},
		Challenge: []host.Entry{host.Auditing(dirs, "Stop", "challenge", Name)},
		Skill:     filepath.Join(dirs.Devin(), "skills", skills.Name, "SKILL.md"),
		Rule:      "Exec(" + host.Recover(dirs) + ")",
		Replacers: func(folders []string, tools ...string) []host.Hook {
			return host.HooksIn(hookFiles(dirs, folders), []string{"PostToolUse"}, tools...)
		},
		Sample: `{"hook_event_name":"PostToolUse","session_id":"probe","tool_name":"exec","tool_input":{"command":"%s"},
			"tool_response":{"success":true,"output":"Output from command in shell 3fa9c2:\n%s\n\nExit code: 0"}}`,
		ReplyPath: "hookSpecificOutput.updatedToolOutput",
	}
}
