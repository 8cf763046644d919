package wrapper

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/reason"
)

const (
	userConfig    = "home/.config/devin/config.json"
	projectConfig = "work/shop/.devin/config.json"
	ourSettings   = "home/.config/token-optimizer/settings.json"
	guard         = `{"PreToolUse":[{"matcher":"^exec$","hooks":[{"type":"command","command":"guard.sh"}]}]}`
)

// file is a path under the scratch root. Text that starts with "->" makes a link.
type file struct{ path, text string }

type example struct {
	command string
	workdir string // under the scratch root
	start   string // likewise
	file    file
	env     string
	want    reason.Code
}

func deny(rule string) file { return file{projectConfig, `{"permissions":{"deny":["` + rule + `"]}}`} }

// checkAll judges each example in a fresh project where the user allows every command.
func checkAll(t *testing.T, examples []example) {
	t.Helper()
	t.Setenv("PATH", "") // no real Devin is asked for its version
	for _, e := range examples {
		root := t.TempDir()
		for _, f := range []file{
			{"home/.config/token-optimizer/install.json", `{"mode":"auto"}`},
			{userConfig, `{"permissions":{"allow":["exec"]}}`},
			{"work/shop/src/a.go", ""}, {"work/shop/secrets/key", ""}, e.file,
		} {
			f.write(t, root)
		}
		name, value, _ := strings.Cut(strings.ReplaceAll(e.env, "ROOT", root), "=")
		s := Env{Dirs: paths.Under(root + "/home"), Binary: root + "/home/bin/w", Project: root + "/work/shop"}
		s.Getenv = func(key string) string { return map[string]string{name: value}[key] }
		call := devin.Exec{Command: strings.ReplaceAll(e.command, "ROOT", root)}
		if e.workdir != "" {
			call.Workdir = root + "/" + e.workdir
		}
		if e.start != "" {
			s.Start = root + "/" + e.start
		}
		if got := Decide(s, call); got.Reason != e.want {
			t.Errorf("%+v: got %s (%s)", e, got.Reason, got.Detail)
		}
	}
}

