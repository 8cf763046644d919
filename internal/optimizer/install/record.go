package install

import (
	"encoding/json"
	"errors"
	"fmt"

	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/optimizer/install/wiring"
	"token-optimizer/internal/optimizer/settings"
)

// recordVersion is the format of the install record that this build writes.
const recordVersion = 1

// Mode says whether the hooks fold commands.
type Mode = settings.Mode

// The modes. The zero Mode keeps the one on record.
const (
	Auto   = settings.ModeAuto
	After  = settings.ModeAfter
	Manual = settings.ModeManual
)

// ErrNewerRecord means that a later build did the install.
var ErrNewerRecord = errors.New("written by a newer token-optimizer; use that one")

// Record is what the installer did, so that it can tell its own work later.
type Record struct {
	Version int    `json:"version"`
	Release string `json:"release"`
	Mode    Mode   `json:"mode"`
	QA      bool   `json:"qa"`
	// Files has the SHA-256 of each file that we wrote, by file name. While one
	// is replaced it has two, so that a killed run leaves no stranger behind.
	Files map[string][]string `json:"files"`
	// Folders lists those that we created, parents first.
	Folders []string     `json:"folders,omitempty"`
	Config  ConfigRecord `json:"devin_config"`
	// Wired is set while a hook of ours may be in Devin's config, whatever the mode.
	Wired bool `json:"wired,omitempty"`
	// Uninstalled marks a record that stays only so that an edited binary is known as one.
	Uninstalled bool `json:"uninstalled,omitempty"`
}

// ConfigRecord is what it takes to return Devin's config to its old bytes.
type ConfigRecord struct {
	Created bool `json:"created,omitempty"`
	wiring.Undo
}

// LoadRecord reads the install record. With none, or with an error, it returns
// that of an install which has done nothing yet.
func LoadRecord(dirs paths.Dirs) (record Record, installed bool, err error) {
	path := settings.RecordPath(dirs)
	fresh := Record{Version: recordVersion, Mode: Manual, Files: map[string][]string{}}
	object, err := jsonc.Load(path)
	if err != nil || !object.Exists() {
		return fresh, false, err
	}
	if object.Get("version").Int() > recordVersion {
		return fresh, false, fmt.Errorf("%s: %w", path, ErrNewerRecord)
	}
	if err := json.Unmarshal([]byte(object.Raw), &record); err != nil {
		return fresh, false, fmt.Errorf("%s: %w", path, err)
	}
	if record.Version != recordVersion || !record.Mode.FoldsAfter() && record.Mode != Manual {
		return fresh, false, fmt.Errorf("%s: no version and mode that we know", path)
	}
	if record.Files == nil {
		record.Files = fresh.Files
	}
	return record, !record.Uninstalled, nil
}

// Unfinished reports whether a run was killed, and none has followed it.
func (r Record) Unfinished(dirs paths.Dirs) bool {
	for _, digests := range r.Files {
		if len(digests) > 1 {
			return true
		}
	}
	return len(leftovers(dirs)) > 0
}

func (r Record) save(dirs paths.Dirs) error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	old, err := readFile(settings.RecordPath(dirs), jsonc.MaxSize)
	if err != nil {
		return err
	}
	return change{file: old, content: string(data) + "\n", mode: 0o600}.apply()
}
