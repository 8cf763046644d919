package change

import (
	"context"
	"go/build"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/owner/prove/source"
)

// links ties a hunk to others by the names that they share.
type links struct {
	oldSide, newSide side
	users            []*Hunk // their new lines use a name that this hunk brought
	declarers        []*Hunk // they only declare, and this hunk is among their users
	needs            []*Hunk // they removed a name that this hunk's old lines used
	counterparts     []*Hunk // they hold the other end of a declaration that moved
	related          []*Hunk // either declares a name that the other mentions, or they are in one function
	moved            bool    // its lines stand unchanged on the other side of another hunk
	onlyServesOthers bool    // it only adds declarations for other hunks to use
	renamed          bool    // it only follows a declaration to its new name
}

// side is what one side of a hunk says of names.
type side struct {
	words    map[string]bool
	declared []declaration
}

type declaration struct {
	name string
	line *source.Line
	// only is set where the other side's file has no such declaration.
	only bool
	// local declarations are seen from their line to the line numbered until, in their own file.
	local     bool
	until     int
	parameter bool
}

func (c *Change) link(ctx context.Context) error {
	hunks := c.Hunks()
	mentions, oldMentions := map[string][]*Hunk{}, map[string][]*Hunk{}
	for _, f := range c.Files {
		f.seen = map[*File]bool{}
		names, oldNames := declaredIn(f.Code), declaredIn(f.OldCode)
		for _, h := range f.Hunks {
			if !h.cosmetic && ctx.Err() == nil {
				h.newSide, h.oldSide = readSide(f.Code, h.New, h.Old, oldNames), readSide(f.OldCode, h.Old, h.New, names)
			}
			for name := range h.newSide.words {
				mentions[name] = append(mentions[name], h)
			}
			for name := range h.oldSide.words {
				oldMentions[name] = append(oldMentions[name], h)
			}
		}
	}
	for _, h := range hunks {
		if err := ctx.Err(); err != nil {
			return err
		}
		h.link(mentions, oldMentions)
	}
	last := map[*source.Line]*Hunk{} // in each function
	for _, h := range hunks {
		function := h.function()
		if other := last[function]; other != nil && function != nil {
			h.related, other.related = append(h.related, other), append(other.related, h)
		}
		last[function] = h
		h.users, h.needs = unique(h.users), unique(h.needs)
		used := slices.ContainsFunc(h.users, func(user *Hunk) bool { return len(logic(user.New)) > 0 }) // an export is no use
		h.onlyServesOthers = used && len(logic(h.Old)) == 0 && h.newSide.onlyDeclares(h.File.Code, h.New)
		if h.onlyServesOthers {
			for _, user := range h.users {
				user.declarers = append(user.declarers, h)
			}
		}
	}
	linkReordered(hunks)
	markRenames(hunks)
	return nil
}

func unique(hunks []*Hunk) []*Hunk {
	seen := map[*Hunk]int{}
	return slices.DeleteFunc(hunks, func(h *Hunk) bool { seen[h]++; return seen[h] > 1 })
}

func (h *Hunk) link(mentions, oldMentions map[string][]*Hunk) {
	for _, d := range h.oldSide.declared {
		for _, other := range oldMentions[d.name] {
			if d.only && other != h && d.reaches(h, other, other.Old) {
				other.needs = append(other.needs, h)
			}
		}
	}
	for _, d := range h.newSide.declared {
		for _, other := range mentions[d.name] {
			if other == h || !d.reaches(h, other, other.New) {
				continue
			}
			h.related, other.related = append(h.related, other), append(other.related, h)
			if d.only && !other.newSide.declares(d.name) {
				h.users = append(h.users, other)
			}
		}
		for _, other := range oldMentions[d.name] {
			if other != h && h.movedFrom(other, d) {
				h.counterparts, other.counterparts = append(h.counterparts, other), append(other.counterparts, h)
				// A declaration that was only cut in one place and pasted in another needs no test.
				same := h.File.Code.Normalized(logic(h.New)) == other.File.OldCode.Normalized(logic(other.Old))
				h.moved, other.moved = h.moved || same && len(logic(h.Old)) == 0, other.moved || same && len(logic(other.New)) == 0
			}
		}
	}
}

