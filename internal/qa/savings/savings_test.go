package savings

import (
	"fmt"
	"strings"
	"testing"

	"token-optimizer/internal/fold"
	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/session"
	"token-optimizer/internal/session/event"
	"token-optimizer/internal/tokens"
)

func lines(n int, format string) string {
	var b strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&b, format+"\n", i)
	}
	return b.String()
}

func exec(command string, exit int, output string) event.Exchange {
	text := fmt.Sprintf("Output from command in shell 4be1c0:\n%s\nExit code: %d", output, exit)
	return event.Exchange{Tool: "exec", Input: fmt.Sprintf(`{"command":%q}`, command), Text: text}
}

func read(name string) event.Exchange {
	body := lines(80, "%3[1]d|total += price(item%[1]d) * quantity(item%[1]d)")
	return event.Exchange{Tool: "read", Input: `{"file_path":"` + name + `"}`, Text: `<file-view path="a">` + "\n" + body + "</file-view>"}
}

var passing = lines(100, "=== RUN   TestCase%[1]d\n--- PASS: TestCase%[1]d (0.00s)")

func replay(exchanges ...event.Exchange) Report {
	r := New(settings.Default(), fold.Fold)
	r.Add(&event.Session{ID: "a", Exchanges: exchanges}, func(int, int) {})
	return r.Report("")
}

func TestEachOptionSavesItsOwn(t *testing.T) {
	green := replay(exec("cd app && timeout 60 go test -v ./...", 0, passing+"ok  \tshop\t0.1s\n"))
	if s := green.Total.Saved; s.Default < green.Total.Tokens/2 || green.Programs[0].Name != "go test" {
		t.Errorf("a passing run: %+v", green)
	}
	red := replay(exec("go test -v ./...", 1, passing+"--- FAIL: TestLast (0.00s)\nFAIL\n")).Total.Saved
	if red.Default+red.Repeats != 0 || red.Failures == 0 || red.All != red.Failures {
		t.Errorf("a failed run: %+v", red)
	}
	if twice := replay(read("a.py"), read("a.py")).Total.Saved; twice.Default == 0 || twice.Repeats <= twice.Default {
		t.Errorf("the same text read twice: %+v", twice)
	}
}

func TestRepeatsEndWhereTheHookWouldForget(t *testing.T) {
	compacted := read("a.py")
	compacted.Compactions = 1
	for name, rest := range map[string][]event.Exchange{
		"a compaction": {compacted}, "a subagent": {{Tool: "run_subagent"}, read("a.py")},
	} {
		if s := replay(append([]event.Exchange{read("a.py")}, rest...)...).Total.Saved; s.Repeats != s.Default {
			t.Errorf("after %s: %+v", name, s)
		}
	}
}

func TestFindsItsOwnViews(t *testing.T) {
	engine := New(settings.Default(), fold.Fold).engine(false, false)
	exchanges := []event.Exchange{read("a.py"), exec("go test -v ./...", 0, passing+"ok  \tshop\t0.1s\n")}
	before, left := replay(exchanges...), 0
	for i, x := range exchanges {
		call, _ := hookCall(&event.Session{}, x)
		exchanges[i].Text = call.Text(engine.Handle(call).View)
		left += tokens.Estimate([]byte(exchanges[i].Text))
	}
	after := replay(exchanges...)
	if before.Views != (Views{}) || after.Views != (Views{Commands: 1, Reads: 1}) {
		t.Errorf("views before %+v, after %+v", before.Views, after.Views)
	}
	const slack = 4 // the estimate of a whole is not quite that of its parts
	if off := before.Total.Tokens - before.Total.Saved.Default - left; max(off, -off) > slack || after.Total.Saved.All != 0 {
		t.Errorf("%+v left %d tokens, and then %+v", before.Total, left, after.Total)
	}
}

func TestListsTheLargestThatStayWhole(t *testing.T) {
	var exchanges []event.Exchange
	for i := range 2 * mostUnfolded {
		exchanges = append(exchanges, exec(fmt.Sprint("cat part", i), 0, lines(100+i, "line %d of file "+fmt.Sprint(i))))
	}
	list := replay(exchanges...).Unfolded
	if len(list) != mostUnfolded || list[0].Input != "cat part19" || list[0].Reason != reason.Exact {
		t.Errorf("got %+v", list)
	}
}

func TestClaudeCodeCannotReplaceAFailure(t *testing.T) {
	s := &event.Session{ID: "a", Surface: session.Claude}
	x := event.Exchange{Tool: "Bash", Input: `{"command":"go test -v ./..."}`, Text: passing}
	if call, hooked := hookCall(s, x); !hooked || call.Tool != host.Shell || call.Body != passing {
		t.Errorf("a success gave %+v", call)
	}
	x.Failed = true
	if call, _ := hookCall(s, x); call.Tool == host.Shell {
		t.Errorf("a failure gave %+v", call)
	}
}
