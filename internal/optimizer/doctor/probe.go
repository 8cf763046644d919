package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/install"
)

// Probe is how one round trip through the wrapper's hooks went.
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

// probeSearch is the command that every probe folds.
const probeSearch = "grep -rn needle src"

// checkProbe tries each engine of each host. In manual mode it tries those that --auto would add.
func (e *exam) checkProbe() {
	passed := true
	try := func(probe func(*stage) error) {
		if err := e.onStage(probe); err != nil {
			passed = false
			e.problem("probe", err.Error(), probeFix(err))
		}
	}
	if e.devin != nil && e.devin.Mode != install.After {
		e.report.Automatic.Probe = &Probe{}
		try(e.probeWrapper)
	}
	for _, h := range e.report.Hosts {
		if !e.awaitsUpgrade(h) {
			try(func(s *stage) error { return e.probeAfter(h, s) })
		}
	}
	e.report.LocalProbePassed = &passed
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

func (e *exam) onStage(probe func(*stage) error) error {
	if owner := e.record.Owner(e.Dirs, e.Dirs.Binary()); owner == install.Absent || owner == install.Foreign {
		return fmt.Errorf("not run: the installed binary is %s", owner)
	}
	scratch, err := os.MkdirTemp("", "token-optimizer-probe")
	if err != nil {
		return fmt.Errorf("%w: %w", errNoScratch, err)
	}
	defer os.RemoveAll(scratch)
	s, err := newStage(scratch, e.Dirs.Home, e.report.Hosts)
	if err != nil {
		return fmt.Errorf("%w: %w", errNoScratch, err)
	}
	err = probe(s)
	return cmp.Or(s.trouble, err)
}

// commandOf is the line that the host would run for the entry.
func commandOf(h *Host, entry host.Entry) (string, error) {
	if !h.Mode.FoldsAfter() {
		return entry.Command(), nil
	}
	standing, err := install.Inspect(h.setup, entry)
	if err != nil || !standing.Fires {
		return "", fmt.Errorf("not run: %s would call no %s hook of ours", h.setup.Title, entry.Event)
	}
	return standing.Command, nil
}

// whose names an engine that was probed.
func (h *Host) whose(engine string) string {
	if h.Mode.FoldsAfter() {
		return "the " + engine
	}
	return "the " + engine + " that --auto would add"
}

// recoveryIn finds the command that a view's header gives.
func recoveryIn(view string) (command string, found bool) {
	_, rest, found := strings.Cut(view, "original: ")
	command, _, _ = strings.Cut(rest, "]\n")
	return command, found
}

func (e *exam) probeWrapper(s *stage) (err error) {
	p, start := e.report.Automatic.Probe, time.Now()
	for _, entry := range e.devin.setup.Wrapper {
		if s.hooks[entry.Event], err = commandOf(e.devin, entry); err != nil {
			return err
		}
	}
	err = p.roundTrip(s)
	p.Passed, p.Seconds = err == nil, time.Since(start).Round(time.Millisecond).Seconds()
	if p.Passed {
		e.ok("probe", "in a scratch state, %s was approved once and folded a search from %d bytes to %d, "+
			"and it came back exactly", e.devin.whose("wrapper"), p.RawBytes, p.DeliveredBytes)
	}
	return err
}

// roundTrip plays Devin's part for a search that succeeds and one that fails.
func (p *Probe) roundTrip(s *stage) error {
	const search, failing = probeSearch, probeSearch + " absent"
	wrapped := s.rewrite("first", search)
	if p.PreToolUseRewrote = wrapped != search; !p.PreToolUseRewrote {
		return errors.New("the PreToolUse hook did not wrap an allowed search")
	}
	p.OtherToolCallStillPrompts = !s.approves("other", wrapped)
	p.PermissionApprovedOnce = s.approves("first", wrapped)
	p.SecondRequestStillPrompts = !s.approves("first", wrapped)

	native, folded := s.exec(search), s.exec(wrapped)
	p.RawBytes, p.DeliveredBytes = len(native.stdout), len(folded.stdout)
	recovery, hasHeader := recoveryIn(folded.stdout)
	p.RecoveredExactly = hasHeader && s.approves("recovery", recovery) && s.exec(recovery) == native

	wrappedFailing := s.rewrite("second", failing)
	failsAlike := wrappedFailing != failing && s.exec(wrappedFailing).status == s.exec(failing).status
	p.ExitCodePreserved = folded.status == native.status && failsAlike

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
