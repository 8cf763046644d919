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
