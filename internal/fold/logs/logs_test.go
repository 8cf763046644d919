package logs

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/fold/text"
)

func collapse(lines []text.Line) []text.Line {
	return Collapse(slices.Values(lines), Options{Stamped: true, Words: 20, Variants: 5, Head: 1, Tail: 1})
}

// entries returns n timestamped lines. format takes a rising number and a changing word.
func entries(n int, format string) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, "2026-03-01 10:%02d:%02d,%03d ", i/60%60, i%60, i*7%1000)
		out.WriteString(strings.NewReplacer("#", text.Itoa(1000+i), "@", foldtest.Word(i)).Replace(format) + "\n")
	}
	return out.String()
}

func TestACommonShapeHasOneExampleAndACount(t *testing.T) {
	foldtest.Want(t, collapse, entries(100, "INFO job # done"),
		"2026-03-01 10:00:00,000 INFO job 1000 done\n[… 98 lines among 1-100: like the line above]\n2026-03-01 10:01:39,693 INFO job 1099 done\n")
}

func TestWhatIsRareStays(t *testing.T) {
	const usual = `INFO user @ "GET /pens/# HTTP/1.1" 200 retries=0 took 12.5ms`
	for _, change := range [][2]string{
		{"INFO", "NOTICE"}, {"200", "302"}, {"200", "503"}, {"GET", "PURGE"}, {"retries=0", "retries=2"},
		{"12.5ms", "9000.1ms"}, {"/pens/#", "/admin"}, {usual, "INFO shutting down"},
	} {
		rare := entries(1, strings.Replace(usual, change[0], change[1], 1))
		varied := entries(300, usual)
		got := text.Join(collapse(foldtest.Lines(varied + rare + varied)))
		foldtest.Holds(t, got, rare)
		if lines := strings.Count(got, "\n"); lines > 6 {
			t.Errorf("%q: %d lines stay:\n%s", change, lines, got)
		}
	}
}

func TestAnOutlierAmongChangingNumbersStays(t *testing.T) {
	usual := entries(200, "INFO query took #ms")
	foldtest.Holds(t, text.Join(collapse(foldtest.Lines(usual+entries(1, "INFO query took 95000ms")+usual))), "95000ms")
}

func TestANumberFarBelowItsLikeStays(t *testing.T) {
	usual := entries(200, "INFO wrote # rows")
	foldtest.Holds(t, text.Join(collapse(foldtest.Lines(usual+entries(1, "INFO wrote 0 rows")+usual))), "wrote 0 rows")
}

func TestARareAddressAmongADozenStays(t *testing.T) {
	usual := strings.Repeat(foldtest.Repeat(12, "2026-03-01 10:00:00 INFO login from 10.0.0.%d"), 10)
	got := collapse(foldtest.Lines(usual + entries(1, "INFO login from 198.51.100.7") + usual))
	if foldtest.Holds(t, text.Join(got), "198.51.100.7"); len(got) > 4 {
		t.Errorf("common addresses stay too:\n%s", text.Join(got))
	}
}

func TestErrorsDifferInAllButTheirTime(t *testing.T) {
	got := text.Join(collapse(foldtest.Lines(entries(3, "ERROR order # refused") + entries(50, "ERROR disk full") + entries(1, "INFO end"))))
	foldtest.Holds(t, got, "order 1000", "order 1001", "order 1002", "disk full\n[… 48 lines among 4-53: like the line above]", "49,343 ERROR disk full")
}

const traceback = "ERROR job failed\nTraceback:\n  File \"a.py\", line 8\nKeyError: "

func TestEachDistinctBlockStaysWhole(t *testing.T) {
	got := text.Join(collapse(foldtest.Lines(entries(9, traceback+"'ink'") + entries(1, traceback+"'pen'") + entries(9, traceback+"'ink'"))))
	foldtest.Holds(t, got, "KeyError: 'ink'\n[… 51 lines among 6-76: blocks like the one above]", traceback+"'pen'")
}

func TestListsWithTimesAreNotSurelyLogs(t *testing.T) {
	for format, want := range map[string]bool{"INFO job #": true, "   # report-@.csv": false} {
		if stamped, sure := Recognise(foldtest.Lines(entries(9, format))); !stamped || sure != want {
			t.Errorf("%q: stamped %v, sure %v", format, stamped, sure)
		}
	}
}

func TestIsChatter(t *testing.T) {
	for line, want := range map[string]bool{
		"copied part 7 of 90 in 0.2s": true, "epoch 7 loss 0.25": false, "web-7   Running": false, "a.go:7: x": false,
		"7) the shelf holds": false, "part 7 failed": false, "expected 7": false, "7 8": false,
	} {
		if IsChatter(line) != want {
			t.Errorf("IsChatter(%q) is %v", line, !want)
		}
	}
}

func FuzzCollapse(f *testing.F) {
	twice := func(lines []text.Line) []text.Line {
		return Collapse(slices.Values(collapse(lines)), Options{PathsVary: true, Words: 2, Variants: 1, Context: 1})
	}
	foldtest.Fuzz(f, twice, entries(12, "GET /a/b/c/d/@ 200 #")+entries(3, traceback+"#"))
}

func FuzzSteps(f *testing.F) {
	foldtest.Fuzz(f, Steps, foldtest.Repeat(9, "[%[1]d/9] Compiling a%[1]d.c\nweb: Reading %[1]d..."))
}

func TestAParagraphRightAfterAnErrorKeepsItsHeading(t *testing.T) {
	lines := foldtest.Lines("Shelf: a\nStatus: failed\n\nShelf: b\nHolds: ink\n")
	var outline text.Outline
	depth := 0
	for _, line := range Collapse(slices.Values(lines), Options{Head: 9}) {
		if !text.Blank(line.Text) { // as a later fold may find them
			depth, _ = outline.Place(&line)
		}
	}
	if depth != 1 {
		t.Errorf("the last row stands under %d headings", depth)
	}
}
