package checkout

import (
	_ "embed"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed compiler.sh
var compilerScript []byte

// watchCompilers makes dir a folder for PATH, through which a failed build is seen even if a test hides its output.
func watchCompilers(dir string) error {
	err := os.Mkdir(dir, 0o700)
	for _, name := range []string{"cc", "c++", "gcc", "g++", "clang", "clang++", "go", "cargo", "rustc", "javac", "tsc"} {
		if _, absent := exec.LookPath(name); absent == nil {
			err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), compilerScript, 0o700))
		}
	}
	return err
}

// compilers is the copy's folder of watched compilers.
func (c *Copy) compilers() string { return filepath.Join(filepath.Dir(c.Root), ".owner-compilers") }

// failedBuilds returns how often a watched compiler has failed since the last call.
func (c *Copy) failedBuilds() int {
	name := filepath.Join(c.compilers(), "failures")
	defer os.Remove(name)
	marks, _ := os.ReadFile(name) // there is no file until one fails
	return len(marks)
}
