package hosts

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
)

const (
	// previewSize is the most that the model gets of a result that was saved to a file.
	previewSize = 2_000
	// searchLimit is the size past which a Grep result is saved so, after the hook.
	// A view that came in under it would cost more than the preview.
	searchLimit = 20_000
	// searchFrame is room for the count and the notes that Claude Code puts round a search.
	searchFrame = 200
	// savedFolder holds the saved results.
	savedFolder = "/tool-results/"
)

// Claude is Claude Code's adapter.
type Claude struct{}

// Name is "claude".
func (Claude) Name() string { return "claude" }

// Read takes a payload apart.
func (Claude) Read(payload gjson.Result) (host.Call, bool) {
	tool := payload.Get("tool_name").Str
	if tool != "Bash" && tool != "Grep" && tool != "Glob" {
		return host.Call{}, false
	}
	input, response := payload.Get("tool_input"), payload.Get("tool_response")
	call := host.Call{Session: payload.Get("session_id").Str, Response: response}
	if tool == "Bash" {
		call.Result = claudeShell(input, response)
	} else {
		call.Result = searchResult(input, response)
	}
	call.Spilled = strings.Contains(input.Raw, savedFolder)
	return call, payload.Get("hook_event_name").Str == "PostToolUse" && response.IsObject()
}

// claudeShell leaves stderr alone: both streams arrive in stdout, and stderr has Claude Code's own notes.
func claudeShell(input, response gjson.Result) host.Result {
	r := host.Result{Input: input.Get("command").Str, Body: response.Get("stdout").Str}
	if !response.Get("isImage").Bool() {
		r.Tool = host.Shell
	}
	r.Exited = !response.Get("interrupted").Bool() && !response.Get("backgroundTaskId").Exists()
	if response.Get("returnCodeInterpretation").Exists() {
		r.Exit = 1 // of a grep or a diff, which it takes for a success
	}
	if r.Overflow = response.Get("persistedOutputPath").Str; r.Overflow != "" {
		r.Body = preview(r.Body)
		// The notice that a view replaces names the file, which the model can read with no approval.
		r.Preview, r.Foot = r.Body, "\nFull output saved to: "+r.Overflow
	}
	return r
}

// preview ends with a whole line where it can.
func preview(output string) string {
	head := output[:min(len(output), previewSize)]
	if end := strings.LastIndexByte(head, '\n'); end > previewSize/2 {
		return head[:end]
	}
	return strings.ToValidUTF8(head, "")
}

func searchResult(input, response gjson.Result) host.Result {
	r := host.Result{Input: input.Raw}
	switch response.Get("mode").Str {
	case "content":
		r.Tool, r.Body = host.Matches, response.Get("content").Str
	case "files_with_matches", "":
		var paths []string
		for _, path := range response.Get("filenames").Array() {
			paths = append(paths, path.Str)
		}
		r.Tool, r.Body = host.Paths, strings.Join(paths, "\n")
	}
	if len(r.Body)+searchFrame > searchLimit {
		r.Body = preview(r.Body)
		r.Preview = r.Body
	}
	return r
}

// Reply gives the tool's own object back with one field changed. Any other shape is dropped in silence.
func (Claude) Reply(call host.Call, view string) []byte {
	text := string(gjson.AppendJSONString(nil, call.Text(view)))
	field := "stdout"
	switch call.Tool {
	case host.Matches:
		field = "content"
	case host.Paths:
		field, text = "filenames", "["+text+"]"
	}
	members := []string{`"` + field + `":` + text}
	for key, value := range call.Response.ForEach {
		// With the saved file's path, the view would be shown as a preview of that file.
		if key.Str != field && !strings.HasPrefix(key.Str, "persistedOutput") {
			members = append(members, key.Raw+":"+value.Raw)
		}
	}
	const start = `{"hookSpecificOutput":{"hookEventName":"PostToolUse","updatedToolOutput":{`
	return []byte(start + strings.Join(members, ",") + "}}}\n")
}

// Setup describes an install for Claude Code.
func (h Claude) Setup(dirs paths.Dirs, getenv func(string) string) host.Setup {
	folder := cmp.Or(getenv("CLAUDE_CONFIG_DIR"), filepath.Join(dirs.Home, ".claude"))
	return host.Setup{
		Name: h.Name(), Title: "Claude Code", Folds: "commands that succeed, searches and listings", Since: "2.1.121",
		Config: filepath.Join(folder, "settings.json"), Strict: true, Switch: "disableAllHooks",
		// Devin runs this file's hooks too, and has an entry of its own.
		After: []host.Entry{host.On(dirs, "PostToolUse", "Bash", "Grep", "Glob").Only(h.Name())},
		Rule:  "Bash(" + host.Recover(dirs) + " *)",
		Sample: `{"hook_event_name":"PostToolUse","session_id":"probe","transcript_path":"probe.jsonl","tool_name":"Bash",
			"tool_input":{"command":"%s"},"tool_response":{"stdout":"%s","stderr":"","interrupted":false}}`,
		ReplyPath: "hookSpecificOutput.updatedToolOutput.stdout",
	}
}
