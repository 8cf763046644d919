package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"token-optimizer/hooks"
	"token-optimizer/internal/optimizer/install"
)

// Probe is how one round trip through the hooks went.
type Probe struct {
	PreToolUseRewrote         bool    `json:"pre_tool_use_rewrote"`
	PermissionApprovedOnce    bool    `json:"permission_approved_once"`
	SecondRequestStillPrompts bool    `json:"second_request_still_prompts"`
	OtherToolCallStillPrompts bool    `json:"other_tool_call_still_prompts"`
	ExitCodePreserved         bool    `json:"exit_code_preserved"`
	RecoveredExactly          bool    `json:"recovered_exactly"`
	RawBytes                  int     `json:"raw_bytes"`
	DeliveredBytes            int     `json:"delivered_bytes"`
	Seconds                   float64 `json:"seconds"`
	Passed                    bool    `json:"passed"`
}

func (e *exam) checkProbe() {
	probe, start := &Probe{}, time.Now()
	err := e.runProbe(probe)
	probe.Passed, probe.Seconds = err == nil, time.Since(start).Round(time.Millisecond).Seconds()
	e.report.Automatic.Probe, e.report.LocalProbePassed = probe, &probe.Passed
	if err != nil {
		e.problem("probe", err.Error(), probeFix(err))
		return
	}
	entries := "the installed hooks"
	if !e.auto() {
		entries = "the hooks that --auto would add"
	}
	e.ok("probe", "in a scratch state, %s wrapped a search and approved it once; %d bytes folded to %d, and came back exactly",
		entries, probe.RawBytes, probe.DeliveredBytes)
}

var errNoScratch = errors.New("not run: it has no scratch folder")

func probeFix(err error) string {
	switch {
	case errors.Is(err, errNoScratch):
		return "set TMPDIR to a folder that you can write"
	case errors.Is(err, exec.ErrNotFound):
		return "put bash on PATH"
	}
	return "mend any problem above; with none, run install.sh again"
}

func (e *exam) runProbe(p *Probe) error {
	if owner := e.record.Owner(e.Dirs, e.Dirs.Binary()); owner == install.Absent || owner == install.Foreign {
		return fmt.Errorf("not run: the installed binary is %s", owner)
	}
	commands := map[string]string{}
	for _, entry := range hooks.Folding(e.Dirs) {
		commands[entry.Event] = entry.Command()
		if !e.auto() {
			continue
		}
		standing, err := install.Standing(e.Dirs, entry)
		if err != nil || !standing.Fires {
			return fmt.Errorf("not run: Devin would call no %s hook of ours", entry.Event)
		}
		commands[entry.Event] = standing.Command
	}
	scratch, err := os.MkdirTemp("", "token-optimizer-probe")
	if err != nil {
		return fmt.Errorf("%w: %w", errNoScratch, err)
	}
	defer os.RemoveAll(scratch)
	s, err := newStage(scratch, e.Dirs.Home, commands)
	if err != nil {
		return fmt.Errorf("%w: %w", errNoScratch, err)
	}
	err = p.roundTrip(s)
	return cmp.Or(s.trouble, err)
}

// roundTrip plays Devin's part for a search that succeeds and one that fails.
func (p *Probe) roundTrip(s *stage) error {
	const search, failing = "grep -rn needle src", "grep -rn needle src absent"
	wrapped := s.rewrite("first", search)
	if p.PreToolUseRewrote = wrapped != search; !p.PreToolUseRewrote {
		return errors.New("the PreToolUse hook did not wrap an allowed search")
	}
	p.OtherToolCallStillPrompts = !s.approves("other", wrapped)
	p.PermissionApprovedOnce = s.approves("first", wrapped)
	p.SecondRequestStillPrompts = !s.approves("first", wrapped)

	native, folded := s.exec(search), s.exec(wrapped)
	p.RawBytes, p.DeliveredBytes = len(native.stdout), len(folded.stdout)
	header, _, _ := strings.Cut(folded.stdout, "\n")
	_, recovery, hasHeader := strings.Cut(strings.TrimSuffix(header, "]"), "original: ")
	p.RecoveredExactly = hasHeader && s.approves("recovery", recovery) && s.exec(recovery) == native

	wrappedFailing := s.rewrite("second", failing)
	p.ExitCodePreserved = folded.status == native.status && wrappedFailing != failing && s.exec(wrappedFailing).status == s.exec(failing).status

	switch {
	case !p.PermissionApprovedOnce:
		return errors.New("the PermissionRequest hook did not approve the wrapped search")
	case !p.OtherToolCallStillPrompts, !p.SecondRequestStillPrompts:
		return errors.New("the PermissionRequest hook approved a call that had no ticket")
	case !hasHeader || p.DeliveredBytes >= p.RawBytes:
		return errors.New("the wrapped search was not folded")
	case !p.RecoveredExactly:
		return errors.New("the recover command was not approved, or did not return the original")
	case !p.ExitCodePreserved:
		return errors.New("the wrapper changed an exit status")
	}
	return nil
}
