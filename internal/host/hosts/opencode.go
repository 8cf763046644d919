package hosts

import (
	"bytes"
	"cmp"
	_ "embed"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files"
	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/shell"
)

// OpenCode is OpenCode's adapter, for the payloads that our plugin sends.
// It approves nothing: OpenCode runs every command unless a rule of the user's says otherwise.
type OpenCode struct{}

//go:embed plugins/opencode.js
var openCodePlugin string

const (
	openCodeEvent = "tool.execute.after"
	// openCodeTruncated starts the two paragraphs before the end of a long output.
	openCodeTruncated = "...output truncated...\n\nFull output saved to: "
	// openCodeSavedFolder holds the whole of such output.
	openCodeSavedFolder = "/opencode/tool-output/"
	// openCodeRules is the variable in which the plugin lists the "permission" values of the config and the agent.
	openCodeRules = "TOKEN_OPTIMIZER_HOST_RULES"
	// It truncates an MCP result past either limit, after the plugin has run.
	openCodeMaxLines, openCodeMaxBytes = 2_000, 50 << 10
)

// Name is "opencode".
func (OpenCode) Name() string { return "opencode" }

// Read takes a payload apart.
func (OpenCode) Read(payload gjson.Result) (host.Call, bool) {
	if payload.Get("hook_event_name").Str != openCodeEvent {
		return host.Call{}, false
	}
	tool, args, text := payload.Get("tool").Str, payload.Get("args"), payload.Get("output").Str
	call := host.Call{
		Session: payload.Get("sessionID").Str, ID: payload.Get("callID").Str,
		Dir: payload.Get("directory").Str, Response: payload.Get("content"),
	}
	path := args.Get("filePath").Str
	switch {
	case call.Response.IsArray():
		call.Result = mcpResult(tool, args, blockTexts(call.Response)...)
		if len(call.Body) > openCodeMaxBytes || strings.Count(call.Body, "\n") >= openCodeMaxLines {
			call.Preview = call.Body
		}
	case tool == "bash":
		call.Result = openCodeShell(text, payload.Get("exit"))
		call.Input = args.Get("command").Str
		if dir := args.Get("workdir").Str; filepath.IsAbs(dir) {
			call.Dir = dir
		} else {
			call.Dir = filepath.Join(call.Dir, dir)
		}
	case tool == "read" && strings.Contains(text, "</path>\n<type>file</type>\n"):
		call.Result = withRange(numberedRead(text, ": "), path, args)
	case tool == "glob":
		listing, _, _ := strings.Cut(text, "\n\n")
		call.Result = host.Result{Tool: host.Paths, Input: args.Raw, Body: listing, Foot: text[len(listing):]}
	case tool == "write", tool == "edit":
		written := cmp.Or(args.Get("newString").Str, args.Get("content").Str)
		call.Changes = []host.Change{{Path: path, Old: args.Get("oldString").Str, New: written}}
		if tool == "edit" && matchedLoosely(args.Get("oldString").Str, payload.Get("diff").Str) {
			call.Changes = []host.Change{{Path: path}}
		}
		call.Body = text
	case tool == "apply_patch":
		call.Changes, call.Body = patchedFiles(args.Get("patchText").Str), text
	default:
		return call, false
	}
	call.ReadsOverflow = strings.Contains(filepath.ToSlash(path)+args.Raw, openCodeSavedFolder)
	return withContext(call, payload.Get("context")), true
}

// openCodeShell has no status for a command that was stopped. The model is never told the status.
func openCodeShell(text string, exit gjson.Result) host.Result {
	r := host.Result{Tool: host.Shell, Body: text, Exited: exit.Type == gjson.Number, Exit: int(exit.Int())}
	if rest, truncated := strings.CutPrefix(text, openCodeTruncated); truncated {
		_, r.Body, _ = strings.Cut(rest, "\n\n")
		r.Head, r.Preview, r.Trimmed = text[:len(text)-len(r.Body)], r.Body, true
	}
	return r
}

// matchedLoosely reports an edit whose diff removes a line that its old text does not account for.
// Where that text is not in the file, OpenCode replaces one that resembles it.
func matchedLoosely(old, diff string) bool {
	quoted := strings.Split(strings.TrimSpace(old), "\n")
	first, last := strings.TrimSpace(quoted[0]), strings.TrimSpace(quoted[len(quoted)-1])
	_, hunks, _ := strings.Cut(diff, "\n@@")
	for line := range strings.Lines(hunks) {
		text := strings.TrimSpace(line[1:])
		if line[0] == '-' && !strings.Contains(old, text) && !strings.Contains(text, first) && !strings.Contains(text, last) {
			return true
		}
	}
	return false
}

