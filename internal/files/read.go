// Package files holds the file operations that all three programs share: reads
// that cannot stall or exhaust memory, atomic writes, and the few questions
// about a file that Unix and Windows answer differently.
package files

import (
	"fmt"
	"io"
)

// Read returns the bytes of a regular file of at most limit bytes. It
// follows links, and never waits on a FIFO.
func Read(path string, limit int64) ([]byte, error) {
	file, err := openNoWait(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: not a regular file", path)
	case info.Size() > limit:
		return nil, fmt.Errorf("%s: larger than %d MiB", path, limit>>20)
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}
