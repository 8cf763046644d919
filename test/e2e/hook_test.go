package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"token-optimizer/internal/optimizer/devintest"
)

func TestTicketApprovesOnceAndOnlyItsOwnCall(t *testing.T) {
	m := newMachine(t)
	m.Install(allow("noisy"))
	issue := func() (*devintest.Devin, devintest.Call) {
		d := m.NewSession()
		call := d.PreToolUse(d.NewCall(input{Command: "noisy"}))
		if !wrapped(call.Input) {
			t.Fatalf("not rewritten: %q", call.Input.Command)
		}
		return d, call
	}
	eachTicket := func(change func(path string)) {
		tickets, err := filepath.Glob(m.State("tickets", "t1-*"))
		must(t, err)
		for _, path := range tickets {
			change(path)
		}
	}

	d, call := issue()
	otherCall, otherSession := call, call
	otherCall.ToolUseID, otherSession.SessionID = "exec:9#other", "calm-heron"
	if d.PermissionRequest(otherCall) || d.PermissionRequest(otherSession) {
		t.Error("another call was approved")
	}
	if !d.PermissionRequest(call) {
		t.Error("its own call was not approved")
	}
	if d.PermissionRequest(call) {
		t.Error("approved twice")
	}

	d, call = issue()
	otherBytes := call
	otherBytes.Input.Command += " 1"
	if d.PermissionRequest(otherBytes) || d.PermissionRequest(call) {
		t.Error("other bytes were approved, or did not spend the ticket")
	}

	for name, spoil := range map[string]func(){
		"after eleven minutes": func() {
			old := time.Now().Add(-11 * time.Minute)
			eachTicket(func(path string) { must(t, os.Chtimes(path, old, old)) })
		},
		"with a damaged ticket": func() { eachTicket(func(path string) { m.Write(path, "\x00") }) },
		"after a new deny rule": func() {
			m.SetRules(m.ConfigPath(), rules{Allow: []string{"Exec(noisy)"}, Deny: []string{"Exec(noisy)"}})
		},
		"after the allow rule went": func() { m.SetRules(m.ConfigPath(), rules{}) },
	} {
		d, call = issue()
		spoil()
		if d.PermissionRequest(call) {
			t.Errorf("approved %s", name)
		}
		m.SetRules(m.ConfigPath(), allow("noisy"))
		want(t, output{Stdout: d.Exec(input{Command: "noisy"}).Output}, output{Stdout: noise}) // the retry is native
	}
}

func TestRewriteThatNeverStartedIsRetriedNatively(t *testing.T) {
	m := newMachine(t)
	m.Install(allow("noisy"))
	d := m.NewSession()
	foldedID(t, d.Exec(input{Command: "noisy"}).Output)
	foldedID(t, d.Exec(input{Command: "noisy"}).Output)
	d.Judge(input{Command: "noisy"})
	if got := d.Exec(input{Command: "noisy"}); got.Output != noise {
		t.Errorf("the retry ran as %q", got.Input.Command)
	}
	foldedID(t, d.Exec(input{Command: "noisy 0"}).Output)
	foldedID(t, m.NewSession().Exec(input{Command: "noisy"}).Output)
}

func TestTypedWrapperIsJudgedAsItsCommand(t *testing.T) {
	m := newMachine(t)
	m.Install(rules{Allow: []string{"Exec(*)"}, Deny: []string{"Exec(rm)"}})
	ours := m.Home + "/.local/bin/token-optimizer"
	for _, line := range []string{
		ours + " run -- rm scratch.txt",
		"~/.local/bin/token-optimizer run --hold 28s --session abc -- rm *.txt 2>&1",
		"token-optimizer run --fold-failures rm scratch.txt",
		`cd src && "$HOME/.local/bin/token-optimizer" run -- token-optimizer run -- rm x | cat`,
	} {
		if got := m.NewSession().Judge(input{Command: line}); got.Outcome != devintest.Denied {
			t.Errorf("%q %s as %q", line, got.Outcome, got.Input.Command)
		}
	}
	m.SetRules(m.ConfigPath(), rules{})
	if got := m.NewSession().Judge(input{Command: ours + " run -- make 'a b'"}); got.Outcome != devintest.Prompts || got.Input.Command != "make 'a b'" {
		t.Errorf("with no rule it %s as %q", got.Outcome, got.Input.Command)
	}
	m.SetRules(m.ConfigPath(), rules{Allow: []string{"Exec(make)"}, Deny: []string{"Exec(" + ours + ")"}})
	if got := m.NewSession().Judge(input{Command: ours + " run -- make"}); got.Outcome != devintest.Denied {
		t.Errorf("with our binary denied it %s", got.Outcome)
	}
}

