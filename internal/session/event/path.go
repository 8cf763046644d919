package event

import (
	"path"
	"regexp"
	"strings"
)

var (
	drive       = regexp.MustCompile(`^[A-Za-z]:(?:/|$)`)
	windowsTemp = regexp.MustCompile(`^/[a-z]/Users/[^/]+/AppData/Local/Temp\b`)
)

// Portable returns a path as Git Bash writes it, so that C:\app, C:/app and /c/app are one.
func Portable(name string) string {
	if name = strings.ReplaceAll(name, `\`, "/"); drive.MatchString(name) {
		name = "/" + strings.ToLower(name[:1]) + name[2:]
	}
	return windowsTemp.ReplaceAllString(name, "/tmp")
}

// Resolve returns name as seen from dir, in portable form. It stays relative if both are.
func Resolve(dir, name string) string {
	if name = Portable(name); path.IsAbs(name) || strings.HasPrefix(name, "~") {
		return path.Clean(name)
	}
	return path.Join(Portable(dir), name)
}

// Names reports whether name, as a person would write it, can mean file: the
// same path, or its last components.
func Names(name, file string) bool {
	name = path.Clean(strings.TrimPrefix(Portable(name), "~/"))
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
