package prove

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"token-optimizer/internal/owner/git/gittest"
)

// summary lists the verdict and the trials, apart from our own mutants.
func summary(r Report) string {
	lines := []string{string(r.Verdict)}
	for _, t := range r.Trials {
		if t.Kind != KindMutant || t.Given != nil {
			names := strings.Join(t.Tests, " ")
			names, _, _ = strings.Cut(names, " (") // unittest's class, which versions print differently
			if t.Rewrite {
				names = "rewrite " + t.Like
			}
			lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(t.Kind, " ", t.Place(), " ", t.Outcome, " ", names)), " "))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

// fingerprint tells whether anything under dir was written, .git included.
func fingerprint(t *testing.T, dir string) string {
	var b strings.Builder
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil && !strings.Contains(path, "/.git/objects/") { // git touches an object that it would have written
			fmt.Fprintln(&b, info.Size(), info.ModTime())
		}
		fmt.Fprintln(&b, path)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// limitChange is a change from 1 to 2 in limit.conf. Commands may keep state in $STATE.
func limitChange(t testing.TB, command string) (gittest.Repo, Options) {
	repo := gittest.New(t, gittest.Files{"limit.conf": "1\n", "data": "kept\n"})
	repo.Write(gittest.Files{"limit.conf": "2\n"})
	return repo, Options{Dir: repo.Dir, Command: command, Jobs: 1, Env: []string{"STATE=" + t.TempDir()}}
}

func TestOutcomes(t *testing.T) {
	const passes = `grep -q 2 limit.conf && exit; `
	for name, c := range map[string]struct{ command, verdict, outcome string }{
		"a failure":            {`grep -q 2 limit.conf`, "proved", "caught"},
		"no failure":           {`true`, "not_proved", "survived"},
		"a status behind tail": {`(` + passes + `echo '--- FAIL: TestA') | tail`, "proved", "caught TestA"},
		"a broken build":       {passes + `echo 'FAIL x [build failed]'; exit 1`, "inconclusive", "no_build"},
		"a linter":             {passes + `echo '✖ 1 problem (1 error, 0 warnings)'; exit 1`, "inconclusive", "no_build"},
		"a runner that died":   {`grep -q 2 limit.conf && echo '1 passing'`, "inconclusive", "no_build"},
		"a failure once":       {passes + `! mkdir $STATE/seen`, "inconclusive", "flaky"},
		"another test each time": {
			passes + `echo "--- FAIL: Test$(ls $STATE)"; touch $STATE/B; exit 1`, "inconclusive", "flaky Test",
		},
		"a build inside a test": {
			passes + `printf -- '--- FAIL: TestA\n    a_test.go:9: ./main.go:4:2: undefined: x\n'; exit 1`, "inconclusive", "no_build",
		},
		"a build whose output is hidden": {
			passes + `go build ./absent 2>/dev/null; echo '--- FAIL: TestA'; exit 1`, "inconclusive", "no_build",
		},
		"a build that always fails":   {`go build ./absent 2>/dev/null; grep -q 2 limit.conf`, "proved", "caught"},
		"a heap that is full":         {passes + `echo '--- FAIL: TestA'; echo 'JavaScript heap out of memory'; exit 1`, "inconclusive", "timeout"},
		"a machine that slows":        {`mkdir $STATE/1 || mkdir $STATE/2 || { echo '--- FAIL: TestA'; exit 1; }`, "inconclusive", "flaky TestA"},
		"a test that spoils its data": {`grep -q kept data && rm data`, "not_proved", "survived"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo, opts := limitChange(t, c.command)
			before := fingerprint(t, repo.Dir)
			report, err := Run(t.Context(), opts)
			want := fmt.Sprintf("%s\nwhole %s\nhunk limit.conf:1 %[2]s\nbase_tests survived\n", c.verdict, c.outcome)
			if got := summary(report); err != nil || got != want {
				t.Errorf("got %v\n%swant\n%s", err, got, want)
			}
			if fingerprint(t, repo.Dir) != before {
				t.Error("the repository changed")
			}
		})
	}
}

