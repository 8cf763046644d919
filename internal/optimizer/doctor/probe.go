package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files"
	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/install"
	"token-optimizer/internal/optimizer/runner"
	"token-optimizer/internal/optimizer/settings"
)

// AfterProbe is how one result fared in the after-hook.
type AfterProbe struct {
	RawBytes         int  `json:"raw_bytes"`
	DeliveredBytes   int  `json:"delivered_bytes"`
	RecoveredExactly bool `json:"recovered_exactly"`
	Passed           bool `json:"passed"`
}

// Probe is how one round trip through the wrapper's hooks went.
type Probe struct {
	PreToolUseRewrote         bool    `json:"pre_tool_use_rewrote"`
	PermissionApprovedOnce    bool    `json:"permission_approved_once"`
	SecondRequestStillPrompts bool    `json:"second_request_still_prompts"`
	OtherToolCallStillPrompts bool    `json:"other_tool_call_still_prompts"`
	ExitCodePreserved         bool    `json:"exit_code_preserved"`
	Seconds                   float64 `json:"seconds"`
	AfterProbe
}

// The wrapper's probe runs a search of one file.
const (
	probeSearch = "grep -rn needle src"
	haystack    = "src/warehouse/inventory/haystack.txt"
	needleCount = 120
)

// sampleLines gives the lines of a probe's sample. The format gets each line's number and its needle's.
func sampleLines(format string) string {
	var lines strings.Builder
	for i := range needleCount {
		fmt.Fprintf(&lines, format, i+1, i*i)
	}
	return lines.String()
}

// checkProbe tries what each host would use. In manual mode it tries the after-hook that --after would add.
func (e *checker) checkProbe() {
	passed := true
	try := func(h *Host, probe func(*Host, *scratch) error) {
		if fix, err := e.inScratch(h, probe); err != nil {
			passed = false
			e.problem("probe", err.Error(), cmp.Or(fix, "fix any problem above; with none, run install.sh again"))
		}
	}
	for _, h := range e.report.Hosts {
		if h.wraps() {
			e.report.Automatic.Probe = &Probe{}
			try(h, e.probeWrapper)
		}
		if h != e.devin || !h.tooOld() {
			h.Probe = &AfterProbe{}
			try(h, e.probeAfter)
			if h.setup.Plugin != nil && h.Mode.FoldsAfter() {
				try(h, e.probePlugin)
			}
		} else if !h.wraps() {
			passed = false
			e.warn("probe", "not run for Devin, since nothing can be folded on this version", "see the line for devin above")
		}
	}
	e.report.LocalProbePassed = &passed
}

