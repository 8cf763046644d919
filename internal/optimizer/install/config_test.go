package install

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/optimizer/settings"
)

const commented = `{
  // note
  "docs": "https://example.test/a//b",
  "hooks": {
    "PreToolUse": [
      { "matcher": "^exec$", "hooks": [{ "type": "command", "command": "guard.sh" }] }, // mine
    ],
  },
}
`

func TestInstallingTwiceThenUninstallingReturnsTheSameBytes(t *testing.T) {
	for name, config := range map[string]string{
		"comments and a guard": commented,
		"mark, CRLF and tabs":  jsonc.BOM + strings.NewReplacer("\n", "\r\n", "  ", "\t").Replace(commented),
		"empty":                "",
		"only a comment":       "// later",
		"empty lists":          `{"hooks": {"PreToolUse": [], "PermissionRequest": null}}`,
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			h.write(h.DevinConfig(), config)
			before := h.snapshot()
			h.install(auto)
			h.install(auto)
			h.wantFoldingHooks(autoHooks)
			h.uninstall(false)
			h.wantSame(before)
		})
	}
}

func TestAConfigThatWeCreatedStaysOnceDevinHasWrittenToIt(t *testing.T) {
	h := newHome(t)
	h.install(auto)
	h.write(h.DevinConfig(), strings.Replace(h.read(h.DevinConfig()), "{\n", "{\n  \"theme\": \"dark\",\n", 1))
	h.uninstall(true)
	if got, want := h.read(h.DevinConfig()), "{\n  \"theme\": \"dark\"\n}\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALinkedConfigKeepsItsLinkAndMode(t *testing.T) {
	h := newHome(t)
	target := filepath.Join(h.ConfigHome, "dots", "devin.json")
	h.write(target, commented)
	h.must(os.Chmod(target, 0o640))
	h.must(os.MkdirAll(h.Devin(), 0o700))
	h.must(os.Symlink("../dots/devin.json", h.DevinConfig()))
	before := h.snapshot()
	h.install(auto)
	h.wantIn(h.snapshot()[target], "-rw-r----- ", "hook || true")
	if link, err := os.Readlink(h.DevinConfig()); link != "../dots/devin.json" {
		t.Errorf("the link is %q, %v", link, err)
	}
	h.uninstall(false)
	h.wantSame(before)
}

func TestAConfigThatWeCreatedKeepsALinkMadeSince(t *testing.T) {
	h := newHome(t)
	h.install(auto)
	target := filepath.Join(h.Home, "devin.json")
	h.must(os.Rename(h.DevinConfig(), target))
	h.must(os.Symlink(target, h.DevinConfig()))
	h.uninstall(false)
	if _, err := os.Stat(h.DevinConfig()); err != nil {
		t.Errorf("the link or its file is gone: %v", err)
	}
	h.wantFoldingHooks(0)
}

func TestAConfigThatCannotBeEditedIsNamedAndLeftAlone(t *testing.T) {
	for cause, spoil := range map[string]func(h *home, config string){
		"not valid JSON":     func(h *home, config string) { h.write(config, commented[:80]) },
		"UTF-16":             func(h *home, config string) { h.write(config, "\xff\xfe{\x00}\x00") },
		"read-only":          func(h *home, config string) { h.write(config, commented); h.must(os.Chmod(config, 0o444)) },
		"hard link":          func(h *home, config string) { h.write(config, commented); h.must(os.Link(config, config+".2")) },
		"leads nowhere":      func(h *home, config string) { h.must(os.Symlink("away.json", config)) },
		"not a regular file": func(h *home, config string) { h.must(os.Mkdir(config, 0o700)) },
	} {
		t.Run(cause, func(t *testing.T) {
			h := newHome(t)
			h.must(os.MkdirAll(h.Devin(), 0o700))
			spoil(h, h.DevinConfig())
			before := h.snapshot()[h.DevinConfig()]
			h.wantIn(h.onlyProblem(h.try(auto)), h.DevinConfig(), cause, `"PermissionRequest": [`)
			if after := h.snapshot()[h.DevinConfig()]; after != before || h.read(SkillPath(h.Dirs)) == "" {
				t.Errorf("the config became %q, or the skill is missing", after)
			}
		})
	}
}

