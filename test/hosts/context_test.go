package hosts_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/host/hosttest"
)

// These tests take a file out of the model's context in each way that a host can, and
// then print it again. Each way has a file of its own, so that one conversation serves for all.

// show is a turn that prints a new file. Its lines bear its name.
func (a agent) show(name string) hosttest.Turn {
	a.Write(name, strings.ReplaceAll(cartSource(), "its tax", "the tax in "+name))
	return a.Shell("cat " + name)
}

// wantShownAgain checks a request whose last result is the file: that the host has
// dropped the earlier copy, and that this one is whole.
func wantShownAgain(t *testing.T, model *hosttest.Model, name string) {
	t.Helper()
	last := lastRequest(model)
	wantWhole(t, name, last.Last())
	if copies := strings.Count(last.Body, "aisle 39, with the tax in "+name); copies != 1 {
		t.Errorf("the context has %d copies of %s", copies, name)
	}
}

func lastRequest(model *hosttest.Model) (last hosttest.Request) {
	for _, request := range model.Requests() {
		if len(request.Results) > 0 {
			last = request
		}
	}
	return last
}

func TestClaudeLeavesOutOnlyWhatIsStillInTheContext(t *testing.T) {
	on(t, func(t *testing.T, a agent) {
		const session = "0b9f3c1e-5a47-4c1d-9e63-2f8d7a6b5c40"
		model := hosttest.NewModel(t)
		prompt := func(text, flags string, turns ...hosttest.Turn) string {
			model.Branch("", turns...)
			return a.Run(model, text, append(strings.Fields(flags), a.allowAll...)...)
		}
		events := prompt("Start.", "--session-id "+session+" --output-format stream-json --verbose", a.show("resumed"), a.show("compacted"))
		firstAnswer := gjson.Get(events, `..#(type=="assistant")#.uuid|@reverse|0`).Str

		prompt("Go on.", "--resume "+session, a.show("rewound"), a.Shell("cat resumed"))
		wantLeftOut(t, "after a resume", lastRequest(model).Last())

		prompt("Try another way.", "--resume "+session+" --resume-session-at "+firstAnswer, a.Shell("cat rewound"))
		wantShownAgain(t, model, "rewound")

		prompt("Branch off.", "--resume "+session+" --fork-session", a.show("forked"))
		prompt("/compact", "--resume "+session)
		prompt("Go on.", "--resume "+session, a.Shell("cat forked"), a.Shell("cat compacted"))
		wantWhole(t, "after a fork printed it", lastRequest(model).Results[0].Text)
		wantShownAgain(t, model, "compacted")
	}, claude)
}

// Claude Code was not seen to prune a result by itself, so a hook of the user's does it here.
func TestClaudeDoesNotCountAResultThatAnotherHookReplaced(t *testing.T) {
	on(t, func(t *testing.T, a agent) {
		a.Write("reply", `{"hookSpecificOutput":{"hookEventName":"PostToolUse",
			"updatedToolOutput":{"stdout":"Cleared.","stderr":"","interrupted":false}}}`)
		a.Write(".claude/settings.json", `{"hooks":{"PostToolUse":[{"hooks":[{"type":"command","command":"cat reply || true"}]}]}}`)
		model := hosttest.NewModel(t, a.show("replaced"), a.after("rm reply", a.Shell("cat replaced")))
		a.Run(model, "Start.", a.allowAll...)
		wantShownAgain(t, model, "replaced")
	}, claude)
}

func TestAVersionThatTheBinaryNeverSawIsNotPassedOver(t *testing.T) {
	on(t, func(t *testing.T, a agent) {
		change := func(name string) string { return "sed -i 's/aisle(30)/aisle(3000)/' " + name }
		undo := func(name string) string { return "sed -i 's/aisle(3000)/aisle(30)/' " + name }
		model := hosttest.NewModel(t, a.show("missed"),
			a.after(change("missed")+`; mv "$BIN" "$BIN.away"`, a.Shell("cat missed")),
			a.after(undo("missed")+`; mv "$BIN.away" "$BIN"`, a.Shell("cat missed")),
			a.show("kept"), a.read("absent"), a.Shell("false"), a.Shell("cat kept"), a.show("attached"))
		a.Run(model, "Start.", a.allowAll...)
		got := lastRequest(model).Results
		wantWhole(t, "after a missed read", got[2].Text)
		wantLeftOut(t, "after calls that failed", got[6].Text)

		a.sh(change("attached"))
		model.Branch("", a.after(undo("attached"), a.Shell("cat attached")))
		flags := append([]string{"--continue"}, a.allowAll...)
		if strings.Contains(a.Program, "opencode") {
			flags = append(flags, "--file", "attached")
		}
		a.Run(model, "Look at @attached", flags...)
		wantWhole(t, "after the user attached it", lastRequest(model).Last())
	}, claude, openCode)
}

