package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/optimizer/state"
)

// Uninstall removes the hooks, skill and plugin of the named hosts, or else of all.
// With the last host go the binaries; with purge, also the captures, the ledger
// and the settings. If hooks cannot be removed it turns them off and keeps the
// rest, so that it can be run again.
func (in Installer) Uninstall(purge bool, hosts ...string) (Result, error) {
	j, err := in.begin()
	if err != nil {
		return Result{}, err
	}
	defer j.lock.Close()
	if err := j.checkRecorded(j.Dirs.Binary()); err != nil {
		return Result{}, err
	}
	goes := func(s host.Setup) bool { return len(hosts) == 0 || slices.Contains(hosts, s.Name) }
	staying := slices.DeleteFunc(j.record.Installed(j.Dirs), goes)
	if purge && len(staying) > 0 {
		return Result{}, fmt.Errorf("%s still uses what --purge would remove, so nothing was changed; "+
			"name no host to remove everything", staying[0].Title)
	}
	for _, s := range j.record.Setups(j.Dirs) {
		if slices.Contains(hosts, s.Name) && j.record.Hosts[s.Name] == nil {
			j.say("not there", "%s is not on the install record", s.Title)
		}
		if goes(s) {
			j.removeHost(s)
		}
	}
	if len(j.record.Hosts) == 0 && len(j.problems) == 0 {
		j.removeShared(purge)
	} else if err := j.saveRecord(j.record); err != nil {
		j.fail("%w", err)
	}
	j.removeFolders()
	return Result{Record: j.record, Problems: j.problems}, nil
}

// removeHost takes the host off the record, unless something of ours is left in it.
func (j *job) removeHost(s host.Setup) {
	problems := len(j.problems)
	// Whatever is wrong with a config that holds nothing of ours is not in our way.
	if named, err := configNamesUs(s); named || err != nil && j.record.host(s.Name).Wired {
		j.changes = nil
		j.planHooks(s, nil, s.Entries())
		for _, edit := range j.changes {
			j.perform(edit)
		}
	}
	for _, own := range slices.Backward(ownFiles(j.Dirs, s)) {
		if len(j.problems) == problems {
			j.perform(j.removal(own.Path, own.Label))
		}
	}
	if len(j.problems) == problems {
		delete(j.record.Hosts, s.Name)
		return
	}
	j.record.host(s.Name).Mode = Manual
	j.say("kept", "the binary, with folding off for %s, until the rest is gone", s.Title)
}

func (j *job) removeShared(purge bool) {
	for _, x := range Extras() {
		unrecorded := !j.noTrace && j.record.Owner(j.Dirs, x.Path(j.Dirs)) == Ours
		if j.record.HasExtra(x.Flag) || unrecorded {
			j.perform(j.removal(x.Path(j.Dirs), "the "+x.Role))
		}
	}
	j.removeData(purge)
	// The binary and the record go last: a second run needs them.
	if len(j.problems) == 0 && j.perform(j.removal(j.Dirs.Binary(), "the binary")) {
		j.removeRecord()
	}
}

func (j *job) removeData(purge bool) {
	data := func(path, label string) {
		if purge {
			j.removeTree(path, label)
		} else if _, err := os.Lstat(path); err == nil {
			j.say("kept", "%[1]s (%[2]s; to purge: rm -r %[1]s)", j.short(path), label)
		}
	}
	for _, folder := range state.Folders(j.Dirs) {
		data(folder, "captures and ledger")
	}
	j.removeTree(state.ListPath(j.Dirs), "the list of the hooks' state folders")
	data(settings.Path(j.Dirs), "your settings")
	if names, _ := os.ReadDir(j.Dirs.FoldRules()); len(names) > 0 {
		j.say("kept", "%s (your own fold rules)", j.short(j.Dirs.FoldRules()))
	}
}

// removeRecord leaves the digests of binaries that the user edited. Without
// them, the next run would take such a file for a build of ours.
func (j *job) removeRecord() {
	path := settings.RecordPath(j.Dirs)
	rest := newRecord()
	rest.Uninstalled, rest.Folders = true, j.record.Folders
	for _, binary := range binaries(j.Dirs) {
		if name := filepath.Base(binary); j.record.Owner(j.Dirs, binary) == Changed {
			rest.Files[name] = j.record.Files[name]
		}
	}
	if len(rest.Files) == 0 {
		j.removeTree(path, "the install record")
	} else if err := j.saveRecord(rest); err != nil {
		j.fail("%w", err)
	} else {
		j.say("kept", "%s (so that no install overwrites the binary that you changed)", j.short(path))
	}
}

// removeTree follows no link: what one leads to is the user's.
func (j *job) removeTree(path, label string) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return
	}
	if j.DryRun {
		j.say("would remove", "%s (%s)", j.short(path), label)
	} else if err := os.RemoveAll(path); err != nil {
		j.fail("%s: %w", label, err)
	} else {
		j.say("removed", "%s (%s)", j.short(path), label)
	}
}

// removeFolders removes those that we created or that bear our name, if empty.
func (j *job) removeFolders() {
	folders := append(slices.Clone(j.record.Folders), j.Dirs.Config())
	for _, s := range j.record.Setups(j.Dirs) {
		for _, own := range ownFiles(j.Dirs, s) {
			if dir := filepath.Dir(own.Path); strings.HasPrefix(filepath.Base(dir), paths.Name) {
				folders = append(folders, dir)
			} else if filepath.Base(filepath.Dir(dir)) == paths.Name {
				folders = append(folders, dir, filepath.Dir(dir))
			}
		}
	}
	slices.Sort(folders)
	for _, dir := range slices.Backward(folders) {
		if info, err := os.Lstat(dir); err == nil && info.IsDir() && !j.DryRun {
			_ = os.Remove(dir)
		}
	}
}
