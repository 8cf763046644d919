package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"token-optimizer/internal/files/paths"
)

// job is one process to measure.
type job struct {
	name string
	home paths.Dirs
	argv []string
	// stdin, if set, gives each run its input.
	stdin func() string
	// want must be near the start of the output, to show that the work was done.
	want   string
	status int
	// wraps is a command that the job runs, whose own time is taken off.
	wraps []string
}

type cost struct{ millis, peakMiB float64 }

func (j job) once() cost {
	cmd := exec.Command(j.argv[0], slices.Concat(j.argv[1:], j.wraps)...)
	cmd.Env = []string{"HOME=" + j.home.Home, "PATH=" + os.Getenv("PATH")}
	if j.stdin != nil {
		cmd.Stdin = strings.NewReader(j.stdin())
	}
	stdout, err := cmd.StdoutPipe()
	check(err)
	began := time.Now()
	check(cmd.Start())
	head, _ := io.ReadAll(io.LimitReader(stdout, 400))
	_, _ = io.Copy(io.Discard, stdout)
	_ = cmd.Wait()
	c := cost{millis: time.Since(began).Seconds() * 1000}
	if cmd.ProcessState.ExitCode() != j.status || !bytes.Contains(head, []byte(j.want)) {
		check(fmt.Errorf("%s: %s, and printed %q", cmd, cmd.ProcessState, head))
	}
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		c.peakMiB = float64(usage.Maxrss) / (1 << 10)
		if runtime.GOOS == "darwin" { // bytes there, KiB on Linux
			c.peakMiB /= 1 << 10
		}
	}
	return c
}

// interleave runs the jobs in turn, and returns each one's median time and highest peak.
func interleave(rounds int, jobs ...job) []cost {
	times, costs := make([][]float64, len(jobs)), make([]cost, len(jobs))
	for range max(rounds, 1) {
		for i, j := range jobs {
			c := j.once()
			times[i], costs[i].peakMiB = append(times[i], c.millis), max(costs[i].peakMiB, c.peakMiB)
		}
	}
	for i := range jobs {
		slices.Sort(times[i])
		costs[i].millis = times[i][len(times[i])/2]
	}
	return costs
}

const timeHeading = "| Case | Time | Empty program | Multiple |\n|---|---|---|---|"

// printTimes prints a row for each job, with its time as a multiple of the empty program's.
func printTimes(rounds int, jobs ...job) {
	for _, j := range jobs {
		turns := []job{{argv: []string{filepath.Join(scratch, "unit")}}, j}
		if j.wraps != nil {
			turns = append(turns, job{argv: j.wraps})
		}
		costs := append(interleave(rounds, turns...), cost{})
		unit, added := costs[0].millis, costs[1].millis-costs[2].millis
		fmt.Printf("| %s | %.2f ms | %.2f ms | %.1f |\n", j.name, added, unit, added/unit)
	}
}