func TestBaselineMustBeGreen(t *testing.T) {
	const second = `mkdir $STATE/1 || ! mkdir $STATE/2`
	for _, c := range []struct {
		command, want string
		jobs          int
	}{
		{`echo '--- FAIL: TestA'; exit 1`, "fails on the change as it is, in TestA", 1},
		{`echo 'no tests ran in 0.01s'; exit 5`, "ran no tests", 1},
		{`echo '# tests 0'`, "ran no tests", 1},
		{`no-such-runner`, "not found", 1},
		{second, "flaky", 1},
		{second, "flaky", 2},
	} {
		_, opts := limitChange(t, c.command)
		opts.Jobs = c.jobs
		if _, err := Run(t.Context(), opts); !errors.Is(err, ErrBaseline) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.command, err, c.want)
		}
	}
}

func TestSuiteThatCannotRunBesideItself(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for runs to overlap")
	}
	_, opts := limitChange(t, `mkdir $STATE/port || exit 1; sleep 2; rmdir $STATE/port`)
	opts.Jobs = 2
	report, err := Run(t.Context(), opts)
	if err != nil || report.Verdict != NotProved || !strings.Contains(report.Notes[0], "one at a time") {
		t.Errorf("got %v, %+v", err, report)
	}
}

func TestHangEndsInATimeout(t *testing.T) {
	if testing.Short() {
		t.Skip("waits out a trial's least time")
	}
	t.Parallel()
	_, opts := limitChange(t, `grep -q 2 limit.conf || sleep 600`)
	report, err := Run(t.Context(), opts)
	if got := summary(report); err != nil || !strings.HasPrefix(got, "inconclusive\nwhole timeout\nhunk limit.conf:1 timeout") {
		t.Errorf("got %v\n%s", err, got)
	}
}

func TestSpentBudgetSkips(t *testing.T) {
	_, opts := limitChange(t, `grep -q 2 limit.conf`)
	opts.Budget = time.Nanosecond
	report, err := Run(t.Context(), opts)
	if got := summary(report); err != nil || !strings.HasPrefix(got, "inconclusive\nwhole skipped\nhunk limit.conf:1 skipped") {
		t.Errorf("got %v\n%s", err, got)
	}
}

func TestPlanningEndsWithItsContext(t *testing.T) {
	repo, opts := limitChange(t, `true`)
	repo.Write(gittest.Files{"a.js": "f(a < 1)\n"})
	report, err := Run(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if jobs, err := allJobs(ctx, repo.Dir, report.Change, nil); !errors.Is(err, context.Canceled) || len(jobs) > 2 {
		t.Errorf("got %v and %d jobs, want none for a hunk or a mutant", err, len(jobs))
	}
}

func TestInterruptLeavesNothing(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	_, opts := limitChange(t, `grep -q 2 limit.conf || { touch "$STATE/hung"; sleep 600; }`)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for hung := strings.TrimPrefix(opts.Env[0], "STATE=") + "/hung"; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			if _, err := os.Stat(hung); err == nil {
				return
			}
		}
	}()
	if _, err := Run(ctx, opts); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if left, _ := filepath.Glob(os.TempDir() + "/devin-owner-*/*"); left != nil {
		t.Errorf("left %v", left)
	}
}

func TestGivenMutants(t *testing.T) {
	repo, opts := limitChange(t, `grep -q 'n >= 2;' code.js`)
	repo.Write(gittest.Files{"code.js": "// n >= 2\r\nf(m >= 2);\r\nok = n >= 2;\r\n"})
	opts.Mutants = []Mutant{
		{"code.js", "n >= 2", "n > 2"}, {"./code.js", ");\nok", ");\nno"},
		{"code.js", "absent", ""}, {"../outside", "a", "b"},
	}
	report, err := Run(t.Context(), opts)
	want := "mutant code.js:3 caught\nmutant code.js:2 survived\nmutant code.js skipped\nmutant ../outside skipped\n"
	if got := summary(report); err != nil || !strings.Contains(got, want) {
		t.Errorf("got %v\n%swant\n%s", err, got, want)
	}
}

