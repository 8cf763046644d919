// Package hooks holds the entries that the installer puts in Devin's config.
// Each names its program by quoted absolute path, so PATH does not matter, and
// ends in "|| true", so a crashed or missing program blocks nothing.
package hooks

import (
	"fmt"
	"path/filepath"

	"github.com/tailscale/hujson"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/shell"
)

// Auditor is the name of the optional second binary.
const Auditor = "devin-qa"

// Entry is one of our hooks.
type Entry struct {
	Event      string // its key under "hooks"
	Matcher    string // the pattern for the tools that it sees
	Tool       string // one of those tools
	Program    string // the absolute path that it runs
	Subcommand string // the one argument that the program gets
	Seconds    int    // how long the host waits for it
	// Rival is the Tool of our other entry under the same event, if there is one.
	Rival string
}

func hook(dirs paths.Dirs, event, matcher, tool string) Entry {
	return Entry{Event: event, Matcher: matcher, Tool: tool, Program: dirs.Binary(), Subcommand: "hook", Seconds: 10}
}

// Folding returns the wrapper's two entries.
func Folding(dirs paths.Dirs) []Entry {
	rewrite := hook(dirs, "PreToolUse", "^exec$", "exec")
	rewrite.Rival = "run_subagent"
	return []Entry{rewrite, hook(dirs, "PermissionRequest", "^exec$", "exec")}
}

// After returns the after-hook's entries. All but the first tell it when to
// forget what the model has seen. They are there even with repeats off, since
// the settings file alone turns those on.
func After(dirs paths.Dirs) []Entry {
	subagents := hook(dirs, "PreToolUse", "^(run_subagent|skill)$", "run_subagent")
	subagents.Rival = "exec"
	return []Entry{
		hook(dirs, "PostToolUse", "^(exec|get_output|read|glob|find_file_by_name|grep|edit|run_subagent|skill)$", "exec"),
		subagents,
		hook(dirs, "PostCompaction", "", ""),
		hook(dirs, "SessionStart", "", ""),
	}
}

// Audit returns the entry that audits a session when it ends.
func Audit(dirs paths.Dirs) Entry {
	return Entry{Event: "SessionEnd", Program: filepath.Join(dirs.Bin(), Auditor), Subcommand: "session-end", Seconds: 30}
}

// Group is the entry's matcher group, as JSON on one line.
func (e Entry) Group() string {
	return fmt.Sprintf(`{"matcher":%s,"hooks":[{"type":"command","command":%s,"timeout":%d}]}`,
		string(hujson.String(e.Matcher)), string(hujson.String(e.Command())), e.Seconds)
}

// Command is the line that Devin hands to a shell.
func (e Entry) Command() string {
	return shell.AlwaysQuote(e.Program) + " " + e.Subcommand + " || true"
}
