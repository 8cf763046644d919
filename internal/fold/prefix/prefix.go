// Package prefix takes off what a runner puts before each line of the programs
// that it runs: a CI job with its step and time, a service, a workspace.
package prefix

import (
	"iter"
	"strings"

	"token-optimizer/internal/fold/text"
)

// Prefix is what starts a line. The zero value is none.
type Prefix struct {
	Label string
	Timed bool // a time follows the label
}

// Heading says the prefix once, for the lines of a span.
func (p Prefix) Heading(span text.Span) text.Line {
	start := strings.TrimSpace(p.Label)
	switch {
	case p == Prefix{}:
		return span.Heading("[lines with no prefix:]")
	case p.Label == "":
		start = "a time"
	case p.Timed:
		start = "`" + start + "` and a time"
	default:
		start = "`" + start + "`"
	}
	return span.Heading("[lines that start with " + start + ":]")
}

// Cut returns the prefix of a line and what follows it.
func Cut(line string) (p Prefix, rest string) {
	if rest, ok := cutTime(line); ok {
		label, after, _ := strings.Cut(rest, " ")
		if end := labelEnd(rest); text.IsAt(rest, end-1, "|") {
			label, after = rest[:end], strings.TrimPrefix(rest[end:], " ")
		} else if !isStreamCode(label) {
			label, after = "", rest
		}
		return Prefix{Label: label, Timed: true}, after
	}
	if step, rest, _ := strings.Cut(line, " "); strings.HasPrefix(step, "#") && text.IsNumber(step[1:]) {
		if seconds, rest, _ := strings.Cut(rest, " "); strings.Contains(seconds, ".") && text.Only(seconds, "0123456789.") {
			return Prefix{Label: step, Timed: true}, rest
		}
	}
	if job, rest, _ := strings.Cut(line, "\t"); rest != "" {
		step, rest, _ := strings.Cut(rest, "\t")
		if rest, ok := cutTime(rest); ok {
			return Prefix{Label: line[:len(job)+len("\t")+len(step)], Timed: true}, rest
		}
	}
	if end := labelEnd(line); end > 0 && (end == len(line) || line[end] == ' ') {
		return Prefix{Label: line[:end]}, strings.TrimPrefix(line[end:], " ")
	}
	return Prefix{}, line
}

// cutTime takes off a time such as 2026-03-01T10:00:00.1234567Z or 10:00:00, perhaps in brackets.
func cutTime(line string) (rest string, ok bool) {
	const date = len("2026-03-01")
	word, rest, _ := strings.Cut(line, " ")
	word = strings.Trim(word, "\ufeff[]")
	isClock := strings.Count(word, ":") == 2 && text.IsAt(word, len("10"), ":")
	return rest, (isClock || text.IsAt(word, date, "T")) && text.Only(word, "0123456789-:.TZ")
}

// isStreamCode recognises "01O" and "01E", by which GitLab tells a job's streams apart.
func isStreamCode(word string) bool {
	return len(word) == len("01O") && text.Digits(word) == len("01") && text.IsAt(word, len("01"), "OE")
}

// OfJob reports whether the prefix names a CI job and its step.
func (p Prefix) OfJob() bool { return strings.Contains(p.Label, "\t") }

// labelEnd returns the length of a label such as "api-1  |", "[api]",
// "api:test:" or "packages/api test:" at the start of a line, or 0.
func labelEnd(line string) int {
	first, rest, _ := strings.Cut(line, " ")
	second, _, _ := strings.Cut(text.Unindent(rest), " ")
	both := len(line) - len(text.Unindent(rest)) + len(second)
	name, endsInColon := strings.CutSuffix(first, ":")
	switch {
	case strings.HasPrefix(name, "[") && strings.HasSuffix(name, "]"):
		if name = name[1 : len(name)-1]; second == "|" && isName(strings.ToLower(name)) {
			return both
		}
		if isName(name) || len(name) == 1 && text.IsNumber(name) {
			return len(first)
		}
	case !isName(name):
	case second == "|" && !strings.Contains(line[both:], " | "):
		return both
	case text.HasExtension(name) || strings.Contains(name, ".") && endsInColon: // a diagnostic's file
	case endsInColon && strings.ContainsAny(name, ":@") && !text.IsDigit(name[len(name)-1]):
		return len(first)
	case !endsInColon && strings.Contains(name, "/") && strings.HasSuffix(second, ":"):
		return both
	}
	return 0
}

// isName tells the name of a service or a package from a level such as INFO.
func isName(s string) bool {
	switch strings.ToLower(s) {
	case "info", "debug", "trace", "notice", "note", "log", "ok", "pass", "skip", "success":
		return false
	}
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789-_.:/@#"
	return text.Letters(strings.TrimPrefix(s, "@")) > 0 && text.Only(s, allowed) && !text.Alarming(s)
}

// leastLines is how many lines the average prefix has.
const leastLines = 6

// Recognise returns a prefix of the sample, if most of its lines have one and share it with many others.
func Recognise(sample []text.Line) (one Prefix, ok bool) {
	known := map[Prefix]bool{}
	ok = text.Mostly(sample, text.Most, func(line string) bool {
		p, _ := Cut(line)
		if p == (Prefix{}) {
			return false
		}
		known[p], one = true, p
		return true
	})
	return one, ok && len(known)*leastLines <= len(sample)
}

// Part is the lines with one prefix, without it.
type Part struct {
	Prefix
	Text    []byte
	Numbers []int32 // of its lines in the stream
}

// maxParts bounds the work on a stream. The lines of later prefixes keep them.
const maxParts = 200

// Split gathers the lines of each prefix, in the order in which the prefixes came.
// Lines with none stay where they were among the parts. Marks are returned apart.
func Split(lines iter.Seq[text.Line]) (parts []*Part, marks []text.Line) {
	known := map[Prefix]*Part{}
	var current *Part
	for line := range lines {
		if line.Role == text.Note {
			marks = append(marks, line)
			continue
		}
		p, rest := Cut(line.Text)
		isFull := len(parts) >= maxParts
		if known[p] == nil && isFull {
			p, rest = Prefix{}, line.Text
		}
		if line.Text != "" || current == nil {
			current = known[p]
		}
		if current == nil {
			delete(known, Prefix{}) // the next line with none comes after this part
			current = &Part{Prefix: p}
			known[p], parts = current, append(parts, current)
		}
		current.Text = append(append(current.Text, rest...), '\n')
		current.Numbers = append(current.Numbers, line.First)
	}
	return parts, marks
}
