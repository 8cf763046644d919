package change

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"token-optimizer/internal/owner/prove/source"
)

// Edit is what some hunks do to the terms of their code. A fix tends to add a step or a case, or to
// put one term in another's place. A refactoring tends to cut code, to name it, or to say it in another way.
type Edit struct {
	gained, lost []string
	inPlace      bool // each new term stands where an old one stood
	branches     bool // it tells more cases apart than the old code did, or cuts a part of a condition
	replaces     bool // there is code on both sides
	signs        bool // it holds the first line of a function

	// Each of these speaks for a refactoring.
	extracts bool // all that it adds is a name for code that was there
	swept    bool // it is one of many that put one name for another
	regroups bool // the same names, values and sums are declared or nested in another way
	rewords  bool // only the words of an error differ
}

var (
	// decisions are the terms by which code tells cases apart.
	decisions   = strings.Fields(`if elif case match catch except throw raise && || and or ? ?? ??= ||= &&=`)
	connectives = strings.Fields(`&& || and or`)
	// glue are the terms that hold statements together.
	glue = strings.Fields(`var let const mut _ = := if && and default`)
	// declaring are the terms that it takes to give code a name.
	declaring = strings.Fields(`const let var static mut return self this = :=`)
)

// EditOf returns the edit that the hunks make together.
func EditOf(hunks []*Hunk) Edit {
	var old, now []*source.Line
	declarers := slices.Clone(hunks)
	for _, h := range hunks {
		old, now, declarers = append(old, logic(h.Old)...), append(now, logic(h.New)...), append(declarers, h.serving...)
	}
	e := compare(old, now, declarers)
	e.swept = len(hunks) == 1 && hunks[0].swept
	e.signs = slices.ContainsFunc(now, func(l *source.Line) bool { return hunks[0].File.Code.Function(l) != "" })
	return e
}

// EditOfLine returns the edit by which the hunk turns was into l.
func (h *Hunk) EditOfLine(was, l *source.Line) Edit {
	return compare([]*source.Line{was}, []*source.Line{l}, append(slices.Clone(h.serving), h))
}

func compare(old, now []*source.Line, declarers []*Hunk) Edit {
	before, oldFrame := source.Terms(old)
	after, frame := source.Terms(now)
	lines, names := withHelpers(now, declarers)
	all, _ := source.Terms(lines)
	added := slices.DeleteFunc(minus(undotted(all), undotted(before)), func(term string) bool {
		return slices.Contains(declaring, term) || slices.Contains(names, term)
	})
	e := Edit{
		gained: minus(after, before), lost: minus(before, after), inPlace: frame == oldFrame,
		branches: countOf(decisions, all) > countOf(decisions, before), replaces: min(len(old), len(now)) > 0,
	}
	changed := slices.Concat(e.gained, e.lost)
	decidesAlike := countOf(decisions, after) == countOf(decisions, before)
	e.regroups = len(changed) > 0 && decidesAlike && countOf(glue, changed) == len(changed)
	onlyNames := len(names) > 0 && len(added) == 0
	e.extracts = onlyNames && min(len(old), len(e.gained)) > 0
	cutsOperand := len(e.gained) == 0 && len(now) > 0 && countOf(connectives, e.lost) > 0
	e.branches = e.branches || cutsOperand
	e.rewords = e.swaps(isProse) && wraps(e.gained) == wraps(e.lost) && slices.ContainsFunc(now, (*source.Line).Raises)
	return e
}

// withHelpers adds to lines the code behind each new name that they use. It returns those names and their parameters too.
func withHelpers(lines []*source.Line, declarers []*Hunk) (all []*source.Line, names []string) {
	used, in := wordsOf(lines), map[*source.Line]bool{}
	for _, l := range lines {
		in[l] = true
	}
	for _, h := range unique(declarers) {
		f := h.File.Code
		for _, d := range h.newSide.declared {
			if !d.only || !used[d.name] || d.line.Role != source.Logic {
				continue
			}
			names = append(names, d.name)
			body := logic(f.Lines[d.line.Number-1 : f.BlockEnd(d.line)])
			for _, l := range body {
				in[l] = true
			}
			if f.Function(d.line) != "" && len(body) > 1 {
				names = append(names, d.line.Words()...)
				delete(in, d.line)
			}
		}
	}
	return slices.Collect(maps.Keys(in)), names
}

// sweepSize is how many hunks have to make one edit before it looks like a tool's work.
const sweepSize = 3

// markSweeps finds one name put for another all over the change, as when a library has renamed something.
func markSweeps(hunks []*Hunk) {
	alike := map[string][]*Hunk{}
	for _, h := range hunks {
		if e := compare(logic(h.Old), logic(h.New), nil); e.inPlace && e.swaps(source.IsName) {
			alike[e.Key()] = append(alike[e.Key()], h)
		}
	}
	for _, sweep := range alike {
		for _, h := range sweep {
			h.swept = len(sweep) >= sweepSize
		}
	}
}

// swaps reports whether the edit takes terms out and brings others in, and all of them are of one kind.
func (e Edit) swaps(isKind func(term string) bool) bool {
	others := slices.DeleteFunc(slices.Concat(e.gained, e.lost), isKind)
	return min(len(e.gained), len(e.lost)) > 0 && len(others) == 0
}

// wraps counts the errors that Go's format strings wrap, which callers can see.
func wraps(terms []string) int { return strings.Count(strings.Join(terms, ""), "%w") }

func isProse(term string) bool { return strings.Contains(term, " ") }

// Key is the same for one edit made in two places.
func (e Edit) Key() string {
	set := func(terms []string) []string { return slices.Compact(slices.Sorted(slices.Values(terms))) }
	return fmt.Sprintf("%q %q", set(e.lost), set(e.gained))
}

// Superficial reports whether only the words of an error differ, or how statements are put together.
func (e Edit) Superficial() bool { return e.rewords || e.regroups }

// Rewrites reports whether the edit looks more like a refactoring than like a fix.
func (e Edit) Rewrites() bool {
	recast := len(e.lost) > 1 && !e.inPlace
	return !e.branches && slices.Contains([]bool{recast, e.extracts, e.swept, e.Superficial()}, true)
}

// Echoes reports whether other may be the same fix in another place.
func (e Edit) Echoes(other Edit) bool {
	share := func(a, b []string) bool {
		return slices.ContainsFunc(a, func(term string) bool { return source.IsName(term) && slices.Contains(b, term) })
	}
	switch {
	case len(other.lost) == 0:
		return false
	case len(e.gained)+len(other.gained) == 0:
		return share(e.lost, other.lost) && !other.signs // callers follow a parameter that went
	}
	bothReword := e.rewords && other.rewords
	return e.Key() == other.Key() || bothReword || share(e.gained, other.gained)
}

// minus returns terms without one for each of others.
func minus(terms, others []string) []string {
	left := map[string]int{}
	for _, term := range others {
		left[term]++
	}
	return slices.DeleteFunc(slices.Clone(terms), func(term string) bool { left[term]--; return left[term] >= 0 })
}

func undotted(terms []string) (parts []string) {
	for _, term := range terms {
		parts = append(parts, strings.Split(term, ".")...)
	}
	return parts
}

func countOf(kinds, terms []string) (n int) {
	for _, term := range terms {
		if slices.Contains(kinds, term) {
			n++
		}
	}
	return n
}
