package fold

// Kinds of output of which a careless view says what is not so.

import (
	"fmt"
	"strings"
	"testing"

	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/shell/command"
)

// viewOf returns what is shown of a whole shell line's output, with the default settings.
func viewOf(line, output string) string {
	parsed := command.Read(line)
	return shown(Fold(Input{Line: &parsed, Stdout: []byte(output)}, Options{}))
}

func TestEachValueOfAFieldWithFewValuesHasItsOwnCount(t *testing.T) {
	var log strings.Builder
	for i := range 140 {
		fmt.Fprintf(&log, "10:00:00 INFO job %d finished exit=%d\n", 4000+i, min(i%7, 1))
	}
	got := viewOf("docker logs runner", log.String())
	foldtest.Holds(t, got, "exit=0\n[… 18 lines among ", "exit=1\n[… 118 lines among ")

	var statuses []string
	for _, status := range []int{200, 201, 204, 301, 302, 404, 500, 503} {
		statuses = append(statuses, fmt.Sprintf("10:00:00 INFO the billing service answered with status %d\n", status))
	}
	foldtest.Holds(t, viewOf("docker logs web", strings.Repeat(strings.Join(statuses, ""), 2)), statuses...)
}

func TestEachSectionHasItsOwnCount(t *testing.T) {
	const served = "2026-03-01 10:00:00 INFO request %d1 served"
	blue, green, _ := strings.Cut(viewOf("./logs.sh", "== blue ==\n"+foldtest.Repeat(90, served)+"== green ==\n"+foldtest.Repeat(30, served)), "green")
	foldtest.Holds(t, blue, "[… 88 lines")
	foldtest.Holds(t, green, "[… 28 lines")
}

func TestTheRowsOfAQueryAreNoLog(t *testing.T) {
	for line, row := range map[string]string{
		"psql -At -c 'select * from events'": "2026-03-01 10:00:00 INFO order %[2]d",
		"./report":                           "2026-03-01 10:00:00,INFO,order,%[2]d",
		"./manage.py dbshell":                "2026-03-01 10:00:00\tINFO\torder\t%[2]d",
		"python query.py":                    "('2026-03-01 10:00:00', 'INFO', %[2]d)",
	} {
		foldtest.Holds(t, viewOf(line, each(100, row)), linesOf(each(100, "%[2]d"))...)
	}
}

func TestWhatIsSaidOfEveryRowIsTrueOfTheFirst(t *testing.T) {
	const first = "gateway     DOWN    port 80 of the switch\n"
	foldtest.Holds(t, viewOf("./links.sh", first+each(60, "%-10[1]s  UP      port 80 of the switch")), first)
}

func TestFetchedTextIsExact(t *testing.T) {
	file := foldtest.Repeat(40, "COPY acme/platform/services/worker%d /srv/app/")
	if viewOf("./build", file) == file {
		t.Fatal("the text is not folded even as a program's own")
	}
	for _, line := range []string{
		"curl -s example.test/a", "wget -qO- example.test/a | head -99", "gh api repos/a/b/readme", "svn cat a", "iwr example.test/a",
		"kubectl get cm a -o jsonpath='{.data.a}'", "terraform output -raw a", "npm view a readme", "Get-Content a",
	} {
		if got := viewOf(line, file); got != file {
			t.Errorf("%s: got:\n%s", line, got)
		}
	}
}

func TestARowOfAFarTooLongHistoryStandsUnderItsOwnCommit(t *testing.T) {
	const commit = "commit %040[2]d\nAuthor: Ana <ana@example.test>\n\n    Add the %[1]s\n\n"
	const revert = "commit ffffffffffffffffffffffffffffffffffffffff\nAuthor: Bo <bo@example.test>\n\n    Revert\n\n    error: no pens\n\n"
	above, _, found := strings.Cut(viewOf("git log", each(400, commit)+revert+each(400, commit)), "error: no pens")
	if nearest := above[strings.LastIndex(above, "commit "):]; !found || !strings.HasPrefix(nearest, revert[:48]) {
		t.Errorf("the row stands under %q", nearest)
	}
}

