package fold

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/fold/rules"
	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/tokens"
)

// folded returns what is shown of a command's stdout with --fold-failures.
func folded(command string, exit int, stdout string) string {
	in := Input{Argv: strings.Fields(command), ExitCode: exit, Stdout: []byte(stdout)}
	return shown(Fold(in, Options{FoldFailures: true}))
}

// shown returns the view of stdout. A plan that is refused is a bug, whatever the test is about.
func shown(r Result) string {
	if r.Err != nil {
		panic(r.Err)
	}
	return string(r.Stdout)
}

// shrunk is folded for output that must lose at least a fifth of its size.
func shrunk(t *testing.T, command string, exit int, stdout string) string {
	t.Helper()
	out := folded(command, exit, stdout)
	if len(out) > len(stdout)*4/5 {
		t.Fatalf("%s: %d bytes were folded only to %d", command, len(stdout), len(out))
	}
	return out
}

func wantUnchanged(t *testing.T, command string, exit int, stdout string) {
	t.Helper()
	if out := folded(command, exit, stdout); out != stdout {
		t.Errorf("%s: the output was changed to:\n%s", command, out)
	}
}

func goPasses(n int) string {
	return foldtest.Repeat(n, "=== RUN   TestShelf%[1]d\n--- PASS: TestShelf%[1]d (0.00s)")
}

// prose returns lines that have nothing in common.
func prose(n int) string {
	var out strings.Builder
	for i := range n {
		for w := range 3 + i%9 {
			out.WriteString(foldtest.Word(i*13+w) + " ")
		}
		out.WriteString("end\n")
	}
	return out.String()
}

func TestFailuresAndStderrAreRawByDefault(t *testing.T) {
	noise := []byte(goPasses(200))
	argv := []string{"go", "test", "-v"}
	failed := Fold(Input{Argv: argv, ExitCode: 1, Stdout: noise, Stderr: noise}, Options{})
	if !bytes.Equal(failed.Stdout, noise) || !bytes.Equal(failed.Stderr, noise) {
		t.Error("a failed command was folded")
	}
	passed := Fold(Input{Argv: argv, Stdout: noise, Stderr: noise}, Options{})
	if len(passed.Stdout) > 100 || !bytes.Equal(passed.Stderr, noise) || passed.Kind != "tests" {
		t.Errorf("got kind %q and %d and %d bytes; want only stdout folded", passed.Kind, len(passed.Stdout), len(passed.Stderr))
	}
}

func TestRangesInStderrSaySo(t *testing.T) {
	got := Fold(Input{Argv: []string{"go", "test"}, Stderr: []byte(goPasses(50))}, Options{FoldFailures: true})
	foldtest.Holds(t, string(got.Stderr), "100 lines (stderr 1-100)")
}

func TestAFailingRunIsNeverShownAsPassing(t *testing.T) {
	verdict := "Test Files 1 failed | 4 passed\nTests 31 passed\nError: cannot find ./db.js\n"
	out := shrunk(t, "vitest run", 1, " RUN  v2.0.0 /app\n"+foldtest.Repeat(200, " ✓ src/shelf.test.ts > holds %d books")+" Test Files  1 failed\n"+verdict)
	foldtest.Holds(t, out, verdict)
}

func TestAPassingRunIsNeverShownAsFailing(t *testing.T) {
	out := shrunk(t, "go test -v", 0, each(99, "--- PASS: Test%[1]s (0.00s)")+"--- PASS: TestFAILOverRetry (0.00s)\nok  \tdemo\t0.1s\n")
	foldtest.Holds(t, out, "ok  \tdemo\t0.1s")
	foldtest.Lacks(t, strings.ToLower(out), "fail")
}

func TestTheCauseOfAFailureStays(t *testing.T) {
	cause := "fatal error: concurrent map writes\n\ngoroutine 7 [running]:\ndemo.(*Shelf).Put(0xc000010000)\n\t/app/shelf.go:31 +0x4c\n-want 3\n+got 4\n"
	for _, passes := range []int{200, 20000} {
		foldtest.Holds(t, shrunk(t, "go test -v", 1, goPasses(passes)+cause), cause)
	}
}

func TestATestThatCrashesKeepsItsName(t *testing.T) {
	foldtest.Holds(t, shrunk(t, "go test -v", 1, goPasses(99)+"=== RUN   TestLast\n"), "TestLast")
}

