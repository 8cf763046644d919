package session

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"token-optimizer/internal/qa/sample"
	"token-optimizer/internal/session/event"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// live returns a store that its writer holds open, in a folder whose name needs escaping.
func live(t *testing.T, sessions ...*sample.Session) (*sample.Store, string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "a b#%20"+map[bool]string{true: "?"}[runtime.GOOS != "windows"])
	must(0, os.Mkdir(dir, 0o700))(t)
	path := filepath.Join(dir, "sessions.db")
	w := must(sample.Create(path))(t)
	t.Cleanup(func() { w.Close() })
	for _, s := range sessions {
		must(0, w.Save(s))(t)
	}
	return w, path
}

// Read returns the session that Find finds.
func (c *Catalog) Read(ctx context.Context, prefix string) (*event.Session, error) {
	e, err := c.Find(prefix)
	if err != nil {
		return nil, err
	}
	return e.Read(ctx)
}

func read(t *testing.T, path, prefix string) (*event.Session, error) {
	var st Catalog
	defer st.Close()
	if err := st.AddDevin(t.Context(), path); err != nil {
		return nil, err
	}
	return st.Read(t.Context(), prefix)
}

func worked(id string) *sample.Session {
	return sample.New(id, "").Prompt("Go").Exec("pytest", 0, "ok").Say("Done")
}

func TestSeesTheLogAndChangesNothing(t *testing.T) {
	w, path := live(t, worked("calm-heron"))
	contents := func() []byte { return append(must(os.ReadFile(path))(t), must(os.ReadFile(path+"-wal"))(t)...) }
	if bytes.Contains(must(os.ReadFile(path))(t), []byte("calm-heron")) {
		t.Fatal("the session should be in the log alone")
	}
	must(w.Exec(`BEGIN IMMEDIATE; DELETE FROM message_nodes`))(t)
	before := contents()
	if s := must(read(t, path, "calm"))(t); len(s.Events) != 3 {
		t.Errorf("got %d events, want the 3 that are committed", len(s.Events))
	}
	if !bytes.Equal(before, contents()) {
		t.Error("reading changed the store")
	}
}

func TestNeverSeesHalfASave(t *testing.T) {
	w, path := live(t, worked("calm-heron"))
	var st Catalog
	must(0, st.AddDevin(t.Context(), path))(t)
	defer st.Close()
	done := make(chan error)
	go func() {
		var err error
		for s, i := worked("calm-heron"), 0; i < 40; i++ {
			err = errors.Join(err, w.Save(s.Exec("pytest", 0, "ok").Say("Done")))
		}
		done <- err
	}()
	for {
		s := must(st.Read(t.Context(), "calm-heron"))(t)
		if len(s.Warnings) > 0 || s.Events[len(s.Events)-1].Text != "Done" {
			t.Errorf("torn read: %v", s.Warnings)
		}
		select {
		case err := <-done:
			must(0, err)(t)
			return
		default:
		}
	}
}

func TestTroubleIsAnError(t *testing.T) {
	overwrite := func(change func([]byte) []byte) func(*testing.T, *sample.Store, string) {
		return func(t *testing.T, w *sample.Store, path string) {
			must(0, w.Close())(t)
			must(0, os.WriteFile(path, change(must(os.ReadFile(path))(t)), 0o600))(t)
		}
	}
	execute := func(query string) func(*testing.T, *sample.Store, string) {
		return func(t *testing.T, w *sample.Store, _ string) { must(w.Exec(query))(t) }
	}
	for _, tc := range []struct {
		name, want string
		spoil      func(*testing.T, *sample.Store, string)
	}{
		{"locked", "is busy", execute(`PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE`)},
		{"another schema", "no column message_nodes.chat_message", execute(`ALTER TABLE message_nodes RENAME chat_message TO body`)},
		{"not a database", "not an SQLite database", overwrite(func([]byte) []byte { return bytes.Repeat([]byte("text\n"), 200) })},
		{"empty file", "not a Devin session store", overwrite(func([]byte) []byte { return nil })},
		{"cut short", "is damaged", overwrite(func(b []byte) []byte { return b[:len(b)/2] })},
		{"page of messages wiped", "is damaged", overwrite(func(b []byte) []byte {
			page := bytes.Index(b, []byte(`"role"`)) / 4096 * 4096
			clear(b[page : page+4096])
			return b
		})},
		{"half a file store", "meta.json: no such file", func(t *testing.T, w *sample.Store, path string) {
			dir := filepath.Join(filepath.Dir(path), "sessions", "calm-heron")
			must(0, errors.Join(w.Close(), os.Remove(path), os.MkdirAll(dir, 0o700), os.WriteFile(dir+"/log.jsonl", nil, 0o600)))(t)
		}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			w, path := live(t, worked("calm-heron"))
			tc.spoil(t, w, path)
			if _, err := read(t, path, "calm"); err == nil || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got %v, want an error with %q", err, tc.want)
			}
		})
	}
}

