package text

import (
	"strings"
	"testing"
	"unicode/utf8"

	"token-optimizer/internal/ansi"
)

func TestClean(t *testing.T) {
	for line, want := range map[string]string{
		"\x1b[1;31mred\x1b[0m\r":                  "red",
		"\x1b]8;;file:///a\x1b\\link\x1b]8;;\a":   "link",
		"10%\r50%\r100% done   ":                  "100% done",
		"⠙\x1b[1G\x1b[0K⠹\x1b[1G\x1b[0Kadded 3":   "added 3",
		"a,1\rb,2\rb,3":                           "a,1\rb,2\rb,3",
		"12,40\r13,41":                            "12,40\r13,41",
		"paid 3/4/2026\rpaid 3/5/2026":            "paid 3/4/2026\rpaid 3/5/2026",
		"Got 40%\rSkipped 3 files\rGot 50%":       "Skipped 3 files\rGot 50%",
		"Got 40%\rGot 41%\rSent 1%\rSent 2%":      "Got 41%\rSent 2%",
		"[1/9] Built a.o\r[2/9] Built b.o":        "[2/9] Built b.o",
		"Reading 5 MB\rReading 6 MB":              "Reading 6 MB",
		"collecting ... \rcollected":              "collected",
		"error: disk 1 is full\r50%":              "error: disk 1 is full\r50%",
		"an old line ending\rand the next":        "an old line ending\rand the next",
		"name\x1b[20Gvalue":                       "name value",
		"a cut-off sequence \x1b[1;é":             "a cut-off sequence [1;é",
		"\x1b]an unfinished title hides no error": "]an unfinished title hides no error",
	} {
		if got := Clean(line); got != want {
			t.Errorf("Clean(%q) = %q, want %q", line, got, want)
		}
	}
}

func TestSeverityOf(t *testing.T) {
	for line, want := range map[string]Severity{
		"npm ERR! code 1": Error, "KeyError: 'a'": Error, "not ok 3": Error, "open x: No such file": Error, "✖ 3 problems": Error,
		"code ERR_TIMEOUT": Error, "[WARN] slow": Warning, "warning: this failed": Error,
		"src/errors.go": Normal, "es-errors@1.3.0": Normal, "terror and failsafe": Normal, "": Normal,
	} {
		if got := SeverityOf(line); got != want {
			t.Errorf("SeverityOf(%q) = %d, want %d", line, got, want)
		}
	}
}

func TestIsErrorReport(t *testing.T) {
	for line, want := range map[string]bool{
		"docs/a.md:35:22 error MD033 Inline HTML": true, "an error in a.md": false,
		"find: cannot open x": true, "10:00 [ERROR] fell": true, "fatal error: maps": true, "--- FAIL: TestPut": true,
		"you cannot use this in error": false, "error": false, "Author: Ada Error": false, "note: fine": false,
	} {
		if IsErrorReport(line) != want {
			t.Errorf("IsErrorReport(%q) is not %v", line, want)
		}
	}
}

func TestMatchedFile(t *testing.T) {
	for line, want := range map[string]string{
		"src/a.go:12:x := 1": "src/a.go", "src/a-1-b.go-12-x := y[1:2]": "src/a-1-b.go", "a.go-3-see b.go:4:": "a.go", "Makefile:3:all:": "Makefile",
		`C:\app\a.cs:12:x`: `C:\app\a.cs`, "docs/my notes.md:1:x": "docs/my notes.md", "a.txt:text": "a.txt",
		"grep: no such file": "", "12:30:45 at noon": "", "--": "",
	} {
		if got := MatchedFile(line); got != want {
			t.Errorf("MatchedFile(%q) = %q, want %q", line, got, want)
		}
	}
}

func TestLocate(t *testing.T) {
	for line, want := range map[string]Location{
		"a.c:1:2: error: x": {"a.c", ":1:2"}, `C:\app\a.cs(3,4): error CS1: x`: {`C:\app\a.cs`, "(3,4)"}, "  --> src/a.rs:5:6": {"src/a.rs", ":5:6"},
		"[ERROR] /app/A.java:[7,8] x": {"/app/A.java", ":[7,8]"}, "  9:10  warning  x": {"", "9:10"}, "10:00:00 up": {}, "f(1,2) = 3": {}, "see a.c:1": {},
	} {
		if _, got, _ := Locate(line); got != want {
			t.Errorf("Locate(%q) = %v, want %v", line, got, want)
		}
	}
}

func FuzzClean(f *testing.F) {
	f.Add("\x1b[31m1%\r\x1b]0;é\a\x1b(Bdone\x1b[1G")
	f.Fuzz(func(t *testing.T, line string) {
		got := Clean(line)
		if len(got) > len(line) || strings.ContainsRune(got, ansi.Escape) || utf8.ValidString(line) && !utf8.ValidString(got) {
			t.Fatalf("Clean(%q) = %q", line, got)
		}
	})
}
