package fold

import (
	"fmt"
	"strings"
	"testing"

	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/tokens"
)

// each formats a line for each of n names, which it takes as %[1]s, with a number that is no counter as %[2]d.
func each(n int, format string) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format+"%.0[1]s%.0[3]s\n", foldtest.Word(i), 1000+i*7, "")
	}
	return out.String()
}

func prefixed(prefix, output string) string {
	return prefix + strings.Join(linesOf(output), "\n"+prefix) + "\n"
}

func TestMatchesAreShownAsFarAsTheyFit(t *testing.T) {
	matches := each(900, "2026-03-01 10:00:00 install libpen%[2]d:amd64 <none> 1.0")
	for _, command := range []string{"grep install", "awk /install/", "sed -n /install/p"} {
		out := folded(command+" /var/log/dpkg.log", 0, matches)
		if len(out) < tokens.DefaultLimit*4/5 || len(out) > tokens.DefaultLimit {
			t.Errorf("%s: %d bytes are shown", command, len(out))
		}
	}
}

func TestValuesThatDifferAreListed(t *testing.T) {
	for _, n := range []int{40, 700} {
		foldtest.Holds(t, folded("node prune.js", 0, each(n, "Deleted record %[2]d from table sessions")), linesOf(each(n, "record %[2]d"))...)
	}
	log := each(200, "2026-03-01 10:00:00 ERROR charge refused for INV-%[2]d"+strings.Repeat("\n2026-03-01 10:00:00 INFO served", 9))
	foldtest.Holds(t, shrunk(t, "docker logs billing", 0, log), linesOf(each(200, "INV-%[2]d"))...)
}

func TestEveryKindOfEventComesBeforeASecondCopy(t *testing.T) {
	var log strings.Builder
	var rare []string
	for i, line := range linesOf(each(3000, "2026-03-01 10:00:00 sshd: authentication failed for invalid user %[1]s from the gate")) {
		log.WriteString(line + "\n")
		if i%60 == 0 {
			rare = append(rare, "2026-03-01 10:00:00 "+linesOf(prose(50))[i/60]+"\n")
			log.WriteString(rare[len(rare)-1])
		}
	}
	for _, command := range []string{"cat auth.log", "journalctl", "./server"} {
		foldtest.Holds(t, shrunk(t, command, 0, log.String()), rare...)
	}
}

func TestWhatLiesUnderAPrefixIsFolded(t *testing.T) {
	const failure = "  ● price rounds\n    Expected: 12\n    Received: 13\nTest Suites: 1 failed\n"
	run := each(300, "  ✓ fails over on an error in %[1]s") + failure + each(300, "  ✓ fails over on an error in %[1]s")
	for prefix, command := range map[string]string{
		"unit\tRun tests\t2026-03-01T10:00:00.1234567Z ": "gh run view --log", "2026-03-01T10:00:00.123Z ": "cat job.log",
		"web-1  | ": "docker compose up", "[web] ": "concurrently a b", "@shop/web:test: ": "turbo test",
		"packages/web test: ": "pnpm -r test", "[@shop/web]: ": "yarn workspaces foreach run test",
		"[CI/test]   | ": "act", "10:00:00 web.1  | ": "foreman start", "#12 1.234 ": "docker build .",
		"2026-03-01T10:00:00.123456Z 01O ": "glab ci trace",
	} {
		out := shrunk(t, command, 0, prefixed(prefix, run))
		foldtest.Holds(t, out, "[lines that start with ", failure)
		foldtest.Lacks(t, out, "✓")
	}
}

func TestLinesUnderTwoPrefixesAreNeverMerged(t *testing.T) {
	warnings := each(30, "src/%[1]s.ts:PLACE: warning: unused import") + goPasses(9)
	output := prefixed("api:lint: ", strings.ReplaceAll(warnings, "PLACE", "1:2")) + prefixed("web:lint: ", strings.ReplaceAll(warnings, "PLACE", "3:4"))
	api, web, _ := strings.Cut(shrunk(t, "turbo lint", 1, output+"Failed: 2 tasks\n"), "`web:lint:`")
	foldtest.Lacks(t, api, ":3:4")
	foldtest.Lacks(t, web, ":1:2")
	foldtest.Holds(t, web, "[lines with no prefix:]\nFailed: 2 tasks\n")
}

func TestAMarkUnderAPrefixCountsFromTheStartOfTheOutput(t *testing.T) {
	output := prefixed("db-1   | ", prose(20)) + prefixed("web-1  | ", goPasses(50)+"ok  \tshelf\t0.1s\n")
	foldtest.Holds(t, shrunk(t, "docker compose up", 0, output), "100 lines (21-120)")
}

func TestALineWithNoPrefixStaysAmongTheParts(t *testing.T) {
	run := goPasses(50) + "ok  \tshelf\t0.1s\n"
	out := shrunk(t, "turbo test", 0, "starting\n"+prefixed("api:test: ", run)+"all done\n")
	if !strings.HasSuffix(out, "0.1s\n[lines with no prefix:]\nall done\n") {
		t.Errorf("the last line is not last in:\n%s", out)
	}
}

func TestTheTimesOfALogStayThoughItQuotesATestRun(t *testing.T) {
	log := each(90, "2026-03-01T10:00:00Z INFO served %[2]d\n2026-03-01T10:00:00Z INFO cached %[2]d") +
		prefixed("2026-03-01T10:00:07Z ", goPasses(20)+"ok  \tshelf\t0.1s\n")
	foldtest.Holds(t, folded("./server", 0, log), "10:00:00Z", "10:00:07Z")
}

