package install_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/optimizer/install"
)

// withoutGo leaves on PATH only what install.sh needs besides Go.
const withoutGo = `mkdir tools && ln -s "$(command -v bash)" "$(command -v uname)" "$(command -v dirname)" tools/ && PATH=$PWD/tools `

// addGo puts Go on the user's PATH, with the real caches and no network.
func (u *user) addGo() {
	u.t.Helper()
	out, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE", "GOROOT").Output()
	u.must(err)
	values := strings.Split(string(out), "\n")
	u.env = append(u.env, "GOCACHE="+values[0], "GOMODCACHE="+values[1], "GOPROXY=off",
		"PATH="+filepath.Join(values[2], "bin")+":"+os.Getenv("PATH"))
	// Go's counters would be written into the home folder while it is removed.
	u.run(0, "go telemetry off")
}

func TestAnArchiveInstallsWithNoGoAndCanThenBeDeleted(t *testing.T) {
	u := newUser(t)
	archive := releaseName + ".tar.gz"
	sum := sha256.Sum256([]byte(u.read(filepath.Join(shared, "dist", archive))))
	if got, want := u.read(filepath.Join(shared, "dist", "checksums.txt")), fmt.Sprintf("%x  %s\n", sum, archive); got != want {
		t.Errorf("checksums.txt is %q, want %q", got, want)
	}
	u.run(0, `mkdir 'my downloads' && tar -xzf "$SHARED/dist/`+archive+`" -C 'my downloads'`)
	u.expect(0, withoutGo+`bash my*/*/install.sh --devin --auto --qa`, "Restart Devin")
	u.run(0, `rm -r 'my downloads'`)
	u.expect(0, `"$BIN" version`, releaseVersion)
	u.expect(0, `~/.local/bin/devin-qa --help`, "session-end")
	u.expect(0, `"$BIN" doctor --probe`, "no test of a live agent")
	u.run(0, `"$BIN" uninstall --purge`)
	if left := u.files(); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}

func TestTheArchivesManualLinksOnlyToWhatItShips(t *testing.T) {
	u := newUser(t)
	release := filepath.Join(shared, releaseName)
	pages, err := filepath.Glob(release + "/docs/*.md")
	u.must(err)
	for _, page := range append(pages, release+"/README.md") {
		for _, link := range regexp.MustCompile(`\]\(([^():# ]+)[#)]`).FindAllStringSubmatch(u.read(page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", filepath.Base(page), err)
			}
		}
	}
	if u.read(release+"/docs/filing-issues.md") != u.read(project+"/docs/filing-issues.md") {
		t.Error("a page whose links all hold was changed")
	}
}

func TestTheScriptsRunUnderSh(t *testing.T) {
	u := newUser(t)
	u.expect(0, `sh "$RELEASE/install.sh" --devin --auto`, "Automatic mode is on")
	u.expect(2, `sh "$SHARED/source/scripts/release.sh" plan9/amd64`, "no option or target")
	u.expect(2, `/bin/sh <"$RELEASE/install.sh"`, "run this script as a file")
}

func TestACloneInstallsAndCanThenBeDeleted(t *testing.T) {
	u := newUser(t)
	u.addGo()
	u.run(0, `cp -R "$SHARED/source" origin && cd origin && git init -q && git add . &&
		git -c user.name=Test -c user.email=test@example.test commit -qm Start && git tag v1.2.3`)
	u.run(0, `git clone -q "file://$PWD/origin" 'my clone' && bash 'my clone/install.sh' --devin --auto`)
	if left := u.run(0, `git -C 'my clone' status --porcelain --ignored; ls -A "$TMPDIR"`); left != "" {
		t.Errorf("the build left behind:\n%s", left)
	}
	u.run(0, `rm -rf origin 'my clone'`)
	u.expect(0, `"$BIN" version`, "v1.2.3")
	u.run(0, `"$BIN" doctor --probe`)

	u.expect(0, withoutGo+`bash "$SHARED/source/install.sh" --devin --uninstall`, "not installed now")
	u.expect(2, `PATH=$PWD/tools bash "$SHARED/source/install.sh" --devin`, "needs Go")
}

