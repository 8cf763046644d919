package fold

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"token-optimizer/internal/fold/diagnostic"
	"token-optimizer/internal/fold/diff"
	"token-optimizer/internal/fold/fit"
	"token-optimizer/internal/fold/listing"
	"token-optimizer/internal/fold/logs"
	"token-optimizer/internal/fold/repeat"
	"token-optimizer/internal/fold/table"
	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/fold/trace"
	"token-optimizer/internal/fold/tree"
	"token-optimizer/internal/shell/command"
)

// How hard near-repeats are collapsed. While Devin would show most of the
// output, every word and every distinct error stays.
var (
	gentle      = logs.Options{Words: math.MaxInt, Variants: math.MaxInt, Head: 1, Tail: 2}
	longLog     = logs.Options{Words: 48, Variants: 10, Head: 1, Tail: 3, Context: 1}
	longJSON    = logs.Options{Words: 48, Variants: 20, Head: 5, Tail: 5}
	longFailure = logs.Options{Sides: true, Words: 32, Variants: 200, Head: 10, Tail: 30, Context: 2}
	// The errors of a command that succeeded are ones that it could live with.
	longSuccess = logs.Options{PathsVary: true, Words: 32, Variants: 10, Head: 10, Tail: 30, Context: 1}
	oddRows     = logs.Options{Words: 32, Variants: 10}
)

// nearlyFits is the size, in percent of the budget, up to which lines are chosen and not collapsed.
const nearlyFits = 150

// leastChatter is the shortest run of near-repeats that is collapsed outside a log.
const leastChatter = 20

func collapser(opt logs.Options) gatherer {
	return func(lines iter.Seq[text.Line]) ([]text.Line, bool) { return logs.Collapse(lines, opt), true }
}

// withLists returns opt with room for the values of the errors that it does not show.
func (s *stream) withLists(opt logs.Options) logs.Options {
	opt.Listed = s.opt.Cut.Limit / listedShare
	return opt
}

// listedShare is the part of the host's limit, one in so many, that lists of values may take.
const listedShare = 3

func (s *stream) asLog() draft {
	opt := gentle
	if s.host.mostlyCut {
		opt = s.withLists(longLog)
	}
	opt.Stamped, _ = logs.Recognise(s.sample)
	lines, _ := s.filtered(collapser(opt))
	lines = repeat.Fold(trace.Fold(lines))
	return draft{kind: kindLog, lines: lines, shrink: func(budget fit.Budget) []text.Line {
		if s.host.mostlyCut {
			return budget.ChooseEvents(lines, logs.Kinds)
		}
		return s.choose(lines, budget)
	}}
}

// asText runs every general fold that finds something to do.
func (s *stream) asText() draft {
	d := draft{kind: s.filter().Kind}
	succeeded := s.in.ExitCode == 0
	longText := s.withLists(longFailure)
	if succeeded {
		longText = s.withLists(longSuccess)
	}
	// The rules' marks go in last, so that none stands in the way of a fold.
	var kind string
	thenGeneral := func(gather gatherer) gatherer {
		return func(source iter.Seq[text.Line]) ([]text.Line, bool) {
			lines, ok := gather(source)
			lines, kind = s.general(lines)
			return lines, ok
		}
	}
	lines, held := s.filtered(thenGeneral(collect))
	if !held {
		lines, _ = s.filtered(thenGeneral(collapser(longText)))
	}
	d.lines, d.kind = lines, cmp.Or(d.kind, kind)
	if !s.host.mostlyCut || text.Size(lines) <= s.opt.Cut.Limit {
		d.lines = forms(lines)
	}
	formed := d.lines
	d.shrink = func(budget fit.Budget) []text.Line {
		switch {
		case !s.host.mostlyCut:
			return s.choose(formed, budget)
		case held && s.isData(lines):
			return forms(s.outline(lines, budget))
		case !held, text.Size(lines) <= budget.Percent(nearlyFits).Width:
			return forms(budget.Choose(lines))
		}
		collapsed := logs.Collapse(slices.Values(lines), longText)
		if succeeded && !text.AtLeast(text.Half, text.Size(collapsed), text.Size(lines)) {
			budget = budget.Percent(text.Half) // it went well, and it was mostly repetition
		}
		if stamped, _ := logs.Recognise(s.sample); stamped {
			return budget.ChooseEvents(collapsed, logs.Kinds)
		}
		return forms(budget.Choose(collapsed))
	}
	return d
}

// forms says once what neighbouring lines share, unless that saves too little to be worth the reading.
func forms(lines []text.Line) []text.Line {
	if formed := table.Forms(lines); !text.AtLeast(text.NearlyAll, text.Size(formed), text.Size(lines)) {
		return formed
	}
	return lines
}

func (s *stream) general(lines []text.Line) (folded []text.Line, kind string) {
	lines = trace.Fold(diagnostic.DropSystemNotes(diff.PinHunks(lines)))
	if s.purpose != command.Enumerates {
		lines = logs.Steps(logs.Passes(lines))
	}
	lines, diagnostics := diagnostic.Group(lines)
	lines = repeat.Fold(tree.Regroup(diagnostic.TrimExcerpts(lines)))
	if s.purpose != command.Enumerates {
		lines = text.Runs(lines, leastChatter, logs.IsChatter, s.chatter)
		lines = repeat.Blocks(repeat.Flags(lines), s.in.ExitCode != 0)
	}
	lines = repeat.Tags(listing.Long(lines, true))
	before := text.Size(lines)
	lines = s.tables(lines)
	switch {
	case diagnostics > 1:
		return lines, kindBuild
	case !text.AtLeast(text.NearlyAll, text.Size(lines), before):
		return lines, kindTable
	}
	return lines, kindText
}

// chatter collapses a run of like lines that count something off. Other values
// are results or IDs: they stay if the host would show them, and are listed if not.
func (s *stream) chatter(run []text.Line) []text.Line {
	opt := gentle
	if !logs.CountsOff(run) {
		if s.host.whole {
			return run
		}
		opt = logs.Options{Records: true, Variants: 1, Listed: s.opt.Cut.Limit}
	}
	return text.Shorter(logs.Collapse(slices.Values(run), opt), run)
}

// tables squeezes tables, but not after a failure, where aligned text may be
// the two sides of an assertion.
func (s *stream) tables(lines []text.Line) []text.Line {
	if s.in.ExitCode != 0 {
		return lines
	}
	return table.Fold(lines)
}
