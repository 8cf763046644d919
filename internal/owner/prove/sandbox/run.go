package sandbox

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

const (
	// keptOutput is how much of a run's start is kept, and the least that is kept of its end.
	keptOutput = 1 << 20
	// drainTime is how long to wait for output from a process that has left the group.
	drainTime = 200 * time.Millisecond
)

// watched runs $1 beside a watchdog that kills the process group when the
// pipe on descriptor 3 closes, which it does however this program ends.
const watched = `( (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & ); exec sh -c "$1" 3<&-`

// Result is how a run ended.
type Result struct {
	Status   int // as a shell reports it
	TimedOut bool
	Output   string // both streams; of a flood, the start and the end
	Time     time.Duration
}

// Run runs cmd in the copy for at most limit, and then ends every process that it started.
func (c *Copy) Run(ctx context.Context, cmd Command, limit time.Duration) (Result, error) {
	watch, alive, err := os.Pipe()
	if err != nil {
		return Result{}, err
	}
	defer watch.Close()
	defer alive.Close()
	output, sink, err := os.Pipe()
	if err != nil {
		return Result{}, err
	}
	defer output.Close()

	cmd = c.localise(cmd)
	timed, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	child := exec.CommandContext(timed, "sh", "-c", watched, "sh", cmd.Line)
	child.Dir, child.Env = cmd.Dir, cmd.Env
	child.Stdout, child.Stderr, child.ExtraFiles = sink, sink, []*os.File{watch}
	// With a session of its own, a test cannot stop on the user's terminal.
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	start := time.Now()
	err = child.Start()
	sink.Close()
	if err != nil {
		return Result{}, fmt.Errorf("start the tests: %w", err)
	}
	text := make(chan string)
	go func() { text <- keepEnds(output) }()

	_ = child.Wait() // the status is read below
	result := Result{Status: status(child.ProcessState), TimedOut: timed.Err() != nil, Time: time.Since(start)}
	_ = syscall.Kill(-child.Process.Pid, syscall.SIGKILL) // the watchdog keeps the group's ID ours
	_ = output.SetReadDeadline(time.Now().Add(drainTime))
	result.Output = <-text
	return result, ctx.Err()
}

func status(state *os.ProcessState) int {
	const signalled = 128
	if wait, ok := state.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		return signalled + int(wait.Signal())
	}
	return state.ExitCode()
}

func keepEnds(r io.Reader) string {
	var parts [3][]byte // the first, and the last two
	for i := 0; ; i++ {
		part, err := io.ReadAll(io.LimitReader(r, keptOutput))
		if i == 0 {
			parts[0] = part
		} else {
			parts[1], parts[2] = parts[2], part
		}
		if err != nil || len(part) < keptOutput {
			return string(parts[0]) + string(parts[1]) + string(parts[2])
		}
	}
}
