package install_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/optimizer/doctor"
)

// editConfig is a shell function that applies a sed script to Devin's config.
const editConfig = `edit() { sed "$1" ~/.config/devin/config.json >edited && cat edited >~/.config/devin/config.json; }; `

// callHook sends one allowed search to the PreToolUse command in the config.
func (u *user) callHook() string {
	u.t.Helper()
	u.env = append(u.env, "HOOK="+gjson.Get(u.read(u.DevinConfig()), "hooks.PreToolUse.0.hooks.0.command").Str)
	return u.run(0, `echo '{"hook_event_name":"PreToolUse","session_id":"s","tool_use_id":"1","tool_name":"exec","tool_input":{"command":"grep -rn a ."}}' |
		DEVIN_PROJECT_DIR=$PWD /bin/sh -c "$HOOK" 2>/dev/null`)
}

func newAutomaticUser(t *testing.T) *user {
	t.Helper()
	u := newUser(t)
	u.write(u.DevinConfig(), `{"permissions": {"allow": ["Exec(grep)"]}}`)
	u.install("--auto")
	return u
}

func (u *user) doctor(status int, before, flags string) (report doctor.Report) {
	u.t.Helper()
	u.must(json.Unmarshal([]byte(u.run(status, before+`"$RELEASE/token-optimizer" doctor --json `+flags)), &report))
	return report
}

func (u *user) finding(report doctor.Report, level doctor.Level, part string) doctor.Finding {
	u.t.Helper()
	for _, finding := range report.Checks {
		if finding.Level == level && strings.Contains(finding.Detail, part) && (level == doctor.OK) == (finding.Fix == "") {
			return finding
		}
	}
	u.t.Fatalf("no %s about %q in:\n%s", level, part, report.Text())
	return doctor.Finding{}
}

func TestTheProbeProvesTheRoundTripAndLeavesNoTrace(t *testing.T) {
	u := newAutomaticUser(t)
	files := u.files()
	report := u.doctor(0, "", "--probe")
	probe := report.Automatic.Probe
	if !probe.Passed || !probe.RecoveredExactly || probe.DeliveredBytes >= probe.RawBytes || report.LiveDevinSessionTested {
		t.Errorf("probe: %+v", probe)
	}
	if report.Status != "healthy" || report.Automatic.Mode != "automatic" || !slices.Equal(report.QualifyingRules, []string{"Exec(grep)"}) {
		t.Errorf("report: %+v", report)
	}
	if !slices.Equal(u.files(), files) || u.run(0, `ls -A "$TMPDIR"`) != "" {
		t.Errorf("the probe left files: %q", u.files())
	}
}

func TestTheProbeFailsWhereTheRoundTripWould(t *testing.T) {
	for spoil, want := range map[string]string{
		`printf '#!/bin/sh\n' >new && chmod +x new && mv new "$BIN"`: "did not wrap",
		`edit 's/exec\$/Bash$/'`:                                     "would call no PreToolUse hook",
		`edit '/PermissionRequest/s/Request/Denied/'`:                "would call no PermissionRequest hook",
		`edit 's/hook ||/hook >\/dev\/null ||/'`:                     "did not wrap",
	} {
		u := newAutomaticUser(t)
		u.run(0, editConfig+spoil)
		report := u.doctor(1, "", "--probe")
		if u.finding(report, doctor.Problem, want); *report.LocalProbePassed {
			t.Errorf("%s: the probe passed", spoil)
		}
	}
}

