package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
	"token-optimizer/internal/host/hosts"
	"token-optimizer/internal/optimizer/after"
	"token-optimizer/internal/optimizer/deliver"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/qa/judge"
	"token-optimizer/internal/session"
	"token-optimizer/internal/session/event"
	"token-optimizer/internal/shell/command"
	"token-optimizer/internal/tokens"
)

// payloads holds what each host gives the hook. Claude Code's mod gets what its settings hook does not.
var payloads = map[string]string{
	"devin":    `{"hook_event_name":"PostToolUse","tool_name":TOOL,"tool_input":INPUT,"tool_response":{"output":TEXT}}`,
	"claude":   `{"hook_event_name":"PostToolUse","tool_name":TOOL,"tool_input":INPUT,"tool_response":RESPONSE}`,
	"mod":      `{"hook_event_name":"session.append","tool_name":TOOL,"tool_input":INPUT,"tool_response":{"content":TEXT,"is_error":FAILED}}`,
	"copilot":  `{"toolName":TOOL,"toolArgs":INPUT,"toolResult":{"resultType":"success","textResultForLlm":TEXT}}`,
	"opencode": `{"hook_event_name":"tool.execute.after","tool":TOOL,"args":INPUT,"output":TEXT,"exit":EXIT}`,
}

// showsContext reports whether our plugin in a host sees the model's context, so that repeats are folded by default.
func showsContext(hostName string) bool { return hostName == "claude" || hostName == "opencode" }

// hookCall returns an exchange as its host's own adapter reads it, or false if no hook would get it.
func hookCall(hostName, sessionID string, x event.Exchange) (host.Call, bool) {
	quote := func(text string) string { return string(gjson.AppendJSONString(nil, text)) }
	payload, failed, exit := payloads[hostName], x.Outcome == event.Failed, "null"
	if hostName == "claude" && (failed || x.Tool == "Read" || x.Tool == "Write" || strings.HasSuffix(x.Tool, "Edit")) {
		payload = payloads["mod"]
	} else if x.Outcome == event.NotRun || failed && hostName != "devin" {
		return host.Call{}, false
	}
	if x.Exit != nil {
		exit = strconv.Itoa(*x.Exit)
	}
	// A log may leave the response out, or hold the original where the model read our view.
	if x.Tool == "Bash" && (!gjson.Get(x.Response, "stdout").Exists() || deliver.StartsWithHeader(x.Text)) {
		x.Response = `{"stdout":` + quote(x.Text) + `}`
	}
	payload = strings.NewReplacer("TOOL", quote(x.Tool), "INPUT", cmp.Or(x.Input, "{}"), "TEXT", quote(x.Text),
		"RESPONSE", cmp.Or(x.Response, "null"), "FAILED", strconv.FormatBool(failed), "EXIT", exit).Replace(payload)
	for _, adapter := range hosts.All() {
		if adapter.Name() == hostName && len(payload) <= host.MaxPayload {
			call, ok := adapter.Read(gjson.Parse(payload))
			if call.Session, call.ID, call.Dir = sessionID, fmt.Sprint(x.Node), cmp.Or(call.Dir, x.Dir); showsContext(hostName) {
				call.TracksContext, call.Agent = true, x.Agent // the record's compactions stand in for the context
			}
			return call, ok
		}
	}
	return host.Call{}, false
}

// engines are the hook under each choice of options, each with a memory of its own, in the order of Saved.
type engines [4]after.Engine

func newEngines(engine after.Engine, hostName string) (e engines) {
	for i := range e {
		engine.Settings.FoldFailures, engine.Settings.FoldRepeats = i%2 == 1, i >= 2 || showsContext(hostName)
		engine.Notes = after.NewRAM()
		e[i] = engine
	}
	return e
}

// handle gives a call to each engine, and returns the savings, and why even the last left the result alone.
func (e engines) handle(call host.Call) (_ Saved, why reason.Code) {
	var gains [len(e)]int
	for i, engine := range e {
		outcome := engine.Handle(call)
		if why = outcome.Reason; outcome.Replaced() {
			gains[i] = outcome.NativeShown - outcome.DeliveredShown
		}
	}
	return Saved{gains[0], gains[1], gains[2], gains[3]}, why
}

// subject returns what a call was about: its command, its file or its pattern.
func subject(x event.Exchange) string {
	return gjson.Get(x.Input, "[command,file_path,filePath,pattern,path,url,query,description,shell_id].0").String()
}

// programOf names the program whose output a shell call returned, or returns "" for another tool.
func programOf(x event.Exchange, result host.Result) string {
	if result.Tool == host.Poll {
		return "(in the background)"
	} else if !session.IsShell(x.Tool) {
		return ""
	}
	for _, c := range command.Read(subject(x)).Calls {
		switch _, how := c.Launched(); {
		case how != command.NoLaunch, slices.Contains([]string{"echo", "printf", "cd"}, c.Program):
		case slices.Contains([]string{"git", "gh", "go", "cargo", "npm", "pnpm", "yarn", "bun", "docker", "kubectl"}, c.Program):
			return strings.TrimSpace(c.Program + " " + c.Subcommand())
		default:
			return c.Program
		}
	}
	return "(other)"
}

// Add replays a session through copies of an engine, one for each choice of options.
// It calls progress with the number of calls that are done.
func (r *Savings) Add(engine after.Engine, s *event.Session, progress func(done, total int)) {
	name := session.Host(s.Surface)
	at := slices.IndexFunc(r.Hosts, func(u *Usage) bool { return u.Host == name })
	if at < 0 {
		at, r.Hosts = len(r.Hosts), append(r.Hosts, newUsage(name))
	}
	own, e, compactions := r.Hosts[at], newEngines(engine, name), 0
	r.Sessions, own.Sessions = r.Sessions+1, own.Sessions+1
	for i, x := range s.Exchanges {
		if progress(i, len(s.Exchanges)); x.Compactions > compactions {
			compactions = x.Compactions
			e.handle(host.Call{Event: host.ContextCleared, Session: s.ID})
		}
		one := replayed{Exchange: x, session: s.ID, row: Row{Calls: 1, Tokens: tokens.Estimate([]byte(x.Text))}}
		if call, hooked := hookCall(name, s.ID, x); hooked {
			one.row.Saved, one.why = e.handle(call)
			one.result = call.Result
		}
		one.Tool, one.program = judge.Printable(x.Tool, longestName), judge.Printable(programOf(x, one.result), longestName)
		r.count(one)
		own.count(one)
	}
	slices.SortStableFunc(r.Hosts, func(a, b *Usage) int { return b.Total.Tokens - a.Total.Tokens })
}

// replayed is one call, and what the hook made of it.
type replayed struct {
	event.Exchange
	session, program string
	result           host.Result
	row              Row
	why              reason.Code
}

// replayReasons explains the results for which the hook is not called, or has no reason of its own.
var replayReasons = map[reason.Code]string{
	"not_run":     "the call was refused, was cancelled or could not start",
	"tool_failed": "the tool reported an error",
	"own_command": "it is the output of token-optimizer itself, such as an original that the agent recovered",
	"other_tool":  "token-optimizer leaves this tool's results as they are",
}

func (x replayed) reason() reason.Code {
	switch unexplained := x.why == "" || x.why == reason.UnknownFormat; {
	case x.Outcome == event.NotRun:
		return "not_run"
	case x.Outcome == event.Failed && x.Exit == nil && (unexplained || x.why == reason.Running):
		return "tool_failed"
	case x.program == paths.Name:
		return "own_command"
	case unexplained && x.program == "":
		return "other_tool"
	}
	return cmp.Or(x.why, reason.UnknownFormat)
}