func TestTheInstalledBinaryChangesItsOwnInstall(t *testing.T) {
	u := newUser(t)
	u.install("--qa")
	u.run(0, `"$BIN" install --devin --auto --fold-failures && "$BIN" doctor --probe`)
	u.expect(0, `cat ~/.config/devin/config.json`, "hook || true", "session-end || true")
	audit := gjson.Get(u.read(u.DevinConfig()), "hooks.SessionEnd.0.hooks.0.command").Str
	u.expect(0, `echo '{"session_id": "amber-otter"}' | `+audit, "SKIPPED")
	u.run(0, `"$BIN" doctor`)
}

func TestXDGVariablesMoveEverythingButTheBinary(t *testing.T) {
	u := newUser(t)
	u.env = append(u.env, "XDG_CONFIG_HOME="+filepath.Join(u.dir, "config"), "XDG_STATE_HOME="+filepath.Join(u.dir, "state"))
	u.install("--auto")
	u.run(0, `"$BIN" prepare && "$BIN" doctor --probe && ls config/devin/config.json config/devin/skills/*/SKILL.md state/token-optimizer`)
	if files := u.files(); len(files) != 1 {
		t.Errorf("the home folder holds %q", files)
	}
	if left := u.run(0, `"$BIN" uninstall --purge >/dev/null && ls -A`); left != "" {
		t.Errorf("left behind: %s", left)
	}
}

func TestABrokenConfigFailsTheInstallButNotTheSkill(t *testing.T) {
	u := newUser(t)
	u.write(u.DevinConfig(), `{"permissions": {`)
	u.expect(1, `bash "$RELEASE/install.sh" --devin --auto`, u.DevinConfig(), "left alone")
	u.run(0, `test -s ~/.config/devin/skills/token-optimizer-output/SKILL.md`)
}

func TestTheInstallerEndsWithWhatWillBeFolded(t *testing.T) {
	u := newUser(t)
	const script = `bash "$RELEASE/install.sh" --devin --auto`
	u.expect(0, script, "needs Devin 3000.11.205", `"Exec(go test)"`, "--fold-all", "Restart Devin")
	u.write(u.DevinConfig(), `{"permissions": {"allow": ["Exec(cargo test)", "Exec(git log)"], "ask": ["Exec(git push)"]}}`)
	u.expect(0, script, "qualify: Exec(cargo test)\n", "Exec(git push)")
}

func TestAnInstallThatWillFoldNothingDoesNotClaimSuccess(t *testing.T) {
	for file, text := range map[string]string{"devin/config.json": `{"a": 1, "a": 2}`, "token-optimizer/settings.json": `{"exclud": []}`} {
		u := newUser(t)
		u.write(filepath.Join(u.ConfigHome, file), text)
		out := u.run(1, `bash "$RELEASE/install.sh" --devin --auto`)
		if !strings.Contains(out, "PROBLEM") || !strings.Contains(out, "not ready") || strings.Contains(out, "mode is on") {
			t.Errorf("%s:\n%s", file, out)
		}
	}
}

func TestRefusalsNameTheCauseAndWriteNothing(t *testing.T) {
	u := newUser(t)
	const script = `bash "$RELEASE/install.sh" --devin `
	u.run(0, `mkdir windows && printf '#!/bin/sh\necho MINGW64_NT-10.0\n' >windows/uname && chmod +x windows/uname`)
	u.run(0, `mkdir other && cp "$RELEASE/install.sh" other/ && printf '\0\0\0\0' >other/token-optimizer && chmod +x other/*`)
	for command, cause := range map[string]string{
		"PATH=$PWD/windows:$PATH " + script: "unpack a release's zip",
		"bash other/install.sh":             "is this the archive for",
		`bash <"$RELEASE/install.sh"`:       "run this script as a file",
		"HOME= " + script:                   "HOME is not set",
		"HOME=$HOME/none " + script:         "cannot use HOME",
		script + "--atuo":                   "unknown flag: --atuo",
		script + "--auto --manual":          "not both",
		script + "--purge":                  "needs --uninstall",
		script + "--uninstall --auto":       "takes only --purge",
		script + "--fold-failures=maybe":    `invalid argument "maybe"`,

		`bash "$SHARED/source/scripts/release.sh" plan9/amd64`: "no option or target",
	} {
		u.expect(2, command, cause)
	}
	if files := u.files(); len(files) > 0 {
		t.Errorf("written: %q", files)
	}
}

