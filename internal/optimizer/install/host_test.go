package install

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/install/jsonedit"
	"token-optimizer/internal/optimizer/settings"
)

const claudeSettings = "{\n\t\"model\": \"x\",\n\t\"hooks\": {\"PostToolUse\": [{\"hooks\": [{\"command\": \"fmt.sh\"}]}]}\n}"

func (h *home) claudeConfig() string { return filepath.Join(h.Home, ".claude", "settings.json") }
func (h *home) copilotConfig() string {
	return filepath.Join(h.Home, ".copilot", "hooks", "token-optimizer.json")
}

func after(hosts ...string) Options { return Options{Hosts: hosts, Mode: After} }

func (h *home) wantModes(devin, claude, copilot Mode) {
	h.t.Helper()
	for host, want := range map[string]Mode{"devin": devin, "claude": claude, "copilot": copilot} {
		if got := settings.ModeOf(h.Dirs, host); got.FoldsAfter() != want.FoldsAfter() || want.FoldsAfter() && got != want {
			h.t.Errorf("%s is in mode %q, want %q", host, got, want)
		}
	}
}

func TestHostsComeAndGoOneAtATimeInAnyOrder(t *testing.T) {
	for _, order := range [][]string{{"devin", "claude", "copilot"}, {"claude", "copilot", "devin"}, {"copilot", "devin", "claude"}} {
		h := newHome(t)
		h.write(h.claudeConfig(), claudeSettings)
		before := h.snapshot()
		for _, host := range order {
			h.install(Options{Hosts: []string{host}, Mode: Auto})
		}
		h.wantModes(Auto, After, After)
		for _, config := range []string{h.claudeConfig(), h.copilotConfig()} {
			if text := h.read(config); !json.Valid([]byte(text)) || strings.Count(text, "|| true") != 2 {
				t.Errorf("%s:\n%s", config, text)
			}
		}
		for i, host := range order {
			if h.read(h.Binary()) == "" || !settings.AfterHook(h.Dirs, host) {
				t.Errorf("%v: %s went with %v", order, host, order[:i])
			}
			h.succeeded(h.installer().Uninstall(false, host))
			if settings.AfterHook(h.Dirs, host) {
				t.Errorf("%s is still on", host)
			}
		}
		h.wantSame(before)
	}
}

func TestAnInstallForAnotherHostNeverGainsDevin(t *testing.T) {
	h := newHome(t)
	h.install(Options{Hosts: []string{"claude"}, Mode: After, Extras: map[string]bool{Auditor: true, "owner": true}})
	h.build("two")
	h.install(Options{})
	h.wantModes(Manual, After, Manual)
	for _, binary := range binaries(h.Dirs) {
		h.wantIn(h.read(binary), "two")
	}
	h.install(Options{Mode: Manual, Extras: map[string]bool{"owner": false}})
	if _, err := os.Stat(h.Devin()); err == nil || h.read(h.claudeConfig())+h.read(Extras()[1].Path(h.Dirs)) != "" {
		t.Errorf("left or made: %q", h.snapshot())
	}
}

func TestPurgeWaitsForTheLastHost(t *testing.T) {
	h := newHome(t)
	h.install(after("claude", "copilot"))
	before := h.snapshot()
	if _, err := h.installer().Uninstall(true, "claude"); err == nil || !strings.Contains(err.Error(), "Copilot CLI still") {
		t.Errorf("got %v", err)
	}
	h.succeeded(h.installer().Uninstall(false, "devin"))
	h.wantSame(before)
}

func TestAMovedConfigIsFoundAgainWithoutItsVariable(t *testing.T) {
	h := newHome(t)
	before := h.snapshot()
	h.env = map[string]string{"CLAUDE_CONFIG_DIR": filepath.Join(h.Home, "a"), "COPILOT_HOME": filepath.Join(h.Home, "b")}
	h.install(after("claude", "copilot"))
	h.wantIn(h.read(filepath.Join(h.Home, "a", "settings.json")), "hook claude || true")
	h.wantIn(h.read(filepath.Join(h.Home, "b", "hooks", "token-optimizer.json")), "hook || true")
	h.env = map[string]string{"CLAUDE_CONFIG_DIR": filepath.Join(h.Home, "c")}
	if _, err := h.try(after("claude")); err == nil || !strings.Contains(err.Error(), "uninstall --claude") {
		t.Errorf("got %v", err)
	}
	h.env = nil
	h.install(after("claude"))
	h.uninstall(true)
	h.wantSame(before)
}

func TestAMovedConfigIsFoundFromAnyFolderAndWithoutItsRecord(t *testing.T) {
	h := newHome(t)
	config := filepath.Join(h.Home, "a", "settings.json")
	t.Chdir(h.Home)
	h.env = map[string]string{"CLAUDE_CONFIG_DIR": "a"}
	h.install(after("claude"))
	h.must(os.Remove(settings.RecordPath(h.Dirs)))
	h.install(Options{})
	h.wantIn(h.read(config), "hook claude")
	t.Chdir(t.TempDir())
	h.env = nil
	if h.uninstall(false); strings.Contains(h.read(config), "hook claude") {
		t.Errorf("left behind: %q", h.snapshot())
	}
}

func TestAModeForOneHostLeavesAnothersHooks(t *testing.T) {
	h := newHome(t)
	h.install(after("claude"))
	h.must(os.Remove(settings.RecordPath(h.Dirs)))
	h.install(after("copilot"))
	h.wantIn(h.read(h.claudeConfig()), "hook claude")
}

