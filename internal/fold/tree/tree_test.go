package tree

import (
	"slices"
	"strings"
	"testing"

	"token-optimizer/internal/fold/fit"
	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/fold/text"
)

const drawn = `app
├─┬ ink
│ ├── black
│ ├─┬ blue
│ │ └── navy
│ └── red
├── pen, fine
├── pad
└── clip
`

func TestDepthBecomesIndentation(t *testing.T) {
	const want = "app\n  ink\n    black\n    blue\n      navy\n    red\n  pen, fine\n  pad, clip\n"
	foldtest.Want(t, Regroup, drawn, want)
	foldtest.Want(t, Regroup, strings.NewReplacer("├─┬", "+-", "├──", "+-", "└──", `\-`, "│", "|").Replace(drawn), want)
}

func TestATablesBorderIsNoBranch(t *testing.T) {
	borders := strings.Repeat("+------+ +--+\n", 9)
	foldtest.Want(t, Regroup, borders, borders)
}

func pruned(lines []text.Line) []text.Line {
	if view, ok := Prune(slices.Values(lines), fit.Budget{Width: 200, Tokens: 200}); ok {
		return view
	}
	return lines
}

func TestPruneKeepsTheTopAndErrorsBelow(t *testing.T) {
	input := "app\n├─┬ ink\n" + foldtest.Repeat(30, "│ ├── shade@%d") + "│ └── red@1 invalid: wants 2\n└── pen\n"
	foldtest.Want(t, pruned, input, "app\n├─┬ ink\n└── pen\n[… 30 lines (3-32): below level 1]\ndeeper: red@1 invalid: wants 2\n")
}

func FuzzRegroup(f *testing.F) { foldtest.Fuzz(f, Regroup, drawn) }

func FuzzPrune(f *testing.F) { foldtest.Fuzz(f, pruned, drawn+drawn) }

func TestWhatIsBelowANodeIsSaidOnceWhileItIsTheSame(t *testing.T) {
	ink := "+--- ink\n" + foldtest.Repeat(9, "|    +--- org.ink:well:1.%d")
	input := ink + "\\--- pen\n\n+--- desk\n" + ink + "\n" + strings.Replace(ink, "1.5", "2.5", 1)
	folded := Regroup(foldtest.Lines(input))
	foldtest.Balanced(t, folded, len(foldtest.Lines(input)))
	foldtest.Holds(t, text.Join(folded), "  desk\n  ink\n[… 9 lines: same as above]\n", "well:2.5")
}
