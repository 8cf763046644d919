package change

import (
	"go/build"
	"io"
	"path"
	"slices"
	"strings"

	"token-optimizer/internal/owner/prove/source"
)

// onlyDeclares reports whether each outermost line declares a name that the other side lacks.
func (s side) onlyDeclares(f source.File, lines []*source.Line) bool {
	declaring := map[*source.Line]bool{}
	for _, d := range s.declared {
		declaring[d.line] = declaring[d.line] || d.only
	}
	end := 0
	for _, l := range logic(lines) {
		switch {
		case l.Number <= end, enclosesDeclarations(l):
		case declaring[l]:
			end = f.BlockEnd(l)
		default:
			return false
		}
	}
	return true
}

// enclosesDeclarations reports whether a line only opens or closes a list of declarations.
func enclosesDeclarations(l *source.Line) bool {
	starts := []string{"@", "#[", "impl ", "impl<", "const (", "var (", ")", "}", "module.exports", "exports.", `"""""""""`}
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(l.Trimmed(), start) })
}

// SkipReason says why h needs no trial of its own, or is empty.
func (h *Hunk) SkipReason() string {
	switch {
	case h.cosmetic:
		return "comments or layout"
	case !h.File.isText():
		return ""
	case h.File.generated():
		return "generated"
	case h.File.ForAnotherSystem():
		return "for another system"
	case h.moved:
		return "moved"
	case h.renamed:
		return "renamed"
	case h.onlyServesOthers:
		return "declarations, tried through their users"
	case h.removesDeclarations():
		return "removed declarations"
	case h.importsBehave():
		return ""
	case h.equivalent():
		return "imports, types, logging or a newer spelling"
	}
	return ""
}

// Untried reports whether h is code that no trial stands for. Imports go with their users.
func (h *Hunk) Untried() bool { return h.SkipReason() != "" && !h.onlyServesOthers && !h.onlyImports() }

// ForAnotherSystem reports whether the name of a Go file keeps it out of any build on this machine.
func (f *File) ForAnotherSystem() bool {
	if f.language() != source.Go {
		return false
	}
	byName := build.Default
	byName.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil }
	built, err := byName.MatchFile("", path.Base(f.Path))
	return err == nil && !built
}

func (h *Hunk) equivalent() bool {
	return h.File.Code.Equivalent(logic(h.New), h.File.OldCode, logic(h.Old))
}

// removesDeclarations reports whether h only deletes top-level names that nothing uses now.
func (h *Hunk) removesDeclarations() bool {
	old := logic(h.Old)
	if len(h.oldSide.declared) == 0 || len(old) == 0 || len(logic(h.New)) > 0 {
		return false
	}
	if slices.ContainsFunc(h.oldSide.declared, h.File.misses) {
		return false
	}
	isMember := old[0].Indent() > 0 || strings.HasPrefix(old[0].Code, "func (") || strings.HasPrefix(old[0].Code, "impl")
	needed := slices.ContainsFunc(h.File.Hunks, func(other *Hunk) bool { return slices.Contains(other.needs, h) })
	return (!isMember || needed) && h.oldSide.onlyDeclares(h.File.OldCode, h.Old)
}

// misses reports whether the file does something else for want of d: it ran by itself, or it hid another of its name.
func (f *File) misses(d declaration) bool {
	isOuter := d.line.Indent() == 0 && !d.local
	mayHaveHidden := isOuter && d.only && f.language() != source.Go
	return d.name == "init" || mayHaveHidden && f.Code.Uses(d.name)
}

// markMoves finds declarations that were cut in one place and pasted in another.
func markMoves(hunks []*Hunk) {
	for _, h := range hunks {
		for _, counterpart := range h.counterparts {
			if h.File.Code.Normalized(logic(h.New)) == counterpart.File.OldCode.Normalized(logic(counterpart.Old)) {
				h.moved = h.moved || len(logic(h.Old)) == 0
				counterpart.moved = counterpart.moved || len(logic(counterpart.New)) == 0
			}
		}
	}
}

// linkReordered ties statements that were cut to where the same function or list has them now. With
// the cut alone taken out they would run twice, which says nothing of their order.
func linkReordered(hunks []*Hunk) {
	type place struct {
		block *source.Line
		text  string
	}
	pasted := map[place]*Hunk{}
	for _, h := range hunks {
		if lines := logic(h.New); len(lines) > 0 && len(logic(h.Old)) == 0 && h.block() != nil {
			pasted[place{h.block(), h.File.Code.Normalized(lines)}] = h
		}
	}
	for _, h := range hunks {
		if len(logic(h.New)) > 0 {
			continue
		}
		if counterpart := pasted[place{h.block(), h.File.OldCode.Normalized(logic(h.Old))}]; counterpart != nil {
			h.counterparts, counterpart.counterparts = append(h.counterparts, counterpart), append(counterpart.counterparts, h)
		}
	}
}

// block returns the first line of the function that holds h, or else of the brackets around it.
func (h *Hunk) block() *source.Line {
	if function := h.function(); function != nil || h.whole || len(h.File.Code.Lines) == 0 {
		return function
	}
	return h.File.Code.Lines[h.Line()-1].Parent
}

// markRenames finds hunks in which nothing differs but names whose declarations changed with them.
func markRenames(hunks []*Hunk) {
	type rename struct{ from, to string }
	differences, declared := map[*Hunk][]rename{}, map[rename]bool{}
	for _, h := range hunks {
		oldShape, oldWords := source.Shape(h.Old)
		shape, words := source.Shape(h.New)
		for i := 0; shape == oldShape && i < len(words); i++ {
			if r := (rename{oldWords[i], words[i]}); r.from != r.to {
				differences[h] = append(differences[h], r)
				declared[r] = declared[r] || h.oldSide.owns(r.from) && h.newSide.owns(r.to)
			}
		}
	}
	for h, renames := range differences {
		h.renamed = !slices.ContainsFunc(renames, func(r rename) bool { return !declared[r] })
	}
}

// owns reports whether only this side declares name, and not as a member, whose name may be data or override another.
func (s side) owns(name string) bool {
	return slices.ContainsFunc(s.declared, func(d declaration) bool {
		isMember := d.line.Indent() > 0 && !d.local || strings.HasPrefix(d.line.Code, "func (")
		isOwn := d.only && !isMember && d.line.Role != source.Import
		return d.name == name && (isOwn || d.parameter)
	})
}
