package fold

import (
	"bytes"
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
	"token-optimizer/internal/fold/samples"
	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/host/cut"
)

func TestMain(m *testing.M) {
	foldtest.Seed(flag.CommandLine)
	os.Exit(m.Run())
}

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
	for _, pair := range [][2][]byte{{stdout, got.Stdout}, {stderr, got.Stderr}} {
		if len(pair[1]) > len(pair[0]) || utf8.Valid(pair[0]) && !utf8.Valid(pair[1]) {
			t.Fatalf("%d bytes became %d, valid UTF-8 %v", len(pair[0]), len(pair[1]), utf8.Valid(pair[1]))
		}
	}
	j := newJob(in, opt)
	out, err := j.drafts()
	for _, d := range []draft{out, err} {
		if d.lines != nil {
			foldtest.Balanced(t, d.lines, len(foldtest.Lines(string(d.original))))
		}
	}
	width := text.Width(string(got.Stdout)) + text.Width(string(got.Stderr))
	if j.host.mostlyCut && opt.FoldFailures && utf8.Valid(stdout) && utf8.Valid(stderr) && j.host.tokens > 200 && width > j.opt.Cut.Limit-header.Width {
		t.Fatalf("%d characters are shown under a limit of %d", width, j.opt.Cut.Limit)
	}
}

func drawSample(t *rapid.T, kinds []samples.Sample) Input {
	s := kinds[rapid.IntRange(0, len(kinds)-1).Draw(t, "sample")]
	return sized(s, rapid.SampledFrom([]int{300, 1500, 3500, 7000, 20000, 50000}).Draw(t, "size"))
}

func TestAnyMixOfOutputKeepsThePromises(t *testing.T) {
	kinds := samples.All()
	rapid.Check(t, func(t *rapid.T) {
		in := drawSample(t, kinds)
		if rapid.Bool().Draw(t, "mixed") {
			at := rapid.IntRange(0, len(in.Stdout)).Draw(t, "at")
			in.Stdout = slices.Concat(in.Stdout[:at], drawSample(t, kinds).Stdout, []byte(rapid.String().Draw(t, "junk")), in.Stdout[at:])
		}
		if rapid.Bool().Draw(t, "stderr") {
			in.Stderr = drawSample(t, kinds).Stdout
		}
		checkPromises(t, in, Options{FoldFailures: true, Cut: cut.Halves(rapid.SampledFrom([]int{2000, 5000, 0}).Draw(t, "limit"))})
	})
}

func TestOutputTooLargeToHoldKeepsThePromises(t *testing.T) {
	skipIfShort(t)
	for _, s := range samples.All() {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			checkPromises(t, sized(s, maxHeldBytes*5/4), Options{FoldFailures: true})
		})
	}
}

// noise is the samples in which an error line is a message. In source it is content.
func noise() []samples.Sample {
	return slices.DeleteFunc(samples.All(), func(s samples.Sample) bool {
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
		foldtest.Holds(t, string(Fold(in, Options{FoldFailures: true, Cut: cut.Halves(limit)}).Stdout), strings.TrimSpace(planted))
	})
}

func TestAnErrorPlantedInOutputTooLargeToHoldSurvives(t *testing.T) {
	skipIfShort(t)
	for _, s := range noise() {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			in := sized(s, maxHeldBytes*5/4)
			at := len(in.Stdout)*3/4 + bytes.IndexByte(in.Stdout[len(in.Stdout)*3/4:], '\n') + 1
			in.Stdout = slices.Insert(in.Stdout, at, []byte("ERROR: the shelf fell\n")...)
			foldtest.Holds(t, string(Fold(in, Options{FoldFailures: true}).Stdout), "ERROR: the shelf fell")
		})
	}
}

// The printed text alone must add up, for output that is not regrouped.
func TestShownLinesAndMarksAddUpToTheOriginal(t *testing.T) {
	mark := regexp.MustCompile(`^\[… (\d+) lines?\b`)
	kinds := slices.DeleteFunc(samples.All(), func(s samples.Sample) bool {
		return !slices.Contains([]string{"tests", "log", "json-lines", "tracebacks", "source", "all-distinct", "all-distinct-errors", "nearly-alike", "same-line"}, s.Name)
	})
	rapid.Check(t, func(t *rapid.T) {
		in := drawSample(t, kinds)
		total := 0
		for line := range strings.Lines(string(Fold(in, Options{FoldFailures: true, Cut: cut.Halves(3000)}).Stdout)) {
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

// FuzzFold tries every path of the ladder. A small limit and copies of the
// input bring the views of long output within the fuzzer's reach.
func FuzzFold(f *testing.F) {
	kinds := append(samples.Families(), samples.WorstShapes()[:3]...)
	for i, s := range kinds {
		f.Add(sized(s, 400).Stdout, uint8(i), uint8(i), i%2 == 0)
	}
	f.Fuzz(func(t *testing.T, stream []byte, command, copies uint8, failed bool) {
		in := Input{Argv: strings.Fields(kinds[int(command)%len(kinds)].Command), Stdout: bytes.Repeat(stream, 1+int(copies)%16)}
		if failed {
			in.ExitCode, in.Stderr = 1, stream
		}
		checkPromises(t, in, Options{FoldFailures: true, Cut: cut.Halves(1500)})
	})
}
