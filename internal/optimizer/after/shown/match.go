package shown

import (
	"encoding/binary"
	"math/bits"
	"slices"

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

func anchor(first, second, third uint64) uint64 {
	return first ^ bits.RotateLeft64(second, 21) ^ bits.RotateLeft64(third, 42)
}

func anchorAt(lines []Line, i int) uint64 {
	return anchor(lines[i].Hash, lines[i+1].Hash, lines[i+2].Hash)
}

// Runs finds the stretches of at least least lines that the model has seen. Each
// is compared with the latest place where its start stood, not the best: that is
// the copy which a reader would take a mark to mean.
func (m Memory) Runs(lines []Line, least int) []Run {
	latest := m.places(lines)
	var runs []Run
	for i := 0; i+max(least, anchorLines) <= len(lines) && len(latest) > 0; i++ {
		if earlier := sharedStart(lines[i:], latest[anchorAt(lines, i)]); len(earlier) >= least {
			runs = append(runs, Run{From: i, Earlier: earlier})
			i += len(earlier) - 1
		}
	}
	return runs
}

// places finds, for the anchors of lines, where each last stood. It may find others too.
func (m Memory) places(lines []Line) map[uint64]stored {
	var wanted [1 << 13]bool // spares the map nearly all of what is remembered
	for i := 0; i+anchorLines <= len(lines); i++ {
		wanted[anchorAt(lines, i)%uint64(len(wanted))] = true
	}
	latest := map[uint64]stored{}
	for _, result := range slices.Backward(m.results) {
		for i := 0; i+anchorLines <= result.len(); i++ {
			if key := anchor(result.hash(i), result.hash(i+1), result.hash(i+2)); wanted[key%uint64(len(wanted))] {
				latest[key] = result.from(i)
			}
		}
	}
	return latest
}

func sharedStart(lines []Line, earlier stored) (shared []Line) {
	for i := range min(len(lines), earlier.len()) {
		line := earlier.at(i)
		if line.Hash != lines[i].Hash || line.Age > Window {
			break
		}
		shared = append(shared, line)
	}
	return shared
}
