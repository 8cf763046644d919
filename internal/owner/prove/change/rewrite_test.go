package change

import (
	"strings"
	"testing"

	"token-optimizer/internal/owner/git/gittest"
)

// edits returns those of the hunks that get a trial.
func edits(t *testing.T, file, diff string) (all []Edit) {
	for _, group := range read(t, gittest.Files{file: diff}).Groups(t.Context()) {
		all = append(all, EditOf(group))
	}
	return all
}

func TestWhatLooksLikeARefactoring(t *testing.T) {
	const helper = " g()\n+def h(x):\n"
	for name, c := range map[string]struct {
		file, diff string
		want       bool
	}{
		"a step added":                {"a.py", "-a = n\n+a = abs(n)\n", false},
		"a step removed":              {"a.py", "-a = n.strip()\n+a = n\n", false},
		"another operator":            {"a.py", "-a = n > m\n+a = n >= m\n", false},
		"other names, in place":       {"a.py", "-a = floor(n)\n+a = ceil(m)\n", false},
		"another order":               {"a.py", "-a = n - m\n+a = m - n\n", false},
		"other brackets":              {"a.py", "-a = b + c * d\n+a = (b + c) * d\n", false},
		"a new case":                  {"a.py", "-a = int(n / m)\n+a = n // m if m else 0\n", false},
		"a new case in a helper":      {"a.py", "-a = int(n / m)\n+a = h(m)\n" + helper + "+    return x and 1\n", false},
		"a helper that adds":          {"a.py", "-a = n\n+a = h(n)\n" + helper + "+    return x.strip()\n", false},
		"a constant that moved":       {"a.js", "+const N = 6\n g()\n-f(5)\n+f(N)\n", false},
		"one name, twice":             {"a.py", strings.Repeat("-f(a.old)\n+f(a.new)\n g()\n", 2), false},
		"one operator, thrice":        {"a.py", strings.Repeat("-f(a < b)\n+f(a <= b)\n g()\n", 3), false},
		"an else that matters":        {"a.py", " if a:\n     b()\n-if c:\n+elif c:\n     d()\n", false},
		"a condition nested":          {"a.py", "-if a and b:\n-    c()\n+if a:\n+    if b:\n+        c()\n", true},
		"a statement put in a branch": {"a.py", " if a:\n     b()\n-c()\n+    c()\n", false},
		"a string for a setting":      {"a.go", "-f(\"GET\")\n+f(req.Method)\n", false},
		"a result thrown away":        {"a.go", "-f()\n+_, _ = f()\n", true},
		"said in another way":         {"a.py", "-a = type(n) is T\n+a = isinstance(n, T)\n", true},
		"an operand cut":              {"a.js", "-a = n > 0 && f(m)\n+a = f(m)\n", false},
		"a guard cut":                 {"a.js", " a()\n-if (n > 9) return 9\n b()\n", false},
		"a call cut":                  {"a.js", "-a = f(trim(m, '.'))\n+a = f(m)\n", true},
		"statements swapped":          {"a.go", " func f() {\n+\tn := a()\n \tb()\n \tc()\n-\tn := a()\n \td(n)\n }\n", false},
		"braces added":                {"a.js", "-if (a) b()\n-c()\n+if (a) {\n+  b()\n+  c()\n+}\n", false},
		"an error wrapped":            {"a.go", "-return fmt.Errorf(\"a: %v\", e)\n+return fmt.Errorf(\"a: %w\", e)\n", false},
		"a helper extracted":          {"a.py", "-a = n.strip()\n+a = h(n)\n" + helper + "+    return x.strip()\n", true},
		"a constant extracted":        {"a.js", "+const N = 5\n g()\n-f(5)\n+f(N)\n", true},
		"a variable extracted":        {"a.go", " func f() {\n-\tg(a + b)\n+\tsum := a + b\n+\tg(sum)\n }\n", true},
		"var to let":                  {"a.js", " {\n-  var a = 1\n+  let a = 1\n }\n", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if got := edits(t, c.file, c.diff)[0].Refactors; got != c.want {
				t.Errorf("got %v", got)
			}
		})
	}
}

func TestOnlyAnErrorsWordsAreRewording(t *testing.T) {
	for diff, want := range map[string]bool{
		" raise E(\n-    'no such file')\n+    'file not found')\n": true,
		"-raise E('no such file')\n+raise F('file not found')\n":    false,
		"-raise E('gone')\n+raise E('missing')\n":                   false,
		"-run('select a from b')\n+run('select c from b')\n":        false,
	} {
		if got := edits(t, "a.py", diff)[0].Refactors; got != want {
			t.Errorf("%s: got %v", diff, got)
		}
	}
}

func TestResembles(t *testing.T) {
	for diff, want := range map[string]bool{
		"-a = n.fix(2)\n+a = money(n)\n g()\n-b = m.fix(2)\n+b = money(m)\n": true,
		"-a = n.fix(2)\n+a = money(n)\n g()\n-b = m.fix(2)\n+b = other(k)\n": false,
		"-f(a, b, c)\n+f(c)\n g()\n-def f(a, b, c):\n+def f(c):\n     h()\n": false,
		"-a = n.fix(2)\n+a = money(n)\n g()\n+b = money(m)\n":                false,
	} {
		if both := edits(t, "a.py", diff); both[0].Resembles(both[1]) != want {
			t.Errorf("%s: got %v", diff, !want)
		}
	}
}