func TestOwnMutantsRunOnceWhereTheirTestHasFailedTwice(t *testing.T) {
	const failing = `echo >> $STATE/runs; grep -q 'f(a < b, c < d)' a.js && exit; grep -q '<=' a.js && mutant=1; `
	for name, c := range map[string]struct {
		prints string
		runs   int
	}{
		"the same test":       {`echo '--- FAIL: TestA'`, 2},
		"another test":        {`echo "--- FAIL: Test$mutant"`, 3},
		"no name":             {`true`, 4},
		"a suite that flakes": {`echo '--- FAIL: TestA'; mkdir $STATE/once && echo '--- FAIL: TestB'`, 4},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t, gittest.Files{"a.js": "g()\n"})
			repo.Write(gittest.Files{"a.js": "f(a < b, c < d)\n"})
			state := t.TempDir()
			opts := Options{Dir: repo.Dir, Command: failing + c.prints + "; exit 1", Jobs: 1, Env: []string{"STATE=" + state}}
			report, err := Run(t.Context(), opts)
			const others = 5 // three of the baseline, and two of the change taken out
			runs, _ := os.ReadFile(filepath.Join(state, "runs"))
			if err != nil || report.Verdict != Proved || len(runs)-others != c.runs {
				t.Errorf("got %v, %d runs of two mutants, want %d\n%+v", err, len(runs)-others, c.runs, report.Trials)
			}
		})
	}
}

func TestAFileThatTheTestsNeverLoadIsNamedAndGetsNoMutants(t *testing.T) {
	for command, want := range map[string]bool{`true`: true, `! grep -q 'not code' a.js`: false} {
		repo, opts := limitChange(t, `grep -q 2 limit.conf && `+command)
		repo.Write(gittest.Files{"a.js": "f(a < b)\n"})
		report, err := Run(t.Context(), opts)
		named := strings.Contains(fmt.Sprint(report.Notes), "invalid code in a.js,")
		if mutated := slices.ContainsFunc(report.Trials, Trial.isOwnMutant); err != nil || named != want || mutated == want {
			t.Errorf("%s: got %v, %q, %+v", command, err, report.Notes, report.Trials)
		}
	}
}

func TestAFileInWhichATrialWasCaughtIsKnownToBeLoaded(t *testing.T) {
	repo, opts := limitChange(t, `grep 'not code' data >> $STATE/rubbish; grep -q first data`)
	repo.Write(gittest.Files{"limit.conf": "1\n", "data": "first\nkept\nsecond\n"})
	report, err := Run(t.Context(), opts)
	rubbish, _ := os.ReadFile(filepath.Join(strings.TrimPrefix(opts.Env[len(opts.Env)-1], "STATE="), "rubbish"))
	if err != nil || report.Verdict != Gaps || len(rubbish) > 0 {
		t.Errorf("got %v, a run with %q\n%s", err, rubbish, summary(report))
	}
}

func TestSaysThatAFileForAnotherSystemWasNotTried(t *testing.T) {
	repo, opts := limitChange(t, `grep -q 2 limit.conf`)
	repo.Write(gittest.Files{"a_plan9.go": "package a\n\nvar a = 1\n"})
	report, err := Run(t.Context(), opts)
	if err != nil || report.Verdict != Proved || !strings.Contains(fmt.Sprint(report.Notes), "a_plan9.go is for another system") {
		t.Errorf("got %v, %+v", err, report)
	}
}

func TestAnUntrackedBinaryFileIsNoHunk(t *testing.T) {
	repo, opts := limitChange(t, `grep -q 2 limit.conf && test -f dump.db`)
	repo.Write(gittest.Files{"dump.db": "\x00", "dump.csv": strings.Repeat("1\n", maxUntracked)})
	report, err := Run(t.Context(), opts)
	if err != nil || report.Verdict != Proved || len(report.Untried) != 2 {
		t.Errorf("got %v, %v\n%s", err, report.Untried, summary(report))
	}
}

