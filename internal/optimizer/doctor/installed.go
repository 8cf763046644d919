package doctor

import (
	"fmt"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"token-optimizer/hooks"
	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/optimizer/install"
	"token-optimizer/internal/optimizer/install/wiring"
)

func (e *exam) checkInstall() {
	var err error
	e.record, e.report.Installed, err = install.LoadRecord(e.Dirs)
	switch {
	case err != nil:
		e.problem("install", "the install record cannot be used, so nothing is folded: "+err.Error(), e.fixFor(hooks.Folding(e.Dirs), "--auto"))
		return
	case !e.report.Installed:
		e.problem("install", "not installed: there is no record in "+e.short(e.Dirs.Config()), e.fixFor(hooks.Folding(e.Dirs), "--auto"))
		return
	}
	e.ok("install", "version %s, mode %s", e.record.Release, e.record.Mode)
	if e.report.RecoveryPending = e.record.Unfinished(e.Dirs); e.report.RecoveryPending {
		e.warn("install", "an install or uninstall was cut short", "run it again")
	}
	e.checkProgram("binary", e.Dirs.Binary(), "run: "+e.installCommand())
	if e.record.QA {
		e.checkProgram("auditor", hooks.Audit(e.Dirs).Program, "in a release archive or a clone, run: bash install.sh --devin --qa")
	}
	e.checkSkill()
	if !slices.ContainsFunc(filepath.SplitList(e.Getenv("PATH")), func(dir string) bool { return filepath.Clean(dir) == e.Dirs.Bin() }) {
		e.ok("path", "%s is not on PATH; the hooks and the skill do not need it there", e.short(e.Dirs.Bin()))
	}
}

func (e *exam) checkProgram(topic, path, reinstall string) {
	owner := e.record.Owner(e.Dirs, path)
	detail := fmt.Sprintf("%s is %s", e.short(path), owner)
	switch {
	case owner == install.Absent, owner == install.Linked && unix.Access(path, unix.F_OK) != nil:
		e.problem(topic, e.short(path)+" is missing or was moved, so its hooks do nothing and commands run natively", reinstall)
	case owner == install.Foreign:
		e.problem(topic, detail, "move it away, then "+reinstall)
	case unix.Access(path, unix.X_OK) != nil:
		e.problem(topic, e.short(path)+" is not executable, so its hooks do nothing", "run: chmod +x "+e.short(path))
	case owner != install.Ours:
		e.warn(topic, detail, "to get upgrades again, delete it and run install.sh")
	default:
		e.ok(topic, "%s", e.short(path))
	}
}

func (e *exam) checkSkill() {
	path := install.SkillPath(e.Dirs)
	owner := e.record.Owner(e.Dirs, path)
	detail := fmt.Sprintf("%s is %s", e.short(path), owner)
	switch owner {
	case install.Ours:
		e.ok("skill", "%s", e.short(path))
	case install.Absent:
		e.problem("skill", detail, "run: "+e.installCommand())
	case install.Foreign:
		e.problem("skill", detail, "move it away, then run: "+e.installCommand())
	default:
		e.warn("skill", detail, "to get ours, delete it and run: "+e.installCommand())
	}
}

func (e *exam) checkWiring() {
	automatic := &e.report.Automatic
	*automatic = Automatic{Mode: "manual", Wiring: wiring.Wired, Attested: e.auto()}
	if e.auto() {
		automatic.Mode = "broken"
	}
	present := false
	for _, entry := range hooks.Folding(e.Dirs) {
		standing, err := install.Standing(e.Dirs, entry)
		if err != nil {
			automatic.Wiring = wiring.Missing
			e.problem("hooks", "Devin's config cannot be read: "+err.Error(), "mend it, then run: "+e.installCommand())
			return
		}
		present = present || standing.State != wiring.Missing
		if standing.State == wiring.Missing {
			automatic.Wiring = wiring.Missing
		} else if standing.State != wiring.Wired && automatic.Wiring == wiring.Wired {
			automatic.Wiring = wiring.Edited
		}
		if e.auto() {
			e.checkEntry(entry, standing.State)
		}
	}
	switch {
	case e.auto() && automatic.Wiring == wiring.Wired && unix.Access(e.Dirs.Binary(), unix.X_OK) == nil:
		automatic.Mode = "automatic"
	case !e.auto() && present:
		e.warn("hooks", "our hooks are in Devin's config, but automatic mode is off", e.fixFor(hooks.Folding(e.Dirs), "--auto")+" (or --manual to remove them)")
	case !e.auto() && e.report.Installed:
		e.ok("hooks", "none: only the skill folds; --auto adds them")
	}
	if e.record.QA {
		standing, _ := install.Standing(e.Dirs, hooks.Audit(e.Dirs)) // the config was readable just above
		e.checkEntry(hooks.Audit(e.Dirs), standing.State)
	}
}

func (e *exam) checkEntry(entry hooks.Entry, state wiring.State) {
	subject, fix := "our "+entry.Event+" hook ", e.fixFor([]hooks.Entry{entry})
	switch state {
	case wiring.Wired:
		e.ok("hooks", "%s is wired in %s", entry.Event, e.short(e.Dirs.DevinConfig()))
	case wiring.Missing:
		e.problem("hooks", subject+"is not in "+e.short(e.Dirs.DevinConfig()), fix)
	case wiring.Stale:
		e.problem("hooks", subject+"names a binary in another home folder", fix)
	case wiring.Repeated:
		e.problem("hooks", subject+"is there more than once", fix)
	default:
		e.problem("hooks", subject+"has an edited command, type or matcher", "delete it from "+e.short(e.Dirs.DevinConfig())+", then "+fix)
	}
}

// fixFor first names whatever would make the install of the entries fail.
func (e *exam) fixFor(entries []hooks.Entry, flags ...string) string {
	fix := "run: " + e.installCommand(flags...)
	if err := install.CheckEditable(e.Dirs, entries...); err != nil {
		return fmt.Sprintf("%v; mend that, then %s", err, fix)
	}
	return fix
}

// checkEvents looks only at the file that holds our hooks.
func (e *exam) checkEvents() {
	config, _ := jsonc.Load(e.Dirs.DevinConfig()) // an error is named elsewhere
	events := config.Get("hooks")
	if !events.IsObject() || !e.auto() && !e.record.QA {
		return
	}
	for event := range events.ForEach {
		switch event.Str {
		case "PreToolUse", "PermissionRequest", "PostToolUse", "UserPromptSubmit", "Stop", "PostCompaction", "SessionStart", "SessionEnd":
		default:
			e.warn("hooks", fmt.Sprintf("Devin builds through 3000.10.31 do not know the event %q, and then load no hook from %s, not even ours", event.Str, e.short(e.Dirs.DevinConfig())),
				`remove that key from "hooks", or upgrade Devin and look for our hooks in its /hooks`)
		}
	}
}
