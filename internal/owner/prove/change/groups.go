package change

import (
	"context"
	"slices"

	"token-optimizer/internal/owner/prove/source"
)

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
