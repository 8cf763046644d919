package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/fold/foldtest"
)

const (
	readSize = 20_000
	replaced = "updatedToolOutput"
	// repeatEvery is how many reads lie between one and its repeat.
	repeatEvery = 3
)

// afterPayload is a PostToolUse call. input and extra are JSON. Our own text quotes in Go as in JSON.
func afterPayload(session, tool, input, output, extra string) string {
	return fmt.Sprintf(`{"hook_event_name":"PostToolUse","session_id":%q,"prompt_id":"p","tool_name":%q,"tool_input":%s,`+
		`"tool_response":{"success":true,"output":%s%s}}`, session, tool, input, strconv.Quote(output), extra)
}

func execPayload(command, output, extra string) string {
	framed := "Output from command in shell 3fa9c2:\n" + output + "\n\nExit code: 0"
	return afterPayload("s", "exec", fmt.Sprintf(`{"command":%q}`, command), framed, extra)
}

// source is readSize bytes of a made-up file, in which no run of lines is another file's.
func source(file int) []string {
	var lines []string
	for size := 0; size < readSize; size += len(lines[len(lines)-1]) + 1 {
		n := len(lines)
		lines = append(lines, []string{
			fmt.Sprintf("func (s *shelf%d) count%d(pens []pen) int {", file, n), "\ttotal := 0", "\tfor _, pen := range pens {",
			fmt.Sprintf("\t\ttotal += pen.weight * %d // in grams", file*readSize+n), "\t}", "\treturn total", "}", "",
		}[n%8])
	}
	return lines
}

// reader returns the reads of one session in turn. Each is of a new file, or with cycle set, of one of a few.
func reader(session string, cycle bool) func() string {
	calls := 0
	return func() string {
		calls++
		file := calls
		if cycle {
			file = calls % repeatEvery
		}
		var view strings.Builder
		for i, line := range source(file) {
			fmt.Fprintf(&view, "%3d|%s\n", i+1, line)
		}
		input := fmt.Sprintf(`{"file_path":"/shop/shelf%d.go"}`, file)
		return afterPayload(session, "read", input, "<file-view path=\"/shop/shelf.go\">\n"+view.String()+"</file-view>", "")
	}
}

func hookJob(home paths.Dirs, want string, stdin func() string) job {
	return job{home: home, argv: []string{home.Binary(), "hook"}, stdin: stdin, want: want}
}

func fixed(payload string) func() string { return func() string { return payload } }

// afterTable measures the after-hook, with --fold-all in a home that is full.
func (b *bench) afterTable() error {
	home := paths.Under(filepath.Join(b.dir, "after"))
	if err := cmp.Or(b.install(home, "--fold-all"), fill(home)); err != nil {
		return err
	}
	licence, err := os.ReadFile("LICENSE")
	if err != nil {
		return err
	}
	prose := string(licence) + strings.ToUpper(string(licence)) + strings.ToLower(string(licence))
	var search bytes.Buffer
	if err := foldtest.Samples()[0].Write(&search, readSize/2); err != nil {
		return err
	}
	rows := []struct {
		name   string
		warmUp int
		job    job
	}{
		{"A short result, left alone", 0, hookJob(b.full, "", fixed(execPayload("git push", "Everything up-to-date\n", "")))},
		{"The same, with repeats on", 0, hookJob(home, "", fixed(execPayload("git push", "Everything up-to-date\n", "")))},
		{"`cat` of 20 KB, left alone", 0, hookJob(b.full, "", fixed(execPayload("cat shelf.go", strings.Join(source(0), "\n"), "")))},
		{"3 KB from an unknown program, tried and left alone", 0, hookJob(b.full, "", fixed(execPayload("mytool", prose, "")))},
		{"A read of 20 KB", 0, hookJob(b.full, replaced, reader("plain", false))},
		{"The same, with repeats on, after 20 calls", 20, hookJob(home, replaced, reader("young", false))},
		{"The same, after 2,000 calls", 2000, hookJob(home, replaced, reader("old", false))},
		{"The same, where it is a repeat and is sealed", 20, hookJob(home, replaced, reader("again", true))},
		{"10 KB of search results", 0, hookJob(b.full, header, fixed(execPayload(foldtest.Samples()[0].Command+" | head -999", search.String(), "")))},
	}
	jobs := []job{{argv: []string{b.empty}}}
	for _, row := range rows {
		if _, err := interleave(row.warmUp, row.job); err != nil {
			return err
		}
		jobs = append(jobs, row.job)
	}
	costs, err := interleave(b.rounds, jobs...)
	if err != nil {
		return err
	}
	fmt.Printf("| After-hook (the empty program takes %.2f ms) | Time | Multiple |\n|---|---|---|\n", millis(costs[0].time))
	for i, row := range rows {
		fmt.Printf("| %s | %.2f ms | %.1f |\n", row.name, millis(costs[i+1].time), millis(costs[i+1].time)/millis(costs[0].time))
	}
	return nil
}

// overflowPeak is the after-hook's highest peak over every shape of output, each from an overflow file of 8 MB.
func (b *bench) overflowPeak() (peakMiB float64, err error) {
	const size, half = 8_000_000, 10_000
	for _, s := range foldtest.Samples() {
		argv, err := b.replay(s, size)
		if err != nil {
			return 0, err
		}
		path := argv[0] + ".out"
		preview, err := exec.Command("sh", "-c", `head -c "$1" "$0" | sed '$d'; echo '[cut]'; tail -c "$1" "$0" | sed 1d`, path, strconv.Itoa(half)).Output()
		if err != nil {
			return 0, err
		}
		c, err := hookJob(b.fresh, "", fixed(execPayload(s.Command+" | cat", string(preview), `,"overflow_path":`+strconv.Quote(path)))).once()
		if err = cmp.Or(err, os.RemoveAll(filepath.Dir(path))); err != nil {
			return 0, err
		}
		peakMiB = max(peakMiB, c.peakMiB)
	}
	return peakMiB, nil
}
