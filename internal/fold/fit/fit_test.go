package fit

import (
	"strings"
	"testing"

	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/fold/text"
)

var budget = Budget{Width: 900, Tokens: 900}

func TestRoomThatAFoldMadeIsNotFilledWithOrdinaryLines(t *testing.T) {
	lines := foldtest.Lines(foldtest.Repeat(900, "shelf %d"))
	view, ok := Budget{Width: 6000, Tokens: 6000}.ChooseBeyond(lines, Seen{Head: 100, Tail: 800})
	if !ok {
		t.Fatal("no view was found")
	}
	foldtest.Holds(t, text.Join(view), "shelf 100\n", "shelf 800\n")
	foldtest.Lacks(t, text.Join(view), "shelf 150\n")
}

func TestChooseKeepsErrorsWithContextAndTheTail(t *testing.T) {
	input := foldtest.Repeat(200, "early step %d") + "error: the shelf fell\n" + foldtest.Repeat(200, "late step %d")
	got := budget.Choose(foldtest.Lines(input))
	foldtest.Balanced(t, got, 401)
	foldtest.Holds(t, text.Join(got), "early step 1\n", "-198)]\nearly step 199\nearly step 200\nerror: the shelf fell\nlate step 1\n", "late step 200\n")
}

func TestANewKindOfErrorComesBeforeRepeats(t *testing.T) {
	same := foldtest.Repeat(200, "error: slot %d is full")
	foldtest.Holds(t, text.Join(budget.Choose(foldtest.Lines(same+"error: the shelf fell\n"+same))), "the shelf fell")
}

func TestLongLinesAtTheEndsLeaveRoomForAnError(t *testing.T) {
	for width := 100; width < 300; width++ {
		ends := strings.Repeat(strings.Repeat("x", width)+"\n", 20)
		foldtest.Holds(t, text.Join(budget.Choose(foldtest.Lines(ends+"error: the shelf fell\n"+ends))), "the shelf fell")
	}
}

func TestTokensBoundAViewToo(t *testing.T) {
	tight := Budget{Width: 900, Tokens: 100}
	if cost := Cost(text.Join(tight.Choose(foldtest.Lines(foldtest.Repeat(200, "%d 1 2 3"))))); cost.Tokens > 100 || cost.Tokens < 50 {
		t.Errorf("the view costs %+v", cost)
	}
}

func TestChooseBeyondSaysWhetherTheSeenLinesFit(t *testing.T) {
	lines := foldtest.Lines(foldtest.Repeat(200, "step %d"))
	if got, ok := budget.ChooseBeyond(lines, Seen{Head: 70, Tail: 195}); !ok || !strings.Contains(text.Join(got), "step 70\n") {
		t.Errorf("got %v:\n%s", ok, text.Join(got))
	}
	if _, ok := budget.ChooseBeyond(lines, Seen{Head: 90, Tail: 110}); ok {
		t.Error("180 lines cannot fit")
	}
}

func TestAHiddenErrorDisplacesOnlyTheLeastTelling(t *testing.T) {
	steps := foldtest.Repeat(99, "step %d")
	lines := foldtest.Lines(steps + "warning: seen\n" + steps + "fatal: hidden\n" + steps)
	got, ok := budget.ChooseBeyond(lines, Seen{Head: 100, Tail: 250})
	if foldtest.Holds(t, text.Join(got), "warning: seen", "fatal: hidden"); !ok {
		t.Error("the view was refused")
	}
}

func TestHiddenErrorsNeverDisplaceTheFailuresThatAreSeen(t *testing.T) {
	var input strings.Builder
	for i := range 60 {
		input.WriteString("error: no " + foldtest.Word(i) + "\n  shelf " + foldtest.Word(i) + "\n")
	}
	if got, ok := budget.ChooseBeyond(foldtest.Lines(input.String()), Seen{Head: 32, Tail: 89}); ok {
		t.Errorf("lines that are seen were given up:\n%s", text.Join(got))
	}
}

func TestEndsMarksTheMiddleOnce(t *testing.T) {
	got := budget.Ends(text.NewScanner(foldtest.Repeat(9000, "step %d"), true))
	foldtest.Balanced(t, got, 9000)
	if printed := text.Join(got); strings.Count(printed, "lines (stderr ") != 1 || !budget.Holds(got) {
		t.Errorf("got:\n%s", printed)
	}
}

func FuzzChoose(f *testing.F) {
	small := Budget{Width: 200, Tokens: 120}
	foldtest.Fuzz(f, func(lines []text.Line) []text.Line {
		chosen := small.Choose(lines)
		if Cost(text.Join(chosen)).Width > small.Width {
			return nil // which does not balance
		}
		return chosen
	}, foldtest.Repeat(20, "step %[1]d\nerror %[1]d")+strings.Repeat("é", 200))
}
