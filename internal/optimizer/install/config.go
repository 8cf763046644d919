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
	"token-optimizer/internal/optimizer/settings"
)

// Standing is an entry as a config has it.
type Standing struct {
	State   State
	Command string // the line that the host would run; empty if Missing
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
		return Standing{Wired, entry.Command(), true}, nil
	default:
		return Standing{State: Edited}, nil
	}
	config, err := openHooks(f.text, Undo{})
	if err != nil {
		return Standing{}, fmt.Errorf("%s: %w", f.path, err)
	}
	found := config.findFor(entry)
	if len(found) == 0 {
		return Standing{State: Missing}, nil
	}
	h := found[0]
	standing := Standing{h.state(entry), h.command.Text(), h.sees(entry.Tool) && field(h.item(), "type") == "command"}
	if len(found) > 1 {
		standing.State = Repeated
	}
	return standing, nil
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
	advice := "correct it and run this again"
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
	edit, err := f.edited(config.text, s.Title+"'s hooks")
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
	return nil
}

// planSettings changes the chosen settings, and keeps the rest of the file.
func (j *job) planSettings(opts Options) error {
	if opts.FoldFailures == nil && opts.FoldRepeats == nil {
		return nil
	}
	f, err := readFile(settings.Path(j.Dirs), jsonc.MaxSize)
	if err != nil {
		return err
	}
	text, label := f.text+jsonedit.Starter(f.text), []string{}
	if !f.exists() {
		text = fmt.Sprintf("{\n  \"version\": %d\n}\n", settings.Version)
	}
	for i, chosen := range []*bool{opts.FoldFailures, opts.FoldRepeats} {
		if key := []string{"fold_failures", "fold_repeats"}[i]; chosen != nil {
			if text, err = jsonedit.Set(text, key, fmt.Sprint(*chosen)); err != nil {
				return fmt.Errorf("%s: %w", f.path, err)
			}
			label = append(label, fmt.Sprintf("%s is %t", key, *chosen))
		}
	}
	edit, err := f.edited(text, strings.Join(label, ", "))
	if err == nil {
		j.changes = append(j.changes, edit)
	}
	return err
}
