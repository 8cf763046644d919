package jsonc

import (
	"strings"
	"testing"
)

func TestParseAcceptsFilesAsPeopleKeepThem(t *testing.T) {
	for _, text := range []string{
		`{"a":"x"}`,
		BOM + "{\r\n\t\"a\": \"x\",\r\n}\r\n",
		"// it's \"[\n{/* { */\"a\":\"x\"} // no newline",
	} {
		object, err := Parse([]byte(text))
		if err != nil || object.Get("a").Str != "x" {
			t.Errorf("%q: got %s, %v", text, object.Raw, err)
		}
	}
	for _, text := range []string{"", " \n", BOM, "// later\n/* */"} {
		if object, err := Parse([]byte(text)); err != nil || object.Exists() {
			t.Errorf("%q: got %s, %v", text, object.Raw, err)
		}
	}
}

func TestParseNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"a\":":                     "breaks off at line 2",
		`/* {"a":1}`:                    "not valid JSON",
		"[]":                            "not a JSON object",
		"\xff\xfe{\x00}\x00":            "UTF-16",
		strings.Repeat("[", 1<<19):      "nested deeper",
		"[" + strings.Repeat("1,", 1e5): "more than",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", text, err, want)
		}
	}
}
