package change

import (
	"slices"

	"token-optimizer/internal/owner/prove/source"
)

// Groups returns each hunk that needs a trial, followed by those that have to
// go when it goes. Hunks that cannot go without each other make one group.
func (c *Change) Groups() [][]*Hunk {
	var groups [][]*Hunk
	led := map[*Hunk][]*Hunk{}
	for _, h := range c.Hunks() {
		if h.Excuse() != "" {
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

func (h *Hunk) with() []*Hunk {
	return h.closure(func(m *Hunk) []*Hunk {
		needs := slices.DeleteFunc(slices.Clone(m.needs), (*Hunk).onlyImports) // mendImports brings those back by name
		return slices.Concat(m.users, m.twins, needs)
	})
}

// Family returns h and every hunk that names tie to it, however loosely. It is
// for when its group was not enough to keep the code building.
func (h *Hunk) Family() []*Hunk {
	return h.closure(func(m *Hunk) []*Hunk { return slices.Concat(m.users, m.twins, m.needs, m.kin) })
}

func (h *Hunk) closure(tied func(*Hunk) []*Hunk) []*Hunk {
	group, in := []*Hunk{h}, map[*Hunk]bool{h: true}
	usersGone := map[*Hunk]int{}
	for i := 0; i < len(group); i++ {
		m := group[i]
		// A declaration goes with the last of its users, since compilers and linters refuse unused ones.
		var orphans []*Hunk
		for _, declaration := range m.serving {
			if usersGone[declaration]++; usersGone[declaration] == len(declaration.users) {
				orphans = append(orphans, declaration)
			}
		}
		for _, other := range append(tied(m), orphans...) {
			if !in[other] && !other.onlyGoImports() {
				group, in[other] = append(group, other), true
			}
		}
	}
	return group
}

// onlyGoImports is true of hunks that need never move, since mendImports sees to all that Go asks.
func (h *Hunk) onlyGoImports() bool { return h.File.language() == source.Go && h.onlyImports() }

func (h *Hunk) onlyImports() bool {
	other := func(l *source.Line) bool { return l.Role != source.Import && !l.Blank() }
	return !h.whole && !slices.ContainsFunc(h.Old, other) && !slices.ContainsFunc(h.New, other)
}
