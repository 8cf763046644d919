package diff

import (
	"testing"
	"unicode/utf8"

	"token-optimizer/internal/fold/fit"
	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/fold/text"
)

var plain = "--- a.txt\t2026-03-01\n+++ b.txt\t2026-03-02\n@@ -1,2 +1 @@\n--- a removed line\n" + foldtest.Repeat(60, "+added line %d") +
	"--- c.txt\n+++ d.txt\n@@ -1 +1 @@\n-x\r\n+y\r\n"

var git = "commit 1111111\nAuthor: Ada\n\n    Mend\n\ndiff --git a/old name.go b/new name.go\nrename from old name.go\nrename to new name.go\n" +
	"diff --git a/x.lock b/x.lock\n@@ -1 +1 @@\n name = \"ink\"\n-version = 1\n+version = 2\n"

func index(patch string) []text.Line {
	return Parse(text.NewScanner(patch, false).Verbatim(), nil).Index(fit.Budget{Width: 2000, Tokens: 2000}, 500)
}

func TestIndexOfAPlainDiff(t *testing.T) {
	const want = "[… 64 lines (1-64): b.txt +60 -1]\ndiff d.txt +1 -1\n@@ -1 +1 @@\n-x\r\n+y\r\n"
	if got := text.Join(index(plain)); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestIndexKeepsCommitsAndRenames(t *testing.T) {
	foldtest.Holds(t, text.Join(index(git)), "commit 1111111\nAuthor: Ada\n\n    Mend\n", "new name.go +0 -0, rename from old name.go", "x.lock +1 -1")
}

func TestAHunkTooLongToShowKeepsItsStart(t *testing.T) {
	patch := "--- a.txt\n+++ b.txt\n@@ -0,0 +1,900 @@\n" + foldtest.Repeat(900, "+added line %d")
	got := Parse(text.NewScanner(patch, false), nil).Index(fit.Budget{Width: 2000, Tokens: 2000}, 1000)
	foldtest.Balanced(t, got, 903)
	foldtest.Holds(t, text.Join(got), "diff b.txt +900 -0\n@@ -0,0 +1,900 @@\n+added line 1\n", "+added line 60\n[… 840 lines (64-903)]\n")
}

func TestPinHunks(t *testing.T) {
	for i, line := range PinHunks(foldtest.Lines(" before\n@@ -1 +1 @@\n x\n-y\nafter\n z\n")) {
		if want := i >= 1 && i <= 3; (line.Role == text.Pinned) != want {
			t.Errorf("%q: pinned is not %v", line.Text, want)
		}
	}
}

func FuzzPatch(f *testing.F) {
	f.Add(plain)
	f.Add(git)
	f.Fuzz(func(t *testing.T, patch string) {
		if !utf8.ValidString(patch) {
			t.Skip()
		}
		total := len(foldtest.Lines(patch))
		foldtest.Balanced(t, index(patch), total)
		if lines, ok := Parse(text.NewScanner(patch, false), nil).WithoutGenerated(fit.Budget{Width: 500, Tokens: 500}); ok {
			foldtest.Balanced(t, lines, total)
		}
	})
}
