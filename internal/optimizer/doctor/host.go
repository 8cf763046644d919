package doctor

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files"
	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/install"
)

// Host is the state of the install for one host.
type Host struct {
	Name    string        `json:"name"`
	Mode    install.Mode  `json:"mode"`
	Config  string        `json:"config"`
	Wiring  install.State `json:"wiring"`
	Version *host.Version `json:"version"`
	Probe   *AfterProbe   `json:"probe"`

	setup host.Setup
}

// findHosts takes an install that is missing for one for Devin, with no hooks.
func (e *checker) findHosts() {
	setups := e.record.Installed(e.Dirs)
	if len(setups) == 0 {
		setups = []host.Setup{install.DevinSetup(e.Dirs)}
	}
	for _, s := range setups {
		h := &Host{Name: s.Name, Mode: e.record.Mode(s.Name), Config: s.Config, setup: s}
		if s.Since != "" { // only then does the version matter
			if version := host.AskVersion(s.Name); version != "" {
				h.Version = &version
			}
		}
		e.report.Hosts = append(e.report.Hosts, h)
		if s.Name == install.Devin {
			e.devin = h
		}
	}
}

// tooOld reports a host that is known to ignore the after-hook.
func (h *Host) tooOld() bool { return h.Version != nil && h.Version.Before(h.setup.Since) }

// current reports a host that is known to heed the after-hook.
func (h *Host) current() bool { return h.Version != nil && !h.tooOld() }

// wraps reports that the wrapper is at work in the host, for all we know.
func (h *Host) wraps() bool { return h.Mode == install.Auto && !h.current() }

// checkHost says what the after-hook will fold there.
func (e *checker) checkHost(h *Host) {
	s := h.setup
	upgrade := fmt.Sprintf("upgrade %s to %s or later", s.Title, s.Since)
	switch {
	case !h.Mode.FoldsAfter():
		return
	case h.tooOld() && h.wraps():
		e.warn(h.Name, fmt.Sprintf("%s %s lets no hook replace a result, so only the wrapper folds: "+
			"simple commands that your rules allow", s.Title, *h.Version), upgrade)
	case h.tooOld():
		if len(s.Wrapper) > 0 {
			upgrade += "; or, if no team policy applies to you, add the wrapper: " + e.installCommand(s, "--auto")
		}
		e.warn(h.Name, fmt.Sprintf("%s %s lets no hook replace a result, so nothing will be folded", s.Title, *h.Version), upgrade)
	case h.current():
		e.ok(h.Name, "on %s %s, the after-hook folds %s", s.Title, *h.Version, s.Folds)
	case s.Since != "":
		e.warn(h.Name, fmt.Sprintf("'%s --version' did not tell us your version, and the after-hook needs %s %s or later\n"+
			"on such a version, it folds %s", h.Name, s.Title, s.Since, s.Folds), "put "+h.Name+" on PATH, or check its version yourself")
	default:
		e.ok(h.Name, "on %s, the after-hook folds %s", s.Title, s.Folds)
	}
	text, _ := files.Read(s.Config, jsonc.MaxSize) // an error is named with the hooks
	config, err := jsonc.Parse(text)
	commented := err == nil && config.Exists() && !json.Valid([]byte(strings.TrimPrefix(string(text), jsonc.BOM)))
	if s.Strict && commented {
		e.problem(h.Name, fmt.Sprintf("%s ignores all of %s, our hook too, while it has comments or trailing commas",
			s.Title, e.short(s.Config)), "take them out")
	}
	if s.OffKey != "" && config.Get(s.OffKey).Bool() {
		e.problem(h.Name, fmt.Sprintf("%s in %s turns our hook off", s.OffKey, e.short(s.Config)), "remove that key")
	}
	if loaded := s.Plugin != nil && e.checkPlugin(h, config); s.Replacers != nil && (!loaded || !s.Plugin.AfterOthers) {
		for _, other := range s.Replacers([]string{cmp.Or(e.Workdir, e.Dirs.Home)}, s.After[0].Tools...) {
			e.warn(h.Name, "we fold no result that this hook gets too, since a view could undo what it takes out:\n"+other.String(),
				"remove it, or limit it to the tools that it needs")
		}
	}
	if s.Rules != nil {
		e.checkApproval(s, cmp.Or(e.Workdir, e.Dirs.Home))
	}
}

// checkApproval names the rule or the hooks that stand in the way of a recover.
func (e *checker) checkApproval(s host.Setup, project string) {
	fix := "remove it, or limit it to other tools than the shell"
	if s.Rule != "" {
		fix = fmt.Sprintf("add %q to permissions.allow in %s", s.Rule, e.short(s.Config))
	}
	if allowed, restricted := s.Rules(project); restricted {
		e.warn(s.Name, "a rule of yours would stop "+s.Title+"'s model from recovering an original, so most commands are not folded", s.Advice)
	} else if !allowed && s.Guards != nil {
		for _, other := range s.Guards([]string{project}) {
			e.warn(s.Name, "we approve no recover, since this hook could rewrite or refuse it, so most commands are not folded:\n"+other.String(), fix)
		}
	}
}

