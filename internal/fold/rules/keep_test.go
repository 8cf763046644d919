package rules

import (
	"strings"
	"testing"

	"token-optimizer/internal/fold/foldtest"
)

func TestAVerdictStaysWhereItsTestWouldReadAsFailed(t *testing.T) {
	set, _ := Load(folder(""))
	quiet := foldtest.Repeat(3, "--- PASS: TestQuiet%d (0.00s)")
	const verdict = "--- PASS: TestLoud (0.00s)\n"
	for name, c := range map[string]struct {
		above    string
		failed   bool
		verdicts int
	}{
		"nothing printed":               {"=== RUN   TestLoud\n", false, 0},
		"it printed":                    {"=== RUN   TestLoud\n    a_test.go:9: took 3 tries\n" + quiet, true, 1},
		"another test printed":          {"=== RUN   TestOther\n    a_test.go:9: took 3 tries\n", true, 0},
		"an error in a run that passed": {"error: connection refused\n", false, 1},
		"an error in a run that failed": {"error: connection refused\n", true, 0},
	} {
		got := apply(set, "go test -v", c.failed, quiet+c.above+verdict+verdict+quiet)
		if strings.Count(got, verdict) != c.verdicts || strings.Contains(got, "TestQuiet") {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestADroppedLineStaysAboveWhatStandsUnderIt(t *testing.T) {
	set, _ := Load(folder(own))
	ok := "ok " + strings.Repeat("x", 40) + "\n"
	want := "[… 2 lines among 1-4: noise]\n" + ok + "  a\n"
	if got := apply(set, "mytool check", false, ok+ok+"  a\n"+ok); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAPatternMustMatchTheWholeLineUnlessItsExampleSaysOtherwise(t *testing.T) {
	const rule = `[[rule]]
name = "links"
commands = ["links"]
drop = [{label = "working links", lines = ['^200 \S+']}]
example = {command = "links", input = "EXAMPLE", kept = ""}`
	const remark = "200 https://example.test/b is parked\n"
	input := foldtest.Repeat(5, "200 https://example.test/a%d") + remark
	for example, stays := range map[string]bool{"200 /a": true, "200 /a in 3 ms": false} {
		set, problems := Load(folder(strings.Replace(rule, "EXAMPLE", example, 1)))
		if got := apply(set, "links", false, input); strings.Contains(got, remark) != stays || strings.Contains(got, "/a1") || problems != nil {
			t.Errorf("with the example %q: got %v and\n%s", example, problems, got)
		}
	}
}

func TestARemarkIsNotTakenForPartOfATestsName(t *testing.T) {
	const remark = "ok 31 - host web-31 answers ZEITÜBERSCHREITUNG\n"
	got := apply(nil, "./check", false, foldtest.Repeat(30, "ok %[1]d - host web-%[1]d answers")+remark)
	if want := "ok 1 - host web-1 answers\n[… 29 lines (2-30): passing tests]\n" + remark; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
