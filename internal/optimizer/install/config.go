package install

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/install/jsonedit"
)

// Standing is an entry as a config has it.
type Standing struct {
	State   State
	Command string // the line that the host would run; empty if Missing
	Program string // the path of ours in that line
	Fires   bool   // the host would run it for the entry's tool
}

// Inspect says how an entry stands in a host's config.
func Inspect(s host.Setup, entry host.Entry) (Standing, error) {
	f, err := readFile(s.Config, jsonc.MaxSize)
	switch {
	case err != nil:
		return Standing{}, err
	case !s.OwnsConfig() || f.text == "":
	case f.text == s.Files[0].Text:
		return Standing{Wired, entry.Command(), entry.Program, true}, nil
	default:
		return Standing{State: Edited}, nil
	}
	config, err := openHooks(f.text, Undo{})
	if err != nil {
		return Standing{}, fmt.Errorf("%s: %w", f.path, err)
	}
	return config.inspect(entry), nil
}

// mayHaveEntry goes by our name where the config cannot be parsed.
func mayHaveEntry(s host.Setup, entry host.Entry) bool {
	standing, err := Inspect(s, entry)
	if err != nil {
		named, _ := configNamesUs(s)
		return named
	}
	return standing.Command != ""
}

// configNamesUs needs no valid JSON, nor even UTF-8.
func configNamesUs(s host.Setup) (bool, error) {
	f, err := readFile(s.Config, jsonc.MaxSize)
	text := strings.ReplaceAll(f.text, "\x00", "")
	names := func(entry host.Entry) bool { return strings.Contains(text, filepath.Base(entry.Program)) }
	return slices.ContainsFunc(s.Entries(), names), err
}

// CheckEditable says why an install could not put the entries in a host's config.
func CheckEditable(dirs paths.Dirs, s host.Setup, entries ...host.Entry) error {
	j := job{Installer: Installer{Dirs: dirs, Out: io.Discard}}
	return j.planConfig(s, entries, nil)
}

// planHooks plans the edit of a host's config, or says why there can be none.
func (j *job) planHooks(s host.Setup, add, remove []host.Entry) {
	err := j.planConfig(s, add, remove)
	if err == nil {
		return
	}
	advice := "mend it and run this again"
	if len(add) > 0 {
		advice += ", or merge this into it yourself, so that no key stands twice:\n" + strings.TrimSpace(snippet(add))
	} else if len(remove) > 0 {
		advice += ", or take our hook entries out of it yourself"
	}
	j.fail("%s's config is left alone: %w\n%s", s.Title, err, advice)
}

func (j *job) planConfig(s host.Setup, add, remove []host.Entry) error {
	if s.OwnsConfig() {
		return nil
	}
	f, err := readFile(s.Config, jsonc.MaxSize)
	if err != nil {
		return err
	}
	record := j.record.host(s.Name)
	created := record.Config.Created
	config, err := openHooks(f.text, record.Config.Undo)
	if err == nil {
		// What the record knows holds only as long as some entry of ours is in the file.
		if !slices.ContainsFunc(s.Entries(), func(entry host.Entry) bool { return len(config.find(entry)) > 0 }) {
			created, config.undo = !f.exists(), Undo{Empty: map[string]string{}}
		}
		err = j.editEntries(s, config, add, remove)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	edit, err := f.edited(config.String(), s.Title+"'s hooks")
	if err != nil || len(add) == 0 && edit.content == f.text {
		return err
	}
	edit.remove = created && edit.content == "" && !f.isLink()
	record.Config = ConfigRecord{Created: created, Undo: config.undo}
	j.changes = append(j.changes, edit)
	return nil
}

func (j *job) editEntries(s host.Setup, config *hookConfig, add, remove []host.Entry) error {
	for _, entry := range add {
		state, err := config.add(entry)
		if err != nil {
			return err
		}
		if state == Edited {
			j.say("kept", "your edit of our %s hook", entry.Event)
		}
	}
	anyStuck := false
	for _, entry := range remove {
		stuck, err := config.remove(entry, add...)
		if err != nil {
			return err
		}
		anyStuck = anyStuck || stuck
	}
	if anyStuck {
		j.fail("a hook in %s runs our program together with something of yours, so it stays; "+
			"take our part out of its command", s.Config)
	}
	if _, err := jsonedit.Parse(config.root.String()); err != nil {
		return fmt.Errorf("after the edit it would be %w", err)
	}
	return nil
}
