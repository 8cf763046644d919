package install

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/optimizer/state"
	"token-optimizer/skills"
)

var (
	auto              = Options{Mode: Auto}
	withQA, withoutQA = map[string]bool{Auditor: true}, map[string]bool{Auditor: false}
)

// How many entries each mode puts in Devin's config.
const afterHooks, autoHooks = 5, 7

func TestAfterIsAutoWithoutTheWrapper(t *testing.T) {
	h := newHome(t)
	const config = "{\n  \"a\": 1\n}\n"
	h.write(h.DevinConfig(), config)
	h.install(auto)
	h.wantFoldingHooks(autoHooks)
	h.install(Options{Mode: After, FoldFailures: new(true), FoldRepeats: new(true)})
	h.wantFoldingHooks(afterHooks)
	if wired := h.read(h.DevinConfig()); strings.Count(wired, "^exec$") != 1 || !strings.Contains(wired, "^(run_subagent|sidekick|skill)$") {
		t.Errorf("the wrong entries went:\n%s", wired)
	}
	chosen, _ := settings.Load(h.Dirs)
	if settings.Automatic(h.Dirs) || !settings.AfterHook(h.Dirs, "devin") || !chosen.FoldRepeats {
		t.Errorf("mode %q, settings %+v", settings.ModeOf(h.Dirs, "devin"), chosen)
	}
	h.install(auto)
	h.wantFoldingHooks(autoHooks)
	h.install(Options{Mode: Manual})
	if got := h.read(h.DevinConfig()); got != config || settings.AfterHook(h.Dirs, "devin") {
		t.Errorf("after --manual the config is %q", got)
	}
}

func TestAPlainInstallAddsNoHook(t *testing.T) {
	h := newHome(t)
	h.install(Options{})
	if _, err := os.Stat(h.DevinConfig()); err == nil || settings.Automatic(h.Dirs) {
		t.Error("a plain install wrote a config or recorded --auto")
	}
	if info, err := os.Stat(h.Binary()); err != nil || info.Mode().Perm() != 0o755 {
		t.Errorf("the binary: %v, %v", info, err)
	}
	if h.read(SkillPath(h.Dirs)) != skills.Skill(h.Binary()) {
		t.Error("the skill is not installed")
	}
}

func TestAnUpgradeKeepsEveryChoice(t *testing.T) {
	h := newHome(t)
	h.install(Options{Mode: Auto, FoldFailures: new(true), Extras: withQA})
	config := h.read(h.DevinConfig())
	h.build("two")
	h.install(Options{})
	chosen, err := settings.Load(h.Dirs)
	if err != nil || !chosen.FoldFailures || !settings.Automatic(h.Dirs) || h.read(h.DevinConfig()) != config {
		t.Errorf("settings %+v, %v; config:\n%s", chosen, err, h.read(h.DevinConfig()))
	}
	h.wantIn(h.read(h.Binary()), "two")
	h.wantIn(h.read(Extras()[0].Path(h.Dirs)), "two")
}

func TestManualAndNoAuditorEachRemoveOnlyTheirPart(t *testing.T) {
	h := newHome(t)
	const config = "{\n  \"hooks\": {}\n}\n"
	h.write(h.DevinConfig(), config)
	h.install(Options{Mode: Auto, Extras: withQA})
	h.install(Options{Mode: Manual})
	h.wantFoldingHooks(0)
	h.wantIn(h.read(h.DevinConfig()), "session-end || true")
	if settings.Automatic(h.Dirs) || h.read(SkillPath(h.Dirs)) == "" {
		t.Error("--manual left automatic mode on, or removed the skill")
	}
	h.install(Options{Extras: withoutQA})
	if got := h.read(h.DevinConfig()); got != config || h.read(Extras()[0].Path(h.Dirs)) != "" {
		t.Errorf("the auditor stayed, or the config is %q", got)
	}
}

