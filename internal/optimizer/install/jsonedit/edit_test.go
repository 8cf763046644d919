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
			doc := mustParse(t, c.before)
			if err := doc.Append("k", "[2]"); err != nil || doc.String() != c.after {
				t.Fatalf("appended: %q, %v; want %q", doc, err, c.after)
			}
			if removeK(t, doc); doc.String() != c.before {
				t.Fatalf("removed: %q; want %q", doc, c.before)
			}
		})
	}
}

func TestRemoveKeepsNeighboursAndComments(t *testing.T) {
	for before, after := range map[string]string{
		`{"k": 1, "b": 2}`:                       `{ "b": 2}`,
		"{\n \"k\": 1,\n \"b\": 2\n}":            "{\n \"b\": 2\n}",
		"{\n \"a\": 1, // mine\n \"k\": 2}":      "{\n \"a\": 1 // mine\n }",
		"{\n \"k\": 1 /* c */ , \"b\": 2\n}":     "{\n /* c */  \"b\": 2\n}",
		"{\n \"k\": [ // why\n  1 /* how */]\n}": "{\n // why\n /* how */\n}",
		"{\"k\": [ // why\n 1], \"b\": 2}":       "{// why\n \"b\": 2}",
	} {
		doc := mustParse(t, before)
		if removeK(t, doc); doc.String() != after {
			t.Errorf("%q gave %q; want %q", before, doc, after)
		}
	}
}

func removeK(t *testing.T, doc *Node) {
	t.Helper()
	member, err := doc.Member("k")
	if err != nil {
		t.Fatal(err)
	}
	member.Remove()
}

func TestAnEditThatBreaksTheTextIsNotMade(t *testing.T) {
	const text = `{"a": 1}`
	doc := mustParse(t, text)
	if doc.Items[0].Replace("[") == nil || doc.Append("b", "[") == nil || doc.String() != text {
		t.Errorf("an edit was taken, and gave %q", doc)
	}
}

func TestCutOffTextIsReportedAtItsLastLine(t *testing.T) {
	for _, text := range []string{"{\n \"a\": 1", "{\n \"a\": 1,\n", "// mine\n/* cut"} {
		if _, err := Parse(text + Starter(text)); err == nil || !strings.HasSuffix(err.Error(), "line 2") {
			t.Errorf("%q: %v", text, err)
		}
	}
}
