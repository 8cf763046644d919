package after

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/host"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/after/shown"
	"token-optimizer/internal/optimizer/reason"
)

const mark = "shown earlier]"

func TestARepeatKeepsItsEndsAndANumberAfterTheGap(t *testing.T) {
	a := withRepeats()
	a.run("cat a.go", source)
	lines := strings.Split(source, "\n")
	got := a.read("/shop/a.go", 4, source)
	want := "]\n4|" + lines[0] + "\n[… 98 lines (--lines 2-99): shown earlier]\n103|" + lines[99] + "\n</file-view>"
	if !strings.HasPrefix(got, "<file-view path=\"/shop/a.go\">\n[token-optimizer: 100 lines folded to 3;") || !strings.HasSuffix(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestWhatMakesARepeatWholeAgain(t *testing.T) {
	for name, between := range map[string]func(*agent){
		"repeats off":         func(a *agent) { a.Settings.FoldRepeats = false },
		"a compaction":        func(a *agent) { a.Handle(host.Call{Event: host.Forgot, Session: "s"}) },
		"a new prompt":        func(a *agent) { a.prompt = "next" },
		"a change of session": func(a *agent) { a.session = "other" },
		"a session with no name": func(a *agent) {
			a.session = ""
			a.run("cat a.go", source)
		},
		"a session's start": func(a *agent) {
			call, _ := devin.Host{}.Read(gjson.Parse(`{"hook_event_name":"SessionStart","session_id":"s"}`))
			a.Handle(call)
		},
		"a skill, which may run as a subagent": func(a *agent) { a.call("skill", "{}", "") },
		"a prompt and a rewind": func(a *agent) {
			a.prompt = "next"
			a.run("ls", "a.go")
			a.prompt = ""
		},
		"a subagent, for good": func(a *agent) {
			a.call("run_subagent", "{}", "")
			a.Handle(host.Call{Event: host.Forgot, Session: "s"})
			a.run("cat a.go", source)
		},
		"the same call twice": func(a *agent) { a.read("/shop/a.go", 1, source) },
		"a retry of two reads": func(a *agent) {
			a.read("/shop/a.go", 1, source)
			a.read("/shop/b.go", 1, source)
		},
		"the window": func(a *agent) { a.run("cat long.txt", strings.Repeat("pen ", shown.Window)) },
		"the window, though a mark stood for it since": func(a *agent) {
			a.run("cat one.txt", strings.Repeat("pen ", shown.Window*2/3))
			a.run("head -n 100 a.go", source)
			a.run("cat two.txt", strings.Repeat("ink ", shown.Window*2/3))
		},
	} {
		a := withRepeats()
		a.run("cat a.go", source)
		between(a)
		if got := a.read("/shop/a.go", 1, source); strings.Contains(got, mark) {
			t.Errorf("after %s: %q", name, got)
		}
	}
}

func TestAHostThatMayForgetInSilenceGetsNoMarks(t *testing.T) {
	a := withRepeats()
	for _, line := range []string{"cat a.go", "cat ./a.go"} {
		result := host.Result{Tool: host.Shell, Input: line, Body: source, Exited: true}
		foldtest.Lacks(t, a.Handle(host.Call{Session: "s", Result: result}).View, mark)
	}
}

func TestLinesThatTheReaderPickedAreNoRepeat(t *testing.T) {
	a := withRepeats()
	a.run("cat a.go", source)
	foldtest.Lacks(t, a.run("./report | grep total", source), mark)
}

func TestTheLinesOfANumberedPreviewWereShown(t *testing.T) {
	a := withRepeats()
	a.run("cat a.go big.go", fileView(1, source)+"\n… 900 lines omitted …\n")
	foldtest.Holds(t, a.run("cat a.go", source), mark)
}

func TestLinesInAnotherOrderAreNoRepeat(t *testing.T) {
	a := withRepeats()
	a.run("cat a.go", source)
	lines := strings.SplitAfter(source, "\n")
	slices.Reverse(lines)
	a.run("tac a.go", strings.Join(lines, ""))
	a.wantRaw(t, reason.Exact)
}

func TestLinesThatAFoldLeftOutWereNotShown(t *testing.T) {
	a := withRepeats()
	a.run("go test -v", passing)
	a.run("cat test.log", passing)
	a.wantRaw(t, reason.Exact)
}

func TestAMarkOfTheLadderIsNeverARepeat(t *testing.T) {
	a, banner := withRepeats(), "the harbour opens at dawn for every ferry\ntickets are sold on the quay by hand\nand no bicycle may board before the cars\n"
	a.run("go test -v", banner+passing+banner)
	got := a.run("go test -v .", banner+strings.ReplaceAll(passing, "Shelf", "Table")+banner)
	foldtest.Holds(t, got, "passing tests")
}

func TestTheDetailOfAnAssertionStaysAcrossBlankLines(t *testing.T) {
	detail := "AssertionError: Lists differ\n\nSecond list has 1 more element.\nFirst extra element 40:\n'the long green pen from the top shelf'\n\n" +
		foldtest.Repeat(40, "   'pen number %d',") + "\n------------\n"
	a := withRepeats()
	for _, line := range []string{"cat run.log", "cat ./run.log"} {
		foldtest.Holds(t, a.run(line, source+detail), detail)
	}
	if !a.last.marked {
		t.Error("what came before it was not folded")
	}
}

func TestSourceThatSpeaksOfErrorsIsStillARepeat(t *testing.T) {
	a, checks := withRepeats(), foldtest.Repeat(60, "\tif err%d != nil {")
	a.read("/shop/a.go", 1, checks)
	foldtest.Holds(t, a.read("/shop/b.go", 1, checks), "[… 58 lines")
}

func TestARevertedEditIsShown(t *testing.T) {
	a := withRepeats()
	a.run("cat a.go", source)
	a.run("cat ./a.go", strings.Replace(source, "pens[50]", "inks[50]", 1))
	if got := a.run("cat a.go", source); !strings.Contains(got, "pens[50]") || !strings.Contains(got, mark) {
		t.Errorf("got %q", got)
	}
}

func TestErrorsSidesAndHeadingsStayInARepeat(t *testing.T) {
	const failure = "shelf_test.go:9: error: the lists differ\nexpected:\n  red pen\n  blue pen\n  green pen\n\n  black pen\n  white pen\n"
	prose := func(word string) string {
		var out strings.Builder
		for _, colour := range strings.Fields("amber beige coral denim ebony fawn gold hazel ivory jade khaki lilac mauve navy olive") {
			out.WriteString(colour + " " + word + " lies beside " + strings.ToUpper(colour) + " on the long shelf\n")
		}
		return out.String()
	}
	output := prose("ink") + failure + "\n" + prose("pen") + "second shelf\n" + foldtest.Repeat(5, "  drawer %d holds paper of the usual kind")
	a := withRepeats()
	a.exec("./check", framed(output, 1))
	got := a.exec("./check -a", framed(output+"  a new drawer\n", 1))
	foldtest.Holds(t, got, mark, failure, "second shelf\n")

	a.run("cat check.log", source+"Error: no pens\n-red\n+blue\n"+source)
	foldtest.Holds(t, a.run("cat ./check.log", source+"Error: no pens\n-red\n+blue\n"+source), mark, "Error: no pens\n-red\n+blue\n")
}

func TestARepeatWithACredentialIsOnlyThinned(t *testing.T) {
	a, content := withRepeats(), source+"password=Zq8#kV2mW9xL\n"
	a.read("/shop/a.go", 1, content)
	if a.read("/shop/b.go", 1, content); a.last.Kind != kindRead {
		t.Errorf("got %+v", a.last)
	}
}

func TestADamagedJournalGivesNoViewAndIsDropped(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"cut short":   func(data []byte) []byte { return data[:len(data)-5] },
		"headless":    func(data []byte) []byte { return data[5:] },
		"one bit":     func(data []byte) []byte { data[40] ^= 1; return data },
		"other bytes": func([]byte) []byte { return []byte("{}") },
	} {
		a, state := withRepeats(), filepath.Join(t.TempDir(), "state")
		a.Notes = Disk(state)
		a.run("cat a.go", source)
		journal := filepath.Join(state, notesFolder, session{name: "s"}.note(journalNote, ""))
		data, err := os.ReadFile(journal)
		if err = cmp.Or(err, os.WriteFile(journal, damage(data), 0o600)); err != nil {
			t.Fatal(err)
		}
		a.read("/shop/a.go", 1, source)
		a.wantRaw(t, reason.NoStore)
		if a.read("/shop/b.go", 1, source); a.last.Kind != kindRead {
			t.Errorf("%s: the next read gave %+v", name, a.last)
		}
	}
}

// The sample was written with the key of RAM, for `cat a.go` of source.
func TestAJournalOfVersionOneOpens(t *testing.T) {
	a := withRepeats()
	name := session{name: "s"}.note(journalNote, "")
	data, err := os.ReadFile("testdata/v1/journal")
	if err = cmp.Or(err, a.Notes.Append(name, data)); err != nil {
		t.Fatal(err)
	}
	foldtest.Holds(t, a.read("/shop/a.go", 1, source), mark)
}
