package devintest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sync/atomic"

	"github.com/tailscale/hujson"
)

// Input is the input of the exec tool.
type Input struct {
	Command     string          `json:"command"`
	Workdir     string          `json:"workdir,omitempty"`
	Timeout     *int            `json:"timeout,omitempty"`
	ShellID     string          `json:"shell_id,omitempty"`
	ShellFlavor string          `json:"shell_flavor,omitempty"`
	TTY         bool            `json:"tty,omitempty"`
	Env         json.RawMessage `json:"env,omitempty"`
}

// Call is one tool call, as hooks see it.
type Call struct {
	Event     string   `json:"hook_event_name"`
	SessionID string   `json:"session_id"`
	ToolName  string   `json:"tool_name"`
	ToolUseID string   `json:"tool_use_id"`
	Input     Input    `json:"tool_input"`
	Response  Response `json:"tool_response,omitzero"`
}

// Result is what became of a call.
type Result struct {
	Outcome Outcome
	// Input is the call after any rewrite: what ran, or what the prompt showed.
	Input Input
	// Output has both streams, merged as Devin merges them.
	Output string
	Status int
}

// Devin stands in for one session of Devin CLI. It reads its configuration anew
// for each call. Nobody answers its prompts.
type Devin struct {
	*Machine
	Session string
	// NoHooks makes it behave as if nothing were installed.
	NoHooks bool
}

var serial atomic.Int64

// NewSession starts a session in the machine's project.
func (m *Machine) NewSession() *Devin {
	return &Devin{Machine: m, Session: fmt.Sprintf("amber-otter-%d", serial.Add(1))}
}

// ConfigPath is Devin's user-level configuration.
func (m *Machine) ConfigPath() string {
	return filepath.Join(m.Home, ".config", "devin", "config.json")
}

// Install writes a config with the given permissions, then installs with --auto.
func (m *Machine) Install(rules Permissions, flags ...string) {
	m.T.Helper()
	m.SetRules(m.ConfigPath(), rules)
	if out := m.Ours(append([]string{"install", "--devin", "--auto"}, flags...)...); out.Status != 0 {
		m.T.Fatalf("install: %+v", out)
	}
}

// SetRules replaces the permissions in a config file, and keeps its hooks.
func (m *Machine) SetRules(path string, rules Permissions) {
	m.T.Helper()
	c := m.readConfig(path)
	c.Permissions = rules
	text, err := json.Marshal(c)
	Must(m.T, err)
	m.Write(path, string(text))
}

type config struct {
	Permissions Permissions `json:"permissions"`
	Hooks       hookEvents  `json:"hooks,omitzero"`
}

type hookEvents struct {
	PreToolUse        []hookGroup `json:"PreToolUse,omitempty"`
	PermissionRequest []hookGroup `json:"PermissionRequest,omitempty"`
	PostToolUse       []hookGroup `json:"PostToolUse,omitempty"`
	PostCompaction    []hookGroup `json:"PostCompaction,omitempty"`
	SessionStart      []hookGroup `json:"SessionStart,omitempty"`
}

type hookGroup struct {
	Matcher string `json:"matcher"`
	Hooks   []struct {
		Type    string `json:"type"`
		Command string `json:"command"`
		Timeout int    `json:"timeout"`
	} `json:"hooks"`
}

func (m *Machine) readConfig(path string) config {
	m.T.Helper()
	var c config
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return c
	}
	Must(m.T, err)
	text, err = hujson.Standardize(text)
	Must(m.T, err)
	Must(m.T, json.Unmarshal(text, &c))
	return c
}

// NewCall gives an input the IDs of a fresh call.
func (d *Devin) NewCall(in Input) Call {
	return Call{SessionID: d.Session, ToolName: "exec", ToolUseID: fmt.Sprintf("exec:%d#0123456789abcdef", serial.Add(1)), Input: in}
}

// PreToolUse calls the hooks, and returns the call with their rewrite merged in.
func (d *Devin) PreToolUse(call Call) Call {
	d.T.Helper()
	call.Event = "PreToolUse"
	for _, answer := range d.fire(d.readConfig(d.ConfigPath()).Hooks.PreToolUse, call) {
		if updated := answer.Specific.UpdatedInput; updated != nil {
			// The tool's schema forbids extra properties.
			decoder := json.NewDecoder(bytes.NewReader(updated))
			decoder.DisallowUnknownFields()
			Must(d.T, decoder.Decode(&call.Input))
		}
	}
	return call
}

// PermissionRequest calls the hooks, and reports whether one approved.
func (d *Devin) PermissionRequest(call Call) bool {
	d.T.Helper()
	call.Event = "PermissionRequest"
	for _, answer := range d.fire(d.readConfig(d.ConfigPath()).Hooks.PermissionRequest, call) {
		if answer.Decision == "approve" {
			return true
		}
	}
	return false
}

type answer struct {
	Decision string `json:"decision"`
	Specific struct {
		UpdatedInput  json.RawMessage `json:"updatedInput"`
		UpdatedOutput string          `json:"updatedToolOutput"`
	} `json:"hookSpecificOutput"`
}

func (d *Devin) fire(groups []hookGroup, call Call) []answer {
	d.T.Helper()
	payload, err := json.Marshal(call)
	Must(d.T, err)
	var answers []answer
	for _, group := range groups {
		if d.NoHooks || !regexp.MustCompile(group.Matcher).MatchString(call.ToolName) {
			continue
		}
		for _, hook := range group.Hooks {
			cmd := d.Command("/bin/sh", "-c", hook.Command)
			cmd.Env = append(cmd.Env, "DEVIN_PROJECT_DIR="+d.Project)
			cmd.Stdin = bytes.NewReader(payload)
			out := d.Run(cmd)
			if out.Status == 2 {
				d.T.Errorf("a hook blocked %q: %s", call.Input.Command, out.Stderr)
			}
			if out.Status == 0 && out.Stdout != "" {
				var a answer
				Must(d.T, json.Unmarshal([]byte(out.Stdout), &a))
				answers = append(answers, a)
			}
		}
	}
	return answers
}

// Judge takes a call as far as the moment when it would start. Permission is
// checked on the rewritten line, and hooks are asked only in place of a prompt.
func (d *Devin) Judge(in Input) Result {
	d.T.Helper()
	call := d.PreToolUse(d.NewCall(in))
	outcome := d.permission(call.Input)
	if outcome == Prompts && d.PermissionRequest(call) {
		outcome = Runs
	}
	return Result{Outcome: outcome, Input: call.Input}
}

// Exec judges a call and, if it may, runs it.
func (d *Devin) Exec(in Input) Result {
	d.T.Helper()
	result := d.Judge(in)
	if result.Outcome != Runs {
		return result
	}
	cmd := d.Command("bash", "-c", result.Input.Command)
	cmd.Dir = cmp.Or(result.Input.Workdir, d.Project)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		d.T.Fatal(err)
	}
	result.Output, result.Status = string(output), Status(cmd.ProcessState)
	return result
}
