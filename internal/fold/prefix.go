package fold

import (
	"slices"
	"strings"

	"token-optimizer/internal/fold/rules"
	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/fold/view"
	"token-optimizer/internal/shell/command"
)

// unprefixed returns the stream without a runner's prefixes, if what lies under them is a CI job or the output
// of a tool that a rule knows. The command then says nothing of what printed it, and its status nothing of how that ended.
func (s *stream) unprefixed() *view.Source {
	const leastLines, mostParts = 6, 40 // that the average part has; that are searched for the signatures of rules
	sample := s.sample
	hasPrefix := func(line string) bool { prefix, _ := cutPrefix(line); return prefix != view.Prefix{} }
	if !hasPrefix(sample[len(sample)/2]) || !text.Mostly(sample, most, hasPrefix) {
		return nil
	}
	first, _ := cutPrefix(sample[len(sample)/2])
	isJob := strings.Contains(first.Label, "\t")
	if !isJob && looksLikeLog(sample) {
		return nil // the times of a log are part of what it says
	}
	source := view.Output(s.original)
	source.Unprefix(cutPrefix)
	var parts []string
	for from, to := 0, 0; from < len(source.Lines); from = to {
		for to < len(source.Lines) && source.PrefixOf(to) == source.PrefixOf(from) {
			to++
		}
		parts = append(parts, strings.Join(source.Lines[from:to], "\n"))
	}
	failed := s.ExitCode != 0 || slices.ContainsFunc(source.Lines, text.IsErrorReport)
	filter := s.Rules.Select(command.Line{Opaque: true}, failed, parts[max(len(parts)-mostParts, 0):]...)
	if len(parts)*leastLines > len(source.Lines) || !isJob && !filter.Specific {
		return nil
	}
	if s.filter = func() *rules.Filter { return filter }; failed {
		s.ExitCode = 1
	}
	return source
}

// cutPrefix knows the prefixes of GitHub Actions, GitLab, Docker, Compose and the task runners of monorepos.
func cutPrefix(line string) (view.Prefix, string) {
	first, rest, _ := strings.Cut(line, " ")
	second, third, _ := strings.Cut(text.Unindent(rest), " ")
	both := line[:len(line)-len(text.Unindent(rest))+len(second)]
	if cells := strings.SplitN(line, "\t", 3); len(cells) == 3 {
		if stamp, said, _ := strings.Cut(cells[2], " "); isTime(stamp) {
			return view.Prefix{Label: line[:len(line)-len(cells[2])-1], Timed: true}, said
		}
	}
	switch name := strings.Trim(first, "[]:@"); {
	case isTime(first):
		if len(second) == len("01O") && text.Digits(second) == len("01") && text.IsAt(second, len("01"), "OE") {
			return view.Prefix{Label: second, Timed: true}, third
		}
		if inner, said := cutPrefix(rest); !inner.Timed && strings.HasSuffix(inner.Label, "|") {
			return view.Prefix{Label: inner.Label, Timed: true}, said
		}
		return view.Prefix{Timed: true}, rest
	case text.IsAt(first, 0, "#") && text.IsNumber(first[1:]) && strings.Contains(second, ".") && text.Only(second, "0123456789."):
		return view.Prefix{Label: first, Timed: true}, third
	case text.Letters(name) == 0 || text.HasExtension(name) || strings.ToUpper(name) == name || text.MentionsProblem(name):
	case second == "|", strings.Contains(name, "/") && first == name && strings.HasSuffix(second, ":"):
		return view.Prefix{Label: both}, third
	case first[0] == '[' && strings.Contains(first, "]"), strings.HasSuffix(first, ":") && strings.Contains(name, ":") && !strings.Contains(name, "."):
		return view.Prefix{Label: first}, rest
	}
	return view.Prefix{}, line
}

// isTime recognises 2026-03-01T10:00:00.1234567Z and 10:00:00, perhaps in brackets.
func isTime(word string) bool {
	word = strings.Trim(word, "\ufeff[]")
	return (text.IsAt(word, len("10"), ":") || text.IsAt(word, len("2026-03-01"), "T")) && strings.Count(word, ":") == 2 && text.Only(word, "0123456789-:.TZ")
}
