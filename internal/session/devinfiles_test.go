package session

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"token-optimizer/internal/qa/sample"
)

const later = 1_900_000_000

func TestFilesGiveWhatTheDatabaseDoes(t *testing.T) {
	s := worked("a").Compact("So far.").Subagent(func(s *sample.Session) { s.Edit("a.py") }).
		Abandon(func(s *sample.Session) { s.Exec("git push", 0, "") }).Say("Done.")
	_, database := live(t, s)
	dir := t.TempDir()
	must(0, writeFiles(dir, s, later))(t)
	want := must(read(t, database, "a"))(t)
	for _, path := range []string{"", "sessions", "sessions/a", "sessions/a/log.jsonl", "sessions.db"} {
		if got := must(read(t, filepath.Join(dir, path), "a"))(t); !reflect.DeepEqual(got, want) {
			t.Errorf("through %q:\n got %+v\nwant %+v", path, got, want)
		}
	}
}

func TestListsBothStoresWithoutHiddenSessions(t *testing.T) {
	hidden, hiddenFiles := worked("summary-1"), worked("summary-2")
	hidden.Hidden, hiddenFiles.Hidden = true, true
	_, path := live(t, worked("both"), worked("old"), hidden)
	moved := worked("both")
	moved.Title = "the newer copy"
	must(0, writeFiles(filepath.Dir(path), moved, later))(t)
	must(0, writeFiles(filepath.Dir(path), hiddenFiles, later+1))(t)
	var st Catalog
	must(0, st.AddDevin(t.Context(), path))(t)
	defer st.Close()
	if got := st.Since(time.Time{}); len(got) != 2 || got[0].ID != "both" || got[1].ID != "old" {
		t.Errorf("listed %v", got)
	}
	if got := must(read(t, path, "both"))(t).Title; got != moved.Title {
		t.Errorf("read the copy titled %q", got)
	}
	must(read(t, path, "summary-1"))(t)
}

func TestALostLogIsNotReplacedByTheStaleCopy(t *testing.T) {
	_, path := live(t, worked("both"))
	must(0, writeFiles(filepath.Dir(path), worked("both"), later))(t)
	must(0, os.Remove(filepath.Join(filepath.Dir(path), "sessions/both/log.jsonl")))(t)
	if _, err := read(t, path, "both"); err == nil || !strings.Contains(err.Error(), "log.jsonl") {
		t.Errorf("got %v, want an error that names log.jsonl", err)
	}
}

func TestLocatesTheFolderThatDevinWasGiven(t *testing.T) {
	t.Setenv("CHISEL_SESSION_DB", "")
	for _, under := range []string{"cli", ""} {
		dir := t.TempDir()
		t.Setenv("DEVIN_SESSIONS_DIR", dir)
		must(0, writeFiles(filepath.Join(dir, under), worked("a"), later))(t)
		if got, _ := Usual("devin"); got != filepath.Join(dir, under) {
			t.Errorf("under %q: found %s", under, got)
		}
	}
}

func TestLocatesTheStoreOfAWindowsUser(t *testing.T) {
	roaming := t.TempDir()
	t.Setenv("CHISEL_SESSION_DB", "")
	t.Setenv("DEVIN_SESSIONS_DIR", "")
	t.Setenv("APPDATA", roaming)
	want := filepath.Join(roaming, "devin", "cli", "sessions.db")
	must(0, os.MkdirAll(filepath.Dir(want), 0o700))(t)
	must(0, sample.Write(want, worked("a")))(t)
	if got, found := Usual("devin"); got != want || !found {
		t.Fatalf("found %s (%t), want %s", got, found, want)
	}
	must(read(t, want, "a"))(t)
}

func TestNamesWhatIsWrongWithFiles(t *testing.T) {
	for _, tc := range []struct{ file, old, with, want string }{
		{"meta.json", `"v":1`, `"v":2`, `meta.json has version "2"`},
		{"meta.json", `}`, ``, "meta.json is damaged"},
		{"log.jsonl", `{"kind"`, `"kind"`, "log.jsonl is damaged"},
		{"log.jsonl", `"id":1,`, `"id":1`, "line 2 of log.jsonl is unreadable"},
		{"log.jsonl", "\n", "\r\n{\"kind\":\"title\"}\r\n", ""},
		{"log.jsonl", "\n", "\n\n", ""},
		{"log.jsonl", `{"kind"`, "\ufeff" + `{"kind"`, ""},
	} {
		dir := t.TempDir()
		must(0, writeFiles(dir, worked("a"), later))(t)
		path := filepath.Join(dir, "sessions/a", tc.file)
		text := strings.ReplaceAll(string(must(os.ReadFile(path))(t)), tc.old, tc.with)
		if tc.want == "" {
			text += `{"kind":"node","at":` // as while Devin writes
		}
		must(0, os.WriteFile(path, []byte(text), 0o600))(t)
		var got string
		if s, err := read(t, dir, "a"); err != nil {
			got = err.Error()
		} else {
			got = strings.Join(s.Warnings, "; ")
		}
		if !strings.Contains(got, tc.want) || tc.want == "" && got != "" {
			t.Errorf("%s with %q: got %q, want %q", tc.file, tc.with, got, tc.want)
		}
	}
}

// writeFiles saves a session under dir as Devin's file store does, last active at a Unix time.
func writeFiles(dir string, s *sample.Session, active int64) error {
	folder := filepath.Join(dir, "sessions", s.ID)
	var log strings.Builder
	for id, n := range s.Nodes {
		parent := "null"
		if n.Parent >= 0 {
			parent = strconv.Itoa(n.Parent)
		}
		fmt.Fprintf(&log, `{"kind":"node","at":%d,"node":{"id":%d,"parent_id":%s,"metadata":%s,"message":%s}}`+"\n",
			active, id, parent, n.Metadata, n.Message)
	}
	meta := sample.JSON(sample.Object{
		"v": 1, "id": s.ID, "working_directory": sample.Dir, "title": s.Title, "hidden": s.Hidden, "main_chain_id": s.Tip,
		"last_activity_at": active,
	})
	return errors.Join(os.MkdirAll(folder, 0o700),
		os.WriteFile(filepath.Join(folder, "log.jsonl"), []byte(log.String()), 0o600),
		os.WriteFile(filepath.Join(folder, "meta.json"), []byte(meta), 0o600))
}
