//go:build unix

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestStatusAndDeathBySignalAreTheChilds(t *testing.T) {
	m := newMachine(t)
	for _, status := range []int{0, 1, 2, 7, 126, 127, 255} {
		want(t, m.Ours("run", "--", "sh", "-c", fmt.Sprintf("echo out; echo err >&2; exit %d", status)), output{Stdout: "out\n", Stderr: "err\n", Status: status})
	}
	for _, sig := range []syscall.Signal{
		syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGILL, syscall.SIGABRT, syscall.SIGBUS,
		syscall.SIGKILL, syscall.SIGUSR1, syscall.SIGSEGV, syscall.SIGPIPE, syscall.SIGTERM,
	} {
		script := fmt.Sprintf("ulimit -c 0; noisy; kill -%d $$", sig)
		want(t, m.Ours("run", "--fold-failures", "--", "sh", "-c", script), m.Run(m.Command("sh", "-c", script)))
	}
}

func TestProgramIsFoundAsBashFindsIt(t *testing.T) {
	m := newMachine(t)
	must(t, os.Chmod(m.Write("tools/plain", `echo "plain $1 ${BASH_VERSION:+bash}"`), 0o700))
	must(t, os.Chmod(m.Write("orphan", "#!/no/such/shell\n"), 0o700))
	must(t, os.Chmod(m.Write("garbage", "\x00\x01\x02"), 0o700))
	m.Write("tools/locked", "echo no")
	m.Write("tools/noisy", "not executable, so the next on PATH runs")
	for line, expected := range map[string]output{
		"plain x":         {Stdout: "plain x bash\n"},
		"noisy 3":         {Stdout: noise, Status: 3},
		"no-such-program": {Stderr: "token-optimizer: no-such-program: command not found\n", Status: 127},
		"./missing":       {Stderr: "token-optimizer: ./missing: no such file or directory\n", Status: 127},
		"./orphan":        {Stderr: "token-optimizer: ./orphan: cannot execute: its interpreter was not found\n", Status: 127},
		"locked":          {Stderr: "token-optimizer: locked: permission denied\n", Status: 126},
		"./tools":         {Stderr: "token-optimizer: ./tools: is a directory\n", Status: 126},
		"./garbage":       {Stderr: "token-optimizer: ./garbage: exec format error\n", Status: 126},
	} {
		want(t, m.Bash(`PATH=tools:$PATH; "$W" run -- `+line), expected)
	}
}

func TestChildGetsTheSameWorld(t *testing.T) {
	m := newMachine(t)
	m.Env[1] = "PATH=" + m.Bin + ":/usr/bin:/bin"
	m.Stub("show", `printf '<%s>' "$@"`)
	for _, line := range []string{
		`show -h --help -- --hold 'a > b' '' '$HOME' "it's"`,
		"env",
		"sh -c 'pwd; umask; ulimit -n'",
		"wc -l < noise.txt",
		"cat <<EOF\nheredoc\nEOF",
		"sh -c 'echo extra >&3' 3>&1",
	} {
		want(t, m.Bash(`ulimit -Sn 200; "$W" run -- `+line+"\nexit"), m.Bash("ulimit -Sn 200; "+line+"\nexit"))
	}
	want(t, m.Bash(`trap '' HUP; "$W" run -- sh -c 'kill -HUP $$; echo alive'`), output{Stdout: "alive\n"})
}

// running is our binary in a process group of its own, as Devin starts it.
type running struct {
	*exec.Cmd
	t      *testing.T
	stdin  io.Writer
	stdout *bufio.Reader
}

