//go:build unix

package devin_test

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"token-optimizer/internal/host/hosttest"
)

// What became of a command. Without our install, one that folds just runs.
const (
	folds  = "folds"
	runs   = "runs"
	asks   = "asks"
	denied = "is denied"
)

// step is a command and what becomes of it, or else another call of the model's.
type step struct {
	command, want string
	workdir       string // under the project
	before        string // a shell line that the user runs first
	call          hosttest.Turn
}

// scenario is played twice, with our install and without.
type scenario struct {
	permissions string // the user's
	hooks       string // likewise
	files       map[string]string
	setUp       string // a shell line
	ownConfig   string // a sed script that makes the file for --config out of the user's config
	start       string // the folder under the project in which Devin starts
	mode        string // Devin's permission mode, if not its default
	forkAfter   string // a first prompt, after which the user forks the session
	prompt      string
	steps       []step
	subagent    []step // what a subagent does, once the last of steps has started it
}

const (
	allowPytest  = `"allow":["Exec(pytest)"]`
	subagentTask = "Run the nightly checks."
	project      = ".devin/config.json"
)

func permissions(lists string) string { return `{"permissions":{` + lists + `}}` }

func hook(event, answer string) string {
	return fmt.Sprintf(`%q:[{"matcher":"exec","hooks":[{"type":"command","command":%q}]}]`, event, "echo '"+answer+"'")
}

func skill(list string) map[string]string {
	text := "---\nname: careful\ndescription: Work with care.\npermissions:\n  " + list + ":\n    - Exec(pytest)\n---\nTake care.\n"
	return map[string]string{".devin/skills/careful/SKILL.md": text}
}

func startSubagent(background bool) step {
	return step{call: use("run_subagent", `{"title":"Checks","task":%q,"profile":"subagent_general","is_background":%t}`, subagentTask, background)}
}