func TestWantedOutputOfASuccessStays(t *testing.T) {
	wanted := []string{"    x_test.go:9: seed=42\n", "BenchmarkPut-8 900 1300 ns/op\n", "coverage: 61.0% of statements\n"}
	foldtest.Holds(t, shrunk(t, "go test -v", 0, strings.Join(wanted, goPasses(60))), wanted...)
}

func TestAssertionsKeepTheirSpacing(t *testing.T) {
	table := foldtest.Repeat(12, "row%[1]d      left       %[1]d")
	failure := "--- FAIL: TestTable (0.00s)\n    got:\n" + table + "    want:\n" + strings.ReplaceAll(table, "      left", "   left   ")
	foldtest.Holds(t, shrunk(t, "go test -v", 1, goPasses(99)+failure), failure)
}

func TestBothSidesStayInAFarTooLongFailure(t *testing.T) {
	failure := "Shelf %[1]d failed\nComparing shelf %[1]d\n- slots: %[1]d1\n+ slots: %[1]d2\n" + foldtest.Repeat(20, "  dusting slot %d of shelf %%[1]d")
	out := shrunk(t, "mytool", 1, foldtest.Repeat(90, failure))
	for shelf := 1; shelf <= 90; shelf++ {
		foldtest.Holds(t, out, fmt.Sprintf("- slots: %[1]d1\n+ slots: %[1]d2\n", shelf))
	}
}

func TestErrorsThatDifferOnlyInANumberAllStay(t *testing.T) {
	for _, format := range []string{"shelf.go:%d:2: undefined: pen", "ERROR: order %d was refused", "expected 0 but got %d", "%d) the shelf holds books"} {
		out := shrunk(t, "mytool", 1, foldtest.Repeat(900, "copied part %d of the set")+"\n"+foldtest.Repeat(25, format))
		for i := 1; i <= 25; i++ {
			place, _, _ := strings.Cut(fmt.Sprintf(format, i), ": undefined")
			foldtest.Holds(t, out, place)
		}
	}
}

func patchOf(files, hunks int) string {
	var out strings.Builder
	for file := range files {
		fmt.Fprintf(&out, "diff --git a/%[1]s.go b/%[1]s.go\n--- a/%[1]s.go\n+++ b/%[1]s.go\n", foldtest.Word(file))
		out.WriteString(foldtest.Repeat(hunks, "@@ -%[1]d,3 +%[1]d,3 @@\n   kept\n-  size = %[1]d\n+  size = 0\n "))
	}
	return out.String() + "@@ -900 +900 @@\n-port=8080\n+port=8081\n"
}

func TestADiffThatFitsIsUntouched(t *testing.T) {
	for _, command := range []string{"git diff", "git log -p", "gofmt -d .", ""} {
		wantUnchanged(t, command, 0, patchOf(1, 180))
	}
}

func TestALongDiffIsIndexedWithTrueRanges(t *testing.T) {
	original := patchOf(30, 100)
	out := shrunk(t, "git diff", 0, original)
	foldtest.Holds(t, out, "@@ -900 +900 @@\n-port=8080\n+port=8081\n")
	for file := range 30 {
		foldtest.Holds(t, out, foldtest.Word(file)+".go")
	}
	lines := strings.Split(original, "\n")
	gaps := regexp.MustCompile(`\[… \d+ lines \(\d+-(\d+)\)\]\n(@@.*)`).FindAllStringSubmatch(out, -1)
	if len(gaps) == 0 {
		t.Fatalf("no hunk follows a gap in:\n%s", out)
	}
	for _, gap := range gaps {
		if last, _ := strconv.Atoi(gap[1]); lines[last] != gap[2] {
			t.Errorf("%q: the line after the gap is %q", gap[0], lines[last])
		}
	}
}

func TestALockFileGivesWayToTheRestOfADiff(t *testing.T) {
	lock := "diff --git a/Cargo.lock b/Cargo.lock\n--- a/Cargo.lock\n+++ b/Cargo.lock\n" +
		foldtest.Repeat(100, "@@ -1 +1 @@\n name = \"ink%[1]d\"\n-version = \"1.%[1]d\"\n-checksum = \"%064[1]d\"\n+version = \"2.%[1]d\"\n+checksum = \"%064[1]x\"")
	out := shrunk(t, "git diff", 0, lock+patchOf(1, 20))
	foldtest.Holds(t, out, patchOf(1, 20), " name = \"ink50\"\n-version = \"1.50\"\n+version = \"2.50\"\n")
}

