package devin

import "testing"

const opening = "Output from command in shell 4be1c0:\n"

func TestReadShellResult(t *testing.T) {
	const notice = "\n<truncation_notice>\nFull output written to: /tmp/x/content.txt\n</truncation_notice>"
	const live = "Output from command in shell 4be1c0. The full terminal output is being written live to /tmp/x; read it there.\n"
	type want struct {
		output                     string
		exit                       int
		exited, truncated, trimmed bool
	}
	for text, want := range map[string]want{
		opening + "ok\n\n\nExit code: 0":                      {"ok\n", 0, true, false, false},
		opening + "\n\nExit code: -9":                         {"", -9, true, false, false},
		opening + "Exit code: 0\n\nExit code: 3":              {"Exit code: 0", 3, true, false, false},
		opening + "Exit code: 0\nstill going":                 {"Exit code: 0\nstill going", 0, false, false, false},
		opening + "a" + notice + "\nb\n\nExit code: 1":        {"a" + notice + "\nb", 1, true, false, false},
		opening + "a\nz\n\nExit code: 0" + notice:             {"a\nz", 0, true, true, false},
		"done\nShell 4be1c0 exited with code 2.":              {"done", 2, true, false, false},
		"No more output to read. Shell a exited with code 4.": {"", 4, true, false, false},
		"Exited with code 5 and no output":                    {"", 5, true, false, false},
		opening + "… (69 lines truncated)\nstopped\n\nExit code: 2\n\n`| tail -3` was parsed out (3 of 72 total lines shown)." + notice: {
			"stopped", 2, true, false, true,
		},
		opening + "1\n… (505 lines truncated)\n\nExit code: 0\n\n`| head -1` was parsed out (1 of 506 total lines shown)." + notice: {
			"1\n", 0, true, false, true,
		},
		opening + "z\n\nExit code: 0\n\n`| tail -900` was parsed out (1 of 999 total lines shown, " + trimmedFurther + ")." + notice: {
			"z", 0, true, true, true,
		},
		"a\n… 9" + pollOmission + "/tmp/x. …\nz\n\nExit code: 0": {"a\n… 9" + pollOmission + "/tmp/x. …\nz", 0, true, true, false},
		live + "<file-view start_line=\"1\">\n  1|a|b\n</file-view>\n… 8 lines omitted …\n<file-view >\n 10|z\n</file-view>\n\nExit code: 0": {
			"a|b\n… 8 lines omitted …\nz\n", 0, true, true, false,
		},
	} {
		f := ReadShellResult(text)
		got := want
		got.output, got.exit, got.exited, got.truncated, got.trimmed = f.Output(), f.Exit, f.Exited, f.Truncated, f.Trimmed
		if got != want {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
	}
}

func TestACommandInTheBackgroundNamesItsShell(t *testing.T) {
	if f := ReadShellResult("building\nCommand running in background with ID: 7c01aa. Poll it."); f.Shell != "7c01aa" || f.Exited {
		t.Errorf("got %+v", f)
	}
}

func TestRefused(t *testing.T) {
	for text, want := range map[string]bool{
		"Shell 4be1c0 still has a running command.": true, "`env` can only be set when starting a new shell": true,
		"Tool 'exec' validation failed: no command": true, opening + "Tool execution was rejected": false,
	} {
		if Refused(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func FuzzShellResult(f *testing.F) {
	f.Add(opening + "a\n\nExit code: 0\n`| x was parsed out (\n<truncation_notice></truncation_notice>")
	f.Add(opening + "Exit code: 1")
	f.Fuzz(func(t *testing.T, text string) {
		if f := ReadShellResult(text); f.Head+f.Body+f.Foot != text {
			t.Errorf("%q was taken apart as %+v", text, f)
		}
	})
}
