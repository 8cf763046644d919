package listing

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"token-optimizer/internal/fold/fit"
	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/fold/text"
)

func TestAnOrderedListKeepsItsOrder(t *testing.T) {
	foldtest.Want(t, RegroupInOrder, "shelf/9\nshelf/8\ndesk/7\nshelf/6\nshelf/5\n", "shelf/: 9 8\ndesk/7\nshelf/: 6 5\n")
}

func TestEachRowOfALongSectionHasItsHeading(t *testing.T) {
	for _, line := range Regroup(foldtest.Lines("src:\n" + foldtest.Repeat(250, "f%d"))) {
		if !strings.HasPrefix(line.Text, "src: f") {
			t.Errorf("got %.40q", line.Text)
		}
	}
}

func TestRegroup(t *testing.T) {
	for name, c := range map[string]struct{ input, want string }{
		"by folder":                {"src/a.go\nlib/b.go\nsrc/c.go\nsrc/d/\nREADME\n", "src/: a.go c.go d/\nlib/b.go\nREADME\n"},
		"a space keeps its line":   {"src/a.go\nsrc/b.go\nsrc/my notes.txt\n", "src/: a.go b.go\nsrc/my notes.txt\n"},
		"sections":                 {"src:\na.go\nlib\n\nsrc/lib:\nb.go\n\nsrc/none:\n", "src: a.go lib\nsrc/lib: b.go\nsrc/none:\n"},
		"a rule between two lists": {"a\nb\n---\nc\nd\n", "a b\n---\nc d\n"},
		"paths after a label":      {"Missing:\nsrc/lib/a\nsrc/lib/b\n", "Missing:\nsrc/lib/: a b\n"},
		"sections after a label":   {"the tree\nsrc:\na.go\n\nsrc/lib:\nb.go\n", "the tree\nsrc: a.go\nsrc/lib: b.go\n"},
		"sections under a root": {
			"shelf:\na\n\nshelf/a:\n\nshelf/b:\nx\ny\n\nshelf/c:\n\nshelf/d:\n",
			"under shelf/:\n .: a\n a:\n b: x y\n c:\n d:\n",
		},
	} {
		t.Run(name, func(t *testing.T) { foldtest.Want(t, Regroup, c.input, c.want) })
	}
}

// undo reads a regrouped listing as a person would, from the text alone.
func undo(regrouped string) (paths []string) {
	root := ""
	for line := range strings.Lines(regrouped) {
		if rest, ok := strings.CutPrefix(line, "under "); ok {
			root = strings.TrimSuffix(rest, ":\n")
			continue
		}
		folder, names, found := strings.Cut(strings.TrimSpace(line), ": ")
		if !found {
			folder, names = "", line
		}
		for name := range strings.FieldsSeq(names) {
			paths = append(paths, root+strings.TrimPrefix(folder, "./")+name)
		}
	}
	return paths
}

func TestRegroupingCanBeUndone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		root := rapid.SampledFrom([]string{"", "/", "some/project/"}).Draw(t, "root")
		paths := rapid.SliceOfN(rapid.StringMatching(root+`((src|lib|é)/){0,3}[a-c]{1,2}(\.go|/)?`), 1, 250).Draw(t, "paths")
		got := undo(text.Join(Regroup(foldtest.Lines(strings.Join(paths, "\n")))))
		slices.Sort(got)
		if slices.Sort(paths); !slices.Equal(got, paths) {
			t.Fatalf("got %q, want %q", got, paths)
		}
	})
}

const long = `drwxr-xr-x 2 dev dev 4096 Mar  1 10:00 a
-rw-r--r-- 1 dev dev   12 Mar  1 10:00 b  c.txt
drwxr-xr-x 2 dev dev 4096 Mar  1 10:00 d
-rw-r--r-- 1 dev dev  340 Mar  1  2024 e.txt
`

func TestLongRowsAreGroupedUnderWhatTheyShare(t *testing.T) {
	foldtest.Want(t, func(lines []text.Line) []text.Line { return Long(lines, false) }, long,
		"drwxr-xr-x 2 dev dev 4096 Mar 1 10:00: a d\n-rw-r--r-- 1 dev dev:\n 12 Mar 1 10:00 b  c.txt\n 340 Mar 1 2024 e.txt\n")
}

func TestSortedLongRowsKeepTheirOrder(t *testing.T) {
	foldtest.Want(t, func(lines []text.Line) []text.Line { return Long(lines, true) }, long,
		strings.NewReplacer("   ", " ", "Mar  1  ", "Mar 1 ", "Mar  ", "Mar ", "dev  3", "dev 3").Replace(long))
}

func index(lines []text.Line) []text.Line {
	return NewIndex(slices.Values(lines)).Fit(fit.Budget{Width: 400, Tokens: 400})
}

func TestAnIndexCountsByFolder(t *testing.T) {
	input := "vendor/top.js\n" + foldtest.Repeat(30, "vendor/ink/lib/%d.js") + foldtest.Repeat(20, "vendor/ink/%d.js") + "vendor/pen/a.js\nfind: x: Permission denied\n"
	foldtest.Want(t, index, input, `[… 52 lines (1-52): entries counted by folder below, with flags to recover the larger]
under vendor/:
ink/ 50 (--lines 2-51), of which ink/lib/ 30
pen/ 1
1 at the top: top.js
find: x: Permission denied
`)
}

func FuzzRegroup(f *testing.F) {
	fold := func(lines []text.Line) []text.Line { return Regroup(Long(lines, false)) }
	foldtest.Fuzz(f, fold, long, "shelf:\na\n\nshelf/a:\nb/c\nb/d\n", foldtest.Repeat(4, "M src/shelf/%d.go x"))
}

func FuzzIndex(f *testing.F) { foldtest.Fuzz(f, index, "a/b/c\na/d\n\ne:\nf\nerror: g\n") }

func TestMain(m *testing.M) {
	foldtest.Seed(flag.CommandLine)
	os.Exit(m.Run())
}
