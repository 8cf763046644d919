package tokens

import (
	"bytes"
	"flag"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTruncationIsTheHeadAndTailInCharacters(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune("字")), 0, 40, -1), 0, 4).Draw(t, "parts")
		limit := rapid.IntRange(2, 100).Draw(t, "limit")
		shown := len([]rune(strings.Join(parts, "")))
		if shown > limit {
			shown = limit / 2 * 2
		}
		var raw [][]byte
		for _, part := range parts {
			raw = append(raw, []byte(part))
		}
		// Each piece is rounded by itself.
		got, want := Halves(limit).Tokens(raw...), Estimate([]byte(strings.Repeat("字", shown)))
		if math.Abs(float64(got-want)) > 3 {
			t.Fatalf("got %d, want about %d", got, want)
		}
	})
}

func TestTruncationIgnoresTheMiddle(t *testing.T) {
	first, last := []byte("one two three four\n\n"), []byte("1,2,3,4,5,6,7,8,9,0\n")
	want := Estimate(first) + Estimate(last)
	if got := Halves(40).Tokens(first, bytes.Repeat([]byte("cut "), 9000), last); got != want {
		t.Errorf("got %d, want %d", got, want)
	}
	if got := (Truncation{Limit: 30, Head: len(first)}).Tokens(first, last); got != Estimate(first) {
		t.Errorf("with a head alone: got %d", got)
	}
}
