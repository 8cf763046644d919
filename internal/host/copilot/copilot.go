// Package copilot is the adapter for GitHub Copilot CLI.
//
// Only commands are folded. Its view tool numbers no lines, and it regroups a
// long search or listing itself. Very long output is already a short notice,
// which names its file only in the text. Repeats are off: a compaction reports
// its start, but not when the old results leave the context.
package copilot

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/host"
)

// The parts of Copilot CLI's frame.
const (
	savedNotice = "Output too large to read at once"
	savedName   = "-copilot-tool-output-"
	idLabel     = "shellId: "
	exitLabel   = " completed with exit code "
)

// Host is Copilot CLI's adapter.
type Host struct{}

// Name is "copilot".
func (Host) Name() string { return "copilot" }

// Read takes a payload apart. It names no event: only postToolUse has a result.
func (Host) Read(payload gjson.Result) (host.Call, bool) {
	result := payload.Get("toolResult")
	if result.Get("resultType").Str != "success" {
		return host.Call{}, false
	}
	args, text := payload.Get("toolArgs"), result.Get("textResultForLlm").Str
	r := host.Result{Body: text}
	switch payload.Get("toolName").Str {
	case "bash":
		r = shellResult(host.Shell, text)
	case "read_bash":
		r = shellResult(host.Poll, text)
	}
	r.Input, r.Spilled = args.Get("command").Str, r.Spilled || strings.Contains(args.Raw, savedName)
	return host.Call{Session: payload.Get("sessionId").Str, Result: r}, true
}

// shellResult takes off the last line, which names the shell and says how it stands.
func shellResult(tool host.Tool, text string) host.Result {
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
func (Host) Reply(call host.Call, view string) []byte {
	const start = `{"modifiedResult":{"resultType":"success","textResultForLlm":`
	return append(gjson.AppendJSONString([]byte(start), call.Text(view)), "}}\n"...)
}
