package doctor

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/install"
)

// awaitsUpgrade reports an install by a release that had no after-hook.
func (e *exam) awaitsUpgrade(h *Host) bool {
	return e.record.Version == 1 && h.Mode == install.Auto && install.LacksAfterHook(h.setup)
}

func (e *exam) checkWiring(h *Host) {
	s := h.setup
	h.Wiring = install.Missing
	if _, err := install.Inspect(s, s.After[0]); err != nil {
		e.problem("hooks", s.Title+"'s config cannot be read: "+err.Error(), "mend it, then run: "+e.installCommand(s))
		return
	}
	wanted := install.Wanted(s, h.Mode)
	if e.awaitsUpgrade(h) {
		wanted = s.Wrapper
		e.warn("hooks", "this install has the wrapper alone; the after-hook folds far more", e.fixFor(s, s.After))
	}
	if len(wanted) > 0 {
		h.Wiring = e.checkEntries(s, wanted)
	} else {
		e.checkUnwired(h)
	}
	if e.record.HasExtra(install.Auditor) && len(s.Audit) > 0 {
		e.checkEntries(s, s.Audit)
	}
}

func (e *exam) checkUnwired(h *Host) {
	s := h.setup
	entries := install.Wanted(s, install.Auto)
	switch present := slices.ContainsFunc(entries, func(x host.Entry) bool { return stateOf(s, x) != install.Missing }); {
	case present:
		h.Wiring = overall(s, entries)
		e.warn("hooks", "our hooks are in "+s.Title+"'s config, but automatic mode is off",
			e.fixFor(s, entries, "--auto")+" (or --manual to remove them)")
	case e.report.Installed:
		e.ok("hooks", "none for %s; --after or --auto adds them", s.Title)
	}
}

// stateOf is for a config that is known to be readable.
func stateOf(s host.Setup, entry host.Entry) install.State {
	standing, _ := install.Inspect(s, entry)
	return standing.State
}

// overall is Missing if any entry is, and else Edited unless all are Wired.
func overall(s host.Setup, entries []host.Entry) install.State {
	all := install.Wired
	for _, entry := range entries {
		if state := stateOf(s, entry); state == install.Missing {
			return state
		} else if state != install.Wired {
			all = install.Edited
		}
	}
	return all
}

// checkEntries names the entries that are in the same state in one finding.
func (e *exam) checkEntries(s host.Setup, entries []host.Entry) install.State {
	events := map[install.State][]string{}
	for _, entry := range entries {
		if state := stateOf(s, entry); !slices.Contains(events[state], entry.Event) {
			events[state] = append(events[state], entry.Event)
		}
	}
	config, fix := e.short(s.Config), e.fixFor(s, entries)
	if wired := events[install.Wired]; len(wired) > 0 {
		e.ok("hooks", "wired in %s: %s", config, strings.Join(wired, ", "))
	}
	remove := "delete it from " + config
	if s.OwnsConfig() {
		remove = "delete " + config
	}
	for _, fault := range []struct {
		state     install.State
		what, fix string
	}{
		{install.Missing, "is not in " + config, fix},
		{install.Stale, "names a binary in another home folder", fix},
		{install.Repeated, "is there more than once", fix},
		{install.Edited, "has an edited command, type or matcher", remove + ", then " + fix},
	} {
		found := events[fault.state]
		if len(found) == 0 {
			continue
		}
		detail := fmt.Sprintf("our %s hook %s", found[0], fault.what)
		if len(found) > 1 {
			detail += "; the same goes for " + strings.Join(found[1:], ", ")
		}
		e.problem("hooks", detail, fault.fix)
	}
	return overall(s, entries)
}

// automatic sums up Devin's hooks.
func (e *exam) automatic() Automatic {
	a := Automatic{Mode: "manual", Wiring: install.Missing, Attested: e.auto()}
	if e.devin == nil {
		return a
	}
	a.Wiring = e.devin.Wiring
	switch works := a.Wiring == install.Wired && unix.Access(e.Dirs.Binary(), unix.X_OK) == nil; {
	case e.devin.Mode == install.Manual:
	case !works:
		a.Mode = "broken"
	case e.auto():
		a.Mode = "automatic"
	default:
		a.Mode = "after"
	}
	return a
}

// fixFor first names whatever would make the install of the entries fail.
func (e *exam) fixFor(s host.Setup, entries []host.Entry, flags ...string) string {
	fix := "run: " + e.installCommand(s, flags...)
	if err := install.CheckEditable(e.Dirs, s, entries...); err != nil {
		return fmt.Sprintf("%v; mend that, then %s", err, fix)
	}
	return fix
}

// checkEvents looks only at the file that holds Devin's hooks of ours.
func (e *exam) checkEvents() {
	config, _ := jsonc.Load(e.devin.Config) // an error is named elsewhere
	events := config.Get("hooks")
	hasHooks := e.devin.Mode.FoldsAfter() || e.record.HasExtra(install.Auditor)
	if !events.IsObject() || !hasHooks || e.devin.current() {
		return
	}
	for event := range events.ForEach {
		switch event.Str {
		case "PreToolUse", "PermissionRequest", "PostToolUse", "UserPromptSubmit", "Stop",
			"PostCompaction", "SessionStart", "SessionEnd":
		default:
			e.warn("hooks", fmt.Sprintf("Devin builds through 3000.10.31 do not know the event %q, "+
				"and then load no hook from %s, not even ours", event.Str, e.short(e.devin.Config)),
				`remove that key from "hooks", or upgrade Devin and look for our hooks in its /hooks`)
		}
	}
}
