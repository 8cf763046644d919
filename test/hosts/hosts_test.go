package hosts_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/host/hosttest"
)

const pipeline = "cd . && ./go test -v short.log 2>&1 | tee /dev/null"

func TestAPipelineIsFoldedAndRecovered(t *testing.T) {
	eachHost(t, func(t *testing.T, a agent) {
		got := a.play([]string{a.allowAll},
			a.Shell(pipeline), a.recoverLast(""), a.Shell("cat short.log"), a.Shell("./go test -v failing.log"))
		wantFolded(t, got[0], 500, "shop/cart")
		a.wantRaw(got[1], "short.log")
		a.wantRaw(got[2], "short.log")
		a.wantRaw(got[3], "failing.log")
		wantIn(t, strings.ToLower(got[3]), "exit code 1")

		summary := gjson.Parse(a.sh(`"$BIN" devin-summary --json`))
		if host := summary.Get("engines.0.host").Str; !strings.HasSuffix(t.Name(), "/"+host) {
			t.Errorf("the summary does not name the host: %s", summary.Raw)
		}
		wantIn(t, a.sh(`"$BIN" doctor --probe`), "the hook last fired", "came back exactly")
	})
}

func TestASubagentGetsAViewOfItsOwn(t *testing.T) {
	eachHost(t, func(t *testing.T, a agent) {
		a.sh(`"$BIN" install --fold-all`)
		const task = `{"name":"helper","description":"Test","prompt":"Help with the cart.","mode":"sync",
			"agent_type":"general-purpose"}`
		start := hosttest.Use("task", json.RawMessage(task))
		if strings.HasSuffix(t.Name(), "claude") {
			start = hosttest.Use("Agent", json.RawMessage(`{"description":"Test","prompt":"Help with the cart."}`))
		}
		model := hosttest.NewModel(t, a.Shell(pipeline), start)
		model.Branch("Help with the cart.", a.Shell(pipeline))
		a.Run(model, "Check the cart.", a.allowAll)
		views := slices.DeleteFunc(model.Results(), func(r hosttest.Result) bool { return !strings.Contains(r.Text, "shop/cart") })
		if len(views) != 2 {
			t.Fatalf("the models got %+v", model.Results())
		}
		wantFolded(t, views[1].Text, len(views[0].Text))
	})
}

func TestAMissingOrCrashingBinaryChangesNothing(t *testing.T) {
	eachHost(t, func(t *testing.T, a agent) {
		const binary = "~/.local/bin/token-optimizer"
		for _, spoil := range []string{
			"rm " + binary,
			`printf '#!/bin/sh\necho "panic: boom" >&2\nexit 2\n' >` + binary + " && chmod +x " + binary,
			`printf '#!/bin/sh\nprintf {\\\\"hook\nkill -KILL $$\n' >` + binary,
		} {
			a.sh(spoil)
			model := hosttest.NewModel(t, a.Shell(pipeline))
			a.Run(model, "Check the cart.", a.allowAll)
			last := model.Requests()[len(model.Requests())-1]
			a.wantRaw(last.Last(), "short.log")
			if strings.Contains(last.Body, "boom") {
				t.Errorf("%s: the model was told of the crash", spoil)
			}
		}
	})
}

func TestALongOutputNeverCostsMoreThanTheHostsOwnCut(t *testing.T) {
	eachHost(t, func(t *testing.T, a agent) {
		commands := []string{"./go test -v long.log", "seq 1 7 90000 | sed 's/^/order /' | rev", "cat long.log"}
		hooked := a.run(commands...)
		a.sh(`"$BIN" install --manual`)
		for i, native := range a.run(commands...) {
			const nameLengths = 10 // of the saved file, which differ between runs
			if len(hooked[i]) > len(native)+nameLengths {
				t.Errorf("%s: %d bytes with the hook, %d without", commands[i], len(hooked[i]), len(native))
			}
		}
		if strings.HasSuffix(t.Name(), "claude") {
			wantFolded(t, hooked[0], 800, "9.871s", "/tool-results/") // the preview lacks that last line
			id := regexp.MustCompile(`recover \d+`).FindString(hooked[0])
			a.sh(`"$BIN" ` + id + ` | cmp - long.log`)
		} else {
			wantIn(t, hooked[0], "Output too large", "exit code 0")
		}
	})
}

