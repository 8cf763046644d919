package hosts

import (
	"os"
	"path/filepath"
	"testing"

	"token-optimizer/internal/files/paths"
)

func TestWhichOfClaudesRulesCoverARecover(t *testing.T) {
	dirs, config := paths.Under("/home/ana"), filepath.Join(t.TempDir(), "settings.json")
	for rule, want := range map[string]bool{
		"Bash": true, "Bash(*)": true, "Bash(token-optimizer:*)": true, "Bash(~/.local/bin/*)": true, "Bash(* recover *)": true,
		"Bash(/home/ana/.local/bin/token-optimizer recover *)": true,

		"Bash(git push:*)": false, "Bash(* --force)": false, "Bash(token-optimizer run:*)": false, "Read(*)": false,
	} {
		if err := os.WriteFile(config, []byte(`{"permissions": {"ask": [`+quote(rule)+`]}}`), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, got := claudeRules(dirs, config); got != want {
			t.Errorf("%s: got %t", rule, got)
		}
	}
}

func TestWhichOfCopilotsFlagsCoverARecover(t *testing.T) {
	for args, want := range map[string]bool{
		"--deny-tool shell": true, "--deny-tool=shell(rm) shell --banner": true, "--deny-tool shell(token-optimizer:*)": true,
		"--deny-tool shell(~/.local/bin/*)": true, "--deny-tool shell(*)": true,

		"--allow-tool shell": false, "--allow-all-tools --deny-tool shell(git push) shell(rm:*)": false, "--deny-tool write": false,
	} {
		if got := copilotDenies("copilot " + args); got != want {
			t.Errorf("%s: got %t", args, got)
		}
	}
}

func TestOpenCodesLastMatchingRuleDecides(t *testing.T) {
	dirs := paths.Under("/home/ana")
	for rules, want := range map[string]bool{
		`[null, null]`:      false,
		`["ask"]`:           true,
		`[{"*": "deny"}]`:   true,
		`[{"edit": "ask"}]`: false,

		`[{"bash": "ask"}, {"bash": "allow"}]`:                                        false,
		`[{"bash": {"git push *": "ask"}}]`:                                           false,
		`[{"bash": {"*": "ask", "~/.local/bin/token-optimizer recover *": "allow"}}]`: false,
		`[{"bash": {"~/.local/bin/token-optimizer recover *": "allow", "*": "ask"}}]`: true,
	} {
		if _, got := (OpenCode{}).Setup(dirs, func(string) string { return rules }).Rules(""); got != want {
			t.Errorf("%s: got %t", rules, got)
		}
	}
}
