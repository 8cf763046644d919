package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// usualDevin returns the path of Devin's store for this user: its database, or the folder of a file store.
func usualDevin(home string) (path string, found bool) {
	if path := os.Getenv("CHISEL_SESSION_DB"); path != "" {
		return path, true
	}
	var dirs []string
	for _, root := range []string{
		os.Getenv("APPDATA"), os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local/share"),
		filepath.Join(home, "Library/Application Support"), filepath.Join(home, ".config"),
	} {
		if filepath.IsAbs(root) {
			dirs = append(dirs, filepath.Join(root, "devin", "cli"))
		}
	}
	if dir := os.Getenv("DEVIN_SESSIONS_DIR"); dir != "" {
		dirs = []string{filepath.Join(dir, "cli"), dir}
	}
	for _, dir := range dirs {
		if isDevinStore(dir) {
			return cmp.Or(devinDatabaseIn(dir), dir), true
		}
	}
	return append(dirs, "")[0], false
}

func devinDatabaseIn(dir string) string {
	for _, name := range []string{"sessions.db", "cli_sessions.db"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

func isDevinStore(dir string) bool { return devinDatabaseIn(dir) != "" || len(fileSessions(dir)) > 0 }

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
		if isDevinStore(candidate) {
			return place{dir: candidate, database: devinDatabaseIn(candidate)}, nil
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

// Open returns a catalog of one store of Devin's. It waits so long for a writer that locks it.
func Open(ctx context.Context, path string, wait time.Duration) (*Catalog, error) {
	c := &Catalog{Sources: []string{path}}
	if err := c.addDevin(ctx, path, wait); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// AddDevin lists the sessions of Devin's store: a database, or a folder with one or with a file store.
func (c *Catalog) AddDevin(ctx context.Context, path string) error {
	if at, err := resolve(path); err == nil {
		c.Sources = append(c.Sources, cmp.Or(at.database, at.dir))
	}
	return c.addDevin(ctx, path, BusyWait)
}

// Devin leaves its database behind when it moves to files, so of a session in both, the files are the newer.
func (c *Catalog) addDevin(ctx context.Context, path string, wait time.Duration) error {
	at, err := resolve(path)
	if err != nil {
		return err
	}
	files := fileSessions(at.dir)
	for _, id := range files {
		if at.only == "" || id == at.only {
			c.add(fileEntry(filepath.Join(at.dir, filesFolder, id)))
		}
	}
	if at.database == "" {
		return nil
	}
	db, err := openDatabase(ctx, at.database, wait)
	if err != nil {
		return err
	}
	c.open = append(c.open, db)
	entries, err := db.listDevin(ctx)
	if errors.Is(err, errSchema) && len(files) > 0 {
		return nil // only a stub was left behind
	}
	c.add(slices.DeleteFunc(entries, func(e Entry) bool {
		_, newer := slices.BinarySearch(files, e.ID)
		return newer
	})...)
	return db.explain(err)
}
