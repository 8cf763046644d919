package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/fold/foldtest"
)

const (
	header = "[token-optimizer: "
	// slow is how much less often a slow case runs.
	slow  = 20
	large = 8_000_000
)

// replay returns a command line, spelled as the sample's, that prints size bytes of it.
// They are in a file beside the program, which the next replay of that size overwrites.
func replay(s foldtest.Sample, size int) (argv []string, file string) {
	argv, dir := strings.Fields(s.Command), filepath.Join(scratch, fmt.Sprint(size))
	argv[0], file = filepath.Join(dir, argv[0]), filepath.Join(dir, "output")
	script := fmt.Sprintf("#!/bin/sh\n/bin/cat '%s'\nexit %d\n", file, s.Exit)
	check(errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(argv[0], []byte(script), 0o700)))
	out, err := os.Create(file)
	check(errors.Join(err, s.Write(out, size), out.Close()))
	return argv, file
}

func wrapped(name string, home paths.Dirs, want string, argv ...string) job {
	return job{name: name, home: home, want: want, wraps: argv, argv: []string{home.Binary(), "run", "--fold-failures", "--session", "0a1b2c3d", "--"}}
}

func wrapperTable() {
	fresh, full, calls := install(), fill(install()), 0
	asks := func(workdir string) func() string {
		return func() string {
			calls++
			return fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"s%d","tool_use_id":"1","tool_name":"exec",`+
				`"tool_input":{"command":"grep -rn TODO internal","workdir":%q}}`, calls, workdir)
		}
	}
	project, err := os.Getwd()
	check(err)
	little, _ := replay(foldtest.Samples()[0], 100_000)
	much, _ := replay(foldtest.Samples()[0], large)
	runs := []job{
		wrapped("`run` adds to `true`", full, "", "true"),
		wrapped("`run` adds to 100 KB of search results", full, header, little...),
		wrapped("`run` adds to 8 MB of search results", full, header, much...),
	}
	fmt.Println(timeHeading)
	printTimes(*rounds,
		hook("Hook that rewrites", fresh, "updatedInput", asks(project)),
		hook("The same, with a full store and ledger", full, "updatedInput", asks(project)),
		hook("The same, with no `workdir`", full, "updatedInput", asks("")),
		runs[0], runs[1])
	printTimes(*rounds/slow, runs[2])
	if peer, err := exec.LookPath("tokenjuice"); err == nil {
		printTimes(*rounds/slow, job{name: "tokenjuice: its hook", home: full, argv: []string{peer, "devin-pre-tool-use"}, stdin: asks(project), want: "tokenjuice"})
		for _, j := range runs {
			printTimes(*rounds/slow, job{name: "tokenjuice: " + j.name, home: full, argv: []string{peer, "wrap", "--"}, wraps: j.wraps})
		}
	}
}

func shapesTable() {
	home := install()
	fmt.Println("| Shape | 0.8 MB | 8 MB | Ratio | Peak at 8 MB |\n|---|---|---|---|---|")
	for _, s := range foldtest.Samples() {
		sized := func(size int) job {
			argv, _ := replay(s, size)
			j := wrapped(s.Name, home, "", argv...)
			j.status = s.Exit
			return j
		}
		c := interleave(*rounds/slow/2, sized(large/10), sized(large))
		fmt.Printf("| %s | %.0f ms | %.0f ms | %.1f | %.0f MiB |\n", s.Name, c[0].millis, c[1].millis, c[1].millis/c[0].millis, c[1].peakMiB)
	}
}

func memoryTable() {
	home := install()
	fmt.Println("| Output | Peak |\n|---|---|")
	for _, row := range []struct{ name, script string }{
		{"1 GB of lines", "yes | head -c 1000000000"},
		{"One line of 50 MB", `head -c 50000000 /dev/zero | tr '\0' x`},
		{"8 MB on each stream, barely compressible", `for fd in 1 2; do head -c 5900000 /dev/urandom | base64 | tr A-Z ' ' >&$fd; done`},
	} {
		fmt.Printf("| %s | %.0f MiB |\n", row.name, wrapped(row.name, home, "", "sh", "-c", row.script).once().peakMiB)
	}
	peak := 0.0
	for _, s := range foldtest.Samples() {
		_, file := replay(s, large)
		preview, err := exec.Command("sh", "-c", `head -c 10000 "$0" | sed '$d'; echo '[cut]'; tail -c 10000 "$0" | sed 1d`, file).Output()
		check(err)
		peak = max(peak, hook(s.Name, home, "", ran(s.Command+" | cat", string(preview), file)).once().peakMiB)
	}
	info, err := os.Stat(home.Binary())
	check(err)
	fmt.Printf("| The after-hook, on the worst shape of 8 MB | %.0f MiB |\n\nThe stripped binary is %.1f MiB.\n", peak, float64(info.Size())/(1<<20))
}