func TestEveryNameInAListStays(t *testing.T) {
	lists := map[string]string{
		"git status":     "On branch main\nChanges not staged for commit:\n" + foldtest.Repeat(40, "\tmodified:   internal/shelf/file%d.go") + "\n\t.env\n",
		"ls -a":          ".\n..\n.env\n" + foldtest.Repeat(40, "file%d.go"),
		"find . -type f": "./.env\n" + foldtest.Repeat(40, "./internal/shelf/file%d.go"),
		"ls -la":         "-rw------- 1 u g 9 Mar  3 09:10 .env\n" + foldtest.Repeat(40, "-rw-r--r-- 1 u g %[1]d Mar  3 09:10 file%[1]d.go"),
	}
	for command, list := range lists {
		foldtest.Holds(t, folded(command, 0, list), append(strings.Fields(foldtest.Repeat(40, "file%d.go")), ".env")...)
	}
}

func TestRowsInAnotherLocaleStay(t *testing.T) {
	for _, date := range []string{"3. Mär 09:10", "3月 3 09:10", "2026-03-03", "3 Mar  2024"} {
		out := folded("ls -l", 0, foldtest.Repeat(60, "-rw-r--r-- 1 u g 12 "+date+" plan%d.txt"))
		foldtest.Holds(t, out, append(strings.Fields(foldtest.Repeat(60, "plan%d.txt")), text.Squeeze(date))...)
	}
}

func TestAmbiguousSearchesPassRaw(t *testing.T) {
	wantUnchanged(t, "grep -n at times.txt", 0, foldtest.Repeat(200, "%d:at 12:30:45"))
	wantUnchanged(t, "grep at times.txt", 0, foldtest.Repeat(200, "12:30:45 at %d"))
	wantUnchanged(t, "grep -oh at a b", 0, strings.Repeat("at\n", 900))
}

func TestAFarTooLongSearchIsCountedByFile(t *testing.T) {
	matches := foldtest.Repeat(900, "src/a.go:%[1]d:\tweight := measure(shelf, %[1]d)") + foldtest.Repeat(2000, "src/b.go:%[1]d:\tweigh(%[1]d)") + "lib/c.go:1:weight\n"
	foldtest.Holds(t, shrunk(t, "grep -rn weigh .", 0, matches), "[in src/ b.go 2000 (--lines 901-2900), a.go 900 (--lines 1-900)]\n[in lib/ c.go 1]\n")
}

func TestASearchLosesItsMatchesGradually(t *testing.T) {
	var before int
	for count := 600; count <= 4000; count += count / 8 {
		var matches strings.Builder
		for i := range count {
			fmt.Fprintf(&matches, "src/%s.go:%d:\tweight := measure(shelf, %s)\n", foldtest.Word(i*12/count), i, foldtest.Word(i))
		}
		shown := strings.Count(folded("grep -rn measure src", 0, matches.String()), "measure(")
		if shown < before*3/4 || shown < 12 {
			t.Fatalf("%d of %d matches are shown, and %d of an eighth fewer", shown, count, before)
		}
		before = shown
	}
}

func TestASearchThatFitsOnceRegroupedKeepsEveryMatch(t *testing.T) {
	path := strings.Repeat("some/deep/folder/", 14) + "a.go"
	out := shrunk(t, "grep -rn pen .", 0, foldtest.Repeat(900, path+":%d:pen"))
	foldtest.Holds(t, out, path+"\n"+strings.ReplaceAll(foldtest.Repeat(899, "%d"), "\n", ",")+"900:pen\n")
}

func TestOutputALittleTooLongKeepsAllThatDevinWouldShow(t *testing.T) {
	var matches strings.Builder
	lines := strings.Split(prose(480), "\n")
	for i, line := range lines {
		fmt.Fprintf(&matches, "src/%s.txt:%d:%s\n", foldtest.Word(i/30), i, line)
	}
	original := matches.String()
	out := shrunk(t, "grep -rn end src", 0, original)
	if len(original) > 2*tokens.DefaultLimit || len(out) > tokens.DefaultLimit || !strings.Contains(out, "[… ") {
		t.Fatalf("%d bytes became %d; want a cut of output under twice the limit", len(original), len(out))
	}
	native := original[:tokens.DefaultLimit/2] + original[len(original)-tokens.DefaultLimit/2:]
	for _, line := range lines {
		if strings.Contains(native, line) {
			foldtest.Holds(t, out, line)
		}
	}
}

