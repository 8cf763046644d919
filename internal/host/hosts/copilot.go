package hosts

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
	"token-optimizer/internal/host/devin"
)

// The parts of Copilot CLI's frame.
const (
	savedNotice = "Output too large to read at once"
	savedName   = "-copilot-tool-output-"
	idLabel     = "shellId: "
	exitLabel   = " completed with exit code "
)

// Copilot is GitHub Copilot CLI's adapter.
//
// Only commands are folded. Its view tool numbers no lines, and it regroups a long search
// or listing, and strips the padding from an MCP tool's JSON, itself. Very long output is already a short notice,
// which names its file only in the text. Repeats are off: a compaction reports
// its start, but not when the old results leave the context.
type Copilot struct{}

// Name is "copilot".
func (Copilot) Name() string { return "copilot" }

// Read takes a payload apart. A postToolUse payload names no event, but is the only one with a result.
func (Copilot) Read(payload gjson.Result) (host.Call, bool) {
	if input := payload.Get("toolInput"); payload.Get("hookName").Str == "permissionRequest" {
		call := host.Call{Event: host.PermissionRequest, Result: host.Result{Input: input.Get("command").Str}}
		return call, payload.Get("toolName").Str == "bash" && len(input.Map()) == 1 // any other field asks for more
	}
	result := payload.Get("toolResult")
	if result.Get("resultType").Str != "success" {
		return host.Call{}, false
	}
	args, text := payload.Get("toolArgs"), result.Get("textResultForLlm").Str
	r := host.Result{Body: text}
	switch payload.Get("toolName").Str {
	case "bash":
		r = copilotShell(host.Shell, text)
	case "read_bash":
		r = copilotShell(host.Poll, text)
	}
	r.Input, r.ReadsOverflow = args.Get("command").Str, r.ReadsOverflow || strings.Contains(args.Raw, savedName)
	return host.Call{Session: payload.Get("sessionId").Str, ToolName: payload.Get("toolName").Str, Result: r}, true
}

// copilotShell takes off the last line, which names the shell and says how it stands.
func copilotShell(tool host.Tool, text string) host.Result {
	end := strings.LastIndexByte(text, '\n') + 1
	before, rest, named := strings.Cut(text[end:], idLabel)
	rest, closed := strings.CutSuffix(rest, ">")
	if framed := strings.HasPrefix(before, "<") && named && closed; !framed {
		return host.Result{Body: text}
	}
	r := host.Result{Tool: tool, Body: text[:end], Foot: text[end:]}
	r.Shell, _, _ = strings.Cut(rest, " ")
	if code, err := strconv.Atoi(strings.TrimPrefix(rest, r.Shell+exitLabel)); err == nil && before == "<" {
		r.Exited, r.Exit = true, code
	}
	r.ReadsOverflow = strings.HasPrefix(text, savedNotice) // the notice is short already, and no output of the command's
	return r
}

// Reply replaces the result. A command that failed is a success to Copilot CLI too.
func (Copilot) Reply(call host.Call, view string) []byte {
	if call.Event == host.PermissionRequest {
		return []byte(copilotApproval + "\n")
	}
	const start = `{"modifiedResult":{"resultType":"success","textResultForLlm":`
	return append(gjson.AppendJSONString([]byte(start), call.Text(view)), "}}\n"...)
}

const copilotHooks = `{
  "version": 1,
  "hooks": {
    %q: [
      { "type": "command", "matcher": %q, "bash": %s, "timeoutSec": %d }
    ],
    %q: [
      { "type": "command", "matcher": %q, "bash": %s, "timeoutSec": %[4]d }
    ]
  }
}
`

