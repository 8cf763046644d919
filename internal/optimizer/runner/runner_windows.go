package runner

import (
	"errors"
	"os"
)

// Run refuses, with the status of bad usage: the signals and pipes that it must pass on are those of Unix.
func Run(Spec) (int, error) {
	return 2, errors.New("run is Unix-only; on Windows, use install --after, whose hooks fold results without it")
}

// WriteAll writes all of data.
func WriteAll(file *os.File, data []byte) (err error) {
	if len(data) > 0 {
		_, err = file.Write(data)
	}
	return err
}
