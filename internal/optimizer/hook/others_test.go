package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"token-optimizer/internal/files"
	"token-optimizer/internal/fold"
	"token-optimizer/internal/host"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/host/hosts"
	"token-optimizer/internal/optimizer/settings"
)

func TestAResultThatAnotherHookCouldReplaceIsLeftAlone(t *testing.T) {
	group := func(matcher, more string) string {
		return `{"hooks":{"PostToolUse":[{"matcher":"` + matcher + `","hooks":[{"type":"command","command":"redact"` + more + `}]}]}}`
	}
	const (
		claudeSettings = "HOME/.claude/settings.json"
		installedList  = "HOME/.claude/plugins/installed_plugins.json"
		onePlugin      = `{"version":2,"plugins":{"redact@shop":[{"installPath":"HOME/p"}]}}`
		enabled        = `{"enabledPlugins":{"redact@shop":true}}`
		copilotHook    = `{"hooks":{"postToolUse":[{"bash":"redact"}]}}`
	)
	type tree = map[string]string
	for i, example := range []struct {
		from  host.Host
		files tree
		folds bool
	}{
		{devin.Host{}, tree{"PROJECT/.devin/config.json": group("exec", "")}, false},
		{devin.Host{}, tree{claudeSettings: group("", "")}, false},
		{devin.Host{}, tree{"PROJECT/.devin/config.json": group("edit|write", "")}, true},
		{hosts.Claude{}, tree{claudeSettings: group("*", "")}, false},
		{hosts.Claude{}, tree{"PROJECT/.claude/settings.local.json": group("Read, Bash", "")}, false},
		{hosts.Claude{}, tree{claudeSettings: group("Edit|Write", "")}, true},
		{hosts.Claude{}, tree{claudeSettings: group("Bash", `,"async":true`)}, true},
		{hosts.Claude{}, tree{installedList: onePlugin, "HOME/p/hooks/hooks.json": group("Bash", "")}, true},
		{hosts.Claude{}, tree{installedList: onePlugin, "HOME/p/hooks/hooks.json": group("Bash", ""), claudeSettings: enabled}, false},
		{hosts.Claude{}, tree{
			installedList: onePlugin, claudeSettings: enabled,
			"HOME/p/.claude-plugin/plugin.json": `{"hooks":"./more.json"}`, "HOME/p/more.json": group("Bash", ""),
		}, false},
		{hosts.Copilot{}, tree{"PROJECT/.github/hooks/redact.json": copilotHook}, false},
		{hosts.Copilot{}, tree{"HOME/.copilot/installed-plugins/shop/redact/hooks.json": copilotHook}, false},
		{hosts.Copilot{}, tree{"PROJECT/.github/hooks/start.json": `{"hooks":{"sessionStart":[{"bash":"greet"}]}}`}, true},
		{hosts.OpenCode{}, tree{"HOME/.config/opencode/plugin/redact.ts": `"tool.execute.after"`}, false},
		{hosts.OpenCode{}, tree{"HOME/.config/opencode/plugins/notify.js": `"session.idle"`}, true},
	} {
		env, name := installed(t), example.from.Name()
		places := strings.NewReplacer("HOME", filepath.ToSlash(env.Dirs.Home), "PROJECT", filepath.ToSlash(env.Project))
		example.files[settings.RecordPath(env.Dirs)] = `{"mode":"after","hosts":{"` + name + `":{"mode":"after"}}}`
		for path, text := range example.files {
			if err := files.Replace(places.Replace(path), []byte(places.Replace(text)), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		output := strings.Repeat(`=== RUN   TestTotal\n--- PASS: TestTotal (0.00s)\n`, 100) + "PASS"
		payload := fmt.Sprintf(example.from.Setup(env.Dirs, env.Getenv).Sample, "go test -v", output)
		answer := Hook{Env: env, Fold: fold.Fold, Program: "token-optimizer"}.Answer(strings.NewReader(payload))
		stored, _ := os.ReadDir(filepath.Join(env.Dirs.State(), "captures"))
		if (answer != nil) != example.folds || (len(stored) > 0) != example.folds {
			t.Errorf("example %d, on %s: stored %d, and answered %s", i, name, len(stored), answer)
		}
	}
}
