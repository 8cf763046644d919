package doctor

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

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
func (e *exam) findHosts() {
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
func (e *exam) checkHost(h *Host) {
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
			"from then on, it folds %s", h.Name, s.Title, s.Since, s.Folds), "put "+h.Name+" on PATH, or check its version yourself")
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
	if s.Switch != "" && config.Get(s.Switch).Bool() {
		e.problem(h.Name, fmt.Sprintf("%s in %s turns our hook off", s.Switch, e.short(s.Config)), "remove that key")
	}
	if s.Restricted != nil && s.Restricted(cmp.Or(e.Workdir, e.Dirs.Home)) {
		e.warn(h.Name, "a rule of yours would stop "+s.Title+"'s model from recovering an original, so most commands are not folded", s.Advice)
	}
	if s.Plugin != nil {
		e.checkPlugin(h, config)
	}
}
