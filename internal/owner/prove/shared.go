package prove

import (
	"maps"
	"slices"
	"sync"
)

// set holds what trials that run side by side have found out. The zero set is empty.
type set struct {
	mu    sync.Mutex
	items map[string]bool
}

func (s *set) add(items ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.items == nil {
		s.items = map[string]bool{}
	}
	for _, item := range items {
		s.items[item] = true
	}
}

func (s *set) has(item string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.items[item]
}

func (s *set) sorted() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.items))
}

// memo works each answer out once, though several trials may ask at one time. The zero memo is empty.
type memo[V reading | string] struct {
	mu      sync.Mutex
	answers map[string]func() (V, error)
}

func (m *memo[V]) get(key string, work func() (V, error)) (V, error) {
	m.mu.Lock()
	if m.answers == nil {
		m.answers = map[string]func() (V, error){}
	}
	if m.answers[key] == nil {
		m.answers[key] = sync.OnceValues(work)
	}
	answer := m.answers[key]
	m.mu.Unlock()
	return answer()
}
