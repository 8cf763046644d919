package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"token-optimizer/internal/files"
	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/install"
)

func (e *exam) checkInstall() {
	var err error
	e.record, e.report.Installed, err = install.LoadRecord(e.Dirs)
	devin := install.DevinSetup(e.Dirs)
	fix := e.fixFor(devin, devin.After, "--after")
	switch {
	case err != nil:
		e.problem("install", "the install record cannot be used, so nothing is folded: "+err.Error(), fix)
		return
	case !e.report.Installed:
		e.problem("install", "not installed: there is no record in "+e.short(e.Dirs.Config()), fix)
		return
	}
	found := []string{"version " + e.record.Release}
	for _, s := range e.record.Installed(e.Dirs) {
		found = append(found, fmt.Sprintf("%s in mode %s", s.Title, e.record.Mode(s.Name)))
	}
	e.ok("install", "%s", strings.Join(found, ", "))
	if e.report.RecoveryPending = e.record.Unfinished(e.Dirs); e.report.RecoveryPending {
		e.warn("install", "an install or uninstall was cut short", "run it again")
	}
	e.checkProgram("binary", e.Dirs.Binary(), "run: "+e.installCommand(e.firstHost()))
	for _, x := range install.Extras() {
		if e.record.HasExtra(x.Flag) {
			e.checkProgram(x.Role, x.Path(e.Dirs), x.Advice())
		}
	}
	if e.record.Has(install.Devin) {
		e.checkOwnFile("skill", devin.Skill, devin)
	}
	isBin := func(dir string) bool { return filepath.Clean(dir) == e.Dirs.Bin() }
	if !slices.ContainsFunc(filepath.SplitList(e.Getenv("PATH")), isBin) {
		e.ok("path", "%s is not on PATH; the hooks and the skill do not need it there", e.short(e.Dirs.Bin()))
	}
}

// firstHost is one that an upgrade can name without adding it.
func (e *exam) firstHost() host.Setup {
	return append(e.record.Installed(e.Dirs), install.DevinSetup(e.Dirs))[0]
}

func (e *exam) checkProgram(topic, path, reinstall string) {
	owner := e.record.Owner(e.Dirs, path)
	detail := fmt.Sprintf("%s is %s", e.short(path), owner)
	switch _, err := os.Stat(path); {
	case owner == install.Absent, owner == install.Linked && err != nil:
		e.problem(topic, e.short(path)+" is missing or was moved, so its hooks do nothing and commands run natively",
			reinstall)
	case owner == install.Foreign:
		e.problem(topic, detail, "move it away, then "+reinstall)
	case !files.Executable(path):
		e.problem(topic, e.short(path)+" is not executable, so its hooks do nothing", "run: chmod +x "+e.short(path))
	case owner != install.Ours:
		e.warn(topic, detail, "to get upgrades again, delete it and run install.sh")
	default:
		e.ok(topic, "%s", e.short(path))
	}
}

func (e *exam) checkOwnFile(topic, path string, s host.Setup) {
	owner := e.record.Owner(e.Dirs, path)
	detail := fmt.Sprintf("%s is %s", e.short(path), owner)
	switch owner {
	case install.Ours:
		e.ok(topic, "%s", e.short(path))
	case install.Absent:
		e.problem(topic, detail, "run: "+e.installCommand(s))
	case install.Foreign:
		e.problem(topic, detail, "move it away, then run: "+e.installCommand(s))
	default:
		e.warn(topic, detail, "to get ours, delete it and run: "+e.installCommand(s))
	}
}
