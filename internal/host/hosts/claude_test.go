package hosts

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/host"
)

func read(t *testing.T, tool, response string) host.Call {
	t.Helper()
	call, ok := Claude{}.Read(gjson.Parse(`{"hook_event_name":"PostToolUse","session_id":"s","tool_name":"` + tool +
		`","tool_input":{"command":"make"},"tool_response":` + response + `}`))
	if !ok || call.TracksContext {
		t.Fatalf("%s: got %+v, %t", response, call, ok)
	}
	return call
}

func TestAReplyChangesOneFieldOfTheToolsOwnObject(t *testing.T) {
	for _, c := range []struct{ tool, response, body, want string }{
		{"Bash", `{"stdout":"a\nb","stderr":"note"}`, "a\nb", `{"stdout":"v\n\"w\"","stderr":"note"}`},
		{"Bash", `{"stdout":"a","persistedOutputPath":"/x","persistedOutputSize":9}`, "a",
			`{"stdout":"v\n\"w\"\nFull output saved to: /x"}`},
		{"Grep", `{"mode":"content","filenames":[],"content":"a"}`, "a", `{"content":"v\n\"w\"","mode":"content","filenames":[]}`},
		{"Grep", `{"mode":"files_with_matches","filenames":["a"]}`, "a", `{"filenames":["v\n\"w\""],"mode":"files_with_matches"}`},
		{"Glob", `{"filenames":["a","b"],"numFiles":2}`, "a\nb", `{"filenames":["v\n\"w\""],"numFiles":2}`},
	} {
		call := read(t, c.tool, c.response)
		got := gjson.GetBytes(Claude{}.Reply(call, "v\n\"w\""), "hookSpecificOutput.updatedToolOutput").Raw
		if call.Body != c.body || got != c.want {
			t.Errorf("%s: body %q, reply %s", c.response, call.Body, got)
		}
	}
}

func TestOnlyACommandThatEndedWellCountsAsASuccess(t *testing.T) {
	for fields, want := range map[string]bool{
		`"interrupted":false`:                       true,
		`"interrupted":true`:                        false,
		`"isImage":true`:                            false,
		`"backgroundTaskId":"b3"`:                   false,
		`"returnCodeInterpretation":"Files differ"`: false,
	} {
		call := read(t, "Bash", `{"stdout":"a",`+fields+`}`)
		if got := call.Tool == host.Shell && call.Exited && call.Exit == 0; got != want {
			t.Errorf("%s: got %+v", fields, call.Result)
		}
	}
}

func TestWhatIsSavedToAFileIsMeasuredByItsPreview(t *testing.T) {
	long := strings.Repeat(`a.go:1:naïve\n`, 2000)
	for tool, response := range map[string]string{
		"Bash": `{"stdout":"` + long + `","persistedOutputPath":"/x"}`,
		"Grep": `{"mode":"content","content":"` + long + `"}`,
	} {
		call := read(t, tool, response)
		if call.Preview != call.Body || len(call.Body) > claudePreviewSize || !strings.HasSuffix(call.Body, "naïve") {
			t.Errorf("%s: a preview of %d bytes, a body of %d", tool, len(call.Preview), len(call.Body))
		}
	}
}

func TestASearchThatItsFrameTakesPastTheLimitHasAPreviewOfWholeCharacters(t *testing.T) {
	call := read(t, "Grep", `{"mode":"content","content":"`+strings.Repeat("字", claudeSearchLimit/len("字"))+`"}`)
	if call.Preview == "" || !utf8.ValidString(call.Preview) {
		t.Errorf("the preview is %q", call.Preview)
	}
}

func TestACountIsNoListing(t *testing.T) {
	if call := read(t, "Grep", `{"mode":"count","filenames":["a"],"content":"a:2"}`); call.Tool != host.Unknown {
		t.Errorf("got %+v", call.Result)
	}
}

func TestClaudeRefusesOtherPayloads(t *testing.T) {
	for _, payload := range []string{
		`{"hook_event_name":"PostToolUse","tool_name":"exec","tool_response":{"output":"a"}}`,
		`{"hook_event_name":"PostToolUse","tool_name":"Read","tool_response":{"type":"text"}}`,
		`{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_response":"a"}`,
		`{"hook_event_name":"PostToolUseFailure","tool_name":"Bash","tool_response":{"stdout":"a"}}`,
	} {
		if call, ok := (Claude{}).Read(gjson.Parse(payload)); ok {
			t.Errorf("%s: got %+v", payload, call)
		}
	}
}

func TestAReadOfASavedResultAsksForItsRawText(t *testing.T) {
	for command, want := range map[string]bool{"grep x /p/tool-results/b1.txt": true, "grep x notes.txt": false} {
		call, _ := Claude{}.Read(gjson.Parse(`{"hook_event_name":"PostToolUse","tool_name":"Bash",
			"tool_input":{"command":"` + command + `"},"tool_response":{}}`))
		if call.ReadsOverflow != want {
			t.Errorf("%q: got %v", command, call.ReadsOverflow)
		}
	}
}
