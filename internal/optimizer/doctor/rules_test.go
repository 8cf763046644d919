package doctor

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/optimizer/install"
	"token-optimizer/internal/optimizer/install/jsonedit"
	"token-optimizer/internal/optimizer/settings"
)

// outlookOf is that of an automatic install with the given files.
func outlookOf(t *testing.T, config, chosen string) string {
	t.Helper()
	dirs := paths.Under(t.TempDir())
	for path, text := range map[string]string{dirs.DevinConfig(): config, settings.Path(dirs): chosen, settings.RecordPath(dirs): `{"version": 1, "mode": "auto"}`} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", "") // no real Devin is asked for its version
	record, _, _ := install.LoadRecord(dirs)
	text, _ := Outlook(dirs, func(string) string { return "" }, record)
	_, afterVersion, _ := strings.Cut(text, "check its version yourself\n")
	return afterVersion
}

func outlook(t *testing.T, permissions string) string {
	t.Helper()
	return outlookOf(t, `{"permissions": {`+permissions+`}}`, "")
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
		`"allow": ["Exec(uv run pytest)"], "ask": ["Exec(pytest)"]`:                "cannot use Exec(uv run pytest): a deny, ask or sandbox rule names its program (ask Exec(pytest)",
		`"allow": ["Exec(rg)"], "ask": ["exec"]`:                                   "no allow rule of yours qualifies",
	} {
		if text := outlook(t, permissions); !strings.Contains(text, want) {
			t.Errorf("%s: no %q in:\n%s", permissions, want, text)
		}
	}
}

func TestWhatStopsAnAllowRuleIsNamedInAWarning(t *testing.T) {
	const guard = `"hooks": {"PreToolUse": [{"hooks": [{"command": "guard.sh"}]}]}`
	for _, c := range []struct{ permissions, more, chosen, qualify, warning string }{
		{`"allow": ["Exec(ls)"], "ask": ["Write(**)"]`, "", "", "", "the wrapper cannot use Exec(ls): a path in it could match a Read or Write rule (ask Write(**)"},
		{`"allow": ["exec"], "ask": ["Write(**)"]`, "", "", "", "the wrapper cannot use exec: a path"},
		{`"allow": ["Exec(ls)", "Exec(git)"]`, "", `{"exclude": ["ls", "git diff"]}`, "Exec(git)", "the wrapper cannot use Exec(ls): your settings exclude it"},
		{`"allow": ["Exec(ls)"], "deny": ["Read(**/secrets/**)"]`, "", "", "Exec(ls)", ""},
		{`"allow": ["Exec(ls)"], "deny": ["Write(.git/**)"]`, "", "", "Exec(ls)", ""},
		{`"allow": ["Exec(git)", "Exec(docker ps)"]`, guard, "", "", "the wrapper cannot use Exec(git), Exec(docker ps): another hook"},
		{`"allow": ["Exec(npm run *)", "Exec(ls:*)"]`, "", "", "", "the wrapper cannot use Exec(npm run *), Exec(ls:*): Devin's builds differ"},
		{`"allow": ["Exec(ls)"], "deny": ["Read(.env)"]`, "", "", "Exec(ls)", ""},
	} {
		text := outlookOf(t, `{"permissions": {`+c.permissions+`},`+c.more+`}`, c.chosen)
		_, listed, _ := strings.Cut(text, "rules qualify: ")
		listed, _, _ = strings.Cut(listed, "\n")
		if warned := strings.Contains(text, "warning  rules       "+c.warning); listed != c.qualify || warned != (c.warning != "") {
			t.Errorf("%+v:\n%s", c, text)
		}
	}
}
