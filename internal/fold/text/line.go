// Package text holds what every fold shares: lines that remember where they
// came from, the marks that stand for omitted lines, and cheap tests of what
// a line says.
//
// A fold keeps the books: the Counts of the lines it returns add up to the
// Counts of the lines it was given. That is what makes every mark true.
package text

import (
	"slices"
	"strconv"
	"strings"
)

// Span names the original lines that something stands for.
type Span struct {
	First, Last int32 // line numbers in the original stream, from 1
	Count       int32 // how many of the lines in that range are meant
	Stderr      bool
}

// Add widens s to cover other as well.
func (s *Span) Add(other Span) {
	if s.First == 0 {
		*s = other
		return
	}
	if other.First == 0 {
		return
	}
	s.First = min(s.First, other.First)
	s.Last = max(s.Last, other.Last)
	s.Count += other.Count
}

// Range spells the span as `recover --lines` takes it.
func (s Span) Range() string {
	lines := Itoa(s.First) + "-" + Itoa(s.Last)
	if s.Stderr {
		return "stderr " + lines
	}
	return lines
}

// Flags spells the span as the flags of `recover`, for a place where a bare
// range could be taken for the line numbers of a file.
func (s Span) Flags() string {
	flags := "--lines " + Itoa(s.First) + "-" + Itoa(s.Last)
	if s.Stderr {
		return flags + " --stream stderr"
	}
	return flags
}

// Role says how later folds may treat a line.
type Role uint8

// The roles of a line.
const (
	Plain  Role = iota // as the command printed it, open to any fold
	Pinned             // as printed, and a rule asked to keep it
	Made               // regrouped by a fold, and final
	Note               // a mark, and final
)

// Line is one line of folded output, without its newline.
type Line struct {
	Text string
	Span
	Role Role
	// opens is set by an Outline on the first line of a paragraph, which stays
	// one after a fold drops the blank line above it.
	opens bool
}

// rangeFrom is the size from which an omission names its line range. Below
// it, the range would cost a good part of what was saved.
const rangeFrom = 20

// MarkPrefix opens every mark.
const MarkPrefix = "[… "

// SameAsAbove labels the lines that also followed the last copy of the line before the mark.
const SameAsAbove = "same as above"

// Mark returns the line that stands for the omitted lines of s. what says what
// they were, and may be empty.
func (s Span) Mark(what string) Line {
	return s.mark(what, s.Count >= rangeFrom)
}

// RangedMark is Mark with the line range whatever the size, for lines that
// the reader may well want back.
func (s Span) RangedMark(what string) Line {
	return s.mark(what, true)
}

func (s Span) mark(what string, ranged bool) Line {
	mark := MarkPrefix + Plural(int(s.Count), "line")
	switch {
	case s.Count <= s.Last-s.First:
		mark += " among " + s.Range()
	case ranged:
		mark += " (" + s.Range() + ")"
	}
	if what != "" {
		mark += ": " + what
	}
	return Line{Text: mark + "]", Span: s, Role: Note}
}

// IsGap reports whether a line is a mark that does not say what it stands for.
func (l *Line) IsGap() bool { return l.Role == Note && !strings.Contains(l.Text, ": ") }

// Cover returns the span of all the lines.
func Cover(lines []Line) Span {
	var span Span
	for i := range lines {
		span.Add(lines[i].Span)
	}
	return span
}

// Regrouped returns a final line that stands for the lines of s.
func (s Span) Regrouped(content string) Line {
	return Line{Text: content, Span: s, Role: Made}
}

// Heading returns a line of ours above the lines of s. It counts for none of
// them, but has their range, so that it is wanted wherever they are.
func (s Span) Heading(content string) Line {
	s.Count = 0
	return s.Regrouped(content)
}

// Quoted returns a line of ours that gives the start of l, out of its place and so with its number.
func (l *Line) Quoted(width int) Line {
	return l.Heading("line " + Itoa(l.First) + ": " + Prefix(l.Text, width))
}

// Insert puts mark before the first line that comes after its start.
func Insert(lines []Line, mark Line) []Line {
	at := slices.IndexFunc(lines, func(line Line) bool { return line.First > mark.First })
	if at < 0 {
		at = len(lines)
	}
	return slices.Insert(lines, at, mark)
}

// Size returns the bytes that the lines take when printed.
func Size(lines []Line) int {
	size := len(lines)
	for i := range lines {
		size += len(lines[i].Text)
	}
	return size
}

// Join prints the lines, each with a newline.
func Join(lines []Line) string {
	var out strings.Builder
	out.Grow(Size(lines))
	for i := range lines {
		out.WriteString(lines[i].Text)
		out.WriteByte('\n')
	}
	return out.String()
}

// Itoa spells a line number or a count.
func Itoa[N int | int32](n N) string { return strconv.Itoa(int(n)) }

// Plural spells a count with its noun.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Itoa(n) + " " + noun + "s"
}

// YieldAll yields the lines, and reports whether more are wanted.
func YieldAll(lines []Line, yield func(Line) bool) bool {
	return !slices.ContainsFunc(lines, func(line Line) bool { return !yield(line) })
}
