package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"token-optimizer/internal/files/paths"
)

// job is one process to measure.
type job struct {
	home paths.Dirs
	argv []string
	dir  string
	// stdin, if set, gives each run its input.
	stdin func() string
	// want must be near the start of the output, to show that the work was done.
	want   string
	status int
}

type cost struct {
	time    time.Duration
	peakMiB float64
}

func (j job) once() (cost, error) {
	cmd := exec.Command(j.argv[0], j.argv[1:]...)
	cmd.Dir, cmd.Env = j.dir, []string{"HOME=" + j.home.Home, "PATH=" + os.Getenv("PATH")}
	if j.stdin != nil {
		cmd.Stdin = strings.NewReader(j.stdin())
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return cost{}, err
	}
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return cost{}, err
	}
	head, _ := io.ReadAll(io.LimitReader(stdout, 400))
	_, _ = io.Copy(io.Discard, stdout)
	_ = cmd.Wait()
	c := cost{time: time.Since(began)}
	if cmd.ProcessState.ExitCode() != j.status || !bytes.Contains(head, []byte(j.want)) {
		return cost{}, fmt.Errorf("%s: %s, and printed %q", cmd, cmd.ProcessState, head)
	}
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		c.peakMiB = float64(usage.Maxrss) / (1 << 10)
		if runtime.GOOS == "darwin" { // bytes there, KiB on Linux
			c.peakMiB /= 1 << 10
		}
	}
	return c, nil
}

// interleave runs the jobs in turn, and returns each one's median time and highest peak.
func interleave(rounds int, jobs ...job) ([]cost, error) {
	times, costs := make([][]time.Duration, len(jobs)), make([]cost, len(jobs))
	for range max(rounds, 1) {
		for i, j := range jobs {
			c, err := j.once()
			if err != nil {
				return nil, err
			}
			times[i], costs[i].peakMiB = append(times[i], c.time), max(costs[i].peakMiB, c.peakMiB)
		}
	}
	for i := range jobs {
		slices.Sort(times[i])
		costs[i].time = times[i][len(times[i])/2]
	}
	return costs, nil
}
