package stem

import (
	"flag"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/fold/text"
)

func TestASharedStartIsSaidOnceButNotInAnError(t *testing.T) {
	const module = "example.test/ferry/internal/"
	const failure = "FAIL\t" + module + "fare [build failed]\n"
	input := foldtest.Repeat(5, "ok  \t"+module+"deck%d\t(cached)") + failure
	want := "[…/ stands for " + module + "]\n" + foldtest.Repeat(5, "ok  \t…/deck%d\t(cached)") + failure
	foldtest.Want(t, Shorten, input, want)
}

func TestOtherTextStays(t *testing.T) {
	for _, input := range []string{
		foldtest.Repeat(9, `"example.test/ferry/internal/deck%d"`),
		foldtest.Repeat(9, "https://example.test/ferry/internal/%d"),
		foldtest.Repeat(3, "example.test/ferry/internal/of/the/harbour/deck%d"),
		foldtest.Repeat(9, "example.test/ferry/internal/deck%d") + "see …/deck\n",
	} {
		foldtest.Want(t, Shorten, input, input)
	}
}

func TestShorteningCanBeUndone(t *testing.T) {
	word := rapid.SampledFrom([]string{"/home/ana/shop/src/", "/home/ana/shop/", "a.go:1", " ", "(", "\t", "\n", "\n", `"`, "é"})
	rapid.Check(t, func(t *rapid.T) {
		input := strings.Join(rapid.SliceOfN(word, 20, 80).Draw(t, "words"), "") + "\n"
		got := text.Join(Shorten(foldtest.Lines(input)))
		if legend, rest, _ := strings.Cut(got, "]\n"); strings.HasPrefix(legend, legendStart) {
			got = strings.ReplaceAll(rest, short, legend[len(legendStart):])
		}
		if got != input {
			t.Fatalf("%q came back as %q", input, got)
		}
	})
}

func TestMain(m *testing.M) {
	foldtest.Seed(flag.CommandLine)
	os.Exit(m.Run())
}
