package fold

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"token-optimizer/internal/fold/diff"
	"token-optimizer/internal/fold/fit"
	"token-optimizer/internal/fold/history"
	"token-optimizer/internal/fold/jsonpack"
	"token-optimizer/internal/fold/listing"
	"token-optimizer/internal/fold/logs"
	"token-optimizer/internal/fold/repeat"
	"token-optimizer/internal/fold/rules"
	"token-optimizer/internal/fold/search"
	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/fold/tree"
	"token-optimizer/internal/shell/command"
)

// How much of a stream decides its shape.
const (
	sampleLines = 200
	sampleBytes = 32 << 10
)

// How many times smaller regrouping may make a search, and any other output.
const (
	searchGain = 4
	mostGain   = 8
)

// leastSummary is the part of the budget, one in so many, that the index of the longest output fills.
const leastSummary = 4

// stream is one stream on its way down the ladder.
type stream struct {
	job
	original []byte
	stderr   bool
	source   text.Scanner
	sample   []text.Line
	filter   func() *rules.Filter
}

// draft picks the fold that suits a stream.
func (j job) draft(original []byte, stderr bool, filter func() *rules.Filter) draft {
	if len(original) == 0 || !utf8.Valid(original) {
		return draft{original: original}
	}
	source := text.NewScanner(asString(original), stderr)
	s := &stream{job: j, original: original, stderr: stderr, source: source, filter: filter}
	if stderr && s.purpose != command.Logging {
		s.purpose = command.Unknown // what a command is for says nothing of its complaints
	}
	s.sample = text.NewScanner(text.Prefix(asString(original), sampleBytes), stderr).Head(sampleLines)
	d := s.byShape()
	d.original = original
	return d
}

func (s *stream) byShape() draft {
	switch {
	case s.purpose == command.Content && s.host.whole:
		return draft{kind: kindExact}
	case s.line.Chosen:
		return s.asChosen()
	case diff.Recognise(s.sample):
		return s.asDiff()
	case s.purpose == command.Content:
		return s.asContent()
	case s.purpose == command.Searching && search.Headed(s.sample):
		return s.asSearch(search.Flatten(s.source.All()))
	case s.purpose == command.Searching && !s.line.Tool().HasShort("h") && search.Recognise(s.sample, true):
		return s.asSearch(s.source.All())
	case s.purpose == command.Searching:
		return s.asStretches()
	case s.purpose == command.Naming || listing.Recognise(s.sample):
		return s.asListing()
	case tree.Recognise(s.sample):
		return s.asTree()
	case history.Recognise(s.sample):
		return s.asHistory()
	case s.isPrefixed():
		return s.asPrefixed()
	case s.isLog():
		return s.asLog()
	case jsonpack.Recognise(s.sample) && (!jsonpack.IsLines(s.sample) || !s.filter().Specific):
		return s.asJSON()
	case s.stderr || s.in.ExitCode != 0:
	case s.isSource():
		return s.asSource()
	case s.filter().Specific:
	case search.Recognise(s.sample, false) && !text.Mostly(s.sample, text.Some, isDiagnostic):
		return s.asSearch(s.source.All())
	case isRecords(s.sample):
		return s.asStretches()
	}
	return s.asText()
}

// isLog reports whether the stream is a log, and no known tool's report.
func (s *stream) isLog() bool {
	stamped, sure := logs.Recognise(s.sample)
	if s.purpose == command.Logging {
		return stamped || !s.filter().Specific
	}
	return sure && !s.filter().Specific
}

// asMessages folds what a program said of its work.
func (s *stream) asMessages() draft {
	if s.isLog() {
		return s.asLog()
	}
	return s.asText()
}

// isDiagnostic tells "a.c:1:2: message" from a match, whose text starts right after the number.
func isDiagnostic(line string) bool {
	place, message, _ := strings.Cut(line, ": ")
	hasColumn := strings.Count(place, ":") > 1
	return !strings.Contains(place, " ") && (hasColumn || text.HasAnyPrefix(message, "error", "warning", "note"))
}

// summary is the part of the budget that an index of far too much output may
// fill: all at first, and then less, as the
// longer the output, the less a part of it is worth.
func (s *stream) summary(budget fit.Budget) fit.Budget {
	whole := mostlyCutFrom * s.opt.Cut.Limit
	return budget.Times(whole, min(max(len(s.original), whole), leastSummary*whole))
}

func (s *stream) asDiff() draft {
	source := s.source
	if !strings.Contains(text.Prefix(asString(s.original), 200), "\x1b[") {
		source = source.Verbatim()
	}
	return draft{kind: kindDiff, shrink: func(budget fit.Budget) []text.Line {
		patch := diff.Parse(source, s.line.Tool().Args)
		if lines, ok := patch.WithoutGenerated(budget); ok {
			return lines
		}
		if !s.host.mostlyCut {
			return nil
		}
		return budget.Choose(patch.Index(budget, s.summary(budget).Width))
	}}
}

// regroupable returns the lines of the stream, unless they are too many to fit however they are regrouped.
func (s *stream) regroupable() ([]text.Line, bool) {
	if len(s.original)/mostGain > s.opt.Cut.Limit {
		return nil, false
	}
	return collect(s.source.All())
}

// searchMayFit reports whether a search is worth regrouping whole. A far too
// long one is not, if its start alone overflows once it is regrouped.
func (s *stream) searchMayFit() bool {
	size := len(s.original)
	if size/searchGain <= s.opt.Cut.Limit {
		return true
	}
	if size > maxHeldBytes {
		return false
	}
	start := text.NewScanner(text.Prefix(asString(s.original), mostlyCutFrom*s.opt.Cut.Limit), s.stderr)
	return text.Width(text.Join(search.Regroup(slices.Collect(start.All())))) <= s.opt.Cut.Limit
}

