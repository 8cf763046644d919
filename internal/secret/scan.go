package secret

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// A match looks at a few hundred bytes around its keyword, which keeps a scan linear.
const lookBehind, lookAhead = 80, 320

// maxSearches bounds the time of a scan. Once so many places have looked like a
// credential, the rest of the text is taken for one.
const maxSearches = 20_000

// A keyword is three bytes or more, in any case, near which a credential may lie.
type keyword struct {
	text string
	find finder
}

// A finder is given the text up to a keyword and the text from it on. Its span
// counts from the keyword, and is empty if there is no credential. It reports
// whether it needed a regular expression, which is what takes time.
type finder func(before, after string) (found span, searched bool)

const slotBits = 14

// An index finds keywords by a hash of their first three bytes, so that one
// pass over the text looks for all of them.
type index struct {
	slots  [1 << slotBits]uint8 // 0, or a place in groups
	groups [][]keyword
}

// slot hashes the first three of four bytes, in either case.
func slot(text []byte) uint32 {
	return (binary.LittleEndian.Uint32(text) | 0x202020) * (0x9e3779 << 8) >> (32 - slotBits)
}

func (x *index) add(keywords string, find finder) {
	for word := range strings.SplitSeq(keywords, "|") {
		group := &x.slots[slot([]byte(word+" "))]
		if *group == 0 {
			*group = uint8(len(x.groups))
			x.groups = append(x.groups, nil)
		}
		x.groups[*group] = append(x.groups[*group], keyword{word, find})
	}
}

var keywordIndex = sync.OnceValue(func() *index {
	x := &index{groups: make([][]keyword, 1, 256)}
	for _, p := range slices.Concat(issuedKeys(), patterns()) {
		x.add(p.keywords, p.finder())
	}
	x.add(nameKeywords, newAssignments().find)
	return x
})

// lazyRegexp compiles on first use. Most output holds few keywords, and every
// hook call would otherwise pay for all the patterns.
type lazyRegexp func() *regexp.Regexp

func lazy(expr string) lazyRegexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// scan yields the credentials in p until yield returns false, and reports whether it got to the end.
func (p *plain) scan(yield func(span) bool) bool {
	x := keywordIndex()
	for i := 0; i+4 <= len(p.text); i++ {
		group := x.slots[slot(p.text[i:])]
		if group == 0 {
			continue
		}
		if found := p.findAt(i, x.groups[group]); found.start != found.end {
			if !yield(found) {
				return false
			}
			i = max(i, found.end-1)
		}
	}
	return true
}

func (p *plain) findAt(i int, keywords []keyword) span {
	// A copy for each keyword would cost more than the search. No finder keeps its arguments.
	text := unsafe.String(unsafe.SliceData(p.text), len(p.text))
	before, after := text[max(0, i-lookBehind):i], text[i:min(len(text), i+lookAhead)]
	for _, k := range keywords {
		if !hasPrefixFold(after, k.text) {
			continue
		}
		found, searched := k.find(before, after)
		if _, atSeam := slices.BinarySearch(p.seams, int32(i)); atSeam && found.start == found.end {
			found, searched = k.find("", after)
		}
		if searched {
			if p.searches++; p.searches > maxSearches {
				return span{i, len(text)}
			}
		}
		if found.start == found.end {
			continue
		}
		if found.end == len(after) {
			found.end += bytesPastWindow(p.text[i+len(after):], after)
		}
		return span{i + found.start, i + found.end}
	}
	return span{}
}

// bytesPastWindow is how much of rest belongs to a credential that fills its window:
// all up to a private key's last line, or else the rest of the word.
func bytesPastWindow(rest []byte, window string) int {
	end := bytes.IndexAny(rest, " \t\r\n\"'`")
	if strings.HasPrefix(strings.ToLower(window), "private") {
		end = bytes.Index(rest, []byte("----"))
	}
	if end < 0 {
		return len(rest)
	}
	return end
}
