package secret

import (
	"encoding/binary"
	"iter"
	"slices"
	"sync"
)

// A clue is a piece of text, three bytes or more, near which a credential may lie.
type clue struct {
	text    string
	anyCase bool
	// judge looks around text[start:end], where the clue stands.
	judge func(text []byte, start, end int) span
}

const slotBits = 14

// An index finds the clues by a hash of their first three bytes, so that one
// pass over the text looks for all of them.
type index struct {
	slots  [1 << slotBits]uint8 // 0, or a place in groups
	groups [][]clue
}

// slot hashes the first three of four bytes, in either case.
func slot(four uint32) uint32 { return (four | 0x202020) * (0x9e3779 << 8) >> (32 - slotBits) }

var clueIndex = sync.OnceValue(func() *index {
	x := &index{groups: make([][]clue, 1, 256)}
	kinds := [][]clue{issuedClues(), shapeClues(), discordClues(), addressClues(), commandClues(), nameClues()}
	for _, clues := range kinds {
		for _, c := range clues {
			group := &x.slots[slot(uint32(c.text[0])|uint32(c.text[1])<<8|uint32(c.text[2])<<16)]
			if *group == 0 {
				*group = uint8(len(x.groups))
				x.groups = append(x.groups, nil)
			}
			x.groups[*group] = append(x.groups[*group], c)
		}
	}
	return x
})

// next returns the first place from i on where a clue may start, and its group.
func (x *index) next(text []byte, i int) (int, uint8) {
	for ; i+8 <= len(text); i += 4 {
		w := binary.LittleEndian.Uint64(text[i:])
		if x.slots[slot(uint32(w))]|x.slots[slot(uint32(w>>8))]|
			x.slots[slot(uint32(w>>16))]|x.slots[slot(uint32(w>>24))] != 0 {
			break
		}
	}
	for ; i+4 <= len(text); i++ {
		if group := x.slots[slot(binary.LittleEndian.Uint32(text[i:]))]; group != 0 {
			return i, group
		}
	}
	return i, 0
}

// find yields the credentials in text, which has no colour codes.
func find(text []byte) iter.Seq[span] {
	return func(yield func(span) bool) {
		x := clueIndex()
		for i, group := x.next(text, 0); group != 0; i, group = x.next(text, i+1) {
			if found := judge(x.groups[group], text, i); found.end > 0 {
				if !yield(found) {
					return
				}
				i = max(i, found.end-1)
			}
		}
	}
}

func judge(clues []clue, text []byte, i int) span {
	for j := range clues {
		c := &clues[j]
		if c.standsAt(text, i) {
			if found := c.judge(text, i, i+len(c.text)); found.end > 0 {
				return found
			}
		}
	}
	return span{}
}

func (c *clue) standsAt(text []byte, i int) bool {
	if c.anyCase {
		return hasFold(text, i, c.text)
	}
	return text[i] == c.text[0] && has(text, i, c.text)
}

// startsClue reports whether a clue stands at i.
func startsClue(text []byte, i int) bool {
	if i+4 > len(text) {
		return false
	}
	x := clueIndex()
	group := x.groups[x.slots[slot(binary.LittleEndian.Uint32(text[i:]))]]
	return slices.ContainsFunc(group, func(c clue) bool { return c.standsAt(text, i) })
}
