package hosts_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"token-optimizer/internal/host/hosttest"
)

// unchanged is in each marker that stands for lines which the model already has.
const unchanged = "[… lines "

func numberedLines(read string) int {
	return len(regexp.MustCompile(`(?m)^\d+(\t|: )`).FindAllString(read, -1))
}

// wantWhole is for any view of cart.py, with or without numbers.
func wantWhole(t *testing.T, when, text string) {
	t.Helper()
	if strings.Count(text, "def total_") != 40 || strings.Contains(text, unchanged) {
		t.Errorf("%s, the file is not whole:\n%.600s", when, text)
	}
}

func wantLeftOut(t *testing.T, when, text string) {
	t.Helper()
	if strings.Count(text, "def total_") > 8 || !strings.Contains(text, unchanged) {
		t.Errorf("%s, the known lines are not left out:\n%.600s", when, text)
	}
}

func TestReadsAreThinnedAndRepeatsLeftOut(t *testing.T) {
	on(t, func(t *testing.T, a agent) {
		// The edit quotes lines as the view has them.
		edit := hosttest.Turn{Decide: func(r hosttest.Request) hosttest.Turn {
			lines := strings.Split(r.Last(), "\n")
			at := max(0, slices.Index(lines, "def total_4(cart):"))
			return a.edit("cart.py", strings.Join(lines[at:][:3], "\n"), "def total_4(cart):\n    return 4")
		}}
		got := a.play(a.allowAll, a.read("cart.py"), edit, a.read("cart.py"), a.Shell("cat cart.py"),
			a.after("sed -i 's/aisle(30)/aisle(3000)/' cart.py", a.Shell("sed -n 1,200p cart.py")),
			a.write("new.py", cartSource()), a.Shell("cat new.py"),
			a.Shell("cp cart.py copy.py; true"), a.read("copy.py"),
			a.after(`"$BIN" install --fold-repeats=false && "$BIN" install`, a.Shell("cat copy.py")))
		wantWhole(t, "at first", got[0])
		if n := numberedLines(got[0]); n < 12 || n > 15 {
			t.Errorf("%d lines have a number:\n%.600s", n, got[0])
		}
		wantIn(t, a.sh("cat cart.py"), "def total_4(cart):\n    return 4\ndef total_5")
		wantLeftOut(t, "after an edit", got[2])
		wantWhole(t, "when it is asked for again", got[3])
		wantLeftOut(t, "after a change by the user", got[4])
		wantIn(t, got[4], "aisle(3000)")
		wantLeftOut(t, "after a write", got[6])
		wantWhole(t, "in another file", got[8])
		wantWhole(t, "with repeats off", got[9])
		if summary := a.sh(`"$BIN" devin-summary`); strings.Contains(summary, "look for a newer") {
			t.Errorf("an edit's result was taken for an unknown one:\n%s", summary)
		}
	}, claude, openCode)
}

func TestASubagentAndItsParentShareNoRepeats(t *testing.T) {
	on(t, func(t *testing.T, a agent) {
		a.Write("other.py", cartSource())
		model := hosttest.NewModel(t, a.Shell("cat cart.py"), a.delegate("Help with the cart."), a.read("other.py"), a.read("cart.py"))
		model.Branch("Help with the cart.", a.read("cart.py"), a.Shell("cat other.py"), a.Shell("cat cart.py"), a.Shell(pipeline))
		a.Run(model, "Check the cart.", a.allowAll...)
		got := model.Results()
		if len(got) != 8 {
			t.Fatalf("the models got %+v", got)
		}
		wantWhole(t, "in the subagent", got[1].Text)
		wantLeftOut(t, "the second time in the subagent", got[3].Text)
		wantFolded(t, got[4].Text, 500, "shop/cart")
		wantWhole(t, "after the subagent read it", got[6].Text)
		wantLeftOut(t, "back in the parent", got[7].Text)
	}, claude, openCode)
}
