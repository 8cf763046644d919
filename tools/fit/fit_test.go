package main

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"token-optimizer/internal/tokens"
)

func TestFitFindsTheWeightsBehindItsSamples(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// The text never has the last feature, and the one before would be best below zero.
	truth, start, want := []float64{1.3, 0.2, -0.01, 9}, []float64{1, 1, 1, 0.7}, []float64{1.3, 0.2, 0, 0.7}
	var samples []sample
	for range 200 {
		s := sample{counts: []float64{100 + 900*random.Float64(), 500 * random.Float64(), 100 * random.Float64(), 0}}
		s.tokens = s.estimate(truth)
		samples = append(samples, s)
	}
	for f, got := range fit(samples, start) {
		if math.Abs(got-want[f]) > 0.005 || got < 0 {
			t.Errorf("weight %d is %.3f, want %.3f", f, got, want[f])
		}
	}
}

func TestTermsAddUpToTheEstimate(t *testing.T) {
	text := []byte(strings.Repeat("ok  shop/cartTotal 0.213s ─── файл ✓ 9f2c41\n", 40))
	var sum float64
	for _, term := range tokens.Terms(text) {
		sum += float64(term.Count) * term.Weight
	}
	if want := tokens.Estimate(text); int(math.Round(sum)) != want {
		t.Errorf("the terms come to %.1f, and the estimate is %d", sum, want)
	}
}

func TestRunPrintsEveryWeightAndBothErrors(t *testing.T) {
	var out strings.Builder
	if err := run([]string{"../../internal/files"}, &out); err != nil {
		t.Fatal(err)
	}
	page := out.String()
	if strings.Count(page, "// was") != len(tokens.Terms(nil)) || strings.Count(page, "% in total") != 2 {
		t.Errorf("got:\n%s", page)
	}
	for _, roots := range [][]string{nil, {"no-such-folder"}} {
		if run(roots, &out) == nil {
			t.Errorf("%q was accepted", roots)
		}
	}
}
