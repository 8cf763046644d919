package session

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

const sqliteMagic = "SQLite format 3\x00"

// database is an agent's SQLite file, open for reading.
type database struct {
	*sql.DB
	path string
	// columns holds those of each table.
	columns  map[string][]string
	warnings []string
}

func openDatabase(ctx context.Context, path string, wait time.Duration) (*database, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// Not immutable=1: that would miss the rows still in the write-ahead log.
	query := fmt.Sprintf("mode=ro&_pragma=busy_timeout(%d)&_pragma=query_only(1)", wait.Milliseconds())
	// A drive letter needs a slash before it, or it is taken for the URI's host.
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/"), RawQuery: query}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	d := &database{DB: db, path: path, columns: map[string][]string{}}
	const columns = `SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c
		WHERE m.type = 'table' AND m.sql NOT LIKE 'CREATE VIRTUAL%'`
	err = each(ctx, d, columns, nil, func(rows *sql.Rows) error {
		var table, column string
		err := rows.Scan(&table, &column)
		d.columns[table] = append(d.columns[table], column)
		return err
	})
	if err != nil {
		db.Close()
		return nil, d.explain(err)
	}
	return d, nil
}

func (d *database) has(table string, columns ...string) bool {
	return !slices.ContainsFunc(columns, func(c string) bool { return !slices.Contains(d.columns[table], c) })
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
func (d *database) explain(err error) error {
	if err == nil {
		return nil
	}
	var failure *sqlite.Error
	if errors.As(err, &failure) {
		switch failure.Code() & 0xff {
		case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED:
			return fmt.Errorf("%s is busy: another program holds a lock on it; try again (%w)", d.path, err)
		case sqlite3.SQLITE_CORRUPT:
			return fmt.Errorf("%s is damaged: %w", d.path, err)
		case sqlite3.SQLITE_NOTADB:
			return fmt.Errorf("%s is damaged or is not an SQLite database; give a transcript without --sessions-db (%w)",
				d.path, err)
		case sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY:
			if f, openErr := os.Open(d.path); openErr != nil {
				return openErr
			} else if f.Close() == nil {
				return fmt.Errorf("%s cannot be opened: SQLite needs its -wal and -shm files, or permission to create them in its folder (%w)", d.path, err)
			}
		}
	}
	return fmt.Errorf("%s: %w", d.path, err)
}