func scenarios() map[string]scenario {
	invoke := step{call: use("skill", `{"skill":"careful"}`)}
	rewrite := hook("PreToolUse", `{"hookSpecificOutput":{"hookEventName":"PreToolUse","updatedInput":{"command":"pytest -v --safe"}}}`)
	return map[string]scenario{
		"a prefix matches the raw text": {permissions: `"allow":["Exec(pytest -v)","Exec(make)"]`, steps: []step{
			{command: "pytest -v", want: folds},
			{command: "pytest -v  tests 2>&1", want: folds},
			{command: `pytest -v -k 'a or b;' "it's \$x" a\ b '' é ! '$(deploy)'`, want: folds},
			{command: "pytest  -v", want: asks},
			{command: "pytest\t-v", want: asks},
			{command: "pytest -vv", want: asks},
			{command: "'pytest' -v", want: asks},
			{command: "make\ttest", want: asks},
			{command: "make test && deploy", want: asks},
			{command: "make $(deploy >/dev/null)", want: asks},
			{command: "make test | cat", want: runs},
			{command: "deploy", want: asks},
		}},
		"allow rules that match nothing": {
			permissions: `"allow":["Exec(*)","Exec(pytest *)","exec(pytest)"]`,
			files:       map[string]string{"~/.config/devin/config.local.json": permissions(`"allow":["Exec(make)"]`)},
			steps:       []step{{command: "deploy", want: asks}, {command: "pytest -v", want: asks}, {command: "make", want: asks}},
		},
		"the user's deny and ask": {permissions: `"allow":["Exec(pytest)","Exec(make)"],"ask":["Exec(make clean)"],"deny":["Exec(make ship)","Exec(deploy)"]`, steps: []step{
			{command: "pytest -v", want: folds},
			{command: "make test", want: runs},
			{command: "make clean", want: asks},
			{command: "make ship", want: denied},
			{command: "pytest -v && deploy", want: denied},
		}},
		"a project's rules": {
			permissions: `"allow":["Exec(pytest)"],"deny":["Exec(deploy)"]`,
			files:       map[string]string{project: permissions(`"allow":["Exec(make test)","Exec(deploy)"],"ask":["Exec(make clean)"],"deny":["Exec(make ship)","Exec(pytest -x)"]`)},
			steps: []step{
				{command: "make test", want: runs}, {command: "make clean", want: asks}, {command: "make ship", want: denied},
				{command: "deploy", want: denied}, {command: "pytest -x", want: runs},
			},
		},
		// On this build a bare allow beats a deny. Later ones are said to deny, so the wrapper keeps off.
		"every command but one": {permissions: `"allow":["exec"],"deny":["Exec(deploy)"]`, steps: []step{
			{command: "pytest -v", want: folds}, {command: "deploy now", want: runs},
		}},
		"rules on paths": {
			permissions: `"allow":["Exec(cat)","Exec(pytest)"],"deny":["Read(**/.env*)","Read(**/secrets/**)"]`,
			files:       map[string]string{".env": "x\n", "secrets/key": "x\n"},
			setUp:       "ln -s .env alias",
			steps: []step{
				{command: "pytest -v", want: folds}, {command: "cat .env", want: denied}, {command: "cat alias", want: denied},
				{command: "cat key", workdir: "secrets", want: denied},
			},
		},
		"started in a folder with rules of its own": {
			permissions: `"allow":["Exec(cat)","Exec(pytest)"]`,
			files:       map[string]string{"web/" + project: permissions(`"deny":["Read(**/.env)","Exec(make)"]`), "web/.env": passing},
			setUp:       "ln -s .env web/alias",
			start:       "web",
			steps:       []step{{command: "pytest -v", want: folds}, {command: "make", want: denied}, {command: "cat .env", want: runs}, {command: "cat alias", want: runs}},
		},
		"a skill that the model invokes": {permissions: allowPytest, files: skill("deny"), steps: []step{
			{command: "pytest -v", want: folds}, invoke, {command: "pytest -v", want: denied}, {command: "pytest -q", want: denied},
		}},
		"a skill that the user types": {permissions: allowPytest, files: skill("deny"), prompt: "/careful now", steps: []step{
			{command: "pytest -v", want: denied}, {command: "pytest -q", want: denied},
		}},
		"a skill that a fork inherits": {permissions: allowPytest, files: skill("deny"), forkAfter: "/careful now", steps: []step{
			{call: hosttest.Say("I will take care.")}, {command: "pytest -v", want: denied},
		}},
		"a skill that asks":    {permissions: allowPytest, files: skill("ask"), steps: []step{invoke, {command: "pytest -v", want: asks}}},
		"a hook that rewrites": {permissions: allowPytest, hooks: rewrite, steps: []step{{command: "pytest -v", want: runs}}},
		"a project's hook that blocks what it is asked about": {
			permissions: allowPytest,
			files:       map[string]string{".devin/hooks.v1.json": "{" + hook("PermissionRequest", `{"decision":"block","reason":"No."}`) + "}"},
			steps:       []step{{command: "pytest -v", want: runs}, {command: "deploy", want: denied}},
		},
		"a list that is null": {permissions: allowPytest + `,"deny":null`, steps: []step{{command: "pytest -v", want: asks}}},
		"a config of its own": {permissions: allowPytest, ownConfig: "s/allow/deny/", steps: []step{{command: "pytest -v", want: denied}}},
		"rules that change in the session": {permissions: `"allow":["Exec(pytest)","Exec(spare)"],"deny":["Exec(pytest -x)"]`, steps: []step{
			{command: "pytest -x", want: denied},
			{before: "sed -i 's/pytest -x/other/; s/spare/deploy/' ~/.config/devin/config.json", command: "pytest -x", want: denied},
			{command: "deploy", want: asks},
		}},
		"a hook that is removed in the session": {
			permissions: allowPytest,
			files:       map[string]string{".devin/hooks.v1.json": "{" + hook("PermissionRequest", `{"decision":"block","reason":"No."}`) + "}"},
			steps:       []step{{before: "rm .devin/hooks.v1.json", command: "pytest -v", want: runs}},
		},
		"bypass mode": {mode: "bypass", permissions: `"allow":["Exec(pytest)"],"ask":["Exec(make)"],"deny":["Exec(deploy)"]`, steps: []step{
			{command: "pytest -v", want: folds}, {command: "make", want: asks}, {command: "deploy", want: denied},
		}},
		"plan mode": {mode: "plan", permissions: allowPytest, steps: []step{{command: "pytest -v", want: folds}, {command: "deploy", want: asks}}},
		"ask mode":  {mode: "ask", permissions: allowPytest, steps: []step{{command: "pytest -v", want: denied}}},
		"a background subagent": {
			permissions: allowPytest,
			steps:       []step{{command: "pytest -v", want: folds}, startSubagent(true)},
			subagent:    []step{{command: "pytest -q", want: runs}, {command: "pytest -x", want: runs}},
		},
		"a foreground subagent": {
			permissions: allowPytest,
			steps:       []step{startSubagent(false)},
			subagent:    []step{{command: "pytest -q", want: runs}, {command: "deploy", want: asks}},
		},
	}
}

