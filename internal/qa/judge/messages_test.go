package judge_test

import (
	"os"
	"strconv"
	"strings"
	"testing"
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
