package ticket

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestUnspentTicketsAreSweptButAnUnstartedRewriteIsRemembered(t *testing.T) {
	book := Book{StateDir: filepath.Join(t.TempDir(), "state")}
	issue := func(program string) {
		if err := book.Issue(Call{Session: "s", ToolUse: program}, "w run -- "+program, []string{program}); err != nil {
			t.Fatal(err)
		}
	}
	issue("old")
	files, _ := filepath.Glob(filepath.Join(book.StateDir, folder, "*"))
	for _, path := range files {
		if at := time.Now().Add(-time.Hour); os.Chtimes(path, at, at) != nil {
			t.Fatalf("cannot age %s", path)
		}
	}
	issue("new")
	if left, _ := filepath.Glob(filepath.Join(book.StateDir, folder, ticketPrefix+"*")); len(left) != 1 {
		t.Errorf("tickets left: %s", left)
	}
	if !book.Pending("s", []string{"old"}) {
		t.Error("the old rewrite was forgotten")
	}
	book.Started(Label("s"), []string{"old"})
	if book.Pending("s", []string{"old"}) || !book.Pending("s", []string{"new"}) {
		t.Error("starting one command did not clear it alone")
	}
}