func TestARepeatThatDevinWouldShowKeepsItsFirstCopy(t *testing.T) {
	block := "Looking at the shelf\n" + foldtest.Repeat(4, "  slot %d has a book in it, and room for another")
	lines := strings.SplitAfter(prose(560), "\n")
	lines[330] += block + "a.c:1:1: warning: the shelf is nearly full of books\n"
	original := strings.Repeat("still waiting\n", 300) + strings.Join(lines, "") + block + "a.c:2:1: warning: the shelf is nearly full of books\n"
	foldtest.Holds(t, shrunk(t, "mytool", 0, original), "slot 4 has", "nearly full")
}

func TestProseIsNotCutForTheWordsInIt(t *testing.T) {
	lines := strings.SplitAfter(prose(560), "\n")
	wantUnchanged(t, "cat LICENSE", 0, strings.Join(slices.Insert(lines, 280, "you cannot do so in error\n"), ""))
}

func TestTextALittleTooLongIsCutOnlyToShowAnError(t *testing.T) {
	wantUnchanged(t, "cat notes.txt", 0, prose(560))
	lines := strings.SplitAfter(prose(560), "\n")
	original := strings.Join(slices.Insert(lines, 280, "ERROR: the shelf fell\n"), "")
	const kept = tokens.DefaultLimit / 2 * 88 / 100
	foldtest.Holds(t, shrunk(t, "mytool", 0, original), original[:kept], "ERROR: the shelf fell\n", original[len(original)-kept:])
}

func TestFarTooManyRowsKeepTheirTopAndTheOddOnes(t *testing.T) {
	rows := make([]string, 3000)
	for i := range rows {
		rows[i] = fmt.Sprintf("%d order %s is paid in full\n", 9000-i, foldtest.Word(i))
	}
	rows[1500] = "7500 order qink is refunded in full\n"
	out := shrunk(t, "mytool report", 0, strings.Join(rows, ""))
	foldtest.Holds(t, out, strings.Join(rows[:60], ""), rows[1500], strings.Join(rows[2940:], ""))
	foldtest.Lacks(t, out, "like the line above")
}

func TestAFarTooLongDocumentKeepsBothEndsIntact(t *testing.T) {
	yaml := foldtest.Repeat(900, "- kind: Shelf\n  metadata:\n    name: shelf-%[1]d\n  spec:\n    slots: %[1]d")
	manual := strings.ReplaceAll(prose(2000), "p end\n", "p is an error\n\n")
	for _, original := range []string{yaml, manual} {
		const kept = tokens.DefaultLimit / 3
		foldtest.Holds(t, shrunk(t, "mytool show", 0, original), original[:kept], original[len(original)-kept:])
	}
}

func TestAFarTooLongTableIsNotCutForTheWordsInIt(t *testing.T) {
	rows := foldtest.Repeat(2000, "ii  pen%-6d   1.0    a pen")
	out := shrunk(t, "mytool", 0, rows[:len(rows)/2]+strings.ReplaceAll(rows[len(rows)/2:], "0    1.0    a pen", "0    1.0    error codes"))
	foldtest.Holds(t, out, linesOf(foldtest.Repeat(100, "pen%d"))...)
}

func TestResultsAreNotTakenForProgress(t *testing.T) {
	var results, progress strings.Builder
	for i := range 60 {
		fmt.Fprintf(&results, "shelf %d holds %d books\n", i, 100+i*37%90)
		fmt.Fprintf(&progress, "[%d%%] shelf %d was dusted at 10:00:%02d\n", i*3/2, i, i*2/3)
	}
	wantUnchanged(t, "mytool", 0, results.String())
	shrunk(t, "mytool", 0, progress.String())
}

func TestACutNeverSplitsACharacter(t *testing.T) {
	for _, lead := range []string{"", "a", "ab"} {
		for _, limit := range []int{1000, 1001, 1002, 4000} {
			got := Fold(Input{Stdout: []byte(lead + strings.Repeat("한", 9000) + "\n")}, Options{Truncation: tokens.Halves(limit)}).Stdout
			if !utf8.Valid(got) || utf8.RuneCount(got) > limit {
				t.Fatalf("limit %d: got %d characters, valid UTF-8 %v", limit, utf8.RuneCount(got), utf8.Valid(got))
			}
			omitted := 9000 - bytes.Count(got, []byte("한"))
			foldtest.Holds(t, string(got), fmt.Sprintf("[… %d characters of lines 1-1]", omitted))
		}
	}
}

func TestBytesThatAreNotUTF8AreUntouched(t *testing.T) {
	wantUnchanged(t, "go test -v", 1, goPasses(99)+"caf\351 failed\n")
}