func TestCopilotFoldsAFailureAndAPollAndKeepsTheirStatus(t *testing.T) {
	hosttest.Isolated(t, func(t *testing.T) {
		a := newCopilot(t, build(t))
		a.sh(`"$BIN" install --fold-all`)
		start := `{"command":"sleep 1; ./go test -v short.log","description":"Test","mode":"async","shellId":"later"}`
		got := a.play([]string{a.allowAll}, a.Shell("./go test -v failing.log"),
			hosttest.Use("bash", json.RawMessage(start)),
			hosttest.Use("read_bash", json.RawMessage(`{"shellId":"later","delay":60}`)))
		wantFolded(t, got[0], 600, "cart_test.go:88: got 41, want 42", "FAIL\n<shellId: 0 completed with exit code 1>")
		wantFolded(t, got[2], 500, "\n<shellId: later completed with exit code 0>")
	})
}

func TestClaudeRegroupsSearchesAndListingsAndKeepsItsNotes(t *testing.T) {
	hosttest.Isolated(t, func(t *testing.T) {
		a := newClaude(t, build(t))
		a.sh(`"$BIN" install --fold-all`)
		const folder = "services/warehouse/inventory/"
		for i := range 30 {
			needles := fmt.Sprintf("a needle %d\na needle bent %[1]d\na needle lost %[1]d\na needle found %[1]d\n", i)
			a.Write(fmt.Sprintf("%sshelf%d.txt", folder, i), needles+strings.Repeat("some hay\n", 16))
		}
		use := func(tool, input string) hosttest.Turn { return hosttest.Use(tool, json.RawMessage(input)) }
		got := a.play([]string{a.allowAll},
			use("Grep", `{"pattern":"needle","output_mode":"content","head_limit":100}`),
			use("Grep", `{"pattern":"needle"}`),
			use("Glob", `{"pattern":"**/*.txt"}`),
			use("Grep", `{"pattern":"hay","output_mode":"content","head_limit":0}`),
			a.Shell("./go test -v short.log; cd /usr"),
			a.Shell("./go test -v failing.log"),
			a.Shell("cat short.log"), a.Shell("true"), a.Shell("cat short.log"))
		if strings.Count(got[0], "a needle") != 100 || strings.Count(got[0], folder) > 25 {
			t.Errorf("the matches are not regrouped whole:\n%s", got[0])
		}
		wantIn(t, got[0], "limit: 100")
		wantIn(t, got[1], "Found 30 files")
		for _, listing := range got[1:3] {
			if strings.Count(listing, "shelf") != 30 || strings.Count(listing, folder) != 1 {
				t.Errorf("the paths are not regrouped whole:\n%s", listing)
			}
		}
		wantIn(t, got[3], "Output too large")
		wantFolded(t, got[4], 600, "Shell cwd was reset")
		a.wantRaw(got[5], "failing.log")
		a.wantRaw(got[8], "short.log")
	})
}

func TestThePrintedRuleLetsClaudeRecoverAndNothingElse(t *testing.T) {
	hosttest.Isolated(t, func(t *testing.T) {
		a := newClaude(t, build(t))
		flags := []string{"--permission-mode=default", "--allowedTools=Bash(./go *)"}
		turns := []hosttest.Turn{
			a.Shell("./go test -v short.log"), a.recoverLast(" --grep Total77"),
			a.Shell("~/.local/bin/token-optimizer run -- ./go test -v short.log"),
		}
		wantIn(t, a.play(flags, turns...)[1], "requires approval")

		rule := regexp.MustCompile(`"permissions": .*`).FindString(a.sh(`"$BIN" install`))
		config := a.sh("cat ~/.claude/settings.json")
		a.Write(a.Home+"/.claude/settings.json", strings.Replace(config, "{", "{"+rule, 1))
		got := a.play(flags, turns...)
		wantIn(t, got[1], "--- PASS: TestTotal77")
		wantIn(t, got[2], "requires approval")
	})
}
