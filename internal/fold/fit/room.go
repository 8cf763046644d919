// Package fit chooses what to show of output that is too long for Devin. What
// it returns fits the room, and each gap has a mark with its line range.
package fit

import (
	"sort"
	"unicode/utf8"

	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/tokens"
)

// Room is the space that a stream may take. Tokens are bounded as well as
// characters, since dense text of the allowed length can cost more than the
// cut that Devin would have made.
type Room struct {
	Width, Tokens int
}

// Cost returns the room that printed text takes.
func Cost(printed string) Room {
	return Room{Width: text.Width(printed), Tokens: tokens.Estimate([]byte(printed))}
}

func lineCost(line text.Line) Room { return Cost(line.Text + "\n") }

// Holds reports whether the lines fit.
func (r Room) Holds(lines []text.Line) bool {
	return text.Size(lines) <= r.MostBytes() && r.Less(Cost(text.Join(lines))).Open()
}

// Less returns what is left of r after cost.
func (r Room) Less(cost Room) Room {
	return Room{Width: r.Width - cost.Width, Tokens: r.Tokens - cost.Tokens}
}

// Times returns r scaled by a fraction.
func (r Room) Times(numerator, denominator int) Room {
	return Room{Width: r.Width * numerator / denominator, Tokens: r.Tokens * numerator / denominator}
}

// Quarter is a share for Percent.
const Quarter = 25

// Percent returns a share of r.
func (r Room) Percent(share int) Room { return r.Times(share, 100) }

// MostBytes returns the size past which no text fits, whatever its characters.
func (r Room) MostBytes() int { return r.Width * utf8.UTFMax }

// Open reports whether r has not been overdrawn.
func (r Room) Open() bool { return r.Width >= 0 && r.Tokens >= 0 }

// Largest returns view(n) for the largest n from 0 to most whose lines fit.
// The view must grow with n. If none fits, it returns view(0) and false.
func (r Room) Largest(most int, view func(n int) []text.Line) ([]text.Line, bool) {
	n := sort.Search(most+1, func(n int) bool { return !r.Holds(view(n)) })
	return view(max(n-1, 0)), n > 0
}