func TestTheLargestEntryOfAFarTooLongListingIsShown(t *testing.T) {
	for line, row := range map[string]string{
		"ls -l": "-rw-r--r-- 1 ana ana SIZE Mar  1 10:00 %[1]s.dat", "du -a": "SIZE\t./data/%[1]s.dat", "wc -c data/*": "SIZE data/%[1]s.dat",
		"ls -l data/*": "-rw-r--r-- 1 ana ana SIZE Mar  1 10:00 data/%[1]s.dat", "find . -printf '%s %p\\n'": "SIZE ./data/%[1]s.dat",
	} {
		usual := each(1500, strings.Replace(row, "SIZE", "%[2]d", 1))
		foldtest.Holds(t, viewOf(line, usual+each(1, strings.Replace(row, "SIZE", "73400320", 1))+usual), "73400320")
	}
}

func TestFailuresWithOneCauseAreShownOnce(t *testing.T) {
	const failure = "__________ test_price[%[1]s] __________\n\nsize = %[2]d\n\n    def test_price(size):\n>       assert price(size) == 0\n" +
		"E       assert %[2]d == 0\n\ntests/test_shop.py:9: AssertionError"
	output := "===== test session starts =====\n===== FAILURES =====\n" + each(18, failure) + "===== short test summary info =====\n" +
		each(18, "FAILED tests/test_shop.py::test_price[%[1]s] - assert %[2]d == 0") + "===== 18 failed in 0.12s =====\n"
	got := folded("pytest", 1, output)
	foldtest.Holds(t, got, linesOf(each(18, "test_price[%[1]s] | %[2]d"))...)
	if strings.Count(got, "test_shop.py") != 1 || len(got) > len(output)/3 {
		t.Errorf("got:\n%s", got)
	}
}

func TestCRLFOutputFoldsAsLFOutputDoes(t *testing.T) {
	for _, sample := range foldtest.Families() {
		in := sized(sample, 8000)
		if output := string(in.Stdout); !strings.Contains(output, "\r") {
			line := strings.Join(in.Argv, " ")
			want, got := folded(line, in.ExitCode, output), folded(line, in.ExitCode, strings.ReplaceAll(output, "\n", "\r\n"))
			if strings.ReplaceAll(got, "\r\n", "\n") != want {
				t.Errorf("%s: got:\n%s\nwant:\n%s", sample.Name, got, want)
			}
		}
	}
}

func TestPathsWithADriveAreSaidOnce(t *testing.T) {
	const folder = `C:\Users\ana\shop\cart\`
	for line, row := range map[string]string{
		"dir /s /b": folder + "%[1]s.cs", "./list": `C:\Users\Ana Ek\shop\cart\%[1]s.cs`,
		"rg -n Pen": folder + "Pen.cs:%[2]d:Pen(%[1]s)", "Select-String -Path *.cs Pen": folder + "Pen.cs:%[2]d:Pen(%[1]s)",
		"dotnet build": folder + "%[1]s.cs(3,5): warning CS0168: The variable 'e' is never used [shop.csproj]",
	} {
		if got := viewOf(line, each(30, row+"\r")); strings.Count(got, `\shop\cart\`) != 1 {
			t.Errorf("%s: got:\n%s", line, got)
		}
	}
}

func TestAPathIsNotSplitAtASpace(t *testing.T) {
	for _, folder := range []string{`C:\Users\Ana Ek\shop\internal\`, "/home/Ana Ek/shop/internal/"} {
		paths := each(30, folder+"%[1]s"+folder[len(folder)-1:]+"a.cs")
		foldtest.Holds(t, viewOf("find .", paths), " stands for "+folder+"]")
	}
}
