package devin

import (
	"os"
	"path/filepath"
)

// ProjectRoot returns the folder that Devin, started in dir, takes for the
// project: the nearest one with .git or .jj, or else dir itself.
func ProjectRoot(dir string) string {
	for at := dir; ; at = filepath.Dir(at) {
		for _, marker := range []string{".git", ".jj"} {
			if _, err := os.Lstat(filepath.Join(at, marker)); err == nil {
				return at
			}
		}
		if at == filepath.Dir(at) {
			return dir
		}
	}
}