// withDevin puts a stand-in on PATH that knows only its version.
func (u *user) withDevin(version string) {
	u.write(filepath.Join(u.dir, "bin", "devin"), "#!/bin/sh\necho 'devin "+version+" (6dea39440ae3)'\n")
	u.run(0, "chmod +x bin/devin")
	u.env = append(u.env, "PATH="+u.dir+"/bin:/usr/bin:/bin")
}

func TestWhatWillBeFoldedDependsOnTheUsersDevin(t *testing.T) {
	u := newUser(t)
	const script = `bash "$RELEASE/install.sh" --devin `
	u.withDevin("3000.12.17")
	for _, mode := range []string{"--auto", "--after"} {
		out := u.run(0, script+mode)
		if !strings.Contains(out, "on Devin 3000.12.17, the after-hook folds") || strings.Contains(out, "warning") {
			t.Errorf("%s:\n%s", mode, out)
		}
	}
	u.expect(0, script, "with no prompt")
	u.expect(0, `"$BIN" doctor --probe --json`, `"mode": "after"`, `"attested": false`, `"local_probe_passed": true`)

	u.withDevin("3000.11.92")
	u.expect(0, `"$BIN" doctor`, "warning  devin", "nothing will be folded", "upgrade Devin to 3000.11.205")
	u.expect(0, script+"--auto", "only the wrapper folds", "will fold nothing", `"Exec(go test)"`)
}

func TestOtherHostsInstallProbeAndLeaveWithoutTheirPrograms(t *testing.T) {
	u := newUser(t)
	const script = `bash "$RELEASE/install.sh" `
	u.expect(0, script+"--claude --copilot --auto --owner --dry-run", "hook claude || true", "nothing was written")
	u.expect(0, script+"--claude --copilot --auto --owner", "Claude Code's mod", "Restart Claude Code and Copilot CLI")
	u.run(0, `~/.local/bin/devin-owner --help`)
	u.expect(0, `"$BIN" doctor --probe`, "the after-hook for Claude Code folded", "the after-hook for Copilot CLI folded", "Healthy")
	u.expect(0, script+"--copilot --uninstall", "stays installed for Claude Code")
	u.expect(1, `sed -i.old '1s/{/{"disableAllHooks": true,/' ~/.claude/settings.json && rm ~/.claude/*.old; "$BIN" doctor`,
		"turns our hook off")
	u.expect(1, `echo '// mine' >>~/.claude/settings.json; "$BIN" doctor`, "while it has comments")
	u.expect(1, `echo {} >~/.claude/settings.json; "$BIN" doctor --probe`, "would call no PostToolUse", "install --claude")
	u.run(0, script+"--claude --uninstall --purge && rm ~/.claude/settings.json")
	if left := u.files(); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}

func TestWhereDevinRunsClaudesHookTooAResultIsFoldedOnce(t *testing.T) {
	u := newUser(t)
	u.install("--claude --after")
	output := strings.Repeat(`copied one more file to the shelf\n`, 200)
	u.write(filepath.Join(u.dir, "payload"), fmt.Sprintf(install.DevinSetup(u.Dirs).Sample, "./copy", output))
	for config, want := range map[string]gjson.Type{u.DevinConfig(): gjson.String, u.Home + "/.claude/settings.json": gjson.Null} {
		reply := u.run(0, "exec <payload; "+gjson.Get(u.read(config), "hooks.PostToolUse.0.hooks.0.command").Str)
		if got := gjson.Get(reply, "hookSpecificOutput.updatedToolOutput").Type; got != want {
			t.Errorf("the hook in %s said %q", config, reply)
		}
	}
	u.expect(0, `"$BIN" devin-summary --json`, `"events": 1,`)
}
