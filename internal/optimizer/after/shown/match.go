package shown

import (
	"encoding/binary"

	"github.com/zeebo/blake3"
)

// Hasher hides text behind a key, so that a journal cannot be searched for a guessed line.
type Hasher struct{ keyed *blake3.Hasher }

// NewHasher takes a key of 32 bytes.
func NewHasher(key []byte) (Hasher, error) {
	keyed, err := blake3.NewKeyed(key)
	return Hasher{keyed}, err
}

// Sum hashes one text.
func (h Hasher) Sum(text string) uint64 {
	var digest [32]byte
	h.keyed.Reset()
	_, _ = h.keyed.WriteString(text)
	return binary.BigEndian.Uint64(h.keyed.Sum(digest[:0]))
}

// Run is a stretch of a new result that the model has seen, line for line and in one piece.
type Run struct {
	From    int
	Earlier []Line
}

// anchorLines is how many lines in a row pick the place that a run is compared with.
const anchorLines = 3

func anchor(lines []Line) uint64 {
	const odd = 0x9e3779b97f4a7c15
	var sum uint64
	for _, line := range lines[:anchorLines] {
		sum = sum*odd + line.Hash
	}
	return sum
}

// Runs finds the stretches of at least least lines that the model has seen. Each
// is compared with the latest place where its start stood, not the best: that is
// the copy which a reader would take a mark to mean.
func (m Memory) Runs(lines []Line, least int) []Run {
	if len(m.results) == 0 {
		return nil
	}
	latest := make(map[uint64][]Line, len(lines))
	for i := 0; i+anchorLines <= len(lines); i++ {
		latest[anchor(lines[i:])] = nil
	}
	for _, result := range m.results {
		for i := len(result) - anchorLines; i >= 0; i-- {
			key := anchor(result[i:])
			if found, wanted := latest[key]; wanted && found == nil {
				latest[key] = result[i:]
			}
		}
	}
	var runs []Run
	for i := 0; i+least <= len(lines); i++ {
		earlier := latest[anchor(lines[i:])]
		if n := sharedStart(lines[i:], earlier); n >= least {
			runs = append(runs, Run{From: i, Earlier: earlier[:n]})
			i += n - 1
		}
	}
	return runs
}

func sharedStart(lines, earlier []Line) int {
	most := min(len(lines), len(earlier))
	for n := range most {
		if lines[n].Hash != earlier[n].Hash || earlier[n].Age > Window {
			return n
		}
	}
	return most
}
