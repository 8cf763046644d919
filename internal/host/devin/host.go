package devin

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/host"
)

// Host is Devin's adapter for the after-hook.
type Host struct{}

// Name is Devin's program, and its word in our flags and files.
const Name = "devin"

// Name is "devin".
func (Host) Name() string { return Name }

// Read takes a payload apart.
func (Host) Read(payload gjson.Result) (host.Call, bool) {
	var event, tool string
	var input, response gjson.Result
	call := host.Call{Traceable: true}
	for key, value := range payload.ForEach {
		switch key.Str {
		case "hook_event_name":
			event = value.Str
		case "session_id":
			call.Session = value.Str
		case "tool_use_id":
			call.ID = value.Str
		case "tool_name":
			tool = value.Str
		case "tool_input":
			input = value
		case "tool_response":
			response = value
		}
	}
	switch {
	case event == "PostCompaction", event == "SessionStart":
		call.Event = host.Forgot
	case tool == "run_subagent", tool == "sidekick", tool == "skill":
		call.Event = host.Shared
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
	r := host.Result{Body: text, Input: tool + input.Raw, Spilled: namesOverflow(input.Raw)}
	r.Path, r.Ranged = input.Get("file_path").Str, input.Get("offset").Exists() || input.Get("limit").Exists()
	r.Limit = int(input.Get("limit").Int())
	first, _, _ := strings.Cut(text, "\n")
	switch {
	case text == "": // the call failed, and its error is in another field
		r.Tool = host.Excerpt
	case tool == "exec":
		r.Input = input.Get("command").Str
		return shellResult(r, host.Shell)
	case tool == "get_output":
		r.Shell = input.Get("shell_id").Str
		return shellResult(r, host.Poll)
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
		change.Old, change.New, change.All = input.Get("old_string").Str, input.Get("new_string").Str, input.Get("replace_all").Bool()
	case tool == "read", change.Path == "":
		return nil
	}
	return []host.Change{change}
}

// succeeded reads the text that a write or an edit returned.
func succeeded(text string) bool {
	return strings.HasPrefix(text, "File created ") || strings.HasPrefix(text, "The file ")
}

func shellResult(r host.Result, tool host.Tool) host.Result {
	f := ReadFrame(r.Body)
	r.Shell = cmp.Or(r.Shell, f.Shell)
	if unframed := f.Exited && f.Head == "" && tool == host.Shell; unframed || f.Changes {
		return r
	}
	r.Tool, r.Head, r.Body, r.Foot, r.Exited, r.Exit = tool, f.Head, f.Body, f.Foot, f.Exited, f.Exit
	if f.Cut {
		r.Preview = f.Output()
	}
	// Where Devin shortened its own head or tail, Body is not what was asked for, and the file has more than that.
	r.Trimmed, r.Spilled = f.Trimmed, r.Spilled || f.Cut && f.Trimmed
	return r
}