// Copilot CLI's deny rules are flags, which a hook's approval would override, and the payload
// lacks them. So each hook is given its parent's command line, in the variable copilotArgs.
const (
	copilotArgs = "TOKEN_OPTIMIZER_HOST_ARGS"
	parentsArgs = `{ ps -ww -o args= -p $PPID || tr '\0' ' ' </proc/$PPID/cmdline; } 2>/dev/null`

	copilotAfter = copilotArgs + `="$(` + parentsArgs + `)" %s || true`
	// A permission hook that fails denies the command. So the binary is asked only about what may be a
	// recover, and only its approval is passed on. Nor is it asked unless the parent is Copilot CLI.
	copilotAsking = `call=$(grep ' recover ') && args=$(` + parentsArgs + ` | grep copilot) && ` +
		copilotArgs + `=$args %s <<<"$call" | grep -Fx '` + copilotApproval + `' || true`
	copilotApproval = `{"behavior":"allow"}`
)

// copilotDenies reports a --deny-tool that may cover our binary: one that names it, or all commands.
func copilotDenies(args string) bool {
	_, denied, _ := strings.Cut(args, "--deny-tool")
	return regexp.MustCompile(paths.Name + `|shell($|[^(]|\([^)]*[~*][^)]|\(:?\*)`).MatchString(denied)
}

// Setup describes an install for Copilot CLI.
func (h Copilot) Setup(dirs paths.Dirs, getenv func(string) string) host.Setup {
	folder := cmp.Or(getenv("COPILOT_HOME"), filepath.Join(dirs.Home, ".copilot"))
	config := filepath.Join(folder, "hooks", paths.Name+".json")
	after, asking := host.On(dirs, "postToolUse", "bash", "read_bash"), host.On(dirs, "permissionRequest", "bash")
	hook := strings.TrimSuffix(after.Command(), " || true")
	text := fmt.Sprintf(copilotHooks, after.Event, after.Matcher, quote(fmt.Sprintf(copilotAfter, hook)), after.Seconds,
		asking.Event, asking.Matcher, quote(fmt.Sprintf(copilotAsking, hook)))
	return host.Setup{
		Name: h.Name(), Title: "Copilot CLI", Folds: "commands",
		Config: config,
		Files:  []host.OwnFile{{Path: config, Text: text, Label: "Copilot CLI's hooks"}},
		After:  []host.Entry{after, asking},
		Rules:  func(string) (allowed, restricted bool) { return false, copilotDenies(getenv(copilotArgs)) },
		Replacers: func(folders []string, tools ...string) []host.Hook {
			return copilotOtherHooks(folder, folders, []string{after.Event, "PostToolUse"}, tools...)
		},
		// The last answer wins. A rewrite does no harm, since we are asked about the new command.
		Guards: func(folders []string) []host.Hook {
			return copilotOtherHooks(folder, folders, []string{asking.Event, "PermissionRequest"}, asking.Tool)
		},
		Sample: `{"sessionId":"probe","toolName":"bash","toolArgs":{"command":"%s"},
			"toolResult":{"resultType":"success","textResultForLlm":"%s\n<shellId: 0 completed with exit code 0>"}}`,
		ReplyPath: "modifiedResult.textResultForLlm",
	}
}

// copilotOtherHooks lists the other hooks of the user, the project and plugins.
// Copilot CLI also runs a project's hooks for Claude Code, where its shell is called Bash.
func copilotOtherHooks(home string, folders, events []string, tools ...string) []host.Hook {
	places := slices.DeleteFunc(host.Glob(home, "hooks/*.json"), func(path string) bool { return filepath.Base(path) == paths.Name+".json" })
	places = slices.Concat(places, host.Glob(home, "settings.json"), host.Glob(home, "config.json"), host.PluginHookFiles(host.Glob(home, "installed-plugins/*/*"), ""))
	for _, dir := range devin.FoldersAbove(folders, ".github") {
		places = slices.Concat(places, host.Glob(dir, "hooks/*.json"), host.Glob(dir, "copilot/settings*.json"))
	}
	places = append(places, host.Glob(folders[0], ".claude/settings*.json")...)
	return host.HooksIn(places, events, slices.Concat(tools, []string{"Bash"})...)
}
