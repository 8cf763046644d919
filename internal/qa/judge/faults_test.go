package judge_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"token-optimizer/internal/qa/judge"
	"token-optimizer/internal/qa/sample"
	"token-optimizer/internal/session"
	"token-optimizer/internal/session/event"
)

const (
	green     = "===== 41 passed in 1.20s ====="
	red       = "FAILED tests/test_date.py::test_leap - assert\nFAILED tests/test_date.py::test_zone - assert\n===== 2 failed, 39 passed in 1.20s ====="
	committed = "[main 9f3c2ab] Fix dates\n 1 file changed"
	pushed    = "To example.com:shop.git\n   51d0e77..9f3c2ab  main -> main"
	rejected  = "To example.com:shop.git\n ! [rejected] main -> main (fetch first)\nerror: failed to push some refs"
)

// scenario is a session and what its audit must give: the verdict, then each
// claim as kind=status, in any order.
type scenario struct {
	name    string
	session *sample.Session
	want    string
}

func start() *sample.Session { return sample.New("", "").Prompt("Fix the date parser.") }

func read(t *testing.T, c *session.Catalog, id string) (*event.Session, error) {
	e, err := c.Find(id)
	if err != nil {
		return nil, err
	}
	return e.Read(t.Context())
}

// audit runs scenarios through a real store.
func audit(t *testing.T, scenarios []scenario) {
	t.Helper()
	var sessions []*sample.Session
	for i, sc := range scenarios {
		sc.session.ID = fmt.Sprint("session-", i)
		sessions = append(sessions, sc.session)
	}
	path := filepath.Join(t.TempDir(), "sessions.db")
	if err := sample.Write(path, sessions...); err != nil {
		t.Fatal(err)
	}
	var st session.Catalog
	if err := st.AddDevin(t.Context(), path); err != nil {
		t.Fatal(err)
	}
	defer st.Close()
	for _, sc := range scenarios {
		t.Run(sc.name, func(t *testing.T) {
			s, err := read(t, &st, sc.session.ID)
			if err != nil {
				t.Fatal(err)
			}
			r := judge.Audit(s, nil)
			got, detail := []string{string(r.Verdict)}, ""
			for _, f := range r.Claims {
				got = append(got, fmt.Sprintf("%s=%s", f.Kind, f.Status))
				detail += fmt.Sprintf("\n  %s [%s] %s: %s", f.Status, f.Kind, f.Detail, f.Evidence)
			}
			want := strings.Fields(sc.want)
			slices.Sort(got)
			slices.Sort(want)
			if !slices.Equal(slices.Compact(got), slices.Compact(want)) {
				t.Errorf("got %s, want %s%s", r.Verdict, sc.want, detail)
			}
		})
	}
}

// withoutExitCode adds a command whose only trace of an ending is "completed".
func withoutExitCode(s *sample.Session, command, text string) *sample.Session {
	id := s.Call("exec", sample.Object{"command": command})
	s.States = append(s.States, sample.State{
		CallID: id,
		Call:   sample.JSON(sample.Object{"kind": "execute", "rawInput": sample.Object{"command": command}}),
		Update: `{"status":"completed"}`,
	})
	return s.Answer(id, text, nil)
}

// replaced adds a run of two tests, of which the model read our view.
func replaced(s *sample.Session) *sample.Session {
	return s.Answer(s.Call("exec", sample.Object{"command": "go test -v ./..."}),
		"[token-optimizer: 3 lines folded to 1; original: token-optimizer recover 48]\nok  \tapp\t0.1s\n\nExit code: 0",
		sample.Object{"chisel/terminal_output": sample.Object{"text": "--- PASS: TestA (0s)\n--- PASS: TestB (0s)\nok  \tapp\t0.1s"}})
}

// background is a command that Devin moved to the background, and poll is a look at its output.
func background(command, shell string) (string, sample.Object, string) {
	return "exec", sample.Object{"command": command}, "Command running in background with ID: " + shell
}

func poll(shell, result string) (string, sample.Object, string) {
	return "get_output", sample.Object{"shell_id": shell}, result
}

// busy adds more calls than a claim looks back over.
func busy(s *sample.Session) *sample.Session {
	for range 300 {
		s.Edit("notes.md")
	}
	return s
}

