package prove

import (
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"token-optimizer/internal/owner/prove/change"
	"token-optimizer/internal/owner/prove/source"
)

// contextLines is how many unchanged lines stand around a hunk.
const contextLines = 3

//go:embed page.html
var pageTemplate string

type page struct {
	Report
	Advice        string
	Notes         []string
	Tallies       [][2]string
	Survivors     []trial
	Rewrites      []trial
	AboutRewrites string
	Files         []pageFile
	Others        []string
}

type pageFile struct {
	Path   string
	Blocks []block
}

// block is a hunk with its context, or a trial that lies in no hunk.
type block struct {
	Outcome    Outcome
	SkipReason string
	Trials     []trial
	Rows       []row
}

type row struct {
	Number  int
	Sign    string
	Text    string
	Outcome Outcome
	Trials  []trial
}

type trial struct {
	Trial
	ID          int
	What, Edit  string
	FailedTests string
}

// WriteHTML writes one page that needs nothing else: the diff, coloured by outcome.
func WriteHTML(w io.Writer, r Report) error {
	p := page{Report: r, Advice: advice(r), Notes: notes(r), Tallies: tallies(r), AboutRewrites: aboutRewrites}
	unplaced := trials{}
	for i, t := range r.Trials {
		shown := trial{t, i, describe(t), shortDiff(t.Diff), strings.Join(few(t.Tests, shownTests), ", ")}
		at := place{t.Kind, t.File, t.Line}
		if t.File != "" {
			unplaced[at] = append(unplaced[at], shown)
		}
		if t.isGap() {
			p.Survivors = append(p.Survivors, shown)
		} else if shown.Tone() == rewrite {
			p.Rewrites = append(p.Rewrites, shown)
		}
	}
	for _, f := range r.Change.Files {
		if len(f.Hunks) == 0 {
			p.Others = append(p.Others, f.Path)
			continue
		}
		shown := pageFile{Path: f.Path}
		for _, h := range f.Hunks {
			shown.Blocks = append(shown.Blocks, unplaced.block(h))
		}
		p.Files = append(p.Files, shown)
	}
	for _, t := range r.Trials {
		if rest := unplaced.take(t.Kind, t.File, t.Line); rest != nil {
			p.Files = append(p.Files, pageFile{t.Place(), []block{{Outcome: worst(rest), Trials: rest}}})
		}
	}
	tmpl, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return err
	}
	return tmpl.Execute(w, p)
}

type place struct {
	kind Kind
	file string
	line int
}

type trials map[place][]trial

func (all trials) take(kind Kind, file string, line int) []trial {
	at := place{kind, file, line}
	defer delete(all, at)
	return all[at]
}

func (all trials) block(h *change.Hunk) block {
	b := block{SkipReason: h.SkipReason()}
	if b.SkipReason == "" {
		b.Trials = all.take(KindHunk, h.File.Path, h.Line())
		b.Outcome = worst(b.Trials)
	}
	above, below := h.Context(contextLines)
	for _, l := range above {
		b.Rows = append(b.Rows, row{Number: l.Number, Text: textOf(l)})
	}
	for _, l := range h.Old {
		b.Rows = append(b.Rows, row{Sign: "-", Text: textOf(l)})
	}
	for _, l := range h.New {
		mutants := all.take(KindMutant, h.File.Path, l.Number)
		b.Rows = append(b.Rows, row{l.Number, "+", textOf(l), worst(slices.Concat(b.Trials, mutants)), mutants})
	}
	for _, l := range below {
		b.Rows = append(b.Rows, row{Number: l.Number, Text: textOf(l)})
	}
	return b
}

func textOf(l *source.Line) string { return printable(strings.TrimRight(l.Text, "\r\n")) }

// These colour the survivors that are no gaps.
const rewrite, accepted Outcome = "rewrite", "accepted"

// Tone is the trial's colour.
func (t trial) Tone() Outcome {
	if t.Accepted != nil {
		return accepted
	} else if t.Rewrite {
		return rewrite
	}
	return t.Outcome
}

// worst returns the tone that most needs a reader's eye.
func worst(trials []trial) Outcome {
	for _, tone := range slices.Concat(outcomes[:1], []Outcome{rewrite, accepted}, outcomes[1:]) {
		if slices.ContainsFunc(trials, func(t trial) bool { return t.Tone() == tone }) {
			return tone
		}
	}
	return ""
}
