// Package foldtest holds what the tests and benchmarks of the folds share. It is not linked into the product.
package foldtest

import (
	"flag"
	"fmt"
	"strings"
)

// T is the part of testing.T and rapid.T that the checks use.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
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
