//go:build unix

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"token-optimizer/internal/optimizer/capture"
	"token-optimizer/internal/optimizer/ledger"
)

// inParallel calls job with 0 to n-1, on the given number of goroutines.
func inParallel(n, workers int, job func(i int)) {
	var next atomic.Int64
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				job(i)
			}
		})
	}
	group.Wait()
}

// recoverKept checks that each ID gives its own output or has expired, and
// returns how many are kept.
func recoverKept(t *testing.T, m *machine, ids []string, original func(i int) string) int {
	t.Helper()
	var kept atomic.Int64
	inParallel(len(ids), 4, func(i int) {
		if got := m.Ours("recover", ids[i]); got.Status == 0 {
			kept.Add(1)
			want(t, got, output{Stdout: original(i)})
		} else {
			wantRefusal(t, got, "has expired")
		}
	})
	return int(kept.Load())
}

func TestThousandCallsThirtyTwoAtATime(t *testing.T) {
	slow(t, "starts thousands of processes")
	m := newBareMachine(t) // not in parallel: its load would starve the tests of signals
	m.Write("noise.txt", noise)
	m.Install(allow("numbered"))
	m.Stub("numbered", `echo "call $1"; exec cat noise.txt`)
	d := m.NewSession()
	ids := make([]string, 1000)
	inParallel(len(ids), 32, func(i int) {
		call := d.PreToolUse(d.NewCall(input{Command: "numbered " + strconv.Itoa(i)}))
		var approvals atomic.Int64
		inParallel(2, 2, func(int) {
			if d.PermissionRequest(call) {
				approvals.Add(1)
			}
		})
		if approvals.Load() != 1 {
			t.Errorf("call %d was approved %d times", i, approvals.Load())
		}
		if _, ids[i] = header(m.Bash(call.Input.Command).Stdout); ids[i] == "" {
			t.Errorf("call %d was not folded", i)
		}
	})
	contents, err := ledger.Read(m.State(), time.Now())
	if err != nil || len(contents.Rows) != 2000 || contents.Damaged != 0 {
		t.Errorf("the ledger has %d whole rows and %d torn: %v", len(contents.Rows), contents.Damaged, err)
	}
	if left, _ := filepath.Glob(m.State("tickets", "t1-*")); len(left) > 0 {
		t.Errorf("%d tickets are left", len(left))
	}
	if kept := recoverKept(t, m, ids, func(i int) string { return fmt.Sprintf("call %d\n%s", i, noise) }); kept != len(ids) {
		t.Errorf("%d captures are kept", kept)
	}
}

// killAtRandom runs our binary and kills it at some point within span, if it lasts that long.
func killAtRandom(t *testing.T, m *machine, random *rand.Rand, span time.Duration, args ...string) string {
	t.Helper()
	var stdout strings.Builder
	cmd := m.Command(binary, args...)
	cmd.Stdout = &stdout
	must(t, cmd.Start())
	timer := time.AfterFunc(time.Duration(random.Int64N(int64(span))), func() { _ = cmd.Process.Kill() })
	_ = cmd.Wait()
	timer.Stop()
	return stdout.String()
}

func timed(action func()) time.Duration {
	began := time.Now()
	action()
	return time.Since(began)
}

func TestKillsDuringRunAndPruningLeaveNoDanglingID(t *testing.T) {
	slow(t, "starts hundreds of processes")
	m := newMachine(t)
	random := rand.New(rand.NewPCG(1, 2))
	var first string
	span := 2 * timed(func() { first = foldedID(t, m.Ours("run", "--", "noisy").Stdout) })
	old := time.Now().Add(-2 * capture.DefaultLimits().Age)
	for round := range 100 {
		// Give every run pruning to do, and make it due.
		_ = os.Remove(m.State("captures", "pruned"))
		for i := range 50 {
			if path := m.State("captures", strconv.Itoa(100_000_000_000+i)); !exists(path) {
				must(t, os.Chtimes(m.Write(path, "filler"), old, old))
			}
		}
		if _, id := header(killAtRandom(t, m, random, span, "run", "--", "noisy")); id != "" {
			want(t, m.Ours("recover", id), output{Stdout: noise})
		}
		if t.Failed() {
			t.Fatalf("in round %d", round)
		}
	}
	m.Write(m.State("captures", "tmp-left"), "half")
	_ = os.Remove(m.State("captures", "pruned"))
	leftovers, _ := filepath.Glob(m.State("captures", "tmp-*"))
	for _, path := range leftovers {
		must(t, os.Chtimes(path, old, old))
	}
	for _, id := range []string{first, foldedID(t, m.Ours("run", "--", "noisy").Stdout)} {
		want(t, m.Ours("recover", id), output{Stdout: noise})
	}
	for _, stale := range []string{"1000000000??", "tmp-*"} {
		if left, _ := filepath.Glob(m.State("captures", stale)); len(left) > 0 {
			t.Errorf("left behind: %s", left)
		}
	}
}

