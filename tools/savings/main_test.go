package main

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

// scratchCorpus holds one case that is too small to fold, and one of a failed run of tests.
func scratchCorpus(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"small/case.json": {Data: []byte(`{"format": 1, "command": "echo hello world", "family": "text", "must_keep": ["hello"]}`)},
		"small/stdout":    {Data: []byte("hello world")},
		"small/stderr":    {},
		"noisy/case.json": {Data: []byte(`{"format": 1, "command": "go test", "exit": 1, "family": "test", "must_keep": ["TestSort"]}`)},
		"noisy/stdout":    {Data: []byte(strings.Repeat("--- PASS: TestAdd (0.00s)\n", 200) + "--- FAIL: TestSort (0.00s)\n")},
		"noisy/stderr":    {},
	})
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestTableCountsTokensAndFactsInEachMode(t *testing.T) {
	var out strings.Builder
	if err := run(&out, scratchCorpus(t)); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"| small | 2 | 1/1 | 0.0% | 1/1 | 0 | 0.0% | 1/1 | 0 |\n",
		"| 1/1 | 0.0% | 1/1 | 0 | 9", // a failure is folded only on request
		"| 2/2 | 0.0% | 2/2 | 0 | 9",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}
