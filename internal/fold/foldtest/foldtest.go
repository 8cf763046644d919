// Package foldtest holds what the tests of the folds share.
package foldtest

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"token-optimizer/internal/fold/text"
)

// T is the part of testing.T and rapid.T that the checks use.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Lines returns the lines of a stream.
func Lines(stream string) []text.Line {
	return slices.Collect(text.NewScanner(stream, false).All())
}

// Repeat formats a line for each number from 1 to n, which the format takes as %d or %[1]d.
func Repeat(n int, format string) string {
	var out strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&out, format+"\n", i)
	}
	return out.String()
}

// Word spells a number in letters, so that no fold takes it for a counter or an error.
func Word(n int) string {
	word := []byte{'q'}
	for n = n*7919 + 17; n > 0; n /= 20 {
		word = append(word, "bcdghjkmnpqsvwxyzaeo"[n%20])
	}
	return string(word)
}

// Balanced fails unless the lines stand for exactly total original lines, and
// each mark states its own count and a range that can hold it.
func Balanced(t T, lines []text.Line, total int) {
	t.Helper()
	if got := int(text.Cover(lines).Count); got != total {
		t.Fatalf("the lines stand for %d original lines, want %d:\n%s", got, total, text.Join(lines))
	}
	for _, line := range lines {
		if line.Count < 0 || line.Count > line.Last-line.First+1 || int(line.Last) > total {
			t.Fatalf("%q has the impossible span %+v of %d lines", line.Text, line.Span, total)
		}
		if line.Role == text.Note && !strings.HasPrefix(line.Text, text.MarkPrefix+text.Itoa(line.Count)+" line") {
			t.Fatalf("the mark %q stands for %d lines", line.Text, line.Count)
		}
	}
}

// Want folds input, and fails unless that balances and prints as want.
func Want(t T, fold func([]text.Line) []text.Line, input, want string) {
	t.Helper()
	folded := fold(Lines(input))
	Balanced(t, folded, len(Lines(input)))
	if got := text.Join(folded); got != want {
		t.Fatalf("got:\n%s\nwant:\n%s", got, want)
	}
}

// Holds fails unless output holds every one of the facts.
func Holds(t T, output string, facts ...string) {
	t.Helper()
	for _, fact := range facts {
		if !strings.Contains(output, fact) {
			t.Fatalf("%q is missing from:\n%s", fact, output)
		}
	}
}

// Lacks fails if output holds any of the parts.
func Lacks(t T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(output, part) {
			t.Fatalf("%q should not be in:\n%s", part, output)
		}
	}
}

// Seed makes the property tests repeatable. Call it before the flags are
// parsed, so that -rapid.seed still overrides it.
func Seed(flags *flag.FlagSet) {
	_ = flags.Set("rapid.seed", "1")
	_ = flags.Set("rapid.nofailfile", "true")
}

// Fuzz checks that a fold of lines keeps the books and prints valid UTF-8 for any input.
func Fuzz(f *testing.F, fold func([]text.Line) []text.Line, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		if !utf8.ValidString(input) {
			t.Skip()
		}
		folded := fold(Lines(input))
		Balanced(t, folded, len(Lines(input)))
		if !utf8.ValidString(text.Join(folded)) {
			t.Fatalf("invalid UTF-8: %q", text.Join(folded))
		}
	})
}
