package install

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/install/jsonedit"
)

var (
	usersDirs = paths.Under(`/home/an a's "x"`)
	setup     = devin.Host{}.Setup(usersDirs, nil)
	entries   = slices.Concat(setup.Wrapper, setup.Audit)
	pre       = entries[0]
)

const guard = `{"type": "command", "command": "guard.sh"}`

var keptConfigs = []string{
	"", "\n", "{}", "{ }\n", "{\n}\n", "// nothing yet", "/* a */\r\n", jsonc.BOM, jsonc.BOM + "{}",
	`{"a":1}`, `{"hooks":{}}`, `{"hooks":null}`, `{"hooks":{"PreToolUse":null}}`, `{"\u0068ooks":{"Stop":[]}}`,
	"{\n  \"hooks\": { },\n  \"z\": 1\n}\n",
	"{\n  \"hooks\": {\n    \"PreToolUse\": [],\n    \"SessionEnd\": [\n\n    ]\n  }\n}\n",
	"{\n  \"hooks\": {\n    \"PreToolUse\": [ /* later */ ], // soon\n  },\n}\n",
	"{\r\n\t// note\r\n\t\"url\": \"https://example.test/a//b\",\r\n}\r\n",
	"{\n  \"a\": 1\r\n  , \"b\": 2 // last\n} // end",
	`{"hooks": {"PreToolUse": [{"matcher": "^exec$", "hooks": [` + guard + `]}, 7, {"hooks": 1}]}}`,
}

func add(text string, undo Undo) (string, Undo, error) {
	config, err := openHooks(text, undo)
	if err != nil {
		return "", undo, err
	}
	for _, entry := range entries {
		if _, err := config.add(entry); err != nil {
			return "", undo, err
		}
	}
	return config.text, config.undo, nil
}

func mustAdd(t *testing.T, text string) (string, Undo) {
	t.Helper()
	wired, undo, err := add(text, Undo{})
	if err != nil {
		t.Fatal(err)
	}
	return wired, undo
}

func remove(t *testing.T, text string, undo Undo, order []host.Entry) string {
	t.Helper()
	for _, entry := range order {
		config, err := openHooks(text, undo)
		if err == nil {
			_, err = config.remove(entry)
		}
		if err != nil {
			t.Fatalf("removing from %q: %v", text, err)
		}
		text = config.text
	}
	return text
}

