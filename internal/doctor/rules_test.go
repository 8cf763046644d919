package doctor

import (
	"os"
	"strings"
	"testing"

	"token-optimizer/internal/install"
	"token-optimizer/internal/install/jsonedit"
	"token-optimizer/internal/paths"
)

func outlook(t *testing.T, permissions string) string {
	t.Helper()
	dirs := paths.Under(t.TempDir())
	if err := os.MkdirAll(dirs.Devin(), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(dirs.DevinConfig(), []byte(`{"permissions": {`+permissions+`}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	return Outlook(dirs, func(string) string { return "" }, install.Auto)
}

func TestAnAllowRuleForOurRunIsAProblemHoweverItIsSpelt(t *testing.T) {
	for rule, want := range map[string]bool{
		"Exec(token-optimizer)":                                true,
		"Exec(token-optimizer *)":                              true,
		"Exec(token-optimizer:*)":                              true,
		"Exec(~/.local/bin/token-optimizer run)":               true,
		"Exec('/home/an a/.local/bin/token-optimizer' run)":    true,
		"Exec(/opt/token-optimizer run --hold 28s)":            true,
		"Exec(token-optimizer recover)":                        false,
		"Exec('/home/an a/.local/bin/token-optimizer' doctor)": false,
		"Exec(cargo run)":                                      false,
		"Exec(*)":                                              false,
	} {
		if text := outlook(t, `"allow": [`+jsonedit.Quote(rule)+`]`); strings.Contains(text, "covers our run") != want {
			t.Errorf("%s:\n%s", rule, text)
		}
	}
}

func TestOnlyRulesThatCanLeadToAFoldAreListed(t *testing.T) {
	for permissions, want := range map[string]string{
		`"allow": ["Exec(rg)", "Exec(cd)", "Read(**)", "Exec(git *)", "Exec(rg)"]`: "qualify: Exec(rg)\n",
		`"allow": ["exec"], "deny": ["Exec(rm)"]`:                                  "qualify: exec\n",
		`"allow": ["Exec(uv run pytest)"], "ask": ["Exec(pytest)"]`:                "Exec(uv run pytest) does not qualify, because of ask Exec(pytest)",
		`"allow": ["Exec(rg)"], "ask": ["exec"]`:                                   "nothing will be folded",
	} {
		if text := outlook(t, permissions); !strings.Contains(text, want) {
			t.Errorf("%s: no %q in:\n%s", permissions, want, text)
		}
	}
}
