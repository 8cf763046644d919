package change

import (
	"context"
	"path"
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
		if err := ctx.Err(); err != nil {
			return err
		}
		f.seen = map[*File]bool{}
		names, oldNames := declaredIn(f.Code), declaredIn(f.OldCode)
		for _, h := range f.Hunks {
			if !h.cosmetic {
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
		h.linkNew(mentions, oldMentions)
		h.linkOld(oldMentions)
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
	markMoves(hunks)
	linkReordered(hunks) // after markMoves, since a new order needs a test
	markRenames(hunks)
	return nil
}

func unique(hunks []*Hunk) []*Hunk {
	seen := map[*Hunk]int{}
	return slices.DeleteFunc(hunks, func(h *Hunk) bool { seen[h]++; return seen[h] > 1 })
}

func (h *Hunk) linkNew(mentions, oldMentions map[string][]*Hunk) {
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
	if l.Code == "" || l.Balance() < 0 { // its indentation says nothing of what was cut above it
		l = f.Before(l)
	}
	return f.Enclosing(l)
}

// movedFrom reports whether the top-level declaration d left other and came to h.
func (h *Hunk) movedFrom(other *Hunk, d declaration) bool {
	if d.line.Indent() > 0 || d.line.Role == source.Import {
		return false
	}
	left := slices.ContainsFunc(other.oldSide.declared, func(old declaration) bool {
		return old.name == d.name && old.only == d.only && old.line.Indent() == 0
	})
	inScope := d.only || other.File == h.File
	return left && inScope && !h.oldSide.declares(d.name)
}

func (h *Hunk) linkOld(oldMentions map[string][]*Hunk) {
	for _, d := range h.oldSide.declared {
		for _, other := range oldMentions[d.name] {
			if d.only && other != h && d.reaches(h, other, other.Old) {
				other.needs = append(other.needs, h)
			}
		}
	}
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
	if f.language() != other.language() {
		return false
	}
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
	return f.seen[other] || path.Dir(f.Path) == path.Dir(other.Path)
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
		group := h.with()
		isSame := func(other *Hunk) bool { return len(led[other]) == len(group) && slices.Contains(led[other], h) }
		if !slices.ContainsFunc(group, isSame) {
			groups, led[h] = append(groups, group), group
		}
	}
	return groups
}

// with leaves in the declarations that h uses. A test of a new helper must not pass for a test of its caller.
func (h *Hunk) with() []*Hunk { return h.closure((*Hunk).dependents) }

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
			if !in[other] && !other.onlyGoImports() {
				group, in[other] = append(group, other), true
			}
		}
	}
	return group
}

// onlyGoImports is true of hunks that need never move, since fixImports sees to all that Go asks.
func (h *Hunk) onlyGoImports() bool { return h.File.language() == source.Go && h.onlyImports() }

func (h *Hunk) onlyImports() bool {
	other := func(l *source.Line) bool { return l.Role != source.Import && !l.Blank() }
	return !h.whole && !slices.ContainsFunc(h.Old, other) && !slices.ContainsFunc(h.New, other)
}
