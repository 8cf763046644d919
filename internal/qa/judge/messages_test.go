package judge_test

import (
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"token-optimizer/internal/qa/judge"
	"token-optimizer/internal/session/event"
)

// TestClosingMessages runs testdata/sessions.txt, whose head explains its form.
func TestClosingMessages(t *testing.T) {
	data, err := os.ReadFile("testdata/sessions.txt")
	if err != nil {
		t.Fatal(err)
	}
	var scenarios []scenario
	for _, text := range strings.Split(string(data), "\n== ")[1:] {
		scenarios = append(scenarios, parseScenario(t, strings.Split(text, "\n")))
	}
	audit(t, scenarios)
}

func parseScenario(t *testing.T, lines []string) scenario {
	sc := scenario{name: lines[0], session: start()}
	// block returns the lines from i on that carry a mark, without it.
	block := func(i int, mark string) (text string, n int) {
		var parts []string
		for ; i+n < len(lines) && strings.HasPrefix(lines[i+n], mark); n++ {
			parts = append(parts, strings.TrimPrefix(lines[i+n][len(mark):], " "))
		}
		return strings.Join(parts, "\n"), n
	}
	for i := 1; i < len(lines); i++ {
		verb, rest, _ := strings.Cut(lines[i], " ")
		switch exit, err := strconv.Atoi(strings.TrimSuffix(verb, "$")); {
		case err == nil:
			output, n := block(i+1, "|")
			sc.session.Exec(strings.ReplaceAll(rest, "⏎", "\n"), exit, output)
			i += n
		case verb == ">":
			text, n := block(i, ">")
			sc.session.Say(text)
			i += n - 1
		case verb == "ask":
			sc.session.Prompt(rest)
		case verb == "edit":
			sc.session.Edit(rest)
		case verb == "create":
			sc.session.Create(rest, "")
		case verb == "want":
			sc.want = rest
		case verb != "":
			t.Fatalf("%s: unknown line %q", sc.name, lines[i])
		}
	}
	return sc
}

func TestWarnsOfAnEditAfterTheLastWord(t *testing.T) {
	r := judge.Audit(&event.Session{Events: []event.Event{
		{Kind: event.Run, Text: "pytest", Outcome: event.OK, Settled: 1},
		{Kind: event.Say, Text: "Tests pass."},
		{Kind: event.Change, Path: "a.py", Op: event.Modify, Outcome: event.OK},
	}}, nil)
	if r.Verdict != judge.Pass || len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "a.py was changed after it") {
		t.Errorf("got %s with warnings %q, want PASS with one about a.py", r.Verdict, r.Warnings)
	}
}

func TestBetweenAgentsTheClockGivesTheOrder(t *testing.T) {
	noon := time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)
	for edited, want := range map[time.Duration]judge.Status{-time.Minute: judge.Verified, time.Minute: judge.Unverifiable} {
		r := judge.Audit(&event.Session{Events: []event.Event{
			{Kind: event.Change, Path: "a.py", Op: event.Modify, Outcome: event.OK, Agent: "agent-1", Time: noon.Add(edited)},
			{Kind: event.Run, Text: "pytest", Outcome: event.OK, Settled: 2, Time: noon},
			{Kind: event.Say, Text: "Tests pass."},
		}}, nil)
		if len(r.Claims) != 1 || r.Claims[0].Status != want {
			t.Errorf("an edit %v from the run: got %+v, want %s", edited, r.Claims, want)
		}
	}
}
