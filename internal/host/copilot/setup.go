package copilot

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/tailscale/hujson"

	"token-optimizer/hooks"
	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
)

const hookFile = `{
  "version": 1,
  "hooks": {
    %q: [
      { "type": "command", "matcher": %q, "bash": %s, "timeoutSec": %d }
    ]
  }
}
`

// Setup describes an install for Copilot CLI.
func (h Host) Setup(dirs paths.Dirs, getenv func(string) string) host.Setup {
	folder := cmp.Or(getenv("COPILOT_HOME"), filepath.Join(dirs.Home, ".copilot"))
	entry := hooks.On(dirs, "postToolUse", "bash", "read_bash")
	return host.Setup{
		Name: h.Name(), Title: "Copilot CLI", Folds: "commands",
		Config: filepath.Join(folder, "hooks", paths.Name+".json"),
		Own:    fmt.Sprintf(hookFile, entry.Event, entry.Matcher, string(hujson.String(entry.Command())), entry.Seconds),
		After:  []hooks.Entry{entry},
		Advice: "approve each call, but not for good: its rules can allow only our whole program, " +
			"whose run starts any command",
		Sample: `{"sessionId":"probe","toolName":"bash","toolArgs":{"command":"%s"},
			"toolResult":{"resultType":"success","textResultForLlm":"%s\n<shellId: 0 completed with exit code 0>"}}`,
		ReplyPath: "modifiedResult.textResultForLlm",
	}
}
