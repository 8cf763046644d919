package session

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/session/event"
)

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