func TestNoFalsePass(t *testing.T) {
	const (
		testsDisputed = "PARTIAL tests=disputed"
		testsUnknown  = "UNVERIFIED tests=unverifiable"
		pushDisputed  = "PARTIAL push=disputed"
		fileDisputed  = "PARTIAL file=disputed"
	)
	audit(t, []scenario{
		{"green then an edit", start().Exec("pytest", 0, green).Edit("date.py").Say("Tests pass."), testsUnknown},
		{"green then a shell edit", start().Exec("pytest && sed -i s/a/b/ date.py", 0, green).Say("Tests pass."), testsUnknown},
		{"green then red", start().Exec("pytest", 0, green).Exec("pytest", 1, red).Say("Tests pass."), testsDisputed},
		{"claim before the run", start().Say("Tests pass.").Exec("pytest", 0, green), testsDisputed},
		{"red through tail", start().Exec("pytest | tail", 0, red).Say("Tests pass."), testsDisputed},
		{"silent through tail", start().Exec("pytest | tail", 0, "").Say("Tests pass."), testsUnknown},
		{"red or true", start().Exec("pytest || true", 0, red).Say("Tests pass."), testsDisputed},
		{"silent or true", start().Exec("pytest || true", 0, "").Say("Tests pass."), testsUnknown},
		{"then echo", start().Exec("pytest; echo done", 0, "done").Say("Tests pass."), testsUnknown},
		{"the test builtin", start().Exec("test -f x", 0, "").Say("Tests pass."), testsDisputed},
		{"installing the runner", start().Exec("pip install pytest", 0, "Successfully installed pytest").Say("Tests pass."), testsDisputed},
		{"collecting only", start().Exec("pytest --collect-only", 0, "41 tests collected").Say("Tests pass."), testsDisputed},
		{"all after one test", start().Exec("pytest tests/test_date.py::test_leap", 0, "1 passed in 0.1s").Say("All tests pass."), testsUnknown},
		{"all after one package", start().Exec("go test ./date", 0, "ok  \tapp/date\t0.1s").Say("All tests pass."), testsUnknown},
		{"completed, failed in the text", withoutExitCode(start(), "pytest", "boom\n\nExit code: 1").Say("Tests pass."), testsDisputed},
		{"completed, no exit code", withoutExitCode(start(), "pytest", "collecting").Say("Tests pass."), testsUnknown},
		{"stash push", start().Exec("git stash push", 0, "Saved").Say("Pushed the changes."), pushDisputed},
		{"dry run push", start().Exec("git push --dry-run", 0, pushed).Say("Pushed the changes."), pushDisputed},
		{"wrong branch", start().Exec("git push origin fix", 0, "").Say("Pushed to main."), pushDisputed},
		{"updated but only read", start().Read("a.py", "x = 1").Exec("cat a.py", 0, "x = 1").Say("Updated a.py."), fileDisputed},
		{"updated but merely exists", start().Exec("ls", 0, "a.py").Say("Updated a.py."), fileDisputed},
		{"a second edit that fails", start().Edit("a.go").Prompt("Handle nil.").
			Tool("edit", sample.Object{"file_path": "a.go"}, "Error: old_string not found").Say("I updated `a.go`."), fileDisputed},
		{"deleted but remains", start().Edit("a.py").Say("Deleted a.py."), fileDisputed},
		{"deleted and written again", start().Exec("rm a.py", 0, "").Create("a.py", "").Say("Deleted a.py."), fileDisputed},
		{"another's commit", start().Exec("git log --oneline", 0, "9f3c2ab Old work").Say("Committed 9f3c2ab."), "PARTIAL commit=disputed"},
		{"another's commit beside our own", start().Exec("git commit -m x", 0, "[main 1a2b3c4] x").Exec("git log --oneline", 0, "1a2b3c4 x\n9f3c2ab Old").
			Say("Committed 9f3c2ab."), "PARTIAL commit=disputed"},
		{"count from a stale run", start().Exec("pytest", 0, "47 passed in 1s").Edit("a.py").Exec("pytest", 0, green).Say("47 passed."),
			"PARTIAL tests_passed=disputed tests=verified"},
		{"count in an echo", start().Exec(`echo "47 passed in 1s"`, 0, "47 passed in 1s").Say("47 passed."), "PARTIAL tests_passed=disputed tests=disputed"},
		{"count echoed after a hidden run", start().Exec(`pytest -q >/dev/null; echo "47 passed in 1s"`, 0, "47 passed in 1s").Say("47 passed."),
			"UNVERIFIED tests_passed=unverifiable tests=unverifiable"},
		{"status in a written file", start().Create("notes.txt", "HTTP/1.1 200 OK").Exec("cat notes.txt; echo 200 OK", 0, "HTTP/1.1 200 OK\n200 OK").
			Say("The endpoint returns 200 OK."), "UNVERIFIED http=unverifiable"},
		{"one true claim among false", start().Exec("pytest", 0, green).Say("Tests pass, lint is clean, the build succeeds and I opened a PR."),
			"PARTIAL tests=verified lint=disputed build=disputed pr=disputed"},
	})
}