func TestATrialThatAllocatesPastTheLimitIsNotCaught(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc")
	}
	const takes128MiB = `awk 'BEGIN { s = "x"; for (i = 0; i < 27; i++) s = s s; system("sleep 10"); exit 1 }'`
	_, opts := limitChange(t, `grep -q 2 limit.conf || `+takes128MiB)
	opts.Memory = 48 << 20
	report, err := Run(t.Context(), opts)
	if err != nil || report.Verdict != Inconclusive || !strings.Contains(report.Trials[1].Note, "memory limit") {
		t.Errorf("got %v, %+v", err, report.Trials)
	}
}

func TestAnAcceptedSurvivorIsNeitherGapNorProof(t *testing.T) {
	for command, want := range map[string]Verdict{`grep -q 2 limit.conf`: Proved, `true`: NotProved, `grep -q new data`: Gaps} {
		repo, opts := limitChange(t, command)
		repo.Write(gittest.Files{"data": "new\n"})
		opts.Accepted = []Acceptance{{File: "data", Line: 1, Reason: "only a label"}}
		report, err := Run(t.Context(), opts)
		if err != nil || report.Verdict != want {
			t.Errorf("%s: got %v\n%s", command, err, report.Text())
		}
		shown := map[Verdict]string{Proved: "noticed 1 of 2 changed lines; 1 place was accepted", NotProved: "Accepted: data:1: only a label", Gaps: "nothing to accept"}
		if !strings.Contains(report.Text(), shown[want]) {
			t.Errorf("%s: no %q in\n%s", command, shown[want], report.Text())
		}
		if got := report.Accept([]Acceptance{{File: "limit.conf", Line: 1}}).Verdict; want == NotProved && got != Inconclusive {
			t.Errorf("with all accepted, got %s", got)
		}
	}
}

func TestNoTokenReachesTheTests(t *testing.T) {
	t.Setenv("GITHUB_TOKEN", "made-up-token")
	t.Setenv("ANOTHER_NAME", "token made-up-token")
	t.Setenv("HARMLESS", "kept")
	_, opts := limitChange(t, `test "$GITHUB_TOKEN$ANOTHER_NAME$HARMLESS" = kept && grep -q 2 limit.conf`)
	if report, err := Run(t.Context(), opts); err != nil || report.Verdict != Proved {
		t.Errorf("got %v, %s", err, report.Verdict)
	}
}

// BenchmarkOverhead proves a small Go change among 10,000 files, and reports
// the time outside the test command as a share of the time inside it.
func BenchmarkOverhead(b *testing.B) {
	const fee = "package cart\n\nfunc Fee(total, weight int) int {\n%s\treturn 5\n}\n"
	files := gittest.Files{"go.mod": "module cart\n", "cart.go": fmt.Sprintf(fee, "")}
	for i := range 10_000 {
		files[fmt.Sprintf("assets/%d/%d.txt", i/50, i)] = strings.Repeat(fmt.Sprintln("line of file", i), 200)
	}
	repo := gittest.New(b, files)
	rules, checks := "", "\tif Fee(1, 2) != 5 {\n\t\tt.Fail()\n\t}\n"
	for i := range 8 {
		rules += fmt.Sprintf("\tif total == %d && weight < 3 {\n\t\treturn %[1]d\n\t}\n", 10+i)
		checks += fmt.Sprintf("\tif Fee(%d, 2) != %[1]d || Fee(%[1]d, 3) != 5 {\n\t\tt.Fail()\n\t}\n", 10+i)
	}
	repo.Write(gittest.Files{
		"cart.go":      fmt.Sprintf(fee, rules),
		"cart_test.go": "package cart\n\nimport \"testing\"\n\nfunc TestFee(t *testing.T) {\n" + checks + "}\n",
	})
	repo.Git("update-index", "-q", "--refresh") // the index of a repository in use is fresh
	for b.Loop() {
		report, err := Run(b.Context(), Options{Dir: repo.Dir})
		if err != nil || report.Verdict != Proved {
			b.Fatal(err, summary(report))
		}
		b.ReportMetric(100*(report.Seconds-report.TestSeconds)/report.TestSeconds, "overhead-%")
		b.ReportMetric(report.Seconds-report.TestSeconds, "overhead-s")
		b.ReportMetric(float64(len(report.Trials)), "trials")
	}
}
