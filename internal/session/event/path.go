package event

import (
	"path"
	"strings"
)

// Names reports whether name, as a person would write it, can mean file: the
// same path, or its last components.
func Names(name, file string) bool {
	name = path.Clean(strings.TrimPrefix(name, "~/"))
	file = strings.TrimPrefix(file, "~/")
	if name == file || strings.HasSuffix(file, "/"+name) {
		return true
	}
	// A transcript with no working directory leaves recorded paths relative.
	return path.IsAbs(name) && !path.IsAbs(file) && strings.HasSuffix(name, "/"+file)
}

// Within reports whether file is dir or lies under it.
func Within(dir, file string) bool {
	dir, file = path.Clean(dir), path.Clean(file)
	if dir == "." {
		return !path.IsAbs(file) && !strings.HasPrefix(file, "..")
	}
	return file == dir || strings.HasPrefix(file, strings.TrimSuffix(dir, "/")+"/")
}
