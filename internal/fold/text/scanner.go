package text

import (
	"iter"
	"strings"

	"token-optimizer/internal/ansi"
)

// Scanner reads a stream line by line, as a terminal would show it. It holds
// no buffer, so a copy of a Scanner can look ahead without moving the original.
type Scanner struct {
	rest    string
	number  int32   // of lines read
	numbers []int32 // of each line, where they were taken out of a stream
	stderr  bool
	dirty   bool
}

// NewScanner returns a Scanner that removes colour and redrawn progress.
func NewScanner(stream string, stderr bool) Scanner {
	dirty := strings.IndexByte(stream, ansi.Escape) >= 0 || strings.IndexByte(stream, '\r') >= 0
	return Scanner{rest: stream, stderr: stderr, dirty: dirty}
}

// Verbatim returns a Scanner at the same place that changes no byte.
func (s Scanner) Verbatim() Scanner {
	s.dirty = false
	return s
}

// Numbered returns a Scanner at the start whose lines have the given numbers.
func (s Scanner) Numbered(numbers []int32) Scanner {
	s.numbers = numbers
	return s
}

func (s *Scanner) numberOf(read int32) int32 {
	if s.numbers == nil {
		return read
	}
	return s.numbers[max(min(int(read), len(s.numbers)), 1)-1]
}

// Next stores the next line, and reports whether there was one.
func (s *Scanner) Next(line *Line) bool {
	if s.rest == "" {
		return false
	}
	content := s.rest
	if end := strings.IndexByte(content, '\n'); end >= 0 {
		content, s.rest = content[:end], content[end+1:]
	} else {
		s.rest = ""
	}
	if s.dirty {
		content = Clean(content)
	}
	s.number++
	line.Text, line.Role = content, Plain
	number := s.numberOf(s.number)
	line.Span = Span{First: number, Last: number, Count: 1, Stderr: s.stderr}
	return true
}

// All yields the remaining lines without moving s.
func (s Scanner) All() iter.Seq[Line] {
	return func(yield func(Line) bool) {
		ahead := s
		var line Line
		for ahead.Next(&line) {
			if !yield(line) {
				return
			}
		}
	}
}

// Head returns the next n lines, or all if there are fewer, without moving s.
func (s Scanner) Head(n int) []Line {
	lines := make([]Line, 0, min(n, 64))
	var line Line
	for len(lines) < n && s.Next(&line) {
		lines = append(lines, line)
	}
	return lines
}

// SkipToLast moves on to the line that holds the last size bytes' start, and
// returns the span of the lines passed over.
func (s *Scanner) SkipToLast(size int) Span {
	end := strings.LastIndexByte(s.rest[:max(len(s.rest)-size, 0)], '\n') + 1
	count := int32(strings.Count(s.rest[:end], "\n"))
	skipped := Span{First: s.numberOf(s.number + 1), Last: s.numberOf(s.number + count), Count: count, Stderr: s.stderr}
	s.rest, s.number = s.rest[end:], s.number+count
	return skipped
}
