package fold

import (
	"bytes"
	"cmp"
	"flag"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/tokens"
)

func TestMain(m *testing.M) {
	foldtest.Seed(flag.CommandLine)
	os.Exit(m.Run())
}

// large is a size of output, in bytes, far past what a host shows.
const large = 512 << 10

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it folds many megabytes")
	}
}

// checkPromises folds in, and fails if any promise that holds for all input is broken.
func checkPromises(t foldtest.T, in Input, opt Options) {
	t.Helper()
	stdout, stderr := bytes.Clone(in.Stdout), bytes.Clone(in.Stderr)
	got := Fold(in, opt)
	if !bytes.Equal(in.Stdout, stdout) || !bytes.Equal(in.Stderr, stderr) {
		t.Fatalf("the input was written to")
	}
	if again := Fold(in, opt); !bytes.Equal(again.Stdout, got.Stdout) || !bytes.Equal(again.Stderr, got.Stderr) {
		t.Fatalf("two folds of the same input differ")
	}
	if got.Err != nil {
		t.Fatalf("%v, in:\n%s%s", got.Err, stdout, stderr)
	}
	if !utf8.Valid(stdout) || !utf8.Valid(stderr) {
		return
	}
	if !utf8.Valid(got.Stdout) || !utf8.Valid(got.Stderr) {
		t.Fatalf("the view is not valid UTF-8")
	}
	limit := cmp.Or(opt.Truncation.Limit, tokens.DefaultLimit)
	if width := utf8.RuneCount(got.Stdout); len(stderr) == 0 && len(stdout) > 2*limit && got.Changed && width > limit {
		t.Fatalf("%d characters are shown under a limit of %d", width, limit)
	}
}

func drawSample(t *rapid.T, kinds []foldtest.Sample) Input {
	s := kinds[rapid.IntRange(0, len(kinds)-1).Draw(t, "sample")]
	return sized(s, rapid.SampledFrom([]int{300, 1500, 3500, 7000, 20000, 50000}).Draw(t, "size"))
}

func TestAnyMixOfOutputKeepsThePromises(t *testing.T) {
	kinds := foldtest.Samples()
	rapid.Check(t, func(t *rapid.T) {
		in := drawSample(t, kinds)
		if rapid.Bool().Draw(t, "mixed") {
			at := rapid.IntRange(0, len(in.Stdout)).Draw(t, "at")
			in.Stdout = slices.Concat(in.Stdout[:at], drawSample(t, kinds).Stdout, []byte(rapid.String().Draw(t, "junk")), in.Stdout[at:])
		}
		if rapid.Bool().Draw(t, "stderr") {
			in.Stderr = drawSample(t, kinds).Stdout
		}
		checkPromises(t, in, Options{FoldFailures: true, Truncation: tokens.Halves(rapid.SampledFrom([]int{2000, 5000, 0}).Draw(t, "limit"))})
	})
}

func TestOutputThatIsLargeKeepsThePromises(t *testing.T) {
	skipIfShort(t)
	for _, s := range foldtest.Samples() {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			checkPromises(t, sized(s, large*5/4), Options{FoldFailures: true})
		})
	}
}

// noise is the samples in which an error line is a message. In source it is content.
func noise() []foldtest.Sample {
	return slices.DeleteFunc(foldtest.Samples(), func(s foldtest.Sample) bool {
		return slices.Contains([]string{"source", "all-distinct-errors"}, s.Name) || strings.HasSuffix(s.Name, "one-line")
	})
}

func TestAnErrorPlantedAnywhereSurvives(t *testing.T) {
	errors := []string{
		"ERROR: the shelf fell on order 4711", "fatal: unable to open the shelf", "panic: runtime error: index out of range [7]",
		"ValueError: no pen of size 12", "find: './private': Permission denied", "error: expected   3,  got 4",
	}
	rapid.Check(t, func(t *rapid.T) {
		in := drawSample(t, noise())
		lines := bytes.SplitAfter(in.Stdout, []byte("\n"))
		planted := rapid.SampledFrom(errors).Draw(t, "error")
		in.Stdout = bytes.Join(slices.Insert(lines, rapid.IntRange(0, len(lines)-1).Draw(t, "at"), []byte(planted+"\n")), nil)
		limit := rapid.SampledFrom([]int{3000, 0}).Draw(t, "limit")
		foldtest.Holds(t, string(Fold(in, Options{FoldFailures: true, Truncation: tokens.Halves(limit)}).Stdout), strings.TrimSpace(planted))
	})
}

func TestAnErrorPlantedInOutputThatIsLargeSurvives(t *testing.T) {
	skipIfShort(t)
	for _, s := range noise() {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			in := sized(s, large*5/4)
			at := len(in.Stdout)*3/4 + bytes.IndexByte(in.Stdout[len(in.Stdout)*3/4:], '\n') + 1
			in.Stdout = slices.Insert(in.Stdout, at, []byte("ERROR: the shelf fell\n")...)
			foldtest.Holds(t, string(Fold(in, Options{FoldFailures: true}).Stdout), "ERROR: the shelf fell")
		})
	}
}

// The printed text alone must add up, for output that is not regrouped.
func TestShownLinesAndMarksAddUpToTheOriginal(t *testing.T) {
	mark := regexp.MustCompile(`^\[… (\d+) lines?\b`)
	kinds := slices.DeleteFunc(foldtest.Samples(), func(s foldtest.Sample) bool {
		return !slices.Contains([]string{"tests", "log", "json-lines", "tracebacks", "source", "all-distinct", "all-distinct-errors", "nearly-alike", "same-line"}, s.Name)
	})
	rapid.Check(t, func(t *rapid.T) {
		in := drawSample(t, kinds)
		total := 0
		for line := range strings.Lines(string(Fold(in, Options{FoldFailures: true, Truncation: tokens.Halves(3000)}).Stdout)) {
			count := 1
			if found := mark.FindStringSubmatch(line); found != nil {
				count, _ = strconv.Atoi(found[1])
			} else if !bytes.Contains(in.Stdout, []byte(line)) {
				t.Fatalf("%q is neither a mark nor an original line", line)
			}
			total += count
		}
		if want := bytes.Count(in.Stdout, []byte("\n")); total != want {
			t.Fatalf("the output accounts for %d lines of %d", total, want)
		}
	})
}

// FuzzFold tries every recipe. A small limit and copies of the
// input bring the views of long output within the fuzzer's reach.
func FuzzFold(f *testing.F) {
	kinds := append(foldtest.Families(), foldtest.WorstShapes()[:3]...)
	for i, s := range kinds {
		f.Add(sized(s, 400).Stdout, uint8(i), uint8(i), i%2 == 0)
	}
	f.Fuzz(func(t *testing.T, stream []byte, command, copies uint8, failed bool) {
		in := Input{Argv: strings.Fields(kinds[int(command)%len(kinds)].Command), Stdout: bytes.Repeat(stream, 1+int(copies)%16)}
		if failed {
			in.ExitCode, in.Stderr = 1, stream
		}
		checkPromises(t, in, Options{FoldFailures: true, Truncation: tokens.Halves(1500)})
	})
}
