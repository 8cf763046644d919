package shell

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for line, want := range map[string][]string{
		`grep -E 'a|b$' "x (y)"`:   {"grep", "-E", "a|b$", "x (y)"},
		` a\ b "\$\"\n" ''  2>&1 `: {"a b", `$"\n`, ""},
		`go test ./... -run=A\*`:   {"go", "test", "./...", "-run=A*"},
	} {
		got, err := Parse(line)
		if err != nil || !slices.Equal(got.Args, want) || got.Merged != strings.Contains(line, "2>&1") {
			t.Errorf("%s: got %+v, %v", line, got, err)
		}
	}
	for _, line := range []string{
		"", "a;", "a &", "a\n", "a | b", "! a", "time a", "A=1 a", "A=1", "export A", "a #", "a b#", "a ~", "a *", "a ?", "a [b]", "a {b,c}", "a $", `a \`,
		"a $B", `a "$B"`, "a $'b'", `a $"b"`, "a `b`", "a $((1))", "a @(b)", "a <b", "a >&2", "2>&1 a", "a 2>&1 b", "a 2>&1 2>&1", "a 2>&1;", "2>&1", "a \xff",
		"a " + strings.Repeat("b", MaxLine), "a '" + strings.Repeat("(", MaxBrackets+1) + "'",
	} {
		if got, err := Parse(line); err == nil {
			t.Errorf("%.40q was accepted as %q", line, got.Args)
		}
	}
}

func TestBuiltinKnowsAllOfBashs(t *testing.T) {
	names, err := exec.Command("bash", "-c", "compgen -b; compgen -k").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range strings.Fields(string(names)) {
		if !Builtin(name) {
			t.Errorf("%s is missing", name)
		}
	}
	if Builtin("make") {
		t.Error("make is no builtin")
	}
}

func TestShort(t *testing.T) {
	for path, want := range map[string]string{"/h o/bin/w": "~/bin/w", "/h o/it's": `~/'it'\''s'`, "/h other/w": "'/h other/w'", "/opt/w": "/opt/w"} {
		if got := Short(path, "/h o"); got != want {
			t.Errorf("%s: got %s", path, got)
		}
	}
}
