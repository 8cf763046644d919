package install

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
)

// Extra is an optional program that is installed beside token-optimizer, for any host.
type Extra struct {
	Flag    string // also its name in the install record
	Program string
	Role    string
}

// Auditor is the flag of devin-qa, the one extra that has hooks.
const Auditor = "qa"

// Extras lists the optional programs.
func Extras() []Extra {
	return []Extra{{Auditor, "devin-qa", "auditor"}, {"owner", "devin-owner", "owner"}}
}

// Path is where the program is installed.
func (x Extra) Path(dirs paths.Dirs) string { return filepath.Join(dirs.Bin(), x.Program+paths.Exe) }

// Advice says how to install the program.
func (x Extra) Advice() string {
	switch {
	case runtime.GOOS != "windows":
		return fmt.Sprintf("run 'bash install.sh --%s' in a release archive or a clone", x.Flag)
	case x.Flag == Auditor:
		return "run 'token-optimizer.exe install --qa' in the unpacked zip"
	}
	return x.Program + " runs only on Linux and macOS"
}

// binaries lists the place of every program that an install can hold.
func binaries(dirs paths.Dirs) []string {
	all := []string{dirs.Binary()}
	for _, x := range Extras() {
		all = append(all, x.Path(dirs))
	}
	return all
}

func (j *job) planExtra(x Extra, opts Options) error {
	path := x.Path(j.Dirs)
	wanted, chosen := opts.Extras[x.Flag]
	if x.Flag == Auditor && opts.Challenge != nil && *opts.Challenge && !j.record.HasExtra(Auditor) {
		wanted, chosen = true, true
	}
	switch has := j.record.HasExtra(x.Flag); {
	case chosen && !wanted:
		j.record.Extras = slices.DeleteFunc(j.record.Extras, func(flag string) bool { return flag == x.Flag })
		j.changes = append(j.changes, j.removal(path, "the "+x.Role))
		return j.checkRecorded(path)
	case !wanted && !has:
		return nil
	case !has:
		j.record.Extras = append(j.record.Extras, x.Flag)
	}
	source := filepath.Join(filepath.Dir(opts.Source), x.Program+paths.Exe)
	if f, err := readFile(source, maxBinary); err == nil && isOurBuild(f.text, x.Program) {
		return j.planBinary(source, path, "the "+x.Role)
	}
	if chosen {
		return fmt.Errorf("there is no build of our %s at %s, so nothing was installed; %s", x.Program, source, x.Advice())
	}
	if owner := j.record.Owner(j.Dirs, path); owner != Ours {
		j.fail("%s is %s; %s, or drop it with --%s=false", path, owner, x.Advice(), x.Flag)
	}
	return nil
}

// chooseChallenge runs once the extras are chosen. The challenge goes when the auditor does.
func (j *job) chooseChallenge(opts Options) error {
	j.record.Challenge = *cmp.Or(opts.Challenge, &j.record.Challenge) && j.record.HasExtra(Auditor)
	usable := slices.ContainsFunc(j.record.Installed(j.Dirs), func(s host.Setup) bool { return len(s.Challenge) > 0 })
	if opts.Challenge != nil && *opts.Challenge && !usable {
		return errors.New("--qa-challenge works only in Devin and Claude Code, so nothing was changed; add --devin or --claude")
	}
	return nil
}

// Audits lists the entries of devin-qa that the host should have.
func (r Record) Audits(s host.Setup) []host.Entry {
	switch {
	case r.Challenge:
		return slices.Concat(s.Audit, s.Challenge)
	case r.HasExtra(Auditor):
		return s.Audit
	}
	return nil
}