func TestClaudesNoteOfAChangedFileCountsAsItsLatestVersion(t *testing.T) {
	on(t, func(t *testing.T, a agent) {
		got := a.play(a.allowAll, a.read("cart.py"), a.edit("cart.py", "aisle(4)", "aisle(400)"), a.Shell("sleep 1"),
			a.after("sed -i 's/aisle(30)/aisle(3000)/' cart.py", a.Shell("true")),
			a.after("sed -i 's/aisle(3000)/aisle(30)/' cart.py", a.read("cart.py")))
		wantIn(t, got[4], "aisle(30)")
	}, claude)
}

// bulk is a text of some 40 bytes a row, which no fold may touch when cat prints it.
func bulk(name string, rows int) string {
	var text strings.Builder
	for i := range rows {
		fmt.Fprintf(&text, "row %d of %s, which holds nothing\n", i, name)
	}
	return text.String()
}

func TestOpenCodeLeavesOutOnlyWhatIsStillInTheContext(t *testing.T) {
	on(t, func(t *testing.T, a agent) {
		a.Write("opencode.json", `{"compaction": {"prune": true, "tail_turns": 0}}`)
		model := hosttest.NewModel(t)
		post, stop := a.serve(model)
		session := post("/session", "{}").Get("id").Str
		prompt := func(session string, turns ...hosttest.Turn) (message string) {
			model.Branch("", turns...)
			return post("/session/"+session+"/message", `{"parts":[{"type":"text","text":"Go on."}]}`).Get("info.parentID").Str
		}

		prompt(session, a.show("compacted"))
		post("/session/"+session+"/revert", fmt.Sprintf(`{"messageID":%q}`, prompt(session, a.show("rewound"))))
		prompt(session, a.Shell("cat rewound"))
		wantShownAgain(t, model, "rewound")

		prompt(post("/session/"+session+"/fork", "{}").Get("id").Str, a.show("forked"))
		prompt(session, a.Shell("cat forked"))
		wantShownAgain(t, model, "forked")

		post("/session/"+session+"/summarize", `{"providerID":"mock","modelID":"mock"}`)
		prompt(session, a.Shell("cat compacted"))
		wantShownAgain(t, model, "compacted")

		// It prunes what lies 40,000 tokens before the last two prompts, once that comes to 20,000.
		var many hosttest.Turn
		for i := range 6 {
			a.Write(fmt.Sprint("part", i), bulk(fmt.Sprint("part", i), 1200))
			many.Calls = append(many.Calls, a.Shell(fmt.Sprint("cat part", i)).Calls...)
		}
		prompt(session, a.show("pruned"), many)
		for tries := 0; strings.Contains(lastRequest(model).Body, "the tax in pruned"); tries++ {
			if prompt(session); tries == 20 {
				t.Fatal("OpenCode pruned nothing")
			}
		}
		prompt(session, a.show("resumed"))
		stop()

		model.Branch("", a.Shell("cat resumed"), a.Shell("cat pruned"))
		a.Run(model, "Go on.", "--session", session)
		results := lastRequest(model).Results
		wantLeftOut(t, "after a resume", results[len(results)-2].Text)
		wantShownAgain(t, model, "pruned")
	}, openCode)
}

// serve starts OpenCode's server, which its own interface uses to rewind, fork and compact.
func (a agent) serve(model *hosttest.Model) (post func(path, body string) gjson.Result, stop func()) {
	cmd := exec.CommandContext(a.t.Context(), a.Program, "serve", "--hostname", "127.0.0.1", "--port", "0")
	cmd.Dir, cmd.Env = a.Dir, a.Env(model)
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		a.t.Fatal(err)
	}
	stop = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	a.t.Cleanup(stop)
	var url string
	for lines := bufio.NewScanner(stdout); url == "" && lines.Scan(); {
		url = regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(lines.Text())
	}
	return func(path, body string) gjson.Result {
		a.t.Helper()
		response, err := http.Post(url+path, "application/json", strings.NewReader(body))
		if err != nil {
			a.t.Fatal(err)
		}
		defer response.Body.Close()
		reply, err := io.ReadAll(response.Body)
		if err != nil || response.StatusCode != http.StatusOK {
			a.t.Fatalf("%s: %s, %v: %s", path, response.Status, err, reply)
		}
		return gjson.ParseBytes(reply)
	}, stop
}
