package fold

import (
	"cmp"
	"iter"
	"slices"
	"sync"

	"token-optimizer/internal/fold/fit"
	"token-optimizer/internal/fold/logs"
	"token-optimizer/internal/fold/prefix"
	"token-optimizer/internal/fold/rules"
	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/shell/command"
)

// isPrefixed reports whether the stream is what other programs printed, behind a runner's prefix.
func (s *stream) isPrefixed() bool {
	one, ok := prefix.Recognise(s.sample)
	switch {
	case !ok:
		return false
	case one.Timed && !one.OfJob():
		// The times of a log are part of what it says. Those before a known tool's lines are not.
		if _, sure := logs.Recognise(s.sample); sure {
			return false
		}
		parts, _ := prefix.Split(s.source.All())
		return slices.ContainsFunc(parts, func(part *prefix.Part) bool { return s.under(part).filter().Specific })
	}
	return one.Timed || s.purpose == command.Unknown || s.purpose == command.Logging
}

// under returns the stream of one part. The command says nothing of what printed
// it, and its status nothing of how that ended.
func (s *stream) under(part *prefix.Part) *stream {
	source := text.NewScanner(asString(part.Text), s.stderr).Numbered(part.Numbers)
	sub := &stream{job: s.job, original: part.Text, stderr: s.stderr, source: source, sample: source.Head(sampleLines)}
	sub.line = command.Line{Opaque: true}
	if s.purpose != command.Logging {
		sub.purpose = command.Unknown
	}
	for line := range source.All() {
		if sub.in.ExitCode != 0 || text.Complaining(line.Text) {
			sub.in.ExitCode = 1
			break
		}
	}
	sub.filter = sync.OnceValue(func() *rules.Filter {
		return s.opt.Rules.Select(sub.line, sub.in.ExitCode != 0, asString(part.Text), "")
	})
	return sub
}

// asPrefixed says each prefix once, and folds what lies under it as a stream of its own.
func (s *stream) asPrefixed() draft {
	var parts []*prefix.Part
	marks, _ := s.filtered(func(lines iter.Seq[text.Line]) (marks []text.Line, _ bool) {
		parts, marks = prefix.Split(lines)
		return marks, true
	})
	drafts := make([]draft, len(parts))
	d := draft{}
	for i, part := range parts {
		drafts[i] = s.under(part).asMessages()
		drafts[i].original = part.Text
		if drafts[i].kind != kindText {
			d.kind = cmp.Or(d.kind, drafts[i].kind)
		}
	}
	joined := func() []text.Line {
		lines := slices.Clone(marks)
		for i, part := range parts {
			if i > 0 || part.Prefix != (prefix.Prefix{}) {
				lines = append(lines, part.Heading(text.Cover(drafts[i].lines)))
			}
			lines = append(lines, drafts[i].lines...)
		}
		return lines
	}
	d.lines = joined()
	d.shrink = func(budget fit.Budget) []text.Line {
		for i := 0; s.host.mostlyCut && i < len(drafts); i++ {
			drafts[i].fitInto(budget)
		}
		return s.choose(joined(), budget)
	}
	return d
}
