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

	"token-optimizer/internal/files"
	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/install"
	"token-optimizer/internal/optimizer/runner"
	"token-optimizer/internal/optimizer/settings"
)

// scratch is a temporary home and project, in which the probe calls hooks as a host does.
type scratch struct {
	home, project string
	trouble       error // the first process that did not start or end
}

type outcome struct {
	stdout string
	status int
}

// fill gives the folders an install for the hosts, a rule that allows grep, and a file to search.
func (s *scratch) fill(hosts []*Host) error {
	var modes []string
	for _, h := range hosts {
		modes = append(modes, fmt.Sprintf(`%q: {"mode": %q}`, h.Name, install.After))
	}
	dirs := paths.Under(s.home)
	for path, text := range map[string]string{
		dirs.DevinConfig():                 `{"permissions": {"allow": ["Exec(grep)"]}}`,
		settings.RecordPath(dirs):          `{"mode": "auto", "hosts": {` + strings.Join(modes, ", ") + `}}`,
		filepath.Join(s.project, haystack): needles("needle %[2]d\n"),
	} {
		if err := files.Replace(path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (s *scratch) run(line, stdin string) outcome {
	ctx, cancel := context.WithTimeout(context.Background(), host.Seconds*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, runner.Bash(), "-c", line)
	cmd.Env = []string{paths.HomeVar + "=" + s.home, "PATH=" + os.Getenv("PATH"), "DEVIN_PROJECT_DIR=" + s.project}
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = s.project, strings.NewReader(stdin), time.Second
	stdout, err := cmd.Output()
	if s.trouble == nil && (cmd.ProcessState == nil || ctx.Err() != nil) {
		s.trouble = fmt.Errorf("%s: %w", line, cmp.Or(ctx.Err(), err))
	}
	return outcome{string(stdout), cmd.ProcessState.ExitCode()}
}
