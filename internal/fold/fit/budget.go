// Package fit chooses what to show of output that is too long for Devin. What
// it returns fits the budget, and each gap has a mark with its line range.
package fit

import (
	"sort"
	"unicode/utf8"

	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/tokens"
)

// Budget is the space that a stream may take. Tokens are bounded as well as
// characters, since dense text of the allowed length can cost more than the
// cut that Devin would have made.
type Budget struct {
	Width, Tokens int
}

// Cost returns the budget that printed text takes.
func Cost(printed string) Budget {
	return Budget{Width: text.Width(printed), Tokens: tokens.Estimate([]byte(printed))}
}

func lineCost(line text.Line) Budget { return Cost(line.Text + "\n") }

// Holds reports whether the lines fit.
func (b Budget) Holds(lines []text.Line) bool {
	return text.Size(lines) <= b.MostBytes() && b.Less(Cost(text.Join(lines))).Open()
}

// Less returns what is left of b after cost.
func (b Budget) Less(cost Budget) Budget {
	return Budget{Width: b.Width - cost.Width, Tokens: b.Tokens - cost.Tokens}
}

// Times returns b scaled by a fraction.
func (b Budget) Times(numerator, denominator int) Budget {
	return Budget{Width: b.Width * numerator / denominator, Tokens: b.Tokens * numerator / denominator}
}

// Percent returns a share of b.
func (b Budget) Percent(share int) Budget { return b.Times(share, text.All) }

// MostBytes returns the size past which no text fits, whatever its characters.
func (b Budget) MostBytes() int { return b.Width * utf8.UTFMax }

// Open reports whether b has not been overdrawn.
func (b Budget) Open() bool { return b.Width >= 0 && b.Tokens >= 0 }

// Largest returns view(n) for the largest n from 0 to most whose lines fit.
// The view must grow with n. If none fits, it returns view(0) and false.
func (b Budget) Largest(most int, view func(n int) []text.Line) ([]text.Line, bool) {
	n := sort.Search(most+1, func(n int) bool { return !b.Holds(view(n)) })
	return view(max(n-1, 0)), n > 0
}
