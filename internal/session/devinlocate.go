package session

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// ErrNoStore means that there is no store where Devin keeps one.
var ErrNoStore = errors.New("no Devin session store found")

// Locate returns the path of Devin's store for this user: its database, or the folder of a file store.
func Locate() (string, error) {
	if path := os.Getenv("CHISEL_SESSION_DB"); path != "" {
		return path, nil
	}
	dirs := usualFolders()
	if dir := os.Getenv("DEVIN_SESSIONS_DIR"); dir != "" {
		dirs = []string{filepath.Join(dir, "cli"), dir}
	}
	for _, dir := range dirs {
		if path, found := inFolder(dir); found {
			return path, nil
		}
	}
	return "", fmt.Errorf("%w in %s; name one with --sessions-db, or try `devin-qa demo`", ErrNoStore,
		strings.Join(dirs, ", "))
}

func usualFolders() []string {
	var dirs []string
	if data := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(data) {
		dirs = append(dirs, filepath.Join(data, "devin", "cli"))
	}
	if home, err := os.UserHomeDir(); err == nil {
		for _, dir := range []string{".local/share", "Library/Application Support", ".config"} {
			dirs = append(dirs, filepath.Join(home, dir, "devin", "cli"))
		}
	}
	return dirs
}

func inFolder(dir string) (path string, found bool) {
	for _, name := range []string{"sessions.db", "cli_sessions.db"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name), true
		}
	}
	return dir, len(fileSessions(dir)) > 0
}

// place is where a store lies.
type place struct {
	// dir holds the database, if there is one, and the file store's folder.
	dir, database string
	// only is set where the path named one session of a file store.
	only string
}

// resolve accepts the database, the folder that holds the store, or a part of a file store.
func resolve(path string) (place, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist) && len(fileSessions(filepath.Dir(path))) > 0:
		return place{dir: filepath.Dir(path)}, nil
	case errors.Is(err, os.ErrNotExist):
		return place{}, fmt.Errorf("%w at %s", ErrNoStore, path)
	case err != nil:
		return place{}, err
	case info.IsDir():
		return resolveFolder(path)
	case info.Name() == logName, info.Name() == metaName:
		return resolveFolder(filepath.Dir(path))
	case !info.Mode().IsRegular():
		return place{}, fmt.Errorf("%s is not a regular file", path)
	}
	return place{dir: filepath.Dir(path), database: path}, nil
}

func resolveFolder(dir string) (place, error) {
	for _, candidate := range []string{dir, filepath.Join(dir, "cli")} {
		if path, found := inFolder(candidate); found && path == candidate {
			return place{dir: candidate}, nil
		} else if found {
			return place{dir: candidate, database: path}, nil
		}
	}
	abs, err := filepath.Abs(dir)
	switch parent := filepath.Dir(abs); {
	case err != nil:
		return place{}, err
	case filepath.Base(abs) == filesFolder && len(fileSessions(parent)) > 0:
		return place{dir: parent}, nil
	case filepath.Base(parent) == filesFolder:
		return place{dir: filepath.Dir(parent), only: filepath.Base(abs)}, nil
	}
	return place{}, fmt.Errorf("%w in %s", ErrNoStore, dir)
}
