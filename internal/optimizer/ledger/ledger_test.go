package ledger

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"token-optimizer/internal/optimizer/reason"
)

const aDay = 24 * time.Hour

var noon = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newState(t testing.TB) string { return filepath.Join(t.TempDir(), "state") }

func numbered(n int) Entry {
	return Entry{Event: Run, Reason: reason.Folded, Session: "s", Original: n}
}

func files(state string) []string {
	names, _ := filepath.Glob(filepath.Join(state, folder, "*"+segmentSuffix))
	return names
}

// add appends as if the clock, which also dates files, said now.
func add(t *testing.T, state string, e Entry, now time.Time) {
	t.Helper()
	must(t, appendAt(state, e, now))
	must(t, os.Chtimes(slices.Max(files(state)), now, now))
}

func read(t testing.TB, state string, now time.Time) Contents {
	t.Helper()
	c, err := Read(state, now)
	must(t, err)
	return c
}

// onDisk returns every row in the files, also those that Read would leave out.
func onDisk(t *testing.T, state string) (numbers []int) {
	t.Helper()
	for _, name := range files(state) {
		data, err := os.ReadFile(name)
		must(t, err)
		for fields := range records(data) {
			row, ok := decodeRow(fields)
			if !ok {
				t.Fatalf("%s has a torn row", name)
			}
			numbers = append(numbers, row.Original)
		}
	}
	return numbers
}

func wantOnDisk(t *testing.T, state string, want ...int) {
	t.Helper()
	if got := onDisk(t, state); !slices.Equal(got, want) {
		t.Errorf("rows %v, want %v", got, want)
	}
}

func TestWidestRowSurvives(t *testing.T) {
	kind := strings.Repeat("k", maxWord)
	for _, e := range []Entry{
		{Recover, reason.NotStarted, kind, "", "label", maxCount, maxCount - 1, maxCount - 2, maxCount - 3},
		{After, reason.UnknownFormat, kind, strings.Repeat("h", maxHost), "label", maxCount, maxCount, maxCount, maxCount},
	} {
		state := newState(t)
		add(t, state, e, noon)
		got := read(t, state, noon).Rows[0]
		e.Session = got.Session
		if got.Entry != e || !got.Time.Equal(noon) || len(got.Session) != 2*labelSize {
			t.Errorf("%+v", got)
		}
	}
}

// fill writes MaxRows rows, numbered from 0, a segment at a time.
func fill(t testing.TB, state string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Join(state, folder), 0o700))
	for s := range MaxRows / segmentRows {
		var data []byte
		for n := range segmentRows {
			data = append(data, Row{time.Now(), Entry{Event: Run, Original: s*segmentRows + n}}.encode()...)
		}
		must(t, os.WriteFile(filepath.Join(state, folder, segment(s+1).name()), data, 0o600))
	}
}

func TestLabelsDependOnTheKey(t *testing.T) {
	one, other := newState(t), newState(t)
	for _, label := range []string{"a", "a", "b", ""} {
		must(t, Append(one, Entry{Event: Hook, Session: label}))
	}
	must(t, Append(other, Entry{Event: Hook, Session: "a"}))
	rows, elsewhere := read(t, one, time.Now()).Rows, read(t, other, time.Now()).Rows[0]
	if a := rows[0].Session; a != rows[1].Session || a == rows[2].Session || a == elsewhere.Session || rows[3].Session != "" {
		t.Errorf("%+v, and elsewhere %+v", rows, elsewhere)
	}
}

func TestRowLimitKeepsTheNewest(t *testing.T) {
	state := newState(t)
	const total = MaxRows + segmentRows + 1
	fill(t, state)
	for n := MaxRows; n < total; n++ {
		must(t, Append(state, Entry{Event: Run, Original: n}))
	}
	got := onDisk(t, state)
	if len(got) > MaxRows || len(got) < closedRows-segmentRows || got[0] != total-len(got) || !slices.IsSorted(got) {
		t.Errorf("%d rows, from %d to %d", len(got), got[0], got[len(got)-1])
	}
}

