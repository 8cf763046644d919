package rules

import (
	"strings"
	"testing"

	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/fold/text"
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
		got := text.Join(apply(set, "go test -v", c.failed, quiet+c.above+verdict+verdict+quiet))
		if strings.Count(got, verdict) != c.verdicts || strings.Contains(got, "TestQuiet") {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestADroppedLineStaysAboveWhatStandsUnderIt(t *testing.T) {
	set, _ := Load(folder(own))
	ok := "ok " + strings.Repeat("x", 40) + "\n"
	want := "[… 2 lines among 1-4: noise]\n" + ok + "  a\n"
	if got := text.Join(apply(set, "mytool check", false, ok+ok+"  a\n"+ok)); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
