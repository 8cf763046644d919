//go:build unix

package ledger

import (
	"io"
	"os"
)

// readRandom reads the system's generator itself: crypto/rand would add its
// initialisers to every start, for a call that is made once.
func readRandom(key []byte) (int, error) {
	source, err := os.Open("/dev/urandom")
	if err != nil {
		return 0, err
	}
	defer source.Close()
	return io.ReadFull(source, key)
}
