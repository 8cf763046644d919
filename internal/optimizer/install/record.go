package install

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/optimizer/settings"
)

// recordVersion is the format of the install record that this build writes.
const recordVersion = 2

// Mode says which hooks a host has.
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
	Version int                    `json:"version"`
	Release string                 `json:"release"`
	Hosts   map[string]*HostRecord `json:"hosts"`
	// Extras has the flag of each optional program.
	Extras []string `json:"extras,omitempty"`
	// Challenge is set while devin-qa has its Stop hook.
	Challenge bool `json:"challenge,omitempty"`
	// Files has the SHA-256 of each file that we wrote, by file name. While one
	// is replaced it has two, so that a killed run leaves no stranger behind.
	Files map[string][]string `json:"files"`
	// Folders lists those that we created, parents first.
	Folders []string `json:"folders,omitempty"`
	// Uninstalled marks a record that stays only so that an edited binary is known as one.
	Uninstalled bool `json:"uninstalled,omitempty"`
}

// HostRecord is what the installer did for one host.
type HostRecord struct {
	Mode Mode `json:"mode"`
	// Wired is set while a hook of ours may be in the host's config, whatever the mode.
	Wired  bool         `json:"wired,omitempty"`
	Config ConfigRecord `json:"config,omitzero"`
	// Env has the variables that moved the config from its usual place.
	Env map[string]string `json:"env,omitempty"`
}

// ConfigRecord is what it takes to return a host's config to its old bytes.
type ConfigRecord struct {
	Created bool `json:"created,omitempty"`
	Undo
}

// storedRecord adds the fields of version 1, which knew only Devin. Mode is
// still written, and is where the hook reads Devin's.
type storedRecord struct {
	Record
	Mode   Mode         `json:"mode"`
	QA     bool         `json:"qa,omitempty"`
	Config ConfigRecord `json:"devin_config,omitzero"`
	Wired  bool         `json:"wired,omitempty"`
}

func newRecord() Record {
	return Record{Version: recordVersion, Hosts: map[string]*HostRecord{}, Files: map[string][]string{}}
}

// LoadRecord reads the install record. With none, or with an error, it returns
// that of an install which has done nothing yet.
func LoadRecord(dirs paths.Dirs) (record Record, installed bool, err error) {
	path := settings.RecordPath(dirs)
	object, err := jsonc.Load(path)
	if err != nil || !object.Exists() {
		return newRecord(), false, err
	}
	if object.Get("version").Int() > recordVersion {
		return newRecord(), false, fmt.Errorf("%s: %w", path, ErrNewerRecord)
	}
	if record, err = parseRecord(object.Raw); err != nil {
		return newRecord(), false, fmt.Errorf("%s: %w", path, err)
	}
	return record, !record.Uninstalled, nil
}

func parseRecord(text string) (Record, error) {
	stored := storedRecord{Record: Record{Hosts: map[string]*HostRecord{}, Files: map[string][]string{}}}
	err := json.Unmarshal([]byte(text), &stored)
	r := stored.Record
	if err != nil || r.Version < 1 || r.Hosts == nil || r.Files == nil {
		return r, cmp.Or(err, errors.New("no version, hosts or files"))
	}
	if r.Version == 1 && !r.Uninstalled {
		r.Hosts[Devin] = &HostRecord{Wired: stored.Wired, Config: stored.Config}
		if stored.QA {
			r.Extras = []string{Auditor}
		}
	}
	r.host(Devin).Mode = stored.Mode
	for name, h := range r.Hosts {
		if h == nil || !slices.Contains([]Mode{Auto, After, Manual}, h.Mode) {
			return r, fmt.Errorf("no mode that we know for %s", name)
		}
	}
	return r, nil
}

// Has reports whether the install is for the host.
func (r Record) Has(host string) bool { return r.Hosts[host] != nil }

// Mode is Manual for a host that is not on record.
func (r Record) Mode(host string) Mode { return r.host(host).Mode }

// HasExtra reports whether the optional program of that flag is installed.
func (r Record) HasExtra(flag string) bool { return slices.Contains(r.Extras, flag) }

// host returns a throw-away record for a host that has none.
func (r Record) host(name string) *HostRecord {
	if r.Has(name) {
		return r.Hosts[name]
	}
	return &HostRecord{Mode: Manual}
}

// Unfinished reports whether a run was killed, and none has followed it.
func (r Record) Unfinished(dirs paths.Dirs) bool {
	for _, digests := range r.Files {
		if len(digests) > 1 {
			return true
		}
	}
	return len(r.leftovers(dirs)) > 0
}

func (j *job) saveRecord(r Record) error {
	r.Version = recordVersion
	data, err := json.MarshalIndent(storedRecord{Record: r, Mode: r.Mode(Devin)}, "", "  ")
	if err != nil || j.DryRun {
		return err
	}
	old, err := readFile(settings.RecordPath(j.Dirs), jsonc.MaxSize)
	if err != nil {
		return err
	}
	return change{file: old, content: string(data) + "\n", mode: 0o600}.apply()
}