func (f file) write(t *testing.T, root string) {
	t.Helper()
	if f.path == "" {
		return
	}
	path, text := filepath.Join(root, f.path), strings.ReplaceAll(f.text, "ROOT", root)
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if target, link := strings.CutPrefix(text, "->"); link && err == nil {
		err = os.Symlink(target, path)
	} else if err == nil {
		err = os.WriteFile(path, []byte(text), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestSwitchesAndShells(t *testing.T) {
	checkAll(t, []example{
		{command: "make", want: reason.Wrapped},
		{command: "make", file: file{"home/.config/token-optimizer/install.json", `{"mode":"manual"}`}, want: reason.NotAutomatic},
		{command: "make", env: "TOKEN_OPTIMIZER_DISABLE=1", want: reason.Disabled},
		{command: "make", file: file{ourSettings, `{"exclude":`}, want: reason.BadSettings},
		{command: "make", file: file{projectConfig, `{"pty_for_noninteractive_exec":true}`}, want: reason.DevinShell},
		{command: "make", file: file{projectConfig, `{"pty_for_noninteractive_exec":false}`}, want: reason.Wrapped},
		{command: "make", file: file{projectConfig, `{"shell":{"exec_shell":"zsh"}}`}, want: reason.DevinShell},
		{command: "make | cat", want: reason.NotSimple},
		{command: "echo hi", want: reason.ShellOwn},
		{command: "make", env: "BASH_FUNC_make%%=() { :; }", want: reason.ShellOwn},
		{command: "make", env: "BASH_ENV=ROOT/rc", file: file{"rc", "make() { :; }"}, want: reason.ShellOwn},
		{command: "make", env: "BASH_ENV=ROOT/rc", file: file{"rc", "export A=1"}, want: reason.Wrapped},
	})
}

func TestCallFields(t *testing.T) {
	for fields, want := range map[string]reason.Code{
		`"shell_id":"3fa9c2"`: reason.NotOneShot, `"tty":true`: reason.NotOneShot, `"env":{"A":"1"}`: reason.NotOneShot, `"shell_flavor":"zsh"`: reason.NotOneShot,
		`"timeout":0`: reason.ShortTimeout, `"timeout":9999`: reason.ShortTimeout, `"later":0`: reason.UnknownField,
		`"timeout":10000,"shell_flavor":"bash","env":{},"tty":false,"shell_id":null,"later":null`: "",
	} {
		p, err := devin.ParsePayload(gjson.Parse(`{"tool_name":"exec","tool_input":{"command":"make",` + fields + `}}`))
		call := &trial{call: p.Exec}
		if got := call.run(call.plainCall); err != nil || got.Wraps() != (want == "") || want != "" && got.Reason != want {
			t.Errorf("%s: got %s, %v", fields, got.Reason, err)
		}
	}
}

func TestRules(t *testing.T) {
	examples := []example{
		{command: "make", file: file{userConfig, `{}`}, want: reason.NotAllowed},
		{command: "make", file: file{userConfig, "\xef\xbb\xbf// mine\r\n{\"permissions\":{\"allow\":[\"Exec(make)\",],},}"}, want: reason.Wrapped},
		{command: "make", file: file{"home/.config/devin/config.local.json", `{"permissions":{"ask":["Exec(make x)"]}}`}, want: reason.Restricted},
		{command: "make", file: file{"work/.devin/config.local.json", `{"permissions":{"ask":["Exec(make x)"]}}`}, want: reason.Restricted},
		{command: "make", workdir: "work/shop/src", file: file{"work/shop/src/.devin/config.json", `{"permissions":{"deny":["exec"]}}`}, want: reason.Restricted},
		{command: "make", start: "work/shop/src", workdir: "work/shop", file: file{"work/shop/src/.devin/config.json", `{"permissions":{"deny":["exec"]}}`}, want: reason.Restricted},
		{command: "make", file: file{projectConfig, `{"sandbox":{"excluded":["make *"]}}`}, want: reason.Restricted},
		{command: "make", file: file{projectConfig, `{"sandbox":{"excluded":{"allow":["Exec(make *)"]}}}`}, want: reason.Restricted},
		{command: "make", file: file{projectConfig, `{"sandbox":{"excluded":["docker"]}}`}, want: reason.Wrapped},
		{command: "find . -exec=RM", file: deny("Exec(rm)"), want: reason.Restricted},
		{command: "make", file: deny("Read(~/bin/**)"), want: reason.PathRule},
	}
	for _, rule := range []string{"*", "Exec(/usr/bin/make x)", "Exec(ma*)", "Exec(* --force)", "Exec(make:*)", "Exec(CC=x make)", "Exec('make' x)", "Exec(w run)"} {
		examples = append(examples, example{command: "make", file: deny(rule), want: reason.Restricted})
	}
	for _, rule := range []string{"Exec(rm", "Exec()", "Bash(rm)", "exec(rm)", "rm -rf", "", "Exec($EDITOR)", "Read([)", "Read($HOME/x)"} {
		examples = append(examples, example{command: "make", file: deny(rule), want: reason.UnreadableRules})
	}
	for _, text := range []string{
		`{`, `{"permissions":[]}`, `{"permissions":{"deny":[1]}}`, `{"permissions":{"forbid":["x"]}}`, `{"permissions":{},"permissions":{}}`, "->config.json",
	} {
		examples = append(examples, example{command: "make", file: file{projectConfig, text}, want: reason.UnreadableRules})
	}
	checkAll(t, examples)
}

func TestWorkIsBounded(t *testing.T) {
	many := deny(strings.Repeat(`Read(**/*.pem)","`, 199) + "Exec(rm)")
	checkAll(t, []example{
		{command: "cat" + strings.Repeat(" a", 50), file: many, want: reason.Wrapped},
		{command: "cat" + strings.Repeat(" a", 500), file: many, want: reason.TooComplex},
		{command: "cat " + strings.Repeat("a", 10_000), file: many, want: reason.TooComplex},
		{command: "cat a", file: deny("Read(**/{.env,id}*.{pem,key,p12})"), want: reason.Wrapped},
		{command: "cat a", file: deny("Read(" + strings.Repeat("{a,a}", 21) + ")"), want: reason.UnreadableRules},
		{command: "cat a", file: deny("Read(" + strings.Repeat("a/", 20_000) + ")"), want: reason.UnreadableRules},
		{command: "cat " + strings.Repeat("a/", 300), want: reason.OutsideProject},
	})
}

func TestPathsThatLeaveTheProject(t *testing.T) {
	examples := []example{
		{command: "cat ../secrets/key", workdir: "work/shop/src", want: reason.Wrapped},
		{command: "cat ROOT/work/shop/src/new.go -run=A/b https://example.test/x", want: reason.Wrapped},
		{command: "make", workdir: "work", want: reason.OutsideProject},
		{command: "make", workdir: "work/shop/out", file: file{"work/shop/out", "->.."}, want: reason.OutsideProject},
		{command: "cat in/a.go", file: file{"work/shop/in", "->src"}, want: reason.Wrapped},
		{command: "cat out/../x", file: file{"work/shop/out", "->ROOT/home"}, want: reason.OutsideProject},
		{command: "tee dangling", file: file{"work/shop/dangling", "->ROOT/new"}, want: reason.OutsideProject},
		{command: "cat loop", file: file{"work/shop/loop", "->loop"}, want: reason.OutsideProject},
		{command: "cat out", start: "work/shop/src", file: file{"work/shop/src/out", "->ROOT/home"}, want: reason.OutsideProject},
		{command: "uv run python x", file: file{"work/shop/venv/bin/python", "->ROOT/home"}, want: reason.Wrapped},
		{command: "cat out", workdir: "work/shop", file: file{"work/shop/src/out", "->ROOT/home"}, want: reason.Wrapped},
	}
	for _, arg := range []string{"/etc/hosts", "..", "src/../../x", "ROOT/work/shop2", "--file=../x", "-f/etc/hosts", "-rf../x", "@/etc/x", "if=/etc/x", "'~/x'", "file:///etc/x"} {
		examples = append(examples, example{command: "cat " + arg, want: reason.OutsideProject})
	}
	checkAll(t, examples)
}

func TestPathRules(t *testing.T) {
	const top = "work/shop"
	checkAll(t, []example{
		{command: "cat src/.ENV.local", file: deny("Read(**/.env*)"), want: reason.PathRule},
		{command: "git show HEAD:.env", file: deny("Read(.env)"), want: reason.PathRule},
		{command: "grep -f.env x", file: deny("Read(.env)"), want: reason.PathRule},
		{command: "grep -rn x .", file: deny("Read(**/.env*)"), want: reason.Wrapped},
		{command: "grep -rn x .", file: deny("Read(~/.ssh/**)"), want: reason.Wrapped},
		{command: "grep -rn x .", file: deny("Write(/etc/**)"), want: reason.Wrapped},
		{command: "cat src/a.go", workdir: top, file: deny("Read(secrets/**)"), want: reason.Wrapped},
		{command: "ls secrets", workdir: top, file: deny("Read(secrets/**)"), want: reason.PathRule},
		{command: "cat secrets/key", workdir: top, file: deny("Read(/secrets)"), want: reason.PathRule},
		{command: "cat secrets/key", workdir: top, file: deny("Read(ROOT/work/*/secrets/*)"), want: reason.PathRule},
		{command: "ls", workdir: top + "/secrets", file: deny("Read(secrets/**)"), want: reason.PathRule},
		{command: "cat src/secrets/k", workdir: top, file: deny("Read(secrets/**)"), want: reason.PathRule},
		// With no workdir, the command runs where Devin was started.
		{command: "cat key", start: top + "/secrets", file: deny("Read(secrets/**)"), want: reason.PathRule},
		{command: "cat key", start: top + "/secrets", file: deny("Read(secrets)"), want: reason.PathRule},
		{command: "cat key", start: top + "/secrets", file: deny("Read(ROOT/work/shop/secrets/key)"), want: reason.PathRule},
		{command: "cat key", file: deny("Read(vault/**)"), want: reason.Wrapped},
		{command: "cat a.go", start: top + "/src", file: deny("Write(src/*.go)"), want: reason.PathRule},
		{command: "cat a.txt", start: top + "/src", file: deny("Write(src/*.go)"), want: reason.Wrapped},
	})
}

func TestARestrictionCountsUnderEveryReading(t *testing.T) {
	const top = "work/shop"
	quoted := func(rule string) file {
		text := strconv.Quote(rule)
		return deny(text[1 : len(text)-1])
	}
	var examples []example
	for path, rules := range map[string][]string{
		"config/prod/s.yml": {
			"./config/**.yml", "./config/*.yml", "config/p*.yml", "**/config/*.yml", "**prod**", "config?prod", "config/",
			"../config/**", "{docs,config}/**", "~/../work/shop/config",
		},
		"app/[id]/page.tsx": {"app/*/*.{ts,tsx}", "**/page.tsx"},
	} {
		for _, rule := range rules {
			e := example{command: "cat '" + path + "'", file: quoted("Read(" + rule + ")"), want: reason.PathRule}
			anywhere, other := e, e
			e.workdir = top
			other.workdir, other.command, other.want = top, "cat src/a.go", reason.Wrapped
			examples = append(examples, e, anywhere, other)
		}
	}
	for _, rule := range []string{
		`"git push"`, "'git push'", "“git push”", "rm, git", "rm,git", `"rm", "git push"`, "rm|git", "rm; git push",
		"cd x && git push", "{rm,git}", "[rm, git]", "git*push", "git.*push", `git\ push`, "git:push", "command: git push", "rm), Exec(git",
	} {
		examples = append(examples,
			example{command: "git log", file: quoted("Exec(" + rule + ")"), want: reason.Restricted},
			example{command: "make all", file: quoted("Exec(" + rule + ")"), want: reason.Wrapped})
	}
	for _, rule := range []string{
		"Read(a) Read(b)", "exec,read", `"exec"`, "Exec(!ls)", "Read(!src/**)",
		"Read(@(a|b))", "Read(**/*.(pem|key))", "Read(^secrets/)", `Read(.*\.pem)`,
		`Read("config/**")`, "Read(“a”)", "Read(a, b)", "Read(a,b)", "Read(a b)", `Read(a\b)`, "Read(path: a)", "Read(app/[id]/**)", "Read({{name}}/**)",
	} {
		examples = append(examples, example{command: "make", file: quoted(rule), want: reason.UnreadableRules})
	}
	above := file{"work/.devin/config.json", deny("Read(shop/secrets/**)").text}
	checkAll(t, append(examples,
		example{command: "cat secrets/key", workdir: top, file: above, want: reason.PathRule},
		example{command: "cat key", start: top + "/secrets", file: deny("Read(sec*key)"), want: reason.PathRule},
		example{command: "ls secrets", workdir: top, file: deny("Read({secrets/**,x})"), want: reason.PathRule},
		example{command: "cat secrets/key", workdir: top, file: deny("Read(secrets/**/**/key)"), want: reason.PathRule},
		example{command: "cat key", file: deny("Read(id*key)"), want: reason.Wrapped},
		example{command: "cat secrets.md", workdir: top, file: deny("Read(secrets/**)"), want: reason.Wrapped},
	))
}

func TestCommandsThatFoldingCannotHelp(t *testing.T) {
	checkAll(t, []example{
		{command: "/usr/bin/git diff x", file: file{ourSettings, `{"exclude":["git diff"]}`}, want: reason.Excluded},
		{command: "git difftool", file: file{ourSettings, `{"exclude":["git diff"]}`}, want: reason.Wrapped},
		{command: "/usr/bin/vim x", want: reason.Interactive},
		{command: "timeout 5 ssh host", want: reason.Interactive},
		{command: "timeout -s KILL 5 env A=1 sudo x", want: reason.Interactive},
		{command: "timeout 60 npx vitest run view", want: reason.Wrapped},
		{command: "grep -r ssh src", want: reason.Wrapped},
		{command: "npx tokenjuice wrap ls", want: reason.Compressor},
		{command: "token-optimizer doctor", want: reason.Compressor},
		{command: "git -C src status --porcelain=v2", want: reason.MachineFormat},
		{command: "git status -bz", want: reason.MachineFormat},
		{command: "git status -uno --show-stash", want: reason.Wrapped},
	})
}

func TestAnAllowCountsOnlyAsDevinMatchesIt(t *testing.T) {
	allow := func(rule string) file { return file{userConfig, `{"permissions":{"allow":["` + rule + `"]}}`} }
	examples := []example{
		{command: "pytest -v", file: allow("Exec(pytest -v)"), want: reason.Wrapped},
		{command: "pytest -v  x 2>&1", file: allow("Exec(pytest -v)"), want: reason.Wrapped},
		{command: "pytest\t-v", file: allow("Exec(pytest)"), want: reason.NotAllowed},
	}
	for _, line := range []string{"pytest  -v", "pytest\t-v", "pytest -vv", "pytest '-v'", "pytest", "./pytest -v"} {
		examples = append(examples, example{command: line, file: allow("Exec(pytest -v)"), want: reason.NotAllowed})
	}
	for _, rule := range []string{"Exec(*)", "*", "Exec(pytest *)", "Exec(pytest:*)", "exec(pytest)", "Exec( pytest)", "Exec(pytest )", "Exec()", " exec"} {
		examples = append(examples, example{command: "pytest  -v", file: allow(rule), want: reason.NotAllowed})
	}
	checkAll(t, examples)
}

func TestNothingIsWrappedBesideAHookThatChecksCommands(t *testing.T) {
	var examples []example
	for _, f := range []file{
		{"work/shop/.devin/hooks.v1.json", guard},
		{projectConfig, `{"hooks":` + strings.Replace(guard, "PreToolUse", "PermissionRequest", 1) + `}`},
		{"home/.claude.json", `{"hooks":` + strings.Replace(guard, `"^exec$"`, `["read","ex"]`, 1) + `}`},
		{"work/shop/.claude/settings.local.json", `{"hooks":` + strings.Replace(guard, "^exec$", "", 1) + `}`},
		{"home/.claude/settings.json", `{"hooks":`},
		{"work/shop/.windsurf/hooks.json", `{"hooks":{"pre_run_command":[{"command":"guard.sh"}]}}`},
		{"work/shop/.windsurf/hooks.json", `{"hoo`},
		{"home/.codeium/windsurf-next/hooks.json", `{"hooks":{"pre_run_command":[{"command":"guard.sh"}]}}`},
	} {
		examples = append(examples, example{command: "go test", file: f, want: reason.OtherHook})
	}
	for _, harmless := range []string{
		strings.Replace(guard, "^exec$", "Bash", 1),
		strings.Replace(guard, "PreToolUse", "PostToolUse", 1),
		strings.Replace(guard, "guard.sh", "'/a b/token-optimizer' hook || true", 1),
	} {
		examples = append(examples, example{command: "go test", file: file{projectConfig, `{"hooks":` + harmless + `}`}, want: reason.Wrapped})
	}
	checkAll(t, examples)
}

func TestOldTicketsAreSweptButASkillIsRemembered(t *testing.T) {
	s := Session{StateDir: filepath.Join(t.TempDir(), "state"), ID: "s"}
	s.Note(devin.Skill)
	_ = s.issue("old", "line")
	notes, _ := filepath.Glob(filepath.Join(s.StateDir, notesFolder, "*"))
	for _, path := range notes {
		if at := time.Now().Add(-time.Hour); os.Chtimes(path, at, at) != nil {
			t.Fatalf("cannot age %s", path)
		}
	}
	_ = s.issue("new", "line")
	if left, _ := filepath.Glob(filepath.Join(s.StateDir, notesFolder, ticketNote+"*")); len(left) != 1 || !s.started(devin.Skill) {
		t.Errorf("tickets left: %s; the skill is remembered: %t", left, s.started(devin.Skill))
	}
}
