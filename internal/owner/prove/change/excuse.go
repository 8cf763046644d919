package change

import (
	"slices"
	"strings"

	"token-optimizer/internal/owner/prove/source"
)

// serves reports whether h only adds declarations for other hunks to use.
func (h *Hunk) serves() bool {
	return len(h.users) > 0 && len(logic(h.Old)) == 0 && h.newSide.onlyDeclares(h.File.Code, h.New)
}

// onlyDeclares reports whether each outermost line declares a name that the other side lacks.
func (s side) onlyDeclares(f source.File, lines []*source.Line) bool {
	declaring := map[*source.Line]bool{}
	for _, d := range s.declared {
		declaring[d.line] = declaring[d.line] || d.only
	}
	end := 0
	for _, l := range logic(lines) {
		switch {
		case l.Number <= end, isFrame(l):
		case declaring[l]:
			end = blockEnd(f, l)
		default:
			return false
		}
	}
	return true
}

// isFrame reports whether a line only frames declarations.
func isFrame(l *source.Line) bool {
	starts := []string{"@", "#[", "impl ", "impl<", "const (", "var (", ")", "}", "module.exports", "exports.", `"""""""""`}
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(l.Trimmed(), start) })
}

// Excuse says why h needs no trial of its own, or is empty.
func (h *Hunk) Excuse() string {
	switch {
	case h.cosmetic:
		return "comments or layout"
	case !h.File.isText():
		return ""
	case h.File.generated():
		return "generated"
	case h.moved:
		return "moved"
	case h.serves():
		return "declarations, tried with their users"
	case h.removesDeclarations():
		return "removed declarations"
	case h.importsBehave():
		return ""
	case h.File.OldCode.Essence(logic(h.Old)) == h.File.Code.Essence(logic(h.New)):
		return "imports, types or logging"
	}
	return ""
}

// removesDeclarations reports whether h only deletes top-level names. Code that still used them would not run.
func (h *Hunk) removesDeclarations() bool {
	implicit := slices.ContainsFunc(h.oldSide.declared, func(d declaration) bool { return d.name == "init" })
	old := logic(h.Old)
	if implicit || len(old) == 0 || len(logic(h.New)) > 0 {
		return false
	}
	isMember := old[0].Indent() > 0 || strings.HasPrefix(old[0].Code, "func (") || strings.HasPrefix(old[0].Code, "impl")
	needed := slices.ContainsFunc(h.File.Hunks, func(other *Hunk) bool { return slices.Contains(other.needs, h) })
	return (!isMember || needed) && h.oldSide.onlyDeclares(h.File.OldCode, h.Old)
}
