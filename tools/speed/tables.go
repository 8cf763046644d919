package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/fold/foldtest"
)

const (
	header = "[token-optimizer: "
	// slow is how much less often a slow case runs.
	slow = 20
)

// comparison is one row of the time table. What native costs is taken off.
type comparison struct {
	name          string
	rounds        int
	ours, peer    job
	nativeCommand []string
}

func (b *bench) timeTable() error {
	rows, err := b.comparisons()
	if err != nil {
		return err
	}
	fmt.Println("| Case | Empty program | token-optimizer | Multiple | tokenjuice | Multiple |\n|---|---|---|---|---|---|")
	_, noPeer := exec.LookPath("tokenjuice")
	for _, row := range rows {
		ours, unit, err := b.added(row.rounds, row.ours, row.nativeCommand)
		if err != nil {
			return err
		}
		peerCells := "- | -"
		if noPeer == nil {
			peer, unit, err := b.added(max(3, row.rounds/slow), row.peer, row.nativeCommand)
			if err != nil {
				return err
			}
			peerCells = fmt.Sprintf("%.0f ms | %.0f", millis(peer), millis(peer)/millis(unit))
		}
		fmt.Printf("| %s | %.2f ms | %.2f ms | %.1f | %s |\n", row.name, millis(unit), millis(ours), millis(ours)/millis(unit), peerCells)
	}
	return nil
}

// added returns the time that a job takes beyond the native command, if there
// is one, and that of the empty program in the same run.
func (b *bench) added(rounds int, j job, native []string) (extra, unit time.Duration, err error) {
	jobs := []job{{argv: []string{b.empty}}, j}
	if native != nil {
		jobs = append(jobs, job{argv: native})
	}
	costs, err := interleave(rounds, jobs...)
	if err != nil {
		return 0, 0, err
	}
	costs = append(costs, cost{})
	return costs[1].time - costs[2].time, costs[0].time, nil
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }

func (b *bench) comparisons() ([]comparison, error) {
	project, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	calls := 0
	hook := func(name string, home paths.Dirs, workdir string) comparison {
		payload := func() string {
			calls++
			return fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"s%d","tool_use_id":"1","tool_name":"exec",`+
				`"tool_input":{"command":"grep -rn TODO internal","workdir":%q}}`, calls, workdir)
		}
		return comparison{
			name: name, rounds: b.rounds,
			ours: job{home: home, argv: []string{home.Binary(), "hook"}, stdin: payload, want: "updatedInput"},
			peer: job{home: home, argv: []string{"tokenjuice", "devin-pre-tool-use"}, stdin: payload, want: "tokenjuice"},
		}
	}
	run := func(name string, rounds int, want string, argv ...string) comparison {
		ours := b.wrapped(b.full, argv...)
		ours.want = want
		return comparison{name, rounds, ours, job{home: b.full, argv: append([]string{"tokenjuice", "wrap", "--"}, argv...)}, argv}
	}
	search := foldtest.Samples()[0]
	small, errSmall := b.replay(search, 100_000)
	large, errLarge := b.replay(search, 8_000_000)
	return []comparison{
		hook("Hook that rewrites", b.fresh, project),
		hook("The same, with a full store and ledger", b.full, project),
		hook("The same, with no `workdir`", b.full, ""),
		run("`run` adds to `true`", b.rounds, "", "true"),
		run("`run` adds to 100 KB of search results", b.rounds, header, small...),
		run("`run` adds to 8 MB of search results", b.rounds/slow, header, large...),
	}, cmp.Or(errSmall, errLarge)
}

func (b *bench) shapesTable() error {
	fmt.Println("| Shape | 0.8 MB | 8 MB | Ratio | Peak at 8 MB |\n|---|---|---|---|---|")
	for _, s := range foldtest.Samples() {
		var jobs []job
		for _, size := range []int{800_000, 8_000_000} {
			argv, err := b.replay(s, size)
			if err != nil {
				return err
			}
			defer os.RemoveAll(filepath.Dir(argv[0]))
			j := b.wrapped(b.fresh, argv...)
			j.status = s.Exit
			jobs = append(jobs, j)
		}
		c, err := interleave(b.rounds/slow/2, jobs...)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.0f ms | %.0f ms | %.1f | %.0f MiB |\n", s.Name, millis(c[0].time), millis(c[1].time), millis(c[1].time)/millis(c[0].time), c[1].peakMiB)
	}
	return nil
}

func (b *bench) memoryTable() error {
	fmt.Println("| Output | Peak |\n|---|---|")
	for _, row := range []struct{ name, script string }{
		{"1 GB of lines", "yes | head -c 1000000000"},
		{"One line of 50 MB", `head -c 50000000 /dev/zero | tr '\0' x`},
		{"8 MB on each stream, barely compressible", `for fd in 1 2; do head -c 5900000 /dev/urandom | base64 | tr A-Z ' ' >&$fd; done`},
	} {
		c, err := b.wrapped(b.fresh, "sh", "-c", row.script).once()
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.0f MiB |\n", row.name, c.peakMiB)
	}
	peak, err := b.overflowPeak()
	if err != nil {
		return err
	}
	fmt.Printf("| The after-hook, on the worst shape of 8 MB | %.0f MiB |\n", peak)
	info, err := os.Stat(b.ours)
	if err == nil {
		fmt.Printf("\nThe stripped binary is %.1f MiB.\n", float64(info.Size())/(1<<20))
	}
	return err
}
