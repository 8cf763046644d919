package after

import (
	"cmp"
	"math"
	"slices"

	"token-optimizer/internal/fold/numbered"
	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/after/shown"
)

// A gap is worth its mark from this many lines and bytes.
const (
	leastGapLines = 2
	leastGapBytes = 72
	// headerBytes is about what the gaps of a result must save before they gain anything.
	headerBytes = 120
	// longGap is the length from which a mark says how to recover its lines.
	longGap = 30
)

// repeats finds what one result has in common with earlier ones, and then
// records what the model got of it. A nil repeats finds and records nothing.
type repeats struct {
	session session
	hasher  shown.Hasher
	record  shown.Record
	// searched is the lines that find was given, and marked the same for a view with the gaps left out.
	searched, marked []shown.Line
	err              error
}

// gap is the lines from one index up to another, and the mark that can stand for them.
type gap struct {
	from, to int
	mark     string
}

func (s session) openRepeats(call host.Call) *repeats {
	r := &repeats{session: s}
	shared, err := s.Tail(s.note(sharedNote, ""), 1)
	if len(shared) > 0 {
		return nil
	}
	key, noKey := s.Key()
	if r.err = cmp.Or(err, noKey); r.err == nil {
		r.hasher, r.err = shown.NewHasher(key)
	}
	if r.err == nil {
		r.record = shown.Record{Call: r.hasher.Sum(call.Input), Prompt: r.hasher.Sum(call.Prompt)}
	}
	return r
}

func (r *repeats) hashes(lines []text.Line) []shown.Line {
	hashed := make([]shown.Line, len(lines))
	for i := range lines {
		hashed[i].Hash = r.hasher.Sum(lines[i].Text)
	}
	return hashed
}

// find returns the gaps that may be left in lines. exact is set for the text of a file or a patch.
func (r *repeats) find(lines []text.Line, exact bool) []gap {
	if r == nil || r.err != nil {
		return nil
	}
	r.searched = r.hashes(lines)
	memory := r.recall()
	if memory.Retries(r.record.Call) {
		return nil
	}
	runs := memory.Runs(r.searched, leastGapLines+2)
	size := 0
	for _, run := range runs {
		size += max(text.Size(lines[run.From+1:run.From+len(run.Earlier)-1])-leastGapBytes/2, 0)
	}
	if size < headerBytes {
		return nil
	}
	var gaps []gap
	kept := mustShow(lines, exact)
	r.marked = slices.Clone(r.searched)
	for _, run := range runs {
		for _, g := range gapsIn(lines, kept, exact, run.From, run.From+len(run.Earlier)) {
			copy(r.marked[g.from:g.to], run.Earlier[g.from-run.From:])
			gaps = append(gaps, g)
		}
	}
	return gaps
}

func (r *repeats) recall() shown.Memory {
	end, err := r.session.Tail(r.session.note(journalNote, ""), shown.MaxRecall)
	memory, damage := shown.Recall(end, r.record.Prompt)
	r.err = cmp.Or(err, damage)
	return memory
}

// gapsIn returns the gaps in one run, whose first and last line stay.
func gapsIn(lines []text.Line, kept []bool, exact bool, from, to int) []gap {
	// A blank line at either end would tell the reader nothing of where the run is.
	for from < to && text.Blank(lines[from].Text) {
		from++
	}
	for from < to && text.Blank(lines[to-1].Text) {
		to--
	}
	var gaps []gap
	add := func(from, to int) {
		if to-from >= leastGapLines && text.Size(lines[from:to]) >= leastGapBytes {
			gaps = append(gaps, gap{from, to, markFor(text.Cover(lines[from:to]))})
		}
	}
	start := from + 1
	for i := start; i < to; i++ {
		if i < to-1 && !kept[i] {
			continue
		}
		// In a command's output, the row that is shown next keeps its heading.
		if at := start + lastHeading(lines[start:i], lines[i]); at >= start && !exact {
			add(start, at)
			start = at + 1
		}
		add(start, i)
		start = i + 1
	}
	return gaps
}

// markFor spells the range as flags, since a bare one could be taken for a file's own line numbers.
func markFor(span text.Span) string {
	mark := text.MarkPrefix + text.Plural(int(span.Count), "line")
	if span.Count >= longGap {
		mark += " (" + span.Flags() + ")"
	}
	return mark + ": shown earlier]"
}

// withMarks puts each gap's mark in its place.
func withMarks[Line numbered.Row | text.Line](lines []Line, gaps []gap, mark func(string) Line) []Line {
	var out []Line
	copied := 0
	for _, g := range gaps {
		out, copied = append(append(out, lines[copied:g.from]...), mark(g.mark)), g.to
	}
	return append(out, lines[copied:]...)
}

// plainLines splits output, changing nothing.
func plainLines(output string) []text.Line {
	return text.NewScanner(output, false).Verbatim().Head(math.MaxInt)
}

// close records what the model reads of a result. After any fault all is forgotten,
// since a journal with a result missing would misjudge the age of the others.
func (r *repeats) close(result host.Result, o Outcome, native int) error {
	if r == nil {
		return nil
	}
	r.record.Tokens = uint32(native)
	if o.Replaced() {
		r.record.Tokens = uint32(o.DeliveredShown)
	}
	switch {
	case r.err != nil:
	case o.marked:
		r.record.Lines = r.marked
	case result.Tool == host.File:
		r.record.Lines = r.searched
	case result.Tool == host.Shell, result.Tool == host.Poll:
		r.record.Lines = r.hashes(plainLines(cmp.Or(o.View, result.Preview, result.Body)))
	}
	if r.err == nil {
		r.err = r.session.Append(r.session.note(journalNote, ""), r.record.Encode())
	}
	if r.err != nil {
		r.session.forget()
	}
	return r.err
}
