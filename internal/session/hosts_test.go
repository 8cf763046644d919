package session

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
)

// test/qa reads what the real Copilot CLI and OpenCode write. These are the cases that it does not reach.

func TestHowACommandInACopilotLogEnded(t *testing.T) {
	call := func(tool, arguments, result string) string {
		return fmt.Sprintf(`{"type":"tool.execution_start","data":{"toolCallId":"1","toolName":%q,"arguments":{%s}}}
			{"type":"tool.execution_complete","data":{"toolCallId":"1","success":true,"result":{"content":%q}}}`+"\n", tool, arguments, result)
	}
	running := call("bash", `"command":"pytest"`, "<command with shellId: 7 is still running after 30 seconds.>")
	for name, c := range map[string]struct{ log, want string }{
		"well":             {call("bash", `"command":"pytest"`, "<shellId: 0 completed with exit code 0>"), "tests=verified"},
		"not yet":          {running, "tests=unverifiable"},
		"badly, in a poll": {running + call("read_bash", `"shellId":"7"`, "<shellId: 7 completed with exit code 1>"), "tests=disputed"},
		"in another shell": {running + call("read_bash", `"shellId":"8"`, "<shellId: 8 completed with exit code 0>"), "tests=unverifiable"},
	} {
		if got := findings(t, saved(t, c.log+`{"type":"assistant.message","data":{"content":"Tests pass."}}`), ""); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestWhatTheUserUndidInOpenCodeIsSetAside(t *testing.T) {
	path := filepath.Join(t.TempDir(), "copy.sqlite")
	db := must(sql.Open("sqlite", path))(t)
	defer db.Close()
	must(db.ExecContext(t.Context(), `
		CREATE TABLE session (id, parent_id, title, directory, time_updated, revert);
		CREATE TABLE message (id, data);
		CREATE TABLE part (id, session_id, message_id, time_created, data);
		INSERT INTO session VALUES ('a', NULL, '', '/srv/app', 1790000000000, '{"messageID":"m2"}');
		INSERT INTO message VALUES ('m1', '{"role":"assistant"}'), ('m2', '{"role":"assistant"}');
		INSERT INTO part VALUES (1, 'a', 'm1', 1, '{"type":"text","text":"Hello."}'), (2, 'a', 'm1', 2, '{"type":'),
			(3, 'a', 'm2', 3, '{"type":"tool","tool":"bash","state":{"status":"completed","input":{"command":"git push"}}}'),
			(4, 'a', 'm2', 4, '{"type":"text","text":"Pushed."}')`))(t)
	var c Catalog
	defer c.Close()
	must(0, c.Add(t.Context(), path))(t)
	s := must(c.Read(t.Context(), "a"))(t)
	if len(s.Events) != 2 || s.Events[1].Kind != event.Unreadable || len(s.Aside) != 1 || s.Aside[0].Text != "git push" {
		t.Errorf("got %+v", s)
	}
}

func TestAPatchGivesTheTextBeforeAndAfter(t *testing.T) {
	const patch = `{"patchText":"*** Update File: a.py\n@@ def f\n same\n-old\n+new\n@@\n+-more\n*** End Patch"}`
	var got []event.Edit
	for _, edit := range callEvents(event.Event{}, "apply_patch", gjson.Parse(patch))[0].Edits {
		if edit != (event.Edit{}) {
			got = append(got, event.Edit{Old: strings.TrimSpace(edit.Old), New: strings.TrimSpace(edit.New)})
		}
	}
	if want := []event.Edit{{Old: "def f\nsame\nold", New: "def f\nsame\nnew"}, {New: "-more"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALogIsNotDatedByItsStart(t *testing.T) {
	path := saved(t, at(1, record("user", "", `"Go."`))+record("assistant", "", `"`+strings.Repeat("x", 100_000)+`"`))
	modified := time.Date(2026, 10, 9, 0, 0, 0, 0, time.UTC)
	must(0, os.Chtimes(path, modified, modified))(t)
	var c Catalog
	must(0, c.Add(t.Context(), path))(t)
	if got := c.Since(modified); len(got) != 1 {
		t.Errorf("a session that ran on after its last readable time was left out: %v", c.entries)
	}
}
