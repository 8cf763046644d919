// Package devin reads what Devin CLI hands us and keeps on disk: hook payloads,
// permission rules and other hooks. It writes nothing and decides nothing.
// Whatever it cannot understand is an error, never a guess.
package devin

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/host"
)

// maxWorkdir is PATH_MAX: no command can start in a longer path.
const maxWorkdir = 4096

// The events that the wrapper needs.
const (
	SessionStart      = "SessionStart"
	UserPromptSubmit  = "UserPromptSubmit"
	PreToolUse        = "PreToolUse"
	PermissionRequest = "PermissionRequest"
)

// Payload is one hook call about the exec tool.
type Payload struct {
	Event     string
	ToolUseID string
	Exec      Exec
}

// Exec is the input of Devin's shell tool.
type Exec struct {
	Command string
	Workdir string
	// TimeoutMillis is how long Devin waits before it backgrounds the command.
	TimeoutMillis int64
	HasTimeout    bool
	// OtherShell is set when the command is not for bash.
	OtherShell bool
	// Special names a field that makes this more than a one-shot call on pipes.
	Special string
	// Unknown names a field that is set and that we do not know.
	Unknown string

	input gjson.Result
}

// ParsePayload takes apart a payload about the exec tool.
func ParsePayload(object gjson.Result) (Payload, error) {
	input := object.Get("tool_input")
	if object.Get("tool_name").Str != "exec" || !input.IsObject() {
		return Payload{}, errors.New("the payload is not about exec")
	}
	if err := host.Unrepeated(input); err != nil {
		return Payload{}, err
	}
	p := Payload{
		Event:     object.Get("hook_event_name").Str,
		ToolUseID: object.Get("tool_use_id").Str,
		Exec:      Exec{input: input},
	}
	for key, value := range input.ForEach {
		if err := p.Exec.set(key.Str, value); err != nil {
			return Payload{}, err
		}
	}
	return p, nil
}

func (e *Exec) set(key string, value gjson.Result) error {
	if !jsonc.Set(value) {
		return nil
	}
	want := gjson.String
	switch key {
	case "command":
		e.Command = value.Str
	case "workdir":
		if e.Workdir = value.Str; len(e.Workdir) > maxWorkdir {
			return fmt.Errorf("workdir is longer than %d bytes", maxWorkdir)
		}
	case "timeout":
		e.TimeoutMillis, e.HasTimeout, want = int64(max(0, min(value.Num, 1<<40))), true, gjson.Number
	case "shell_flavor":
		e.OtherShell = value.Str != "bash"
	case "shell_id", "tty", "env":
		e.Special, want = key, value.Type
	default:
		e.Unknown, want = key, value.Type
	}
	if value.Type != want {
		return fmt.Errorf("%s is not a %s", key, want)
	}
	return nil
}

// Approval answers a permission request with yes.
const Approval = `{"decision":"approve"}` + "\n"

// Rewrite is the answer that makes Devin run command in place of e's. Every other
// field is sent back as it came, whether Devin merges the answer or replaces the input with it.
func (e Exec) Rewrite(command string) []byte {
	out := []byte(`{"hookSpecificOutput":{"hookEventName":"PreToolUse","updatedInput":{"command":`)
	out = gjson.AppendJSONString(out, command)
	for key, value := range e.input.ForEach {
		if key.Str != "command" {
			out = append(out, ","+key.Raw+":"+value.Raw...)
		}
	}
	return append(out, "}}}\n"...)
}

// Start is something that begins in a session, and changes how its later calls are judged.
type Start string

// What can start.
const (
	Resume     Start = "resume"     // Devin itself, on an earlier session or on a fork of one
	Skill      Start = "skill"      // it may have permissions of its own
	Subagent   Start = "subagent"   // its calls look like its parent's
	Background Start = "background" // a subagent for which Devin asks neither the user nor a hook
)

// Started returns what a hook payload says has started, if anything.
func Started(payload gjson.Result) Start {
	switch event, tool := payload.Get("hook_event_name").Str, payload.Get("tool_name").Str; {
	case event == SessionStart && payload.Get("source").Str != "startup":
		return Resume
	case tool == "skill", event == UserPromptSubmit && invokesSkill(payload.Get("prompt").Str):
		return Skill
	case tool == "sidekick", tool == "run_subagent" && payload.Get("tool_input.is_background").Bool():
		return Background
	case tool == "run_subagent":
		return Subagent
	}
	return ""
}

// invokesSkill errs toward yes: it takes any /word for the name of a skill.
func invokesSkill(prompt string) bool {
	return regexp.MustCompile(`^\s*/|\s/[^\s/]+(\s|$)|@skill`).MatchString(prompt)
}