func TestOnlyAPlainRecoverIsApproved(t *testing.T) {
	m := newMachine(t)
	m.Install(rules{})
	const recoverID = "~/.local/bin/token-optimizer recover 482913057716"
	for line, approved := range map[string]bool{
		recoverID: true,
		recoverID + " --lines 1-5 --grep='a|b' --stream stderr -n 2>&1":                 true,
		"'" + m.Home + "/.local/bin/token-optimizer' recover --capture-id 482913057716": true,
		"token-optimizer recover 482913057716":                                          false,
		"./token-optimizer recover 482913057716":                                        false,
		"~/.local/bin/token-optimizer recover 482913057716482":                          false,
		"~/.local/bin/token-optimizer captures clean --all":                             false,
		"'~/.local/bin/token-optimizer' recover 482913057716":                           false,
		"HOME=/x " + recoverID:                                                          false,
		recoverID + " > m":                                                              false,
		recoverID + "; rm x":                                                            false,
		recoverID + " | sh":                                                             false,
		recoverID + " --other":                                                          false,
		recoverID + " --grep $(rm x)":                                                   false,
	} {
		if got := m.NewSession().Judge(input{Command: line}); (got.Outcome == devintest.Runs) != approved || got.Input.Command != line {
			t.Errorf("%q %s as %q", line, got.Outcome, got.Input.Command)
		}
	}
	if got := m.NewSession().Judge(input{Command: recoverID, Env: json.RawMessage(`{"HOME":"/x"}`)}); got.Outcome != devintest.Prompts {
		t.Errorf("with env it %s", got.Outcome)
	}
	for _, rule := range []string{"exec", "Exec(token-optimizer)"} {
		m.SetRules(m.ConfigPath(), rules{Ask: []string{rule}})
		if got := m.NewSession().Judge(input{Command: recoverID}); got.Outcome != devintest.Prompts {
			t.Errorf("with ask %s it %s", rule, got.Outcome)
		}
	}
}

// callHook runs the hook bare, without the "|| true" that would hide its status.
func callHook(m *machine, payload string, args ...string) output {
	cmd := m.Command(devintest.Binary(), append([]string{"hook"}, args...)...)
	cmd.Stdin = strings.NewReader(payload)
	return m.Run(cmd)
}

func payloadFor(toolInput string) string {
	return fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"s%d","tool_use_id":"1","tool_name":"exec","tool_input":%s}`, time.Now().UnixNano(), toolInput)
}

func TestRewriteKeepsEveryOtherField(t *testing.T) {
	m := newMachine(t)
	m.Install(allow("go test"))
	for toolInput, parts := range map[string][]string{
		`{"command":"go test ./...","timeout":280000,"future_field":null,"tty":false}`: {
			` run --hold 278s --session `, ` -- go test ./...","timeout":280000,"future_field":null,"tty":false}}}`,
		},
		`{"workdir":"` + m.Project + `","timeout":null,"command":"go test \"a\" 2>&1"}`: {
			` run --hold 28s --merged --session `, `,"timeout":30000,"workdir":"` + m.Project + `"}}}`,
		},
	} {
		got := callHook(m, payloadFor(toolInput))
		for _, part := range parts {
			if !strings.Contains(got.Stdout, part) || !json.Valid([]byte(got.Stdout)) {
				t.Errorf("%s\nlacks %s", got.Stdout, part)
			}
		}
	}
	want(t, callHook(m, payloadFor(`{"command":"go test ./...","timeout":280000,"future_field":1}`)), output{})
}