// function returns the first line of the function in which h stands in the new file, or nil.
func (h *Hunk) function() *source.Line {
	f := h.File.Code
	if h.whole || len(f.Lines) == 0 {
		return nil
	}
	l := f.Lines[h.Line()-1]
	if f.Function(l) != "" {
		return l
	}
	if l.Code == "" || source.Balance(l) < 0 { // its indentation says nothing of what was cut above it
		l = f.Before(l)
	}
	return f.Enclosing(l)
}

// movedFrom reports whether the top-level declaration d left other and came to h.
func (h *Hunk) movedFrom(other *Hunk, d declaration) bool {
	left := slices.ContainsFunc(other.oldSide.declared, func(old declaration) bool {
		return old.name == d.name && old.only == d.only && old.line.Indent() == 0
	})
	inScope := d.line.Indent() == 0 && d.line.Role != source.Import && (d.only || other.File == h.File)
	return left && inScope && !h.oldSide.declares(d.name)
}

// reaches reports whether d, declared in from, can be seen in lines, which are one side of to.
func (d declaration) reaches(from, to *Hunk, lines []*source.Line) bool {
	switch {
	case d.local:
		return from.File == to.File && lines[0].Number > d.line.Number && lines[0].Number <= d.until
	case d.line.Role == source.Import:
		return from.File == to.File
	}
	return to.File.sees(from.File)
}

// sees reports whether f may use what other declares: it lies in the same folder, or names other or its folder.
func (f *File) sees(other *File) bool {
	if _, known := f.seen[other]; !known {
		folder, name := path.Split(other.Path)
		names := func(word string) bool {
			return strings.Contains(f.New.Data, word) || strings.Contains(f.Old.Data, word)
		}
		if f.language() == source.Go {
			f.seen[other] = names(path.Base(folder) + `"`)
		} else {
			f.seen[other] = names(strings.TrimSuffix(name, path.Ext(name))) || names(path.Base(folder))
		}
	}
	return f.language() == other.language() && (f.seen[other] || path.Dir(f.Path) == path.Dir(other.Path))
}

func (f *File) language() source.Language { return max(f.Code.Language, f.OldCode.Language) }

func (s side) declares(name string) bool {
	return slices.ContainsFunc(s.declared, func(d declaration) bool {
		return d.name == name && d.line.Role != source.Import
	})
}

// declaredIn returns the names that a file declares outside its functions.
func declaredIn(f source.File) map[string]bool {
	names := map[string]bool{}
	for _, l := range sourceLines(f) {
		for _, name := range f.Declares(l) {
			if scope(f, l) == nil {
				names[name] = true
			}
		}
	}
	return names
}

// scope returns the function to which what l declares is local, or nil.
func scope(f source.File, l *source.Line) *source.Line {
	if l.Role == source.Import || strings.HasPrefix(l.Trimmed(), "self.") {
		return nil
	}
	return f.Enclosing(l)
}

// readSide reads lines of f. Their counterparts are opposite, in a file that declares elsewhere.
func readSide(f source.File, lines, opposite []*source.Line, elsewhere map[string]bool) side {
	s, before := side{words: wordsOf(lines)}, wordsOf(opposite)
	for _, l := range lines {
		for _, name := range f.Declares(l) {
			d := declaration{name: name, line: l, only: !elsewhere[name]}
			if function := scope(f, l); function != nil {
				d.local, d.until = true, f.BlockEnd(function)
				d.only = !before[name] && !wordsOf(f.Lines[function.Number-1 : l.Number-1])[name]
			}
			s.declared = append(s.declared, d)
		}
		if f.Function(l) == "" {
			continue
		}
		for _, name := range l.Words() { // its parameters, among others
			if !before[name] && len(opposite) > 0 {
				s.declared = append(s.declared, declaration{
					name: name, line: l, local: true, until: f.BlockEnd(l), parameter: l.HasParameter(name),
				})
			}
		}
	}
	return s
}

func wordsOf(lines []*source.Line) map[string]bool {
	words := map[string]bool{}
	for _, l := range lines {
		for _, name := range l.Words() {
			words[name] = true
		}
	}
	return words
}

// logic returns the lines that a test could be asked to notice.
func logic(lines []*source.Line) []*source.Line {
	return slices.DeleteFunc(code(lines), func(l *source.Line) bool {
		return l.Role != source.Logic && l.Role != source.Print
	})
}

