package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/install"
	"token-optimizer/internal/optimizer/install/jsonedit"
	"token-optimizer/internal/optimizer/settings"
)

// stepLimit is the timeout of our hook entries.
const stepLimit = host.Seconds * time.Second

// stage is a scratch project, config and state, in which we call hooks as a host does.
type stage struct {
	project string
	env     []string
	hooks   map[string]string // the wrapper's command for each event
	trouble error             // the first process that did not start or end
}

type outcome struct {
	stdout string
	status int
}

// newStage keeps the real HOME, by which the header names the binary.
func newStage(scratch, home string, hosts []*Host) (*stage, error) {
	dirs := paths.Dirs{
		Home: home, ConfigHome: filepath.Join(scratch, "config"), StateHome: filepath.Join(scratch, "state"),
	}
	s := &stage{
		project: filepath.Join(scratch, "project"),
		env: []string{
			"HOME=" + home, "PATH=" + os.Getenv("PATH"),
			"XDG_CONFIG_HOME=" + dirs.ConfigHome, "XDG_STATE_HOME=" + dirs.StateHome,
		},
		hooks: map[string]string{},
	}
	var modes []string
	for _, h := range hosts {
		modes = append(modes, fmt.Sprintf(`%q: {"mode": %q}`, h.Name, install.After))
	}
	var source strings.Builder
	for i := range 120 {
		fmt.Fprintf(&source, "needle %d\n", i*i)
	}
	for path, text := range map[string]string{
		dirs.DevinConfig():                       `{"permissions": {"allow": ["Exec(grep)"]}}`,
		settings.RecordPath(dirs):                `{"mode": "auto", "hosts": {` + strings.Join(modes, ", ") + `}}`,
		filepath.Join(s.project, ".git", "HEAD"): "", // ends the search for project rules
		filepath.Join(s.project, "src", "warehouse", "inventory", "haystack.txt"): source.String(),
	} {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// rewrite returns the command that Devin would run after PreToolUse.
func (s *stage) rewrite(call, command string) string {
	return cmp.Or(s.hook("PreToolUse", call, command).Get("hookSpecificOutput.updatedInput.command").Str, command)
}

func (s *stage) approves(call, command string) bool {
	return s.hook("PermissionRequest", call, command).Get("decision").Str == "approve"
}

func (s *stage) hook(event, call, command string) gjson.Result {
	payload := fmt.Sprintf(`{"hook_event_name":%q,"session_id":"doctor-probe","tool_name":"exec",
		"tool_use_id":%q,"tool_input":{"command":%s}}`,
		event, call, jsonedit.Quote(command))
	return gjson.Parse(s.shell("/bin/sh", s.hooks[event], payload, "DEVIN_PROJECT_DIR="+s.project).stdout)
}

func (s *stage) exec(command string) outcome { return s.shell("bash", command, "") }

func (s *stage) shell(shell, line, stdin string, env ...string) outcome {
	ctx, cancel := context.WithTimeout(context.Background(), stepLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, shell, "-c", line)
	cmd.Dir, cmd.Env = s.project, append(env, s.env...)
	cmd.Stdin, cmd.WaitDelay = strings.NewReader(stdin), time.Second
	stdout, err := cmd.Output()
	if s.trouble == nil && (cmd.ProcessState == nil || ctx.Err() != nil) {
		s.trouble = fmt.Errorf("%s: %w", line, cmp.Or(ctx.Err(), err))
	}
	return outcome{string(stdout), cmd.ProcessState.ExitCode()}
}