// patchedFiles names the files in a patch, from lines such as "*** Update File: cart.go".
func patchedFiles(patch string) (changes []host.Change) {
	for line := range strings.Lines(patch) {
		if label, path, found := strings.Cut(line, ":"); found && strings.HasPrefix(label, "*** ") {
			changes = append(changes, host.Change{Path: strings.TrimSpace(path)})
		}
	}
	return changes
}

// Reply gives the fields that the plugin copies into the result.
func (OpenCode) Reply(call host.Call, view string) []byte {
	if call.Tool == host.JSON {
		return []byte(`{"content":` + withTexts(call.Response, view) + "}\n")
	}
	return []byte(`{"output":` + quote(call.Text(view)) + "}\n")
}

// Setup describes an install for OpenCode, which keeps to the XDG folders on every system.
func (h OpenCode) Setup(dirs paths.Dirs, getenv func(string) string) host.Setup {
	folder := cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(dirs.Home, ".config"))
	plugin := filepath.Join(folder, "opencode", "plugins", paths.Name+".js")
	recovery := shell.Quote(filepath.ToSlash(dirs.Binary())) + " recover"
	return host.Setup{
		Name: h.Name(), Title: "OpenCode", Folds: "commands, listings and JSON from MCP tools",
		Config: plugin,
		Files:  []host.OwnFile{{Path: plugin, Text: withBinary(openCodePlugin, dirs), Label: "OpenCode's plugin"}},
		After:  []host.Entry{host.On(dirs, openCodeEvent).Only(h.Name())},
		Plugin: &host.Plugin{
			Kind: "plugin", Folds: "file reads, repeats and, with --fold-failures, failed commands",
			Sample: `{"hook_event_name":"tool.execute.after","sessionID":"probe","tool":"read","args":{"filePath":"probe"},
				"output":"<path>probe</path>\n<type>file</type>\n<content>\n%s\n</content>"}`,
			Separator: ": ", ReplyPath: "output",
		},
		Rules: func(project string) (allowed, restricted bool) {
			rules := gjson.Parse(getenv(openCodeRules)).Array()
			if len(rules) == 0 { // we were not started by the plugin
				rules = openCodeConfigRules(filepath.Join(folder, "opencode"), project, filepath.Join(project, ".opencode"))
			}
			return false, !openCodeAllows(rules, recovery+sampleID, filepath.ToSlash(dirs.Home))
		},
		Replacers:    func(folders []string, _ ...string) []host.Hook { return openCodeOtherPlugins(plugin, folders) },
		AbsolutePath: true,
		Advice:       "add this last under permission.bash in opencode.json: " + quote(recovery+" *") + `: "allow"`,
		Sample:       `{"hook_event_name":"tool.execute.after","sessionID":"probe","tool":"bash","args":{"command":"%s"},"exit":0,"output":"%s"}`,
		ReplyPath:    "output",
	}
}

// openCodeOtherPlugins lists the plugins that get results and may run after ours. One of those would look
// for a secret in our view, and miss it. Those that opencode.json names run first, and we fold what they leave.
func openCodeOtherPlugins(ours string, folders []string) (hooks []host.Hook) {
	for _, dir := range append(devin.FoldersAbove(folders, ".opencode"), filepath.Dir(filepath.Dir(ours))) {
		for _, path := range host.Glob(dir, "plugin*/*.[jt]s") {
			if source, _ := files.Read(path, host.MaxHookFile); path != ours && bytes.Contains(source, []byte(openCodeEvent)) {
				hooks = append(hooks, host.Hook{File: path, Event: openCodeEvent})
			}
		}
	}
	return hooks
}

// openCodeConfigRules lists the "permission" values of the config files in some folders.
func openCodeConfigRules(folders ...string) (rules []gjson.Result) {
	for _, folder := range folders {
		for _, name := range []string{"opencode.json", "opencode.jsonc"} {
			config, _ := jsonc.Load(filepath.Join(folder, name)) // OpenCode itself reports a broken one
			rules = append(rules, config.Get("permission"))
		}
	}
	return rules
}

// openCodeAllows goes by the last rule that matches. Each level of a rule is an action, or an
// object from patterns to the next level: first for the tool, and then for its command.
func openCodeAllows(rules []gjson.Result, command, home string) bool {
	allowed := true
	var apply func(rule gjson.Result, texts ...string)
	apply = func(rule gjson.Result, texts ...string) {
		if rule.Type == gjson.String {
			allowed = rule.Str == "allow"
		}
		for pattern, next := range rule.ForEach {
			// It expands a leading ~ in a pattern, but not in a command.
			if rest, found := strings.CutPrefix(pattern.Str, "~/"); found {
				pattern.Str = home + "/" + rest
			}
			if rule.IsObject() && len(texts) > 0 && matches(pattern.Str, texts[0]) {
				apply(next, texts[1:]...)
			}
		}
	}
	for _, rule := range rules {
		apply(rule, "bash", command)
	}
	return allowed
}
