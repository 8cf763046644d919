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
)

// Inspect says how an entry stands in a host's config.
func Inspect(s host.Setup, entry host.Entry) (Standing, error) {
	f, err := readFile(s.Config, jsonc.MaxSize)
	if err != nil {
		return Standing{}, err
	}
	if s.OwnsConfig() {
		return inspectOwn(f.text, s.Own, entry), nil
	}
	standing, err := inspect(f.text, entry)
	if err != nil {
		return standing, fmt.Errorf("%s: %w", f.path, err)
	}
	if standing.State == Stale && sameFile(filepath.Dir(standing.Program), filepath.Dir(entry.Program)) {
		standing.State = Wired // the same home, reached through a link
	}
	return standing, nil
}

func hasEntry(s host.Setup, entry host.Entry) bool {
	standing, _ := Inspect(s, entry)
	return standing.Command != ""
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

// CheckEditable says why an install could not put the entries in a host's config.
func CheckEditable(dirs paths.Dirs, s host.Setup, entries ...host.Entry) error {
	if s.OwnsConfig() {
		return nil
	}
	j := job{Installer: Installer{Dirs: dirs, Out: io.Discard}}
	return j.planConfig(s, entries, nil)
}

// configNamesUs needs no valid JSON, nor even UTF-8.
func configNamesUs(s host.Setup) (bool, error) {
	f, err := readFile(s.Config, jsonc.MaxSize)
	text := strings.ReplaceAll(f.text, "\x00", "")
	names := func(entry host.Entry) bool { return strings.Contains(text, filepath.Base(entry.Program)) }
	return slices.ContainsFunc(s.Entries(), names), err
}

func hooksLabel(s host.Setup) string { return s.Title + "'s hooks" }

// planHooks plans the edit of a host's config, or says why there can be none.
func (j *job) planHooks(s host.Setup, add, remove []host.Entry) {
	switch {
	case s.OwnsConfig() && len(add) > 0:
		j.planOwnFile(s.Config, s.Own, hooksLabel(s))
	case s.OwnsConfig() && len(remove) > 0:
		j.steps = append(j.steps, j.removal(s.Config, hooksLabel(s)))
	case s.Own == "":
		if err := j.planConfig(s, add, remove); err != nil {
			j.fail("%s's config is left alone: %w\n%s", s.Title, err, editAdvice(add, remove))
		}
	}
}

func editAdvice(add, remove []host.Entry) string {
	advice := "mend it and run this again"
	if text, err := snippet(add); err == nil && len(add) > 0 {
		advice += ", or merge this into it yourself, so that no key stands twice:\n" + strings.TrimSpace(text)
	} else if len(remove) > 0 {
		advice += ", or take our hook entries out of it yourself"
	}
	return advice
}

func (j *job) planConfig(s host.Setup, add, remove []host.Entry) error {
	f, err := readFile(s.Config, jsonc.MaxSize)
	if err != nil {
		return err
	}
	record := j.record.host(s.Name)
	config, created, err := openConfig(s, f, record.Config)
	if err == nil {
		err = j.rewire(s, config, add, remove)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	edit := f.edited(config.String())
	edit.remove = created && edit.content == "" && !f.isLink()
	if edit.content != f.text {
		if err := f.checkWritable(); err != nil {
			return err
		}
	} else if len(add) == 0 {
		return nil
	}
	record.Config = ConfigRecord{Created: created, Undo: config.Undo()}
	j.steps = append(j.steps, step{change: edit, label: hooksLabel(s), usersOwn: true})
	return nil
}

// openConfig also says whether the file is there only because of us. What the
// record knows holds only as long as some entry of ours is in the file.
func openConfig(s host.Setup, f file, record ConfigRecord) (config *hookConfig, created bool, err error) {
	config, err = openHooks(f.text, record.Undo)
	if err != nil || config.Has(s.Entries()...) {
		return config, record.Created, err
	}
	config, err = openHooks(f.text, Undo{})
	return config, !f.exists(), err
}

func (j *job) rewire(s host.Setup, config *hookConfig, add, remove []host.Entry) error {
	for _, entry := range add {
		state, err := config.Add(entry)
		if err != nil {
			return err
		}
		if state == Edited {
			j.say("kept", "your edit of our %s hook", entry.Event)
		}
	}
	stuck := false
	for _, entry := range remove {
		if err := config.Remove(entry, add...); err != nil {
			return err
		}
		stuck = stuck || config.HasOther(entry, add...)
	}
	if stuck {
		j.fail("a hook in %s runs our program together with something of yours, so it stays; "+
			"take our part out of its command", s.Config)
	}
	return nil
}
