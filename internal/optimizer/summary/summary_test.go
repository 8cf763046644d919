package summary

import (
	"encoding/json"
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"token-optimizer/internal/optimizer/ledger"
	"token-optimizer/internal/optimizer/reason"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func onDay(day int, e ledger.Entry) ledger.Row {
	return ledger.Row{Time: time.Date(2026, time.March, day, 23, 0, 0, 0, time.UTC), Entry: e}
}

func fold(kind string, original, native, delivered int) ledger.Entry {
	return ledger.Entry{Event: ledger.Run, Reason: reason.Folded, Kind: kind, Original: original, NativeShown: native, Delivered: delivered, DeliveredShown: delivered}
}

func raw(why reason.Code, n int) ledger.Entry {
	return ledger.Entry{Event: ledger.Run, Reason: why, Original: n, NativeShown: n, Delivered: n, DeliveredShown: n}
}

func recovery(delivered, shown int) ledger.Entry {
	return ledger.Entry{Event: ledger.Recover, Delivered: delivered, DeliveredShown: shown}
}

func hook(why reason.Code, session string) ledger.Entry {
	return ledger.Entry{Event: ledger.Hook, Reason: why, Session: session}
}

func report(rows ...ledger.Row) Report { return New(ledger.Contents{Rows: rows}, time.UTC) }

func week() Report {
	rows := []ledger.Row{
		onDay(2, fold("tests", 41000, 6100, 420)), onDay(2, fold("search", 5200, 5200, 2900)),
		onDay(3, fold("tests", 3900, 3900, 180)), onDay(3, raw(reason.Failed, 2400)),
		onDay(4, fold("", 4000, 4000, 500)), onDay(4, recovery(4000, 4000)), onDay(4, recovery(900, 900)),
		onDay(5, raw(reason.TooLarge, 0)),
		onDay(6, fold("search", 1500, 1500, 1290)), onDay(6, raw(reason.Failed, 800)),
	}
	for why, n := range map[reason.Code]int{reason.Wrapped: 8, reason.NotAllowed: 12, reason.NotSimple: 7, reason.NotOneShot: 3, reason.Restricted: 1} {
		for i := range n {
			rows = append(rows, onDay(2, hook(why, []string{"a", "b"}[i%2])))
		}
	}
	return report(rows...)
}

// bothEngines has a recovery of which the model read only a part.
func bothEngines() Report {
	after := func(host string, e ledger.Entry) ledger.Row {
		e.Event, e.Host = ledger.After, host
		return onDay(2, e)
	}
	return report(
		onDay(2, hook(reason.NotAllowed, "a")), onDay(2, fold("tests", 3900, 3900, 180)),
		after("devin", fold("read", 5000, 5000, 4000)), after("devin", raw(reason.Exact, 800)), after("claude", fold("search", 900, 900, 500)),
		onDay(2, ledger.Entry{Event: ledger.Recover, Session: "id", DeliveredShown: 3900}),
		onDay(2, ledger.Entry{Event: ledger.Seen, Session: "id", DeliveredShown: 20}),
	)
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := "testdata/" + name
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || got != string(want) {
		t.Errorf("%s differs (%v); got:\n%s", path, err, got)
	}
}

func TestText(t *testing.T) {
	for name, text := range map[string]string{
		"week":            week().Text(View{}),
		"engines":         bothEngines().Text(View{}),
		"loss":            report(onDay(2, fold("tests", 4000, 4000, 500)), onDay(2, recovery(4000, 4000))).Text(View{}),
		"nothing-wrapped": report(onDay(2, hook(reason.NotAllowed, "a"))).Text(View{}),
		"empty-manual":    report().Text(View{}),
		"empty-damaged":   New(ledger.Contents{Damaged: 3}, time.UTC).Text(View{Automatic: true}),
	} {
		golden(t, name+".txt", text)
		for line := range strings.SplitSeq(text, "\n") {
			if utf8.RuneCountInString(line) > pageWidth {
				t.Errorf("%s has a line that is too wide: %s", name, line)
			}
		}
	}
}

func TestJSON(t *testing.T) {
	for name, r := range map[string]Report{"v1-week.json": week(), "v1-empty.json": report()} {
		data, err := json.MarshalIndent(r, "", "  ")
		if err != nil {
			t.Fatal(err)
		}
		golden(t, name, string(data)+"\n")
	}
}

func TestNoCreditForTextThatDevinWouldHaveCut(t *testing.T) {
	r := report(onDay(2, fold("text", 5_000_000, 9000, 100)))
	if r.Net != 8900 || r.Reduction != 4_999_900 {
		t.Errorf("net %d, reduction %d", r.Net, r.Reduction)
	}
}

func TestRecoveryIsALossAndNoReduction(t *testing.T) {
	r := report(onDay(2, fold("text", 4000, 4000, 500)), onDay(2, recovery(4000, 4000)))
	if r.Net != -500 || r.Days[0].Net != -500 || r.Reduction != 3500 || r.Events != 1 {
		t.Errorf("%+v", r)
	}
}

func TestRecoveryCostsWhatDevinShowsOfIt(t *testing.T) {
	if r := report(onDay(2, recovery(90_000, 6000))); r.Net != -6000 {
		t.Errorf("net %d", r.Net)
	}
}

func TestDaysAreLocalAndInOrderWhenTheClockWentBack(t *testing.T) {
	rows := []ledger.Row{onDay(9, fold("text", 9, 9, 1)), onDay(2, fold("text", 9, 9, 1))}
	days := New(ledger.Contents{Rows: rows}, time.FixedZone("east", 2*3600)).Days
	if len(days) != 2 || days[0].Date != "2026-03-03" || days[1].Date != "2026-03-10" {
		t.Errorf("%+v", days)
	}
}

func TestChartKeepsTheLatestDays(t *testing.T) {
	var rows []ledger.Row
	for day := 1; day <= 30; day++ {
		rows = append(rows, onDay(day, fold("text", 9, 9, 1)))
	}
	text := report(rows...).Text(View{})
	if strings.Count(text, "│") != chartDays || !strings.Contains(text, "Mar 30") {
		t.Error(text)
	}
}

func TestColourAddsNothingButCodes(t *testing.T) {
	plain, coloured := week().Text(View{}), week().Text(View{Colour: true})
	if plain == coloured || regexp.MustCompile("\x1b\\[[0-9]+m").ReplaceAllString(coloured, "") != plain {
		t.Error(coloured)
	}
}
