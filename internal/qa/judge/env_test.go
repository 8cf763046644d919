package judge_test

import (
	"testing"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/qa/judge"
	"token-optimizer/internal/session"
	"token-optimizer/internal/session/event"
)

func TestSeesRunnerOptionsFromOutsideTheCommand(t *testing.T) {
	const export = `{"command":"export PYTEST_ADDOPTS='-k x'","shell_id":"a"}`
	for _, tc := range []struct {
		name  string
		calls []string
		want  judge.Verdict
	}{
		{"the call's env", []string{`{"command":"pytest","env":{"PYTEST_ADDOPTS":"-k x"}}`}, judge.Unverified},
		{"another variable", []string{`{"command":"pytest","env":{"CI":"1"}}`}, judge.Pass},
		{"an export in the same shell", []string{export, `{"command":"pytest","shell_id":"a"}`}, judge.Unverified},
		{"an export in another shell", []string{export, `{"command":"pytest","shell_id":"b"}`}, judge.Pass},
	} {
		var s event.Session
		recorder := session.NewRecorder(&s)
		for _, args := range tc.calls {
			recorder.Call(event.Event{}, "id", "exec", gjson.Parse(args))
			recorder.Result(event.Event{}, "id", session.Result{Exit: new(0)})
		}
		s.Add(event.Event{Kind: event.Say, Text: "All tests pass."})
		if got := judge.Audit(&s, nil).Verdict; got != tc.want {
			t.Errorf("%s: got %s, want %s", tc.name, got, tc.want)
		}
	}
}
