//go:build unix

package devin_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/host"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/host/hosttest"
)

// testAfterHook feeds the payloads of real hooks to the after-hook, as if they came from a
// build that can replace a result. The real one ignores the answer.
func testAfterHook(t *testing.T, built string) {
	const logger = `{"matcher":"","hooks":[{"type":"command","command":"(cat; echo) >>~/payloads"}]}`
	u := newUser(t, built, `{"permissions":{"allow":["exec"]},"hooks":{"PostToolUse":[`+logger+`]}}`)
	var source strings.Builder
	for i := range 90 {
		fmt.Fprintf(&source, "shelf_%d = count(pens, weight=%d)\n", i, i)
		u.Write(fmt.Sprintf("src/warehouse/inventory/bin_%d.py", i%30), "")
	}
	u.Write("shelf.py", source.String())
	const truncated = "(Devin left part of it out)"
	shelf := u.Dir + "/shelf.py"
	cases := []struct {
		turn   hosttest.Turn
		tool   host.Tool
		exit   int    // -1 if the command has not ended, or there is none
		inView string // empty where the result may stay raw, and truncated where it must
	}{
		{u.Shell("cd . && pytest -v 2>&1"), host.Shell, 0, headerStart},
		{u.Shell("true"), host.Shell, 0, ""},
		{u.Shell("printf x; exit 3"), host.Shell, 3, ""},
		{u.Shell("pytest -v | tail -3"), host.Shell, 0, ""},
		{u.Shell("seq 20000"), host.Shell, 0, truncated},
		{use("exec", `{"command":"echo started; sleep 3; pytest -v","timeout":500}`), host.Shell, -1, ""},
		{pollLast(), host.Poll, 0, "120 passed"},
		{use("exec", `{"command":"sleep 1; pytest -v; pytest -v; pytest -v","timeout":0}`), host.Shell, -1, ""},
		{pollLast(), host.Poll, 0, truncated},
		{use("get_output", `{"shell_id":"absent"}`), 0, -1, ""},
		{u.Shell("pytest -v | head -3"), host.Shell, 0, ""},
		{u.Shell("seq 30000 | tail -20000"), host.Shell, 0, truncated},
		{use("exec", `{"command":"pytest -v","tty":true}`), host.Shell, 0, headerStart},
		{use("write", `{"file_path":%q,"content":"x = 1"}`, u.Dir+"/new.py"), host.Excerpt, -1, ""},
		{use("write", `{"file_path":%q,"content":"x = 2"}`, u.Dir+"/new.py"), host.Excerpt, -1, ""},
		{use("grep", `{"pattern":"absent"}`), host.Excerpt, -1, ""},
		{use("read", `{"file_path":%q}`, shelf), host.File, -1, "shelf_89"},
		{use("read", `{"file_path":%q,"offset":10,"limit":5}`, shelf), host.File, -1, ""},
		{use("find_file_by_name", `{"pattern":"**/bin_*.py"}`), host.Paths, -1, "bin_29.py"},
		{use("grep", `{"pattern":"shelf_.*5","context_lines":2}`), 0, -1, ""},
		{use("grep", `{"pattern":"shelf_"}`), 0, -1, ""},
		{use("edit", `{"file_path":%q,"old_string":"shelf_7 ","new_string":"rack_7 "}`, shelf), 0, -1, ""},
	}
	var turns []hosttest.Turn
	for _, c := range cases {
		turns = append(turns, c.turn)
	}
	received := u.results(turns...)

	u.program("devin", "echo devin "+devin.ReplacesSince)
	u.Write(u.Config(), `{"permissions":{"allow":["exec"]}}`) // beside the logger, the after-hook would stand down
	u.sh("token-optimizer install --devin --after")
	logged, _ := os.ReadFile(u.Home + "/payloads")
	payloads := strings.Split(strings.TrimSpace(string(logged)), "\n")
	if len(payloads) != len(cases) {
		t.Fatalf("%d payloads for %d calls", len(payloads), len(cases))
	}
	answer := func(payload string) string {
		u.Write("payload", payload)
		return gjson.Get(u.sh("~/.local/bin/token-optimizer hook <payload"), "hookSpecificOutput.updatedToolOutput").Str
	}
	for i, c := range cases {
		call, ok := devin.Host{}.Read(gjson.Parse(payloads[i]))
		rightTool := call.Tool != host.Unknown && (c.tool == 0 || call.Tool == c.tool)
		if !ok || !rightTool || call.Exited != (c.exit >= 0) || call.Exit != max(c.exit, 0) || call.Body != "" && call.Text(call.Body) != received[i] {
			t.Errorf("%s was read as tool %d, exited %t with %d, from:\n%.600s", call.Input, call.Tool, call.Exited, call.Exit, received[i])
		}
		view := answer(payloads[i])
		if c.inView == truncated {
			if call.Preview == "" || view != "" {
				t.Errorf("%s was taken for whole, and became:\n%.600s", call.Input, view)
			}
		} else if wantIn(t, view, c.inView); view != "" && (!strings.HasPrefix(view, call.Head) || !strings.HasSuffix(view, call.Foot)) {
			t.Errorf("the view of %s lacks Devin's own words:\n%s", call.Input, view)
		}
		// With no context lines, nothing tells a match from its neighbours but its number.
		if strings.HasSuffix(call.Input, `"shelf_"}`) && view != "" {
			wantIn(t, view, "37|shelf_36", "38|shelf_37")
		}
	}

	if sum := u.sh("token-optimizer devin-summary --json"); strings.Contains(sum, "unknown_frame") {
		t.Errorf("the summary is %s", sum)
	}

	u.sh(`sed -i 's|"allow":\["exec"|"allow":["Exec(pytest)"|' ` + u.Config())
	wantIn(t, answer(payloads[0]), headerStart)
	answer(`{"hook_event_name":"PreToolUse","session_id":` + gjson.Get(payloads[0], "session_id").Raw +
		`,"tool_name":"run_subagent","tool_input":{"is_background":true}}`)
	if view := answer(payloads[0]); view != "" {
		t.Errorf("a background subagent, which is refused recover, could be given:\n%s", view)
	}
	u.sh(`sed -i 's|"allow":\[|&"Exec(~/.local/bin/token-optimizer recover)",|' ` + u.Config())
	wantIn(t, answer(payloads[0]), headerStart)
}
