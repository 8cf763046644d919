package rules

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/fold/view"
	"token-optimizer/internal/shell/command"
)

// own is a rule of ten lines.
const own = `[[rule]]
name = "own"
commands = ["mytool check"]
[[rule.drop]]
label = "noise"
lines = ['^ok ']
[rule.example]
command = "mytool check"
input = "ok a\nbad b"
kept = "bad b"
`

func folder(content string) fs.FS { return fstest.MapFS{"my.toml": {Data: []byte(content)}} }

func TestABrokenRuleIsNamedByLineAndSkippedAlone(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{`'^ok '`, `'^ok ('`, `my.toml:16: rule "other": error parsing regexp`},
		{`label`, `lable`, `my.toml:15: unknown key "rule.drop.lable"`},
		{`"noise"`, `noise`, `my.toml:15: `},
		{`["mytool check"]`, `"mytool"`, `my.toml:13: `},
		{`["mytool check"]`, `["*"]`, `my.toml:11: rule "other": it needs a signature`},
		{`label = "noise"`, "label = \"noise\"\nonly = \"never\"", `my.toml:11: rule "other": drop 1: only is "never"`},
	} {
		set, problems := Load(folder(own + strings.NewReplacer(c.old, c.new, `"own"`, `"other"`).Replace(own)))
		if len(problems) != 1 || !strings.HasPrefix(problems[0].String(), c.want) {
			t.Errorf("got %v, want %q", problems, c.want)
		}
		if names := set.Names(command.Parse([]string{"mytool", "check"})); !slices.Equal(names, []string{"own"}) {
			t.Errorf("%s: the rules in force are %q", c.new, names)
		}
	}
}

func TestFilesThatCannotBeRead(t *testing.T) {
	for want, files := range map[string]fs.FS{
		"my.toml: larger than the limit of 256 KiB": folder(strings.Repeat("#", MaxFileSize+1)),
		"my.toml:1: format version 2 is not known":  folder("version = 2\n" + own),
		"my.toml: not a regular file":               fstest.MapFS{"my.toml": {Mode: fs.ModeNamedPipe}},
	} {
		if set, problems := Load(files); len(problems) != 1 || !strings.HasPrefix(problems[0].String(), want) || len(set.user) > 0 {
			t.Errorf("got %v, want %q", problems, want)
		}
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	if _, problems := Load(folder("a = " + strings.Repeat("[", MaxFileSize-4))); len(problems) != 1 {
		t.Errorf("got %v", problems)
	}
}

func TestAMissingFolderIsNoProblem(t *testing.T) {
	set, problems := Load(os.DirFS(filepath.Join(t.TempDir(), "none")))
	if problems != nil || !slices.Contains(set.Names(command.Parse([]string{"uv", "run", "pytest"})), "pytest") {
		t.Errorf("got %v, and no built-in rule", problems)
	}
}

func TestTheFirstFormatStillLoads(t *testing.T) {
	if checked, problems := Check(os.DirFS("testdata/v1")); checked != 1 || problems != nil {
		t.Errorf("checked %d rules: %v", checked, problems)
	}
}

func TestCheckNamesAFileThatIsNotRead(t *testing.T) {
	file := &fstest.MapFile{Data: []byte(own)}
	checked, problems := Check(fstest.MapFS{"my.yaml": file, ".hidden": file, "my.toml~": file, "old/my.toml": file})
	if checked != 0 || len(problems) != 1 || !strings.HasPrefix(problems[0].String(), "my.yaml: ignored, as only .toml") {
		t.Errorf("checked %d rules: %v", checked, problems)
	}
}

func TestCheckRunsTheExample(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{`kept = "bad b"`, `kept = ""`, `my.toml:7: rule "own": the example keeps "bad b", which is not in kept`},
		{`command = "mytool check"`, `command = "mytool"`, `my.toml:7: rule "own": its commands do not fit the example's "mytool"`},
		{`[[rule.drop]]`, "signature = ['x']\n[[rule.drop]]", `my.toml:8: rule "own": no signature is in the example's input`},
	} {
		if _, problems := Check(folder(strings.Replace(own, c.old, c.new, 1))); len(problems) != 1 || problems[0].String() != c.want {
			t.Errorf("got %v, want %q", problems, c.want)
		}
	}
}

