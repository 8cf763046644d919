package after

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/host"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/optimizer/repeats"
)

const (
	mark = "[… lines "
	shop = "/shop/a.go"
)

func (a *agent) write(path, content string) {
	a.call("write", fmt.Sprintf(`{"file_path":%q,"content":%s}`, path, quote(content)), "File created successfully at: "+path)
}

// edit returns what the model reads of an edit's result. snippet is the host's numbered lines, if any.
func (a *agent) edit(path, old, updated, snippet string) string {
	input := fmt.Sprintf(`{"file_path":%q,"old_string":%s,"new_string":%s}`, path, quote(old), quote(updated))
	return a.call("edit", input, "The file "+path+" has been updated.\n"+snippet)
}

// prose is 15 lines that no fold finds alike.
func prose(word string) string {
	var out strings.Builder
	for colour := range strings.FieldsSeq("amber beige coral denim ebony fawn gold hazel ivory jade khaki lilac mauve navy olive") {
		out.WriteString(colour + " " + word + " lies beside " + strings.ToUpper(colour) + " on the long shelf\n")
	}
	return out.String()
}

func TestAMarkerNamesTheFileAndItsOwnLineNumbers(t *testing.T) {
	a := withRepeats()
	a.run("cd /shop && cat a.go", source)
	lines := strings.SplitAfter(source, "\n")
	got := a.read(shop, 21, strings.Join(lines[20:], ""))
	foldtest.Holds(t, got, "[… lines 22-100 of a.go: unchanged since you last saw them; read again to get them]\n</file-view>")
	foldtest.Lacks(t, got, "recover")
}

func TestALineThatChangedBackIsShown(t *testing.T) {
	const old, updated = "\ttotal += weigh(pens[50])", "\ttotal += weigh(inks[50])"
	for name, change := range map[string]func(*agent){
		"an edit":        func(a *agent) { a.edit(shop, old, updated, "") },
		"part of a line": func(a *agent) { a.edit(shop, "pens[50]", "inks[50]", "") },
		"every place at once": func(a *agent) {
			a.call("edit", `{"file_path":"/shop/a.go","old_string":"pens[5","new_string":"inks[5","replace_all":true}`, "The file /shop/a.go has been updated.")
		},
		"a write":                      func(a *agent) { a.write(shop, strings.Replace(source, old, updated, 1)) },
		"a stream editor":              func(a *agent) { a.run("sed -i 's/pens.50/inks[50/' /shop/a.go", "") },
		"a stream editor on a pattern": func(a *agent) { a.run("sed -i 's/pens.50/inks[50/' /shop/*.go", "") },
		"a script in the command": func(a *agent) {
			a.run("cd /shop && node - <<'EOF'\nfs.writeFileSync('a.go', text)\nEOF", "")
		},
		"any script, if git undoes it": func(a *agent) { a.run("./rename pens inks; git checkout .", "") },
		"a patch": func(a *agent) {
			a.run("cd /shop && git apply <<'EOF'\n--- a/a.go\n+++ b/a.go\n@@ -51 +51 @@\n-"+old+"\n+"+updated+"\nEOF", "")
		},
		"a patch in Codex's form": func(a *agent) {
			a.run("apply_patch <<'EOF'\n*** Update File: /shop/a.go\n@@\n-"+old+"\n+"+updated+"\nEOF", "")
		},
		"a later version": func(a *agent) { a.read(shop, 1, strings.Replace(source, old, updated, 1)) },
	} {
		t.Run(name, func(t *testing.T) {
			a := withRepeats()
			a.read(shop, 1, source)
			change(a)
			a.run("./undo", "")
			foldtest.Holds(t, a.read(shop, 1, source), old)
		})
	}
}

