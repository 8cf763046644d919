package change

import (
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/owner/prove/source"
)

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
// alone: a name now comes from elsewhere, or a module is loaded for its effects.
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
			return before[i].origin != now.origin
		}
		return now.name == now.origin && !h.File.Code.Binds(now.line)
	})
}

// mendImports gives a draft the old imports that its restored lines use. In
// Go, which refuses an unused import, it also blanks those that lost their users.
func (d *draft) mendImports(f *File) {
	used := map[string]bool{}
	for _, l := range d.lines() {
		if l.Role == source.Import {
			continue
		}
		for _, name := range f.Code.Qualifiers(l) {
			used[name] = true
		}
	}
	wasUsed := wordsOf(logicAndLogs(f.Code.Lines))
	have := map[string]bool{}
	kept := d.lines()
	for _, i := range slices.Concat(importsOf(f.Code), importsOf(f.OldCode)) {
		if !slices.Contains(kept, i.line) {
			continue
		}
		have[i.name] = true
		lostUsers := !used[i.name] && (wasUsed[i.name] || slices.Contains(f.OldCode.Lines, i.line))
		if f.language() == source.Go && lostUsers {
			d.retyped[i.line] = goImport(i, "_", i.line.Within == 0)
		}
	}
	for _, i := range importsOf(f.OldCode) {
		if !have[i.name] && used[i.name] {
			have[i.name] = true
			d.restoreImport(f, i)
		}
	}
}

func logicAndLogs(lines []*source.Line) []*source.Line {
	return slices.DeleteFunc(slices.Clone(lines), func(l *source.Line) bool { return l.Role == source.Import })
}

func (d *draft) restoreImport(f *File, i imported) {
	if f.language() == source.Go {
		for _, l := range d.lines() {
			if strings.HasPrefix(l.Trimmed(), "package ") {
				d.retyped[l] = d.text(l) + goImport(i, i.name, true)
			}
		}
		return
	}
	// In Python a name may be imported twice, so the old statement goes in whole, above the first code that follows imports.
	for _, l := range code(d.lines()) {
		if l.Indent() == 0 && !strings.Contains(l.Code, "__future__") {
			var statement string
			for _, old := range i.statement {
				statement += strings.TrimSpace(old.Bare) + "\n"
			}
			d.retyped[l] = statement + strings.TrimPrefix(d.text(l), "\ufeff")
			return
		}
	}
}

func goImport(i imported, name string, withKeyword bool) string {
	spec := name + ` "` + i.origin + "\"\n"
	if withKeyword {
		return "import " + spec
	}
	return "\t" + spec
}
