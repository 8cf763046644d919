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

// leastChatter is the shortest run of near-repeats that is collapsed outside a log.
const leastChatter = 20

func collapser(opt logs.Options) gatherer {
	return func(lines iter.Seq[text.Line]) ([]text.Line, bool) { return logs.Collapse(lines, opt), true }
}

func (s *stream) asLog(stamped bool) draft {
	opt := gentle
	if s.host.far {
		opt = longLog
	}
	opt.Stamped = stamped
	lines, _ := s.filtered(collapser(opt))
	lines = repeat.Fold(trace.Fold(lines))
	return draft{kind: kindLog, lines: lines, shrink: func(room fit.Room) []text.Line { return s.choose(lines, room) }}
}

// asText runs every general fold that finds something to do.
func (s *stream) asText() draft {
	d := draft{kind: s.filter().Kind}
	// A file that is read may be the record of a failure.
	succeeded := s.in.ExitCode == 0 && s.purpose != command.Content
	longText := longFailure
	if succeeded {
		longText = longSuccess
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
	d.shrink = func(room fit.Room) []text.Line {
		if held && s.host.far && s.isData(lines) {
			return s.outline(lines, room)
		}
		if !held || !s.host.far || text.Size(lines) <= room.Width*3/2 {
			return s.choose(lines, room)
		}
		collapsed := logs.Collapse(slices.Values(lines), longText)
		if succeeded && text.Size(collapsed) < text.Size(lines)/2 {
			room = room.Times(1, 2) // it went well, and it was mostly repetition
		}
		return room.Choose(collapsed)
	}
	return d
}

func (s *stream) general(lines []text.Line) (folded []text.Line, kind string) {
	lines = trace.Fold(diagnostic.DropSystemNotes(diff.PinHunks(lines)))
	lines, diagnostics := diagnostic.Group(lines)
	lines = repeat.Fold(diagnostic.TrimExcerpts(lines))
	if s.purpose != command.Enumerates {
		lines = text.Runs(lines, leastChatter, logs.IsChatter, func(run []text.Line) []text.Line {
			if !s.host.far && !logs.CountsOff(run) {
				return run
			}
			return text.Shorter(logs.Collapse(slices.Values(run), gentle), run)
		})
	}
	lines = repeat.Tags(listing.Long(tree.Regroup(lines), true))
	before := text.Size(lines)
	lines = listing.SharedFolders(s.tables(lines))
	switch {
	case diagnostics > 1:
		return lines, kindBuild
	case text.Size(lines) < before*9/10:
		return lines, kindTable
	}
	return lines, kindText
}

// tables squeezes tables, but not after a failure, where aligned text may be
// the two sides of an assertion.
func (s *stream) tables(lines []text.Line) []text.Line {
	if s.in.ExitCode != 0 {
		return lines
	}
	return table.Fold(lines)
}