// inScratch runs a probe in new folders. It gives a fix where the fault is not the install's.
func (e *checker) inScratch(h *Host, probe func(*Host, *scratch) error) (fix string, err error) {
	if owner := e.record.Owner(e.Dirs, e.Dirs.Binary()); owner == install.Absent || owner == install.Foreign {
		return "", fmt.Errorf("not run: the installed binary is %s", owner)
	}
	dir, err := os.MkdirTemp("", "token-optimizer-probe")
	defer os.RemoveAll(dir)
	s := &scratch{home: filepath.Join(dir, "home"), project: filepath.Join(dir, "project")}
	if err == nil {
		err = s.fill(e.report.Hosts)
	}
	if err != nil {
		return "set TMPDIR to a folder that you can write", fmt.Errorf("not run: it has no scratch folder: %w", err)
	}
	if err = probe(h, s); errors.Is(s.trouble, exec.ErrNotFound) {
		fix = "put bash on PATH; on Windows, install Git for Windows"
	}
	return fix, cmp.Or(s.trouble, err)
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

// compare notes how a view compares with the raw text, and runs the recover command in its header.
func (p *AfterProbe) compare(s *scratch, raw, view string) (recovery string, err error) {
	p.RawBytes, p.DeliveredBytes = len(raw), len(view)
	_, rest, hasHeader := strings.Cut(view, "original: ")
	if !hasHeader || len(view) >= len(raw) {
		return "", errors.New("did not fold its sample")
	}
	recovery, _, _ = strings.Cut(rest, "]\n")
	// A host may or may not keep the last line's end.
	if p.RecoveredExactly = strings.TrimSuffix(s.run(recovery, "").stdout, "\n") == strings.TrimSuffix(raw, "\n"); !p.RecoveredExactly {
		return "", errors.New("gave a recover command that did not return the original")
	}
	return recovery, nil
}

func (e *checker) passed(p *AfterProbe, engine string) {
	p.Passed = true
	e.ok("probe", "in a scratch project, %s folded a sample from %d bytes to %d, and it came back exactly",
		engine, p.RawBytes, p.DeliveredBytes)
}

// probeAfter hands the hook the log of a passing test run, as the host would.
func (e *checker) probeAfter(h *Host, s *scratch) error {
	hook, err := commandOf(h, h.setup.After[0])
	if err != nil {
		return err
	}
	raw := sampleLines("tests/test_needle.py::test_%[1]d PASSED [100%%]\n") + "=== 120 passed in 0.41s ==="
	engine := "the after-hook for " + h.setup.Title
	view := gjson.Get(s.run(hook, fmt.Sprintf(h.setup.Sample, "pytest -v", escaped(raw))).stdout, h.setup.ReplyPath).Str
	if _, err := h.Probe.compare(s, raw, view); err != nil {
		return fmt.Errorf("%s %w", engine, err)
	}
	e.passed(h.Probe, engine)
	return nil
}

// escaped is the inside of a JSON string.
func escaped(text string) string {
	quoted := gjson.AppendJSONString(nil, text)
	return string(quoted[1 : len(quoted)-1])
}

// probeWrapper plays Devin's part for a search that succeeds and one that fails.
func (e *checker) probeWrapper(h *Host, s *scratch) (err error) {
	p, start, hooks := e.report.Automatic.Probe, time.Now(), map[string]string{}
	defer func() { p.Seconds = time.Since(start).Round(time.Millisecond).Seconds() }()
	for _, entry := range install.Wanted(h.setup, install.Auto) {
		if entry.Tool != "exec" || entry.Event == h.setup.After[0].Event {
			continue // a wrapped command passes only through the two hooks before it
		}
		if hooks[entry.Event], err = commandOf(h, entry); err != nil {
			return err
		}
	}
	ask := func(event, call, command, field string) string {
		const payload = `{"hook_event_name":%q,"session_id":"probe","tool_name":"exec","tool_use_id":%q,"tool_input":{"command":"%s"}}`
		return gjson.Get(s.run(hooks[event], fmt.Sprintf(payload, event, call, escaped(command))).stdout, field).Str
	}
	rewrite := func(call, command string) string {
		return ask(devin.PreToolUse, call, command, "hookSpecificOutput.updatedInput.command")
	}
	approves := func(call, command string) bool {
		return ask(devin.PermissionRequest, call, command, "decision") == "approve"
	}

	const failing = probeSearch + " absent"
	wrapped := rewrite("first", probeSearch)
	if p.PreToolUseRewrote = wrapped != ""; !p.PreToolUseRewrote {
		return errors.New("the PreToolUse hook did not wrap an allowed search")
	}
	p.OtherToolCallStillPrompts = !approves("other", wrapped)
	p.PermissionApprovedOnce = approves("first", wrapped)
	p.SecondRequestStillPrompts = !approves("first", wrapped)
	native, folded := s.run(probeSearch, ""), s.run(wrapped, "")
	p.ExitCodePreserved = folded.status == native.status && s.run(rewrite("second", failing), "").status == s.run(failing, "").status
	switch recovery, err := p.compare(s, native.stdout, folded.stdout); {
	case !p.PermissionApprovedOnce:
		return errors.New("the PermissionRequest hook did not approve the wrapped search")
	case !p.OtherToolCallStillPrompts, !p.SecondRequestStillPrompts:
		return errors.New("the PermissionRequest hook approved a call that had no ticket")
	case err != nil:
		return fmt.Errorf("the wrapper %w", err)
	case !approves("recovery", recovery):
		return errors.New("the PermissionRequest hook did not approve the recover command")
	case !p.ExitCodePreserved:
		return errors.New("the wrapper changed an exit status")
	}
	e.passed(&p.AfterProbe, "the wrapper")
	return nil
}

// probePlugin hands the binary a file read, as our JavaScript would.
func (e *checker) probePlugin(h *Host, s *scratch) error {
	p := h.setup.Plugin
	read := sampleLines("%d" + p.Separator + "needle %d\n")
	reply := s.run(h.setup.After[0].Command(), fmt.Sprintf(p.Sample, escaped(read))).stdout
	view := gjson.Get(reply, p.ReplyPath).Str
	if strings.Count(view, "needle") != needleCount || strings.Count(view, p.Separator) > needleCount/2 {
		h.Probe.Passed = false
		return fmt.Errorf("a read from our %s for %s did not come back with all its lines and fewer numbers", p.Kind, h.setup.Title)
	}
	e.ok("probe", "a read from our %s for %s kept all its lines, and lost most of their numbers", p.Kind, h.setup.Title)
	return nil
}

// scratch is a temporary home and project, in which the probe calls hooks as a host does.
type scratch struct {
	home, project string
	trouble       error // the first process that did not start or end
}

type outcome struct {
	stdout string
	status int
}

// fill gives the folders an install for the hosts, a rule that allows grep, and a file to search.
func (s *scratch) fill(hosts []*Host) error {
	var modes []string
	for _, h := range hosts {
		modes = append(modes, fmt.Sprintf(`%q: {"mode": %q}`, h.Name, install.After))
	}
	dirs := paths.Under(s.home)
	for path, text := range map[string]string{
		dirs.DevinConfig():                 `{"permissions": {"allow": ["Exec(grep)"]}}`,
		settings.RecordPath(dirs):          `{"mode": "auto", "hosts": {` + strings.Join(modes, ", ") + `}}`,
		filepath.Join(s.project, haystack): sampleLines("needle %[2]d\n"),
	} {
		if err := files.Replace(path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (s *scratch) run(line, stdin string) outcome {
	ctx, cancel := context.WithTimeout(context.Background(), host.Seconds*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, runner.Bash(), "-c", line)
	cmd.Env = []string{paths.HomeVar + "=" + s.home, "PATH=" + os.Getenv("PATH"), "DEVIN_PROJECT_DIR=" + s.project}
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = s.project, strings.NewReader(stdin), time.Second
	stdout, err := cmd.Output()
	if s.trouble == nil && (cmd.ProcessState == nil || ctx.Err() != nil) {
		s.trouble = fmt.Errorf("%s: %w", line, cmp.Or(ctx.Err(), err))
	}
	return outcome{string(stdout), cmd.ProcessState.ExitCode()}
}
