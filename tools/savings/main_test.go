package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// scratchCorpus holds one case that is too small to fold, one of passing tests, and a page.
func scratchCorpus(t *testing.T, page string) (dir, pagePath string) {
	t.Helper()
	dir = t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"page.md":         {Data: []byte(page)},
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
	return dir, filepath.Join(dir, "page.md")
}

func TestTableCountsTokensAndFactsInEachMode(t *testing.T) {
	dir, _ := scratchCorpus(t, "")
	var out strings.Builder
	if err := run(&out, dir, true, ""); err != nil {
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

func TestWriteReplacesOnlyTheGeneratedParts(t *testing.T) {
	dir, page := scratchCorpus(t, "Top\n<!-- savings: families -->\nstale\n<!-- end -->\nMiddle\n<!-- savings: noisy -->\n<!-- end -->\n")
	if err := run(io.Discard, dir, false, page); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(page)
	for want, present := range map[string]bool{"Top\n": true, "\nMiddle\n": true, "| all |": true, "--- FAIL: TestSort": true, "stale": false} {
		if strings.Contains(string(got), want) != present {
			t.Errorf("want %q present: %v, in\n%s", want, present, got)
		}
	}
}

func TestWriteLeavesAPageThatNamesNoCase(t *testing.T) {
	const before = "<!-- savings: gone -->\nold\n<!-- end -->\n"
	dir, page := scratchCorpus(t, before)
	if err := run(io.Discard, dir, false, page); err == nil || !strings.Contains(err.Error(), `"gone"`) {
		t.Errorf("got %v, want an error that names the part", err)
	}
	if got, _ := os.ReadFile(page); string(got) != before {
		t.Errorf("the page became %q", got)
	}
}