func start(t *testing.T, m *machine, args ...string) running {
	t.Helper()
	cmd := m.Command(binary, append([]string{"run"}, args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdin, err := cmd.StdinPipe()
	must(t, err)
	r, w, err := os.Pipe()
	must(t, err)
	must(t, r.SetReadDeadline(time.Now().Add(patience)))
	cmd.Stdout, cmd.Stderr = w, w
	must(t, cmd.Start())
	w.Close()
	t.Cleanup(func() {
		if cmd.ProcessState == nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
			_ = cmd.Wait()
		}
		r.Close()
	})
	return running{Cmd: cmd, t: t, stdin: stdin, stdout: bufio.NewReader(r)}
}

func (r running) expect(text string) {
	r.t.Helper()
	got := make([]byte, len(text))
	if _, err := io.ReadFull(r.stdout, got); err != nil || string(got) != text {
		r.t.Fatalf("read %.200q, %v; want %.200q", got, err, text)
	}
}

// finish expects the rest of the output, up to its end, and the status.
func (r running) finish(rest string, status int) {
	r.t.Helper()
	got, err := io.ReadAll(r.stdout)
	must(r.t, err)
	_ = r.Wait()
	want(r.t, output{Stdout: string(got), Status: exitStatus(r.ProcessState)}, output{Stdout: rest, Status: status})
}

func (r running) answer() {
	_, err := io.WriteString(r.stdin, "yes\n")
	must(r.t, err)
}

func waitUntilReady(t *testing.T, m *machine) {
	t.Helper()
	eventually(t, "the child is ready", func() bool { return exists(filepath.Join(m.Project, "ready")) })
}

func TestPromptAppearsAtOnce(t *testing.T) {
	r := start(t, newMachine(t), "--hold", "1h", "--", "sh", "-c", `printf 'Continue? '; read -r reply; echo "got $reply"`)
	r.expect("Continue? ")
	r.answer()
	r.finish("got yes\n", 0)
}

func TestUnfinishedTestLineIsNoPrompt(t *testing.T) {
	r := start(t, newMachine(t), "--", "sh", "-c", `noisy; printf 'test_total[1] '; sleep 0.5; echo PASSED`)
	r.expect("[token-optimizer: ")
}

func TestSlowCommandStreamsRawOnceTheHoldRunsOut(t *testing.T) {
	m := newMachine(t)
	r := start(t, m, "--hold", "100ms", "--", "sh", "-c", "echo ready; read -r _; noisy")
	r.expect("ready\n")
	r.answer()
	r.finish(noise, 0)
	if exists(m.State("captures")) {
		t.Error("streamed output was stored")
	}
}

func TestSignalToTheWrapperAloneIsForwarded(t *testing.T) {
	slow(t, "waits out the time that a child has to clean up")
	m := newMachine(t)
	r := start(t, m, "--hold", "1h", "--", "sh", "-c", "noisy; : >ready; exec sleep 300")
	waitUntilReady(t, m)
	must(t, r.Process.Signal(syscall.SIGTERM))
	r.finish(noise, -int(syscall.SIGTERM))
}

func TestSignalToTheGroupArrivesOnce(t *testing.T) {
	m := newMachine(t)
	r := start(t, m, "--", "sh", "-c", `trap 'echo caught' TERM; echo phase1; : >ready; until read -r _; do :; done; exit 3`)
	waitUntilReady(t, m)
	must(t, syscall.Kill(-r.Process.Pid, syscall.SIGTERM))
	r.expect("phase1\n")
	time.Sleep(100 * time.Millisecond) // room for a second signal, if one were sent at once
	r.answer()
	r.finish("caught\n", 3)
}

func TestSlowCleanUpGetsNoSecondSignal(t *testing.T) {
	slow(t, "the clean-up takes seconds")
	m := newMachine(t)
	r := start(t, m, "--", "sh", "-c", `trap 'trap - TERM; sleep 2; echo clean; exit 3' TERM; : >ready; read -r _`)
	waitUntilReady(t, m)
	must(t, syscall.Kill(-r.Process.Pid, syscall.SIGTERM))
	r.finish("clean\n", 3)
}

func TestSignalOfACrashToTheGroupActsAsNatively(t *testing.T) {
	m := newMachine(t)
	for _, sig := range []syscall.Signal{
		syscall.SIGABRT, syscall.SIGSEGV, syscall.SIGBUS, syscall.SIGFPE, syscall.SIGILL, syscall.SIGTRAP, syscall.SIGSYS,
	} {
		dies := fmt.Sprintf("ulimit -c 0; noisy; kill -%d 0", sig)
		start(t, m, "--", "sh", "-c", dies).finish(noise, -int(sig))
		survives := fmt.Sprintf("trap 'echo caught' %d; %s; exit 3", sig, dies)
		start(t, m, "--", "sh", "-c", survives).finish(noise+"caught\n", 3)
	}
}

func TestKilledWrapperTakesItsChild(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux signals a child on its parent's death")
	}
	m := newMachine(t)
	r := start(t, m, "--", "sh", "-c", "echo $$ >pid; : >ready; exec sleep 60")
	waitUntilReady(t, m)
	must(t, r.Process.Kill())
	pid, err := strconv.Atoi(strings.TrimSpace(read(t, filepath.Join(m.Project, "pid"))))
	must(t, err)
	eventually(t, "the child is gone", func() bool {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return err != nil || strings.Contains(string(stat), ") Z ")
	})
}

