package text

import "encoding/binary"

// Hash is a quick hash under construction. It is the same in every run, so
// folding stays a pure function.
type Hash uint64

// EmptyHash is the hash of nothing.
const EmptyHash Hash = 14695981039346656037

// With returns the hash after one more value.
func (h Hash) With(value uint64) Hash { return (h ^ Hash(value)) * 1099511628211 }

// WithString returns the hash after the bytes of s.
func (h Hash) WithString(s string) Hash {
	for ; len(s) >= 8; s = s[8:] {
		h = h.With(binary.LittleEndian.Uint64([]byte(s[:8])))
		h ^= h >> 32
	}
	for i := range len(s) {
		h = h.With(uint64(s[i]))
	}
	return h
}

// Shape returns a hash that is the same for lines which differ only in their
// numbers, and in words that hold a digit.
func Shape(line string) Hash {
	hash := EmptyHash
	for i := 0; i < len(line); {
		if !IsLetter(line[i]) && !IsDigit(line[i]) {
			hash = hash.With(uint64(line[i]))
			i++
			continue
		}
		word, numeric := hash, false
		for ; i < len(line) && (IsLetter(line[i]) || IsDigit(line[i])); i++ {
			word = word.With(uint64(line[i]))
			numeric = numeric || IsDigit(line[i])
		}
		if numeric {
			word = hash.With('0')
		}
		hash = word
	}
	return hash
}

// Groups collects values by key, and remembers the order in which keys came.
type Groups[K comparable, V any] struct {
	Keys   []K
	Values [][]V
	index  map[K]int
}

// Add puts a value in the group of key.
func (g *Groups[K, V]) Add(key K, value V) {
	at, known := g.index[key]
	if !known {
		if g.index == nil {
			g.index = map[K]int{}
		}
		at = len(g.Keys)
		g.index[key] = at
		g.Keys, g.Values = append(g.Keys, key), append(g.Values, nil)
	}
	g.Values[at] = append(g.Values[at], value)
}
