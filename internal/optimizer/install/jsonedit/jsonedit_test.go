package jsonedit

import (
	"strings"
	"testing"

	"token-optimizer/internal/files/jsonc"
)

func mustParse(t *testing.T, text string) *Node {
	t.Helper()
	doc, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestAppendTakesTheFilesStyleAndRemoveUndoesIt(t *testing.T) {
	for name, c := range map[string]struct{ before, after string }{
		"one line":       {`{"a": 1}`, `{"a": 1, "k": [2]}`},
		"padded":         {`{ "a": 1, }`, `{ "a": 1, "k": [2], }`},
		"four spaces":    {"{\n    \"a\": 1\n}", "{\n    \"a\": 1,\n    \"k\": [\n        2\n    ]\n}"},
		"tabs and CRLF":  {"{\r\n\t\"a\": 1\r\n}\r\n", "{\r\n\t\"a\": 1,\r\n\t\"k\": [\r\n\t\t2\r\n\t]\r\n}\r\n"},
		"trailing comma": {"{\n \"a\": 1,\n}", "{\n \"a\": 1,\n \"k\": [\n  2\n ],\n}"},
		"line comment":   {"{\n \"a\": 1 // why,\n}", "{\n \"a\": 1, // why,\n \"k\": [\n  2\n ]\n}"},
		"only a comment": {`{/* none */}`, `{/* none */"k": [2]}`},
		"mark and tail":  {jsonc.BOM + `{"a": 1} // end`, jsonc.BOM + `{"a": 1, "k": [2]} // end`},
	} {
		t.Run(name, func(t *testing.T) {
			if got := mustParse(t, c.before).Append("k", "[2]"); got != c.after {
				t.Fatalf("appended: %q; want %q", got, c.after)
			}
			if got := removeK(t, c.after); got != c.before {
				t.Fatalf("removed: %q; want %q", got, c.before)
			}
		})
	}
}

func TestRemoveKeepsNeighboursAndComments(t *testing.T) {
	for before, after := range map[string]string{
		`{"k": 1, "b": 2}`:                       `{ "b": 2}`,
		"{\n \"k\": 1,\n \"b\": 2\n}":            "{\n \"b\": 2\n}",
		"{\n \"a\": 1, // mine\n \"k\": 2}":      "{\n \"a\": 1 // mine\n }",
		"{\n \"k\": 1 /* c */ , \"b\": 2\n}":     "{\n /* c */\n \"b\": 2\n}",
		`{"k": "// no comment", "b": 2}`:         `{ "b": 2}`,
		"{\n \"k\": [ // why\n  1 /* how */]\n}": "{\n // why\n /* how */\n}",
		"{\"k\": [ // why\n 1], \"b\": 2}":       "{// why\n\"b\": 2}",
	} {
		if got := removeK(t, before); got != after {
			t.Errorf("%q gave %q; want %q", before, got, after)
		}
	}
}

func removeK(t *testing.T, text string) string {
	t.Helper()
	member, err := mustParse(t, text).Member("k")
	if err != nil {
		t.Fatal(err)
	}
	return member.Remove()
}

func TestCutOffTextIsReportedAtItsLastLine(t *testing.T) {
	for _, text := range []string{"{\n \"a\": 1", "{\n \"a\": 1,\n", "// mine\n/* cut"} {
		if _, err := Parse(text + Starter(text)); err == nil || !strings.HasSuffix(err.Error(), "line 2") {
			t.Errorf("%q: %v", text, err)
		}
	}
}
