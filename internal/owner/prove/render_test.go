package prove

import (
	"strings"
	"testing"

	"token-optimizer/internal/owner/git/gittest"
)

func TestPageKeepsSourceAsText(t *testing.T) {
	const markup = `</pre><script src="//example.com/x"></script>`
	repo := gittest.New(t, gittest.Files{"<i>.js": "a()\nkept()\n", "other.js": "x = 1\n"})
	repo.Write(gittest.Files{"<i>.js": "b('" + markup + "')\nkept()\nc()\n"})
	report, err := Run(t.Context(), Options{
		Dir: repo.Dir, Jobs: 1, Command: `grep -q 'c()' ./*.js || { echo '--- FAIL: <u>'; exit 1; }`,
		Mutants: []Mutant{{File: "other.js", Old: "1", New: "<em>"}},
	})
	if err != nil {
		t.Fatal(err)
	}
	var page strings.Builder
	if err := WriteHTML(&page, report); err != nil {
		t.Fatal(err)
	}
	for _, tag := range []string{"<script", "<i>", "<u>", "<em>", "<link", "url("} {
		if strings.Contains(page.String(), tag) {
			t.Errorf("the page holds %s", tag)
		}
	}
	for _, want := range []string{"&lt;script", "&lt;u&gt;", "&lt;em&gt;", `"row added survived"`, `"row added caught"`} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("the page lacks %s", want)
		}
	}
}

func TestTextCutsLongDiffsAndControlCodes(t *testing.T) {
	diff := "-\x1b[2J" + strings.Repeat("x", 5000) + "\n" + strings.Repeat("-y\n", 99) + "+old\n"
	got := Report{Verdict: Gaps, Trials: []Trial{{Kind: KindHunk, File: "a.js", Line: 1, Outcome: Survived, Diff: diff}}}.Text()
	if len(got) > 1000 || strings.Contains(got, "\x1b") || !strings.Contains(got, "and 94 more\n    +old") {
		t.Errorf("got %s", got)
	}
}

func TestAdviceNamesWhatLeftItOpen(t *testing.T) {
	for outcome, want := range map[Outcome]string{
		Skipped: "--budget", Flaky: "did not repeat", Timeout: "hung", NoBuild: "--mutants",
	} {
		r := Report{Verdict: Inconclusive, Trials: []Trial{{Kind: KindHunk, Outcome: outcome, Undecided: true}}}
		if got := advice(r); !strings.Contains(got, want) {
			t.Errorf("%s: got %q", outcome, got)
		}
	}
}

func TestTextShowsEachRewriteOnceAfterTheGaps(t *testing.T) {
	survivor := func(line int, rewrite bool, like string) Trial {
		return Trial{
			Kind: KindHunk, File: "a.js", Line: line, Outcome: Survived, Diff: "-new\n", Rewrite: rewrite, Like: like,
		}
	}
	got := Report{Verdict: Gaps, Trials: []Trial{
		survivor(1, true, ""), survivor(2, true, "a.js:1"), survivor(3, false, ""), survivor(3, false, ""),
	}}.Text()
	want := "=REASON.\n\na.js:3  hunk taken out\n    -new\n\n" + aboutRewrites +
		"\n\na.js:1  hunk taken out\n    -new\n    the same at a.js:2\n\nhunk "
	if !strings.Contains(got, want) {
		t.Errorf("got %s", got)
	}
}

func TestTextSaysWhatWasNotTried(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"a.js": "a()\nkept()\n"})
	repo.Write(gittest.Files{"a.js": "b()\nkept()\nlog.info(c())\n", "a.test.js": ""})
	command := `test -f a.test.js || echo '# tests 0'; grep -q '^b()' a.js`
	report, err := Run(t.Context(), Options{Dir: repo.Dir, Jobs: 1, Command: command})
	if err != nil {
		t.Fatal(err)
	}
	const want = "base_tests  the base has no tests\ntried       3 of 3 trials ran; the tests noticed 1 of 1 changed line\n" +
		"no trial    a.js:3 (imports, types, logging or a newer spelling)\n" +
		"test files  a.test.js\n"
	if got := report.Text(); !strings.Contains(got, want) {
		t.Errorf("got %s", got)
	}
}
