package hosts

import (
	"cmp"
	_ "embed"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
	"token-optimizer/internal/host/devin"
)

// Claude is Claude Code's adapter. With the mod on, each result comes from the mod,
// after all other hooks and with the model's context, without which repeats are off.
// Otherwise the settings hook gets what it can replace: commands that succeed, searches and MCP results.
type Claude struct{}

//go:embed plugins/claude.js
var claudeMod string

const (
	// claudeModEvent names the payloads that the mod sends.
	claudeModEvent = "session.append"
	// claudePreviewSize is the most that the model gets of a result that was saved to a file.
	claudePreviewSize = 2_000
	// claudeSearchLimit and claudeMCPLimit are the sizes past which such results are saved
	// so, after the hook. A view that came in under one would cost more than the preview.
	claudeSearchLimit, claudeMCPLimit = 20_000, 50_000
	// claudeSearchNotes is room for the count and the notes that Claude Code puts round a search.
	claudeSearchNotes = 200
	// claudeSavedFolder holds the saved results.
	claudeSavedFolder = "/tool-results/"
)

// Name is "claude".
func (Claude) Name() string { return "claude" }

// Read takes a payload apart.
func (Claude) Read(payload gjson.Result) (host.Call, bool) {
	event, tool := payload.Get("hook_event_name").Str, payload.Get("tool_name").Str
	input, response := payload.Get("tool_input"), payload.Get("tool_response")
	call := host.Call{
		Session: payload.Get("session_id").Str, Agent: payload.Get("agent_id").Str,
		ID: payload.Get("tool_use_id").Str, Dir: payload.Get("cwd").Str, Response: response, ToolName: tool,
	}
	others := payload.Get("token_optimizer_other_hooks").Str
	call.AfterOthers = others != "" || event == claudeModEvent
	switch {
	case others == "running": // the mod will send this result when they have finished
		return call, false
	case event == "PreToolUse" && tool == "Bash":
		call.Event, call.Input = host.PermissionRequest, input.Get("command").Str
		return call, !input.Get("dangerouslyDisableSandbox").Bool()
	case event == claudeModEvent:
		if !readClaudeMod(&call, tool, input) {
			return call, false
		}
	case event != "PostToolUse":
		return call, false
	case tool == "Bash" && response.IsObject():
		call.Result = claudeShell(input, response)
	case (tool == "Grep" || tool == "Glob") && response.IsObject():
		call.Result = claudeSearch(input, response)
	case strings.HasPrefix(tool, "mcp__") && response.IsArray():
		if call.Result = mcpResult(tool, input, blockTexts(response)...); len(call.Body) > claudeMCPLimit {
			call.Result = withClaudePreview(call.Result)
		}
	default:
		return call, false
	}
	call.ReadsOverflow = strings.Contains(filepath.ToSlash(input.Get("file_path").Str)+input.Raw, claudeSavedFolder)
	call.Exact = others == "replaced" && call.Overflow != "" // the saved file still has what they took out
	return withContext(call, payload.Get("token_optimizer_context")), true
}

// readClaudeMod reads a result as the model would get it, and reports whether it is of use.
func readClaudeMod(call *host.Call, tool string, input gjson.Result) bool {
	text, failed := call.Response.Get("content").Str, call.Response.Get("is_error").Bool()
	path := cmp.Or(input.Get("file_path").Str, input.Get("notebook_path").Str)
	switch {
	case tool == "Bash" && failed:
		call.Result = claudeFailure(text)
		call.Input = input.Get("command").Str
		return call.Exited && call.Input != ""
	case tool == "Read":
		call.Result = withRange(claudeRead(text), path, input)
		return call.Tool == host.File && !failed
	}
	change := host.Change{Path: path}
	if !failed {
		change.Old = input.Get("old_string").Str
		change.New = cmp.Or(input.Get("new_string").Str, input.Get("content").Str)
	}
	call.Changes, call.Body = []host.Change{change}, text
	return path != ""
}

// claudeRead leaves out of the Body the empty row that Claude Code adds after a file's last newline.
func claudeRead(text string) host.Result {
	r := numberedRead(text, "\t")
	last := strings.LastIndexByte(r.Body, '\n') + 1
	if last > 0 && strings.TrimLeft(r.Body[last:], "0123456789") == "\t" {
		r.Body, r.Foot = r.Body[:last], r.Body[last:]+r.Foot
	}
	return r
}