func TestConfigsAsPeopleKeepThemAreAccepted(t *testing.T) {
	for _, text := range keptConfigs {
		if _, _, err := add(text, Undo{}); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

// FuzzAddThenRemove judges the wired text with a second parser, gjson.
func FuzzAddThenRemove(f *testing.F) {
	for _, text := range keptConfigs {
		f.Add(text)
	}
	f.Add(`{"hooks": {"Stop": [{"hooks": [{"command": "~/.local/bin/token-optimizer hook"}]}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		config, err := openHooks(text, Undo{})
		if err != nil {
			return
		}
		if slices.ContainsFunc(entries, func(entry host.Entry) bool { return len(config.find(entry)) > 0 }) {
			remove(t, text, Undo{}, entries)
			return
		}
		wired, undo, err := add(text, Undo{})
		if err != nil {
			if strings.Contains(err.Error(), "not valid JSON") {
				t.Fatalf("%q: %v", text, err)
			}
			return
		}
		checkOnlyOursAdded(t, text, wired)
		if again, _, err := add(wired, undo); err != nil || again != wired {
			t.Fatalf("adding twice gave %q, %v; want %q", again, err, wired)
		}
		for _, order := range [][]host.Entry{entries, {entries[2], entries[1], entries[0]}} {
			if got := remove(t, wired, undo, order); got != text {
				t.Fatalf("got %q, want %q, by way of %q", got, text, wired)
			}
		}
	})
}

func checkOnlyOursAdded(t *testing.T, text, wired string) {
	t.Helper()
	before, _ := jsonc.Parse([]byte(text))
	after, err := jsonc.Parse([]byte(wired))
	if err != nil {
		t.Fatalf("%q: %v", wired, err)
	}
	others := func(object gjson.Result) (members []string) {
		for key, value := range object.ForEach {
			if key.Str != hooksKey {
				members = append(members, key.Raw, value.Raw)
			}
		}
		return members
	}
	if !slices.Equal(others(before), others(after)) {
		t.Fatalf("other keys differ between %q and %q", text, wired)
	}
	for _, entry := range entries {
		old, groups := before.Get("hooks."+entry.Event).Array(), after.Get("hooks."+entry.Event).Array()
		if len(groups) != len(old)+1 || groups[len(old)].Get("@ugly").Raw != entry.Group() {
			t.Fatalf("our %s group is not the one new last group in %q", entry.Event, wired)
		}
	}
}

func TestTheEntriesHaveTheShapeThatDevinReads(t *testing.T) {
	text := snippet(devin.Host{}.Setup(paths.Under("/home/ana"), nil).Wrapper[:1])
	group := `[{"matcher":"^exec$","hooks":[{"type":"command","command":"'/home/ana/.local/bin/token-optimizer' hook || true","timeout":10}]}]`
	want := `{"hooks":{"PreToolUse":` + group + `}}`
	if got := gjson.Get(text, "@ugly").Raw; got != want {
		t.Errorf("got %s; want %s", got, want)
	}
}

func TestChangesMadeInBetweenSurvive(t *testing.T) {
	wired, undo := mustAdd(t, `{"a": 1}`)
	for name, c := range map[string]struct{ old, edit, want string }{
		"a key after ours":     {`]}]}}`, `]}]}, "b": 2}`, `{"a": 1, "b": 2}`},
		"a guard in our group": {`"timeout":10}`, `"timeout":10}, ` + guard, `{"a": 1, "hooks": {"PreToolUse":[{"matcher":"^exec$","hooks":[ ` + guard + `]}]}}`},
		"another event":        {`{"PreToolUse"`, `{"Stop":[],"PreToolUse"`, `{"a": 1, "hooks": {"Stop":[]}}`},
		"a comment in ours":    {`"timeout":10`, `"timeout":10 /* slow */`, "{\"a\": 1, \"hooks\": {\"PreToolUse\":[/* slow */\n]}}"},
	} {
		if got := remove(t, strings.Replace(wired, c.old, c.edit, 1), undo, entries); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
	reformatted := gjson.Get(wired, "@pretty").Raw
	if got, want := remove(t, reformatted, undo, entries), "{\n  \"a\": 1\n}\n"; got != want {
		t.Errorf("after a reformat: got %q, want %q", got, want)
	}
}

func configWith(commands ...string) string {
	var list []string
	for _, command := range commands {
		list = append(list, `{"type":"command","command":`+jsonedit.Quote(command)+`}`)
	}
	return `{"hooks":{"PreToolUse":[{"matcher":"^exec$","hooks":[` + strings.Join(list, ",") + `]}]}}`
}

func TestHooksAreKnownByWhatTheyRun(t *testing.T) {
	inspect := func(text string) Standing {
		h := newHome(t)
		h.write(h.DevinConfig(), text)
		standing, err := Inspect(DevinSetup(h.Dirs), pre)
		h.must(err)
		return standing
	}
	for _, c := range []struct {
		commands      []string
		before, added State
		staysOnRemove bool
	}{
		{[]string{pre.Command()}, Wired, Wired, false},
		{[]string{pre.Command(), pre.Command()}, Repeated, Wired, false},
		{[]string{"'/Users/old/.local/bin/token-optimizer' hook || true"}, Stale, Wired, false},
		{[]string{"~/.local/bin/token-optimizer hook"}, Edited, Edited, false},
		{[]string{`A=1 "$HOME/.local/bin/token-optimizer" hook 2>/dev/null || :`}, Edited, Edited, false},
		{[]string{"guard.sh && " + pre.Command()}, Edited, Edited, true},
		{[]string{"/opt/other/token-optimizer hook"}, Missing, Wired, true},
		{[]string{"~/.local/bin/token-optimizer hook pre"}, Missing, Wired, true},
		{[]string{"echo token-optimizer hook"}, Missing, Wired, true},
	} {
		text := configWith(c.commands...)
		wired, undo := mustAdd(t, text)
		before, added := inspect(text), inspect(wired)
		stays := strings.Contains(remove(t, wired, undo, entries), jsonedit.Quote(c.commands[0]))
		if before.State != c.before || added.State != c.added || stays != c.staysOnRemove {
			t.Errorf("%q: %s, then %s, stays %t; want %s, %s, %t", c.commands, before.State, added.State, stays, c.before, c.added, c.staysOnRemove)
		}
	}
}

func TestOddShapesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		`{"a": {`:                        "line 1",
		`[]`:                             "not a JSON object",
		`{"hooks": []}`:                  `"hooks" is not an object`,
		`{"hooks": {"PreToolUse": {}}}`:  "is not a list",
		`{"hooks": {}, "hooks": {}}`:     "stands twice",
		strings.Repeat(`{"a":`, 100_000): "nested deeper",
	} {
		if _, _, err := add(text, Undo{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30s: got %v, want %q", text, err, want)
		}
	}
}
