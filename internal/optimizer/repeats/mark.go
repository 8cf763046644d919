package repeats

import (
	"slices"

	"token-optimizer/internal/fold/view"
)

const (
	leastLines = view.LeastRepeat
	// leastBytes is the size from which lines cost clearly more than their marker.
	leastBytes = 160
	// contextLines stay on each side of a change.
	contextLines = 2
)

// Files returns a plan that leaves out the repeats among the lines of files that the result shows, or nil if there are none.
func (t *Tracker) Files() *view.Plan {
	if len(t.parts) == 0 {
		return nil
	}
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
	if t.command == 0 {
		return false
	}
	t.parts = []part{t.output(plan)}
	return t.mark(plan, &t.parts[0])
}

func (t *Tracker) mark(plan *view.Plan, p *part) bool {
	if p.marks = nil; p.whole || len(p.lines) < leastLines {
		return false
	}
	m, runs := p.echoed()
	if m == nil {
		if m = t.recall(p.source.id); m.asksAgain(p.at, len(p.lines)) {
			return false
		}
		runs = m.withContext(m.runs(p.at, p.hashes), p)
	}
	if len(runs) == 0 {
		return false
	}
	stays := mustShow(p.lines, p.name)
	for i := range stays {
		stays[i] = stays[i] || !plan.Kept(p.from+i)
	}
	for _, r := range runs {
		for _, gap := range p.gaps(r, stays) {
			had := m[gap.was:][:gap.to-gap.from]
			repeat := view.Repeat{
				Lines: view.Span(p.from+gap.from, p.from+gap.to), Of: p.name, First: p.at + gap.from + 1, Was: gap.was + 1,
				How: p.origin(had),
				Has: func(i int) bool { return had[i-p.from-gap.from].is(p.hashes[i-p.from]) },
			}
			if plan.Offer(repeat) {
				p.marks = append(p.marks, gap)
			}
		}
	}
	return len(p.marks) > 0
}

func (p *part) origin(had memory) view.Origin {
	isOwn := func(h hash) bool { return h&own != 0 }
	switch {
	case p.echo != run{}:
		return view.JustWritten
	case !slices.ContainsFunc(had, isOwn):
		return view.Seen
	case slices.ContainsFunc(had, func(h hash) bool { return !isOwn(h) }):
		return view.SeenOrWritten
	default:
		return view.Written
	}
}

// echoed returns, for the result of an edit, what the agent has just written. Its
// first and last line stay, so that the agent sees how it joins the rest of the file.
func (p *part) echoed() (memory, []run) {
	if p.echo == (run{}) {
		return nil, nil
	}
	m := make(memory, p.at+p.echo.to)
	for i := p.echo.from; i < p.echo.to; i++ {
		m[p.at+i] = p.hashes[i] | own
	}
	return m, []run{{p.echo.from + 1, p.echo.to - 1, p.at + p.echo.from + 1}}
}

// withContext shortens each run at an end where something has changed, even if that is only that lines are gone.
func (m memory) withContext(runs []run, p *part) []run {
	context := func(shownNext bool, was int) int {
		switch had := was >= 0 && was < len(m) && m[was] != 0; {
		case shownNext && had:
			return contextLines
		case shownNext || had:
			return 1
		default:
			return 0
		}
	}
	for i, r := range runs {
		before, after := context(r.from > 0, r.was-1), context(r.to < len(p.lines), r.was+r.to-r.from)
		runs[i] = run{r.from + before, r.to - after, r.was + before}
	}
	return runs
}

// gaps divides a run at the lines that stay, and returns the pieces that are worth a marker.
func (p *part) gaps(r run, stays []bool) []run {
	var gaps []run
	add := func(from, to int) {
		size := 0
		for i := from; i < to; i++ {
			size += len(p.lines[i]) + 1
		}
		if to-from >= leastLines && size >= leastBytes {
			gaps = append(gaps, run{from, to, r.was + from - r.from})
		}
	}
	start := r.from
	for i := r.from; i <= r.to; i++ {
		if i < r.to && !stays[i] {
			continue
		}
		// In a command's output, the row that is shown next keeps its heading.
		if p.name == "" && i < len(p.lines) {
			if at := lastHeading(p.lines[start:i], p.lines[i]); at >= 0 {
				add(start, start+at)
				start += at + 1
			}
		}
		add(start, i)
		start = i + 1
	}
	return gaps
}
