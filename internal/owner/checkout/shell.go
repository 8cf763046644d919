package checkout

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"token-optimizer/internal/owner/git"
)

const (
	// shellLimit is the longest that one of the settings' commands may run.
	shellLimit = 15 * time.Minute
	// keptOutput is how much of a run's start is kept, and the least that is kept of its end.
	keptOutput = 1 << 20
	// drainTime is how long to wait for output from a process that is left running.
	drainTime = 200 * time.Millisecond
	// pollTime is how often a run's processes are counted and measured.
	pollTime = 50 * time.Millisecond
)

// watchdog runs the line $1 with the pair $2 in its environment. If the pipe on descriptor 3 closes with
// nothing said, as it does when this program is killed, it kills the group and every process that has the pair.
const watchdog = `( (read -r _ <&3 || kill -s KILL $(grep -lzx "$2" /proc/[0-9]*/environ | cut -d/ -f3) 0) >/dev/null 2>&1 & )
export "$2"; exec sh -c "$1" 3<&-`

// Shell is a shell line, ready to run.
type Shell struct {
	Line, Dir, Stdin string
	Env              []string
}

// Limits bound a run. Zero Memory is no limit.
type Limits struct {
	Time   time.Duration
	Memory uint64 // resident bytes, of all its processes together
}

// Result is how a run ended.
type Result struct {
	Status                int // as a shell reports it
	TimedOut, OutOfMemory bool
	Output                string // both streams; of a flood, the start and the end
	Time                  time.Duration
	Memory                uint64 // the most that was seen
}

// Run runs one of the settings' commands, which may leave a server running. It returns what the
// line printed on both streams, and its status. The error is for a line that did not run to its end.
func (s Shell) Run(ctx context.Context) (output string, status int, err error) {
	result, err := s.run(ctx, Limits{Time: shellLimit}, true)
	if err == nil && result.TimedOut {
		err = fmt.Errorf("`%s` ran for over %s", s.Line, shellLimit)
	}
	return result.Output, result.Status, err
}

// run ends every process that the line started, unless mayLinger is set and the line ends by itself.
func (s Shell) run(ctx context.Context, limits Limits, mayLinger bool) (Result, error) {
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

	timed, cancel := context.WithTimeout(ctx, limits.Time)
	defer cancel()
	mark := NewMark()
	child := exec.CommandContext(timed, "sh", "-c", watchdog, "sh", s.Line, mark)
	child.Dir, child.Env, child.Stdin = s.Dir, append(git.Unbound(s.Env), "PWD="+s.Dir), strings.NewReader(s.Stdin)
	child.Stdout, child.Stderr, child.ExtraFiles, child.WaitDelay = sink, sink, []*os.File{watch}, drainTime
	// With a session of its own, a test cannot stop on the user's terminal.
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	start := time.Now()
	err = child.Start()
	sink.Close()
	if err != nil {
		return Result{}, fmt.Errorf("start `%s`: %w", s.Line, err)
	}
	text, ended := make(chan string), make(chan error)
	go func() { text <- keepEnds(output) }()
	go func() { ended <- child.Wait() }()

	var result Result
	started := family{mark: mark, session: child.Process.Pid}
	for running := true; running; {
		select {
		case <-ended:
			running = false
		case <-time.After(pollTime):
			result.Memory = max(result.Memory, started.scan())
			if result.OutOfMemory = limits.Memory > 0 && result.Memory > limits.Memory; result.OutOfMemory {
				started.kill()
			}
		}
	}
	result.Status, result.TimedOut, result.Time = status(child.ProcessState), timed.Err() != nil, time.Since(start)
	if mayLinger && !result.TimedOut {
		fmt.Fprintln(alive)
	} else {
		started.kill()
		_ = syscall.Kill(-child.Process.Pid, syscall.SIGKILL) // for systems with no /proc
	}
	_ = output.SetReadDeadline(time.Now().Add(drainTime))
	result.Output = <-text
	return result, context.Cause(ctx)
}

// NewMark returns a NAME=value pair by which to find a command's processes. The name
// is new each time, so that a run inside a run carries the marks of both.
func NewMark() string { return "OWNER_RUN_" + rand.Text() + "=1" }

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

// family is the processes that one command started: those in its session, those with its mark in
// their environment, and their children. It reads /proc, and is empty on a system without one.
type family struct {
	mark    string
	session int
	known   map[int]bool // whether each process of the last scan is a member
}

// KillByEnv ends every process that has the NAME=value pair in its environment, and their children.
func KillByEnv(pair string) { (&family{mark: pair, session: -1}).kill() }

// scan finds the members, and returns their resident memory in bytes.
func (f *family) scan() (memory uint64) {
	const state, parent, session, resident = 0, 1, 3, 21 // fields of /proc/PID/stat, after the name
	now := map[int]bool{}
	var isMember func(name string) bool
	isMember = func(name string) bool {
		pid, err := strconv.Atoi(name)
		if member, seen := now[pid]; seen || err != nil {
			return member
		}
		now[pid] = false
		if member, seen := f.known[pid]; seen && !member {
			return false
		}
		stat, _ := os.ReadFile("/proc/" + name + "/stat") // it may have just ended
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) <= resident || fields[state] == "Z" {
			return false
		}
		if f.known[pid] || fields[session] == strconv.Itoa(f.session) || isMember(fields[parent]) || f.isMarked(name) {
			pages, _ := strconv.ParseUint(fields[resident], 10, 64)
			now[pid], memory = true, memory+pages*uint64(os.Getpagesize())
		}
		return now[pid]
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		isMember(entry.Name())
	}
	f.known = now
	return memory
}

func (f *family) isMarked(pid string) bool {
	env, _ := os.ReadFile("/proc/" + pid + "/environ") // another user's is not ours
	return strings.Contains("\x00"+string(env), "\x00"+f.mark+"\x00")
}

// kill ends the members, and looks again until none has started another.
func (f *family) kill() {
	killed := map[int]bool{}
	for found := true; found; {
		// A process that was starting may have shown no environment, so all the others are read again.
		maps.DeleteFunc(f.known, func(_ int, member bool) bool { return !member })
		f.scan()
		found = false
		for pid, member := range f.known {
			if member && !killed[pid] {
				_ = syscall.Kill(pid, syscall.SIGKILL) // it may have just ended
				killed[pid], found = true, true
			}
		}
	}
}
