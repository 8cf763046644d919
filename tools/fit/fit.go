package main

import (
	"fmt"
	"math"
	"slices"
)

// A sample is a piece of text: how often it has each feature, and its true size.
type sample struct {
	counts []float64
	tokens float64
}

func (s sample) estimate(weights []float64) float64 { return dot(s.counts, weights) }

func dot(a, b []float64) float64 {
	var total float64
	for i := range a {
		total += a[i] * b[i]
	}
	return total
}

const (
	// pull draws each weight toward where it started, so that a feature which
	// the text hardly has keeps its weight.
	pull = 1.0
	// The descent ends when no weight moves by more than settled.
	settled   = 1e-7
	maxRounds = 1_000_000
)

// fit returns the weights, none negative, with the least squared error. Each
// sample's is divided by its size, as the error of a sum of guesses grows so.
func fit(samples []sample, start []float64) []float64 {
	// The normal equations: products times weights is targets.
	products, targets := make([][]float64, len(start)), make([]float64, len(start))
	for f := range start {
		products[f] = make([]float64, len(start))
		products[f][f], targets[f] = pull, pull*start[f]
		for _, s := range samples {
			targets[f] += s.counts[f]
			for g, count := range s.counts {
				products[f][g] += s.counts[f] * count / s.tokens
			}
		}
	}
	// Solving for one weight at a time makes it easy to keep each at zero or above.
	weights := slices.Clone(start)
	for round, moved := 0, math.Inf(1); round < maxRounds && moved > settled; round++ {
		moved = 0
		for f, row := range products {
			next := max(0, weights[f]+(targets[f]-dot(row, weights))/row[f])
			moved, weights[f] = max(moved, math.Abs(next-weights[f])), next
		}
	}
	return weights
}

// judge gives the error of the weights, in percent of the true size.
func judge(samples []sample, weights []float64) string {
	var estimated, actual float64
	var misses []float64
	for _, s := range samples {
		estimate := s.estimate(weights)
		estimated, actual = estimated+estimate, actual+s.tokens
		misses = append(misses, 100*math.Abs(estimate-s.tokens)/s.tokens)
	}
	slices.Sort(misses)
	return fmt.Sprintf("%+.1f%% in total; for a piece, median %.1f%%, worst %.1f%%",
		100*(estimated-actual)/actual, misses[len(misses)/2], slices.Max(misses))
}
