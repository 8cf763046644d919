package review

import (
	"fmt"
	"strings"
	"testing"

	"token-optimizer/internal/owner/git"
	"token-optimizer/internal/owner/git/gittest"
	"token-optimizer/internal/owner/settings"
	"token-optimizer/internal/secret"
)

func TestOnlyWhatIsNewBlocks(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"old.js": "log(1)\nTODO\n"})
	check := Change{Repo: repo.Repo, Base: git.Base{Commit: repo.Git("rev-parse", "HEAD")}, Head: "HEAD", Tree: "HEAD"}
	check.Settings.Guards = []settings.Guard{
		{Name: "log", Pattern: `log\(\d\)$`, Paths: []string{"*.js"}},
		{Name: "todo", Command: "! grep -n TODO *.js /dev/null"},
	}
	want := func(message string, files gittest.Files, blocked string, bypassed int) {
		t.Helper()
		repo.Write(files)
		repo.Git("add", "--all")
		repo.Git("commit", "--allow-empty", "-m", message)
		result, err := check.CheckGuards(t.Context())
		var got []string
		for _, hit := range result.Blocked {
			got = append(got, strings.TrimPrefix(fmt.Sprintf("%s:%d %s", hit.File, hit.Line, hit), ":0 "))
		}
		if err != nil || strings.Join(got, "; ") != blocked || len(result.Bypassed) != bypassed {
			t.Errorf("%s: got %q, %+v, %v; want %q", message, got, result.Bypassed, err, blocked)
		}
	}
	want("old faults move", gittest.Files{"old.js": "\n\nTODO\n", "b.js": "  log(1)\n", "c.md": "log(2)\n"}, "", 0)
	const both = "src/é x.js:2 log: log(2); todo: b.js:2:TODO"
	want("new ones come", gittest.Files{"src/é x.js": "++ a\r\nlog(2)\r\n", "b.js": "log(1)\nTODO\n", ".gitattributes": "* -diff"}, both, 0)
	want("no reason\n\nGuard-Bypass:", nil, both, 0)
	want("a reason\n\nGuard-Bypass: for the audit", nil, "", 2)
	want("more after the bypass", gittest.Files{"d.js": "log(3)\n"}, "d.js:1 log: log(3)", 2)
	want("a second reason\n\nguard-bypass: for a day", nil, "", 3)

	check.Settings.Guards = []settings.Guard{{Command: "no-such-linter"}}
	if _, err := check.CheckGuards(t.Context()); err == nil {
		t.Error("a command that is missing on both sides passed")
	}
}

func TestWhatARuleMakesOfOneChange(t *testing.T) {
	log := settings.Guard{Pattern: `log\(`}
	for name, c := range map[string]struct {
		rule  settings.Guard
		files gittest.Files
		want  string
	}{
		"a line that moved out of a deleted file": {settings.Guard{Pattern: `log\(`, Paths: []string{"*.js"}}, gittest.Files{"a.js": "log(1)\nx\ny\nz\n"}, ""},
		"a second copy of a line that moved":      {log, gittest.Files{"a.js": "log(1)\nlog(1)\n"}, "log(1)"},
		"the rule's own text":                     {log, gittest.Files{settings.Path: "message = 'no log(x)'\n"}, ""},
		"a command that fails in silence":         {settings.Guard{Command: "test -e old.js"}, nil, "exits with status 1, and passed before"},
		"a command that prints whole paths":       {settings.Guard{Command: `! ls "$PWD"/a.js 2>/dev/null`}, gittest.Files{"a.js": ""}, "a.js"},
		"a credential":                            {settings.Guard{Pattern: "password"}, gittest.Files{"a.js": "password=Zq8#kV2mW9xL\n"}, secret.Mask("password=Zq8#kV2mW9xL")},
	} {
		repo := gittest.New(t, gittest.Files{"old.js": "log(1)\nthe rest of a long file\n"})
		repo.Git("rm", "--quiet", "old.js")
		repo.Write(c.files)
		repo.CommitAll()
		check := Change{Repo: repo.Repo, Base: git.Base{Commit: "HEAD~1"}, Head: "HEAD", Tree: "HEAD"}
		check.Settings.Guards = []settings.Guard{c.rule}
		result, err := check.CheckGuards(t.Context())
		var got []string
		for _, hit := range result.Blocked {
			got = append(got, hit.Text)
		}
		if err != nil || strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}
