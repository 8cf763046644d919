package devin

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
)

func TestAReadOfDevinsOverflowFileIsKnownOnEverySystem(t *testing.T) {
	for path, want := range map[string]bool{
		`/tmp/devin-overflows-1000/ee6eebc9/content.txt`:       true,
		`C:\\Temp\\devin.exe-overflows\\ee6eebc9\\content.txt`: true,
		`/home/ana/shop/stack-overflows.txt`:                   false,
	} {
		if got := ReadResult("read", gjson.Parse(`{"file_path":"`+path+`"}`), "text"); got.ReadsOverflow != want {
			t.Errorf("%s: want %t", path, want)
		}
	}
}

func TestAnEditThatWeCannotFollowEndsRepeats(t *testing.T) {
	results := Host{}.Setup(paths.Under(t.TempDir()), nil).After[0]
	for _, tool := range []string{"apply_patch", "notebook_edit"} {
		call, ok := Host{}.Read(gjson.Parse(`{"hook_event_name":"PostToolUse","tool_name":"` + tool + `","tool_response":{"output":"ok"}}`))
		if !ok || call.Event != host.ContextCleared || !strings.Contains(results.Matcher, tool) {
			t.Errorf("%s: event %d, matcher %s", tool, call.Event, results.Matcher)
		}
	}
}
