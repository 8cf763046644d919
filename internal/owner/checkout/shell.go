package checkout

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"token-optimizer/internal/owner/git"
)

const (
	// shellLimit is the longest that one of the settings' commands may run.
	shellLimit = 15 * time.Minute
	// keptOutput is how much of a run's start is kept, and how much of its end.
	keptOutput = 1 << 20
	// drainTime is how long to wait for output from a process that is left running.
	drainTime = 200 * time.Millisecond
	// pollTime is how often a run's processes are counted and measured.
	pollTime = 50 * time.Millisecond
	// signalled is what a shell adds to the number of the signal that ended a command.
	signalled = 128
)

// watchdog runs the line $1 with the pair $2 in its environment. Each line on descriptor 3 lists the processes
// that have left the group. If that pipe closes without the word "done", as it does when this program is
// killed, it kills the last list, every process that has the pair, and the group.
const watchdog = `( (last=; while read -r line <&3; do [ "$line" = done ] && exit; last=$line; done
kill -s KILL $last $(grep -lzx "$2" /proc/[0-9]*/environ | cut -d/ -f3) 0) >/dev/null 2>&1 & )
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
	FailedBuilds          int    // by compilers in PATH, in a copy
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
	var output clippedBuffer
	timed, cancel := context.WithTimeout(ctx, limits.Time)
	defer cancel()
	mark := "OWNER_RUN_" + rand.Text() + "=1" // the name is new each time, so that a run inside a run carries the marks of both
	child := exec.CommandContext(timed, "sh", "-c", watchdog, "sh", s.Line, mark)
	child.Dir, child.Env, child.Stdin = s.Dir, append(git.Unbound(s.Env), "PWD="+s.Dir), strings.NewReader(s.Stdin)
	child.Stdout, child.Stderr, child.ExtraFiles, child.WaitDelay = &output, &output, []*os.File{watch}, drainTime
	// With a session of its own, a test cannot stop on the user's terminal.
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	start := time.Now()
	if err := child.Start(); err != nil {
		return Result{}, fmt.Errorf("start `%s`: %w", s.Line, err)
	}
	watch.Close() // so that a write fails, and does not wait, if the watchdog is gone
	ended := make(chan struct{})
	go func() { _ = child.Wait(); close(ended) }() // the status is in ProcessState

	var result Result
	started := family{mark: mark, session: child.Process.Pid}
	for running := true; running; {
		select {
		case <-ended:
			running = false
		case <-time.After(pollTime):
			result.Memory = max(result.Memory, started.scan())
			fmt.Fprintln(alive, strings.Join(started.detached, " "))
			if result.OutOfMemory = limits.Memory > 0 && result.Memory > limits.Memory; result.OutOfMemory {
				started.kill()
			}
		}
	}
	result.Status, result.TimedOut, result.Time = child.ProcessState.ExitCode(), timed.Err() != nil, time.Since(start)
	if wait, ok := child.ProcessState.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		result.Status = signalled + int(wait.Signal())
	}
	if mayLinger && !result.TimedOut {
		fmt.Fprintln(alive, "done")
	} else {
		started.kill()
		_ = syscall.Kill(-child.Process.Pid, syscall.SIGKILL) // for systems with no /proc
	}
	result.Output = string(output.start) + string(output.end)
	return result, context.Cause(ctx)
}

// clippedBuffer keeps the start and the end of what is written to it.
type clippedBuffer struct{ start, end []byte }

func (b *clippedBuffer) Write(data []byte) (int, error) {
	n := min(len(data), keptOutput-len(b.start))
	b.start, b.end = append(b.start, data[:n]...), append(b.end, data[n:]...)
	b.end = b.end[max(0, len(b.end)-keptOutput):]
	return len(data), nil
}

// family is the processes that one command started: those in its session, those with its mark in
// their environment, and their children. It reads /proc, and is empty on a system without one.
type family struct {
	mark     string
	session  int
	known    map[int]bool // whether each process of the last scan is a member
	detached []string     // the members in another process group
}

// KillByEnv ends every process that has the NAME=value pair in its environment, and their children.
func KillByEnv(pair string) { (&family{mark: pair, session: -1}).kill() }

// scan finds the members, and returns their resident memory in bytes.
func (f *family) scan() (memory uint64) {
	const state, parent, group, session, resident = 0, 1, 2, 3, 21 // fields of /proc/PID/stat, after the name
	now := map[int]bool{}
	f.detached = nil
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
			if fields[group] != strconv.Itoa(f.session) {
				f.detached = append(f.detached, name)
			}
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

//go:embed sitecustomize.py
var siteCustomize []byte

// Prepare returns cmd, whose Dir starts at the top of the tree, with an environment in which no cache answers for a test.
func (t *Tree) Prepare(ctx context.Context, scratch *Scratch, cmd Shell) Shell {
	cmd.Env = append(slices.Clone(cmd.Env),
		"TURBO_FORCE=true", "NX_SKIP_NX_CACHE=true", "NX_DAEMON=false",
		"npm_config_update_notifier=false")
	if _, ok := t.topmost("go.mod"); ok {
		ask := exec.CommandContext(ctx, "go", "env", "GOFLAGS") // the variable would hide what `go env -w` has stored
		ask.Env, ask.Dir = cmd.Env, os.TempDir()
		stored, _ := ask.Output() // without Go there is only the variable
		flags := cmp.Or(strings.TrimSpace(string(stored)), lookup(cmd.Env, "GOFLAGS"))
		// vet would refuse some mutants before a test saw them, and a go test that is killed leaves its build behind.
		cmd.Env = append(cmd.Env, "GOFLAGS="+strings.TrimSpace(flags+" -count=1 -vet=off"),
			"GOTMPDIR="+cmp.Or(lookup(cmd.Env, "GOTMPDIR"), scratch.Dir))
	}
	if dir, ok := t.topmost("Cargo.toml"); ok {
		// Copies that shared a target folder would run each other's builds.
		cmd.Env = append(cmd.Env, "CARGO_TARGET_DIR="+filepath.Join(t.Root, dir, "target"))
	}
	return cmd
}

// topmost returns the folder nearest the top that holds a tracked file of that name.
func (t *Tree) topmost(name string) (dir string, ok bool) {
	for _, file := range t.tracked {
		if path.Base(file) == name && (!ok || strings.Count(file, "/") < strings.Count(path.Join(dir, name), "/")) {
			dir, ok = path.Dir(file), true
		}
	}
	return dir, ok
}

func lookup(env []string, name string) string {
	for _, pair := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

//go:embed compiler.sh
var compilerScript []byte

// compilers is where a copy's watched compilers are, from its top.
const compilers = "../.owner-compilers"

// watchCompilers makes dir a folder for PATH, through which a failed build is seen even if a test hides its output.
func watchCompilers(dir string) error {
	err := os.Mkdir(dir, 0o700)
	for _, name := range []string{"cc", "c++", "gcc", "g++", "clang", "clang++", "go", "cargo", "rustc", "javac", "tsc"} {
		if _, absent := exec.LookPath(name); absent == nil {
			err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), compilerScript, 0o700))
		}
	}
	return err
}

// Run runs a prepared command in the copy, and then ends every process that it started.
func (c *Copy) Run(ctx context.Context, cmd Shell, limits Limits) (Result, error) {
	c.runs++
	env, err := Redirect(cmd.Env, c.tree.Root, c.Root, filepath.Dir(c.Root))
	if err != nil {
		return Result{}, err
	}
	env = append(env, "PATH="+c.path(compilers)+":"+lookup(env, "PATH"))
	result, err := Shell{Line: movePaths(cmd.Line, c.tree.Root, c.Root), Dir: c.path(cmd.Dir), Env: env}.run(ctx, limits, false)
	failures, _ := os.ReadFile(c.path(compilers + "/failures")) // there is no file until one fails
	result.FailedBuilds = len(failures)
	return result, cmp.Or(err, os.RemoveAll(c.path(compilers+"/failures")))
}

// Redirect returns env for a command that runs in dir, a copy of original. The original's paths become
// the copy's, and Python imports the copy's code, by means of a file that is written under scratch.
func Redirect(env []string, original, dir, scratch string) ([]string, error) {
	hooks := filepath.Join(scratch, ".owner-python")
	err := errors.Join(os.MkdirAll(hooks, 0o700), os.WriteFile(filepath.Join(hooks, "sitecustomize.py"), siteCustomize, 0o600))
	env = strings.Split(movePaths(strings.Join(env, "\x00"), original, dir), "\x00")
	return append(env, "OWNER_PROVE_ORIGINAL="+original, "OWNER_PROVE_COPY="+dir,
		"PYTHONPATH="+strings.TrimSuffix(hooks+":"+lookup(env, "PYTHONPATH"), ":"),
		// Python takes a file of the same size, written within the same second, for unchanged.
		"PYTHONDONTWRITEBYTECODE=1",
		// uv would point the user's environment at the copy.
		"UV_NO_SYNC=1"), err
}
