package session

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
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
// Devin leaves its database behind when it moves to files, so of a session in both, the files are the newer.
func (c *Catalog) AddDevin(ctx context.Context, path string) error {
	dir, database, only := filepath.Dir(path), "", ""
	info, err := os.Stat(path)
	switch part := fileStorePart.FindStringSubmatch(absolute(path)); {
	case errors.Is(err, os.ErrNotExist): // a file store may stand where the database would
	case err != nil:
		return err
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
	if c.entries = append(c.entries, files...); database == "" && len(files) == 0 {
		return fmt.Errorf("%w at %s", ErrNoStore, path)
	}
	if c.addSource(cmp.Or(database, dir)); database == "" {
		return nil
	}
	db, err := c.openDatabase(ctx, database)
	if err != nil {
		return err
	}
	entries, err := db.listDevin(ctx)
	if errors.Is(err, errSchema) && len(files) > 0 {
		return nil // only a stub was left behind
	}
	c.entries = append(c.entries, slices.DeleteFunc(entries, func(e Entry) bool {
		_, newer := slices.BinarySearchFunc(files, e.ID, func(f Entry, id string) int { return cmp.Compare(f.ID, id) })
		return newer
	})...)
	return db.explain(err)
}

var errSchema = errors.New("not a Devin session store of a known schema")

// listDevin gates on the columns in use. A new version alone means nothing:
// Devin has its own mark for a change that breaks readers.
func (d *database) listDevin(ctx context.Context) (all []Entry, err error) {
	if missing := cmp.Or(d.lacks("sessions", "id", "working_directory", "last_activity_at", "title", "main_chain_id"),
		d.lacks("message_nodes", "session_id", "node_id", "parent_node_id", "chat_message", "metadata")); missing != "" {
		return nil, fmt.Errorf("%w: it has no column %s", errSchema, missing)
	}
	var marks [][]string
	if d.lacks("app_state", "key", "value") == "" {
		marks, err = query(ctx, d, `SELECT value FROM app_state WHERE key = 'schema_compat_version' AND trim(value, '"') != '0'`)
	}
	hidden := "ifnull(hidden, 0) != 0"
	if d.lacks("sessions", "hidden") != "" {
		hidden = "0"
	}
	rows, unlisted := query(ctx, d, `SELECT id, last_activity_at, `+hidden+` FROM sessions ORDER BY 2 DESC, 1`)
	for _, row := range rows {
		read := func(ctx context.Context) (*event.Session, error) {
			s := &event.Session{ID: row[0], Surface: Devin}
			for _, version := range slices.Concat(marks...) {
				s.Warn("Devin marks this store as changed (schema_compat_version " + version + "), so calls or claims may be misread")
			}
			return s, d.explain(d.readDevin(ctx, s))
		}
		all = append(all, Entry{ID: row[0], Source: d.path, Active: parseTime(row[1]), hidden: row[2] == "1", Read: read})
	}
	return all, cmp.Or(err, unlisted)
}

// readDevin fills in a session. It reads inside one transaction, and so never sees half of a save.
func (d *database) readDevin(ctx context.Context, s *event.Session) error {
	tx, err := d.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // nothing was written
	rows := func(text string) (found [][]string) {
		if err == nil {
			found, err = query(ctx, tx, text, s.ID)
		}
		return found
	}
	r, head := newDevinReader(s), rows(`SELECT title, working_directory, main_chain_id FROM sessions WHERE id = ?`)
	for _, row := range rows(`SELECT node_id, parent_node_id, metadata, chat_message FROM message_nodes WHERE session_id = ?`) {
		r.add(row[0], row[1], row[2], row[3])
	}
	if d.lacks("tool_call_state", "session_id", "tool_call_id", "tool_call_json", "tool_call_update_json") == "" {
		for _, row := range rows(`SELECT tool_call_id, tool_call_json, tool_call_update_json FROM tool_call_state WHERE session_id = ?`) {
			r.states[row[0]] = &callState{call: row[1], update: row[2]}
		}
	}
	if d.lacks("subagent_heads", "session_id", "agent_id", "chain_node_id") == "" {
		for _, row := range rows(`SELECT agent_id, chain_node_id FROM subagent_heads WHERE session_id = ? ORDER BY 2`) {
			r.subagents = append(r.subagents, subagent{cmp.Or(row[0], "subagent"), nodeID(row[1])})
		}
	}
	if err != nil || head == nil {
		return cmp.Or(err, fmt.Errorf("%w %q", ErrNoSession, s.ID))
	}
	s.Title, s.Dir = head[0][0], head[0][1]
	r.read(nodeID(head[0][2]))
	return nil
}

// Devin's file store keeps each session in sessions/ID, as a log and a file about it.
const filesFolder, logName, metaName = "sessions", "log.jsonl", "meta.json"

// fileSessions lists the sessions that the file store holds under dir. One that has lost
// its log, or cannot be read, is listed to be reported: the database's copy would be stale.
func fileSessions(dir string) (all []Entry) {
	folders, _ := os.ReadDir(filepath.Join(dir, filesFolder)) // most stores have no such folder
	for _, f := range folders {
		folder := filepath.Join(dir, filesFolder, f.Name())
		meta, _ := readMeta(folder)
		e := Entry{ID: f.Name(), Source: folder, Active: parseTime(meta.Get("[last_activity_at,updated_at].0").String())}
		if log, err := os.Stat(filepath.Join(folder, logName)); err != nil && nodeID(meta.Get("main_chain_id").Raw) == noNode {
			continue
		} else if err == nil && e.Active.IsZero() {
			e.Active = log.ModTime()
		}
		e.hidden, e.Read = meta.Get("hidden").Bool(), func(context.Context) (*event.Session, error) {
			s := &event.Session{ID: e.ID, Surface: Devin}
			if err := readFiles(folder, s); err != nil {
				return nil, fmt.Errorf("%s cannot be read: %w", folder, err)
			}
			return s, nil
		}
		all = append(all, e)
	}
	return all
}

func readMeta(folder string) (gjson.Result, error) {
	text, err := readText(filepath.Join(folder, metaName))
	switch meta := gjson.Parse(text); {
	case err != nil:
		return meta, err
	case !gjson.Valid(text) || !meta.IsObject():
		return meta, fmt.Errorf("%s is damaged: it is not a JSON object", metaName)
	case meta.Get("v").Int() != 1:
		return meta, fmt.Errorf("%s has version %q, and only 1 is known; try a newer devin-qa", metaName, meta.Get("v").Raw)
	default:
		return meta, nil
	}
}

// readFiles fills in a session. The log only grows, so a node's last line is its newest.
func readFiles(folder string, s *event.Session) error {
	meta, err := readMeta(folder)
	if err != nil {
		return err
	}
	text, err := readText(filepath.Join(folder, logName))
	if end := strings.LastIndexByte(text, '\n') + 1; !gjson.Valid(text[end:]) {
		text = text[:end] // Devin is still writing the last line
	}
	s.Title, s.Dir = meta.Get("title").Str, meta.Get("working_directory").Str
	r := newDevinReader(s)
	for _, l := range parseLines(text) {
		node, isNode := l.fields["node"], l.fields["kind"].Str == "node"
		if id := node.Get("id").Raw; isNode && nodeID(id) != noNode {
			r.add(id, node.Get("parent_id").Raw, decoded(node.Get("metadata")).Raw, decoded(node.Get("message")).Raw)
		} else if isNode || l.fields == nil {
			s.MarkIncomplete(fmt.Sprintf("line %d of %s is unreadable", l.number, logName))
		}
	}
	if s.Incomplete != "" && len(r.nodes) == 0 {
		return fmt.Errorf("%s is damaged: none of its lines is a JSON record of a message", logName)
	}
	r.read(nodeID(meta.Get("main_chain_id").Raw))
	return err
}
