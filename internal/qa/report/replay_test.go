package report

import (
	"fmt"
	"strings"
	"testing"

	"token-optimizer/internal/fold"
	"token-optimizer/internal/optimizer/after"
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

func read() event.Exchange {
	body := lines(80, "%3[1]d|total += price(item%[1]d) * quantity(item%[1]d)")
	return event.Exchange{Tool: "read", Input: `{"file_path":"a.py"}`, Text: `<file-view path="a">` + "\n" + body + "</file-view>"}
}

var passing = lines(100, "=== RUN   TestCase%[1]d\n--- PASS: TestCase%[1]d (0.00s)")

func usualEngine() after.Engine {
	return after.Engine{Settings: settings.Default(), Program: "token-optimizer", Fold: fold.Fold, Notes: after.NewRAM()}
}

func replayIn(surface string, exchanges ...event.Exchange) *Savings {
	r := NewSavings()
	r.Add(usualEngine(), &event.Session{ID: "a", Surface: surface, Exchanges: exchanges}, func(int, int) {})
	return r
}

func replay(exchanges ...event.Exchange) *Savings { return replayIn(session.Devin, exchanges...) }

func TestEachOptionSavesItsOwn(t *testing.T) {
	green := replay(exec("cd app && timeout 60 go test -v ./...", 0, passing+"ok  \tshop\t0.1s\n"))
	if s := green.Total.Saved; s.Default < green.Total.Tokens/2 || green.Programs["go test"].Calls != 1 {
		t.Errorf("a passing run: %+v", green)
	}
	red := replay(exec("go test -v ./...", 1, passing+"--- FAIL: TestLast (0.00s)\nFAIL\n")).Total.Saved
	if red.Default+red.Repeats != 0 || red.Failures == 0 || red.All != red.Failures {
		t.Errorf("a failed run: %+v", red)
	}
	if twice := replay(read(), read()).Total.Saved; twice.Default == 0 || twice.Repeats <= twice.Default {
		t.Errorf("the same text read twice: %+v", twice)
	}
}

func TestRepeatsEndWhereTheHookWouldForget(t *testing.T) {
	compacted := read()
	compacted.Compactions = 1
	for name, rest := range map[string][]event.Exchange{
		"a compaction": {compacted}, "a subagent": {{Tool: "run_subagent"}, read()},
	} {
		if s := replay(append([]event.Exchange{read()}, rest...)...).Total.Saved; s.Repeats != s.Default {
			t.Errorf("after %s: %+v", name, s)
		}
	}
}

func TestFindsItsOwnViews(t *testing.T) {
	engine := usualEngine()
	exchanges := []event.Exchange{read(), exec("go test -v ./...", 0, passing+"ok  \tshop\t0.1s\n")}
	before, left := replay(exchanges...), 0
	for i, x := range exchanges {
		call, _ := hookCall("devin", "a", x)
		exchanges[i].Text = call.Text(engine.Handle(call).View)
		left += tokens.Estimate([]byte(exchanges[i].Text))
	}
	later := replay(exchanges...)
	if before.Views.Commands+before.Views.Reads != 0 || later.Views.Commands != 1 || later.Views.Reads != 1 {
		t.Errorf("views before %+v, after %+v", before.Views, later.Views)
	}
	const slack = 4 // the estimate of a whole is not quite that of its parts
	if off := before.Total.Tokens - before.Total.Saved.Default - left; max(off, -off) > slack || later.Total.Saved.All != 0 {
		t.Errorf("%+v left %d tokens, and then %+v", before.Total, left, later.Total)
	}
}

func TestListsTheLargestThatStayWhole(t *testing.T) {
	var exchanges []event.Exchange
	for i := range 2 * 10 {
		exchanges = append(exchanges, exec(fmt.Sprint("cat part", i), 0, lines(100+i, "line %d of file "+fmt.Sprint(i))))
	}
	list := replay(exchanges...).Unfolded
	if len(list) != 10 || list[0].Input != "cat part19" || list[0].Reason != reason.Exact {
		t.Errorf("got %+v", list)
	}
}

func TestEachHostSavesWhatItsHookCan(t *testing.T) {
	const command, code = `{"command":"go test -v ./..."}`, "total += price(item%[1]d) * quantity(item%[1]d)"
	red := passing + "--- FAIL: TestLast (0.00s)\nFAIL\n"
	for surface, c := range map[string]struct {
		green, red, read event.Exchange
		repeats          bool
	}{
		session.Claude: {
			event.Exchange{Tool: "Bash", Input: command, Text: passing},
			event.Exchange{Tool: "Bash", Input: command, Text: "Exit code 1\n" + red, Outcome: event.Failed},
			event.Exchange{Tool: "Read", Input: `{"file_path":"/a.py"}`, Text: lines(80, "%[1]d\t"+code)}, true,
		},
		session.OpenCode: {
			event.Exchange{Tool: "bash", Input: command, Text: passing, Exit: new(0)},
			event.Exchange{Tool: "bash", Input: command, Text: red, Exit: new(1)},
			event.Exchange{Tool: "read", Input: `{"filePath":"/a.py"}`, Text: "<path>/a.py</path>\n<type>file</type>\n" + lines(80, "%[1]d: "+code)}, true,
		},
		session.Copilot: {
			event.Exchange{Tool: "bash", Input: command, Text: passing + "<shellId: 0 completed with exit code 0>"},
			event.Exchange{Tool: "bash", Input: command, Text: red + "<shellId: 0 completed with exit code 1>"},
			event.Exchange{Tool: "view", Input: `{"path":"/a.py"}`, Text: lines(80, code)}, false,
		},
	} {
		if got := replayIn(surface, c.green).Total; got.Saved.Default < got.Tokens/2 {
			t.Errorf("%s, a passing run: %+v", surface, got)
		}
		if got := replayIn(surface, c.red).Total.Saved; got.Default != 0 || got.Failures == 0 {
			t.Errorf("%s, a failed run: %+v", surface, got)
		}
		once, twice := replayIn(surface, c.read).Total.Saved, replayIn(surface, c.read, c.read).Total.Saved
		if twice.Default > 2*once.Default != c.repeats || twice.Repeats != twice.Default {
			t.Errorf("%s: one read saves %+v, and two %+v", surface, once, twice)
		}
	}
}

func TestGivesTheTrueReason(t *testing.T) {
	for want, x := range map[reason.Code]event.Exchange{
		"not_run":      {Tool: "exec", Input: `{"command":"git push"}`, Text: "Permission denied for this tool.", Outcome: event.NotRun},
		"other_tool":   {Tool: "todo_write", Input: `{"todos":[]}`, Text: "The list has been updated."},
		"tool_failed":  {Tool: "read", Input: `{"file_path":"a.py"}`, Text: "No such file", Outcome: event.Failed},
		"own_command":  exec("~/.local/bin/token-optimizer recover 123456", 0, passing),
		reason.Running: {Tool: "exec", Input: `{"command":"make"}`, Text: "Command running in background with ID: 4be1c0"},
	} {
		if got := replay(x).Unfolded; len(got) != 1 || got[0].Reason != want || got[0].Why() == string(want) {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}
