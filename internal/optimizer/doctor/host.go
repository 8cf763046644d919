package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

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
	Version *string       `json:"version"`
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
		h := &Host{Name: s.Name, Mode: e.record.Mode(s.Name), Config: s.Config, Version: versionOf(s), setup: s}
		e.report.Hosts = append(e.report.Hosts, h)
		if s.Name == install.Devin {
			e.devin = h
		}
	}
}

// versionLimit is how long a host may take to print its version.
const versionLimit = 5 * time.Second

// versionOf asks only a host whose version matters.
func versionOf(s host.Setup) *string {
	if s.Since == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), versionLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, s.Name, "--version")
	cmd.WaitDelay = time.Second
	out, _ := cmd.Output() // a program that is missing or fails prints no version
	if version := regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(string(out)); version != "" {
		return &version
	}
	return nil
}

func numbers(version string) (parts []int) {
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.Atoi(part)
		parts = append(parts, n)
	}
	return parts
}

// tooOld reports a host that is known to ignore the after-hook.
func (h *Host) tooOld() bool {
	return h.Version != nil && slices.Compare(numbers(*h.Version), numbers(h.setup.Since)) < 0
}

// current reports a host that is known to heed the after-hook.
func (h *Host) current() bool { return h.Version != nil && !h.tooOld() }

// checkHost says what the after-hook will fold there.
func (e *exam) checkHost(h *Host) {
	s := h.setup
	switch {
	case !h.Mode.FoldsAfter(), e.awaitsUpgrade(h):
		return
	case h.tooOld():
		effect := "nothing will be folded"
		if h.Mode == install.Auto {
			effect = "only the wrapper folds: simple commands that your rules allow"
		}
		e.warn(h.Name, fmt.Sprintf("%s %s lets no hook replace a result, so %s", s.Title, *h.Version, effect),
			fmt.Sprintf("upgrade %s to %s or later", s.Title, s.Since))
	case h.current():
		e.ok(h.Name, "on %s %s, the after-hook folds %s", s.Title, *h.Version, s.Folds)
	case s.Since != "":
		e.ok(h.Name, "from %s %s, the after-hook folds %s\n'%s --version' did not tell us yours",
			s.Title, s.Since, s.Folds, h.Name)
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
	if h.Mode == install.After {
		e.adviseOnRecover(s, config)
	}
}

// adviseOnRecover is for a mode that approves nothing.
func (e *exam) adviseOnRecover(s host.Setup, config gjson.Result) {
	const asks = "%s asks before the model recovers an original, and a -p run is refused\n"
	isRule := func(rule gjson.Result) bool { return rule.Str == s.Rule }
	switch {
	case s.Rule == "":
		e.ok(s.Name, asks+"%s", s.Title, s.Advice)
	case slices.ContainsFunc(config.Get("permissions.allow").Array(), isRule):
		e.ok(s.Name, "your rule %s lets the model recover an original", s.Rule)
	default:
		where, text := paste(config, s.Rule)
		e.ok(s.Name, asks+"to allow that and nothing else, put this in %s, %s\n%s", s.Title, e.short(s.Config), where, text)
	}
}
