package change

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/owner/checkout"
	"token-optimizer/internal/owner/prove/source"
)

// draft is one side of a file, with some hunks swapped for their other side. The tests in it stay.
type draft struct {
	base      []*source.Line
	dropped   map[*source.Line]bool
	after     map[*source.Line][]*source.Line // lines put in; the key nil is the top of the file
	overrides map[*source.Line]string
}

func newDraft(f source.File) *draft {
	return &draft{
		base: f.Lines, dropped: map[*source.Line]bool{},
		after: map[*source.Line][]*source.Line{}, overrides: map[*source.Line]string{},
	}
}

// swap replaces out, which has the lines above over it, with in.
func (d *draft) swap(above, out, in []*source.Line) {
	var anchor *source.Line
	if len(above) > 0 {
		anchor = above[len(above)-1]
	}
	d.after[anchor] = append(d.after[anchor], in...)
	for _, l := range out {
		d.dropped[l] = true
	}
}

func (d *draft) lines() []*source.Line {
	lines := slices.Clone(d.after[nil])
	for _, l := range d.base {
		if !d.dropped[l] {
			lines = append(lines, l)
		}
		lines = append(lines, d.after[l]...)
	}
	return lines
}

func (d *draft) text(l *source.Line) string {
	if text, ok := d.overrides[l]; ok {
		return text
	}
	return l.Text
}

func (d *draft) String() string {
	var b strings.Builder
	lines := d.lines()
	for i, l := range lines {
		text := d.text(l)
		if i > 0 {
			text = strings.TrimPrefix(text, "\ufeff")
		}
		if i+1 < len(lines) && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		b.WriteString(text)
	}
	return b.String()
}

// without returns the new file with the given hunks taken out.
func (f *File) without(hunks []*Hunk) checkout.Blob {
	if len(hunks) == 0 {
		return f.New
	}
	if hunks[0].whole {
		return f.Old
	}
	d, lines := newDraft(f.Code), sourceLines(f.Code)
	for _, h := range f.Hunks {
		if slices.Contains(hunks, h) {
			d.swap(lines[:h.from], h.New, h.Old)
		}
	}
	d.fixImports(f)
	if f.language() == source.Go && len(hunks) < len(f.Hunks) {
		d.useLocals(f, hunks)
	}
	return checkout.Blob{Mode: f.New.Mode, Data: d.String()}
}

// useLocals reads each variable that one hunk declares and another may have
// taken the last use of, since Go refuses an unused one.
func (d *draft) useLocals(f *File, out []*Hunk) {
	usedOut, usedIn := map[string]bool{}, map[string]bool{} // by new lines that went, and old lines that stay away
	for _, h := range f.Hunks {
		if slices.Contains(out, h) {
			maps.Copy(usedOut, h.newSide.words)
		} else {
			maps.Copy(usedIn, h.oldSide.words)
		}
	}
	for _, h := range f.Hunks {
		code, declared, atRisk := f.Code, h.newSide.declared, usedOut
		if slices.Contains(out, h) {
			code, declared, atRisk = f.OldCode, h.oldSide.declared, usedIn
		}
		for _, v := range declared {
			statement := code.Statement(v.line)
			if last := statement[len(statement)-1]; v.local && atRisk[v.name] && goVariable.MatchString(v.line.Code) {
				d.overrides[last] = d.text(last) + "_ = " + v.name + "\n"
			}
		}
	}
}

var goVariable = regexp.MustCompile(`^\s+(?:var \w|[\w, ]+:=).*[\w)\]{}"]$`)

// Without returns the edits that take the hunks out.
func Without(hunks []*Hunk) checkout.Edits {
	byFile := map[*File][]*Hunk{}
	for _, h := range hunks {
		byFile[h.File] = append(byFile[h.File], h)
	}
	edits := checkout.Edits{}
	for f, own := range byFile {
		edits[f.Path] = f.without(own)
	}
	return edits
}

// WithoutSource returns the edits that take out every change to source, renames and modes too.
func (c *Change) WithoutSource() checkout.Edits {
	edits := Without(c.Hunks())
	for _, f := range c.Files {
		if f.Class != Source || !f.relocated() {
			continue
		}
		blob, edited := edits[f.Path]
		if !edited {
			blob = f.New
		}
		edits[f.Path] = checkout.Blob{}
		edits[f.OldPath] = checkout.Blob{Mode: f.Old.Mode, Data: blob.Data}
	}
	return edits
}

// relocated reports whether a file that is on both sides has another name or mode.
func (f *File) relocated() bool {
	onBothSides := f.Old.Exists() && f.New.Exists()
	return onBothSides && (f.Path != f.OldPath || f.Old.Mode != f.New.Mode)
}

// WithBaseTests returns the edits that put the base's tests in place of the change's.
func (c *Change) WithBaseTests() checkout.Edits {
	edits := checkout.Edits{}
	for _, f := range c.Files {
		switch {
		case f.Class == Test:
			edits[f.Path] = checkout.Blob{}
			edits[f.OldPath] = f.Old
		case f.New.Exists() && ownTests(f.OldCode) != ownTests(f.Code):
			d, old := newDraft(f.OldCode), sourceLines(f.OldCode)
			for _, h := range f.Hunks {
				d.swap(old[:h.oldFrom], h.Old, h.New)
			}
			edits[f.Path] = checkout.Blob{Mode: f.New.Mode, Data: d.String()}
		}
	}
	return edits
}

func ownTests(f source.File) string {
	return f.Normalized(slices.DeleteFunc(slices.Clone(f.Lines), func(l *source.Line) bool { return !l.Test }))
}

// TakesTests reports whether tests may go with the hunk: those in a new source file, or those in its comments.
func (h *Hunk) TakesTests() bool {
	if h.whole && ownTests(h.File.Code) != "" {
		return true
	}
	return slices.ContainsFunc(h.New, func(l *source.Line) bool {
		return l.Blank() && (strings.Contains(l.Text, "```") || strings.Contains(l.Text, ">>>"))
	})
}

// Diff shows what taking the hunk out does: the new lines with -, and the old with +.
func (h *Hunk) Diff() string {
	var b strings.Builder
	old, now := h.Old, h.New
	for _, counterpart := range unique(slices.Clone(h.counterparts)) { // the other end of what moved
		old, now = slices.Concat(old, counterpart.Old), slices.Concat(now, counterpart.New)
	}
	for _, l := range code(now) {
		b.WriteString("-" + strings.TrimRight(l.Text, "\r\n") + "\n")
	}
	for _, l := range code(old) {
		b.WriteString("+" + strings.TrimRight(l.Text, "\r\n") + "\n")
	}
	return b.String()
}
