package sample

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// WriteFiles saves a session under dir as Devin's file store does, last active at a Unix time.
func WriteFiles(dir string, s *Session, active int64) error {
	folder := filepath.Join(dir, "sessions", s.ID)
	var log strings.Builder
	for id, n := range s.Nodes {
		parent := "null"
		if n.Parent >= 0 {
			parent = strconv.Itoa(n.Parent)
		}
		fmt.Fprintf(&log, `{"kind":"node","at":%d,"node":{"id":%d,"parent_id":%s,"metadata":%s,"message":%s}}`+"\n",
			active, id, parent, n.Metadata, n.Message)
	}
	meta := JSON(Object{
		"v": 1, "id": s.ID, "working_directory": Dir, "title": s.Title, "hidden": s.Hidden, "main_chain_id": s.Tip,
		"last_activity_at": active,
	})
	return errors.Join(os.MkdirAll(folder, 0o700),
		os.WriteFile(filepath.Join(folder, "log.jsonl"), []byte(log.String()), 0o600),
		os.WriteFile(filepath.Join(folder, "meta.json"), []byte(meta), 0o600))
}