func TestKilledSealIsWholeOrCanBeRepeated(t *testing.T) {
	slow(t, "starts hundreds of processes")
	m := newMachine(t)
	random := rand.New(rand.NewPCG(3, 4))
	first := prepare(m, noise, "")
	span := 2 * timed(func() { first.seal("0") })
	for range 50 {
		p := prepare(m, noise, "")
		killAtRandom(t, m, random, span, "seal", "--capture", p.dir, "--exit-code", "0")
		if again := p.seal("0"); again.Status != 0 {
			wantRefusal(t, again, "already sealed")
		}
		want(t, m.Ours("recover", filepath.Base(p.dir)), output{Stdout: noise})
		if left, _ := filepath.Glob(p.file("tmp-*")); len(left) > 0 {
			t.Errorf("left behind: %s", left)
		}
	}
}

func TestCommandRunsWhateverIsWrongWithTheState(t *testing.T) {
	for name, script := range map[string]string{
		"no HOME":         `unset HOME`,
		"HOME is missing": `HOME=/dev/null/home`,
		"state is a file": `mkdir -p ~/.local/state && : >~/.local/state/token-optimizer`,
		"state is a link": `mkdir -p ~/.local/state && mkdir -m 700 ~/other && ln -s ~/other ~/.local/state/token-optimizer`,
		"state is shared": `mkdir -p ~/.local/state && mkdir -m 777 ~/.local/state/token-optimizer`,
		"no room":         `ulimit -f 0`,
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			want(t, m.Bash(script+`; "$W" run --fold-failures -- noisy 3`), output{Stdout: noise, Status: 3})
			if left, _ := filepath.Glob(m.State("captures", "*")); len(left) > 0 {
				t.Errorf("left behind: %s", left)
			}
		})
	}
}

func TestCommandRunsWithNoRoomForPipes(t *testing.T) {
	m := newMachine(t)
	for limit := 8; limit <= 16; limit++ {
		want(t, m.Bash(fmt.Sprintf(`ulimit -n %d; "$W" run -- head -1 noise.txt`, limit)), output{Stdout: "TAP version 13\n"})
	}
}

func TestReadOnlyHome(t *testing.T) {
	m := newMachine(t)
	must(t, os.Chmod(m.Home, 0o555))
	cmd := m.Command(binary, "run", "--", "cat")
	cmd.Stdin, cmd.Dir = strings.NewReader(noise), "/"
	if os.Geteuid() == 0 { // modes do not bind root
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	}
	want(t, m.Run(cmd), output{Stdout: noise})
}

func TestFullDisk(t *testing.T) {
	m := newMachine(t)
	const inTinyHome = `unshare -Urm sh -c 'mount -t tmpfs -o size=16k,mode=700 none "$HOME" && eval "$0"' `
	if m.Bash(inTinyHome+"true").Status != 0 {
		t.Skip("cannot mount a small file system here")
	}
	got := m.Bash(inTinyHome + `'cat /dev/zero >"$HOME/fill" 2>/dev/null; "$W" run --fold-failures -- noisy 3'`)
	want(t, got, output{Stdout: noise, Status: 3})
}

func TestUnwritableTicketMeansNoRewrite(t *testing.T) {
	m := newMachine(t)
	m.Install(allow("noisy"))
	m.Write(m.State("tickets"), "not a folder")
	if got := m.NewSession().Exec(input{Command: "noisy"}); got.Output != noise || wrapped(got.Input) {
		t.Errorf("it ran as %q", got.Input.Command)
	}
}

func TestDamagedLedgerAndAClockSetBack(t *testing.T) {
	m := newMachine(t)
	m.Install(allow("noisy"))
	d := m.NewSession()
	execFolded(t, d, "noisy")
	files, _ := filepath.Glob(m.State("*", "*"))
	future := time.Now().AddDate(1, 0, 0)
	for _, path := range files {
		must(t, os.Chtimes(m.Write(path, "\x00damaged"), future, future))
	}
	if _, original := execFolded(t, d, "noisy"); original != noise {
		t.Error("recover gave other bytes")
	}
}

// The limit counts memory that a process may write, so it stops one that holds all its input.
func TestAnySizeUnderAMemoryCap(t *testing.T) {
	slow(t, "pipes hundreds of megabytes")
	m := newMachine(t)
	const capped = `ulimit -d 196608; "$W" `
	want(t, m.Bash(capped+`run -- sh -c 'yes | head -c 400000000' | wc -c | tr -d ' '`), output{Stdout: "400000000\n"})
	want(t, m.Bash(capped+`run -- sh -c "head -c 50000000 /dev/zero | tr '\0' x" | wc -c | tr -d ' '`), output{Stdout: "50000000\n"})
	m.Install(allow("make"))
	want(t, m.Bash(`yes | { `+capped+`hook; }`), output{})
	for _, config := range []string{strings.Repeat("[", 1<<20), "// c\n[" + strings.Repeat("1,", 500_000) + "]"} {
		m.Write(".devin/config.json", config)
		m.Write("payload", payloadFor(`{"command":"make"}`))
		want(t, m.Bash(capped+`hook <payload`), output{})
	}
}