func (s *stream) asSearch(source iter.Seq[text.Line]) draft {
	d := draft{kind: kindSearch}
	var lines []text.Line
	ok := s.searchMayFit()
	if ok {
		lines, ok = collect(source)
	}
	if ok {
		d.lines = search.Regroup(lines)
	}
	d.shrink = func(budget fit.Budget) []text.Line {
		if s.host.mostlyCut || !ok {
			return budget.Choose(search.NewIndex(source).Fit(s.summary(budget)))
		}
		index := func(middle []text.Line) []text.Line {
			return search.NewIndex(slices.Values(middle)).Counts(budget.Percent(text.Quarter))
		}
		if view, ok := budget.AroundMiddle(lines, s.host.seen(s.stderr), search.Regroup, index); ok {
			return view
		}
		return s.choose(d.lines, budget)
	}
	return d
}

// needsIndex reports whether too little of a listing would be shown, even regrouped.
func (s *stream) needsIndex(regrouped []text.Line, budget fit.Budget) bool {
	return s.host.mostlyCut && (regrouped == nil || text.Size(regrouped) > budget.Percent(nearlyFits).Width)
}

func (s *stream) asListing() draft {
	ordered := slices.ContainsFunc(s.line.Calls, command.Call.Sorts)
	regroup := func(lines []text.Line) []text.Line {
		if ordered {
			return s.tables(listing.RegroupInOrder(listing.Long(lines, true)))
		}
		return s.tables(listing.Regroup(listing.Long(lines, false)))
	}
	d := draft{kind: kindListing}
	if lines, ok := s.regroupable(); ok {
		d.lines = regroup(lines)
	}
	d.shrink = func(budget fit.Budget) []text.Line {
		if s.needsIndex(d.lines, budget) {
			if index := listing.NewIndex(s.source.All()); !index.Flat() {
				return budget.Choose(index.Fit(s.summary(budget)))
			}
		}
		if d.lines == nil {
			return budget.EndsAndComplaints(s.source)
		}
		return s.choose(d.lines, budget)
	}
	return d
}

func (s *stream) asTree() draft {
	d := draft{kind: kindListing}
	if lines, ok := s.filtered(collect); ok {
		d.lines = repeat.Fold(tree.Regroup(lines))
	}
	d.shrink = func(budget fit.Budget) []text.Line {
		if s.host.mostlyCut {
			if view, ok := tree.Prune(s.source.All(), budget.Percent(text.Half)); ok {
				return view
			}
		}
		if d.lines == nil {
			return budget.EndsAndComplaints(s.source)
		}
		return s.choose(d.lines, budget)
	}
	return d
}

func (s *stream) asHistory() draft {
	d := draft{kind: kindVCS}
	if lines, ok := collect(s.source.All()); ok {
		d.lines = history.Fold(lines)
	}
	d.shrink = func(budget fit.Budget) []text.Line {
		switch {
		case d.lines == nil:
			return budget.EndsAndComplaints(s.source)
		case s.host.mostlyCut:
			// A commit that mentions an error is no more wanted than another.
			return budget.WithComplaints(s.source, func(budget fit.Budget) []text.Line { return budget.Inward(d.lines) })
		}
		return s.choose(d.lines, budget)
	}
	return d
}

func (s *stream) asJSON() draft {
	d := draft{kind: kindJSON}
	if len(s.original)/mostGain <= s.opt.Cut.Limit {
		d.lines, _ = collect(jsonpack.Pack(s.source.All()))
	}
	d.shrink = func(budget fit.Budget) []text.Line {
		if !s.host.mostlyCut && d.lines != nil {
			return s.choose(d.lines, budget)
		}
		if s.purpose == command.Content && !jsonpack.IsLines(s.sample) {
			return s.asStretches().shrink(budget) // a file's line out of its place would mean nothing
		}
		return budget.Choose(logs.Collapse(jsonpack.Pack(s.source.All()), longJSON))
	}
	return d
}

// choose picks among lines that do not fit. Where the original is not far over
// the limit, Devin's own cut shows most of it, and a view must show all of that
// too, unless that cut would hide an error.
func (s *stream) choose(lines []text.Line, budget fit.Budget) []text.Line {
	if s.host.mostlyCut {
		return budget.Choose(lines)
	}
	if view, ok := budget.ChooseBeyond(lines, s.host.seen(s.stderr)); ok {
		return view
	}
	return nil
}

// Bounds on the lines that are held for the folds that need them all at once.
const (
	maxHeldLines = 20000
	maxHeldBytes = 512 << 10
)

// gatherer reads lines into memory, or reports that it cannot.
type gatherer func(iter.Seq[text.Line]) ([]text.Line, bool)

// collect returns all the lines, or false if they are too many to hold.
func collect(lines iter.Seq[text.Line]) ([]text.Line, bool) {
	var held []text.Line
	size := 0
	for line := range lines {
		if size += len(line.Text); size > maxHeldBytes || len(held) == maxHeldLines {
			return nil, false
		}
		held = append(held, line)
	}
	return held, true
}

// filtered passes the lines that the rules leave through gather, and adds the rules' marks.
func (s *stream) filtered(gather gatherer) ([]text.Line, bool) {
	run := s.filter().Start(s.source)
	lines, ok := gather(run.Lines())
	if !ok {
		return nil, false
	}
	for _, line := range run.Rest() {
		lines = text.Insert(lines, line)
	}
	return lines, true
}
