package install

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"token-optimizer/hooks"
	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/optimizer/install/wiring"
)

// allEntries lists every hook entry that an install can write.
func allEntries(dirs paths.Dirs) []hooks.Entry { return append(hooks.Folding(dirs), hooks.Audit(dirs)) }

// Standing says how an entry stands in Devin's config.
func Standing(dirs paths.Dirs, entry hooks.Entry) (wiring.Standing, error) {
	f, err := readFile(dirs.DevinConfig(), jsonc.MaxSize)
	if err != nil {
		return wiring.Standing{}, err
	}
	standing, err := wiring.Inspect(f.text, entry)
	if err != nil {
		return standing, fmt.Errorf("%s: %w", f.path, err)
	}
	if standing.State == wiring.Stale && sameFile(filepath.Dir(standing.Program), dirs.Bin()) {
		standing.State = wiring.Wired // the same home, reached through a link
	}
	return standing, nil
}

// CheckEditable says why an install could not put the entries in Devin's config.
func CheckEditable(dirs paths.Dirs, entries ...hooks.Entry) error {
	j := job{Installer: Installer{Dirs: dirs, Out: io.Discard}}
	return j.planConfig(entries, nil)
}

// configNamesUs needs no valid JSON, nor even UTF-8.
func (j *job) configNamesUs() (bool, error) {
	f, err := readFile(j.Dirs.DevinConfig(), jsonc.MaxSize)
	text := strings.ReplaceAll(f.text, "\x00", "")
	return strings.Contains(text, paths.Name) || strings.Contains(text, hooks.Auditor), err
}

// planHooks plans the edit of Devin's config, or says why there can be none.
func (j *job) planHooks(add, remove []hooks.Entry) {
	err := j.planConfig(add, remove)
	if err == nil {
		return
	}
	advice := "mend it and run this again"
	if snippet, err := wiring.Snippet(add); err == nil && len(add) > 0 {
		advice += ", or merge this into it yourself, so that no key stands twice:\n" + strings.TrimSpace(snippet)
	} else if len(remove) > 0 {
		advice += ", or take our hook entries out of it yourself"
	}
	j.fail("Devin's config is left alone: %w\n%s", err, advice)
}

func (j *job) planConfig(add, remove []hooks.Entry) error {
	f, err := readFile(j.Dirs.DevinConfig(), jsonc.MaxSize)
	if err != nil {
		return err
	}
	config, created, err := j.openConfig(f)
	if err == nil {
		err = j.rewire(config, add, remove)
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
	j.record.Config = ConfigRecord{Created: created, Undo: config.Undo()}
	j.steps = append(j.steps, step{change: edit, label: "Devin's hooks", usersOwn: true})
	return nil
}

// openConfig also says whether the file is there only because of us. What the
// record knows holds only as long as some entry of ours is in the file.
func (j *job) openConfig(f file) (config *wiring.Config, created bool, err error) {
	config, err = wiring.Open(f.text, j.record.Config.Undo)
	if err != nil || config.Has(allEntries(j.Dirs)...) {
		return config, j.record.Config.Created, err
	}
	config, err = wiring.Open(f.text, wiring.Undo{})
	return config, !f.exists(), err
}

func (j *job) rewire(config *wiring.Config, add, remove []hooks.Entry) error {
	for _, entry := range add {
		state, err := config.Add(entry)
		if err != nil {
			return err
		}
		if state == wiring.Edited {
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
		j.fail("a hook in %s runs our program together with something of yours, so it stays; take our part out of its command", j.Dirs.DevinConfig())
	}
	return nil
}
