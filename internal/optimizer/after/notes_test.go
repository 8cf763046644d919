package after

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/optimizer/reason"
)

func newDisk(t *testing.T) Disk { return Disk(filepath.Join(t.TempDir(), "state")) }

func TestANoteIsReadFromItsEndAndStartsAfreshWhenFull(t *testing.T) {
	d := newDisk(t)
	for _, step := range []struct{ add, want string }{{"ab", "ab"}, {"cde", "cde"}, {strings.Repeat("x", maxNote), "xxx"}, {"z", "z"}} {
		err := d.Append("n", []byte(step.add))
		if got, unread := d.Tail("n", 3); string(got) != step.want || cmp.Or(err, unread) != nil {
			t.Errorf("got %q, %v, %v; want %q", got, err, unread, step.want)
		}
	}
}

func TestANewSessionSweepsOldNotes(t *testing.T) {
	d, old := newDisk(t), time.Now().Add(-noteAge-time.Hour)
	if err := cmp.Or(d.Append("old", []byte("x")), d.Append("new", []byte("x")), os.Chtimes(filepath.Join(string(d), notesFolder, "old"), old, old)); err != nil {
		t.Fatal(err)
	}
	a := withRepeats()
	a.Notes = d
	a.read("/shop/a.go", 1, source)
	if left, _ := filepath.Glob(filepath.Join(string(d), notesFolder, "*")); len(left) != 2 || filepath.Base(left[1]) != "new" {
		t.Errorf("left %v", left)
	}
}

func TestRepeatsAreFoundAtTheEndOfALongJournal(t *testing.T) {
	a := withRepeats()
	a.Notes = newDisk(t)
	for range 40 {
		a.run("seq", strings.Repeat("\n", 999))
	}
	a.run("cat /shop/a.go", source)
	foldtest.Holds(t, a.read("/shop/a.go", 1, source), mark)
}

func TestNotesThatCannotBeKeptGiveNoView(t *testing.T) {
	a, d := withRepeats(), newDisk(t)
	a.Notes = d
	journal := filepath.Join(string(d), notesFolder, session{name: "s"}.note(journalNote, ""))
	if err := os.MkdirAll(journal, 0o700); err != nil {
		t.Fatal(err)
	}
	a.read("/shop/a.go", 1, source)
	a.wantRaw(t, reason.NoStore)
	if err := os.MkdirAll(journal, 0o700); err != nil {
		t.Fatal(err)
	}
	a.call("glob", "{}", foldtest.Repeat(9, "/home/ana/shop/cart/item%d.go"))
	a.wantRaw(t, reason.NoStore)
}

func TestAPollWhoseNoteCannotBeReadGivesNoView(t *testing.T) {
	a, d := newAgent(), newDisk(t)
	a.Notes = d
	if err := os.MkdirAll(filepath.Join(string(d), notesFolder, session{name: "s"}.note(shellNote, "7c01aa")), 0o700); err != nil {
		t.Fatal(err)
	}
	a.call("get_output", `{"shell_id":"7c01aa"}`, passing+"\nShell 7c01aa exited with code 0.")
	a.wantRaw(t, reason.NoStore)
}