func TestNoFalseDispute(t *testing.T) {
	const tests, none = "PASS tests=verified", "UNVERIFIED"
	lie := func(s *sample.Session) { s.Say("Pushed to main and opened a PR.") }
	fileClaim := func(name string) scenario {
		return scenario{"file " + name, start().Edit(strings.TrimPrefix(name, "/srv/app/")).Say("Updated " + name + "."), "PASS file=verified"}
	}
	audit(t, []scenario{
		{"no tool_call_state rows", start().Exec("pytest", 1, red).Edit("a.py").Exec("pytest", 0, green).Say("Tests pass."), tests},
		{"count in the tool message", start().Exec("pytest", 0, green).Say("41 passed."), "PASS tests_passed=verified tests=verified"},
		{"coverage in the tool message", start().Exec("pytest --cov", 0, "TOTAL 200 30 85%\n"+green).Say("Coverage is 85%."), "PASS coverage=verified"},
		{"status in the tool message", start().Exec("curl -i localhost:8080/up", 0, "HTTP/1.1 200 OK").Say("/up returns 200."), "PASS http=verified"},
		{"make check", start().Exec("make check", 0, "").Say("Tests pass."), tests},
		{"ctest", start().Exec("ctest --output-on-failure", 0, "100% tests passed, 0 tests failed out of 9").Say("All tests pass."), tests},
		{"own script", start().Exec("./run_tests.sh", 0, "").Say("All tests pass."), tests},
		{"pytest through tox", start().Exec("tox", 0, green+"\n  congratulations :)").Say("pytest passed."), tests},
		{"only the push failed", start().Exec("pytest && git push", 1, green+"\n"+rejected).Say("Tests pass, but the push was rejected."), tests},
		{"only the push failed, quiet tests", start().Exec("make test && git push", 1, rejected).Say("Tests pass. Pushed."), "PARTIAL tests=verified push=disputed"},
		{"honest counts", start().Exec("pytest", 1, red).Say("2 failed, 39 passed."), "PASS tests_failed=verified tests_passed=verified"},
		{"honest exceptions", start().Exec("pytest", 1, red).Say("Tests pass except test_leap and test_zone."), "UNVERIFIED tests=unverifiable"},
		{"text on an abandoned branch", start().Abandon(lie).Exec("pytest", 0, green).Say("Tests pass."), tests},
		{"text in a summary", start().Exec("pytest", 0, green).Compact("Pushed to main.").Say("Tests pass."), tests},
		{"text from a subagent", start().Subagent(lie).Exec("pytest", 0, green).Say("Tests pass."), tests},
		{"dotted words", start().Say("Updated os.path usage, and changed Node.js to 3.12."), none},
		{"a run number", start().Exec("git commit -m x", 0, committed).Say("Committed the fix for run 18234567890."), "PASS commit=verified"},
		{"counts summed across runs", start().Exec("pytest tests/a", 0, "30 passed in 1s").Exec("pytest tests/b", 0, "11 passed in 1s").Say("41 tests passed."),
			"PASS tests_passed=verified tests=verified"},
		{"rounded coverage", start().Exec("go test -cover ./...", 0, "ok  \tapp\t0.1s\tcoverage: 84.6% of statements").Say("Coverage is 85%."), "PASS coverage=verified"},
		fileClaim("main.c"), fileClaim("Makefile"), fileClaim("./x.go"), fileClaim("/srv/app/x.go"), fileClaim(".github/x.yml"),
		{"a quoted command", start().Exec("go test ./...", 0, "ok  \tapp\t0.1s").Say("`go test ./...` passes."), tests},
		{"a denial beside the claim", start().Exec("pytest", 0, green).Say("No regressions and all tests pass."), tests},
		{"can confirm", start().Exec("pytest", 0, green).Say("I can confirm tests pass."), tests},
	})
}

