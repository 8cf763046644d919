package repeats

import (
	"path/filepath"
	"slices"

	"token-optimizer/internal/fold/view"
	"token-optimizer/internal/host"
	"token-optimizer/internal/shell"
)

// part is some lines of one source that follow each other in a result.
type part struct {
	source source
	// file is what a marker calls the source, if that is a file.
	file string
	// from is the index of the first line in the result, and at its index in the source.
	from, at int
	lines    []string
	hashes   []hash
	toEnd    bool
	// whole is set where no line may be left out.
	whole bool
}

const (
	// shortRead is the most lines of a ranged read that is taken to be for an edit, and so stays whole.
	shortRead = 30
	// maxLine bounds the line numbers that are tracked, and so the memory of one source.
	maxLine = 1 << 17
)

// isShortRange reports a read of a few chosen lines. A small file that is read with a generous limit is none.
func (p part) isShortRange(limit int) bool {
	return len(p.lines) <= shortRead && (p.at > 0 || limit <= shortRead)
}

func (t *Tracker) add(path string, p part) {
	p.source, p.file, p.hashes = t.file(path), filepath.Base(path), t.hashAll(p.lines, 0)
	t.parts = append(t.parts, p)
}

// trackNumbered follows a read, or the lines round an edit that the host echoes.
// They must have numbers that follow each other, after any words of the host's.
func (t *Tracker) trackNumbered() {
	isRead := len(t.call.Changes) == 0
	t.body = view.Numbered(t.call.Body)
	var p part
	broken := t.call.Tool != host.File && t.call.Tool != host.Excerpt || t.call.Preview != ""
	for i, line := range t.body.Lines {
		if number := t.body.Number(i); number > 0 {
			if p.lines == nil {
				p.from, p.at = i, number-1
			}
			broken = broken || i != p.from+len(p.lines) || number != p.at+len(p.lines)+1
			p.lines = append(p.lines, line)
		}
	}
	switch {
	case p.lines != nil && !broken:
		p.whole, p.toEnd = t.call.Ranged && p.isShortRange(t.call.Limit), isRead && len(p.lines) != t.call.Limit
		t.add(t.call.Path, p)
	case isRead:
		t.forget(t.call.Path)
	}
}

// trackCommand takes a command's output for the files that it prints, or else for a source of its own.
func (t *Tracker) trackCommand() {
	script := shell.ReadScript(t.call.Input)
	if script.TouchesAny {
		t.changes = append(t.changes, record{kind: allForgotten})
	}
	for _, path := range script.Touched {
		t.forget(path)
	}
	if !script.PrintsFiles {
		t.command = source{name: t.hash("\x00" + t.call.Dir + "\x00" + t.call.Input)}
		return
	}
	t.body = view.Exact(t.call.Body)
	isWhole := t.call.Exited && t.call.Exit == 0 && t.call.Preview == ""
	for _, f := range script.Divide(t.body.Lines) {
		p := part{from: f.From, at: f.At, lines: t.body.Lines[f.From:f.To], toEnd: f.To-f.From < f.Limit}
		p.whole = p.isShortRange(f.Limit)
		if t.call.Stripped && f.From == 0 && f.Sure && !f.Numbered {
			blank, known := blankLines(t.locate(f.Path), f.At)
			p.at, p.toEnd = p.at+blank, len(p.lines)+blank < f.Limit
			f.Sure = known || !p.toEnd || f.At == 0
		}
		if !f.Sure || !isWhole {
			t.forget(f.Path)
		} else {
			t.add(f.Path, p)
		}
	}
}

// output returns the part that is all of a command's output, as a plan has it, or with none, as it came.
func (t *Tracker) output(plan *view.Plan) part {
	p := part{source: t.command, toEnd: true}
	if plan != nil {
		p.lines = plan.Lines
	} else if t.call.Preview == "" && t.call.Exited {
		p.lines = view.Output(t.call.Body).Lines
	}
	p.lines = p.lines[:min(len(p.lines), MaxJournal/2/hashSize)]
	p.hashes = t.hashAll(p.lines, 0)
	return p
}

// record says what the model has of the part, once it has read the view of a plan, or with none, the result as it came.
func (p part) record(shown *view.Plan, isEcho bool) record {
	r := record{kind: seen, source: p.source, at: p.at}
	if p.toEnd {
		r.kind = seenToEnd
	}
	lines := slices.Clone(p.hashes)
	for i := range lines {
		switch {
		case shown == nil:
		case p.from+i >= len(shown.Lines) || shown.Lines[p.from+i] != p.lines[i]:
			return record{source: p.source} // the view is of another text
		case !shown.Shown(p.from + i):
			lines[i] = 0
		case shown.Repeated(p.from+i) && isEcho:
			lines[i] |= marked | own
		case shown.Repeated(p.from + i):
			lines[i] |= marked
		}
	}
	r.lines = pack(lines...)
	return r
}