func TestMachineReadableOutputKeepsEveryValue(t *testing.T) {
	status := foldtest.Repeat(99, " M internal/shelf/file%d.go")
	for _, command := range []string{"git status --porcelain", "git status -sb", "git -C app status --short"} {
		wantUnchanged(t, command, 0, status)
	}
	wantUnchanged(t, "git status --porcelain", 0, "")
	wantUnchanged(t, "mytool export", 0, "id,name,size\n"+foldtest.Repeat(99, "%d,ink,3"))
	wantUnchanged(t, "mytool export", 0, foldtest.Repeat(99, `{"id":%d,"roles":["a","b","c","d","e","f","g","h"]}`))
}

func TestARuleNeedsBothCommandAndOutput(t *testing.T) {
	var passes strings.Builder
	for i := range 60 {
		fmt.Fprintf(&passes, "--- PASS: Test%s (0.00s)\n", foldtest.Word(i))
	}
	for _, command := range []string{"go test", "make check", "env A=1 go test", "./ci.sh", "mytool", ""} {
		shrunk(t, command, 0, passes.String())
	}
	foldtest.Holds(t, folded("cargo run", 0, passes.String()), linesOf(each(60, "Test%[1]s"))...)
	wantUnchanged(t, "go test", 0, prose(50))
	wantUnchanged(t, "gh pr view", 0, strings.ReplaceAll("\n"+prose(50), "\n", "\n  ✓ ")+"\n  50 passing, 50 tests passed\n")
	wantUnchanged(t, "uv --version", 0, "uv 0.9.0\n")
}

func TestAUsersRuleApplies(t *testing.T) {
	set, problems := rules.Load(fstest.MapFS{"my.toml": {Data: []byte(`[[rule]]
name = "my"
commands = ["mytool"]
drop = [{label = "chatter", lines = [' end$']}]
example = {command = "mytool", input = "a end", kept = ""}`)}})
	got := Fold(Input{Argv: []string{"mytool"}, Stdout: []byte(prose(50) + "done\n")}, Options{Rules: set})
	if want := "[… 50 lines (1-50): chatter]\ndone\n"; string(got.Stdout) != want || problems != nil {
		t.Errorf("got %q and %v, want %q", got.Stdout, problems, want)
	}
}

func TestFileReadsAreExact(t *testing.T) {
	source := strings.Repeat("func size() int {\r\n\treturn   3\r\n}\r\n", 99)
	for _, command := range []string{"sed -n 40,60p main.go", "cat main.go", "head main.go", "git show HEAD:main.go", "mytool generate"} {
		wantUnchanged(t, command, 0, source)
	}
	wantUnchanged(t, "tail app.log", 0, foldtest.Repeat(99, "2026-03-01 10:00:00 INFO job %d done"))
}

func TestPathsInErrorsStayUsable(t *testing.T) {
	errors := foldtest.Repeat(20, "internal/a/b.go:%d: undefined: ShelfOfManyColouredPens")
	foldtest.Holds(t, shrunk(t, "go build", 1, errors), "internal/a/b.go:1: undefined: Shelf", "internal/a/b.go:7 ")
}

func TestOneChangedDigitIsNeverARepeat(t *testing.T) {
	block := "Checking the shelf\n" + foldtest.Repeat(8, "  slot %d holds a book, and has room for more")
	changed := strings.Replace(block, "slot 5", "slot 9", 1)
	foldtest.Holds(t, folded("mytool", 0, strings.Repeat(block, 5)+changed), "slot 9 holds")
}

func TestSmallOutputIsUntouched(t *testing.T) {
	wantUnchanged(t, "echo hi", 0, "hi\n")
	wantUnchanged(t, "ls", 0, "a\nb\nc\n")
}

func TestAHintNeverDoesWorseThanGeneric(t *testing.T) {
	for _, s := range foldtest.Families() {
		in := sized(s, 3000)
		in.Argv = nil
		generic := Fold(in, Options{FoldFailures: true}).cost()
		for _, in.Format = range Formats() {
			if got := Fold(in, Options{FoldFailures: true}).cost(); got > generic {
				t.Errorf("%s as %s: %d bytes, generic %d", s.Name, in.Format, got, generic)
			}
		}
	}
}

func TestAHintStandsInForTheCommand(t *testing.T) {
	in := Input{Format: "search", Stdout: []byte(strings.ReplaceAll("\n"+prose(50), "\n", "\ninternal/shelf/notes.txt:")[1:])}
	if got := Fold(in, Options{}); got.Kind != "search" || bytes.Count(got.Stdout, []byte("notes.txt")) != 1 {
		t.Errorf("got kind %q:\n%s", got.Kind, got.Stdout)
	}
}