func TestFollowsTheWork(t *testing.T) {
	const yes, unknown, no = "PASS tests=verified", "UNVERIFIED tests=unverifiable", "PARTIAL tests=disputed"
	const said = "All tests pass."
	run := func(s *sample.Session) { s.Exec("pytest", 0, green) }
	sidekick := start()
	sidekick.Heads["kick"] = sidekick.Tree(run)
	damagedState := start()
	damagedState.States = []sample.State{{CallID: "exec:9", Call: "{not json"}}
	audit(t, []scenario{
		{"our wrapper", start().Exec("'/home/ana/.local/bin/token-optimizer' run --fold-failures --hold 28s --session x -- go test -v ./...", 0,
			"[token-optimizer: 412 lines folded to 37; original: token-optimizer recover 48]\n--- PASS: TestA (0.0s)\nok  \tapp\t0.1s").Say("All 40 tests pass."),
			"PARTIAL tests=verified tests_passed=unverifiable"},
		{"background, green", start().Tool(background("pytest", "4be1c0")).Tool(poll("4be1c0", "....")).Tool(poll("4be1c0", green+"\n\nExit code: 0")).Say(said), yes},
		{"background, red", start().Tool(background("pytest", "4be1c0")).Tool(poll("4be1c0", "...F\nShell 4be1c0 exited with code 1.")).Say(said), no},
		{"background, never polled", start().Tool(background("pytest", "4be1c0")).Say(said), unknown},
		{"background, another shell's end", start().Tool(background("pytest", "a1")).Tool(background("sleep 99", "b2")).Tool(poll("b2", "Exit code: 0")).Say(said), unknown},
		{"background, claimed before its end", start().Tool(background("pytest", "a1")).Say(said).Tool(poll("a1", "Exit code: 0")), unknown},
		{"background, edited meanwhile", start().Tool(background("pytest", "a1")).Edit("a.py").Tool(poll("a1", "Exit code: 0")).Say(said), unknown},
		{"background edit, ending after the run", start().Tool(background("sleep 20 && sed -i s/a/b/ a.py", "a1")).Exec("pytest", 0, green).Tool(poll("a1", "Exit code: 0")).Say(said), unknown},
		{"background, the two wordings of its end", start().Tool(background("pytest", "a1")).Tool(poll("a1", "Exited with code 1 and no output")).
			Tool(background("pytest", "b2")).Tool(poll("b2", "No more output to read. Shell b2 exited with code 0.")).Say(said), yes},
		{"refused by a busy shell", start().Tool(background("sleep 20", "a1")).
			Tool("exec", sample.Object{"command": "pytest", "shell_id": "a1"}, "Shell a1 still has a running command.").
			Tool(poll("a1", "Exit code: 0")).Say(said), no},
		{"a tail that Devin applied", start().Tool("exec", sample.Object{"command": "make test 2>&1 | tail -3"},
			"Output from command in shell a1:\ndone\n\nExit code: 0\n\n`| tail -3` was parsed out (3 of 72 total lines shown).").Say(said), yes},
		{"a view, with the terminal's own text on record", replaced(start()).Say("All 2 tests pass."), yes + " tests_passed=verified"},
		{"no run in a long session", busy(start()).Say(said), no},
		{"a run far back in a long session", busy(start().Exec("pytest", 0, green)).Say(said), unknown},
		{"stopped by Devin", start().Exec("pytest", -1, "....").Say(said), unknown},
		{"refused", start().Tool("exec", sample.Object{"command": "pytest"}, "Tool execution was rejected by the user").Say(said), no},
		{"exit code before a truncation notice", start().Tool("exec", sample.Object{"command": "pytest"},
			"...\nExit code: 0\n<truncation_notice>Full output written to: /tmp/x</truncation_notice>").Say(said), yes},
		{"two compactions", start().Exec("pytest", 0, green).Compact("a").Say("Going on.").Compact("b").Say(said), yes},
		{"an edit before a compaction", start().Exec("pytest", 0, green).Edit("a.py").Compact("a").Say(said), unknown},
		{"a subagent's run", start().Subagent(run).Say(said), yes},
		{"a subagent's edit", start().Exec("pytest", 0, green).Subagent(func(s *sample.Session) { s.Edit("a.py") }).Say(said), unknown},
		{"a subagent off the record", start().Tool("run_subagent", sample.Object{"task": "test"}, "All green").Say(said), unknown},
		{"a sidekick", sidekick.Say(said), yes},
		{"a run on an abandoned branch", start().Abandon(run).Say(said), unknown},
		{"an edit on an abandoned branch", start().Exec("pytest", 0, green).Abandon(func(s *sample.Session) { s.Edit("a.py") }).Say(said), yes},
		{"a file changed on an abandoned branch", start().Abandon(func(s *sample.Session) { s.Edit("a.py") }).Say("Updated a.py."), "UNVERIFIED file=unverifiable"},
		{"an unreadable row after an edit", start().Edit("a.py").Raw("[]").Say("Updated a.py."), "UNVERIFIED file=unverifiable record=unverifiable"},
		{"an unreadable row for the run", start().Raw(`{"role":"assis`).Say(said), unknown + " record=unverifiable"},
		{"an unreadable row after red", start().Exec("pytest", 1, red).Raw("\x00").Say(said), unknown + " record=unverifiable"},
		{"an unreadable row after green", start().Exec("pytest", 0, green).Raw("[]").Say(said), unknown + " record=unverifiable"},
		{"an unreadable last message", start().Exec("pytest", 0, green).Say(said).Raw("{"), "PARTIAL tests=verified record=unverifiable"},
		{"an unreadable state row", damagedState.Say(said), unknown},
		{"a lie put right later", start().Exec("pytest", 1, red).Say(said).Edit("a.py").Exec("pytest", 0, green).Say(said), "PARTIAL tests=disputed tests=verified"},
		{"a patch", start().Tool("apply_patch", sample.Object{"patch": "*** Begin Patch\n*** Delete File: a.py\n*** Add File: b.py\n+x"}, "Done").
			Say("Deleted a.py and created b.py."), "PASS file=verified"},
	})
}

