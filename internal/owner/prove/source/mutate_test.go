package source

import (
	"go/parser"
	"go/token"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestLine(t *testing.T) {
	// The line marked » is broken. An empty mutant is the line dropped.
	for _, c := range []struct {
		name, code string
		want       []string
	}{
		{"a.go", "»if a < b && ok { // x > y", []string{
			"if true && ok { // x > y", "if a < b && true { // x > y", "if a <= b && ok { // x > y", "if !(a < b && ok) { // x > y",
		}},
		{"a.py", "»x = a or f(b, k=1) or c if d else e", []string{
			"x = False or f(b, k=1) or c if d else e", "x = a or False or c if d else e", "x = a or f(b, k=1) or False if d else e",
		}},
		{"a.js", "»x = (a || b?.c) && d ? e : f", []string{
			"x = (false || b?.c) && d ? e : f", "x = (a || false) && d ? e : f", "x = true && d ? e : f", "x = (a || b?.c) && true ? e : f",
		}},
		{"a.go", "x := a ||\n»\tb[c:d]", []string{"false"}},
		{"a.js", "»x = a\n  && b", []string{"x = true"}},
		{"a.js", "»x = a && f(\n  b)", []string{"x = true && f("}},
		{"a.rs", "»let x = a::b()? || c;", []string{"let x = false || c;", "let x = a::b()? || false;"}},
		{"a.go", "»if err != nil {", []string{"if !(err != nil) {"}},
		{"a.go", "»if n > limit {\n\tn = limit", []string{"if !(n > limit) {"}},
		{"a.go", "func f() {\n»\tsave(\"a < 1\")\n}", []string{""}},
		{"a.go", "func f() {\n»\tlog.Printf(\"%d\", n+1)\n}", nil},
		{"a.go", "func f() {\n\tlog.Printf(\"%d\",\n»\t\tn+1)\n}", nil},
		{"a.go", "func f() (int, error) {\n»\treturn 0, err\n}", []string{"return 0, nil"}},
		{"a.go", "func f() T {\n»\treturn g()\n}", []string{"return *new(T)"}},
		{"a.go", "func f() (p.T, error) {\n»\treturn p.T{}, nil\n}", nil},
		{"a.go", "»x := make([]*T, 0, n*2)", nil},
		{"a.go", "»var p *T = <-c", nil},
		{"a.go", "s := `\n»a < 1\n`", nil},
		{"a.go", "func f() {\n\tfor i < n {\n»\t\ti++\n\t}\n}", nil},
		{"a.ts", "»const m: Map<string, T> = f((x) => `${x + 1}`)", nil},
		{"a.ts", "»const ok = a === b", []string{"const ok = a !== b"}},
		{"a.js", "»const r = /a+1>2/", nil},
		{"a.js", "/*\n» * a < 1\n */", nil},
		{"a.js", "function f() {\n»  console.log(n + 1)\n}", nil},
		{"a.js", "function f() {\n»  return g(x)\n}", []string{"return undefined"}},
		{"a.py", "def f():\n    \"\"\"Doc.\n»    a < 1\n    \"\"\"", nil},
		{"a.py", "»x = f\"{a + 1:>3}\" if b else 2", []string{"x = f\"{a + 1:>3}\" if b else 3"}},
		{"a.py", "def f(*args):\n»    g(*args, n=True)", []string{"g(*args, n=False)", ""}},
		{"a.py", "»é = \"\xff\" if a is None else b\r\n", []string{"é = \"\xff\" if a is not None else b"}},
		{"a.py", "\ufeffa = 0\n»x = a * b", []string{"x = a / b"}},
		{"a.rs", "»fn f<'a, T: A + B>(x: &'a T) -> Vec<u8> {", nil},
		{"a.rs", "»let f = move || g('<');", nil},
		{"a.rs", "»if a >= b {", []string{"if a > b {", "if !(a >= b) {"}},
		{"a.rs", "fn f() -> String {\n»    s.into()\n}", []string{"Default::default()"}},
		{"a.js", "»if (n > 1) {\n  console.log(n)\n}", nil},
		{"a.js", "»if (f(n) > 1) console.log(n)", nil},
		{"a.py", "»if a:\n    log.info(n)\n    b()", []string{"if not (a):"}},
		{"a.rs", "»let n = if a > b {\n    a - b", []string{"let n = if !(a > b) {"}},
		{"a.py", "»if not a:\n    return None", []string{"if False and (not a):"}},
		{"a.js", "»if (a) return\nb()", []string{"if (false && (a)) return"}},
		{"a.js", "»if (a) return b", []string{"if (!(a)) return b"}},
		{"a.c", "»if (a == b) x = 0;", []string{"if (!(a == b)) x = 0;"}},
		{"a.go", "»//go:embed a/b.md\nvar s string", nil},
		{"a.go", "»a := [2]int{b[3]}", nil},
		{"a.go", "»a := split(s, 2)", nil},
		{"a.go", "»var a = 0", nil},
		{"a.go", "»const limit = 100", []string{"const limit = 101"}},
		{"a.py", "»a = f(2.5 * n)", []string{"a = f(2.5 / n)", "a = f((2.5 + 1.0) * n)"}},
		{"a.js", "const a = {\n»  b: 5,\n}", []string{"b: 6,"}},
		{"a.go", "func f() (int, error) {\n»\treturn 0, nil\n}", []string{"return 1, nil"}},
		{"a.go", "func f() (string, bool) {\n»\treturn s, false\n}", nil},
		{"a.go", "func f() {\n»\tc.logf(\"a\")\n}", nil},
		{"a.js", "function f() {\n»  return void undefined\n}", nil},
		{"a.py", "»a = abs(n) if s.strip() else b.sorted(c)", []string{"a = (n) if s.strip() else b.sorted(c)", "a = abs(n) if s else b.sorted(c)"}},
		{"a.go", "func f() {\n»\ta := strings.TrimSpace(s)\n}", []string{"a := (s)"}},
		{"a.py", "»if a:\n    raise E(\n        'no')", []string{"if False and (a):"}},
		{"a.js", "function f() {\n»  return {\n    a,\n  }\n}", []string{"return undefined"}},
		{"a.js", "»for (i = a; i < n; i++) {\n}", nil},
		{"a.js", "»ok = a.length > 0", nil},
		{"a.js", "»ok = a.length > 1", []string{"ok = a.length >= 1"}},
		{"a.js", "»throw new Error('at', a - b)", nil},
		{"a.go", "»a := b >> 8", nil},
		{"a.rs", "»assert!(a < b);", nil},
		{"a.sh", "»find a -name b /c", nil},
		{"a.js", "»const n = a || o.b", []string{"const n = false || o.b", "const n = a || false"}},
		{"a.js", "»const n = a ?? o.b(c);", []string{"const n = o.b(c);", "const n = a;"}},
		{"a.py", "»    'a', 'b'", []string{"'b'", "'a'"}},
		{"a.js", "»const ok = [a, b].includes(c)", []string{"const ok = [b].includes(c)", "const ok = [a].includes(c)"}},
		{"a.py", "»x = t in ('', 'a,b', c)", []string{"x = t in ('a,b', c)", "x = t in ('', c)", "x = t in ('', 'a,b')"}},
		{"a.py", "»x = t in ('a', 'b')", []string{"x = t in ('b',)", "x = t in ('a',)"}},
		{"a.py", "»except (A, B) as e:", []string{"except (B,) as e:", "except (A,) as e:"}},
		{"a.py", "»x = f('a', 'b')", nil},
		{"a.go", "»case \"a\", b:", []string{"case b:", "case \"a\":"}},
		{"a.go", "»var a = []string{\"a\", \"b\"}", []string{"var a = []string{\"b\"}", "var a = []string{\"a\"}"}},
		{"a.rs", "»A::B | C => f(),", []string{"C => f(),", "A::B => f(),"}},
		{"a.sh", "»[ \"$1\" = a -o \"$1\" = \"[]\" ]", []string{"[ \"$1\" = \"[]\" ]", "[ \"$1\" = a ]"}},
		{"a.yaml", "»retries: 3", nil},
	} {
		above, _, _ := strings.Cut(c.code, "»")
		f := Read(c.name, strings.Replace(c.code, "»", "", 1))
		var got []string
		if l := f.Lines[strings.Count(above, "\n")]; l.Role == Logic && l.Code != "" {
			for _, m := range f.Mutants(l) {
				got = append(got, strings.TrimSpace(m.Shown))
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s %q:\n got %q\nwant %q", c.name, c.code, got, c.want)
		}
	}
}

// Go's own parser judges every mutant of a real file.
func TestMutantsParse(t *testing.T) {
	data, err := os.ReadFile("mutate_operators.go")
	if err != nil {
		t.Fatal(err)
	}
	f, start, count := Read("a.go", string(data)), 0, 0
	for _, l := range f.Lines {
		mutants := f.Mutants(l)
		if !l.Blank() {
			mutants = append(mutants, f.Fallback(l)...)
		}
		for _, m := range mutants {
			count++
			broken := string(data[:start]) + m.Text + string(data[start+len(l.Text):])
			if _, err := parser.ParseFile(token.NewFileSet(), "", broken, 0); err != nil || m.Text == l.Text {
				t.Errorf("%q: %v", m.Text, err)
			}
		}
		start += len(l.Text)
	}
	if count == 0 {
		t.Error("no mutants")
	}
}
