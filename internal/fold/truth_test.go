package fold

// A view never says what the original does not. These are the properties that follow from it.

import (
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/tokens"
)

func foldedAt(limit int, command string, exit int, stdout string) string {
	in := Input{Argv: strings.Fields(command), ExitCode: exit, Stdout: []byte(stdout)}
	return shown(Fold(in, Options{FoldFailures: true, Truncation: tokens.Halves(limit)}))
}

func drawLimit(t *rapid.T) int { return rapid.SampledFrom([]int{2000, 5000, 10000}).Draw(t, "limit") }

func linesOf(s string) []string { return strings.Split(strings.TrimSuffix(s, "\n"), "\n") }

var (
	gapMark  = regexp.MustCompile(`^\[… \d+ lines? \((\d+)-(\d+)\)\]$`)
	clipMark = regexp.MustCompile(`\[… \d+ characters of lines \d+-\d+\].*`)
)

// checkStretches fails unless the view is the original's lines in order, with a true mark at each gap.
func checkStretches(t foldtest.T, original, view string) {
	t.Helper()
	lines, next := linesOf(original), 0
	for _, line := range linesOf(view) {
		if gap := gapMark.FindStringSubmatch(line); gap != nil && gap[1] == strconv.Itoa(next+1) {
			next, _ = strconv.Atoi(gap[2])
			continue
		}
		start := clipMark.ReplaceAllString(line, "")
		isClipped := start != line && next < len(lines) && strings.HasPrefix(lines[next], start)
		if !isClipped && (next >= len(lines) || lines[next] != line) {
			t.Fatalf("%q is shown in place of line %d", line, next+1)
		}
		next++
	}
	if next != len(lines) {
		t.Fatalf("the view ends at line %d of %d", next, len(lines))
	}
}

func numbered(file string) string {
	var out strings.Builder
	for i, line := range linesOf(file) {
		fmt.Fprintf(&out, "%6d\t%s\n", i+1, line)
	}
	return out.String()
}

func TestNeighboursInAViewOfAFileAreNeighbours(t *testing.T) {
	pieces := []string{
		"def @(self, size):\n    \"\"\"Fail if @ is too big.\"\"\"\n    if size > #:\n        raise ValueError(size)\n",
		"    self.slots[#] = None\n", "The @ is kept in slot # of the shelf.\n", "\n", "# ----------\n",
		"    (#, '2026-03-01 10:00:00', 'ERROR'),\n", "- name: @\n  size: #\n", "Compiling @ ...\n", "src/@.py:#: error: x\n",
	}
	commands := []string{"cat app.logger.py", "sed -n 1,9000p a.py", "git show HEAD:a.py", "head -9000 notes", "grep -h . a.py"}
	rapid.Check(t, func(t *rapid.T) {
		var file strings.Builder
		for _, piece := range rapid.SliceOfN(rapid.SampledFrom(pieces), 4, 12).Draw(t, "pieces") {
			for i := range rapid.IntRange(1, 150).Draw(t, "copies") {
				file.WriteString(strings.NewReplacer("@", foldtest.Word(i%9), "#", strconv.Itoa(i)).Replace(piece))
			}
		}
		original := "\"\"\"A shelf.\n" + prose(120) + file.String()
		if rapid.Bool().Draw(t, "numbered") {
			original = numbered(original)
		}
		checkStretches(t, original, foldedAt(drawLimit(t), rapid.SampledFrom(commands).Draw(t, "command"), 0, original))
	})
}

func TestAFileWithTimesAndLevelsMayStillBeNoLog(t *testing.T) {
	for _, file := range []string{
		"time,level,event\n" + each(2000, "2026-03-01 10:00:00,INFO,served %[2]d"),
		"#!/bin/sh\ncat <<END\n" + each(2000, "2026-03-01 10:00:00 INFO served %[2]d"),
	} {
		checkStretches(t, file, shrunk(t, "cat events", 0, file))
	}
}

func TestAFailureAmidALongFileKeepsItsDetail(t *testing.T) {
	const failure = "the total failed to match\n"
	foldtest.Holds(t, shrunk(t, "cat notes", 0, prose(900)+"error: no pens\n"+prose(900)+failure+prose(900)), failure)
}

func TestAnErrorAmidAFileThatIsLargeStays(t *testing.T) {
	half := strings.Repeat(prose(100), large/len(prose(100))*2/3)
	foldtest.Holds(t, shrunk(t, "cat notes", 0, half+"ERROR: the shelf fell\n"+half), "ERROR: the shelf fell\n")
}

func TestNeighboursInAViewOfGosOwnFilesAreNeighbours(t *testing.T) {
	const least, most = 40 << 10, 1 << 20
	root := filepath.Join(build.Default.GOROOT, "src")
	if testing.Short() {
		root = filepath.Join(root, "go")
	}
	checked := 0
	err := filepath.WalkDir(root+"/", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		if info, err := entry.Info(); err != nil || info.Size() < least || info.Size() > most {
			return err
		}
		file, err := os.ReadFile(path)
		checked++
		t.Run(entry.Name(), func(t *testing.T) {
			t.Parallel()
			checkStretches(t, string(file), folded("cat a.go", 0, string(file)))
			checkStretches(t, numbered(string(file)), folded("cat -n a.go", 0, numbered(string(file))))
		})
		return err
	})
	if err != nil || checked == 0 {
		t.Fatalf("%d files were checked: %v", checked, err)
	}
}