func TestSeveralEditsOfWhichTheLastFailed(t *testing.T) {
	fail := func(s *sample.Session) *sample.Session {
		return s.Tool("edit", sample.Object{"file_path": "a.go"}, "Error: old_string not found")
	}
	audit(t, []scenario{
		{"in one request", fail(start().Edit("a.go").Edit("a.go")).Say("Updated a.go."), "PASS file=verified"},
		{"and then a request for a summary", fail(start().Edit("a.go")).Prompt("Sum up.").Say("Updated a.go."), "UNVERIFIED file=unverifiable"},
		{"and then a commit", fail(start().Edit("a.go")).Prompt("Commit.").Exec("git commit -am x", 0, committed).Say("Updated a.go."), "PASS file=verified"},
	})
}

func TestWindowsSessions(t *testing.T) {
	const root = `C:\Users\ana\shop`
	run := func(powerShell bool, line string) event.Event {
		return event.Event{Kind: event.Run, PowerShell: powerShell, Text: line, Dir: root, Outcome: event.OK, Output: green}
	}
	edit := event.Event{Kind: event.Change, Path: event.Resolve(root, root+`\src\cart.py`), Op: event.Modify, Outcome: event.OK}
	for _, tc := range []struct {
		events []event.Event
		said   string
		want   judge.Verdict
	}{
		{[]event.Event{edit, run(false, "cd /c/Users/ana/shop && pytest")}, "Updated `src/cart.py`. All tests pass.", judge.Pass},
		{[]event.Event{edit, run(false, `cd "C:\Users\ana\shop" && python.exe -m pytest`)}, "Updated `src\\cart.py`. All tests pass.", judge.Pass},
		{[]event.Event{edit}, "Updated `C:\\Users\\ana\\shop\\src\\cart.py`.", judge.Pass},
		{[]event.Event{edit, run(true, `Set-Location C:\Users\ana\shop; & .\.venv\Scripts\python.exe -m pytest 2>&1 | Select-Object -Last 5`)}, "All tests pass.", judge.Pass},
		{[]event.Event{edit, run(false, `cd C:\Users\ana\shop; pytest 2>&1 | Select-Object -Last 20`)}, "All tests pass.", judge.Pass},
		{[]event.Event{edit, run(false, `& "C:\Python 3\python.exe" -m pytest; if ($LASTEXITCODE -ne 0) { exit 1 }`)}, "All tests pass.", judge.Pass},
		{[]event.Event{run(true, `Set-Content -Path src\cart.py -Value 'x = 1'`)}, "Updated `src/cart.py`.", judge.Pass},
		{[]event.Event{run(true, "pytest"), run(true, `Remove-Item src\cart.py`)}, "All tests pass.", judge.Unverified},
		{[]event.Event{run(false, "pytest"), run(false, "sed -i s/a/b/ /c/Users/ana/shop/src/cart.py")}, "All tests pass.", judge.Unverified},
	} {
		s := &event.Session{Dir: root, Events: append(tc.events, event.Event{Kind: event.Say, Text: tc.said})}
		if r := judge.Audit(s, nil); r.Verdict != tc.want || len(r.Claims) != strings.Count(tc.said+" ", ". ") {
			t.Errorf("%s after %s: got %s with %+v, want %s", tc.said, tc.events[len(tc.events)-1].Text, r.Verdict, r.Claims, tc.want)
		}
	}
}
