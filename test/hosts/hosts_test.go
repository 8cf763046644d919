package hosts_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/host/hosttest"
)

const (
	pipeline = "cd . && ./go test -v short.log 2>&1 | tee /dev/null"
	failing  = "./go test -v failing.log"
	failure  = "cart_test.go:88: got 41, want 42"
)

func TestResultsAreFoldedOnceAndRecovered(t *testing.T) {
	on(t, func(t *testing.T, a agent) {
		got := a.play(a.allowAll, a.Shell(pipeline), a.recoverLast(""), a.Shell("cat short.log"), a.Shell(failing), a.addMCP(),
			a.after(`"$BIN" install --fold-failures`, a.Shell(failing+" again")))
		wantFolded(t, got[0], 500, "shop/cart")
		a.wantRaw(got[1], "short.log")
		a.wantRaw(got[2], "short.log")
		a.wantRaw(got[3], "failing.log")
		// Copilot CLI strips the padding itself, and respells some values.
		if strings.Contains(got[4], "   ") || a.name != copilot && gjson.Get(got[4], "@ugly").Raw != stock {
			t.Errorf("the MCP result is not the same JSON without its padding:\n%.600s", got[4])
		}
		wantFolded(t, strings.TrimPrefix(got[5], "Exit code 1\n"), 700, failure)
		if a.name != openCode { // which never tells its model the status
			wantIn(t, strings.ToLower(got[3]), "exit code 1")
			wantIn(t, strings.ToLower(got[5]), "exit code 1")
		}

		ledger := a.sh("cat ~/.local/state/token-optimizer/ledger/*")
		folded := map[string]int{claude: 3, copilot: 2, openCode: 3}[a.name]
		if strings.Count(ledger, "after:"+a.name) != folded+2 || strings.Count(ledger, " folded ") != folded {
			t.Errorf("want one row for each result but the recovered one, and %d of them folded:\n%s", folded, ledger)
		}
		if summary := a.sh(`"$BIN" devin-summary --json`); gjson.Get(summary, "engines.0.host").Str != a.name {
			t.Errorf("the summary does not name the host: %s", summary)
		}
		wantIn(t, a.sh(`"$BIN" doctor --probe`), "the hook last fired", "came back exactly")
	}, claude, copilot, openCode)
}

func TestASubagentGetsAViewOfItsOwn(t *testing.T) {
	on(t, func(t *testing.T, a agent) {
		model := hosttest.NewModel(t, a.Shell(pipeline), a.delegate("Help with the cart."))
		model.Branch("Help with the cart.", a.Shell(pipeline))
		a.Run(model, "Check the cart.", a.allowAll...)
		views := slices.DeleteFunc(model.Results(), func(r hosttest.Result) bool { return !strings.Contains(r.Text, "shop/cart") })
		if len(views) != 2 {
			t.Fatalf("the models got %+v", model.Results())
		}
		wantFolded(t, views[1].Text, len(views[0].Text))
	}, copilot) // the others are tested with their repeats
}

func TestAMissingSlowOrCrashingBinaryChangesNothing(t *testing.T) {
	on(t, func(t *testing.T, a agent) {
		spoil := func(script string) string { return `printf '#!/bin/sh\n` + script + `\n' >"$BIN" && chmod +x "$BIN"` }
		a.sh(`"$BIN" install --fold-failures`)
		var turns []hosttest.Turn
		for _, line := range []string{`rm "$BIN"`, spoil(`echo "panic: boom" >&2; exit 2`), spoil(`printf {\\\\"hook; kill -KILL $$`), spoil("echo boom")} {
			turns = append(turns, a.after(line, a.Shell(pipeline)), a.Shell(failing))
		}
		slow := a.read("cart.py")
		if a.name == copilot {
			slow = a.Shell("nl -w1 cart.py")
		}
		turns = append(turns, a.after(spoil("exec sleep 30"), slow))
		model := hosttest.NewModel(t, turns...)
		a.Run(model, "Check the cart.", a.allowAll...)
		last := model.Requests()[len(model.Requests())-1]
		if len(last.Results) != len(turns) || strings.Contains(last.Body, "boom") {
			t.Fatalf("%d results for %d calls, or the model was told of a crash", len(last.Results), len(turns))
		}
		for i, result := range last.Results[:8] {
			a.wantRaw(result.Text, []string{"short.log", "failing.log"}[i%2])
		}
		if numberedLines(last.Last()) < 120 {
			t.Errorf("a slow binary changed the read:\n%.600s", last.Last())
		}
	}, claude, copilot, openCode)
}

