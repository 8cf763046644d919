package text

import (
	"encoding/binary"
	"strings"
)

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

// Comparing reports whether a line looks like a side of an assertion or of a
// diff. Such a line keeps its place, its values and its spacing.
func Comparing(line string) bool {
	line = Unindent(line)
	if line == "" {
		return false
	}
	if strings.IndexByte("+-<>?", line[0]) >= 0 && !HasAnyPrefix(line, "---", "-->") || strings.HasPrefix(line, "E ") {
		return true
	}
	return ContainsAny(line, "xpect", "ctual", "ssert", "want", "got ", "got:", "Got",
		"Received:", "left:", "right:", "but was", " != ")
}

// Squeeze returns s with each run of spaces and tabs made one space, and none at its ends.
func Squeeze(s string) string { return strings.Join(strings.Fields(s), " ") }

// Shares, in percent, of a sample or of a budget.
const (
	Quarter   = 25
	Some      = 30
	Many      = 40
	Half      = 50
	Most      = 70
	NearlyAll = 90
	AllButOdd = 95
	All       = 100
)

// Mostly reports whether the test holds for at least the given percentage of
// the lines that are not blank, and for at least one.
func Mostly(lines []Line, percent int, test func(string) bool) bool {
	total, passed := 0, 0
	for i := range lines {
		if Blank(lines[i].Text) {
			continue
		}
		total++
		if test(lines[i].Text) {
			passed++
		}
	}
	return passed > 0 && AtLeast(percent, passed, total)
}

// AtLeast reports whether a part makes up a percentage of its whole.
func AtLeast[N int | int32](percent int, part, whole N) bool {
	return int(part)*All >= int(whole)*percent
}

// Runs replaces each longest run of at least least Plain lines that pass the
// test by what fold makes of it.
func Runs(lines []Line, least int, test func(string) bool, fold func(run []Line) []Line) []Line {
	return RunsBy(lines, least, test, func(_ bool, run []Line) []Line { return fold(run) })
}

// RunsBy is Runs for lines that share a key. The zero key joins no run.
func RunsBy[K comparable](lines []Line, least int, keyOf func(string) K, fold func(key K, run []Line) []Line) []Line {
	var out []Line
	var none, current K
	start, copied := 0, 0
	for end := 0; end <= len(lines); end++ {
		key := none
		if end < len(lines) && lines[end].Role == Plain {
			key = keyOf(lines[end].Text)
		}
		if key == current {
			continue
		}
		if current != none && end-start >= least {
			out = append(append(out, lines[copied:start]...), fold(current, lines[start:end:end])...)
			copied = end
		}
		start, current = end, key
	}
	if copied == 0 {
		return lines
	}
	return append(out, lines[copied:]...)
}

// Shorter returns folded if it is the smaller, and otherwise original.
func Shorter(folded, original []Line) []Line {
	if Size(folded) < Size(original) {
		return folded
	}
	return original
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
