package devin

import (
	"path/filepath"

	"token-optimizer/hooks"
	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
	"token-optimizer/skills"
)

// Setup describes an install for Devin.
func (h Host) Setup(dirs paths.Dirs, _ func(string) string) host.Setup {
	rewrite, subagents := hooks.On(dirs, PreToolUse, "exec"), hooks.On(dirs, PreToolUse, "run_subagent", "sidekick", "skill")
	rewrite.Rival, subagents.Rival = subagents.Tool, rewrite.Tool
	audit := hooks.Entry{
		Event: "SessionEnd", Program: filepath.Join(dirs.Bin(), "devin-qa"), Args: []string{"session-end"}, Seconds: 30,
	}
	return host.Setup{
		Name: h.Name(), Title: "Devin", Folds: "commands, file reads and listings", Since: "3000.11.205",
		Config: dirs.DevinConfig(),
		// All but the first say when to forget what the model has seen. They are
		// there even with repeats off, since the settings file alone turns those on.
		After: []hooks.Entry{
			hooks.On(dirs, "PostToolUse",
				"exec", "get_output", "read", "glob", "find_file_by_name", "grep", "write", "edit", "run_subagent", "sidekick", "skill"),
			subagents,
			hooks.On(dirs, "PostCompaction"),
			hooks.On(dirs, "SessionStart"),
		},
		Wrapper: []hooks.Entry{rewrite, hooks.On(dirs, PermissionRequest, "exec")},
		Audit:   []hooks.Entry{audit},
		Skill:   filepath.Join(dirs.Devin(), "skills", skills.Name, "SKILL.md"),
		Rule:    "Exec(" + host.Recover(dirs) + ")",
		Sample: `{"hook_event_name":"PostToolUse","session_id":"probe","tool_name":"exec","tool_input":{"command":"%s"},
			"tool_response":{"success":true,"output":"Output from command in shell 3fa9c2:\n%s\n\nExit code: 0"}}`,
		ReplyPath: "hookSpecificOutput.updatedToolOutput",
	}
}