func TestLevelsAndLocationsAreNoPrefix(t *testing.T) {
	for _, start := range []string{"[INFO] ", "[error] ", "a.py: ", "a.py:1: ", "Makefile:3: ", "12 | ", "eu | 3 | "} {
		foldtest.Lacks(t, folded("mytool", 0, prefixed(start, prose(60))), "[lines that start")
	}
}

func TestWhatAPassingTestPrintedKeepsItsVerdict(t *testing.T) {
	noisy := "=== RUN   TestA\n=== RUN   TestA/bad\nError: no such pen\n=== RUN   TestA/good\n" +
		"--- PASS: TestA (0.00s)\n    --- PASS: TestA/bad (0.00s)\n    --- PASS: TestA/good (0.00s)\n"
	for exit := range 2 {
		out := shrunk(t, "go test -v", exit, goPasses(50)+noisy+goPasses(50))
		foldtest.Holds(t, out, "Error: no such pen\n--- PASS: TestA (0.00s)\n    --- PASS: TestA/bad (0.00s)\n")
	}
	const panicked = "thread 'pen' panicked at src/a.rs:3:5:\nno ink\ntest pen - should panic ... ok\n"
	cargo := "running 51 tests\n" + each(50, "test %[1]s ... ok") + panicked + "test result: ok. 51 passed; 0 failed\n"
	foldtest.Holds(t, shrunk(t, "cargo test", 0, cargo), panicked)
	mocha := each(50, "    ✓ holds %[1]s") + "Error: no such pen\n    ✓ logs a bad pen\n    ✓ ends\n\n  52 passing (9ms)\n"
	foldtest.Holds(t, shrunk(t, "mocha", 0, mocha), "Error: no such pen\n    ✓ logs a bad pen\n")
}

func TestALockFileThatIsAskedForIsNotNoise(t *testing.T) {
	lock := "diff --git a/package-lock.json b/package-lock.json\n--- a/package-lock.json\n+++ b/package-lock.json\n" +
		each(150, "@@ -1 +1 @@\n     \"node_modules/%[1]s\": {\n-      \"version\": \"1.%[2]d\",\n-      \"integrity\": \"%0150[2]d\"\n"+
			"+      \"version\": \"2.%[2]d\",\n+      \"integrity\": \"%0150[2]x\"")
	for command, patch := range map[string]string{"git diff package-lock.json a.go": lock + patchOf(1, 400), "git diff": lock} {
		foldtest.Holds(t, shrunk(t, command, 0, patch), linesOf(each(150, `"version": "2.%[2]d"`))...)
	}
}

func TestAnErrorAmidOneLongLineStays(t *testing.T) {
	for _, n := range []int{300, 900} {
		records := strings.ReplaceAll(each(n, `{"name":"%[1]s","error":null,"state":"ready"},`), "\n", "")
		const fault = `{"name":"ink","state":"error: quota exceeded"}`
		foldtest.Holds(t, shrunk(t, "gh api sets", 0, "["+records+fault+","+records+"{}]\n"), fault)
	}
}

func TestResultsAreNoSteps(t *testing.T) {
	for _, format := range []string{"Deleting %[1]s", "[%[2]d/2000] Removed %[1]s.txt", "checking for %[1]s.h... no", "Loading %[1]s: %[2]d rows",
		"%[2]d/9000 pen.%[1]s...SKIP"} {
		foldtest.Lacks(t, folded("mytool", 0, each(60, format)), "[… ")
	}
}

func TestSourceThatAScriptPrintsStaysAsItIs(t *testing.T) {
	for _, format := range []string{
		"-- Weighs %[1]s.\nlocal function %[1]s(shelf)\n   weigh(shelf, %[2]d)\nend\n",
		"# Weighs %[1]s.\nproc %[1]s {shelf} {\n    set size %[2]d\n    puts $size\n}\n",
		"  # The %[1]s is weighed\n  # on the shelf,\n  # and is put back\n  # in its place.\n  attr_reader :%[1]s",
	} {
		source := each(900, format)
		checkStretches(t, source, shrunk(t, "python show.py", 0, source))
	}
}

func TestATreeOfRecordsKeepsItsFields(t *testing.T) {
	records := each(400, "├─ %[1]s@1.%[2]d\n│  ├─ licence: MIT\n│  └─ sum: %0120[2]d")
	foldtest.Holds(t, shrunk(t, "mytool", 0, records), "licence: MIT")
}

func TestAnIndexLooksBelowAFolderThatHoldsNearlyAll(t *testing.T) {
	paths := "/.\n/usr\n" + each(1500, "/usr/share/pen/help/%[1]s.txt\n/usr/share/pen/inks/%[1]s.txt")
	foldtest.Holds(t, shrunk(t, "mytool", 0, paths), "pen/help/ 1500", "pen/inks/ 1500")
}

func TestADocumentOfJSONIsPackedWhateverToolPrintsIt(t *testing.T) {
	packages := "[\n" + each(90, "  {\n    \"name\": \"%[1]s\",\n    \"size\": %[2]d\n  },") + "  {}\n]\nnpm notice New version\n"
	foldtest.Holds(t, shrunk(t, "npm query *", 0, packages), `{"name": "qa","size": 1000},`)
}