// Each row names its heading in a word, so that the view alone shows whether it stands under it.
func TestARowsNearestHeadingIsItsOwn(t *testing.T) {
	forms := []struct{ command, heading, row, fault string }{
		{"eslint .", "\n/app/src/H@.js", "  #:7  warning  'R@_~' is never used  no-unused-vars", "  #:8  error  'R@_~' is too deep  max-depth"},
		{"mytool", "Suite H@", "    slot # of R@_~ is dusty", "    ERROR: slot # of R@_~ fell"},
		{"mytool", "== [H@.sql] FAIL", "L: # | R@_~ is not aliased", "L: # | R@_~ is an invalid name"},
		{"mytool", "H@:", "R@_~ holds # books", "R@_~ failed to hold # books"},
		{"jest", "PASS H@.test.js", "  ✓ R@_~ holds # books", "  ○ skipped R@_~"},
		{"rg --heading -n R", "\nsrc/H@.go", "#:\tweigh(R@_~)", "#:\treturn error(R@_~)"},
		{"mytool", "\nShelf: H@", "Holds: R@_~ and # books", "Status: R@_~ failed"},
		{"cat report.txt", "H@", "  R@_~ holds # books", "  ERROR: R@_~ fell"},
	}
	heading, row := regexp.MustCompile(`H(q[a-z]+)`), regexp.MustCompile(`R(q[a-z]+)_`)
	rapid.Check(t, func(t *rapid.T) {
		form := rapid.SampledFrom(forms).Draw(t, "form")
		every := rapid.IntRange(5, 200).Draw(t, "rows to a fault")
		var report strings.Builder
		count := 0
		for section, rows := range rapid.SliceOfN(rapid.IntRange(1, 40), 5, 60).Draw(t, "rows") {
			report.WriteString(strings.ReplaceAll(form.heading, "@", foldtest.Word(section)) + "\n")
			for i := range rows {
				line := form.row
				if count++; count%every == 0 {
					line = form.fault
				}
				fill := strings.NewReplacer("@", foldtest.Word(section), "#", strconv.Itoa(i+1), "~", foldtest.Word(count))
				report.WriteString(fill.Replace(line) + "\n")
			}
		}
		report.WriteString("Test Suites: 9 passed, 9 total\n")
		view := foldedAt(drawLimit(t), form.command, rapid.IntRange(0, 1).Draw(t, "exit"), report.String())
		nearest := ""
		for _, line := range linesOf(view) {
			if found := heading.FindStringSubmatch(line); found != nil {
				nearest = found[1]
			}
			if found := row.FindStringSubmatch(line); found != nil && found[1] != nearest {
				t.Fatalf("%q stands under %q in:\n%s", line, nearest, view)
			}
		}
	})
}

func TestTheLastLineOfEachShapeIsShownInItsPlace(t *testing.T) {
	events := []string{
		"INFO uplink is up", "INFO uplink is down", "INFO port eth0 is open", "INFO port eth1 is open", "INFO port eth0 is shut",
		"INFO replicas=0", "INFO replicas=3", "ERROR disk 1 failed", "ERROR disk 2 failed", "WARN the queue is slow",
	}
	rapid.Check(t, func(t *rapid.T) {
		label := rapid.SampledFrom([]string{"", "api-1  | "}).Draw(t, "label")
		var log strings.Builder
		var lines []string
		last := map[string]int{}
		for _, event := range rapid.SliceOfN(rapid.SampledFrom(events), 5, 40).Draw(t, "events") {
			for range rapid.IntRange(1, 30).Draw(t, "copies") {
				at := len(lines)
				last[event], lines = at, append(lines, fmt.Sprintf("2026-03-01 10:%02d:%02d %s\n", at/60, at%60, event))
				log.WriteString(label + lines[at])
			}
		}
		view := foldedAt(5000, "docker logs relay", 0, log.String())
		for event, at := range last {
			if !strings.HasSuffix(view[:strings.LastIndex(view, event)+len(event)+1], lines[at]) {
				t.Fatalf("%q is not the last of its kind in:\n%s", lines[at], view)
			}
		}
	})
}

func TestNothingGoesWithoutAMark(t *testing.T) {
	word := regexp.MustCompile(`q[a-z]{3,}`)
	rapid.Check(t, func(t *rapid.T) {
		in := drawSample(t, foldtest.Families())
		original := string(in.Stdout)
		if rapid.Bool().Draw(t, "returns") {
			original = strings.Replace(original, "\n", "\r", rapid.IntRange(1, 100).Draw(t, "lines"))
		}
		view := foldedAt(drawLimit(t)*4, strings.Join(in.Argv, " "), in.ExitCode, original)
		if !strings.Contains(view, "[… ") {
			foldtest.Holds(t, view, word.FindAllString(original, -1)...)
		}
	})
}