func TestALongOutputNeverCostsMoreThanTheHostsOwnCut(t *testing.T) {
	on(t, func(t *testing.T, a agent) {
		turns := []hosttest.Turn{a.Shell("./go test -v long.log"), a.Shell("seq 1 7 90000 | sed 's/^/order /' | rev"), a.Shell("cat long.log")}
		// With the record gone, the hook answers nothing.
		const record = "~/.config/token-optimizer/install.json"
		got := a.play(a.allowAll, slices.Concat(turns, []hosttest.Turn{a.after("rm "+record, turns[0])}, turns[1:])...)
		hooked, native := got[:3], got[3:]
		for i := range hooked {
			const nameLengths = 10 // of the saved file, which differ between calls
			if len(hooked[i]) > len(native[i])+nameLengths {
				t.Errorf("call %d: %d bytes with the hook, %d without", i+1, len(hooked[i]), len(native[i]))
			}
		}
		switch a.name {
		case claude:
			wantFolded(t, hooked[0], 800, "9.871s", "/tool-results/")          // the preview lacks that last line
			wantIn(t, hooked[2], "Output too large", "--- PASS: TestTotal30 ") // a file keeps its first lines
			a.sh(`"$BIN" ` + regexp.MustCompile(`recover \d+`).FindString(hooked[0]) + ` | cmp - long.log`)
		case copilot:
			wantIn(t, hooked[0], "Output too large", "exit code 0")
		case openCode:
			notice, view, _ := strings.Cut(hooked[0], headerStart)
			wantIn(t, notice, "output truncated", "/tool-output/")
			wantFolded(t, headerStart+view, 800, "9.871s")
		}
	}, claude, copilot, openCode)
}

func TestCopilotFoldsAPollAndKeepsItsStatus(t *testing.T) {
	on(t, func(t *testing.T, a agent) {
		got := a.play(a.allowAll,
			use("bash", `{"command":"until [ -e ready ]; do sleep 0.1; done; ./go test -v short.log","description":"Test","mode":"async","shellId":"later"}`),
			a.after("touch ready", use("read_bash", `{"shellId":"later","delay":60}`)))
		wantFolded(t, got[1], 500, "\n<shellId: later completed with exit code 0>")
	}, copilot)
}

func TestClaudeRegroupsSearchesAndListingsAndKeepsItsNotes(t *testing.T) {
	on(t, func(t *testing.T, a agent) {
		const folder = "services/warehouse/inventory/"
		for i := range 30 {
			needles := fmt.Sprintf("a needle %d\na needle bent %[1]d\na needle lost %[1]d\na needle found %[1]d\n", i)
			a.Write(fmt.Sprintf("%sshelf%d.txt", folder, i), needles+strings.Repeat("some hay\n", 16))
		}
		got := a.play(a.allowAll,
			use("Grep", `{"pattern":"needle","output_mode":"content","head_limit":100}`),
			use("Grep", `{"pattern":"needle"}`),
			use("Glob", `{"pattern":"**/*.txt"}`),
			use("Grep", `{"pattern":"hay","output_mode":"content","head_limit":0}`),
			a.Shell("./go test -v short.log; cd /usr"))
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
	}, claude)
}

func TestWithTheModOffTheSettingsHookStillServes(t *testing.T) {
	on(t, func(t *testing.T, a agent) {
		a.sh(`"$BIN" install --fold-all && sed -i '1s/{/{"enabledPlugins": {"token-optimizer@skills-dir": false},/' ~/.claude/settings.json`)
		got := a.play(a.allowAll, a.Shell(pipeline), a.Shell(failing), a.read("cart.py"), a.Shell("cat cart.py"), a.Shell("cat cart.py"))
		wantFolded(t, got[0], 500, "shop/cart")
		a.wantRaw(got[1], "failing.log")
		if numberedLines(got[2]) < 120 {
			t.Errorf("the read was changed:\n%.600s", got[2])
		}
		a.wantRaw(got[4], "cart.py")
		wantIn(t, a.sh(`"$BIN" doctor`), "turns our mod off")
	}, claude)
}
