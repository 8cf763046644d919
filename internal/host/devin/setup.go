package devin

import (
	"path/filepath"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
	"token-optimizer/skills"
)

// Setup describes an install for Devin.
func (h Host) Setup(dirs paths.Dirs, _ func(string) string) host.Setup {
	rewrite, subagents := host.On(dirs, PreToolUse, "exec"), host.On(dirs, PreToolUse, "run_subagent", "sidekick", "skill")
	rewrite.Rival, subagents.Rival = subagents.Tool, rewrite.Tool
	audit := host.Entry{
		Event: "SessionEnd", Program: filepath.Join(dirs.Bin(), "devin-qa"), Args: []string{"session-end"}, Seconds: 30,
	}
	return host.Setup{
		Name: h.Name(), Title: "Devin", Folds: "commands, file reads and listings", Since: "3000.11.205",
		Config: dirs.DevinConfig(),
		// All but the first say when to forget what the model has seen. They are
		// there even with repeats off, since the settings file alone turns those on.
		After: []host.Entry{
			host.On(dirs, "PostToolUse",
				"exec", "get_output", "read", "glob", "find_file_by_name", "grep", "write", "edit", "run_subagent", "sidekick", "skill"),
			subagents,
			host.On(dirs, "PostCompaction"),
			host.On(dirs, "SessionStart"),
		},
		Wrapper: []host.Entry{rewrite, host.On(dirs, PermissionRequest, "exec")},
		Audit:   []host.Entry{audit},
		Skill:   filepath.Join(dirs.Devin(), "skills", skills.Name, "SKILL.md"),
		Rule:    "Exec(" + host.Recover(dirs) + ")",
		Sample: `{"hook_event_name":"PostToolUse","session_id":"probe","tool_name":"exec","tool_input":{"command":"%s"},
			"tool_response":{"success":true,"output":"Output from command in shell 3fa9c2:\n%s\n\nExit code: 0"}}`,
		ReplyPath: "hookSpecificOutput.updatedToolOutput",
	}
}
