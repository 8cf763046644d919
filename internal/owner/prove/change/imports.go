package change

import (
	"maps"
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
		return h.supplies(now.name) || now.name == now.origin && !h.File.Code.Binds(now.line)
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
	if len(code(h.Old)) > 0 || f.language() != source.Python && f.language() != source.JavaScript {
		return false
	}
	declares := func(l *source.Line) bool { return slices.Contains(f.OldCode.Declares(l), name) }
	return f.OldCode.Uses(name) && !slices.ContainsFunc(f.OldCode.Lines, declares)
}

// fixImports gives a draft the old imports that its restored lines use. In
// Go, which refuses an unused import, it also blanks those that lost their users.
func (d *draft) fixImports(f *File) {
	lines, old := d.lines(), importsOf(f.OldCode)
	used, wasUsed := qualifiers(f.Code, lines), qualifiers(f.Code, slices.Concat(f.Code.Lines, f.OldCode.Lines))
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
	restored := qualifiers(f.Code, slices.Concat(slices.Collect(maps.Values(d.after))...))
	for _, i := range old {
		if have[i.name] || !restored[i.name] {
			continue
		}
		have[i.name] = true
		d.overrides[lines[top]] = i.alone(f.OldCode) + strings.TrimPrefix(d.text(lines[top]), "\ufeff")
	}
}

// preamble matches what has to stand above a file's imports.
var preamble = regexp.MustCompile(`^(?:package |#!|//go:build|"+;?$|from __future__ )`)

// qualifiers returns the words that may be imported names, in lines that are no imports.
func qualifiers(f source.File, lines []*source.Line) map[string]bool {
	found := map[string]bool{}
	for _, l := range lines {
		if l.Role != source.Import {
			for _, name := range f.Qualifiers(l) {
				found[name] = true
			}
		}
	}
	return found
}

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
