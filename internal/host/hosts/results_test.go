package hosts

import (
	"fmt"
	"testing"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/host"
)

func fromMod(tool, input, text string, failed bool) (host.Call, bool) {
	return Claude{}.Read(gjson.Parse(fmt.Sprintf(`{"hook_event_name":"session.append","tool_name":%q,"tool_input":%s,
		"tool_response":{"type":"tool_result","content":%q,"is_error":%t},"token_optimizer_context":{"a":4294967295}}`, tool, input, text, failed)))
}

func TestTheHostsOwnWordsRoundAReadAreKept(t *testing.T) {
	const claudeText = "7\ta\n8\t\n9\tb\n10\t\n\n<system-reminder>\n11\tno line\n</system-reminder>"
	call, _ := fromMod("Read", `{"file_path":"/a.go","offset":7,"limit":9}`, claudeText, false)
	if call.Body != "7\ta\n8\t\n9\tb\n10\t\n" || call.Text(call.Body) != claudeText || !call.Ranged || call.Limit != 9 {
		t.Errorf("got %+v", call.Result)
	}
	if len(call.Context) != 1 || call.Context[0] != (host.ContextEntry{ID: "a", Sum: 1<<32 - 1}) {
		t.Errorf("the context is %v", call.Context)
	}

	const openCodeText = "<path>/a.go</path>\n<type>file</type>\n<content>\n1: a\n2: b\n\n(End of file - total 2 lines)\n</content>"
	call, _ = OpenCode{}.Read(gjson.Parse(fmt.Sprintf(
		`{"hook_event_name":"tool.execute.after","tool":"read","args":{"filePath":"/a.go"},"output":%q}`, openCodeText)))
	if call.Body != "1: a\n2: b\n" || call.Text(call.Body) != openCodeText || call.Ranged || call.TracksContext {
		t.Errorf("got %+v", call)
	}
}

func TestTheModTakesOnlyCommandsThatRanAndFailed(t *testing.T) {
	const input = `{"command":"make"}`
	if call, ok := fromMod("Bash", input, "Exit code 3\nno rule", true); !ok || call.Exit != 3 || call.Body != "no rule" {
		t.Errorf("a failure: got %+v", call.Result)
	}
	if _, ok := fromMod("Bash", input, "This command requires approval", true); ok {
		t.Error("a refusal was taken")
	}
	if _, ok := fromMod("Bash", input, "Exit code 3\nprinted by a command that succeeded", false); ok {
		t.Error("the settings hook's result was taken again")
	}
}

func TestAFailedEditCountsAsNoText(t *testing.T) {
	call, _ := fromMod("Edit", `{"file_path":"/a.go","old_string":"a","new_string":"b"}`, "No match.", true)
	if len(call.Changes) != 1 || call.Changes[0] != (host.Change{Path: "/a.go"}) {
		t.Errorf("got %+v", call.Changes)
	}
}

func TestAnMCPResultKeepsItsBlocksAndAFileStaysExact(t *testing.T) {
	const blocks = `[{"type":"text","text":"a"},{"type":"image","data":"x"},{"type":"text","text":"b","extra":1}]`
	read := func(tool, args string) host.Call {
		call, _ := OpenCode{}.Read(gjson.Parse(fmt.Sprintf(`{"hook_event_name":"tool.execute.after","tool":%q,"args":%s,"content":%s}`, tool, args, blocks)))
		return call
	}
	const want = `{"content":[{"text":"A","type":"text"},{"type":"image","data":"x"},{"text":"B","type":"text","extra":1}]}` + "\n"
	if got := string(OpenCode{}.Reply(read("shop_profile", "{}"), "A"+host.BlockSeparator+"B")); got != want {
		t.Errorf("got %s", got)
	}
	for tool, args := range map[string]string{"disk_read_file": "{}", "hub_get": `{"path":"a"}`, "web_get": `{"url":"package.json"}`} {
		if read(tool, args).Tool == host.JSON {
			t.Errorf("%s %s would lose its indentation", tool, args)
		}
	}
}

func TestAnEditThatOpenCodeMatchedLooselyCountsAsNoText(t *testing.T) {
	const diff = "--- a.py\n+++ a.py\n@@ -1,3 +1,2 @@\n def f():\n-  y = 1  # one\n-  return y\n+  pass\n"
	for old, exact := range map[string]bool{"    y = 1  # one\n    return y\n": true, "# one\n    ret": true, "y = 1 # one\n    return y": false} {
		call, _ := OpenCode{}.Read(gjson.Parse(fmt.Sprintf(
			`{"hook_event_name":"tool.execute.after","tool":"edit","args":{"filePath":"/a.py","oldString":%q,"newString":"pass"},"diff":%q}`, old, diff)))
		if (call.Changes[0] != host.Change{Path: "/a.py"}) != exact {
			t.Errorf("%q: got %+v", old, call.Changes)
		}
	}
}
