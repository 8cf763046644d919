package checkout

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"token-optimizer/internal/owner/git"
)

// shellLimit is the longest that one of the settings' commands may run.
const shellLimit = 15 * time.Minute

// Shell is one of the settings' shell lines, ready to run.
type Shell struct {
	Line, Dir, Stdin string
	Env              []string
}

// Run returns what the line printed on both streams, and its status. The error
// is for a line that did not run to its end.
func (s Shell) Run(ctx context.Context) (output string, status int, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, shellLimit, fmt.Errorf("`%s` ran for over %s", s.Line, shellLimit))
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", "-c", s.Line)
	cmd.Dir, cmd.Env, cmd.Stdin = s.Dir, append(git.Unbound(s.Env), "PWD="+s.Dir), strings.NewReader(s.Stdin)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	out, err := cmd.CombinedOutput()
	if _, failed := errors.AsType[*exec.ExitError](err); failed || errors.Is(err, exec.ErrWaitDelay) || err == nil {
		return string(out), cmd.ProcessState.ExitCode(), context.Cause(ctx)
	}
	return "", 0, err
}
