package hosts

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
)

// The parts of Copilot CLI's frame.
const (
	savedNotice = "Output too large to read at once"
	savedName   = "-copilot-tool-output-"
	idLabel     = "shellId: "
	exitLabel   = " completed with exit code "
)

// Copilot is Copilot CLI's adapter.
type Copilot struct{}

// Name is "copilot".
func (Copilot) Name() string { return "copilot" }

// Read takes a payload apart. It names no event: only postToolUse has a result.
func (Copilot) Read(payload gjson.Result) (host.Call, bool) {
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
	r.Input, r.Spilled = args.Get("command").Str, r.Spilled || strings.Contains(args.Raw, savedName)
	return host.Call{Session: payload.Get("sessionId").Str, Result: r}, true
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
	r.Spilled = strings.HasPrefix(text, savedNotice) // the notice is short already, and no output of the command's
	return r
}

// Reply replaces the result. A command that failed is a success to Copilot CLI too.
func (Copilot) Reply(call host.Call, view string) []byte {
	const start = `{"modifiedResult":{"resultType":"success","textResultForLlm":`
	return append(gjson.AppendJSONString([]byte(start), call.Text(view)), "}}\n"...)
}

const hookFile = `{
  "version": 1,
  "hooks": {
    %q: [
      { "type": "command", "matcher": %q, "bash": %s, "timeoutSec": %d }
    ]
  }
}
`

// Setup describes an install for Copilot CLI.
func (h Copilot) Setup(dirs paths.Dirs, getenv func(string) string) host.Setup {
	folder := cmp.Or(getenv("COPILOT_HOME"), filepath.Join(dirs.Home, ".copilot"))
	entry := host.On(dirs, "postToolUse", "bash", "read_bash")
	return host.Setup{
		Name: h.Name(), Title: "Copilot CLI", Folds: "commands",
		Config: filepath.Join(folder, "hooks", paths.Name+".json"),
		Own:    fmt.Sprintf(hookFile, entry.Event, entry.Matcher, string(hujson.String(entry.Command())), entry.Seconds),
		After:  []host.Entry{entry},
		Advice: "approve each call, but not for good: its rules can allow only our whole program, " +
			"whose run starts any command",
		Sample: `{"sessionId":"probe","toolName":"bash","toolArgs":{"command":"%s"},
			"toolResult":{"resultType":"success","textResultForLlm":"%s\n<shellId: 0 completed with exit code 0>"}}`,
		ReplyPath: "modifiedResult.textResultForLlm",
	}
}
