// Package install puts the binary, the skill, the hooks and the plugins in place, and takes
// them away again. It writes and removes only what is ours. Each file is
// replaced whole, and the record goes first, so that a run may be killed at
// any point and the next one finishes the work.
package install

import (
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"token-optimizer/internal/files"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/version"
)

// Options are the user's choices. One that is left zero stays as it was.
type Options struct {
	Source       string   // the binary to install; extras are taken from beside it
	Hosts        []string // those to add, and to give the mode
	Mode         Mode
	FoldFailures *bool
	FoldRepeats  *bool
	Challenge    *bool           // whether devin-qa sends a disputed claim back to the agent
	Extras       map[string]bool // by flag, whether to have it
}

// Install installs or upgrades, for every host on record. With an error, none of the files was written.
func (in Installer) Install(opts Options) (Result, error) {
	j, err := in.begin()
	if err != nil {
		return Result{}, err
	}
	defer j.lock.Close()
	j.record.Uninstalled = false
	if err := j.chooseHosts(opts); err != nil {
		return Result{}, err
	}
	if err := j.planBinary(opts.Source, j.Dirs.Binary(), "the binary"); err != nil {
		return Result{}, err
	}
	for _, x := range Extras() {
		if err := j.planExtra(x, opts); err != nil {
			return Result{}, err
		}
	}
	if err := j.chooseChallenge(opts); err != nil {
		return Result{}, err
	}
	if err := j.planSettings(opts); err != nil {
		j.fail("the settings were not changed: %w", err)
	}
	for _, s := range j.record.Installed(j.Dirs) {
		j.planHost(s, opts)
	}
	if err := j.commit(); err != nil {
		return Result{}, err
	}
	j.removeFolders()
	return Result{Record: j.record, Problems: j.problems}, nil
}

// planBinary refuses the whole install if the place is taken, since the skill
// and the hooks would then run a program that is not ours.
func (j *job) planBinary(source, path, label string) error {
	if sameFile(source, path) && j.record.Owner(j.Dirs, path) == Changed {
		// On record as ours, it would be overwritten by the next upgrade.
		j.say("kept", "%s (it is %s)", j.short(path), Changed)
		return nil
	}
	content, err := files.Read(source, maxBinary)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", label, err)
	}
	if old, _ := readFile(path, maxBinary); old.text != string(content) {
		if err := j.checkRecorded(path); err != nil {
			return err
		}
	}
	if owner := j.planFile(path, string(content), 0o755, label); owner != Ours {
		return fmt.Errorf("%s is %s, so nothing was installed; move it away and run this again", path, owner)
	}
	return nil
}

// planFile returns Ours if the file will have the content, and else what stands in the way.
func (j *job) planFile(path, content string, mode fs.FileMode, label string) Ownership {
	f, owner := j.record.examine(j.Dirs, path)
	if owner != Absent && owner != Ours && f.text != content {
		return owner
	}
	j.changes = append(j.changes, change{file: f, label: label, content: content, mode: mode})
	return Ours
}

// commit writes the record, then the changes, then the record of how they went.
func (j *job) commit() error {
	j.record.Release = version.String()
	if err := j.saveRecord(j.intent()); err != nil {
		return fmt.Errorf("nothing was installed: %w", err)
	}
	for _, s := range j.changes {
		done := j.perform(s)
		switch name := filepath.Base(s.path); {
		case !done && s.path == j.Dirs.Binary():
			return nil // all the rest would point at it
		case !done || s.usersOwn:
		case s.remove:
			if j.record.Owner(j.Dirs, s.path) != Changed {
				delete(j.record.Files, name)
			}
		default:
			j.record.Files[name] = []string{digest(s.content)}
		}
	}
	for _, s := range j.record.Installed(j.Dirs) {
		if named, err := configNamesUs(s); err == nil {
			j.record.Hosts[s.Name].Wired = named
		}
	}
	if err := j.saveRecord(j.record); err != nil {
		j.fail("%w", err)
	}
	return nil
}

// intent is a record that holds whether the changes have happened yet or not.
func (j *job) intent() Record {
	written := []string{settings.RecordPath(j.Dirs), j.Dirs.State()} // the second is made on first use
	files := maps.Clone(j.record.Files)
	for _, s := range j.changes {
		if s.remove {
			continue
		}
		written = append(written, s.target)
		if name := filepath.Base(s.path); !s.usersOwn {
			files[name] = []string{digest(s.content)}
			if s.exists() && s.text != s.content {
				files[name] = append(files[name], digest(s.text))
			}
		}
	}
	for _, path := range written {
		j.record.Folders = append(j.record.Folders, missingFolders(path)...)
	}
	j.record.Folders = slices.Compact(slices.Sorted(slices.Values(j.record.Folders)))
	intent := j.record
	intent.Files = files
	return intent
}
