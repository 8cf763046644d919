package repeats

import (
	"path/filepath"
	"slices"
	"strings"

	"token-optimizer/internal/files"
	"token-optimizer/internal/fold/view"
	"token-optimizer/internal/host"
)

// part is some lines of one source that follow each other in a result.
type part struct {
	source source
	// name is what a marker calls a file.
	name string
	// from is the index of the first line in the result, and at its index in the source.
	from, at int
	lines    []string
	hashes   []hash
	toEnd    bool
	// whole is set where no line may be left out.
	whole bool
	// echo is the lines that an edit has just written, where the part is its result.
	echo run
	// marks is the repeats that were proposed, as indices in the part.
	marks []run
}

// shortRead is the most lines of a ranged read that is taken to be for an edit, and so stays whole.
const shortRead = 30

func (t *Tracker) add(path string, p part) {
	if p.at+len(p.lines) > maxLines {
		t.forget(path)
		return
	}
	p.source, p.name, p.hashes = t.file(path), filepath.Base(path), t.hashAll(p.lines, 0)
	for i, other := range t.parts {
		if other.name == p.name && other.source.id != p.source.id {
			p.whole, t.parts[i].whole = true, true // a marker could not tell them apart
		}
	}
	t.parts = append(t.parts, p)
}

// numbered returns the part of a result whose lines all have numbers that follow each other, after any words of the host's.
func (t *Tracker) numbered() (p part, ok bool) {
	if t.call.Tool != host.File && t.call.Tool != host.Excerpt || t.call.Preview != "" {
		return p, false
	}
	t.body = view.Numbered(t.call.Body)
	for p.from < len(t.body.Lines) && t.body.Number(p.from) == 0 {
		p.from++
	}
	end := p.from
	for ; end < len(t.body.Lines) && t.body.Number(end) > 0; end++ {
		if p.at = t.body.Number(p.from) - 1; t.body.Number(end) != p.at+1+end-p.from {
			return p, false
		}
	}
	p.lines = t.body.Lines[p.from:end]
	for i := end; i < len(t.body.Lines); i++ {
		if t.body.Number(i) > 0 {
			return p, false
		}
	}
	return p, len(p.lines) > 0
}

func (t *Tracker) trackRead() {
	p, ok := t.numbered()
	if !ok {
		t.forget(t.call.Path)
		return
	}
	p.whole, p.toEnd = t.call.Ranged && len(p.lines) <= shortRead, len(p.lines) != t.call.Limit
	t.add(t.call.Path, p)
}

// trackChanges follows a write or an edit, and the lines round it that the host may echo.
func (t *Tracker) trackChanges() {
	p, echoed := t.numbered()
	snippet := strings.Join(p.lines, "\n") + "\n"
	for _, c := range t.call.Changes {
		if at := strings.Index(snippet, c.New); echoed && c.New != "" && strings.Count(snippet, c.New) == 1 {
			p.echo.from = strings.Count(snippet[:at], "\n")
			p.echo.to = p.echo.from + strings.Count(strings.TrimSuffix(c.New, "\n"), "\n") + 1
			c = widen(c, snippet)
		} else if c.Old != "" && len(t.call.Changes) == 1 && filepath.IsAbs(c.Path) {
			now, _ := files.Read(c.Path, maxFile)
			c = widen(c, string(now))
		}
		t.change(c)
	}
	if echoed && len(t.call.Changes) == 1 {
		p.whole = p.echo == run{}
		t.add(t.call.Changes[0].Path, p)
	}
}

// maxFile is the largest file that is read to place an edit.
const maxFile = 1 << 20

// widen extends an edit to whole lines, which are all that a memory of hashes can find.
// after is the text round the edit, once it was made.
func widen(c host.Change, after string) host.Change {
	at := strings.Index(after, c.New)
	if c.Old == "" || at < 0 || at != strings.LastIndex(after, c.New) {
		return c
	}
	start := after[strings.LastIndexByte(after[:at], '\n')+1 : at]
	end, _, _ := strings.Cut(after[at+len(c.New):], "\n")
	if strings.HasSuffix(c.Old, "\n") && strings.HasSuffix(c.New, "\n") {
		end = ""
	}
	c.Old, c.New = start+c.Old+end, start+c.New+end
	return c
}

// trackCommand takes a command's output for the files that it prints, or else for a source of its own.
func (t *Tracker) trackCommand() {
	s := readScript(t.call.Input)
	finished := t.call.Tool == host.Shell && t.call.Exited
	for _, c := range s.changes {
		if !finished || t.call.Exit != 0 {
			c.New = ""
		}
		t.change(c)
	}
	if !slices.ContainsFunc(s.steps, func(s step) bool { return s.path != "" }) {
		if finished && !s.showsFiles {
			t.command = t.hash("\x00" + t.call.Dir + "\x00" + t.call.Input)
		}
		return
	}
	t.body = view.Exact(t.call.Body)
	var early, late []int
	if finished && t.call.Exit == 0 && t.call.Preview == "" {
		early, late = divide(s.steps, t.body.Lines, false), divide(s.steps, t.body.Lines, true)
	}
	for i, step := range s.steps {
		switch {
		case step.path == "":
		case early == nil || late == nil || early[i] != late[i] || early[i+1] != late[i+1], step.stale:
			t.forget(step.path)
		default:
			t.addPrinted(step, early[i], early[i+1])
		}
	}
}

func (t *Tracker) addPrinted(s step, from, to int) {
	p := part{from: from, at: s.at, lines: slices.Clone(t.body.Lines[from:to]), toEnd: to-from < s.limit}
	p.whole = (s.at > 0 || s.limit < maxLines) && len(p.lines) <= shortRead
	for i := 0; s.numbered && i < len(p.lines); i++ {
		_, p.lines[i], _ = strings.Cut(p.lines[i], "\t")
	}
	if mayLackStart := t.call.Stripped && from == 0 && s.at > 0 && p.toEnd && !s.numbered; mayLackStart {
		t.forget(s.path)
		return
	}
	t.add(s.path, p)
}

// output returns the part that is all of a command's output, as a plan has it, or with none, as it came.
func (t *Tracker) output(plan *view.Plan) part {
	if plan == nil {
		plan = view.NewPlan(view.Output(t.call.Body))
	}
	if len(t.parts) > 0 && slices.Equal(t.parts[0].lines, plan.Lines) {
		return t.parts[0]
	}
	lines := plan.Lines[:min(len(plan.Lines), MaxJournal/2/hashSize)]
	return part{source: source{id: t.command}, lines: lines, hashes: t.hashAll(lines, 0), toEnd: true}
}

// record says what the model has of the part, once it has read the view of a plan, or with none, the result as it came.
func (p part) record(shown *view.Plan) record {
	r := record{kind: seen, source: p.source, at: p.at}
	if p.toEnd {
		r.kind = seenToEnd
	}
	lines := slices.Clone(p.hashes)
	for i := range lines {
		switch {
		case shown == nil:
		case p.from+i >= len(shown.Lines) || !strings.HasSuffix(shown.Lines[p.from+i], p.lines[i]):
			return record{source: p.source} // the view is of another text
		case shown.Kept(p.from + i):
		case !shown.Shown(p.from + i):
			lines[i] = 0
		case !slices.ContainsFunc(p.marks, func(m run) bool { return m.from <= i && i < m.to }):
		case p.echo != run{}:
			lines[i] |= own
		default:
			lines[i] |= marked
		}
	}
	r.lines = pack(lines...)
	return r
}