// onDisk writes a.go in a new folder named shop, and returns its path.
func onDisk(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "shop", "a.go")
	if err := cmp.Or(os.Mkdir(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAnEditThroughALinkIsAnEditOfItsTarget(t *testing.T) {
	a, path := withRepeats(), onDisk(t, source)
	if err := os.Symlink(path, path+".link"); err != nil {
		t.Skip(err)
	}
	a.read(path, 1, source)
	a.edit(path+".link", "pens[50]", "inks[50]", "")
	foldtest.Holds(t, a.read(path, 1, source), mark, "pens[50]")
}

// Claude Code drops them, and names the folder that the command ended in.
func TestBlankLinesThatTheHostDroppedCountInAMarker(t *testing.T) {
	for _, line := range []string{"cat a.go", "cd shop && cat a.go", "tail -n +2 a.go"} {
		a, path := withRepeats(), onDisk(t, "\n \n"+source)
		call := host.Call{Session: "s", Dir: filepath.Dir(path), TracksContext: true}
		call.Result = host.Result{Tool: host.Shell, Input: line, Body: source, Exited: true, Stripped: true}
		a.Handle(call)
		foldtest.Holds(t, a.Handle(call).View, mark+"3-102 of a.go: unchanged since you last saw them;")
	}
}

func TestAnUndoKeepsWhatACommandPrinted(t *testing.T) {
	a := withRepeats()
	a.run("git show HEAD:report", source)
	a.run("git stash", "")
	foldtest.Holds(t, a.run("git show HEAD:report", source), mark)
}

func TestWhatTheAgentWroteCountsAsSeen(t *testing.T) {
	a := withRepeats()
	a.write(shop, source)
	foldtest.Holds(t, a.read(shop, 1, source), "[… lines 1-100 of a.go: unchanged since you wrote them;")
}

// The sentence, and the four lines on each side, are as Devin 3000.6.11 gives them.
func TestTheEchoOfAnEditOrAWriteIsARepeat(t *testing.T) {
	const updated = "The file /shop/a.go has been updated. Here's the result of running `cat -n` on a snippet of the edited file:\n"
	echo := func(first int, text string) string {
		rows := strings.Split(fileView(first, text), "\n")
		return updated + strings.Join(rows[1:len(rows)-1], "\n")
	}
	a, around := withRepeats(), "one\ntwo\nthree\nfour\n"
	got := a.call("edit", `{"file_path":"/shop/a.go","old_string":"pass\n","new_string":`+quote(prose("pen"))+`}`, echo(7, around+prose("pen")+around))
	foldtest.Holds(t, got, updated+"7|one\n", "amber pen", "[… lines 12-24 of a.go: as your edit wrote them;", "25|olive pen")
	got = a.call("write", `{"file_path":"/shop/a.go","content":`+quote(source)+`}`, echo(1, source))
	foldtest.Holds(t, got, updated+"[… lines 1-100 of a.go: unchanged since you wrote them;")
}

func TestAReplacedLineIsARepeatAgainOnceItIsSeenBack(t *testing.T) {
	a := withRepeats()
	a.edit(shop, "pens[50]", "inks[50]", "")
	a.read(shop, 1, source)
	foldtest.Holds(t, a.read(shop, 1, source), mark+"1-100")
}

func TestAReadAfterAMarkerIsWholeUnlessItLooksForAChange(t *testing.T) {
	changed := strings.Replace(source, "pens[50]", "inks[50]", 1)
	for _, c := range []struct {
		between, text string
		whole         bool
	}{{"", source, true}, {"", changed, true}, {"git status", source, true}, {"git merge topic", changed, false}} {
		a := withRepeats()
		a.read(shop, 1, source)
		if a.read(shop, 1, source); c.between != "" {
			a.run(c.between, "")
		}
		if got := a.read(shop, 1, c.text); strings.Contains(got, mark) == c.whole {
			t.Errorf("after %q: %q", c.between, got)
		}
	}
}

func TestASmallFileIsNoShortRange(t *testing.T) {
	for line, want := range map[string]bool{"sed -n 1,200p /shop/a.go": true, "sed -n 1,30p /shop/a.go": false} {
		a := withRepeats()
		a.write(shop, prose("pen"))
		if got := a.run(line, prose("pen")); strings.Contains(got, mark) != want {
			t.Errorf("%s: %q", line, got)
		}
	}
}

func TestAFirstReadAndAShortRangedOneAreWhole(t *testing.T) {
	a := withRepeats()
	a.read(shop, 1, source)
	foldtest.Lacks(t, a.read("/shop/b.go", 1, source), mark)
	foldtest.Lacks(t, a.read(shop, 11, strings.Join(strings.SplitAfter(source, "\n")[10:40], "")), mark)
}

func TestTheChangesOfADiffStay(t *testing.T) {
	changes := foldtest.Repeat(9, "-\ttotal += weigh(pens[%d])") + foldtest.Repeat(9, "+\ttotal += weigh(inks[%d])")
	diff := "diff --git a/a.go b/a.go\n@@ -1,49 +1,49 @@\n" + changes + foldtest.Repeat(40, " \ttotal += weigh(paper[%d])")
	a := withRepeats()
	a.run("git diff", diff)
	foldtest.Holds(t, a.run("git diff", diff), changes, mark)
}

func TestWhatMakesARepeatWholeAgain(t *testing.T) {
	for name, between := range map[string]func(*agent){
		"repeats off":         func(a *agent) { a.Settings.FoldRepeats = false },
		"a compaction":        func(a *agent) { a.Handle(host.Call{Event: host.ContextCleared, Session: "s"}) },
		"a change of session": func(a *agent) { a.session = "other" },
		"a session with no name": func(a *agent) {
			a.session = ""
			a.read(shop, 1, source)
		},
		"a session's start": func(a *agent) {
			call, _ := devin.Host{}.Read(gjson.Parse(`{"hook_event_name":"SessionStart","session_id":"s"}`))
			a.Handle(call)
		},
		"a skill, which may run as a subagent": func(a *agent) { a.call("skill", "{}", "") },
		"a sidekick":                           func(a *agent) { a.call("sidekick", "{}", "") },
		"a subagent, for good": func(a *agent) {
			a.call("run_subagent", "{}", "")
			a.Handle(host.Call{Event: host.ContextCleared, Session: "s"})
			a.read(shop, 1, source)
		},
		"a read that got a marker": func(a *agent) { a.read(shop, 1, source) },
		"the window":               func(a *agent) { a.run("cat long.txt", strings.Repeat("pen ", repeats.Window)) },
		"the window, though a marker stood for it since": func(a *agent) {
			a.run("cat one.txt", strings.Repeat("pen ", repeats.Window*2/3))
			a.read(shop, 1, source)
			a.edit(shop, "\ttotal += weigh(pens[1])\n", "\ttotal += weigh(pens[1])\n", "")
			a.run("cat two.txt", strings.Repeat("ink ", repeats.Window*2/3))
		},
	} {
		a := withRepeats()
		a.read(shop, 1, source)
		between(a)
		if got := a.read(shop, 1, source); strings.Contains(got, mark) {
			t.Errorf("after %s: %q", name, got)
		}
	}
}

func TestAHostThatMayForgetInSilenceGetsNoMarkers(t *testing.T) {
	a := withRepeats()
	for range 2 {
		result := host.Result{Tool: host.Shell, Input: "cat a.go", Body: source, Exited: true}
		foldtest.Lacks(t, a.Handle(host.Call{Session: "s", Result: result}).View, mark)
	}
}

func TestRepeatsAreOnWhereTheHostConfirmsTheEarlierText(t *testing.T) {
	whole := host.ContextEntry{ID: "first", Sum: host.Checksum(source)}
	for name, c := range map[string]struct {
		agent   string
		context []host.ContextEntry
		want    bool
	}{
		"still there":          {"", []host.ContextEntry{whole}, true},
		"after a missed call":  {"", []host.ContextEntry{{ID: "missed"}, whole}, true},
		"before a missed call": {"", []host.ContextEntry{whole, {ID: "missed"}}, false},
		"gone":                 {"", []host.ContextEntry{}, false},
		"cut short":            {"", []host.ContextEntry{{ID: "first", Sum: host.Checksum(source[:99])}}, false},
		"another agent's":      {"helper", []host.ContextEntry{whole}, false},
		"not confirmed":        {"", nil, false},
	} {
		a := newAgent()
		call := host.Call{Session: "s", ID: "first", TracksContext: true, Context: []host.ContextEntry{}}
		call.Result = host.Result{Tool: host.Shell, Input: "cat a.go", Body: source, Exited: true}
		a.Handle(call)
		call.ID, call.Agent, call.Context = "second", c.agent, c.context
		if got := a.Handle(call).View; strings.Contains(got, mark) != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestLinesThatTheReaderPickedAreNoRepeat(t *testing.T) {
	a := withRepeats()
	a.run("./report | grep total", source)
	foldtest.Lacks(t, a.run("./report | grep total", source), mark)
}

func TestLinesInAnotherOrderAreNoRepeat(t *testing.T) {
	a := withRepeats()
	a.read(shop, 1, source)
	lines := strings.SplitAfter(source, "\n")
	slices.Reverse(lines)
	foldtest.Lacks(t, a.read(shop, 1, strings.Join(lines, "")), mark)
}

func TestTheDetailOfAnAssertionStaysAcrossBlankLines(t *testing.T) {
	detail := "AssertionError: Lists differ\n\nSecond list has 1 more element.\nFirst extra element 40:\n'the long green pen from the top shelf'\n\n" +
		foldtest.Repeat(40, "   'pen number %d',") + "\n------------\n"
	a := withRepeats()
	a.run("cat run.log", source+detail)
	foldtest.Holds(t, a.run("cat ./run.log", source+detail), mark, detail)
}

func TestSourceThatSpeaksOfErrorsIsStillARepeat(t *testing.T) {
	a, checks := withRepeats(), foldtest.Repeat(60, "\tif err%d != nil {")
	a.read(shop, 1, checks)
	foldtest.Holds(t, a.read(shop, 1, checks), mark+"1-60")
}

func TestErrorsSidesAndHeadingsStayInARepeat(t *testing.T) {
	const failure = "shelf_test.go:9: error: the lists differ\nexpected:\n  red pen\n  blue pen\n  green pen\n\n  black pen\n  white pen\n"
	output := prose("ink") + failure + "\n" + prose("pen") + "second shelf\n" + foldtest.Repeat(5, "  drawer %d holds paper of the usual kind")
	a := withRepeats()
	a.exec("./check", framed(output, 1))
	foldtest.Holds(t, a.exec("./check", framed(output+"  a new drawer\n", 1)), mark, failure, "second shelf\n")
}

func TestOnlyViewsThatNeedNoCaptureAreMadeWhereRecoveryMayBeRefused(t *testing.T) {
	a := withRepeats()
	a.CanRecover = func() bool { return false }
	got := a.run("go test -v", passing)
	foldtest.Holds(t, got, "TestShelf1 ", "TestShelf40 ", "TestShelf80")
	foldtest.Lacks(t, got, "recover")
	if a.read(shop, 1, source); !a.last.Replaced() {
		t.Errorf("a read: got %q", a.last.Reason)
	}
}

func TestADamagedJournalGivesNoViewAndIsDropped(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"cut short":   func(data []byte) []byte { return data[:len(data)-5] },
		"headless":    func(data []byte) []byte { return data[5:] },
		"one bit":     func(data []byte) []byte { data[40] ^= 1; return data },
		"other bytes": func([]byte) []byte { return []byte("{}") },
	} {
		a, d := withRepeats(), newDisk(t)
		a.Notes = d
		a.read(shop, 1, source)
		journal := filepath.Join(string(d), notesFolder, session{name: "s"}.note(journalNote, ""))
		data, err := os.ReadFile(journal)
		if err = cmp.Or(err, os.WriteFile(journal, damage(data), 0o600)); err != nil {
			t.Fatal(err)
		}
		a.read(shop, 1, source)
		a.wantRaw(t, reason.NoStore)
		if a.read(shop, 1, source); a.last.Kind != kindRead {
			t.Errorf("%s: the next read gave %+v", name, a.last)
		}
	}
}

// The sample is the released build's journal, with the key of RAM, after `cat a.go` of source.
func TestAJournalOfVersionOneIsStartedAfresh(t *testing.T) {
	data, err := os.ReadFile("testdata/v1/journal")
	for _, kind := range []string{"j1-", journalNote} {
		a := withRepeats()
		if err = cmp.Or(err, a.Notes.Append(session{name: "s"}.note(kind, ""), data)); err != nil {
			t.Fatal(err)
		}
		foldtest.Lacks(t, a.run("cat a.go", source), mark)
		a.read("/shop/b.go", 1, source)
		foldtest.Holds(t, a.read("/shop/b.go", 1, source), mark)
	}
}

// The sample was written with the key of RAM, after a read of source and an edit of it.
func TestAJournalOfVersionTwoIsRead(t *testing.T) {
	a := withRepeats()
	data, err := os.ReadFile("testdata/v2/journal")
	if err = cmp.Or(err, a.Notes.Append(session{name: "s"}.note(journalNote, ""), data)); err != nil {
		t.Fatal(err)
	}
	foldtest.Holds(t, a.read(shop, 1, source), mark+"1-", "pens[50]")
}
