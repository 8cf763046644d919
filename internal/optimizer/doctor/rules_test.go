package doctor

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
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
	_, afterVersion, _ := strings.Cut(text, "did not tell us yours\n")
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
		`"allow": ["Exec(uv run pytest)"], "ask": ["Exec(pytest)"]`:                "Exec(uv run pytest) does not qualify, because of ask Exec(pytest)",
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
		{`"allow": ["Exec(ls)"], "ask": ["Write(**)"]`, "", "", "", "Exec(ls) does not qualify, because of ask Write(**)"},
		{`"allow": ["exec"], "ask": ["Write(**)"]`, "", "", "", "exec does not qualify, because of ask Write(**)"},
		{`"allow": ["Exec(ls)", "Exec(git)"]`, "", `{"exclude": ["ls", "git diff"]}`, "Exec(git)", "Exec(ls) does not qualify: your settings exclude it"},
		{`"allow": ["Exec(ls)"], "deny": ["Read(**/secrets/**)"]`, "", "", "Exec(ls)", "every call that names no workdir runs natively, because of deny Read(**/secrets/**)"},
		{`"allow": ["Exec(ls)"], "deny": ["Write(.git/**)"]`, "", "", "Exec(ls)", "every call that names no workdir runs natively, because of deny Write(.git/**)"},
		{`"allow": ["Exec(git)", "Exec(docker ps)"]`, guard, "", "Exec(git)", "Exec(docker ps) does not qualify: another hook"},
		{`"allow": ["Exec(npm run *)", "Exec(ls:*)"]`, "", "", "", "a rule with a wildcard"},
		{`"allow": ["Exec(ls:*)", "Exec(ls)"], "deny": ["Read(.env)"]`, "", "", "Exec(ls)", ""},
	} {
		text := outlookOf(t, `{"permissions": {`+c.permissions+`},`+c.more+`}`, c.chosen)
		_, listed, _ := strings.Cut(text, "rules qualify: ")
		listed, _, _ = strings.Cut(listed, "\n")
		if warned := strings.Contains(text, "warning  rules       "+c.warning); listed != c.qualify || warned != (c.warning != "") {
			t.Errorf("%+v:\n%s", c, text)
		}
	}
	if text := outlook(t, `"allow": ["Exec(npm run *)", "Exec(ls:*)"]`); !strings.Contains(text, "add Exec(npm run), Exec(ls)\n") {
		t.Errorf("no literal rules are offered:\n%s", text)
	}
}

func TestOfferedRulesFitTheConfigAndKeepItsOwn(t *testing.T) {
	offer := regexp.MustCompile(`put this (right after the first|right after|in place of the null after|as the only object in the file) ?(.*)\n +(.*)`)
	for _, config := range []string{
		``, `{}`, `{"a": 1}`, `{"permissions": null}`, `{"permissions": {}}`, `{"permissions": {"allow": null}}`, `{"permissions": {"allow": []}}`,
		`{"permissions": {"deny": ["Exec(rm)"]}}`, `{"permissions": {"ask": ["Exec(git push)"], "allow": ["Read(**)"]}}`,
	} {
		match := offer.FindStringSubmatch(outlookOf(t, config, ""))
		if match == nil {
			t.Fatalf("%s: nothing is offered", config)
		}
		old := match[2]
		if strings.HasPrefix(match[1], "in place") {
			old += " null"
		}
		pasted := strings.Replace(config, old, match[2]+match[3], 1)
		text := outlookOf(t, pasted, "")
		if !json.Valid([]byte(pasted)) || !strings.Contains(text, "rules qualify: Exec(grep)") || strings.Count(text, "\n") != 1 {
			t.Errorf("%s became %s:\n%s", config, pasted, text)
		}
	}
}
