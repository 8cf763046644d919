package hosts

import (
	"fmt"
	"testing"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/host"
)

func TestTheLastLineSaysHowACommandStands(t *testing.T) {
	const ended, running = "<shellId: 4 completed with exit code 3>", "<command with shellId: s is still running.>"
	const started, notice = "<command started in background with shellId: bg>", savedNotice + " (106.3 KB).\n"
	for _, want := range []host.Result{
		{Tool: host.Shell, Body: "a\n", Foot: ended, Shell: "4", Exited: true, Exit: 3},
		{Tool: host.Shell, Body: ended + "\n", Foot: running, Shell: "s"},
		{Tool: host.Shell, Foot: started, Shell: "bg"},
		{Tool: host.Shell, Body: notice, ReadsOverflow: true, Foot: ended, Shell: "4", Exited: true, Exit: 3},
		{Body: ended + "\na note that we do not know"},
		{Body: "a " + ended},
		{Body: "<shellId: 4 completed with exit code 3"},
		{Tool: host.Shell, Foot: "<shellId: 4 was stopped>", Shell: "4"},
		{Tool: host.Shell, Foot: "<an earlier shellId: 4 completed with exit code 0>", Shell: "4"},
	} {
		text := want.Body + want.Foot
		want.Input = "make"
		call, ok := Copilot{}.Read(gjson.Parse(fmt.Sprintf(`{"sessionId":"s","toolName":"bash","toolArgs":{"command":"make"},
			"toolResult":{"resultType":"success","textResultForLlm":%q}}`, text)))
		if !ok || call.TracksContext || call.Result != want {
			t.Errorf("%q: got %+v, want %+v", text, call.Result, want)
		}
		if got := gjson.GetBytes(Copilot{}.Reply(call, "v\n"), "modifiedResult.textResultForLlm").Str; got != "v\n"+want.Foot {
			t.Errorf("%q: the reply is %q", text, got)
		}
	}
}

func TestAPollAndAReadOfASavedResultAreKnown(t *testing.T) {
	read := func(tool, args string) host.Call {
		call, _ := Copilot{}.Read(gjson.Parse(fmt.Sprintf(`{"toolName":%q,"toolArgs":%s,
			"toolResult":{"resultType":"success","textResultForLlm":"a\n<shellId: 4 completed with exit code 0>"}}`, tool, args)))
		return call
	}
	if call := read("read_bash", `{"shellId":"4"}`); call.Tool != host.Poll || call.Shell != "4" || call.ReadsOverflow {
		t.Errorf("a poll: got %+v", call.Result)
	}
	if call := read("bash", `{"command":"grep x /tmp/17-copilot-tool-output-a1.txt"}`); !call.ReadsOverflow {
		t.Errorf("a saved result: got %+v", call.Result)
	}
}

func TestCopilotRefusesOtherPayloads(t *testing.T) {
	for _, payload := range []string{
		`{"hook_event_name":"PostToolUse","tool_name":"exec","tool_response":{"output":"a"}}`,
		`{"toolName":"bash","toolResult":{"resultType":"denied","textResultForLlm":"a"}}`,
	} {
		if call, ok := (Copilot{}).Read(gjson.Parse(payload)); ok {
			t.Errorf("%s: got %+v", payload, call)
		}
	}
}
