package compiled

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Each case is a file in which «this|that» stands for two versions.
func TestForm(t *testing.T) {
	const pkg = "package p\n\n"
	for name, c := range map[string]struct {
		file, text string
		same       bool
	}{
		"a type":                 {"a.ts", "class A { «private|public» f: («|why?: unknown») => void }", true},
		"a decorated type":       {"a.ts", "class A {\n  @Input()\n  f: «string|number»\n}", false},
		"a parameter's name":     {"a.js", "function f(«$http|$cached») { «$http|$cached».get() }", false},
		"a function's name":      {"a.js", "function f() { function «g|h»() {}; return «g|h» }", false},
		"an early return":        {"a.js", "function f(a) { «if (a) return 1\n return 2|return a ? 1 : 2» }", true},
		"a boundary in JS":       {"a.js", "const f = a => a «>|>=» 1", false},
		"a loop's closures":      {"a.js", "function f(g) { for («var|let» i = 0; i < 2; i++) g(() => i) }", false},
		"a write to a const":     {"a.js", "function f(g) { «const|let» a = g(); a++; return a }", false},
		"the environment":        {"a.js", "if (process.env.NODE_ENV === 'test') f(«1|2»)", false},
		"strict mode":            {"a.js", "«|'use strict'\n»function f() { return this }", false},
		"a call marked pure":     {"a.js", "function f(g) { «|/* @__PURE__ */ g()» }", false},
		"brackets":               {"a.py", "x = «(a and\n     b,)|a and b,»", true},
		"a tuple's comma":        {"a.py", "x = (a«|,»)", false},
		"an else after a return": {"a.py", "def f(a):\n    if a in {'x', 'y', 'z'}:\n        return 1\n    «el|»if a:\n        g()", true},
		"an else after a call":   {"a.py", "def f(a):\n    if a:\n        g()\n    «el|»if a:\n        g()", false},
		"a wider try":            {"a.py", "«g()\n|»try:\n    «|g()\n    »h()\nexcept E:\n    pass", false},
		"a number's type":        {"a.py", "def f():\n    return «1|1.0»", false},
		"an annotation":          {"a.py", "class A:\n    x: «int|str»", false},
		"a named constant":       {"a.go", pkg + "const two = 2\n\nfunc F(n int) bool { return n > «2|\n\ntwo» }", true},
		"an else in Go":          {"a.go", pkg + "func F(n int) int {\nif n > 2 {\nreturn 1\n}« else {|»\nreturn n\n«}|»\n}", true},
		"another callee":         {"a.go", pkg + "import \"os\"\n\nfunc F() { os.«Getpid|Getppid»() }", false},
		"a header":               {"a.go", "//go:build «unix|!plan9»\n\n" + pkg + "func F() {}", false},
		"C":                      {"a.go", pkg + "// int f() { return «2|3»; }\nimport \"C\"\n\nfunc F() { C.f() }", false},
		"a boundary in Go":       {"a.go", pkg + "func F(n int) bool { return n «>|>=» 2 }", false},
		"a string":               {"a.go", pkg + `func F() string { return "` + strings.Repeat("a", 200) + `«a|b»" }`, false},
		"an unused constant":     {"a.go", pkg + "const N = «1|2»\n\nfunc F() {}", false},
		"a generic function":     {"a.go", pkg + "func F() {}\n\nfunc G[T any]() int { return «1|2» }", false},
		"a generic method":       {"a.go", pkg + "func F() {}\n\ntype S[T any] int\n\nfunc (*S[T]) G() int { return «1|2» }", false},
		"a file with a tag":      {"a.go", "//go:build other\n\n" + pkg + "func F() int { return «1|2» }", false},
		"an import's effect":     {"a.go", pkg + "«|import _ \"image/png\"»\n\nfunc F() {}", false},
		"code that is no code":   {"a.js", "«)|))»", false},
		"another language":       {"a.rs", "fn f() {«| »}", false},
	} {
		t.Run(name, func(t *testing.T) {
			tool := map[string]string{"a.go": "go", "a.py": "python3"}[c.file]
			if _, err := exec.LookPath(tool); tool != "" && (err != nil || testing.Short()) {
				t.Skipf("runs %s", tool)
			}
			t.Parallel()
			if same := isSame(t, c.file, c.text, "go test ./..."); same != c.same {
				t.Errorf("same is %v", same)
			}
		})
	}
}

func TestGoIsCompiledWithTheTagsOfTheTests(t *testing.T) {
	if testing.Short() {
		t.Skip("runs go")
	}
	const text = "package p\n\nfunc F() int {\nif pro {\nreturn «1|2»\n}\nreturn 0\n}"
	for command, want := range map[string]bool{
		"go test -short .": true, "go test -tags pro .": false, "go test . --tags='a pro'": false, "make test": false,
	} {
		if same := isSame(t, "a.go", text, command); same != want {
			t.Errorf("%s: same is %v", command, same)
		}
	}
}

func isSame(t *testing.T, name, text, command string) bool {
	dir := t.TempDir()
	var forms []string
	for _, side := range []string{"$1", "$2"} {
		for file, data := range map[string]string{
			"go.mod":  "module p\n\ngo 1.22\n",
			"free.go": "//go:build !pro\n\npackage p\n\nconst pro = false\n",
			"pro.go":  "//go:build pro\n\npackage p\n\nconst pro = true\n",
			name:      choice.ReplaceAllString(text, side) + "\n",
		} {
			if err := os.WriteFile(filepath.Join(dir, file), []byte(data), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		forms = append(forms, Form(t.Context(), filepath.Join(dir, name), command, os.Environ()))
	}
	return forms[0] != "" && forms[0] == forms[1]
}

var choice = regexp.MustCompile(`«([^|]*)\|([^»]*)»`)
