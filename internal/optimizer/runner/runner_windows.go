package runner

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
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

// Bash names the shell in which hosts run hooks. Git for Windows puts only git
// on PATH, and a bash that is found there may be WSL's.
func Bash() string {
	if git, err := exec.LookPath("git"); err == nil {
		if bash, err := exec.LookPath(filepath.Join(git, "..", "..", "bin", "bash")); err == nil {
			return bash
		}
	}
	return "bash"
}