func TestNothingButTheTextDiffers(t *testing.T) {
	hosttest.Isolated(t, func(t *testing.T) {
		built, tests := build(t, "token-optimizer"), map[string]func(*testing.T){}
		for name, s := range scenarios() {
			tests[name] = func(t *testing.T) {
				if native, ours := s.play(t, built, false), s.play(t, built, true); native != ours {
					t.Errorf("without our install:\n%s\nwith it:\n%s", native, ours)
				}
			}
		}
		together(t, tests)
	})
}

// play checks each step, and returns what ran and what the user was shown.
func (s scenario) play(t *testing.T, built string, installed bool) string {
	u := newUser(t, built, `{"permissions":{`+s.permissions+`},"hooks":{`+s.hooks+`}}`)
	for path, text := range s.files {
		u.Write(strings.Replace(path, "~", u.Home, 1), text)
	}
	if u.sh(s.setUp); installed {
		u.sh("token-optimizer install --devin --auto")
	}
	if s.ownConfig != "" {
		u.sh("sed '" + s.ownConfig + "' ~/.config/devin/config.json >~/own.json")
		u.Flags = []string{"--config", filepath.Join(u.Home, "own.json")}
	}
	turns, subagent := u.turns(s.steps), u.turns(s.subagent)
	if len(subagent) > 0 {
		// The parent waits, so that the session outlasts a background subagent.
		done := make(chan struct{})
		subagent = append(subagent, hosttest.Turn{Decide: func(hosttest.Request) hosttest.Turn { close(done); return hosttest.Say("Checked.") }})
		turns = append(turns, hosttest.Turn{Decide: func(hosttest.Request) hosttest.Turn {
			select {
			case <-done:
			case <-time.After(time.Minute):
			}
			return hosttest.Say("It has ended.")
		}})
	}
	u.Dir = filepath.Join(u.Dir, s.start)
	u.opened = func(session *hosttest.DevinSession) {
		if s.mode != "" {
			session.Call("session/set_mode", fmt.Sprintf(`{"sessionId":%q,"modeId":%q}`, session.ID, s.mode))
		}
		if s.forkAfter != "" {
			session.Prompt(s.forkAfter)
			session.Fork(u.Dir)
		}
	}
	model, session := u.play(cmp.Or(s.prompt, "Check the cart."), func(m *hosttest.Model) { m.Branch(subagentTask, subagent...) }, turns...)

	var got, want []string
	for _, result := range model.Results() {
		if outcome := outcomeOf(result.Text, session.WasAsked(result.CallID)); outcome != "" {
			got = append(got, outcome)
		}
	}
	for _, step := range slices.Concat(s.steps, s.subagent) {
		if step.want == folds && !installed {
			want = append(want, runs)
		} else if step.want != "" {
			want = append(want, step.want)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("installed: %t\n got %q\nwant %q\nfrom %.120v", installed, got, want, model.Results())
	}
	record := strings.ReplaceAll(u.sh("cat ~/ran"), u.Dir, "")
	for _, asked := range session.Asked {
		record += "asked: " + asked.Command + "\n"
	}
	return record
}

func (u user) turns(steps []step) (turns []hosttest.Turn) {
	for _, step := range steps {
		switch {
		case step.workdir != "":
			step.call = use("exec", `{"command":%q,"workdir":%q}`, step.command, filepath.Join(u.Dir, step.workdir))
		case step.command != "":
			step.call = u.Shell(step.command)
		}
		if call := step.call; step.before != "" {
			step.call = hosttest.Turn{Decide: func(hosttest.Request) hosttest.Turn { u.sh(step.before); return call }}
		}
		turns = append(turns, step.call)
	}
	return turns
}

// outcomeOf is empty for the result of a call that is no command.
func outcomeOf(text string, asked bool) string {
	switch ran := strings.HasPrefix(text, "Output from command"); {
	case asked:
		return asks
	case ran && strings.Contains(text, headerStart):
		return folds
	case ran:
		return runs
	case strings.Contains(text, "denied") || strings.Contains(text, "rejected") || strings.Contains(text, "not available"):
		return denied
	}
	return ""
}
