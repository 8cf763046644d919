package jsonpack

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/fold/text"
)

func pack(lines []text.Line) []text.Line { return slices.Collect(Pack(slices.Values(lines))) }

func TestPack(t *testing.T) {
	for name, c := range map[string]struct{ input, want string }{
		"indentation goes":   {"{\n  \"a\": \"x,  y\",\n  \"b\": [\n    1,\n    null\n  ]\n}\n", "{\"a\": \"x,  y\",\"b\": [1,null]}\n"},
		"values stay apart":  {"[\n]\n1\n2\n", "[]\n1\n2\n"},
		"other lines stay":   {"[\n  warning: slow\n]\n", "[\n  warning: slow\n]\n"},
		"a record tightened": {`{"a": "x\", y", "b": [1, 2]}` + "\n", `{"a": "x\", y","b": [1,2]}` + "\n"},
	} {
		t.Run(name, func(t *testing.T) { foldtest.Want(t, pack, c.input, c.want) })
	}
}

func TestRecordsHaveALineEach(t *testing.T) {
	record := `{"name": "a pen with a rather long name","size": %d},`
	spread := strings.NewReplacer("{", "{\n", `",`, "\",\n", "}", "\n}").Replace(record)
	foldtest.Want(t, pack, foldtest.Repeat(3, spread), foldtest.Repeat(3, record))
}

func FuzzPack(f *testing.F) {
	foldtest.Fuzz(f, pack, "{\n\"a\": [\n1,\n{}\n]\n}\n{\"a\": 1, \"b\": 2}\n")
}

// FuzzPackKeepsTheValue is judged by encoding/json.
func FuzzPackKeepsTheValue(f *testing.F) {
	f.Add([]byte(`{"a":[1,-2e3,{"b":"x\", y"},[],true],"c":{"d":null}}`))
	f.Fuzz(func(t *testing.T, document []byte) {
		var want, indented bytes.Buffer
		if !utf8.Valid(document) || json.Compact(&want, document) != nil || json.Indent(&indented, want.Bytes(), "", "  ") != nil {
			t.Skip()
		}
		for _, form := range []string{indented.String(), string(document)} {
			var got bytes.Buffer
			lines := slices.Collect(text.NewScanner(form, false).Verbatim().All())
			if err := json.Compact(&got, []byte(text.Join(pack(lines)))); err != nil || got.String() != want.String() {
				t.Fatalf("got %s (%v), want %s", &got, err, &want)
			}
		}
	})
}