func TestHookIsSilentOnBadInput(t *testing.T) {
	m := newMachine(t)
	m.Install(allow("make"))
	good := func() string { return payloadFor(`{"command":"make"}`) }
	for _, payload := range []string{
		"", "{", "null", "[]", "\xff\x00", good()[:60], good() + "}",
		strings.Replace(good(), `"exec"`, `"read"`, 1),
		strings.Replace(good(), `"tool_use_id":"1",`, "", 1),
		strings.Replace(good(), "PreToolUse", "PostToolUse", 1),
		payloadFor(`"make"`), payloadFor(`{"command":["make"]}`), payloadFor(`{"command":"make","timeout":"60000"}`),
		payloadFor(`{"command":"make","command":"rm x"}`), payloadFor(`{"command":"make \u0000"}`),
		good() + strings.Repeat(" ", 1<<20),
		payloadFor(`{"command":"make","workdir":"` + m.Project + strings.Repeat("/a", 100_000) + `"}`),
		payloadFor(strings.Repeat("[", 400_000) + strings.Repeat("]", 400_000)),
		payloadFor(`{"command":"make ` + strings.Repeat("a", 40_000) + `"}`),
		payloadFor(`{"command":"make run ` + strings.Repeat("$(", 10_000) + `"}`),
	} {
		want(t, callHook(m, payload), output{})
	}
	want(t, callHook(m, "", "--no-such-flag"), output{})

	if callHook(m, good()).Stdout == "" {
		t.Fatal("a good payload got no answer")
	}
	for _, config := range []string{`{"permissions":`, `{"permissions":{"deny":"Exec(rm)"}}`, strings.Repeat("[", 500_000), strings.Repeat(" ", 2<<20)} {
		m.Write(".devin/config.json", config)
		want(t, callHook(m, good()), output{})
	}
	m.Env = nil
	want(t, callHook(m, good()), output{})
}

// The shell does part of the work in each of these, so a wrapper would change it.
func TestShellFeaturesRunNatively(t *testing.T) {
	m := newMachine(t)
	m.Install(allow("*"))
	m.Write("sub/keep", "")
	m.Stub("make", "echo real")
	m.Stub("npm", "echo custom; exit 3")
	m.Stub("lint", "echo program")
	m.Env = append(m.Env, "BASH_FUNC_lint%%=() { echo function; }")
	for _, c := range []struct {
		line, want string
		status     int
	}{
		{"noisy | grep -c ^ok", "300\n", 0},
		{`test "$(noisy)" = "$(cat noise.txt)" && echo same`, "same\n", 0},
		{"printf 'x\\ny\\n' | grep -c .", "2\n", 0},
		{`printf '%s\n' 'a > b' '' '$HOME' "it's"`, "a > b\n\n$HOME\nit's\n", 0},
		{"make() { echo mine; }; make; command make -v", "mine\nreal\n", 0},
		{"cd sub && export Z=1 && make; basename $PWD; echo $Z", "real\nsub\n1\n", 0},
		{"lint", "function\n", 0},
		{"npm run lint", "custom\n", 3},
		{"noisy 7 >/dev/null && echo NEXT", "", 7},
	} {
		if got := m.NewSession().Exec(input{Command: c.line}); got.Output != c.want || got.Status != c.status {
			t.Errorf("%q gave %.80q, status %d", c.line, got.Output, got.Status)
		}
	}
	for _, in := range []input{{Command: "noisy > o.txt"}, {Command: "make", ShellID: "3fa9c2"}, {Command: "make", TTY: true}} {
		if got := m.NewSession().Judge(in); got.Input.Command != in.Command {
			t.Errorf("%+v became %q", in, got.Input.Command)
		}
	}
}
