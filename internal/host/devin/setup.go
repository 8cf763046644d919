package devin

import (
	"path/filepath"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
	"token-optimizer/skills"
)

// ReplacesSince is the first build that lets a hook replace a result.
const ReplacesSince = "3000.11.205"

// Setup describes an install for Devin.
func (h Host) Setup(dirs paths.Dirs, _ func(string) string) host.Setup {
	rewrite, subagents := host.On(dirs, PreToolUse, "exec"), host.On(dirs, PreToolUse, "run_subagent", "sidekick", "skill")
	rewrite.Rival, subagents.Rival = subagents.Tool, rewrite.Tool
	return host.Setup{
		Name: h.Name(), Title: "Devin", Folds: "commands, file reads and listings", Since: ReplacesSince,
		Config: dirs.DevinConfig(),
		// PermissionRequest approves recover. The rest say when to forget what the model has
		// seen, even with repeats off, since the settings file alone turns those on.
		After: []host.Entry{
			host.On(dirs, "PostToolUse",
				"exec", "get_output", "read", "glob", "find_file_by_name", "grep", "write", "edit", "run_subagent", "sidekick", "skill"),
			subagents,
			host.On(dirs, PermissionRequest, "exec"),
			host.On(dirs, "PostCompaction"),
			host.On(dirs, SessionStart),
		},
		// Only UserPromptSubmit shows a skill that the user types.
		Wrapper:   []host.Entry{rewrite, host.On(dirs, UserPromptSubmit)},
		Audit:     []host.Entry{host.Auditing(dirs, "SessionEnd", "session-end")},
		Challenge: []host.Entry{host.Auditing(dirs, "Stop", "challenge", Name)},
		Skill:     filepath.Join(dirs.Devin(), "skills", skills.Name, "SKILL.md"),
		Rule:      "Exec(" + host.Recover(dirs) + ")",
		Sample: `{"hook_event_name":"PostToolUse","session_id":"probe","tool_name":"exec","tool_input":{"command":"%s"},
			"tool_response":{"success":true,"output":"Output from command in shell 3fa9c2:\n%s\n\nExit code: 0"}}`,
		ReplyPath: "hookSpecificOutput.updatedToolOutput",
	}
}