func TestBackgroundChildNeitherHoldsUsNorDies(t *testing.T) {
	m := newMachine(t)
	must(t, syscall.Mkfifo(filepath.Join(m.Project, "gate"), 0o600))
	r := start(t, m, "--hold", "1h", "--", "sh", "-c", "(read -r _ <gate; echo later; echo last >&2) 2>&1 & echo started")
	stuck := time.AfterFunc(patience, func() { _ = syscall.Kill(-r.Process.Pid, syscall.SIGKILL) })
	must(t, r.Wait())
	stuck.Stop()
	r.expect("started\n")
	m.Write("gate", "go\n")
	r.finish("later\nlast\n", 0)
}

func TestClosedFullAndSlowStdout(t *testing.T) {
	m := newMachine(t)
	want(t, m.Bash(`"$W" run -- seq 9999999 | head -1; exit "${PIPESTATUS[0]}"`), output{Stdout: "1\n", Status: 141})
	want(t, m.Bash(`"$W" run -- sh -c 'echo x; : >ran; exit 7' >&-; echo $? ran*`), output{Stdout: "7 ran\n"})
	if exists("/dev/full") {
		const complaint = "token-optimizer: write error: no space left on device\n"
		want(t, m.Bash(`"$W" run -- seq 9999999 >/dev/full`), output{Stderr: complaint, Status: 1})
		want(t, m.Bash(`"$W" run -- sh -c 'echo warn >&2; echo ok' 2>/dev/full`), output{Stdout: "ok\n"})
		want(t, m.Bash(`"$W" run -- noisy 5 >/dev/full`), output{Stderr: complaint, Status: 5})
	}

	var fds [2]int
	syscall.ForkLock.RLock()
	must(t, syscall.Pipe(fds[:]))
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	syscall.ForkLock.RUnlock()
	r, w := os.NewFile(uintptr(fds[0]), "r"), os.NewFile(uintptr(fds[1]), "w")
	defer r.Close()
	must(t, syscall.SetNonblock(fds[1], true))
	cmd := m.Command(binary, "run", "--", "head", "-c", "1000000", "/dev/zero")
	cmd.Stdout = w
	must(t, cmd.Start())
	w.Close()
	time.Sleep(200 * time.Millisecond) // let the pipe fill
	n, err := io.Copy(io.Discard, r)
	if waited := cmd.Wait(); n != 1_000_000 || err != nil || waited != nil {
		t.Errorf("a slow non-blocking pipe got %d bytes: %v, %v", n, err, waited)
	}
}

func TestStreamsKeepTheirOrder(t *testing.T) {
	slow(t, "rests between the streams' turns")
	m := newMachine(t)
	const turns = `sh -c 'for i in 1 2 3; do echo out$i; sleep $0; echo err$i >&2; sleep $0; done'`
	expected := output{Stdout: "out1\nerr1\nout2\nerr2\nout3\nerr3\n"}
	want(t, m.Bash(`"$W" run --merged -- `+turns+" 0"), expected)
	want(t, m.Bash(`"$W" run -- `+turns+" 0.3 2>&1"), expected)
	foldedID(t, m.Bash(`"$W" run --merged -- sh -c 'noisy >&2'`).Stdout)
}
