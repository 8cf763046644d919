package claude

import (
	"cmp"
	"path/filepath"

	"token-optimizer/hooks"
	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
)

// Setup describes an install for Claude Code.
func (h Host) Setup(dirs paths.Dirs, getenv func(string) string) host.Setup {
	folder := cmp.Or(getenv("CLAUDE_CONFIG_DIR"), filepath.Join(dirs.Home, ".claude"))
	return host.Setup{
		Name: h.Name(), Title: "Claude Code", Folds: "commands that succeed, searches and listings", Since: "2.1.121",
		Config: filepath.Join(folder, "settings.json"), Strict: true, Switch: "disableAllHooks",
		// Devin runs this file's hooks too, and has an entry of its own.
		After: []hooks.Entry{hooks.On(dirs, "PostToolUse", "Bash", "Grep", "Glob").Only(h.Name())},
		Rule:  "Bash(" + host.Recover(dirs) + " *)",
		Sample: `{"hook_event_name":"PostToolUse","session_id":"probe","transcript_path":"probe.jsonl","tool_name":"Bash",
			"tool_input":{"command":"%s"},"tool_response":{"stdout":"%s","stderr":"","interrupted":false}}`,
		ReplyPath: "hookSpecificOutput.updatedToolOutput.stdout",
	}
}
