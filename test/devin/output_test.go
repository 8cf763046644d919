//go:build unix

package devin_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/host/hosttest"
)

func TestWhatTheModelReceives(t *testing.T) {
	hosttest.Isolated(t, func(t *testing.T) {
		built := build(t, "token-optimizer", "devin-qa", "devin-owner")
		together(t, map[string]func(*testing.T){
			"through the wrapper":          func(t *testing.T) { testWrapper(t, built) },
			"from slow commands":           func(t *testing.T) { testSlowCommands(t, built) },
			"where views are ignored":      func(t *testing.T) { testIgnoredViews(t, built) },
			"and devin-qa then finds":      func(t *testing.T) { testAuditor(t, built) },
			"from devin-owner's hook":      func(t *testing.T) { testOwnersHook(t, built) },
			"from a recover":               func(t *testing.T) { testRecover(t, built) },
			"through the after-hook":       func(t *testing.T) { testAfterHook(t, built) },
			"from the skill, with no hook": func(t *testing.T) { testSkill(t, built) },
		})
	})
}

func testWrapper(t *testing.T, built string) {
	play := func(install string, second func(user) hosttest.Turn) (user, []string) {
		u := newUser(t, built, permissions(`"allow":["Exec(pytest)","Exec(failing)","Exec(long)"]`))
		u.program("failing", "cat ~/passing; echo 'FAILED tests/test_cart.py::test_refund'; exit 3")
		u.program("long", "for i in 1 2 3 4 5 6; do cat ~/passing; [ $i = 2 ] && echo 'warning: the cache is cold'; done; true")
		u.sh(install)
		return u, u.results(u.Shell("pytest -v"), second(u), u.Shell("failing"), u.Shell("long"))
	}
	_, native := play("", func(u user) hosttest.Turn { return u.Shell("pytest -v") })
	u, ours := play("token-optimizer install --devin --auto", user.recoverLast)

	wantIn(t, ours[0], ":\n"+headerStart, "120 passed", "\nExit code: 0")
	if len(ours[0]) > len(native[0])/4 {
		t.Errorf("%d bytes were folded to %d", len(native[0]), len(ours[0]))
	}
	for i, what := range map[int]string{1: "the recovered original", 2: "a failure"} {
		if withoutIDs(ours[i]) != withoutIDs(native[i]) {
			t.Errorf("%s is not what Devin gives without us:\n%.500s", what, ours[i])
		}
	}
	wantIn(t, ours[2], "test_refund", "\nExit code: 3")
	if wantIn(t, native[3], "lines omitted"); strings.Contains(native[3], "the cache is cold") {
		t.Error("Devin did not truncate the warning away")
	}
	wantIn(t, ours[3], headerStart, "the cache is cold")
	if sum := gjson.Parse(u.sh("token-optimizer devin-summary --json")); sum.Get("folded").Int() != 2 || sum.Get("recoveries").Int() != 1 {
		t.Errorf("the summary is %s", sum)
	}
}

func testSlowCommands(t *testing.T, built string) {
	u := newUser(t, built, permissions(`"allow":["Exec(steady)","Exec(serve)"]`))
	u.program("steady", "for i in 1 2 3 4 5 6 7; do echo step $i; sleep 2; done")
	u.program("serve", "echo listening on 8080; while [ ! -e ~/stop ]; do sleep 0.2; done; echo stopped; exit 4")
	u.sh("token-optimizer install --devin --auto")
	stopAndPoll := hosttest.Turn{Decide: func(r hosttest.Request) hosttest.Turn {
		u.Write(u.Home+"/stop", "")
		return pollLast().Decide(r)
	}}
	got := u.results(u.Shell("steady"), u.Shell("serve"), stopAndPoll)
	wantIn(t, got[0], "step 1\n", "step 7\n", "Exit code: 0")
	wantIn(t, got[1], "listening on 8080", "background")
	wantIn(t, got[2], "stopped", "code: 4")
	if wrapped := gjson.Get(u.sh("token-optimizer devin-summary --json"), "wrapped").Int(); wrapped != 2 {
		t.Errorf("%d commands were wrapped", wrapped)
	}
}

// testIgnoredViews has no devin on PATH, so the hook must ask the one that started it.
func testIgnoredViews(t *testing.T, built string) {
	u := newUser(t, built, permissions(allowPytest))
	u.sh("token-optimizer install --devin --after")
	wantIn(t, u.sh("token-optimizer doctor; rm "+u.Bin+"/devin"), "3000.6.11 lets no hook replace a result")
	wantIn(t, u.results(u.Shell("pytest -v"))[0], passing)
	sum := gjson.Parse(u.sh("token-optimizer devin-summary --json"))
	if sum.Get("net_estimate").Int() != 0 || sum.Get("reasons.0.reason").Str != "old_host" {
		t.Errorf("the summary is %s", sum)
	}
	if stored := u.sh("ls ~/.local/state/token-optimizer"); strings.Contains(stored, "captures") {
		t.Errorf("the state folder holds %s", stored)
	}
}

func testRecover(t *testing.T, built string) {
	u := newUser(t, built, "{}")
	u.sh("token-optimizer install --devin --after")
	_, header, _ := strings.Cut(u.sh("~/.local/bin/token-optimizer run -- pytest -v"), "original: ")
	line, _, _ := strings.Cut(header, "]")
	got := u.results(u.Shell(line), u.Shell(line+" --grep 'total_(7|8) '"))
	wantIn(t, got[0], ":\n"+passing+"\n\nExit code: 0")
	wantIn(t, got[1], "test_total_7 PASSED")

	_, session := u.play("Go on.", nil, u.Shell(line+"; deploy"), u.Shell(strings.Replace(line, "recover", "captures", 1)))
	u.Write(project, permissions(`"ask":["Exec(~/.local/bin/token-optimizer)"]`))
	if _, ruled := u.play("Go on.", nil, u.Shell(line)); len(session.Asked) != 2 || len(ruled.Asked) != 1 {
		t.Errorf("the user was asked about %v, and under an ask rule about %v", session.Asked, ruled.Asked)
	}
}

// testSkill has the model do what the skill, as it reached the model, tells it to.
func testSkill(t *testing.T, built string) {
	u := newUser(t, built, permissions(`"allow":["exec"]`))
	u.sh("token-optimizer install --devin --manual")
	obey := hosttest.Turn{Decide: func(r hosttest.Request) hosttest.Turn {
		_, script, _ := strings.Cut(r.Prompt, "```sh\ndir=")
		script, _, _ = strings.Cut(script, "```")
		return u.Shell("dir=" + strings.Replace(script, "COMMAND", "pytest -v", 1))
	}}
	model, _ := u.play("/token-optimizer-output pytest -v", nil, obey, following(`original: (\S+ recover [\w-]+)`, u.Shell))
	wantIn(t, model.Results()[0].Text, headerStart, "120 passed", "Exit code: 0")
	wantIn(t, model.Results()[1].Text, passing)
}
