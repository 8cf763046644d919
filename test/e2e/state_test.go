//go:build unix

package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// afterHookView returns the after-hook's view of a command's output, without Devin's first line.
func afterHookView(m *machine, command, printed string) string {
	cmd := m.Command(binary, "hook")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":"PostToolUse","session_id":"s","tool_name":"exec",
		"tool_input":{"command":%q},"tool_response":{"success":true,"output":%q}}`,
		command, "Output from command in shell 3fa9c2:\n"+printed+"\n\nExit code: 0"))
	_, view, _ := strings.Cut(gjson.Get(m.Run(cmd).Stdout, "hookSpecificOutput.updatedToolOutput").Str, "\n")
	return view
}

// A hook has the environment that Devin was started in, and a command that of a login shell.
func TestHookAndShellMayDisagreeOnTheStateFolder(t *testing.T) {
	for name, homes := range map[string]struct{ hook, shell string }{
		"only the hook has one": {hook: "a"}, "only the shell has one": {shell: "b"}, "each has its own": {hook: "a", shell: "b"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.Install(allow("noisy"))
			with := func(folder string) *machine {
				other := *m
				if folder != "" {
					other.Env = append(slices.Clone(m.Env), "XDG_STATE_HOME="+filepath.Join(m.Home, folder))
				}
				return &other
			}
			hook, shell := with(homes.hook), with(homes.shell)
			devin := hook.NewSession()
			for range 2 {
				foldedID(t, shell.Bash(devin.Judge(input{Command: "noisy"}).Input.Command).Stdout)
			}

			id := foldedID(t, afterHookView(hook, "noisy", noise))
			want(t, shell.Ours("recover", id), output{Stdout: noise})
			if listed := shell.Ours("captures", "list").Stdout; strings.Count(listed, "automatic") != 3 {
				t.Errorf("listed:\n%s", listed)
			}
			if summary := shell.Ours("devin-summary", "--json").Stdout; !strings.Contains(summary, `"events": 3,`) {
				t.Errorf("summary:\n%s", summary)
			}
			want(t, shell.Ours("captures", "clean", id), output{Stdout: "Captures removed: 1\n"})

			shell.Ours("uninstall", "--purge")
			want(t, m.Bash(`find "$HOME" -name token-optimizer`), output{})
		})
	}
}
