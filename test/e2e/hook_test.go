//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestTicketApprovesOnceAndOnlyItsOwnCall(t *testing.T) {
	m := newMachine(t)
	m.Install(allow("noisy"))
	issue := func() (*session, toolCall) {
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
			m.SetRules(rules{Allow: []string{"Exec(noisy)"}, Deny: []string{"Exec(noisy)"}})
		},
		"after the allow rule went": func() { m.SetRules(rules{}) },
	} {
		d, call = issue()
		spoil()
		if d.PermissionRequest(call) {
			t.Errorf("approved %s", name)
		}
		m.SetRules(allow("noisy"))
	}
}

func TestTypedWrapperIsTakenOff(t *testing.T) {
	m := newMachine(t)
	m.Install(rules{Allow: []string{"exec"}, Deny: []string{"Exec(rm)"}})
	ours := m.Home + "/.local/bin/token-optimizer"
	for line, inner := range map[string]string{
		ours + " run -- rm scratch.txt":                                                         "rm scratch.txt",
		"~/.local/bin/token-optimizer run --hold 28s --session abc -- rm *.txt 2>&1":            "rm *.txt 2>&1",
		`cd src && "$HOME/.local/bin/token-optimizer" run -- token-optimizer run -- rm x | cat`: "cd src && rm x | cat",
	} {
		if got := m.NewSession().Judge(input{Command: line}); got.Approved || got.Input.Command != inner {
			t.Errorf("%q: %+v", line, got)
		}
	}
	m.SetRules(rules{Allow: []string{"Exec(make)"}, Deny: []string{"Exec(" + ours + ")"}})
	if got := m.NewSession().Judge(input{Command: ours + " run -- make"}); got.Approved || !wrapped(got.Input) {
		t.Errorf("with our binary denied: %+v", got)
	}
}

// stubDevin makes `devin --version` print a version, and count its calls in a file.
func stubDevin(m *machine, version string) (calls string) {
	calls = filepath.Join(m.Home, "asked")
	m.Stub("devin", "echo >>"+calls+"; echo 'devin "+version+" (0123abcd)'")
	return calls
}

func TestTheWrapperStandsDownWhereTheAfterHookWorks(t *testing.T) {
	m := newMachine(t)
	m.Install(allow("noisy"))
	calls, d := stubDevin(m, "3000.11.205"), m.NewSession()
	for range 3 {
		if got := d.Judge(input{Command: "noisy"}); wrapped(got.Input) {
			t.Errorf("wrapped as %q", got.Input.Command)
		}
		bodyID(t, d.Read(input{Command: "noisy"}))
	}
	if asked := len(read(t, calls)); asked != 1 {
		t.Errorf("the version was asked for %d times in one session", asked)
	}
	stubDevin(m, "3000.11.92")
	d.fire("SessionStart", toolCall{SessionID: d.Session})
	if got := d.Judge(input{Command: "noisy"}); !wrapped(got.Input) || !got.Approved {
		t.Errorf("resumed on an older build: %+v", got)
	}
}

func TestDevinConfigHomeComesFirst(t *testing.T) {
	m := newMachine(t)
	m.Env = append(m.Env, "XDG_CONFIG_HOME="+m.Home+"/xdg", "DEVIN_CONFIG_HOME="+m.Home+"/own")
	config := m.Write(m.Home+"/own/devin/config.json", `{"permissions":{"allow":["Exec(make)"]}}`)
	m.Ours("install", "--devin", "--auto")
	if !strings.Contains(read(t, config), "PostToolUse") || exists(m.Home+"/xdg/devin") || callHook(m, payloadFor(`{"command":"make"}`)).Stdout == "" {
		t.Errorf("the config is now %s", read(t, config))
	}
	// A build that ignores the variable would call these hooks, and know nothing of that rule.
	m.Write(m.Home+"/xdg/devin/config.json", strings.Replace(read(t, config), "Exec(make)", "Exec(ls)", 1))
	want(t, callHook(m, payloadFor(`{"command":"make"}`)), output{})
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
		if got := m.NewSession().Judge(input{Command: line}); got.Approved != approved || got.Input.Command != line {
			t.Errorf("%q: %+v", line, got)
		}
	}
	if got := m.NewSession().Judge(input{Command: recoverID, Env: json.RawMessage(`{"HOME":"/x"}`)}); got.Approved {
		t.Error("approved with env")
	}
	for flags, approved := range map[string]bool{" --grep 'a|b'": true, ` --grep 'a\'`: false} {
		if got := m.NewSession().Judge(input{Command: recoverID + flags, ShellFlavor: "fish"}); got.Approved != approved {
			t.Errorf("in another shell: %+v", got)
		}
	}
	for _, rule := range []string{"exec", "Exec(token-optimizer)"} {
		m.SetRules(rules{Ask: []string{rule}})
		if got := m.NewSession().Judge(input{Command: recoverID}); got.Approved {
			t.Errorf("approved in spite of ask %s", rule)
		}
	}
}

// callHook runs the hook bare, without the "|| true" that would hide its status.
func callHook(m *machine, payload string, args ...string) output {
	cmd := m.Command(binary, append([]string{"hook"}, args...)...)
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
			` run --hold 8s --session `, ` -- go test ./...","timeout":280000,"future_field":null,"tty":false}}}`,
		},
		`{"workdir":"` + m.Project + `","timeout":null,"command":"go test \"a\" 2>&1"}`: {
			` run --hold 8s --merged --session `, `1","workdir":"` + m.Project + `","timeout":null}}}`,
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
	m.Install(rules{Allow: []string{"exec"}})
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