// claudeFailure reads a command that ended with a status other than 0. A refusal has no such first line.
func claudeFailure(text string) host.Result {
	first, body, _ := strings.Cut(text, "\n")
	status, found := strings.CutPrefix(first, "Exit code ")
	code, err := strconv.Atoi(status)
	r := host.Result{Tool: host.Shell, Head: text[:len(text)-len(body)], Body: body, Exited: found && err == nil, Exit: code}
	// Of a long failure it keeps the two ends, and saves no file.
	if r.Trimmed = strings.Contains(body, " characters truncated] ...\n"); r.Trimmed {
		r.Preview = body
	}
	return r
}

// claudeShell leaves stderr alone: both streams arrive in stdout, and stderr has Claude Code's own notes.
func claudeShell(input, response gjson.Result) host.Result {
	r := host.Result{Input: input.Get("command").Str, Body: response.Get("stdout").Str, Stripped: true}
	if !response.Get("isImage").Bool() {
		r.Tool = host.Shell
	}
	r.Exited = !response.Get("interrupted").Bool() && !response.Get("backgroundTaskId").Exists()
	if response.Get("returnCodeInterpretation").Exists() {
		r.Exit = 1 // of a grep or a diff, which it takes for a success
	}
	if r.Overflow = response.Get("persistedOutputPath").Str; r.Overflow != "" {
		r = withClaudePreview(r)
		// The notice that a view replaces names the file, which the model can read with no approval.
		r.Foot = "\nFull output saved to: " + r.Overflow
	}
	return r
}

// withClaudePreview shortens a result as Claude Code does, to a whole line where it can.
func withClaudePreview(r host.Result) host.Result {
	r.Body = r.Body[:min(len(r.Body), claudePreviewSize)]
	if end := strings.LastIndexByte(r.Body, '\n'); end > claudePreviewSize/2 {
		r.Body = r.Body[:end]
	}
	r.Body = strings.ToValidUTF8(r.Body, "")
	r.Preview = r.Body
	return r
}

func claudeSearch(input, response gjson.Result) host.Result {
	r := host.Result{Input: input.Raw}
	switch response.Get("mode").Str {
	case "content":
		r.Tool, r.Body = host.Matches, response.Get("content").Str
	case "files_with_matches", "":
		var names []string
		for _, name := range response.Get("filenames").Array() {
			names = append(names, name.Str)
		}
		r.Tool, r.Body = host.Paths, strings.Join(names, "\n")
	}
	if len(r.Body)+claudeSearchNotes > claudeSearchLimit {
		return withClaudePreview(r)
	}
	return r
}

// Reply gives the tool's own object back with one field changed. Any other shape is dropped in silence.
func (Claude) Reply(call host.Call, view string) []byte {
	text := quote(call.Text(view))
	var output string
	switch {
	case call.Event == host.PermissionRequest:
		return []byte(`{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}` + "\n")
	case call.Response.Get("type").Str == "tool_result":
		return []byte(`{"content":` + text + "}\n")
	case call.Tool == host.JSON:
		output = withTexts(call.Response, view)
	case call.Tool == host.Matches:
		output = withField(call.Response, "content", text)
	case call.Tool == host.Paths:
		output = withField(call.Response, "filenames", "["+text+"]")
	default:
		// With the saved file's path, the view would be shown as a preview of that file.
		output = withField(call.Response, "stdout", text, "persistedOutputPath", "persistedOutputSize")
	}
	return []byte(`{"hookSpecificOutput":{"hookEventName":"PostToolUse","updatedToolOutput":` + output + "}}\n")
}

