package install

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"

	"token-optimizer/internal/files"
	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/shell"
)

// Installer installs for one user.
type Installer struct {
	Dirs   paths.Dirs
	Getenv func(string) string
	Out    io.Writer // gets a line for each file, and in a dry run the diffs
	DryRun bool      // say what would change, and write nothing
}

// Result is how a run ended that was not refused outright.
type Result struct {
	Record   Record  // as the run left it, or would have
	Problems []error // parts left undone, each with its cause
}

// job is one run of the installer.
type job struct {
	Installer
	record   Record
	changes  []change
	problems []error
	named    []string // the hosts that this run is for
	lock     io.Closer
	// noTrace means that there is no record, hook or skill of ours in these
	// folders. A binary then belongs to an install elsewhere, or to none.
	noTrace bool
}

// begin waits for any other run, clears what a killed one left, and reads the record.
func (in Installer) begin() (*job, error) {
	lock, err := lockHome(in.Dirs.Home)
	if err != nil {
		return nil, err
	}
	j := &job{Installer: in, lock: lock}
	var installed bool
	j.record, installed, err = LoadRecord(in.Dirs)
	if errors.Is(err, ErrNewerRecord) {
		lock.Close()
		return nil, err
	}
	if err != nil {
		j.say("note", "the install record is damaged, and its choices are lost: %v", err)
	}
	if !installed && !j.record.Uninstalled {
		j.findLostHosts()
		j.noTrace = err == nil && len(j.record.Hosts) == 0
	}
	for _, h := range j.record.Hosts {
		h.Wired = h.Wired || h.Mode.FoldsAfter() || j.record.HasExtra(Auditor)
	}
	if !in.DryRun {
		for _, path := range j.record.leftovers(in.Dirs) {
			_ = os.Remove(path) // doctor reports one that stays
		}
	}
	return j, nil
}

// checkRecorded refuses a build of ours that nothing here accounts for. Hooks
// elsewhere may run it, and only their record can tell whether it was edited.
func (j *job) checkRecorded(path string) error {
	if !j.noTrace || j.record.Owner(j.Dirs, path) != Ours {
		return nil
	}
	return fmt.Errorf("%s is there, but %s has no install record, so nothing was changed\n"+
		"if it was installed with another %s, run this again with that value; "+
		"if not, delete that binary yourself", path, j.Dirs.Config(), paths.ConfigHomeVar)
}

// lockHome locks the home folder itself: a lock file would outlive an uninstall.
func lockHome(home string) (io.Closer, error) {
	if !utf8.ValidString(home) || strings.ContainsFunc(home, unicode.IsControl) {
		return nil, fmt.Errorf("%s is %q, which a hook cannot name", paths.HomeVar, home)
	}
	if _, err := os.Stat(home); err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", paths.HomeVar, err)
	}
	if os.Getenv("SUDO_UID") != "" && files.OwnedByOther(home) {
		return nil, fmt.Errorf("%s is another user's home; install without sudo", home)
	}
	lock, _ := files.LockDir(home) // some network file systems lock no folders
	return lock, nil
}

// leftovers lists the temporary files of a run that was killed.
func (r Record) leftovers(d paths.Dirs) (found []string) {
	written := append(binaries(d), settings.Path(d), settings.RecordPath(d))
	for _, s := range r.Setups(d) {
		written = append(written, s.Config)
		for _, own := range ownFiles(d, s) {
			written = append(written, own.Path)
		}
	}
	for _, path := range written {
		found = append(found, files.Leftovers(path)...)
	}
	return found
}

func (j *job) fail(format string, args ...any) {
	j.problems = append(j.problems, fmt.Errorf(format, args...))
}

func (j *job) say(verb, format string, args ...any) {
	fmt.Fprintf(j.Out, "%-13s %s\n", verb, fmt.Sprintf(format, args...))
}

func (j *job) short(path string) string { return shell.Short(path, j.Dirs.Home) }

// perform applies one change, or in a dry run shows it, and reports success.
func (j *job) perform(s change) bool {
	verb, planned := "wrote", "would write"
	switch {
	case s.remove && !s.exists():
		return true
	case s.remove:
		verb, planned = "removed", "would remove"
	case !s.needed():
		verb, planned = "unchanged", "unchanged"
	case s.exists():
		verb, planned = "updated", "would update"
	}
	if j.DryRun {
		verb = planned
	} else if err := s.apply(); err != nil {
		j.fail("%s: %w", s.label, err)
		return false
	}
	j.say(verb, "%s (%s)", j.short(s.path), s.label)
	if j.DryRun && s.usersOwn {
		_, hunks, _ := strings.Cut(string(diff.Diff(s.path, []byte(s.text), s.path, []byte(s.content))), "\n")
		fmt.Fprint(j.Out, hunks)
	}
	return true
}

// removal takes away a file of ours, if it is still as we wrote it.
func (j *job) removal(path, label string) change {
	f, owner := j.record.examine(j.Dirs, path)
	if owner != Ours {
		if owner != Absent {
			j.say("kept", "%s (it is %s)", j.short(path), owner)
		}
		f = file{path: path, target: path}
	}
	return change{file: f, label: label, remove: true}
}
