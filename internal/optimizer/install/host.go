package install

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
	"token-optimizer/internal/host/hosts"
	"token-optimizer/skills"
)

// Devin is the host of an install that names none.
const Devin = "devin"

// Setups describes every host, on record or not. One on record is found where
// it was installed, whatever the environment says now.
func (r Record) Setups(dirs paths.Dirs) (all []host.Setup) {
	for _, h := range hosts.All() {
		all = append(all, h.Setup(dirs, func(variable string) string { return r.host(h.Name()).Env[variable] }))
	}
	return all
}

// Installed describes the hosts on record.
func (r Record) Installed(dirs paths.Dirs) []host.Setup {
	return slices.DeleteFunc(r.Setups(dirs), func(s host.Setup) bool { return !r.Has(s.Name) })
}

// locate describes a host as the environment has it, and returns the variables that moved it.
func (j *job) locate(h host.Host) (host.Setup, map[string]string) {
	env := map[string]string{}
	setup := h.Setup(j.Dirs, func(variable string) string {
		if value := j.Getenv(variable); value != "" {
			env[variable], _ = filepath.Abs(value) // it fails only with no current folder
		}
		return env[variable]
	})
	return setup, env
}

// chooseHosts puts the named hosts on record, in the chosen mode. Naming none
// means Devin, or else the hosts of an install that has only others.
func (j *job) chooseHosts(opts Options) error {
	names := opts.Hosts
	if len(names) == 0 {
		names = []string{Devin}
		if len(j.record.Hosts) > 0 && !j.record.Has(Devin) {
			names = slices.Collect(maps.Keys(j.record.Hosts))
		}
	}
	j.named = names
	recorded := j.record.Setups(j.Dirs)
	for i, h := range hosts.All() {
		if !slices.Contains(names, h.Name()) {
			continue
		}
		setup, env := j.locate(h)
		switch {
		case !j.record.Has(setup.Name):
			j.record.Hosts[setup.Name] = &HostRecord{Mode: Manual, Env: env}
		case len(env) > 0 && setup.Config != recorded[i].Config:
			return fmt.Errorf("the install for %s is in %s, not %s, so nothing was changed; "+
				"to move it, first run: %s uninstall --%s", setup.Title, recorded[i].Config, setup.Config, paths.Name, setup.Name)
		}
		if opts.Mode == Auto && len(setup.Wrapper) == 0 {
			j.record.Hosts[setup.Name].Mode = After
		} else if opts.Mode != "" {
			j.record.Hosts[setup.Name].Mode = opts.Mode
		}
	}
	return nil
}

// Wanted lists the entries that fold in a mode.
func Wanted(s host.Setup, mode Mode) []host.Entry {
	switch mode {
	case Auto:
		return slices.Concat(s.Wrapper, s.After)
	case After:
		return s.After
	}
	return nil
}

// ownFiles lists the files of ours that a host can have: its skill, and then those of the after-hook.
func ownFiles(dirs paths.Dirs, s host.Setup) []host.OwnFile {
	if s.Skill == "" {
		return s.Files
	}
	return append([]host.OwnFile{{Path: s.Skill, Text: skills.Skill(dirs.Binary()), Label: "the skill"}}, s.Files...)
}

// planHost brings one host's files and hooks in line with the record. It removes them only when told to.
func (j *job) planHost(s host.Setup, opts Options) {
	mode, moved := j.record.Mode(s.Name), opts.Mode != "" && slices.Contains(j.named, s.Name)
	for _, own := range ownFiles(j.Dirs, s) {
		if mode.FoldsAfter() || own.Path == s.Skill {
			j.planOwnFile(own)
		} else if moved {
			j.changes = append(j.changes, j.removal(own.Path, own.Label))
		}
	}
	var remove []host.Entry
	if moved && mode != Auto {
		remove = s.After // and with them every other entry of the same command that is not added
	}
	if _, chosen := opts.Extras[Auditor]; chosen || opts.Challenge != nil {
		remove = slices.Concat(remove, s.Audit, s.Challenge)
	}
	j.planHooks(s, slices.Concat(Wanted(s, mode), j.record.Audits(s)), remove)
}

func (j *job) planOwnFile(own host.OwnFile) {
	switch owner := j.planFile(own.Path, own.Text, 0o644, own.Label); owner {
	case Changed, Linked:
		j.say("kept", "%s (it is %s; delete it and install again to get ours)", j.short(own.Path), owner)
	case Foreign:
		j.fail("%s could not be installed: %s is %s; move it away and run this again", own.Label, own.Path, owner)
	}
}

// findLostHosts puts each host that has a hook or a file of ours back on record, with folding off.
func (j *job) findLostHosts() {
	for _, h := range hosts.All() {
		s, env := j.locate(h)
		hasFile := slices.ContainsFunc(ownFiles(j.Dirs, s), func(own host.OwnFile) bool { return j.record.Owner(j.Dirs, own.Path) == Ours })
		named, _ := configNamesUs(s)
		hasHook := named && slices.ContainsFunc(s.Entries(), func(entry host.Entry) bool {
			standing, err := Inspect(s, entry)
			return err != nil || standing.Command != "" // where the config cannot be parsed, our name must do
		})
		if hasFile || hasHook {
			j.record.Hosts[s.Name] = &HostRecord{Mode: Manual, Wired: true, Env: env}
		}
	}
}
