package prove

import (
	"slices"
	"sync"
)

// steadiness remembers how tests behaved in the trials that ran twice.
type steadiness struct {
	mu       sync.Mutex
	repeated map[string]bool // tests that failed in both runs
	flaked   bool            // some test failed in only one
}

// record takes the tests that failed in two runs of one trial.
func (s *steadiness) record(first, second []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.repeated == nil {
		s.repeated = map[string]bool{}
	}
	for _, name := range first {
		s.repeated[name] = true
	}
	s.flaked = s.flaked || !slices.Equal(slices.Sorted(slices.Values(first)), slices.Sorted(slices.Values(second)))
}

// vouchesFor reports whether one of tests has failed twice in a row before, in a suite that has never flaked.
func (s *steadiness) vouchesFor(tests []string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.flaked && slices.ContainsFunc(tests, func(name string) bool { return s.repeated[name] })
}
