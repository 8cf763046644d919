package main

import (
	"fmt"
	"os"
	"strings"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/fold/foldtest"
)

const (
	readSize = 20_000
	replaced = "updatedToolOutput"
)

func hook(name string, home paths.Dirs, want string, stdin func() string) job {
	return job{name: name, home: home, argv: []string{home.Binary(), "hook"}, stdin: stdin, want: want}
}

// result is a PostToolUse call, whose input is JSON. Our own text quotes in Go as in JSON.
func result(session, tool, input, output, overflow string) string {
	return fmt.Sprintf(`{"hook_event_name":"PostToolUse","session_id":%q,"prompt_id":"p","tool_name":%q,"tool_input":%s,`+
		`"tool_response":{"success":true,"output":%q,"overflow_path":%q}}`, session, tool, input, output, overflow)
}

func ran(command, output, overflow string) func() string {
	framed := "Output from command in shell 3fa9c2:\n" + output + "\n\nExit code: 0"
	return func() string { return result("s", "exec", fmt.Sprintf(`{"command":%q}`, command), framed, overflow) }
}

// source is readSize bytes of a made-up file, in which no run of lines is another file's.
func source(file int) (lines []string) {
	for size := 0; size < readSize; size += len(lines[len(lines)-1]) + 1 {
		n := len(lines)
		lines = append(lines, []string{
			fmt.Sprintf("func (s *shelf%d) count%d(pens []pen) int {", file, n), "\ttotal := 0", "\tfor _, pen := range pens {",
			fmt.Sprintf("\t\ttotal += pen.weight * %d // in grams", file*readSize+n), "\t}", "\treturn total", "}", "",
		}[n%8])
	}
	return lines
}

// reads is a session that has made some calls already, and reads so many files in turn.
func reads(name string, home paths.Dirs, made, files int) job {
	calls := 0
	j := hook(name, home, replaced, func() string {
		calls++
		var view strings.Builder
		for i, line := range source(calls % files) {
			fmt.Fprintf(&view, "%3d|%s\n", i+1, line)
		}
		input := fmt.Sprintf(`{"file_path":"/shop/shelf%d.go"}`, calls%files)
		return result(name, "read", input, "<file-view path=\"/shop/shelf.go\">\n"+view.String()+"</file-view>", "")
	})
	interleave(made, j)
	return j
}

func afterTable() {
	const allNew = 1_000_000
	plain, all := fill(install()), fill(install("--fold-all"))
	licence, err := os.ReadFile("LICENSE")
	check(err)
	prose := string(licence) + strings.ToUpper(string(licence)) + strings.ToLower(string(licence))
	search, matches := foldtest.Samples()[0], &strings.Builder{}
	check(search.Write(matches, readSize/2))
	fmt.Println(timeHeading)
	printTimes(*rounds,
		hook("A short result, left alone", plain, "", ran("git push", "Everything up-to-date\n", "")),
		hook("The same, with repeats on", all, "", ran("git push", "Everything up-to-date\n", "")),
		hook("`cat` of 20 KB, left alone", plain, "", ran("cat shelf.go", strings.Join(source(0), "\n"), "")),
		hook("3 KB from an unknown program, tried and left alone", plain, "", ran("mytool", prose, "")),
		reads("A read of 20 KB", plain, 0, allNew),
		reads("The same, with repeats on, after 20 calls", all, 20, allNew),
		reads("The same, after 2,000 calls", all, 2000, allNew),
		reads("The same, after 2,000 calls that all read this file", all, 2000, 1),
		hook("10 KB of search results", plain, replaced, ran(search.Command+" | head -999", matches.String(), "")),
	)
}