func TestAnUninstallThatCannotUnwireTurnsFoldingOffAndCanBeRunAgain(t *testing.T) {
	h := newHome(t)
	h.write(h.DevinConfig(), commented)
	before := h.snapshot()
	h.install(auto)
	h.must(os.Chmod(h.DevinConfig(), 0o444))
	h.wantIn(h.onlyProblem(h.installer().Uninstall(false)), "read-only")
	if settings.Automatic(h.Dirs) || h.read(h.Binary()) == "" || h.read(SkillPath(h.Dirs)) == "" {
		t.Error("folding is still on, or the binary or the skill is gone")
	}
	h.must(os.Chmod(h.DevinConfig(), 0o644))
	h.uninstall(false)
	h.wantSame(before)
}

func TestASaveByDevinDuringTheEditIsKept(t *testing.T) {
	h := newHome(t)
	h.write(h.DevinConfig(), "{}")
	f, err := readFile(h.DevinConfig(), jsonc.MaxSize)
	h.must(err)
	h.write(h.DevinConfig(), `{"granted": true}`)
	before := h.snapshot()
	edit, err := f.edited(`{"hooks": {}}`, "hooks")
	h.must(err)
	if edit.apply() == nil {
		t.Error("no error")
	}
	h.wantSame(before)
}

func TestWhatAKilledRunLeftIsNoticedAndCleared(t *testing.T) {
	h := newHome(t)
	h.install(auto)
	before := h.snapshot()
	record, _, err := LoadRecord(h.Dirs)
	h.must(err)
	for _, path := range []string{h.DevinConfig(), h.Binary(), SkillPath(h.Dirs), settings.RecordPath(h.Dirs)} {
		h.write(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".token-optimizer-tmp1"), "half")
		if !record.Unfinished(h.Dirs) {
			t.Errorf("a leftover of %s is not noticed", path)
		}
		h.install(Options{})
		h.wantSame(before)
	}
}

func TestInstallsAtOnceTakeTurns(t *testing.T) {
	h := newHome(t)
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			result, err := Installer{Dirs: h.Dirs, Getenv: h.getenv, Out: &strings.Builder{}}.Install(Options{Source: filepath.Join(h.release, "token-optimizer"), Mode: Auto})
			if err != nil || len(result.Problems) > 0 {
				t.Error(err, result.Problems)
			}
		})
	}
	all.Wait()
	h.wantFoldingHooks(autoHooks)
}

func TestHooksOutOfReachHoldBackEveryUninstall(t *testing.T) {
	for name, first := range map[string]func(h *home) (Result, error){
		"uninstall": func(h *home) (Result, error) { return h.installer().Uninstall(false) },
		"manual":    func(h *home) (Result, error) { return h.try(Options{Mode: Manual}) },
	} {
		for _, linked := range []string{"devin/config.json", "devin"} {
			t.Run(name+" "+linked, func(t *testing.T) {
				h := newHome(t)
				h.write(h.DevinConfig(), commented)
				link, dots := filepath.Join(h.ConfigHome, linked), filepath.Join(h.Home, "dots")
				h.must(os.Rename(link, dots))
				h.must(os.Symlink(dots, link))
				before := h.snapshot()
				h.install(auto)
				h.must(os.Rename(dots, dots+".away"))
				if result, err := first(h); err != nil || len(result.Problems) == 0 {
					t.Errorf("the first run: %v, %v", result, err)
				}
				h.wantIn(h.onlyProblem(h.installer().Uninstall(false)), "leads nowhere")
				h.must(os.Rename(dots+".away", dots))
				h.uninstall(false)
				h.wantSame(before)
			})
		}
	}
}

func TestAConfigWithNoHookOfOursHoldsBackNoUninstall(t *testing.T) {
	h := newHome(t)
	h.install(auto)
	h.install(Options{Mode: Manual})
	h.must(os.Symlink("away.json", h.DevinConfig()))
	h.uninstall(false)
	if h.read(h.Binary()) != "" {
		t.Error("the binary stayed")
	}
}
