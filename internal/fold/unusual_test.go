package fold

// What sets one line or one output apart from the others is never folded away.

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/fold/view"
	"token-optimizer/internal/shell/command"
	"token-optimizer/internal/tokens"
)

// routine is output whose lines are all alike. A line takes its number as %[1]d, and a name as %[2]s.
type routine struct{ command, line, end string }

var routines = []routine{
	// Steps.
	{"./check-hosts.sh", "Checking host web-%02[1]d.example.test ... [OK]", ""},
	{"make 2>&1 | tail -500", "Compiling modul%[1]d.c", ""},
	{"./migrate", "[%[1]d/500] applied migration 2026_%[1]d in 0.%[1]ds", "done\n"},
	{"./audit.sh", "audit/rule_%03[1]d_holds PASSED", "80 tests run\n"},
	{"go test -v ./...", "--- PASS: Test%[2]s (0.00s)", "ok  \tshelf\t0.1s\n"},
	{"pytest -v", "tests/test_shelf.py::test_%[2]s PASSED [ 50%%]", "===== 80 passed in 0.12s =====\n"},
	{"cargo test", "test shelf::%[2]s ... ok", "test result: ok. 80 passed; 0 failed\n"},
	{"cargo build", "   Compiling %[2]s v0.%[1]d.0", "    Finished dev [unoptimized] target(s) in 2.1s\n"},
	{"pip install -r requirements.txt", "Collecting %[2]s", "Successfully installed shelf-1.0\n"},
	// Logs.
	{"docker logs runner", "2026-03-01 10:00:00 INFO job nightly-%[1]d finished exit=0", ""},
	{"kubectl logs api", `{"level":30,"time":17723592%05[1]d,"msg":"request completed","id":"req-%[1]d"}`, ""},
	{"./serve", `10.0.0.%[1]d - - [01/Mar/2026:10:00:00 +0000] "GET /pens/%[1]d HTTP/1.1" 200 512`, ""},
	// Tables.
	{"kubectl get pods", "shelf-%-12[2]s   1/1     Running   0          %[1]dm", ""},
	{"psql -c 'select * from pens'", " %4[1]d | %-12[2]s | in stock  | 2026-03-01 10:00:00", "(80 rows)\n"},
	{"./links.sh", "%-20[2]s   UP           port %[1]d", ""},
	// Listings and searches.
	{"find . -type f", "./internal/shop/cart/%[2]s.go", ""},
	{"ls", "report-%[1]d.txt", ""},
	{"ls -l", "-rw-r--r-- 1 ana ana %4[1]d Mar  1 10:00 %[2]s.txt", ""},
	{"tree", "│   ├── %[2]s.txt", ""},
	{"grep -rn pen .", "./internal/shop/cart/pens.go:%[1]d:\tweigh(pen)", ""},
	{"Get-ChildItem -Recurse -Name", `C:\Users\ana\shop\cart\%[2]s.cs`, ""},
}

func (r routine) lines(n int) []string {
	lines := make([]string, n)
	for i := range lines {
		lines[i] = fmt.Sprintf(r.line, i+1, foldtest.Word(i))
	}
	return lines
}

func (r routine) fold(lines []string, newline string, opt Options) Result {
	line := command.Read(r.command)
	output := strings.ReplaceAll(strings.Join(lines, "\n")+"\n"+r.end, "\n", newline)
	return Fold(Input{Line: &line, Stdout: []byte(output)}, opt)
}

func drawNewline(t *rapid.T) string {
	return rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline")
}

func TestAnUnusualWordInAnyLineIsShown(t *testing.T) {
	words := rapid.OneOf(
		rapid.SampledFrom([]string{"DOWN", "NOT", "fehlgeschlagen", "échec", "(übersprungen)", "[ОШИБКА]", "失败", "タイムアウト", "فشل", "⚠"}),
		rapid.StringMatching(`[a-z]{4,9}|\p{Greek}{3,6}|\p{Hangul}{2,4}`),
	)
	rapid.Check(t, func(t *rapid.T) {
		word := words.Draw(t, "word")
		for _, r := range routines {
			// The last size is far past what the host shows.
			lines := r.lines(rapid.SampledFrom([]int{8, 30, 120, 600}).Draw(t, "lines"))
			at := rapid.IntRange(0, len(lines)-1).Draw(t, "line")
			parts := strings.Split(lines[at], " ")
			lines[at] = strings.Join(slices.Insert(parts, rapid.IntRange(0, len(parts)).Draw(t, "place"), word), " ")
			opt := Options{FoldFailures: true, Truncation: tokens.DefaultTruncation()}
			if len(lines) == 600 && !strings.HasPrefix(r.command, "grep") { // of such a search, only a count is promised
				opt.Truncation = tokens.Halves(4000)
			}
			if got := shown(r.fold(lines, drawNewline(t), opt)); !strings.Contains(got, word) {
				t.Fatalf("%s: %q is not in:\n%s", r.command, lines[at], got)
			}
		}
	})
}

// Each pair is outputs that differ in little, and in ways that a careless form would blur.
func TestTwoOutputsNeverGetTheSameLosslessView(t *testing.T) {
	edits := []func(a, b string) []string{
		func(a, b string) []string { return []string{a, b} },
		func(a, b string) []string { return []string{b, a} },
		func(a, b string) []string { return []string{a + " " + b} },
		func(a, b string) []string { return []string{a, "", b} },
		func(a, b string) []string { return []string{a, a, b} },
		func(a, b string) []string { return []string{a + " x", "y " + b} },
		func(a, b string) []string { return []string{a + " x y", b} },
		func(a, b string) []string { return []string{a + " x", "y", b} },
		func(a, b string) []string { return []string{a + " ", b} },
		func(a, b string) []string { return []string{a + view.Hole, b} },
		func(a, b string) []string { return []string{a, "7:x", b} },
		func(a, b string) []string { return []string{a, "…/x", b} },
		func(a, b string) []string { return []string{a, "[as printed:] 7:x", b} },
		func(a, b string) []string { return []string{a, "[2 lines:] x y", b} },
		func(a, b string) []string { return []string{a, "x", "y", b} },
		func(a, b string) []string { return []string{a, "src/: x y", b} },
		func(a, b string) []string { return []string{a, "src/x", "src/y", b} },
	}
	folds := 0
	rapid.Check(t, func(t *rapid.T) {
		r, newline := rapid.SampledFrom(routines).Draw(t, "routine"), drawNewline(t)
		lines := r.lines(rapid.IntRange(15, 60).Draw(t, "lines"))
		at := rapid.IntRange(0, len(lines)-2).Draw(t, "line")
		opt := Options{Lossless: rapid.Bool().Draw(t, "lossless")}
		seen := map[string][]string{}
		for _, edit := range edits {
			edited := edit(lines[at], lines[at+1])
			result := r.fold(slices.Concat(lines[:at], edited, lines[at+2:]), newline, opt)
			if got := shown(result); result.Loss == view.Lossless {
				if other, found := seen[got]; found {
					t.Fatalf("%s: both %q and %q give:\n%s", r.command, other, edited, got)
				}
				if seen[got] = edited; result.Changed {
					folds++
				}
			}
		}
	})
	if folds < 100 {
		t.Errorf("only %d outputs had a lossless view", folds)
	}
}
