package session

import (
	"bufio"
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
)

// Devin's file store keeps each session in sessions/ID, as these two files.
const (
	filesFolder = "sessions"
	logName     = "log.jsonl"
	metaName    = "meta.json"
	metaVersion = 1

	byteOrderMark = "\ufeff"
)

// fileSessions lists the sessions that the file store holds under dir.
func fileSessions(dir string) []string {
	entries, _ := os.ReadDir(filepath.Join(dir, filesFolder)) // most stores have no such folder
	var ids []string
	for _, e := range entries {
		if hasMessages(filepath.Join(dir, filesFolder, e.Name())) {
			ids = append(ids, e.Name())
		}
	}
	return ids
}

// hasMessages reports a session with a log, or one that has lost it: the database's copy would be stale.
func hasMessages(folder string) bool {
	if _, err := os.Stat(filepath.Join(folder, logName)); err == nil {
		return true
	}
	meta, _ := readMeta(folder)
	return nullInt(meta.Get("main_chain_id")).Valid
}

func readMeta(folder string) (gjson.Result, error) {
	data, err := os.ReadFile(filepath.Join(folder, metaName))
	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	meta := gjson.ParseBytes(data)
	switch {
	case err != nil:
		return meta, err
	case !gjson.ValidBytes(data) || !meta.IsObject():
		return meta, fmt.Errorf("%s is damaged: it is not a JSON object", metaName)
	case meta.Get("v").Int() != metaVersion:
		return meta, fmt.Errorf("%s has version %q, and only %d is known; try a newer devin-qa", metaName,
			meta.Get("v").Raw, metaVersion)
	}
	return meta, nil
}

// fileEntry lists the session in a folder. One that cannot be read is listed all the same, to be reported.
func fileEntry(folder string) Entry {
	meta, _ := readMeta(folder)
	at := meta.Get("[last_activity_at,updated_at].0")
	e := Entry{ID: filepath.Base(folder), Source: folder, Active: at.Time(), hidden: meta.Get("hidden").Bool()}
	if at.Type == gjson.Number {
		e.Active = unixTime(at.Int())
	} else if info, err := os.Stat(filepath.Join(folder, logName)); err == nil && e.Active.IsZero() {
		e.Active = info.ModTime()
	}
	e.Read = func(context.Context) (*event.Session, error) {
		s := &event.Session{ID: e.ID, Surface: Devin}
		if err := readFiles(folder, s); err != nil {
			return nil, fmt.Errorf("%s cannot be read: %w", folder, err)
		}
		return s, nil
	}
	return e
}

// unixTime reads a time that may be in seconds or in milliseconds.
func unixTime(t int64) time.Time {
	const firstInMilliseconds = 1e12
	if t >= firstInMilliseconds {
		return time.UnixMilli(t)
	}
	return time.Unix(t, 0)
}

// logFile is the messages of a log.jsonl, which stay on disk until they are asked for.
type logFile struct {
	file  *os.File
	lines map[int64]span
}

type span struct{ offset, length int64 }

func readFiles(folder string, session *event.Session) error {
	meta, err := readMeta(folder)
	if err != nil {
		return err
	}
	session.Title, session.Dir = meta.Get("title").Str, meta.Get("working_directory").Str
	file, err := os.Open(filepath.Join(folder, logName))
	if err != nil {
		return err
	}
	defer file.Close()
	log := &logFile{file: file, lines: map[int64]span{}}
	r := newReader(session, log)
	if err := log.index(r.forest, session); err != nil {
		return err
	}
	return r.read(nullInt(meta.Get("main_chain_id")))
}

func nullInt(v gjson.Result) sql.NullInt64 {
	return sql.NullInt64{Int64: v.Int(), Valid: v.Type == gjson.Number}
}

// index reads the shape of the session. The log only grows, so a node's last line is its newest.
func (l *logFile) index(f *forest, session *event.Session) error {
	in := bufio.NewReader(l.file)
	var offset int64
	damaged := 0
	for number := 1; ; number++ {
		line, err := in.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if rest, marked := bytes.CutPrefix(line, []byte(byteOrderMark)); marked {
			line, offset = rest, offset+int64(len(byteOrderMark))
		}
		record := gjson.ParseBytes(line)
		node := record.Get("node")
		switch id := nullInt(node.Get("id")); {
		case len(bytes.TrimSpace(line)) == 0:
		case !gjson.ValidBytes(line) && err != nil: // Devin is still writing it
		case !gjson.ValidBytes(line), record.Get("kind").Str == "node" && !id.Valid:
			damaged++
			session.MarkIncomplete(fmt.Sprintf("line %d of %s is unreadable", number, logName))
		case record.Get("kind").Str == "node":
			f.add(id.Int64, nullInt(node.Get("parent_id")), decoded(node.Get("metadata")).Raw)
			l.lines[id.Int64] = span{offset, int64(len(line))}
		}
		if offset += int64(len(line)); err != nil {
			break
		}
	}
	if damaged > 0 && len(l.lines) == 0 {
		return fmt.Errorf("%s is damaged: none of its lines is a JSON record of a message", logName)
	}
	return nil
}

func (l *logFile) message(id int64) (string, error) {
	line := make([]byte, l.lines[id].length)
	_, err := l.file.ReadAt(line, l.lines[id].offset)
	return decoded(gjson.GetBytes(line, "node.message")).Raw, err
}

func (l *logFile) eachWithCalls(visit func(id int64, message string)) error {
	for _, id := range slices.Sorted(maps.Keys(l.lines)) {
		message, err := l.message(id)
		if err != nil {
			return err
		}
		visit(id, message)
	}
	return nil
}
