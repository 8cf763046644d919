package session

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// database is an agent's SQLite file, open for reading.
type database struct {
	*sql.DB
	path string
	// columns holds each of its columns, as table.column.
	columns []string
}

// openDatabase opens a database until the catalog is closed. A read waits three seconds for a writer's lock.
func (c *Catalog) openDatabase(ctx context.Context, path string) (*database, error) {
	// A drive letter needs a slash before it, or it is taken for the URI's host.
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute(path)), "/")}
	// Not immutable=1: that would miss the rows still in the write-ahead log.
	db, err := sql.Open("sqlite", uri.String()+"?mode=ro&_pragma=busy_timeout(3000)&_pragma=query_only(1)")
	if err != nil {
		return nil, err
	}
	c.open = append(c.open, db)
	d := &database{DB: db, path: path}
	rows, err := query(ctx, d, `SELECT m.name || '.' || c.name FROM sqlite_master m, pragma_table_info(m.name) c
		WHERE m.type = 'table' AND m.sql NOT LIKE 'CREATE VIRTUAL%'`)
	d.columns = slices.Concat(rows...)
	return d, d.explain(err)
}

// lacks returns the first of a table's columns that is missing, or "".
func (d *database) lacks(table string, columns ...string) string {
	for _, name := range columns {
		if !slices.Contains(d.columns, table+"."+name) {
			return table + "." + name
		}
	}
	return ""
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// query returns every row as text, with "" for NULL. It fails if the rows end early.
// Devin copies messages many times over, so equal values share their memory.
func query(ctx context.Context, q querier, text string, args ...any) (all [][]string, err error) {
	rows, err := q.QueryContext(ctx, text, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, _ := rows.Columns() // it fails only once the rows are closed
	values, targets, known := make([]sql.NullString, len(columns)), make([]any, len(columns)), map[string]string{}
	for i := range values {
		targets[i] = &values[i]
	}
	for rows.Next() && err == nil {
		err = rows.Scan(targets...)
		row := make([]string, len(values))
		for i, v := range values {
			if row[i] = known[v.String]; row[i] == "" {
				row[i], known[v.String] = v.String, v.String
			}
		}
		all = append(all, row)
	}
	return all, errors.Join(err, rows.Err())
}

// sqliteTroubles words SQLite's errors for the user.
var sqliteTroubles = map[int]string{
	sqlite3.SQLITE_BUSY:     " is busy; try again once the program that locks it is done",
	sqlite3.SQLITE_CORRUPT:  " is damaged",
	sqlite3.SQLITE_NOTADB:   " is damaged or is not an SQLite database; give a transcript without --sessions-db",
	sqlite3.SQLITE_CANTOPEN: " cannot be opened; SQLite needs permission to read it, and to create its -wal and -shm files",
	sqlite3.SQLITE_READONLY: " cannot be opened; SQLite needs its -wal and -shm files, or permission to create them",
}

// explain names the database and the cause of an error.
func (d *database) explain(err error) error {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return fmt.Errorf("%s%s: %w", d.path, sqliteTroubles[failure.Code()&0xff], err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", d.path, err)
	}
	return nil
}
