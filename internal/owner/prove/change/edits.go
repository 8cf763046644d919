package change

import (
	"cmp"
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

func (d *draft) text(l *source.Line) string { return cmp.Or(d.overrides[l], l.Text) }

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
		relocated := f.Old.Exists() && f.New.Exists() && (f.Path != f.OldPath || f.Old.Mode != f.New.Mode)
		if f.Class != Source || !relocated {
			continue
		}
		blob := cmp.Or(edits[f.Path], f.New)
		edits[f.Path] = checkout.Blob{}
		edits[f.OldPath] = checkout.Blob{Mode: f.Old.Mode, Data: blob.Data}
	}
	return edits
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
	return h.whole && ownTests(h.File.Code) != "" || slices.ContainsFunc(h.New, func(l *source.Line) bool {
		return l.Blank() && (strings.Contains(l.Text, "```") || strings.Contains(l.Text, ">>>"))
	})
}

// Diff shows what taking the hunk out does: the new lines with -, and the old with +.
func (h *Hunk) Diff() string {
	old, now := h.Old, h.New
	for _, counterpart := range unique(slices.Clone(h.counterparts)) { // the other end of what moved
		old, now = slices.Concat(old, counterpart.Old), slices.Concat(now, counterpart.New)
	}
	return Diff((&draft{base: code(now)}).String(), (&draft{base: code(old)}).String())
}

// Diff shows the lines of before with -, and those of after with +.
func Diff(before, after string) string {
	var b strings.Builder
	for i, text := range []string{before, after} {
		for line := range strings.Lines(text) {
			b.WriteString("-+"[i:i+1] + strings.TrimRight(line, "\r\n") + "\n")
		}
	}
	return b.String()
}

// imported is one name that a file imports. An import for its effects alone has its origin for a name.
type imported struct {
	name, origin string
	line         *source.Line
	statement    []*source.Line
}

var importOrigin = regexp.MustCompile(`["']([^"']+)["']|^\s*from\s+(\S+)|\buse\s+(\w+)`)

func importsOf(f source.File) []imported {
	var found []imported
	for i := 0; i < len(f.Lines); i++ {
		if f.Lines[i].Role != source.Import {
			continue
		}
		statement := f.Statement(f.Lines[i])
		i += len(statement) - 1
		for _, l := range statement {
			origin, names := originOf(statement...), f.Declares(l)
			if f.Language == source.Go {
				origin = originOf(l)
			}
			standsAlone := len(statement) == 1 || f.Language == source.Go
			if len(names) == 0 && standsAlone {
				names = []string{origin}
			}
			for _, name := range names {
				found = append(found, imported{name, origin, l, statement})
			}
		}
	}
	return slices.DeleteFunc(found, func(i imported) bool { return i.name == "" })
}

func originOf(lines ...*source.Line) string {
	for _, l := range lines {
		if m := importOrigin.FindStringSubmatch(l.Bare); m != nil {
			return m[1] + m[2] + m[3]
		}
	}
	return ""
}

// importsBehave reports whether h changes what the program does by imports
// alone: a name now comes from elsewhere or was missing, or a module is loaded for its effects.
func (h *Hunk) importsBehave() bool {
	if !h.onlyImports() {
		return false
	}
	before := importsOf(h.File.OldCode)
	return slices.ContainsFunc(importsOf(h.File.Code), func(now imported) bool {
		if !slices.Contains(h.New, now.line) {
			return false
		}
		if i := slices.IndexFunc(before, func(was imported) bool { return was.name == now.name }); i >= 0 {
			elsewhere := before[i].origin != now.origin || before[i].aliased() != now.aliased()
			return elsewhere && !strings.HasPrefix(before[i].origin, "typing")
		}
		return h.supplies(now.name) || now.name == now.origin && len(h.File.Code.Declares(now.line)) == 0
	})
}

// aliased returns the name that the import stands for.
func (i imported) aliased() string {
	alias := regexp.MustCompile(`([\w$]+)(?: as |: +)` + regexp.QuoteMeta(i.name) + `\b`)
	if m := alias.FindStringSubmatch(i.line.Code); m != nil {
		return m[1]
	}
	return i.name
}

// supplies reports whether h only adds the import of a name that the old file used and lacked.
// Where a compiler checks names, the old file cannot have lacked one.
func (h *Hunk) supplies(name string) bool {
	f := h.File
	mayLack := len(code(h.Old)) == 0 && (f.language() == source.Python || f.language() == source.JavaScript)
	declares := func(l *source.Line) bool { return slices.Contains(f.OldCode.Declares(l), name) }
	return mayLack && f.OldCode.Uses(name) && !slices.ContainsFunc(f.OldCode.Lines, declares)
}

// fixImports gives a draft the old imports that its restored lines use. In
// Go, which refuses an unused import, it also blanks those that lost their users.
func (d *draft) fixImports(f *File) {
	lines, old := d.lines(), importsOf(f.OldCode)
	used, wasUsed := f.Code.Qualifiers(lines), f.Code.Qualifiers(slices.Concat(f.Code.Lines, f.OldCode.Lines))
	have := map[string]bool{}
	for _, i := range slices.Concat(importsOf(f.Code), old) {
		if !slices.Contains(lines, i.line) {
			continue
		}
		have[i.name] = true
		if f.language() == source.Go && wasUsed[i.name] && !used[i.name] {
			d.overrides[i.line] = goImport(i, "_", i.line.Within == 0)
		}
	}
	top := slices.IndexFunc(lines, func(l *source.Line) bool { return l.Code != "" && !preamble.MatchString(l.Code) })
	restored := f.Code.Qualifiers(slices.Concat(slices.Collect(maps.Values(d.after))...))
	for _, i := range old {
		if !have[i.name] && restored[i.name] {
			have[i.name] = true
			d.overrides[lines[top]] = i.alone(f.OldCode) + strings.TrimPrefix(d.text(lines[top]), "\ufeff")
		}
	}
}

// preamble matches what has to stand above a file's imports.
var preamble = regexp.MustCompile(`^(?:package |#!|//go:build|"+;?$|from __future__ )`)

// alone returns a statement that imports this name and no other, which the file may have already.
func (i imported) alone(f source.File) string {
	if f.Language == source.Go {
		return goImport(i, i.name, true)
	}
	var text string
	for _, l := range i.statement {
		line := strings.TrimSpace(l.Bare)
		for _, name := range f.Declares(l) {
			if name != i.name && f.Language != source.Python { // which does not mind a name twice
				item := regexp.MustCompile(`(^|[{,]|import) *(?:\w+ as |\w+: |(?:\w+::)*)` +
					regexp.QuoteMeta(name) + ` *(?:,|(\})|$)`)
				line = item.ReplaceAllString(line, "$1$2")
			}
		}
		text += line + "\n"
	}
	return text
}

func goImport(i imported, name string, withKeyword bool) string {
	spec := name + ` "` + i.origin + "\"\n"
	if withKeyword {
		return "import " + spec
	}
	return "\t" + spec
}