func TestTheAuditorMustBeBesideTheBinary(t *testing.T) {
	h := newHome(t)
	h.must(os.Remove(filepath.Join(h.release, "devin-qa")))
	before := h.snapshot()
	if _, err := h.try(Options{Extras: withQA}); err == nil || !strings.Contains(err.Error(), "install.sh --qa") {
		t.Errorf("got %v", err)
	}
	h.wantSame(before)
}

func TestFoldFailuresEditsOneSetting(t *testing.T) {
	h := newHome(t)
	h.write(settings.Path(h.Dirs), "{\n  \"exclude\": [\"git diff\"] // mine\n}\n")
	for _, value := range []string{"true", "false"} {
		h.install(Options{FoldFailures: new(value == "true")})
		if got, want := h.read(settings.Path(h.Dirs)), "{\n  \"exclude\": [\"git diff\"], // mine\n  \"fold_failures\": "+value+"\n}\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	h.write(settings.Path(h.Dirs), `{"exclude": [`)
	h.wantIn(h.onlyProblem(h.try(Options{FoldFailures: new(true)})), settings.Path(h.Dirs))
	if got := h.read(settings.Path(h.Dirs)); got != `{"exclude": [` {
		t.Errorf("broken settings became %q", got)
	}
	h.write(settings.Path(h.Dirs), "{}")
	h.must(os.Chmod(settings.Path(h.Dirs), 0o444))
	h.wantIn(h.onlyProblem(h.try(Options{FoldFailures: new(true)})), "read-only")
}

func TestADryRunShowsTheDiffAndWritesNothing(t *testing.T) {
	h := newHome(t)
	h.write(h.DevinConfig(), "{\n  \"a\": 1\n}\n")
	dry := h.installer()
	dry.DryRun = true
	before := h.snapshot()
	h.succeeded(dry.Install(Options{Source: filepath.Join(h.release, "token-optimizer"), Mode: Auto, Extras: withQA, FoldFailures: new(true)}))
	h.wantSame(before)
	h.wantIn(h.out.String(), "would write", "\n+  \"hooks\": {\n")

	h.install(auto)
	h.write(filepath.Join(h.State(), "key"), "k")
	h.must(os.Remove(SkillPath(h.Dirs))) // which leaves an empty folder of ours
	before = h.snapshot()
	h.succeeded(dry.Uninstall(true))
	h.wantSame(before)
	h.wantIn(h.out.String(), "would remove", "\n-  \"hooks\": {\n")
}

func TestPurgeLeavesAnEmptyHomeEmpty(t *testing.T) {
	h := newHome(t)
	h.ConfigHome, h.StateHome = filepath.Join(h.Home, "x", "config"), filepath.Join(h.Home, "x", "state")
	before := h.snapshot()
	h.install(Options{Mode: Auto, FoldFailures: new(true), Extras: withQA})
	h.write(filepath.Join(h.State(), "captures", "1"), "kept")
	h.write(state.ListPath(h.Dirs), "")
	h.uninstall(true)
	h.wantSame(before)
	h.uninstall(true)
	h.wantSame(before)
}

func TestUninstallKeepsDataAndPurgeKeepsTheUsersRules(t *testing.T) {
	h := newHome(t)
	h.install(Options{Mode: Auto, FoldFailures: new(true)})
	capture, rule := filepath.Join(h.State(), "captures", "1"), filepath.Join(h.FoldRules(), "mine.toml")
	h.write(capture, "c")
	h.write(rule, "r")
	h.uninstall(false)
	if h.read(capture) == "" || h.read(settings.Path(h.Dirs)) == "" || h.read(h.Binary()) != "" || settings.Automatic(h.Dirs) {
		t.Errorf("after uninstall: %q", h.snapshot())
	}
	h.wantIn(h.out.String(), "rm -r ~/.local/state/token-optimizer)", "rm -r ~/.config/token-optimizer/settings.json)")
	h.uninstall(true)
	if h.read(capture) != "" || h.read(settings.Path(h.Dirs)) != "" || h.read(rule) == "" {
		t.Errorf("after purge: %q", h.snapshot())
	}
}

func TestSomeoneElsesBinaryStopsTheInstall(t *testing.T) {
	for _, name := range []string{"token-optimizer", "devin-qa"} {
		h := newHome(t)
		h.write(filepath.Join(h.Bin(), name), "#!/bin/sh\necho "+name)
		before := h.snapshot()
		if _, err := h.try(Options{Mode: Auto, Extras: withQA}); err == nil || !strings.Contains(err.Error(), name+" is not ours") {
			t.Errorf("%s: got %v", name, err)
		}
		h.uninstall(true)
		h.wantSame(before)
	}
}

func TestSomeoneElsesSkillStays(t *testing.T) {
	h := newHome(t)
	h.write(SkillPath(h.Dirs), "theirs")
	before := h.snapshot()
	h.wantIn(h.onlyProblem(h.try(auto)), SkillPath(h.Dirs), "not ours")
	h.wantFoldingHooks(autoHooks)
	h.uninstall(true)
	h.wantSame(before)
}

func TestTheUsersEditsOfOurFilesStay(t *testing.T) {
	h := newHome(t)
	h.install(auto)
	h.write(SkillPath(h.Dirs), "my skill")
	h.install(Options{})
	h.wantIn(h.out.String(), "changed since we installed it")
	patched := h.read(h.Binary()) + "patched"
	h.write(h.Binary(), patched)
	h.succeeded(h.installer().Install(Options{Source: h.Binary()}))
	if _, err := h.try(Options{}); err == nil {
		t.Error("an edited binary did not stop the install")
	}
	h.uninstall(true)
	if h.read(SkillPath(h.Dirs)) != "my skill" || h.read(h.Binary()) != patched {
		t.Errorf("an edit is lost: %q", h.snapshot())
	}
}

func TestALinkedBinaryIsNotWrittenThrough(t *testing.T) {
	h := newHome(t)
	h.install(auto)
	moved := filepath.Join(h.Home, "moved")
	h.must(os.Rename(h.Binary(), moved))
	h.must(os.Symlink(moved, h.Binary()))
	h.build("two")
	if _, err := h.try(Options{}); err == nil || !strings.Contains(err.Error(), "a link") {
		t.Errorf("got %v", err)
	}
	h.uninstall(false)
	h.wantIn(h.read(h.Binary()), "one")
}

func TestALostRecordDoesNotStrandTheInstall(t *testing.T) {
	h := newHome(t)
	h.install(auto)
	h.write(settings.RecordPath(h.Dirs), `{"mo`)
	h.build("two")
	h.install(auto)
	h.wantIn(h.read(h.Binary()), "two")
	h.wantFoldingHooks(autoHooks)
	h.must(os.Remove(settings.RecordPath(h.Dirs)))
	h.uninstall(false)
	if h.read(h.Binary())+h.read(SkillPath(h.Dirs)) != "" || h.read(h.DevinConfig()) != "{}\n" {
		t.Errorf("left behind: %q", h.snapshot())
	}
}

func TestTheSkillAloneShowsThatTheBinariesAreThisInstalls(t *testing.T) {
	h := newHome(t)
	h.install(Options{Extras: map[string]bool{"owner": true}})
	h.must(os.Remove(settings.RecordPath(h.Dirs)))
	h.uninstall(false)
	for _, binary := range binaries(h.Dirs) {
		if h.read(binary) != "" {
			t.Errorf("%s is left behind", binary)
		}
	}
}

func TestAnExtraOfAnotherInstallIsLeftAlone(t *testing.T) {
	h := newHome(t)
	auditor := Extras()[0].Path(h.Dirs)
	h.write(auditor, h.read(filepath.Join(h.release, "devin-qa")))
	before := h.snapshot()
	_, err := h.try(Options{Extras: map[string]bool{Auditor: false}})
	h.wantIn(fmt.Sprint(err), "no install record")
	h.uninstall(false)
	h.wantSame(before)
}

func TestAnExtraThatIsGoneAndCannotBeReplacedIsNamed(t *testing.T) {
	h := newHome(t)
	h.install(Options{Extras: withQA})
	h.must(os.Remove(Extras()[0].Path(h.Dirs)))
	h.must(os.Remove(filepath.Join(h.release, "devin-qa")))
	h.wantIn(h.onlyProblem(h.try(Options{})), "--qa=false")
}

func TestARecordWithAnUnknownModeIsDamaged(t *testing.T) {
	h := newHome(t)
	h.write(settings.RecordPath(h.Dirs), `{"version": 2, "hosts": {"claude": {"mode": "sideways"}}}`)
	if _, found, err := LoadRecord(h.Dirs); found || err == nil {
		t.Errorf("got %t, %v", found, err)
	}
}

func TestANewerRecordIsRefused(t *testing.T) {
	h := newHome(t)
	h.write(settings.RecordPath(h.Dirs), `{"version": 3, "mode": {}}`)
	before := h.snapshot()
	if _, err := h.try(auto); !errors.Is(err, ErrNewerRecord) {
		t.Errorf("got %v", err)
	}
	h.wantSame(before)
}

func TestVersionOneRecordOpens(t *testing.T) {
	dirs := paths.Dirs{ConfigHome: "testdata/v1"}
	want := Record{
		Version: 1, Release: "v1.0.0", Extras: []string{Auditor},
		Files:   map[string][]string{"SKILL.md": {digest("abc")}},
		Folders: []string{"/home/ana/.config/devin/skills"},
		Hosts: map[string]*HostRecord{Devin: {
			Mode: Auto, Config: ConfigRecord{Created: true, Undo: Undo{Starter: "{}\n", Empty: map[string]string{"": "{}"}}},
		}},
	}
	if got, found, err := LoadRecord(dirs); err != nil || !found || !reflect.DeepEqual(got, want) || !settings.Automatic(dirs) {
		t.Errorf("got %+v, %t, %v", got, found, err)
	}
}

func TestAnEditedBinaryOutlivesEveryLaterRun(t *testing.T) {
	for _, name := range []string{"token-optimizer", "devin-qa"} {
		h := newHome(t)
		before := h.snapshot()
		all := Options{Mode: Auto, Extras: withQA}
		h.install(all)
		path := filepath.Join(h.Bin(), name)
		patched := h.read(path) + "patched"
		h.write(path, patched)
		h.succeeded(h.installer().Install(Options{Source: h.Binary(), Extras: withoutQA}))
		h.uninstall(true)
		h.uninstall(true)
		if _, installed, _ := LoadRecord(h.Dirs); installed {
			t.Errorf("%s: still on record as installed", name)
		}
		if _, err := h.try(all); err == nil || h.read(path) != patched {
			t.Fatalf("%s: error %v, and the file is %q", name, err, h.read(path))
		}
		h.must(os.Remove(path))
		h.install(all)
		if _, installed, _ := LoadRecord(h.Dirs); !installed {
			t.Errorf("%s: not on record as installed", name)
		}
		h.uninstall(true)
		h.wantSame(before)
	}
}

func TestABinaryInstalledUnderAnotherConfigHomeIsLeftAlone(t *testing.T) {
	h := newHome(t)
	h.ConfigHome = filepath.Join(h.Home, "x")
	h.install(auto)
	h.write(filepath.Join(h.State(), "key"), "k")
	before := h.snapshot()
	h.Dirs = paths.Under(h.Home)
	h.build("two")
	_, installing := h.try(auto)
	_, uninstalling := h.installer().Uninstall(true)
	for _, err := range []error{installing, uninstalling} {
		h.wantIn(fmt.Sprint(err), "no install record", "XDG_CONFIG_HOME")
	}
	h.wantSame(before)
}
