package search

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"token-optimizer/internal/fold/fit"
	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/fold/text"
)

func TestRegroup(t *testing.T) {
	for name, c := range map[string]struct{ input, want string }{
		"a file is named once": {
			"a.go:1:\tat 12:30:45\na.go:9:x\nb.go:2:y\n",
			"a.go\n1:\tat 12:30:45\n9:x\nb.go:2:y\n",
		},
		"the same text shares a line": {"a.go:1:x\na.go:2:y\na.go:3:x\n", "a.go\n1,3:x\n2:y\n"},
		"context stays in order": {
			"a-1-b.go-1-}\na-1-b.go:2:x\n--\na-1-b.go-7-}\na-1-b.go:8:x\n--\nc.go:1:x\n",
			"a-1-b.go\n1-}\n2:x\n--\n7-}\n8:x\n--\nc.go:1:x\n",
		},
		"without numbers":            {"a.go:x\na.go: y\n", "a.go\n:x\n: y\n"},
		"a colon in a path":          {"a:b.txt:1:x\na:b.txt:2:y\n", "a:b.txt\n1:x\n2:y\n"},
		"a time in a path":           {"./10:30:00.log:1:x\n./10:30:00.log:2:y\n", "./10:30:00.log\n1:x\n2:y\n"},
		"a colon, no numbers":        {"./a:b.txt:x\n./a:b.txt:y\n", "./a:b.txt\n:x\n:y\n"},
		"a name in the text":         {"Makefile:1:a.o:\nMakefile:2:b.o:\n", "Makefile\n1:a.o:\n2:b.o:\n"},
		"complaints stay":            {"grep: a: denied\ngrep: b: denied\n", "grep: a: denied\ngrep: b: denied\n"},
		"context with no match near": {"src/a.go-7-x: 1\nsrc/a.go-8-y\n", "src/a.go\n7-x: 1\n8-y\n"},
		"counts in a folder":         {"src/shop/cart/a.go:3\nsrc/shop/cart/b.go:0\nsrc/shop/cart/c.go:1\n", "src/shop/cart/:\n a.go:3\n b.go:0\n c.go:1\n"},
	} {
		t.Run(name, func(t *testing.T) { foldtest.Want(t, Regroup, c.input, c.want) })
	}
}

// undo reads regrouped matches as a person would, from the text alone.
func undo(regrouped string) (matches []string) {
	folder, file := "", ""
	for line := range strings.Lines(regrouped) {
		line = strings.TrimSuffix(line, "\n")
		if strings.HasPrefix(line, " ") {
			line = folder + line[1:]
		}
		numbers, content, isMatch := strings.Cut(line, ":")
		switch {
		case strings.HasSuffix(numbers, "/"):
			folder = numbers
		case !isMatch:
			file = line
		case text.IsDigit(line[0]):
			for number := range strings.SplitSeq(numbers, ",") {
				matches = append(matches, file+":"+number+":"+content)
			}
		default:
			matches = append(matches, line)
		}
	}
	return matches
}

func TestRegroupingCanBeUndone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var matches []string
		for _, folder := range rapid.SliceOfN(rapid.SampledFrom([]string{"", "src/", "src/some-1-deep/folder/"}), 1, 4).Draw(t, "folders") {
			for _, name := range rapid.SliceOfN(rapid.StringMatching(`[a-c]{1,2}\.go`), 1, 5).Draw(t, "names") {
				for i, content := range rapid.SliceOfN(rapid.StringMatching(`[ \t:,1aé-]{0,4}`), 1, 4).Draw(t, "texts") {
					matches = append(matches, fmt.Sprintf("%s%s:%d:%s", folder, name, i+1, content))
				}
			}
		}
		got := undo(text.Join(Regroup(foldtest.Lines(strings.Join(matches, "\n")))))
		slices.Sort(got)
		if slices.Sort(matches); !slices.Equal(got, matches) {
			t.Fatalf("got %q, want %q", got, matches)
		}
	})
}

func index(budget fit.Budget) func([]text.Line) []text.Line {
	return func(lines []text.Line) []text.Line { return NewIndex(slices.Values(lines)).Fit(budget) }
}

func TestAnIndexCountsMatchesAndNotContext(t *testing.T) {
	foldtest.Want(t, index(fit.Budget{Width: 500, Tokens: 500}),
		"grep: x: Permission denied\nsrc/a.go-1-\nsrc/a.go:2:x\n--\nb.go:1:x\nb.go-2-\nb.go:3:x\n",
		"[… 3 lines among 2-7: matches are counted below, with flags to recover the larger]\n./: b.go 2\nsrc/: a.go 1\n"+
			"[first matches of each file, as far as they fit]\nsrc/a.go:2:x\nb.go\n1,3:x\ngrep: x: Permission denied\n")
}

func TestAnIndexShowsTheFirstMatchesOfEveryFile(t *testing.T) {
	matches := foldtest.Repeat(500, "a.go:%[1]d:weigh(%[1]d)") + foldtest.Repeat(2, "b.go:%[1]d:pen(%[1]d)") + foldtest.Repeat(500, "c.go:%[1]d:ink(%[1]d)")
	got := index(fit.Budget{Width: 500, Tokens: 500})(foldtest.Lines(matches))
	foldtest.Balanced(t, got, 1002)
	foldtest.Holds(t, text.Join(got), "c.go 500 (--lines 503-1002)", "a.go\n1:weigh(1)\n", "b.go\n1:pen(1)\n2:pen(2)\nc.go\n1:ink(1)\n")
}

func TestAnIndexCountsTheFilesItHasNoRoomFor(t *testing.T) {
	got := index(fit.Budget{Width: 150, Tokens: 500})(foldtest.Lines(foldtest.Repeat(99, "file%d.go:1:x") + "file7.go:2:x\n"))
	foldtest.Holds(t, text.Join(got), "./: file7.go 2, file1.go 1, file2.go 1\nand 96 in 96 other files\n")
}

func flatten(lines []text.Line) []text.Line { return slices.Collect(Flatten(slices.Values(lines))) }

func TestHeadingsGoBeforeTheirRows(t *testing.T) {
	const headed = "a.go\n1:x\n2-y\n--\n7:x\n\nb.go\n3:x\n\nmy notes.txt\n4:x\n"
	foldtest.Want(t, flatten, headed, "a.go:1:x\na.go-2-y\n--\na.go:7:x\nb.go:3:x\n\nmy notes.txt\n4:x\n")
	counted := index(fit.Budget{Width: 500, Tokens: 500})(flatten(foldtest.Lines(headed)))
	foldtest.Holds(t, text.Join(counted), "a.go 2, b.go 1")
}

func FuzzFlatten(f *testing.F) { foldtest.Fuzz(f, flatten, "a.go\n1:x\n--\n\n\nb\nc\n2-y\n\n") }

func FuzzRegroup(f *testing.F) {
	foldtest.Fuzz(f, Regroup, "src/a.go-1-}\nsrc/a.go:2:x\n--\nsrc/b.go:1:x\nsrc/b.go:2:x\nsrc/c.go:x\n")
}

func FuzzIndex(f *testing.F) {
	foldtest.Fuzz(f, index(fit.Budget{Width: 200, Tokens: 99}), "src/a.go-1-}\nsrc/a.go:2:x\n--\nb.go:x\nerror: x\n")
}

func TestMain(m *testing.M) {
	foldtest.Seed(flag.CommandLine)
	os.Exit(m.Run())
}
