package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// ErrNoStore means that there is no store where Devin keeps one.
var ErrNoStore = errors.New("no Devin session store found")

// Locate returns the path of Devin's store for this user.
func Locate() (string, error) {
	if path := os.Getenv("CHISEL_SESSION_DB"); path != "" {
		return path, nil
	}
	var dirs []string
	if data := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(data) {
		dirs = append(dirs, filepath.Join(data, "devin", "cli"))
	}
	if home, err := os.UserHomeDir(); err == nil {
		for _, dir := range []string{".local/share", "Library/Application Support", ".config"} {
			dirs = append(dirs, filepath.Join(home, dir, "devin", "cli"))
		}
	}
	for _, dir := range dirs {
		if path, err := inFolder(dir); !errors.Is(err, ErrNoStore) {
			return path, err
		}
	}
	return "", fmt.Errorf("%w in %s; name one with --sessions-db, or try `devin-qa demo`", ErrNoStore, strings.Join(dirs, ", "))
}

func inFolder(dir string) (string, error) {
	for _, name := range []string{"sessions.db", "cli_sessions.db"} {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "log.jsonl")); err == nil || len(fileSessions(dir)) > 0 {
		return "", fileStoreError(dir)
	}
	return "", fmt.Errorf("%w in %s", ErrNoStore, dir)
}

// fileSessions lists the sessions that Devin's file store holds under dir.
func fileSessions(dir string) []string {
	entries, _ := os.ReadDir(filepath.Join(dir, "sessions"))
	var ids []string
	for _, e := range entries {
		if _, err := os.Stat(filepath.Join(dir, "sessions", e.Name(), "log.jsonl")); err == nil {
			ids = append(ids, e.Name())
		}
	}
	return ids
}

func fileStoreError(what string) error {
	return fmt.Errorf(`%s: this is Devin's newer file store (session_store: "files"), whose format devin-qa cannot read; `+
		"export the session with `devin --export FILE` and use `devin-qa audit --transcript FILE`", what)
}

// resolve accepts the database or the folder that holds it.
func resolve(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist) && len(fileSessions(filepath.Dir(path))) > 0:
		return "", fileStoreError(filepath.Dir(path))
	case errors.Is(err, os.ErrNotExist):
		return "", fmt.Errorf("%w at %s", ErrNoStore, path)
	case err != nil:
		return "", err
	case info.IsDir() && filepath.Base(path) == "sessions" && len(fileSessions(filepath.Dir(path))) > 0:
		return "", fileStoreError(path)
	case info.IsDir():
		return inFolder(path)
	case info.Name() == "log.jsonl" || info.Name() == "meta.json":
		return "", fileStoreError(path)
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a regular file", path)
	}
	return path, nil
}
