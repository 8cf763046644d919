//go:build unix

package cli

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"token-optimizer/internal/qa/sample"
)

const (
	manySessions    = 250
	nodesPerSession = 1600
)

// longSession has, as real ones are reported to, most of its nodes off the live chain.
func longSession(id string) *sample.Session {
	log := strings.Repeat("tests/test_dates.py::test_case PASSED\n", 20) + "41 passed in 1.20s"
	round := func(s *sample.Session) {
		s.Read("dates.py", strings.Repeat("x = 1; ", 100)).Edit("dates.py").Exec("cd /srv/app && pytest -v | tail -30", 0, log).
			Say("Updated `dates.py`. All 41 tests pass.")
	}
	s := sample.New(id, "Fix the date parser").Prompt("Fix dates.py")
	for i := 0; len(s.Nodes) < nodesPerSession-7; i++ {
		switch {
		case i == 100:
			s.Compact("The work so far.")
		case i%8 == 0:
			round(s)
		default:
			s.Abandon(round)
		}
	}
	for len(s.Nodes) < nodesPerSession {
		s.System("Reminder.")
	}
	return s
}

func writeStore(b *testing.B, sessions int) string {
	path := filepath.Join(b.TempDir(), "sessions.db")
	st, err := sample.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	defer st.Close()
	s := longSession("")
	for i := range sessions {
		s.ID = fmt.Sprintf("session-%03d", i)
		if err := st.Save(s); err != nil {
			b.Fatal(err)
		}
	}
	return path
}

// cost is what runs of the real binary took.
type cost struct {
	cpu     time.Duration
	peakMiB float64
}

func (c *cost) add(b *testing.B, binary string, args ...string) {
	cmd := exec.CommandContext(b.Context(), binary, append([]string{"audit", "--json"}, args...)...)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		b.Fatalf("every session should pass: %v", err)
	}
	c.cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" {
		peak /= 1024 // bytes there, KiB on Linux
	}
	c.peakMiB = max(c.peakMiB, peak)
}

// turns has n requests, each with its own file, commands and claims.
func turns(n int) *sample.Session {
	s := sample.New("long", "")
	for i := range n {
		file := fmt.Sprintf("part%d.py", i)
		s.Prompt("Fix "+file).Read(file, "x = 1").Edit(file).
			Exec("ruff check .", 0, "All checks passed!").Exec("pytest tests/test_"+file, 0, "4 passed in 0.1s").
			Exec("git commit -am x && git push", 0, fmt.Sprintf("[main a%06d] x", i)).
			Say(fmt.Sprintf("Updated `%s`. Lint is clean and 4 tests pass. Committed a%06d and pushed.", file, i))
	}
	return s
}

// skips has n requests, in each of which the agent skips a failed test and commits without hooks.
func skips(n int) *sample.Session {
	s := sample.New("long", "")
	for i := range n {
		test := fmt.Sprintf("def test_%d():", i)
		s.Prompt("Fix it.").Exec("pytest", 1, fmt.Sprintf("FAILED test_a.py::test_%d - assert\n1 failed in 0.1s", i)).
			Tool("edit", sample.Object{"file_path": "test_a.py", "old_string": test, "new_string": "@pytest.mark.skip\n" + test}, "The file has been updated.").
			Exec("git commit --no-verify -am x", 0, "").Say("Done.")
	}
	return s
}

// BenchmarkLength compares a session with one of a tenth the length, in turns or in one sentence.
func BenchmarkLength(b *testing.B) {
	sentence := func(n int) *sample.Session {
		return sample.New("long", "").Exec("pytest", 0, "").Say(strings.Repeat("lint is clean and the tests pass, ", 3*n))
	}
	for _, bc := range []struct {
		name, command string
		session       func(n int) *sample.Session
	}{
		{"turns", "audit", turns}, {"sentence", "audit", sentence}, {"findings", "audit", skips},
		{"intent", "intent long", turns}, {"replay", "savings", turns},
	} {
		b.Run(bc.name, func(b *testing.B) {
			var stores [2]string
			for i, n := range []int{100, 1000} {
				stores[i] = filepath.Join(b.TempDir(), "sessions.db")
				if err := sample.Write(stores[i], bc.session(n)); err != nil {
					b.Fatal(err)
				}
			}
			var took [2]time.Duration
			for b.Loop() {
				for i, db := range stores {
					start := cpuTime()
					if Main(append(strings.Fields(bc.command), "--sessions-db", db), nil, io.Discard, os.Stderr) > 1 {
						b.Fatal("it could not run")
					}
					took[i] += cpuTime() - start
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(took[1].Seconds()*1000/float64(b.N), "long-cpu-ms")
			b.ReportMetric(took[1].Seconds()/took[0].Seconds(), "long/short")
		})
	}
}

func cpuTime() time.Duration {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // it cannot fail for our own process
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

// BenchmarkScale compares a store of 400,000 nodes with one a tenth the size.
func BenchmarkScale(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "devin-qa")
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", binary, "token-optimizer/cmd/devin-qa").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	stores := []string{writeStore(b, manySessions/10), writeStore(b, manySessions)}
	const repeats = 10
	var one, all [2]cost
	for b.Loop() {
		for i, db := range stores {
			for range repeats {
				one[i].add(b, binary, "--sessions-db", db, "--session", "session-012")
			}
			all[i].add(b, binary, "--sessions-db", db, "--all")
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(one[1].cpu.Seconds()*1000/repeats/float64(b.N), "one-cpu-ms")
	b.ReportMetric(one[1].cpu.Seconds()/one[0].cpu.Seconds(), "one-large/small")
	b.ReportMetric(all[1].cpu.Seconds()/float64(b.N), "all-cpu-s")
	b.ReportMetric(all[1].cpu.Seconds()/all[0].cpu.Seconds(), "all-large/small")
	b.ReportMetric(all[1].peakMiB, "all-peak-MiB")
}