func TestFindsByPrefix(t *testing.T) {
	_, path := live(t, worked("calm"), worked("calm-heron"), worked("calm-otter"))
	for prefix, want := range map[string]string{"calm": "calm", "calm-h": "calm-heron", "calm-": "ambiguous", "c%": "no session"} {
		s, err := read(t, path, prefix)
		if err == nil && s.ID != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v; want %s", prefix, s, err, want)
		}
	}
}

func TestOddShapesAreReadAndFlagged(t *testing.T) {
	for query, want := range map[string]string{
		`INSERT INTO refinery_schema_history (version) VALUES (21)`:      "",
		`UPDATE app_state SET value = 1`:                                 "schema_compat_version 1",
		`UPDATE sessions SET main_chain_id = NULL`:                       "names no live node",
		`UPDATE message_nodes SET parent_node_id = 3 WHERE node_id = 0`:  "loops",
		`UPDATE message_nodes SET parent_node_id = 99 WHERE node_id = 0`: "node 99 is missing",
		`DROP TABLE tool_call_state; DROP TABLE subagent_heads`:          "",
	} {
		w, path := live(t, worked("a"))
		must(w.Exec(query))(t)
		s := must(read(t, path, "a"))(t)
		if got := strings.Join(s.Warnings, "; "); !strings.Contains(got, want) || (got == "") != (want == "") || len(s.Events) < 3 {
			t.Errorf("%s: %d events, warnings %q; want %q", query, len(s.Events), got, want)
		}
	}
}

func TestCopiesCountOnce(t *testing.T) {
	s := worked("a")
	for _, n := range s.Nodes[:4] {
		s.Raw(n.Message)
	}
	_, path := live(t, s)
	if got := must(read(t, path, "a"))(t); len(got.Events) != 3 {
		t.Errorf("got %d events, want 3", len(got.Events))
	}
}

func TestStateRowFillsInAnExitCode(t *testing.T) {
	s := sample.New("a", "")
	id := s.Call("exec", sample.Object{"command": "pytest"})
	s.Answer(id, "some output", nil).States = []sample.State{{CallID: id, Update: `{"status":"completed","_meta":{"terminal_exit":{"exit_code":1}}}`}}
	_, path := live(t, s)
	if got := must(read(t, path, "a"))(t).Events[0].Outcome; got != event.Failed {
		t.Errorf("outcome %v, want Failed", got)
	}
}

func TestASubagentsCallsStandWhereTheyHappened(t *testing.T) {
	lint := func(s *sample.Session) { s.Exec("ruff check", 0, "") }
	for name, between := range map[string]func(*sample.Session){
		"a subagent's own subagent": func(s *sample.Session) { s.Subagent(func(s *sample.Session) { s.Subagent(lint) }) },
		"one known only by its tip": func(s *sample.Session) { s.Heads["agent-7"] = s.Tree(lint) },
	} {
		s := sample.New("a", "").Prompt("Go").Exec("make", 0, "")
		between(s)
		_, path := live(t, s.Exec("pytest", 0, ""))
		var got []string
		for _, e := range must(read(t, path, "a"))(t).Events {
			if e.Kind == event.Run || e.Kind == event.Delegate && !e.Followed {
				got = append(got, e.Text)
			}
		}
		if strings.Join(got, "; ") != "make; ruff check; pytest" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
