package mutate

import (
	"fmt"
	"strings"
	"testing"

	"token-optimizer/internal/owner/prove/source"
)

func TestTripwiresStandBeforeEachBranch(t *testing.T) {
	// The lines marked » are the hunk.
	for _, c := range []struct{ name, code, want string }{
		{"a.py", "def f():\n»    a()\n»    if b:\n»        c()\n»        d()\n»    else:\n»        e()", "[2 4 7]"},
		{"a.py", "def f():\n    a(\n»        b,\n»        c)", "[2]"},
		{"a.go", "func f() {\n\ta := b +\n»\t\tc\n}", "[2]"},
		{"a.js", "function f() {\n»  a()\n»  if (b) return\n}", "[2 3]"},
		{"a.rs", "fn f() {\n    a()\n»        .b();\n}", "[2]"},
		{"a.py", "»a = 1", "[]"},
		{"a.c", "int f() {\n»  a();\n}", "[]"},
	} {
		f := source.Read(c.name, strings.ReplaceAll(c.code, "»", ""))
		var lines []*source.Line
		for i, text := range strings.Split(c.code, "\n") {
			if strings.HasPrefix(text, "»") {
				lines = append(lines, f.Lines[i])
			}
		}
		var got []int
		for _, wire := range Tripwires(f, lines) {
			got = append(got, wire.Line.Number)
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%q: got %v, want %s", c.code, got, c.want)
		}
	}
}
