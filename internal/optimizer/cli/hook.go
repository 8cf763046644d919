package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/host/hosts"
	"token-optimizer/internal/optimizer/hook"
	"token-optimizer/internal/optimizer/hook/wrapper"
	"token-optimizer/internal/optimizer/state"
)

const hookName = "hook"

// hookCommand is there for the help. Main runs the hook itself, before any flag
// is parsed: a usage error would exit 2, and that blocks the user's command.
func (a app) hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   hookName + " [HOST]",
		Short: "Answer a hook call",
		Long: "Read one hook payload from stdin, and answer it or say nothing.\n" +
			"With HOST, such as claude, answer only that agent. Exits 0 on every input.",
		Example: `  echo '{"hook_event_name":"PreToolUse","session_id":"s","tool_use_id":"1","tool_name":"exec",
    "tool_input":{"command":"go test ./..."}}' | token-optimizer hook`,
		Run: func(_ *cobra.Command, args []string) { a.hook(args) },
	}
}

func isHookCall(args []string) bool {
	wantsHelp := len(args) == 2 && (args[1] == "--help" || args[1] == "-h")
	return len(args) > 0 && args[0] == hookName && !wantsHelp
}

// onlyHost is the host that the arguments name, if they do. Any others are passed over.
func onlyHost(args []string) string {
	for _, h := range hosts.All() {
		if slices.Contains(args, h.Name()) {
			return h.Name()
		}
	}
	return ""
}

// startIn is the current folder, if it is in the project. Devin runs a hook in the folder that its session started in.
func startIn(project string) string {
	here, _ := os.Getwd()
	resolved, _ := filepath.EvalSymlinks(project)
	if paths.Within(project, here) || resolved != "" && paths.Within(resolved, here) {
		return here
	}
	return ""
}

func (a app) hook(args []string) {
	dirs, err := a.dirs()
	if err != nil {
		return
	}
	project := cmp.Or(os.Getenv("DEVIN_PROJECT_DIR"), os.Getenv("CLAUDE_PROJECT_DIR"))
	if project == "" {
		here, _ := os.Getwd()
		project = devin.ProjectRoot(here)
	}
	answer := hook.Hook{
		Env:     wrapper.Env{Dirs: dirs, Binary: self(), Project: project, Start: startIn(project), Getenv: os.Getenv},
		Program: headerSpelling(dirs),
		Fold:    withUserRules(dirs),
		Only:    onlyHost(args),
	}.Answer(a.stdin)
	if len(answer) > 0 {
		_ = state.Announce(dirs) // it matters only where the shell has another state folder
	}
	_ = a.print(answer, nil)
}
