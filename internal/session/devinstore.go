package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// usualDevin returns the path of Devin's store for this user: its database, or the folder of a file store.
func usualDevin(home string) (path string, found bool) {
	if path := os.Getenv("CHISEL_SESSION_DB"); path != "" {
		return path, true
	}
	dirs := []string{os.Getenv("APPDATA"), os.Getenv("XDG_DATA_HOME"), home + "/.local/share", home + "/Library/Application Support", home + "/.config"}
	dirs = slices.DeleteFunc(dirs, func(root string) bool { return !filepath.IsAbs(root) })
	for i, root := range dirs {
		dirs[i] = filepath.Join(root, "devin", "cli")
	}
	if dir := os.Getenv("DEVIN_SESSIONS_DIR"); dir != "" {
		dirs = []string{filepath.Join(dir, "cli"), dir}
	}
	if i := slices.IndexFunc(dirs, isDevinStore); i >= 0 {
		return cmp.Or(devinDatabaseIn(dirs[i]), dirs[i]), true
	}
	return cmp.Or(dirs...), false
}

func devinDatabaseIn(dir string) string {
	for _, name := range []string{"sessions.db", "cli_sessions.db"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

func isDevinStore(dir string) bool { return devinDatabaseIn(dir) != "" || fileSessions(dir) != nil }

// fileStorePart matches a path inside a file store, with the store's folder and any one session that it names.
var fileStorePart = regexp.MustCompile(`^(.*)[/\\]sessions(?:[/\\]([^/\\]+)(?:[/\\](?:log\.jsonl|meta\.json))?)?$`)

// AddDevin lists the sessions of Devin's store. The path is its database, its folder, or a part of a file store.
func (c *Catalog) AddDevin(ctx context.Context, path string) error {
	source, err := c.addDevin(ctx, path)
	if source != "" {
		c.Sources = append(c.Sources, source)
	}
	return err
}

// Devin leaves its database behind when it moves to files, so of a session in both, the files are the newer.
func (c *Catalog) addDevin(ctx context.Context, path string) (source string, err error) {
	dir, database, only := filepath.Dir(path), "", ""
	info, err := os.Stat(path)
	switch part := fileStorePart.FindStringSubmatch(absolute(path)); {
	case errors.Is(err, os.ErrNotExist): // a file store may stand where the database would
	case err != nil:
		return "", err
	case part != nil && fileSessions(part[1]) != nil:
		dir, only = part[1], part[2]
	case info.IsDir():
		if dir = path; !isDevinStore(dir) {
			dir = filepath.Join(path, "cli")
		}
		database = devinDatabaseIn(dir)
	case info.Mode().IsRegular():
		database = path
	}
	files := slices.DeleteFunc(fileSessions(dir), func(e Entry) bool { return only != "" && e.ID != only })
	if c.add(files...); database == "" && len(files) == 0 {
		return "", fmt.Errorf("%w at %s", ErrNoStore, path)
	} else if database == "" {
		return dir, nil
	}
	db, err := c.openDatabase(ctx, database)
	if err != nil {
		return database, err
	}
	entries, err := db.listDevin(ctx)
	if errors.Is(err, errSchema) && len(files) > 0 {
		return database, nil // only a stub was left behind
	}
	c.add(slices.DeleteFunc(entries, func(e Entry) bool {
		_, newer := slices.BinarySearchFunc(files, e.ID, func(f Entry, id string) int { return cmp.Compare(f.ID, id) })
		return newer
	})...)
	return database, db.explain(err)
}