func TestAHookThatAlsoRunsSomethingOfTheUsersHoldsBackTheUninstall(t *testing.T) {
	h := newHome(t)
	h.install(after("claude"))
	shared := strings.Replace(h.read(h.claudeConfig()), "hook claude || true", "hook claude; fmt.sh", 1)
	h.write(h.claudeConfig(), shared)
	h.wantIn(h.onlyProblem(h.installer().Uninstall(false)), "something of yours")
	if !strings.Contains(h.read(h.claudeConfig()), "hook claude; fmt.sh") || h.read(h.Binary()) == "" {
		t.Errorf("the hook or its binary is gone: %q", h.snapshot())
	}
}

func TestCopilotsFileIsReplacedOrRemovedOnlyIfItIsOurs(t *testing.T) {
	h := newHome(t)
	h.write(h.copilotConfig(), "theirs")
	h.wantIn(h.onlyProblem(h.try(after("copilot"))), "not ours")
	h.must(os.Remove(h.copilotConfig()))
	h.install(after("copilot"))
	edited := h.read(h.copilotConfig()) + "\n"
	h.write(h.copilotConfig(), edited)
	h.install(Options{})
	h.uninstall(false)
	if got := h.read(h.copilotConfig()); got != edited {
		t.Errorf("the edit became %q", got)
	}
}

func TestALostRecordStrandsNoHost(t *testing.T) {
	h := newHome(t)
	h.write(h.claudeConfig(), claudeSettings)
	h.install(after("devin", "claude", "copilot"))
	h.must(os.Remove(settings.RecordPath(h.Dirs)))
	h.succeeded(h.installer().Uninstall(false, "claude"))
	if h.read(h.claudeConfig()) != claudeSettings || h.read(h.Binary()) == "" {
		t.Errorf("after one host: %q", h.snapshot())
	}
	h.uninstall(false)
	h.wantFoldingHooks(0)
	if h.read(h.copilotConfig())+h.read(h.Binary()) != "" {
		t.Errorf("left behind: %q", h.snapshot())
	}
}

func TestAnUpgradeOfTheWrapperAloneGainsTheAfterHook(t *testing.T) {
	h := newHome(t)
	devin := DevinSetup(h.Dirs)
	h.write(settings.RecordPath(h.Dirs), `{"version": 1, "mode": "auto", "wired": true}`)
	h.write(h.DevinConfig(), `{"a": 1, "hooks": {"PreToolUse": [`+devin.Wrapper[0].Group()+
		`], "PermissionRequest": [`+devin.After[2].Group()+`]}}`)
	for range 2 {
		h.install(Options{})
	}
	h.wantFoldingHooks(autoHooks)
	h.uninstall(false)
	if got := h.read(h.DevinConfig()); got != `{"a": 1}` {
		t.Errorf("the config is %q", got)
	}
}

func TestVersionTwoRecordOpens(t *testing.T) {
	dirs := paths.Dirs{Home: "/home/ana", ConfigHome: "testdata/v2"}
	record, found, err := LoadRecord(dirs)
	if err != nil || !found || !record.HasExtra("owner") || record.Mode(Devin) != Auto {
		t.Fatalf("got %+v, %t, %v", record, found, err)
	}
	if got := record.Installed(dirs); len(got) != 2 || got[1].Config != "/home/ana/work/settings.json" {
		t.Errorf("got %+v", got)
	}
	if !settings.Automatic(dirs) || !settings.AfterHook(dirs, "claude") || settings.AfterHook(dirs, "copilot") {
		t.Error("the hook reads other modes")
	}
}

// The files are as the release before the mod wrote them.
func TestAnUpgradeGainsTheModAndKeepsTheChoiceOfRepeats(t *testing.T) {
	h := newHome(t)
	hook := host.On(h.Dirs, "PostToolUse", "Bash", "Grep", "Glob").Only("claude")
	h.write(h.claudeConfig(), strings.Replace(claudeSettings, "]}]}", "]}, "+hook.Group()+"]}", 1))
	const copilotHooks = `{"version": 1, "hooks": {"postToolUse": []}}`
	h.write(h.copilotConfig(), copilotHooks)
	h.write(settings.RecordPath(h.Dirs), `{"version": 2, "mode": "manual", "qa": false, "files": {"token-optimizer.json": ["`+digest(copilotHooks)+`"]},
		"hosts": {"claude": {"mode": "after", "wired": true, "config": {}}, "copilot": {"mode": "after", "wired": true}}}`)
	h.write(settings.Path(h.Dirs), `{"version": 1, "fold_repeats": false}`)

	h.install(Options{})
	h.install(after("opencode"))
	mod, plugin := filepath.Join(h.Home, ".claude", "skills", "token-optimizer"), filepath.Join(h.ConfigHome, "opencode")
	for _, script := range []string{filepath.Join(mod, "hooks", "register.js"), filepath.Join(plugin, "plugins", "token-optimizer.js")} {
		h.wantIn(h.read(script), "const BINARY = "+jsonedit.Quote(h.Binary()))
	}
	h.wantIn(h.read(h.claudeConfig()), "mcp__", "PreToolUse")
	h.wantIn(h.read(h.copilotConfig()), "permissionRequest")
	if chosen, _ := settings.Load(h.Dirs); chosen.FoldRepeats || !chosen.RepeatsChosen || strings.Count(h.read(h.claudeConfig()), "|| true") != 2 {
		t.Errorf("the settings are %+v, and the hooks:\n%s", chosen, h.read(h.claudeConfig()))
	}

	h.uninstall(false)
	for _, path := range []string{mod, plugin, h.copilotConfig()} {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s is left behind", path)
		}
	}
	if got := h.read(h.claudeConfig()); got != claudeSettings {
		t.Errorf("the config is %q", got)
	}
}
