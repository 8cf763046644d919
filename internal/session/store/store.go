// Package store reads Devin's sessions.db. It never writes to it, sees what a
// live writer has committed, and reads each session in one transaction. A
// store that cannot be read in full is an error, never an empty session.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// newestSchema is the last schema version whose shape is known.
const newestSchema = 17

// BusyWait is how long a read should wait for a writer that locks the store.
const BusyWait = 3 * time.Second

// ErrNoSession means that the store is sound but has no such session.
var ErrNoSession = errors.New("no session")

// Store is an open sessions.db.
type Store struct {
	// Path is the database file.
	Path     string
	db       *sql.DB
	columns  map[string][]string
	warnings []string
}

// Open opens the database at path, or the one in that folder, read-only.
func Open(ctx context.Context, path string, wait time.Duration) (*Store, error) {
	path, err := resolve(path)
	if err != nil {
		return nil, err
	}
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// Not immutable=1: that would miss the rows still in the write-ahead log.
	query := fmt.Sprintf("mode=ro&_pragma=busy_timeout(%d)&_pragma=query_only(1)", wait.Milliseconds())
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: abs, RawQuery: query}).String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	s := &Store{Path: path, db: db, columns: map[string][]string{}}
	if err := s.checkSchema(ctx); err != nil {
		db.Close()
		return nil, s.explain(err)
	}
	return s, nil
}

// Close releases the database.
func (s *Store) Close() error { return s.db.Close() }

// checkSchema gates on the columns in use; a newer version is only a warning.
func (s *Store) checkSchema(ctx context.Context) error {
	const columns = `SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c WHERE m.type = 'table'
		AND m.name IN ('sessions', 'message_nodes', 'tool_call_state', 'subagent_heads', 'refinery_schema_history')`
	err := each(ctx, s.db, columns, nil, func(rows *sql.Rows) error {
		var table, column string
		err := rows.Scan(&table, &column)
		s.columns[table] = append(s.columns[table], column)
		return err
	})
	if err != nil {
		return err
	}
	for _, need := range [][]string{
		{"sessions", "id", "working_directory", "last_activity_at", "title", "main_chain_id"},
		{"message_nodes", "session_id", "node_id", "parent_node_id", "chat_message", "metadata"},
	} {
		for _, column := range need[1:] {
			if s.has(need[0], column) {
				continue
			}
			if len(fileSessions(filepath.Dir(s.Path))) > 0 {
				return fileStoreError("the sessions folder beside it")
			}
			return fmt.Errorf("not a Devin session store of a known schema: it has no column %s.%s", need[0], column)
		}
	}
	if !s.has("refinery_schema_history", "version") {
		return nil
	}
	var version sql.NullInt64
	if err := s.db.QueryRowContext(ctx, `SELECT MAX(version) FROM refinery_schema_history`).Scan(&version); err != nil {
		return err
	}
	if version.Int64 > newestSchema {
		s.warnings = append(s.warnings, fmt.Sprintf("the store has schema version %d; the newest known is %d", version.Int64, newestSchema))
	}
	return nil
}

func (s *Store) has(table string, columns ...string) bool {
	return !slices.ContainsFunc(columns, func(c string) bool { return !slices.Contains(s.columns[table], c) })
}

// Unread returns a notice if sessions lie beside the database in Devin's file
// store, so that a list of the database is not taken for all there is.
func (s *Store) Unread() error {
	if n := len(fileSessions(filepath.Dir(s.Path))); n > 0 {
		return fileStoreError(fmt.Sprintf("%d session(s) in %s", n, filepath.Join(filepath.Dir(s.Path), "sessions")))
	}
	return nil
}

// Recent returns session ids, the last active first: limit of them, or all for 0.
func (s *Store) Recent(ctx context.Context, limit int) ([]string, error) {
	if limit == 0 {
		limit = -1
	}
	ids, err := s.ids(ctx, `SELECT id FROM sessions
		ORDER BY iif(last_activity_at >= 1e12, last_activity_at / 1000, last_activity_at) DESC, id LIMIT ?`, limit)
	if err != nil || len(ids) > 0 {
		return ids, err
	}
	if err := s.Unread(); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("%ws in %s", ErrNoSession, s.Path)
}

// Find returns the session with this id, or the only one that it begins.
func (s *Store) Find(ctx context.Context, prefix string) (string, error) {
	const shown = 5
	ids, err := s.ids(ctx, `SELECT id FROM sessions WHERE id >= ?1 AND id < ?1 || char(1114111) ORDER BY id LIMIT ?2`, prefix, shown+1)
	switch {
	case err != nil:
		return "", err
	case len(ids) == 1 || len(ids) > 1 && ids[0] == prefix:
		return ids[0], nil
	case len(ids) > shown:
		ids[shown] = "…"
		fallthrough
	case len(ids) > 1:
		return "", fmt.Errorf("session prefix %q is ambiguous: %s", prefix, strings.Join(ids, ", "))
	}
	for _, id := range fileSessions(filepath.Dir(s.Path)) {
		if strings.HasPrefix(id, prefix) {
			return "", fileStoreError("session " + id)
		}
	}
	return "", fmt.Errorf("%w %q in %s", ErrNoSession, prefix, s.Path)
}

func (s *Store) ids(ctx context.Context, query string, args ...any) ([]string, error) {
	var ids []string
	err := each(ctx, s.db, query, args, func(rows *sql.Rows) error {
		var id string
		err := rows.Scan(&id)
		ids = append(ids, id)
		return err
	})
	return ids, s.explain(err)
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// each calls scan for every row, and fails if the rows end early.
func each(ctx context.Context, q querier, query string, args []any, scan func(*sql.Rows) error) error {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// explain names the store and the cause in the user's terms.
func (s *Store) explain(err error) error {
	if err == nil {
		return nil
	}
	var failure *sqlite.Error
	if errors.As(err, &failure) {
		switch failure.Code() & 0xff {
		case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED:
			return fmt.Errorf("%s is busy: another program holds a lock on it; try again (%w)", s.Path, err)
		case sqlite3.SQLITE_CORRUPT:
			return fmt.Errorf("%s is damaged: %w", s.Path, err)
		case sqlite3.SQLITE_NOTADB:
			return fmt.Errorf("%s is damaged or is not an SQLite database; for a transcript use --transcript (%w)", s.Path, err)
		case sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY:
			if f, openErr := os.Open(s.Path); openErr != nil {
				return openErr
			} else if f.Close() == nil {
				return fmt.Errorf("%s cannot be opened: SQLite needs its -wal and -shm files, or permission to create them in its folder (%w)", s.Path, err)
			}
		}
	}
	return fmt.Errorf("%s: %w", s.Path, err)
}
