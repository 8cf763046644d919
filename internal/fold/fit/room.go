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
	return text.Size(lines) <= r.Width*utf8.UTFMax && r.Less(Cost(text.Join(lines))).Open()
}

// Less returns what is left of r after cost.
func (r Room) Less(cost Room) Room {
	return Room{Width: r.Width - cost.Width, Tokens: r.Tokens - cost.Tokens}
}

// Times returns r scaled by a fraction.
func (r Room) Times(numerator, denominator int) Room {
	return Room{Width: r.Width * numerator / denominator, Tokens: r.Tokens * numerator / denominator}
}

// Open reports whether r has not been overdrawn.
func (r Room) Open() bool { return r.Width >= 0 && r.Tokens >= 0 }

// Largest returns view(n) for the largest n from 0 to most whose lines fit.
// The view must grow with n. If none fits, it returns view(0) and false.
func (r Room) Largest(most int, view func(n int) []text.Line) ([]text.Line, bool) {
	n := sort.Search(most+1, func(n int) bool { return !r.Holds(view(n)) })
	return view(max(n-1, 0)), n > 0
}

// Seen says which lines of a stream Devin's own cut would have shown: those up
// to Head, and those from Tail on.
type Seen struct {
	Head, Tail int32
	Texts      map[string]bool // of those lines; a repeat among them may lean on a copy in the middle
}

// among reports which of the lines must stay for all that is seen to be shown.
func (s Seen) among(lines []text.Line) []bool {
	wanted := make([]bool, len(lines))
	shown := map[string]bool{}
	for i, line := range lines {
		if wanted[i] = line.First <= s.Head || line.Last >= s.Tail; wanted[i] {
			shown[line.Text] = true
		}
	}
	for i, line := range lines {
		if s.Texts[line.Text] && !shown[line.Text] {
			wanted[i], shown[line.Text] = true, true
		}
	}
	return wanted
}

// AroundMiddle shows both ends of the lines through show, and the middle
// through index. The middle is as small as the room allows, and never takes a
// line that is in seen; if that cannot be had, it reports false.
func (r Room) AroundMiddle(lines []text.Line, seen Seen, show, index func([]text.Line) []text.Line) ([]text.Line, bool) {
	from := sort.Search(len(lines), func(i int) bool { return lines[i].First > seen.Head })
	to := sort.Search(len(lines), func(i int) bool { return lines[i].Last >= seen.Tail })
	if from >= to {
		return nil, false
	}
	return r.Largest(to-from-1, func(extra int) []text.Line {
		view := append([]text.Line(nil), show(lines[:from+extra])...)
		return append(append(view, index(lines[from+extra:to])...), show(lines[to:])...)
	})
}