func TestAMovedBinaryLetsCommandsRunNativelyAndDoctorExplains(t *testing.T) {
	u := newAutomaticUser(t)
	if u.doctor(0, "", "").LastHook != nil {
		t.Error("the hook is said to have fired already")
	}
	if reply := u.callHook(); !strings.Contains(reply, "updatedInput") {
		t.Fatalf("with our folder off PATH, the hook said %q", reply)
	}
	u.finding(u.doctor(0, "", ""), doctor.OK, "the hook last fired")
	u.run(0, `mv "$BIN" moved`)
	if reply := u.callHook(); reply != "" {
		t.Errorf("with the binary moved, the hook said %q", reply)
	}
	u.expect(1, `./moved doctor`, "missing or was moved", "commands run natively", "/moved install --devin")
	u.run(0, `./moved install --devin && rm moved && "$BIN" doctor`)
}

func TestDoctorSaysWhatBecameOfTheLatestResults(t *testing.T) {
	u := newAutomaticUser(t)
	u.run(0, `"$BIN" run -- echo short; "$BIN" run -- sh -c 'seq 999; exit 1' || true`)
	lines := strings.Split(u.finding(u.doctor(0, "", ""), doctor.OK, "not folded").Detail, "\n")
	if len(lines) != 2 || !strings.Contains(lines[0], "(small)") || !strings.Contains(lines[1], "(failed): the command failed") {
		t.Errorf("%q", lines)
	}
	report := u.doctor(0, `echo torn >>"$(ls ~/.local/state/token-optimizer/ledger/*.rows)"; `, "")
	if u.finding(report, doctor.Warning, "1 row cannot be read"); report.NumericStateOK {
		t.Error("a damaged ledger is called sound")
	}
}

func TestThePrintedFixMendsTheProblem(t *testing.T) {
	const state = `"$BIN" prepare && cd ~/.local/state/token-optimizer && `
	for spoil, want := range map[string]string{
		`"$BIN" uninstall`: "not installed",
		`echo { >~/.config/token-optimizer/install.json`: "install record",
		`chmod -x "$BIN"`:                    "not executable",
		`rm -r ~/.config/devin/skills`:       "SKILL.md is missing",
		`rm ~/.config/devin/config.json`:     "PreToolUse hook is not in",
		`edit 's|/.local/bin|/old&|'`:        "another home folder",
		state + `chmod 755 .`:                "open to other users",
		state + `chmod g+r explicit/*/std*`:  "open to other users",
		state + `chmod u-w explicit`:         "read-only",
		state + `ln -s "$TMPDIR" captures`:   "a link",
		state + `mkfifo -m 600 explicit/odd`: "wrong kind of file",
	} {
		t.Run(want, func(t *testing.T) {
			u := newAutomaticUser(t)
			u.run(0, editConfig+spoil)
			fix := u.finding(u.doctor(1, "", ""), doctor.Problem, want).Fix
			u.run(0, strings.TrimPrefix(fix, "run: "))
			u.doctor(0, "", "")
		})
	}
}