func TestOldRowsExpire(t *testing.T) {
	state := newState(t)
	add(t, state, numbered(1), noon)
	add(t, state, numbered(2), noon.Add((MaxDays-1)*aDay))
	wantOnDisk(t, state, 1, 2)
	if rows := read(t, state, noon.Add(MaxDays*aDay)).Rows; len(rows) != 1 {
		t.Errorf("an expired row was read: %+v", rows)
	}
	add(t, state, numbered(3), noon.Add(MaxDays*aDay))
	wantOnDisk(t, state, 2, 3)
	add(t, state, numbered(4), noon.Add(400*aDay))
	wantOnDisk(t, state, 4)
}

func TestClockSetBackLosesNothingAndStillExpires(t *testing.T) {
	state := newState(t)
	add(t, state, numbered(1), noon.Add(400*aDay))
	add(t, state, numbered(2), noon)
	wantOnDisk(t, state, 1, 2)
	if rows := read(t, state, noon).Rows; len(rows) != 2 {
		t.Errorf("%+v", rows)
	}
	add(t, state, numbered(3), noon.Add(MaxDays*aDay))
	wantOnDisk(t, state, 3)
}

func TestClockBrieflyAtZeroSparesTheRealRows(t *testing.T) {
	state := newState(t)
	add(t, state, numbered(1), noon)
	add(t, state, numbered(2), time.Unix(60, 0))
	add(t, state, numbered(3), noon)
	wantOnDisk(t, state, 1, 3)
}

func TestPruningIsFinishedByTheNextWriter(t *testing.T) {
	state := newState(t)
	add(t, state, numbered(1), noon)
	must(t, os.WriteFile(filepath.Join(state, folder, segment(2).name()), nil, 0o600))
	add(t, state, numbered(2), noon.Add(MaxDays*aDay))
	wantOnDisk(t, state, 2)
}

func TestAMissingLedgerIsAnEmptyOne(t *testing.T) {
	state := newState(t)
	if c := read(t, state, time.Now()); len(c.Rows)+len(c.Refused)+c.Damaged > 0 {
		t.Errorf("%+v", c)
	}
	if _, err := os.Stat(state); err == nil {
		t.Error("reading made the state folder")
	}
}

func TestVersionOneOpens(t *testing.T) {
	state := newState(t)
	must(t, os.MkdirAll(filepath.Join(state, folder), 0o700))
	for _, name := range []string{keyName, segment(1).name()} {
		data, err := os.ReadFile("testdata/v1/" + name)
		must(t, err)
		must(t, os.WriteFile(filepath.Join(state, folder, name), data, 0o600))
	}
	add(t, state, Entry{Event: Hook, Session: "sample"}, noon)
	c := read(t, state, noon)
	if len(c.Rows) != 4 || c.Damaged != 0 {
		t.Fatalf("%+v", c)
	}
	if want := (Entry{Run, reason.Folded, "tests", "", c.Rows[3].Session, 41000, 420, 6100, 420}); c.Rows[1].Entry != want {
		t.Errorf("got %+v, want %+v", c.Rows[1].Entry, want)
	}
}

func TestTheAfterHooksRowsOpen(t *testing.T) {
	data, err := os.ReadFile("testdata/v1/after.rows")
	must(t, err)
	var got []Entry
	for fields := range records(data) {
		row, _ := decodeRow(fields)
		got = append(got, row.Entry)
	}
	want := []Entry{
		{After, reason.Folded, "read", "claude", "0123456789abcdef", 900, 700, 900, 700},
		{Event: Seen, Session: "fedcba9876543210", DeliveredShown: 12},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func FuzzRecords(f *testing.F) {
	sound := Row{noon, numbered(7)}.encode()
	f.Add([]byte("no line end"))
	f.Add(slices.Concat(sound[:50], sound, []byte("\n\x00")))
	f.Fuzz(func(t *testing.T, damage []byte) {
		var last Row
		for fields := range records(slices.Concat(damage, sound)) {
			last, _ = decodeRow(fields)
		}
		if last.Entry != numbered(7) {
			t.Errorf("the row after the damage was read as %+v", last)
		}
	})
}

func BenchmarkAppend(b *testing.B) {
	state := newState(b)
	fill(b, state)
	for b.Loop() {
		must(b, Append(state, numbered(1)))
	}
}
