package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"token-optimizer/internal/files"
	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/files/private"
	"token-optimizer/internal/fold/rules"
	"token-optimizer/internal/optimizer/install"
	"token-optimizer/internal/optimizer/settings"
)

func (e *checker) checkInstall() {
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
	found, hosts := []string{"version " + e.record.Release}, e.record.Installed(e.Dirs)
	for _, s := range hosts {
		found = append(found, fmt.Sprintf("for %s with --%s", s.Title, e.record.Mode(s.Name)))
	}
	e.ok("install", "%s", strings.Join(found, ", "))
	if e.report.RecoveryPending = e.record.Unfinished(e.Dirs); e.report.RecoveryPending {
		e.warn("install", "an install or uninstall was interrupted", "run it again")
	}
	// The fix names a host that is there already, so that it adds none.
	e.checkFile("binary", e.Dirs.Binary(), "run: "+e.installCommand(append(hosts, devin)[0]))
	for _, x := range install.Extras() {
		if e.record.HasExtra(x.Flag) {
			e.checkFile(x.Role, x.Path(e.Dirs), x.Advice())
		}
	}
	if e.record.Has(install.Devin) {
		e.checkFile("skill", devin.Skill, "run: "+e.installCommand(devin))
	}
	if !slices.ContainsFunc(filepath.SplitList(e.Getenv("PATH")), func(dir string) bool { return filepath.Clean(dir) == e.Dirs.Bin() }) {
		e.ok("path", "%s is not on PATH; the hooks do not need it there", e.short(e.Dirs.Bin()))
	}
}

// checkFile looks at a file that the installer wrote whole.
func (e *checker) checkFile(topic, path, reinstall string) {
	owner, isProgram := e.record.Owner(e.Dirs, path), filepath.Dir(path) == e.Dirs.Bin()
	detail := fmt.Sprintf("%s is %s", e.short(path), owner)
	switch _, err := os.Stat(path); {
	case isProgram && err != nil:
		e.problem(topic, e.short(path)+" is missing or was moved, so its hooks do nothing and commands run natively", reinstall)
	case owner == install.Absent:
		e.problem(topic, detail, reinstall)
	case owner == install.Foreign:
		e.problem(topic, detail, "move it away, then "+reinstall)
	case isProgram && !files.Executable(path):
		e.problem(topic, e.short(path)+" is not executable, so its hooks do nothing", "run: chmod +x "+e.short(path))
	case owner != install.Ours:
		e.warn(topic, detail, "to get upgrades again, delete it and run install.sh")
	default:
		e.ok(topic, "%s", e.short(path))
	}
}

// checkSettings looks at the settings file and the user's fold rules.
func (e *checker) checkSettings() {
	if chosen, err := settings.Load(e.Dirs); err == nil { // checkHosts names an error
		repeats := "unset (on only in Claude Code and OpenCode)"
		if chosen.RepeatsChosen {
			repeats = strconv.FormatBool(chosen.FoldRepeats)
		}
		e.ok("settings", "fold_failures %t, fold_repeats %s, line_numbers %d, host_limit %d, %d excluded",
			chosen.FoldFailures, repeats, chosen.LineNumbers, chosen.HostLimit, len(chosen.Exclude))
	}
	checked, faults := rules.Check(os.DirFS(e.Dirs.FoldRules()))
	for _, fault := range faults {
		e.problem("fold rules", fault.String(),
			fmt.Sprintf("correct it in %s, then run: %s rules check", e.short(e.Dirs.FoldRules()), e.short(e.Self)))
	}
	if len(faults) == 0 {
		builtin, _ := rules.Load(nil)
		e.ok("fold rules", "%d built in, and %d of your own; see: %s rules list", len(builtin.List()), checked, e.short(e.Self))
	}
}

// checkStore reports the first file of each fault, since one fix often mends many.
func (e *checker) checkStore() {
	state, seen := e.Dirs.State(), map[string]bool{}
	report := func(path, fault, fix string) {
		if fix = "run: " + fix; runtime.GOOS == "windows" {
			fix = "delete it; the next fold makes it again, for you alone"
		}
		if !seen[fault] {
			seen[fault] = true
			e.problem("store", fmt.Sprintf("%s is %s, so we refuse to use it", e.short(path), fault), fix)
		}
	}
	_ = filepath.Walk(state, func(path string, info fs.FileInfo, err error) error {
		switch {
		case info == nil && !errors.Is(err, fs.ErrPermission): // not made yet, or just pruned
		case files.OwnedByOther(path):
			report(path, "owned by another user", `sudo chown -R "$USER" `+e.short(state))
		case err != nil:
			report(path, "unreadable", "chmod -R u+rwX "+e.short(state))
		case !info.IsDir() && (path == state || !info.Mode().IsRegular() || files.HardLinked(path)):
			report(path, "a link, or the wrong kind of file", "rm "+e.short(path))
		case private.OpenToOthers(path, info):
			report(path, "open to other users", "chmod -R go= "+e.short(state))
		case info.IsDir() && info.Mode().Perm()&0o200 == 0:
			report(path, "read-only", "chmod -R u+rwX "+e.short(state))
		}
		return nil
	})
	if len(seen) > 0 {
		return
	}
	dir := state // or the nearest folder that exists
	err := files.CheckWritable(dir)
	for errors.Is(err, fs.ErrNotExist) {
		dir = filepath.Dir(dir)
		err = files.CheckWritable(dir)
	}
	if err == nil && files.DiskFull(dir) {
		err = errors.New("the disk is full")
	}
	if err != nil {
		e.problem("store", fmt.Sprintf("%s cannot be written (%v), so all output stays raw", e.short(dir), err),
			"make it writable, or set "+paths.StateHomeVar+" to a folder that is")
		return
	}
	e.ok("store", "%s is owner-only and writable", e.short(state))
}
