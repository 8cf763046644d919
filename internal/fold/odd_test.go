package fold

// A value, a colour or a place that sets a line apart is shown, and under the right heading.

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"token-optimizer/internal/fold/foldtest"
)

func generate(n int, line func(i int) string) string {
	var out strings.Builder
	for i := range n {
		out.WriteString(line(i) + "\n")
	}
	return out.String()
}

func clockAt(i int) string { return fmt.Sprintf("2026-03-01 10:%02d:%02d ", i/60, i%60) }

// scatter returns a number from low up to high that follows no order.
func scatter(i, low, high int) int { return low + i*7919%(high-low) }

func TestAnOddValueIsShown(t *testing.T) {
	pick := func(i int, words string) string { return strings.Fields(words)[i%len(strings.Fields(words))] }
	const script, logs, passed = "./audit.sh", "docker logs a", "80 passed, 0 failed\n"
	for _, c := range []struct {
		command, odd, end string
		usual             func(i int) string
	}{
		{script, "[OK] job nightly-37 finished exit=1", passed, func(i int) string { return fmt.Sprintf("[OK] job nightly-%d finished exit=0", i) }},
		{script, "[PASS] GET /items/37 -> 500", passed, func(i int) string { return fmt.Sprintf("[PASS] GET /items/%d -> 200", i) }},
		{script, "ok 38 - web-37 is DOWN", "1..80\n", func(i int) string { return fmt.Sprintf("ok %d - web-%d is %s", i+1, i, pick(i, "UP DOWN UP UP")) }},
		{script, "  ✓ backup of pens: 0 files", passed, func(i int) string {
			return fmt.Sprintf("  ✓ backup of %s: %d files", foldtest.Word(i), scatter(i, 100, 999))
		}},
		{script, "  ✓ loads the cart ÜBERSPRUNGEN", "  80 passing (2s)\n", func(i int) string {
			return "  ✓ " + pick(i, "loads saves sorts lists adds") + " the cart " + pick(i, "once twice fast again now later")
		}},
		{script, "\x1b[31m●\x1b[0m host web-37", "", func(i int) string { return fmt.Sprintf("\x1b[32m●\x1b[0m host web-%02d", i) }},
		{script, "web-37.example.test          x", "", func(i int) string { return fmt.Sprintf("web-%02d.example.test     x", i) }},
		{script, "db-37 lag 09:41:07", "", func(i int) string { return fmt.Sprintf("db-%02d lag 00:00:01", i) }},
		{script, "shard 37: 120 of 200", "", func(i int) string { return fmt.Sprintf("shard %02d: %d of 200", i, scatter(i, 150, 200)) }},
		{script, "threads=37 took 19 s", "", func(i int) string { return fmt.Sprintf("threads=%d took %d s", i, scatter(i, 20, 60)) }},
		{logs, clockAt(37) + "moved /qa/user/KAPUTT.txt", "", func(i int) string {
			return clockAt(i) + "moved /" + pick(i, "qa qb qc qd qe qf qg") + "/" + pick(i, "cart user order item page") + "/" + pick(i, "one two six") + ".txt"
		}},
		{logs, clockAt(37) + "synced 0/500", "", func(i int) string { return clockAt(i) + fmt.Sprintf("synced %d/500", scatter(i, 400, 500)) }},
		{logs, clockAt(37) + "disk used 100%", "", func(i int) string { return clockAt(i) + fmt.Sprintf("disk used %d%%", scatter(i, 20, 60)) }},
		{logs, clockAt(37) + "login from 203.0.113.9", "", func(i int) string { return clockAt(i) + fmt.Sprintf("login from 10.0.%d.%d", i%4, scatter(i, 1, 250)) }},
	} {
		output := generate(80, func(i int) string {
			if i == 37 {
				return c.odd
			}
			return c.usual(i)
		})
		if view := folded(c.command, 0, output+c.end); !strings.Contains(view, c.odd) {
			t.Errorf("%q is not in:\n%s", c.odd, view)
		}
	}
}