// Setup describes an install for Claude Code.
func (h Claude) Setup(dirs paths.Dirs, getenv func(string) string) host.Setup {
	folder := cmp.Or(getenv("CLAUDE_CONFIG_DIR"), filepath.Join(dirs.Home, ".claude"))
	config, mod := filepath.Join(folder, "settings.json"), filepath.Join(folder, "skills", paths.Name)
	return host.Setup{
		Name: h.Name(), Title: "Claude Code", Folds: "commands that succeed, searches, listings and JSON from MCP tools", Since: "2.1.121",
		Config: config, Strict: true, OffKey: "disableAllHooks",
		// Devin runs this file's hooks too, and has an entry of its own.
		After: []host.Entry{
			host.On(dirs, "PostToolUse", "Bash", "Grep", "Glob", "mcp__.+").Only(h.Name()),
			host.On(dirs, "PreToolUse", "Bash").Only(h.Name()),
		},
		Challenge: []host.Entry{host.Auditing(dirs, "Stop", "challenge", h.Name())},
		Files: []host.OwnFile{
			{Path: filepath.Join(mod, "hooks", "register.js"), Text: withBinary(claudeMod, dirs), Label: "Claude Code's mod"},
			{Path: filepath.Join(mod, "hooks", "hooks.json"), Text: `{"modules":["./register.js"]}` + "\n", Label: "Claude Code's mod"},
			{Path: filepath.Join(mod, ".claude-plugin", "plugin.json"), Text: claudeManifest, Label: "Claude Code's mod"},
		},
		Plugin: &host.Plugin{
			Kind: "mod", Since: "2.1.287", AfterOthers: true, Folds: "file reads, repeats and, with --fold-failures, failed commands",
			OffKey: `enabledPlugins.token-optimizer\@skills-dir`,
			Sample: `{"hook_event_name":"session.append","session_id":"probe","tool_name":"Read","tool_input":{"file_path":"probe"},
				"tool_response":{"type":"tool_result","content":"%s"}}`,
			Separator: "\t", ReplyPath: "content",
		},
		Rules: func(project string) (allowed, restricted bool) {
			local := filepath.Join(project, ".claude", "settings")
			return claudeRules(dirs, config, local+".json", local+".local.json")
		},
		Replacers: func(folders []string, tools ...string) []host.Hook {
			return claudeHooks(folder, folders, []string{"PostToolUse"}, tools...)
		},
		Guards: func(folders []string) []host.Hook {
			return claudeHooks(folder, folders, []string{"PreToolUse", "PermissionRequest"}, "Bash")
		},
		Rule:   "Bash(" + host.Recover(dirs) + " *)",
		Advice: "narrow the deny or ask rule in your settings, so that it does not cover: " + host.Recover(dirs),
		Sample: `{"hook_event_name":"PostToolUse","session_id":"probe","transcript_path":"probe.jsonl","tool_name":"Bash",
			"tool_input":{"command":"%s"},"tool_response":{"stdout":"%s","stderr":"","interrupted":false}}`,
		ReplyPath: "hookSpecificOutput.updatedToolOutput.stdout",
	}
}

const claudeManifest = `{
  "name": "token-optimizer",
  "version": "1.0.0",
  "description": "Shortens file reads, failed commands and repeats before the model reads them"
}
`

// claudeRules reports whether an allow rule covers a recover as a header spells it, and whether a deny or ask rule
// covers one in any spelling. Claude Code itself lets no hook approve a line that such a rule matches as it is written.
func claudeRules(dirs paths.Dirs, configs ...string) (allowed, restricted bool) {
	for _, path := range configs {
		config, err := jsonc.Load(path)
		restricted = restricted || err != nil
		for _, list := range []string{"allow", "deny", "ask"} {
			for _, rule := range config.Get("permissions." + list).Array() {
				pattern, forShell := strings.CutPrefix(strings.TrimSuffix(strings.Replace(rule.Str, ":*)", " *)", 1), ")"), "Bash(")
				line := host.Recover(dirs) + sampleID
				if at := strings.LastIndex(pattern, paths.Name); at >= 0 && list != "allow" { // whatever folder it names
					pattern, line = pattern[at:], line[strings.LastIndex(line, paths.Name):]
				}
				covers := rule.Str == "Bash" || forShell && matches(pattern, line)
				allowed, restricted = allowed || covers && list == "allow", restricted || covers && list != "allow"
			}
		}
	}
	return allowed, restricted
}

// claudeHooks lists the other hooks in the settings of the user, the project and the organisation, and in plugins.
func claudeHooks(home string, folders, events []string, tools ...string) []host.Hook {
	places := []string{"/etc/claude-code/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.json"}
	var plugins []string
	for _, dir := range slices.Compact(append(devin.FoldersAbove(folders, ".claude"), home)) {
		places = append(places, filepath.Join(dir, "settings.json"), filepath.Join(dir, "settings.local.json"))
		for _, manifest := range host.Glob(dir, "skills/*/.claude-plugin") {
			plugins = append(plugins, filepath.Dir(manifest))
		}
	}
	installed, _ := jsonc.Load(filepath.Join(home, "plugins", "installed_plugins.json")) // Claude Code loads none from a broken one
	for name, copies := range installed.Get("plugins").ForEach {
		if slices.ContainsFunc(places, func(path string) bool {
			config, _ := jsonc.Load(path) // HooksIn reports a broken one
			return config.Get("enabledPlugins").Map()[name.Str].Bool()
		}) {
			for _, plugin := range copies.Array() {
				plugins = append(plugins, plugin.Get("installPath").Str)
			}
		}
	}
	hooks := host.HooksIn(append(places, host.PluginHookFiles(plugins, ".claude-plugin")...), events, tools...)
	return slices.DeleteFunc(hooks, func(h host.Hook) bool { return h.Async })
}
