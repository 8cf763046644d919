package install

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"token-optimizer/hooks"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/optimizer/state"
)

// Uninstall removes the hooks, the skill and the binaries; with purge, also the
// captures, the ledger and the settings. If the hooks cannot be removed it
// turns them off and keeps the rest, so that it can be run again.
func (in Installer) Uninstall(purge bool) (Result, error) {
	j, err := in.begin()
	if err != nil {
		return Result{}, err
	}
	defer j.end()
	if err := j.checkRecorded(j.Dirs.Binary()); err != nil {
		return Result{}, err
	}
	if !j.unwire() {
		j.switchOff()
		return Result{Problems: j.problems}, nil
	}
	j.perform(j.removal(SkillPath(j.Dirs), "the skill"))
	if auditor := hooks.Audit(j.Dirs).Program; j.record.QA || !j.noTrace && j.record.Owner(j.Dirs, auditor) == Ours {
		j.perform(j.removal(auditor, "the auditor"))
	}
	j.removeData(purge)
	// The binary and the record go last: a second run needs them.
	if len(j.problems) == 0 && j.perform(j.removal(j.Dirs.Binary(), "the binary")) {
		j.removeRecord()
		j.removeFolders()
	}
	return Result{Problems: j.problems}, nil
}

// unwire reports whether Devin's config is free of our hooks.
func (j *job) unwire() bool {
	if named, err := j.configNamesUs(); !named && (err == nil || !j.record.Wired) {
		return true // whatever else is wrong with it is not in our way
	}
	j.planHooks(nil, allEntries(j.Dirs))
	for _, s := range j.steps {
		j.perform(s)
	}
	return len(j.problems) == 0
}

func (j *job) switchOff() {
	if j.record.Mode.FoldsAfter() {
		j.record.Mode = Manual
		if err := j.saveRecord(j.record); err != nil {
			j.fail("%w", err)
			return
		}
	}
	j.say("kept", "the binary and the skill, with folding off, until the hooks are gone")
}

func (j *job) removeData(purge bool) {
	type stored struct{ path, label string }
	var all []stored
	for _, folder := range state.Folders(j.Dirs) {
		all = append(all, stored{folder, "captures and ledger"})
	}
	j.removeTree(state.ListPath(j.Dirs), "the list of the hooks' state folders")
	for _, data := range append(all, stored{settings.Path(j.Dirs), "your settings"}) {
		if purge {
			j.removeTree(data.path, data.label)
		} else if _, err := os.Lstat(data.path); err == nil {
			j.say("kept", "%[1]s (%[2]s; to purge: rm -r %[1]s)", j.short(data.path), data.label)
		}
	}
	if names, _ := os.ReadDir(j.Dirs.FoldRules()); len(names) > 0 {
		j.say("kept", "%s (your own fold rules)", j.short(j.Dirs.FoldRules()))
	}
}

// removeRecord leaves the digests of binaries that the user edited. Without
// them, the next run would take such a file for a build of ours.
func (j *job) removeRecord() {
	path := settings.RecordPath(j.Dirs)
	rest := Record{Version: recordVersion, Mode: Manual, Uninstalled: true, Files: map[string][]string{}, Folders: j.record.Folders}
	for _, binary := range []string{j.Dirs.Binary(), hooks.Audit(j.Dirs).Program} {
		if name := filepath.Base(binary); j.record.Owner(j.Dirs, binary) == Edited {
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
	if j.DryRun {
		return
	}
	for _, dir := range slices.Backward(append(j.record.Folders, j.Dirs.Config(), filepath.Dir(SkillPath(j.Dirs)))) {
		_ = syscall.Rmdir(dir)
	}
}