func TestALogKeepsWhatSurroundsARareEntryOrAPause(t *testing.T) {
	orders := generate(120, func(i int) string {
		switch {
		case i == 41:
			return clockAt(i) + "payment declined"
		case i%2 == 1:
			return clockAt(i) + "payment accepted"
		}
		return clockAt(i) + fmt.Sprint("processing order ", 5000+i)
	})
	foldtest.Holds(t, shrunk(t, "docker logs a", 0, orders), "order 5040\n"+clockAt(41)+"payment declined")

	beats := generate(70, func(i int) string { return clockAt(i) + "heartbeat" })
	foldtest.Holds(t, shrunk(t, "docker logs a", 0, beats+strings.ReplaceAll(beats, " 10:", " 16:")), "10:01:09 heartbeat\n2026-03-01 16:00:00")
}

func TestACountStaysUnderItsOwnEntryOfALog(t *testing.T) {
	section := func(name string, n int) string {
		return clockAt(0) + "INFO connecting to " + name + "\n" + generate(n, func(i int) string { return clockAt(i%7) + "ERROR request timed out" })
	}
	view := shrunk(t, "./logs.sh", 0, section("blue", 3)+section("green", 60)+section("red", 3))
	foldtest.Holds(t, view, "green\n"+clockAt(0)+"ERROR request timed out\n[… 57 lines")
}

func TestAFileStandsUnderItsOwnCommit(t *testing.T) {
	heading, row := regexp.MustCompile(`Change (q[a-z]+)`), regexp.MustCompile(`(q[a-z]+)_\d+\.go`)
	for _, title := range []string{"%07[1]x Change %[2]s", "%07[1]x Change %[2]s\n", "Ana: Change %[2]s\n"} {
		for _, start := range []string{"", "M\t", "27\t0\t"} {
			log := generate(200, func(n int) string {
				files := generate(scatter(n, 1, 13), func(i int) string {
					return fmt.Sprintf("%ssrc/%s/%s_%d.go", start, foldtest.Word(i), foldtest.Word(n), i)
				})
				return fmt.Sprintf(title, n*104729, foldtest.Word(n)) + "\n" + strings.TrimSuffix(files, "\n")
			})
			view, nearest := foldedAt(3000, "git log --name-only", 0, log), ""
			for _, line := range linesOf(view) {
				if found := heading.FindStringSubmatch(line); found != nil {
					nearest = found[1]
				} else if found := row.FindStringSubmatch(line); found != nil && found[1] != nearest {
					t.Fatalf("%q stands under %q in:\n%s", line, nearest, view)
				}
			}
			foldtest.Lacks(t, view, " among ")
		}
	}
}

func TestFarTooManyResultsFillTheRoomAndKeepTheLargest(t *testing.T) {
	debts := func(n int) string {
		return generate(n, func(i int) string {
			return fmt.Sprintf("user%05d owes %d EUR", scatter(i, 0, 99999), scatter(i, 100, 900))
		})
	}
	view := shrunk(t, "python3 debts.py", 0, debts(2000)+"user00001 owes 990 EUR\n"+debts(2000))
	foldtest.Lacks(t, view, "like the line above")
	foldtest.Holds(t, view, append(linesOf(debts(300)), "owes 990")...)
}

func TestFailuresWithOneCauseAreGroupedWhateverTheirLine(t *testing.T) {
	const cause = "dial tcp 127.0.0.1:5432: connect: connection refused"
	for command, report := range map[string]string{
		"go test": "--- FAIL: Test%[1]s (0.00s)\n    a_test.go:%[2]d: open store \"%[1]s\": " + cause,
		"pytest":  "______ test_%[1]s ______\n\n>       connect()\n\ntest_b.py:%[2]d: \n\nE       OSError: " + cause + "\n\ndb.py:2: OSError",
		"python3 t.py": "==========\nERROR: test_%[1]s\n----------\nTraceback (most recent call last):\n" +
			"  File \"t.py\", line %[2]d, in test_%[1]s\n    connect(1)\n    %[3]s\nOSError: " + cause + "\n",
		"node --test": "test at a.js:%[2]d:1\n✖ %[1]s (1ms)\n  Error: " + cause + "\n",
	} {
		output := generate(8, func(i int) string { return fmt.Sprintf(report, foldtest.Word(i), 3*i+1, strings.Repeat("^", i+3)) })
		if strings.HasPrefix(command, "python3") {
			output += "----------\nRan 8 tests in 0.004s\n"
		}
		view := shrunk(t, command, 1, output)
		if foldtest.Holds(t, view, foldtest.Word(0), foldtest.Word(7)); strings.Count(view, cause) != 1 {
			t.Errorf("%s: the cause is not said once in:\n%s", command, view)
		}
	}
}
