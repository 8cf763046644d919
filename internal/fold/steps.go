package fold

import (
	"cmp"
	"strings"

	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/fold/view"
	"token-optimizer/internal/shell/command"
)

// The values of Result.Kind that come from the output's form. A rule's own kind can appear there too.
const (
	kindExact   = "exact"
	kindText    = "text"
	kindSearch  = "search"
	kindListing = "listing"
	kindDiff    = "diff"
	kindJSON    = "json"
	kindLog     = "log"
	kindTable   = "table"
	kindVCS     = "vcs"
	kindBuild   = "build"
	kindRepeat  = "repeat"
)

// step is a fold. It adds pieces to the stream's plan.
type step func(*stream)

// recipe is how one form of output is folded.
type recipe struct {
	kind string
	// omit leaves out noise, and factor then says once what the remaining lines share.
	omit, factor []step
	paths        view.Shortening
	// rank puts the lines in the order in which they are shown, if they do not all fit.
	rank func(*stream, budget) ranking
}

func recipeFor(f form) recipe {
	regroup := []step{packJSON, longListings, trees, templates}
	switch f {
	case file:
		return recipe{kind: kindExact, rank: rankFile}
	case patch:
		return recipe{kind: kindDiff, omit: []step{generatedFiles}, rank: rankPatch}
	case blame:
		return recipe{kind: kindVCS, factor: []step{blamedLines}, rank: rankFile}
	case document:
		return recipe{kind: kindJSON, factor: []step{packJSON}, rank: rankRows}
	case search:
		return recipe{kind: kindSearch, factor: []step{matches, longListings}, paths: view.AtStart, rank: rankSearch}
	case listing:
		return recipe{kind: kindListing, factor: []step{longListings, names}, paths: view.Everywhere, rank: rankListing}
	case picked:
		return recipe{kind: kindText, factor: []step{longListings}}
	case rows:
		return recipe{kind: kindTable, omit: []step{applyRules}, factor: regroup, paths: view.Everywhere, rank: rankRows}
	case log:
		omit := []step{applyRules, tellingColour, copies, alikeEntries, stackTraces}
		return recipe{kind: kindLog, omit: omit, paths: view.Everywhere, rank: rankMessages}
	}
	omit := []step{applyRules, passingLogs, systemNotes, stackTraces, diagnostics, excerpts, pinAssertions, tellingColour, copies, alikeSteps}
	return recipe{kind: kindText, omit: omit, factor: regroup, paths: view.Everywhere, rank: rankMessages}
}

// stream is stdout or stderr on its way to a view.
type stream struct {
	job
	*view.Plan
	recipe
	room     room
	original string
	purpose  command.Purpose
	sample   []string // the first lines, once they are needed
}

func newStream(j job, original string, stderr bool, r room) *stream {
	s := &stream{job: j, room: r, original: original, purpose: j.line.Purpose}
	if stderr && s.purpose != command.Logging {
		s.purpose = command.Unknown // what a command is for says nothing of its complaints
	}
	f := s.classify(stderr)
	var source *view.Source
	if !s.Lossless && !s.line.Chosen && (f == messages || f == log || f == rows) {
		source = s.unprefixed()
	}
	switch quotes := f == file || f == patch || f == blame || f == search || f == picked; {
	case source != nil:
		f = messages
	case quotes && !isRedrawn(original):
		source = view.Exact(original)
	default:
		source = view.Output(original)
	}
	s.Plan, s.recipe = view.NewPlan(source), recipeFor(f)
	s.Source.Stderr, s.Truncated = stderr, r.truncated
	if s.Paths = s.paths; f == messages || f == rows || f == log {
		s.pinHunks()
		s.kind = cmp.Or(s.filter().Kind, s.kind)
	}
	return s
}

// isRedrawn reports whether text that may be quoted still has to be read as output:
// it has colour, or all its lines end in CRLF, which a view that loses nothing puts back.
func isRedrawn(original string) bool {
	return strings.Contains(original[:min(len(original), sampleBytes)], "\x1b[") ||
		strings.Contains(original, "\r\n") && strings.Count(original, "\r") == strings.Count(original, "\n")
}

// fold takes the stream through its recipe. A view with no text means that the original stays.
func (s *stream) fold(b budget) (view.View, error) {
	if !s.Lossless && s.leaveOutKnown() {
		s.kind = kindRepeat
	} else if len(s.factor) == 0 && s.paths == view.Nowhere && !s.Truncated {
		return view.View{}, nil
	}
	for _, step := range s.omit {
		if !s.Lossless {
			step(s)
		}
	}
	if s.Truncated && s.rank != nil && !s.Lossless {
		return s.fit(b)
	}
	v, err := s.print()
	if s.Lossless && v.Loss != view.Lossless {
		return view.View{}, err
	}
	return v, err
}

func (s *stream) leaveOutKnown() bool {
	return s.Repeats != nil && !s.Source.Stderr && !s.Truncated && s.Repeats(s.Plan)
}

// print factors the lines that the plan keeps, and has it checked.
func (s *stream) print() (view.View, error) {
	for _, step := range s.factor {
		step(s)
	}
	return s.Print()
}

func applyRules(s *stream) {
	s.filter().Unwrap(s.Source)
	s.filter().Apply(s.Plan)
}

func tellingColour(s *stream) { s.KeepTellingColour() }

// pinHunks protects the hunks of a patch that other output quotes.
func (s *stream) pinHunks() {
	inside := false
	for i, line := range s.Lines {
		if inside = strings.HasPrefix(line, "@@ ") || inside && (line == "" || text.IsAt(line, 0, ` +-\`)); inside {
			s.Pin(i)
		}
	}
}

// pinAssertions protects the sides of an assertion in a failure. A side may run on to the end of
// its paragraph with nothing to show it, and its spacing and every row of it matter.
func pinAssertions(s *stream) {
	const before, longest = 2, 60
	for i, until := 0, 0; i < len(s.Lines) && s.ExitCode != 0; i++ {
		if s.Free(i) && text.Comparing(s.Lines[i]) {
			for at := i - before; at <= i; at++ {
				s.Pin(at)
			}
			until = i + longest
		} else if text.Blank(s.Lines[i]) || s.room.mostlyHidden {
			until = 0
		} else if i < until {
			s.Pin(i)
		}
	}
}

// runs calls fold with each longest run of at least so many free lines that pass the test.
func (s *stream) runs(least int, test func(line string) bool, fold func(from, to int)) {
	for from := 0; from < len(s.Lines); from++ {
		to := from
		for s.Free(to) && test(s.Lines[to]) {
			to++
		}
		if to-from >= least {
			fold(from, to)
		}
		from = max(from, to)
	}
}

// omitAll offers to leave out lines under a label, if the test accounts for each.
func (s *stream) omitAll(lines []int, label string, test func(i int) bool) {
	s.Offer(view.Rule{Lines: lines, Label: label, Matches: test})
}
