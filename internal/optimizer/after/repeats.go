package after

import (
	"cmp"
	"slices"

	"token-optimizer/internal/fold/numbered"
	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/after/shown"
	"token-optimizer/internal/optimizer/deliver"
)

// A gap is worth its mark from this many lines and bytes.
const (
	leastGapLines = 3
	leastGapBytes = 160
)

// repeats finds what one result has in common with earlier ones, and then
// records what the model got of it. A nil repeats finds and records nothing.
type repeats struct {
	session session
	hasher  shown.Hasher
	record  shown.Record
	// marked is record.Lines for a view with the gaps left out.
	marked []shown.Line
	err    error
}

// gap is the lines from one index up to another, for which a mark can stand.
type gap struct{ from, to int }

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

// find takes note of a result's rows, and returns the gaps that may be left in them.
func (r *repeats) find(rows []numbered.Row, exact bool) []gap {
	if r == nil || r.err != nil {
		return nil
	}
	size := 0
	r.record.Lines = make([]shown.Line, len(rows))
	for i, row := range rows {
		r.record.Lines[i].Hash = r.hasher.Sum(row.Text)
		size += len(row.Text)
	}
	if size < deliver.MinSize/2 {
		return nil // no gap could pay for a header
	}
	memory := r.recall()
	// A model that asks again at once has not found the text that a mark pointed to.
	if memory.LastCall == r.record.Call {
		return nil
	}
	runs := memory.Runs(r.record.Lines, leastGapLines+2)
	if len(runs) == 0 {
		return nil
	}
	var gaps []gap
	kept := mustShow(rows, exact)
	r.marked = slices.Clone(r.record.Lines)
	for _, run := range runs {
		for _, g := range gapsIn(rows, kept, run.From, run.From+len(run.Earlier)) {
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
func gapsIn(rows []numbered.Row, kept []bool, from, to int) []gap {
	// A blank line at either end would tell the reader nothing of where the run is.
	for from < to && text.Blank(rows[from].Text) {
		from++
	}
	for from < to && text.Blank(rows[to-1].Text) {
		to--
	}
	var gaps []gap
	size, start := 0, from+1
	for i := start; i < to; i++ {
		if i < to-1 && !kept[i] {
			size += len(rows[i].Text) + 1
			continue
		}
		if i-start >= leastGapLines && size >= leastGapBytes {
			gaps = append(gaps, gap{start, i})
		}
		size, start = 0, i+1
	}
	return gaps
}

// longGap is the length from which a mark says how to recover its lines.
const longGap = 20

// mark spells the range as flags, since a bare one could be taken for the file's own line numbers.
func (g gap) mark() string {
	mark := text.MarkPrefix + text.Plural(g.to-g.from, "line")
	if g.to-g.from >= longGap {
		mark += " (" + text.Span{First: int32(g.from + 1), Last: int32(g.to)}.Flags() + ")"
	}
	return mark + ": same as shown earlier]"
}

func withMarks(rows []numbered.Row, gaps []gap) []numbered.Row {
	var out []numbered.Row
	copied := 0
	for _, g := range gaps {
		out = append(append(out, rows[copied:g.from]...), numbered.Row{Text: g.mark()})
		copied = g.to
	}
	return append(out, rows[copied:]...)
}

// close records what the model reads. After any fault all is forgotten, since a
// journal with a result missing would misjudge the age of the others.
func (r *repeats) close(o Outcome, native int) error {
	if r == nil {
		return nil
	}
	r.record.Tokens = uint32(native)
	if o.Replaced() {
		r.record.Tokens = uint32(o.DeliveredShown)
		switch o.Kind {
		case kindRepeat:
			r.record.Lines = r.marked
		case kindRead:
		default:
			r.record.Lines = nil // the view does not show them as they were
		}
	}
	if r.err == nil {
		r.err = r.session.Append(r.session.note(journalNote, ""), r.record.Encode())
	}
	if r.err != nil {
		r.session.forget()
	}
	return r.err
}
