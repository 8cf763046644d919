package repeat

import (
	"strings"
	"testing"

	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/fold/text"
)

var steps = "Looking at the shelf\n" + foldtest.Repeat(4, "  slot %d has a book in it, and room for another")

func TestFold(t *testing.T) {
	for name, c := range map[string]struct{ input, want string }{
		"a line":             {strings.Repeat("still waiting\n", 30) + "done\n", "still waiting\n[… 29 lines (2-30): the line above, repeated]\ndone\n"},
		"a loop":             {strings.Repeat("knock knock\nnobody home\n", 5) + "knock knock\n", "knock knock\nnobody home\n[… 8 lines: the 2 lines above, 4 more times]\nknock knock\n"},
		"too little to mark": {"a\na\na\na\n", "a\na\na\na\n"},
		"a block, but not its error": {
			"one\n" + steps + "KeyError: 1\ntwo\n" + steps + "KeyError: 1\n",
			"one\n" + steps + "KeyError: 1\ntwo\nLooking at the shelf\n[… 4 lines: same as above]\nKeyError: 1\n",
		},
	} {
		t.Run(name, func(t *testing.T) { foldtest.Want(t, Fold, c.input, c.want) })
	}
}

func TestTheSidesOfAnAssertionAreNeverReferredTo(t *testing.T) {
	sides := "Differences found\n" + foldtest.Repeat(9, "- slot %d has a book in it")
	input := "one\n" + sides + "two\n" + sides
	foldtest.Want(t, Fold, input, input)
}

func FuzzFold(f *testing.F) { foldtest.Fuzz(f, Fold, steps+"x\n"+steps+steps+steps) }

func TestATagThatStartsEveryLineIsSaidOnce(t *testing.T) {
	foldtest.Want(t, Tags, foldtest.Repeat(10, "==4711==    by slot %d")+"==4712== child\n",
		"[the next 10 lines start with ==4711==]\n"+foldtest.Repeat(10, "   by slot %d")+"==4712== child\n")
	for _, format := range []string{"[ERROR] slot %d", "-100 slot %d", "[10%d] slot"} {
		foldtest.Want(t, Tags, foldtest.Repeat(20, format), foldtest.Repeat(20, format))
	}
}

func FuzzTags(f *testing.F) {
	foldtest.Fuzz(f, Tags, foldtest.Repeat(10, "==4711== slot %d")+"==4711==\n")
}

func FuzzBlocksAndFlags(f *testing.F) {
	fold := func(lines []text.Line) []text.Line { return Blocks(Flags(lines), false) }
	foldtest.Fuzz(f, fold, foldtest.Repeat(20, "cc -c -O2 -g -fPIC -std=c11 -DNDEBUG -Iinclude -o a%d.o\nmaking the next one of the objects\n"))
}
