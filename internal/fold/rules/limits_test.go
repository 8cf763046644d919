package rules

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
)

func TestCostlyRulesAreSkippedAndNamed(t *testing.T) {
	file := func(pattern string, padding int) *fstest.MapFile {
		return &fstest.MapFile{Data: fmt.Appendf(nil, `[[rule]]
name = "mine"
commands = ["mytool"]
drop = [{label = "noise", lines = ['%s']}]
example = {command = "mytool", input = "a\nb\n", kept = "b\n"}
#%s`, pattern, strings.Repeat(" ", padding))}
	}
	padded := file("a", 200<<10)
	for want, folder := range map[string]fstest.MapFS{
		"a pattern is longer":                       {"a.toml": file(strings.Repeat(`\pL`, 60_000), 0)},
		`a.toml:4: rule "mine": with their repeats`: {"a.toml": file(strings.Repeat("[a-z]{1000}", 300), 0)},
		"d.toml: skipped with all after it":         {"a.toml": padded, "b.toml": padded, "c.toml": padded, "d.toml": padded},
	} {
		if _, problems := Load(folder); !strings.Contains(fmt.Sprint(problems), want) {
			t.Errorf("got %.200v, want %q", problems, want)
		}
	}
}
