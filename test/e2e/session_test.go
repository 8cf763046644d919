//go:build unix

package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync/atomic"

	"github.com/tidwall/gjson"
)

// session calls the installed hooks as Devin does. It applies no permission rule:
// what Devin itself does with a call is tested on the real program, in test/devin.
type session struct {
	*machine
	Session string
}

// input is the input of the exec tool.
type input struct {
	Command     string          `json:"command"`
	Workdir     string          `json:"workdir,omitempty"`
	ShellID     string          `json:"shell_id,omitempty"`
	ShellFlavor string          `json:"shell_flavor,omitempty"`
	TTY         bool            `json:"tty,omitempty"`
	Env         json.RawMessage `json:"env,omitempty"`
}

// toolCall is one tool call, as hooks see it.
type toolCall struct {
	Event     string `json:"hook_event_name"`
	SessionID string `json:"session_id"`
	ToolName  string `json:"tool_name"`
	ToolUseID string `json:"tool_use_id"`
	Input     input  `json:"tool_input"`
	Response  struct {
		Output   string `json:"output"`
		Overflow string `json:"overflow_path,omitempty"`
	} `json:"tool_response,omitzero"`
}

// rules are the permissions in a config file.
type rules struct {
	Allow []string `json:"allow,omitempty"`
	Ask   []string `json:"ask,omitempty"`
	Deny  []string `json:"deny,omitempty"`
}

var serial atomic.Int64

func (m *machine) NewSession() *session {
	return &session{m, fmt.Sprintf("amber-otter-%d", serial.Add(1))}
}

// ConfigPath is Devin's user-level configuration.
func (m *machine) ConfigPath() string {
	return filepath.Join(m.Home, ".config", "devin", "config.json")
}

func (m *machine) hooks() gjson.Result {
	text, _ := os.ReadFile(m.ConfigPath()) // there is none before an install
	return gjson.GetBytes(text, "hooks")
}

// Install writes a config with the given permissions, then installs with --auto.
func (m *machine) Install(permissions rules, flags ...string) {
	m.T.Helper()
	m.SetRules(permissions)
	if out := m.Ours(append([]string{"install", "--devin", "--auto"}, flags...)...); out.Status != 0 {
		m.T.Fatalf("install: %+v", out)
	}
}

// SetRules replaces the user's permissions, and keeps the hooks.
func (m *machine) SetRules(permissions rules) {
	m.T.Helper()
	text, err := json.Marshal(permissions)
	must(m.T, err)
	m.Write(m.ConfigPath(), fmt.Sprintf(`{"permissions":%s,"hooks":%s}`, text, cmp.Or(m.hooks().Raw, "{}")))
}

// NewCall gives an input the IDs of a fresh call.
func (d *session) NewCall(in input) toolCall {
	return toolCall{SessionID: d.Session, ToolName: "exec", ToolUseID: fmt.Sprintf("exec:%d#0123456789abcdef", serial.Add(1)), Input: in}
}

// fire returns the last answer of the hooks that match.
func (d *session) fire(event string, call toolCall) (answer gjson.Result) {
	d.T.Helper()
	call.Event = event
	payload, err := json.Marshal(call)
	must(d.T, err)
	for _, group := range d.hooks().Get(event).Array() {
		if !regexp.MustCompile(group.Get("matcher").Str).MatchString(call.ToolName) {
			continue
		}
		cmd := d.Command("/bin/sh", "-c", group.Get("hooks.0.command").Str)
		cmd.Env, cmd.Stdin = append(cmd.Env, "DEVIN_PROJECT_DIR="+d.Project), bytes.NewReader(payload)
		if out := d.Run(cmd); out.Stdout != "" {
			answer = gjson.Parse(out.Stdout)
		}
	}
	return answer
}

// PreToolUse returns the call with the hooks' rewrite.
func (d *session) PreToolUse(call toolCall) toolCall {
	d.T.Helper()
	call.Input.Command = cmp.Or(d.fire("PreToolUse", call).Get("hookSpecificOutput.updatedInput.command").Str, call.Input.Command)
	return call
}

// PermissionRequest reports whether a hook approves the call.
func (d *session) PermissionRequest(call toolCall) bool {
	d.T.Helper()
	return d.fire("PermissionRequest", call).Get("decision").Str == "approve"
}

// result is what became of a call.
type result struct {
	Input    input // after any rewrite
	Approved bool  // by our hook
	Output   string
	Status   int
}

// Judge takes a call as far as the moment when it would start.
func (d *session) Judge(in input) result {
	d.T.Helper()
	call := d.PreToolUse(d.NewCall(in))
	return result{Input: call.Input, Approved: d.PermissionRequest(call)}
}

// Exec runs a call as the hooks leave it, with both streams merged.
func (d *session) Exec(in input) result {
	d.T.Helper()
	r := d.Judge(in)
	if r.Input.Command != in.Command && !r.Approved {
		d.T.Errorf("%q was rewritten, and then not approved", in.Command)
	}
	cmd := d.Command("bash", "-c", r.Input.Command)
	printed, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		d.T.Fatal(err)
	}
	r.Output, r.Status = string(printed), exitStatus(cmd.ProcessState)
	return r
}

// Read runs a command, and returns its result after the PostToolUse hooks. It plays a
// Devin that lets a hook replace a result, and that names the file of a truncated one.
func (d *session) Read(in input) string {
	d.T.Helper()
	const shownWhole = 20_000
	r := d.Exec(in)
	call, body, notice := d.NewCall(r.Input), r.Output, ""
	if len(body) > shownWhole {
		call.Response.Overflow = d.Write(filepath.Join(d.Home, "devin-overflows-1000", call.ToolUseID, "content.txt"), body)
		body = body[:6_000] + "\n… 99 lines omitted …\n" + body[len(body)-14_000:]
		notice = "\n<truncation_notice>\nFull output written to: " + call.Response.Overflow + "\n</truncation_notice>"
	}
	call.Response.Output = fmt.Sprintf("%s%s\n\nExit code: %d%s", frameStart, body, r.Status, notice)
	return cmp.Or(d.fire("PostToolUse", call).Get("hookSpecificOutput.updatedToolOutput").Str, call.Response.Output)
}

// Compact tells the hooks that the context was compacted.
func (d *session) Compact() { d.fire("PostCompaction", toolCall{SessionID: d.Session}) }
