package doctor

import (
	"fmt"
	"slices"
	"strings"

	"token-optimizer/internal/files"
	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/install"
)

func (e *exam) checkWiring(h *Host) {
	s := h.setup
	h.Wiring = install.Missing
	if _, err := install.Inspect(s, s.After[0]); err != nil {
		e.problem("hooks", s.Title+"'s config cannot be read: "+err.Error(), "mend it, then run: "+e.installCommand(s))
		return
	}
	all := install.Wanted(s, install.Auto)
	switch states := eventsByState(s, all); {
	case h.Mode.FoldsAfter():
		h.Wiring = e.checkEntries(s, install.Wanted(s, h.Mode))
	case len(states) > 1 || states[install.Missing] == nil:
		h.Wiring = overall(states)
		e.warn("hooks", "our hooks are in "+s.Title+"'s config, but the install record has them off",
			e.fixFor(s, s.After, "--after")+" (or --manual to remove them)")
	case e.report.Installed:
		e.ok("hooks", "none for %s; --after adds them", s.Title)
	}
	e.checkEntries(s, e.record.Audits(s))
	if h.Mode.FoldsAfter() {
		e.checkOwnFiles(s)
	}
}

// eventsByState is for a config that is known to be readable.
func eventsByState(s host.Setup, entries []host.Entry) map[install.State][]string {
	events := map[install.State][]string{}
	for _, entry := range entries {
		if standing, _ := install.Inspect(s, entry); !slices.Contains(events[standing.State], entry.Event) {
			events[standing.State] = append(events[standing.State], entry.Event)
		}
	}
	return events
}

// overall is Missing if any entry is, and else Edited unless all are Wired.
func overall(events map[install.State][]string) install.State {
	switch {
	case events[install.Missing] != nil:
		return install.Missing
	case len(events) > 1 || events[install.Wired] == nil:
		return install.Edited
	}
	return install.Wired
}

// checkEntries names the entries that are in the same state in one finding.
func (e *exam) checkEntries(s host.Setup, entries []host.Entry) install.State {
	events, config, fix := eventsByState(s, entries), e.short(s.Config), e.fixFor(s, entries)
	if wired := events[install.Wired]; len(wired) > 0 {
		e.ok("hooks", "wired in %s: %s", config, strings.Join(wired, ", "))
	}
	remove := "delete it from " + config
	if s.OwnsConfig() {
		remove = "delete " + config
	}
	report := func(state install.State, what, fix string) {
		if found := events[state]; len(found) == 1 {
			e.problem("hooks", fmt.Sprintf("our %s hook %s", found[0], what), fix)
		} else if len(found) > 1 {
			e.problem("hooks", fmt.Sprintf("our %s hook %s; the same goes for %s", found[0], what, strings.Join(found[1:], ", ")), fix)
		}
	}
	report(install.Missing, "is not in "+config, fix)
	report(install.Stale, "names a binary in another home folder", fix)
	report(install.Repeated, "is there more than once", fix)
	report(install.Edited, "has an edited command, type or matcher", remove+", then "+fix)
	return overall(events)
}

// automatic sums up Devin's hooks.
func (e *exam) automatic() Automatic {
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
func (e *exam) fixFor(s host.Setup, entries []host.Entry, flags ...string) string {
	fix := "run: " + e.installCommand(s, flags...)
	if err := install.CheckEditable(e.Dirs, s, entries...); err != nil {
		return fmt.Sprintf("%v; mend that, then %s", err, fix)
	}
	return fix
}