// Groups returns each hunk that needs a trial, followed by those that have to
// go when it goes. Hunks that cannot go without each other make one group.
// It stops short when ctx ends.
func (c *Change) Groups(ctx context.Context) [][]*Hunk {
	var groups [][]*Hunk
	led := map[*Hunk][]*Hunk{}
	for _, h := range c.Hunks() {
		if ctx.Err() != nil || h.SkipReason() != "" {
			continue
		}
		// The declarations that h uses stay in: a test of a new helper must not pass for a test of its caller.
		group := h.closure((*Hunk).dependents)
		if !slices.ContainsFunc(group, func(other *Hunk) bool { return SameGroup(led[other], group) }) {
			groups, led[h] = append(groups, group), group
		}
	}
	return groups
}

// SameGroup reports whether two groups hold the same hunks. Each is all that goes with its first.
func SameGroup(a, b []*Hunk) bool { return len(a) == len(b) && slices.Contains(a, b[0]) }

func (h *Hunk) dependents() []*Hunk {
	needs := slices.DeleteFunc(slices.Clone(h.needs), (*Hunk).onlyImports) // fixImports brings those back by name
	return slices.Concat(h.users, h.counterparts, needs)
}

// Wider returns larger groups to try in turn, where h's own does not build. The first adds declarations
// left without a user, which strict compilers and linters refuse. The second adds all that is tied to h, however loosely.
func (h *Hunk) Wider() [][]*Hunk {
	usersGone := map[*Hunk]int{}
	tidy := h.closure(func(m *Hunk) []*Hunk {
		tied := m.dependents()
		for _, declaration := range m.declarers {
			if usersGone[declaration]++; usersGone[declaration] == len(declaration.users) {
				tied = append(tied, declaration)
			}
		}
		return tied
	})
	return [][]*Hunk{tidy, h.closure(func(m *Hunk) []*Hunk { return slices.Concat(m.users, m.counterparts, m.needs, m.related) })}
}

func (h *Hunk) closure(tied func(*Hunk) []*Hunk) []*Hunk {
	group, in := []*Hunk{h}, map[*Hunk]bool{h: true}
	for i := 0; i < len(group); i++ {
		for _, other := range tied(group[i]) {
			// Go's imports need never move, since fixImports sees to all that Go asks.
			if !in[other] && (other.File.language() != source.Go || !other.onlyImports()) {
				group, in[other] = append(group, other), true
			}
		}
	}
	return group
}

func (h *Hunk) onlyImports() bool {
	return !h.whole && !slices.ContainsFunc(h.Old, isOwnCode) && !slices.ContainsFunc(h.New, isOwnCode)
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
		case l.Number <= end, enclosesDeclarations.MatchString(l.Code):
		case declaring[l]:
			end = f.BlockEnd(l)
		default:
			return false
		}
	}
	return true
}

// enclosesDeclarations matches a line that only opens or closes a list of declarations.
var enclosesDeclarations = regexp.MustCompile(`^\s*(?:[@)}]|#\[|impl[ <]|(?:const|var) \(|module\.exports|exports\.|"{9})`)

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
	case h.equivalent() && !h.importsBehave():
		return "imports, types, logging or a newer spelling"
	}
	return ""
}

// Untried reports whether h is code that no trial stands for. Imports go with their users.
func (h *Hunk) Untried() bool { return h.SkipReason() != "" && !h.onlyServesOthers && !h.onlyImports() }

// ForAnotherSystem reports whether the name of a Go file keeps it out of any build on this machine.
func (f *File) ForAnotherSystem() bool {
	byName := build.Default
	byName.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil }
	built, err := byName.MatchFile("", path.Base(f.Path))
	return f.language() == source.Go && err == nil && !built
}

func (h *Hunk) equivalent() bool {
	return h.File.Code.Equivalent(logic(h.New), h.File.OldCode, logic(h.Old))
}

// removesDeclarations reports whether h only deletes top-level names that nothing uses now.
func (h *Hunk) removesDeclarations() bool {
	old := logic(h.Old)
	if len(h.oldSide.declared) == 0 || len(old) == 0 || len(logic(h.New)) > 0 || slices.ContainsFunc(h.oldSide.declared, h.File.misses) {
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
		counterpart := pasted[place{h.block(), h.File.OldCode.Normalized(logic(h.Old))}]
		if counterpart != nil && len(logic(h.New)) == 0 {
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