// checkPlugin says what our JavaScript adds in a host, or why the host will not load it.
func (e *checker) checkPlugin(h *Host, config gjson.Result) (loaded bool) {
	s, p := h.setup, h.setup.Plugin
	lost := ", so these are not folded: " + p.Folds
	switch {
	case p.OffKey != "" && config.Get(p.OffKey).Type == gjson.False:
		key := strings.ReplaceAll(p.OffKey, `\`, "")
		e.warn(h.Name, fmt.Sprintf("%s in %s turns our %s off%s", key, e.short(s.Config), p.Kind, lost), "remove that key")
	case h.Version != nil && h.Version.Before(p.Since):
		e.warn(h.Name, fmt.Sprintf("%s %s loads no %s%s", s.Title, *h.Version, p.Kind, lost),
			fmt.Sprintf("upgrade %s to %s or later", s.Title, p.Since))
	default:
		e.ok(h.Name, "our %s also folds %s", p.Kind, p.Folds)
		return true
	}
	return false
}

func (e *checker) checkWiring(h *Host) {
	s := h.setup
	h.Wiring = install.Missing
	if _, err := install.Inspect(s, s.After[0]); err != nil {
		e.problem("hooks", s.Title+"'s config cannot be read: "+err.Error(), "correct it, then run: "+e.installCommand(s))
		return
	}
	switch events, overall := inspect(s, install.Wanted(s, install.Auto)); {
	case h.Mode.FoldsAfter():
		h.Wiring = e.checkEntries(s, install.Wanted(s, h.Mode))
		for _, own := range s.Files {
			if own.Path != s.Config {
				e.checkFile("plugin", own.Path, "run: "+e.installCommand(s))
			}
		}
	case len(events) > 1 || overall != install.Missing:
		h.Wiring = overall
		e.warn("hooks", "our hooks are in "+s.Title+"'s config, but the install record has them off",
			e.fixFor(s, s.After, "--after")+" (or --manual to remove them)")
	case e.report.Installed:
		e.ok("hooks", "none for %s; --after adds them", s.Title)
	}
	e.checkEntries(s, e.record.Audits(s))
}

// inspect groups the events of a readable config by state. Overall they are Missing if any is, and else Edited unless all are Wired.
func inspect(s host.Setup, entries []host.Entry) (events map[install.State][]string, overall install.State) {
	events, overall = map[install.State][]string{}, install.Wired
	for _, entry := range entries {
		standing, _ := install.Inspect(s, entry)
		if !slices.Contains(events[standing.State], entry.Event) {
			events[standing.State] = append(events[standing.State], entry.Event)
		}
		if events[install.Missing] != nil {
			overall = install.Missing
		} else if standing.State != install.Wired {
			overall = install.Edited
		}
	}
	return events, overall
}

// checkEntries names the entries that are in the same state in one finding.
func (e *checker) checkEntries(s host.Setup, entries []host.Entry) install.State {
	events, overall := inspect(s, entries)
	config, fix, remove := e.short(s.Config), e.fixFor(s, entries), "delete it from "
	if wired := events[install.Wired]; len(wired) > 0 {
		e.ok("hooks", "wired in %s: %s", config, strings.Join(wired, ", "))
	}
	if s.OwnsConfig() {
		remove = "delete "
	}
	report := func(state install.State, what, fix string) {
		if found := events[state]; len(found) == 1 {
			e.problem("hooks", fmt.Sprintf("our %s hook %s", found[0], what), fix)
		} else if len(found) > 1 {
			e.problem("hooks", fmt.Sprintf("our %s hook %s; the same goes for %s", found[0], what, strings.Join(found[1:], ", ")), fix)
		}
	}
	report(install.Missing, "is not in "+config, fix)
	report(install.Stale, "is from an earlier release, or names a binary in another home folder", fix)
	report(install.Repeated, "is there more than once", fix)
	report(install.Edited, "has an edited command, type or matcher", remove+config+", then "+fix)
	return overall
}

// automatic sums up Devin's hooks.
func (e *checker) automatic() Automatic {
	if e.devin == nil {
		return Automatic{Mode: "manual", Wiring: install.Missing}
	}
	a := Automatic{Mode: "after", Wiring: e.devin.Wiring, Attested: e.devin.Mode == install.Auto}
	switch {
	case !e.devin.Mode.FoldsAfter():
		a.Mode = "manual"
	case a.Wiring != install.Wired || !files.Executable(e.Dirs.Binary()):
		a.Mode = "broken"
	case a.Attested:
		a.Mode = "automatic"
	}
	return a
}

// fixFor first names whatever would make the install of the entries fail.
func (e *checker) fixFor(s host.Setup, entries []host.Entry, flags ...string) string {
	fix := "run: " + e.installCommand(s, flags...)
	if err := install.CheckEditable(e.Dirs, s, entries...); err != nil {
		return fmt.Sprintf("%v; correct that, then %s", err, fix)
	}
	return fix
}
