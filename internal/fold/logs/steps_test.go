package logs

import (
	"cmp"
	"strings"
	"testing"

	"token-optimizer/internal/fold/foldtest"
)

func TestStepsLeaveTheFirstTheLastAndOneThatPrinted(t *testing.T) {
	steps := func(n int) string { return foldtest.Repeat(n, "Compiling shelf/part%d.c") }
	const printed = "Compiling shelf/odd.c\n  odd.c is old\n"
	want := "Compiling shelf/part1.c\n[… 5 lines among 2-8: steps like `Compiling …`]\n" + printed + "Compiling shelf/part4.c\n"
	foldtest.Want(t, Steps, steps(3)+printed+steps(4), want)
	foldtest.Want(t, Steps, steps(7), steps(7))
}

func TestStepKind(t *testing.T) {
	for line, want := range map[string]string{
		"Compiling a.c":                "Compiling",
		"Checking a.c... OK.":          "Checking",
		"Checking a.c... no":           "",
		"Checking a.c: 3 left":         "",
		"Compiling a.c failed":         "",
		"[2/9] Built target shelf":     "Built",
		"[2/9]: Compiling a":           "Compiling",
		"[2/9] CXX a.o":                "CXX",
		"[2/9] CXX shelf":              "",
		"[2/9] Delete a.txt":           "",
		"[2/9] Patched a.txt":          "",
		"CXX a.o":                      "",
		"the shelf is Compiling today": "",
	} {
		if got := stepKind(line); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}

func TestPassesNeedFifteenOfOneSpellingAndATotalNearTheEnd(t *testing.T) {
	passes := func(n int) string { return foldtest.Repeat(n, "shelf %d ... ok") }
	const mark, total = "[… 15 lines: passing tests]\n", "15 Tests\n"
	tail := strings.Repeat("bye\n", 24)
	for _, c := range []struct{ input, want string }{
		{passes(15) + total + tail, mark + total + tail},
		{passes(15) + "✓ other\n" + total, mark + "✓ other\n" + total},
		{foldtest.Repeat(15, "[  OK  ] shelf %d") + total, mark + total},
		{foldtest.Repeat(15, "shelf %d [ok]") + total, mark + total},
		{passes(14) + total, ""},
		{passes(15) + total + tail + "bye\n", ""},
		{passes(15) + "Tests: none\n", ""},
		{foldtest.Repeat(15, "[FAIL] shelf %d") + total, ""},
		{foldtest.Repeat(15, "OK to delete shelf %d?") + total, ""},
	} {
		foldtest.Want(t, Passes, c.input, cmp.Or(c.want, c.input))
	}
}