func TestDoctorNamesWhatOnlyTheUserCanMend(t *testing.T) {
	const (
		put   = `put() { mkdir -p "$(dirname "$1")" && printf '%s\n' "$2" >"$1"; }; `
		hook  = `'{"hooks": {"PreToolUse": [{"matcher": "exec", "hooks": [{"type": "command", "command": "COMMAND"}]}]}}'`
		local = "put ~/.config/devin/config.local.json "
	)
	withHook := func(file, command string) string {
		return "put " + file + " " + strings.Replace(hook, "COMMAND", command, 1)
	}
	for _, c := range []struct {
		spoil, want string
		level       doctor.Level
	}{
		{`edit 's/Exec(grep)/Exec(token-optimizer run)/'`, "Exec(token-optimizer run)", doctor.Problem},
		{`put .devin/config.json '{"permissions": {"allow": ["Exec(~/.local/bin/token-optimizer)"]}}'`, ".devin/config.json", doctor.Problem},
		{`put .devin/config.json '{"permissions": '`, ".devin/config.json", doctor.Problem},
		{`edit 's/^{/{"pty_for_noninteractive_exec": true,/'`, "pty_for_noninteractive_exec", doctor.Problem},
		{`edit 's/^{/{{/'`, "config cannot be read", doctor.Problem},
		{`edit 's/ || true//'`, "edited command", doctor.Problem},
		{`put ~/.config/token-optimizer/settings.json '{"exclud": []}'`, "exclud", doctor.Problem},
		{`put ~/.config/token-optimizer/rules/mine.toml '[[rule'`, "mine.toml", doctor.Problem},
		{local + `'{"permissions": {"deny": ["Exec(grep -r)"]}}'`, "cannot use Exec(grep)", doctor.Warning},
		{withHook(".devin/config.json", "guard.sh"), "guard.sh", doctor.Warning},
		{withHook("~/.claude/settings.json", "rtk hook devin"), "another compressor", doctor.Warning},
		{`put .agents/skills/token-optimizer-output/SKILL.md text`, "may shadow", doctor.Warning},
		{`put ~/.agents/skills/other/SKILL.md 'name: token-optimizer-output'`, "may shadow", doctor.Warning},
		{`echo more >>~/.config/devin/skills/token-optimizer-output/SKILL.md`, "changed since", doctor.Warning},
		{`touch -t 200001010000 ~/.config/token-optimizer/install.json; put ~/.local/share/devin/cli/logs/a.log 'hooks discovery: loaded=1 global=0'`, "0 user-level hooks", doctor.Warning},
		{`touch ~/.local/bin/.token-optimizer.token-optimizer-tmp`, "interrupted", doctor.Warning},
		{`edit 's/"PreToolUse"/"Notification": [], &/'`, `event "Notification"`, doctor.Warning},
		{local + `'{"permissions": {"deny": ["Read(**)"]}}'`, "deny Read(**)", doctor.Warning},
		{`export TOKEN_OPTIMIZER_DISABLE=1`, "TOKEN_OPTIMIZER_DISABLE", doctor.Warning},
	} {
		t.Run(c.want, func(t *testing.T) {
			u, status := newAutomaticUser(t), 0
			if c.level == doctor.Problem {
				status = 1
			}
			u.finding(u.doctor(status, put+editConfig+c.spoil+"; ", ""), c.level, c.want)
		})
	}
}

func TestAFixNamesTheCauseWhereInstallingAgainWouldNotHelp(t *testing.T) {
	const config = " ~/.config/devin/config.json; "
	for _, c := range []struct{ spoil, about, fix string }{
		{"echo {} >" + config + "chmod a-w" + config, "PreToolUse hook is not in", "is read-only"},
		{`echo '{"hooks": []}' >` + config, "PreToolUse hook is not in", `"hooks" is not an object`},
		{"TMPDIR=$PWD/none ", "no scratch folder", "set TMPDIR"},
		{"PATH=$PWD ", "bash", "put bash on PATH"},
	} {
		u := newAutomaticUser(t)
		if fix := u.finding(u.doctor(1, c.spoil, "--probe"), doctor.Problem, c.about).Fix; !strings.Contains(fix, c.fix) {
			t.Errorf("%s: the fix is %q", c.spoil, fix)
		}
	}
}

func TestAHomeReachedThroughALinkIsTheSameHome(t *testing.T) {
	u := newAutomaticUser(t)
	if report := u.doctor(0, `ln -s "$HOME" link && HOME=$PWD/link `, "--probe"); report.Automatic.Mode != "automatic" {
		t.Error(report.Text())
	}
}

func TestTheManualNamesEveryJSONField(t *testing.T) {
	u := newAutomaticUser(t)
	report, manual := gjson.Parse(u.run(0, `"$BIN" doctor --json --probe`)), u.read(project+"/docs/doctor.md")
	for _, path := range []string{"@this", "checks.0", "automatic", "automatic.probe"} {
		for field := range maps.Keys(report.Get(path).Map()) {
			if !strings.Contains(manual, "`"+field+"`") {
				t.Errorf("the manual lacks %s, a field of %s", field, path)
			}
		}
	}
}
