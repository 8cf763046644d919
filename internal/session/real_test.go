package session

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	"token-optimizer/internal/host/hosttest"
)

func TestReadsTheLogThatClaudeCodeWrites(t *testing.T) {
	hosttest.Isolated(t, func(t *testing.T) {
		claude := hosttest.Claude(t)
		claude.Write("test.sh", "echo '3 passed in 0.1s'")
		claude.Write("lint.sh", "exit 1")
		claude.Write("build.sh", "touch /dev/null")
		use := func(tool, format, value string) hosttest.Turn {
			return hosttest.Use(tool, json.RawMessage(fmt.Sprintf(format, value)))
		}
		model := hosttest.NewModel(t,
			use("Write", `{"file_path":%q,"content":"x = 1"}`, filepath.Join(claude.Dir, "cart.py")),
			claude.Shell("sh test.sh"),
			claude.Shell("sh lint.sh"),
			use("Bash", `{"command":%q,"run_in_background":true}`, "sh build.sh"),
			claude.Shell("sleep 1"), claude.Shell("sleep 1"), // so that the build ends in the middle of the turn
			claude.Shell("git push"),
			hosttest.Say("Created `cart.py`. Tests pass, lint is clean and the build succeeds. Pushed."),
			hosttest.Say("That is all."),
		)
		claude.Run(model, "Add a cart.", "--permission-mode", "default", "--allowedTools", "Write", "Bash(sh:*)", "Bash(sleep:*)")
		logs, err := filepath.Glob(filepath.Join(claude.Home, ".claude/projects/*/*.jsonl"))
		if err != nil || len(logs) != 1 {
			t.Fatalf("logs %q, error %v", logs, err)
		}
		const want = "file=verified tests=verified lint=disputed build=verified push=disputed"
		if got := findings(t, logs[0], ""); got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	})
}
