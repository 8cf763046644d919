package repeats

import (
	"slices"

	"token-optimizer/internal/fold/view"
)

const (
	// leastBytes is the size from which lines cost clearly more than their marker.
	leastBytes = 160
	// contextLines stay on each side of a change.
	contextLines = 2
)

// Files returns a plan that leaves out the repeats among the lines of files that the result shows, or nil if there are none.
func (t *Tracker) Files() *view.Plan {
	plan, found := view.NewPlan(t.body), false
	for i := range t.parts {
		found = t.mark(plan, &t.parts[i]) || found
	}
	if !found {
		return nil
	}
	return plan
}

// Output adds to the plan for a command's output the lines that are the same as in its last run, and reports whether there are any.
func (t *Tracker) Output(plan *view.Plan) bool {
	if t.command == (source{}) {
		return false
	}
	p := t.output(plan)
	return t.mark(plan, &p)
}

func (t *Tracker) mark(plan *view.Plan, p *part) (found bool) {
	if p.whole || len(p.lines) < view.LeastRepeat {
		return false
	}
	m := t.recall(p.source)
	if len(m.lines)+len(m.edits) == 0 {
		return false
	}
	stays := mustShow(p.lines, p.file)
	m.keepAskedFor(p.at, p.hashes, stays)
	for _, text := range m.lost {
		text.show(p.lines, t.base, stays)
	}
	// What was seen comes first: an edit may have copied it, and then have been undone.
	for n, text := range slices.Backward(append(m.edits, m.lines)) {
		isEdit := n < len(m.edits)
		for _, r := range match(text, p.hashes, p.at) {
			for _, gap := range p.gaps(p.withoutContext(r, text, isEdit), func(i int) bool { return stays[i] || !plan.Kept(p.from+i) }) {
				had := text[gap.was:][:gap.to-gap.from]
				found = plan.Offer(view.Repeat{
					Lines: view.Span(p.from+gap.from, p.from+gap.to), Of: p.file, First: p.at + gap.from + 1, Was: gap.was + 1,
					How: origin(had, isEdit),
					Has: func(i int) bool { return had[i-p.from-gap.from].is(p.hashes[i-p.from]) },
				}) || found
			}
			for i := r.from; i < r.to; i++ {
				stays[i] = true
			}
		}
	}
	return found
}

func origin(had []hash, isEdit bool) view.Origin {
	switch {
	case isEdit:
		return view.Edited
	case !slices.ContainsFunc(had, func(h hash) bool { return h&own != 0 }):
		return view.Seen
	case slices.ContainsFunc(had, func(h hash) bool { return h&own == 0 }):
		return view.SeenOrWritten
	default:
		return view.Written
	}
}

// withoutContext shortens a run at each end where something has changed, even if that is only that lines
// are gone. The text of an edit has no numbers, so its first and last line stay to say which lines are meant.
func (p *part) withoutContext(r run, earlier []hash, isEdit bool) run {
	context := func(shownNext bool, was int) int {
		switch had := was >= 0 && was < len(earlier) && earlier[was] != 0; {
		case shownNext && had:
			return contextLines
		case shownNext, had, isEdit:
			return 1
		default:
			return 0
		}
	}
	before, after := context(r.from > 0, r.was-1), context(r.to < len(p.lines), r.was+r.to-r.from)
	return run{r.from + before, r.to - after, r.was + before}
}

// gaps divides a run at the lines that stay, and returns the pieces that are worth a marker.
func (p *part) gaps(r run, stays func(int) bool) []run {
	var gaps []run
	start, size := r.from, 0
	for i := r.from; i <= r.to; i++ {
		if i < r.to && !stays(i) {
			size += len(p.lines[i]) + 1
			continue
		}
		if i-start >= view.LeastRepeat && size >= leastBytes {
			gaps = append(gaps, run{start, i, r.was + start - r.from})
		}
		start, size = i+1, 0
	}
	return gaps
}
