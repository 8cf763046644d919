package prefix

import (
	"slices"
	"testing"

	"token-optimizer/internal/fold/foldtest"
	"token-optimizer/internal/fold/text"
)

func TestSplitLosesNoMarkAndNoPrefixPastItsLimit(t *testing.T) {
	lines := foldtest.Lines(foldtest.Repeat(maxParts+1, "web-%d | up") + "[… 1 line]\n")
	lines[len(lines)-1].Role = text.Note
	parts, marks := Split(slices.Values(lines))
	if got, want := string(parts[len(parts)-1].Text), lines[maxParts].Text+"\n"; got != want || len(marks) != 1 {
		t.Errorf("got %d marks and the last part %q, want one and %q", len(marks), got, want)
	}
}