func apply(set *Set, words string, failed bool, input string) string {
	plan := view.NewPlan(view.Output(input))
	filter := set.Select(command.Parse(strings.Fields(words)), failed, input, "")
	filter.Unwrap(plan.Source)
	filter.Apply(plan)
	v, err := plan.Print()
	if err != nil {
		panic(err)
	}
	return v.Text
}

func TestAUsersRuleReplacesABuiltInOne(t *testing.T) {
	set, _ := Load(folder(strings.Replace(own, `"own"`, `"pytest"`, 1)))
	if names := set.Names(command.Parse([]string{"pytest"})); slices.Contains(names, "pytest") {
		t.Errorf("the built-in rule still applies: %q", names)
	}
}

func TestDrops(t *testing.T) {
	ok := "ok " + strings.Repeat("x", 40) + "\n"
	for _, c := range []struct{ keys, input, want string }{
		{"", ok + "a\n" + ok, "[… 2 lines among 1-3: noise]\na\n"},
		{"", "ok a\n", "ok a\n"},
		{"in_place = true", ok + "a\n" + ok, "[… 1 line: noise]\na\n[… 1 line: noise]\n"},
		{"in_place = true", ok + ok + "a\n", "[… 2 lines: noise]\na\n"},
		{`only = "failure"`, ok, ok},
		{"while = ['^ ']", ok + " a\nb\n c\n", "[… 2 lines: noise]\nb\n c\n"},
		{"until = ['^end']", ok + "a\nerror: b\nend\nc\n", "[… 3 lines among 1-4: noise]\nerror: b\nc\n"},
		{"until = ['^end']", ok + "a\n", ok + "a\n"},
		{"until = ['^end']", ok + ok + "a\n", ok + ok + "a\n"},
		{"until = ['end$']", ok + "a\nerror: end\n", "[… 2 lines: noise]\nerror: end\n"},
		{"before = ['^end']", ok + "a\nend\n", "[… 2 lines: noise]\nend\n"},
		{"if_next = ['^ok']", ok + ok, "[… 1 line: noise]\n" + ok},
		{"unless_next = ['^ ']", ok + " a\n" + ok, ok + " a\n[… 1 line: noise]\n"},
	} {
		set, problems := Load(folder(strings.Replace(own, "[rule.example]", c.keys+"\n[rule.example]", 1)))
		if got := apply(set, "mytool check", false, c.input); got != c.want || problems != nil {
			t.Errorf("%s: got %q and %v, want %q", c.keys, got, problems, c.want)
		}
	}
}

func TestKeepOverridesADrop(t *testing.T) {
	set, _ := Load(folder(strings.Replace(own, "[[rule.drop]]", "keep = ['part 7$']\n[[rule.drop]]", 1)))
	const want = "[… 8 lines among 1-9: noise]\nok part 7\n"
	if got := apply(set, "mytool check", false, foldtest.Repeat(9, "ok part %d")); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzRuleFile(f *testing.F) {
	f.Add(own)
	f.Fuzz(func(t *testing.T, content string) {
		set, problems := Load(folder(content))
		for _, problem := range slices.Concat(problems, checkRules(set, set.user)) {
			if problem.Message == "" || problem.Line > strings.Count(content, "\n")+1 {
				t.Fatalf("got the problem %v", problem)
			}
		}
	})
}

// FuzzBuiltInRules starts from every built-in rule's own example.
func FuzzBuiltInRules(f *testing.F) {
	builtin, _ := loadFolder(builtinFiles, "builtin")
	for _, r := range builtin {
		f.Add(r.Example.Command, r.Example.Exit != 0, r.Example.Input)
	}
	f.Fuzz(func(t *testing.T, words string, failed bool, input string) {
		if got := apply(nil, words, failed, input); utf8.ValidString(input) && !utf8.ValidString(got) {
			t.Fatalf("invalid UTF-8: %q", got)
		}
	})
}
