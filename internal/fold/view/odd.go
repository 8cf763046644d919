package view

import (
	"iter"

	"token-optimizer/internal/fold/text"
)

// sizes counts the lines of each shape.
func (s *Shapes) sizes() map[text.Hash]int {
	sizes := map[text.Hash]int{}
	for _, shape := range s.shape {
		sizes[shape]++
	}
	return sizes
}

// partsOf yields each number and word within the fields of a line, with its place.
func partsOf(words *text.Words) iter.Seq2[int, string] {
	const most = 12 // in one field
	return func(yield func(int, string) bool) {
		for at, field := range words.Fields {
			for n, rest := 0, field.Word; n < most && rest != ""; n++ {
				var part string
				if part, rest = text.CutPart(rest); !yield(at*most+n, part) {
					return
				}
			}
		}
	}
}

// splitOutliers gives another shape to a line with a number or a part of a name that stands out among its like.
func (s *Shapes) splitOutliers(lines []string) {
	const sampled, mostSamples = 100, 10000 // lines of each shape, and in all
	var words text.Words
	sizes, seen, norms, samples := s.sizes(), map[text.Hash]int{}, map[text.Hash]text.Norm{}, 0
	for i, shape := range s.shape {
		size := sizes[shape]
		if seen[shape]++; shape == 0 || size < text.LeastForNorm || seen[shape]*sampled%size >= sampled {
			continue
		}
		if norms[shape] == nil {
			if samples += min(size, sampled); samples > mostSamples {
				continue
			}
			norms[shape] = text.Norm{}
		}
		words.Read(lines[i])
		for at, part := range partsOf(&words) {
			norms[shape].Add(at, part)
		}
	}
	for i, shape := range s.shape {
		if norm := norms[shape]; norm != nil {
			words.Read(lines[i])
			for at, part := range partsOf(&words) {
				if odd := norm.Odd(at, part); odd != 0 {
					s.shape[i] = s.shape[i].With(uint64(odd))
				}
			}
		}
	}
}

// splitAtLoneEntries ends a section of a log at each entry that is like no other and reports no trouble, as
// that may be a heading. If that would leave little to count, they are no headings, and the log stays in one piece.
func (s *Shapes) splitAtLoneEntries(lines []string) {
	const linesEach, mostSplit = 12, 20 // lines for each further count, and further counts in all
	sizes, section := s.sizes(), uint64(0)
	split, kinds := make([]text.Hash, len(s.shape)), map[text.Hash]bool{}
	for i := 0; i < len(s.shape); i = s.End(i) {
		if shape := s.shape[i]; shape == 0 || sizes[shape] == 1 {
			if !text.MentionsProblem(lines[i]) {
				section++
			}
			continue
		}
		split[i] = s.shape[i].With(section)
		if kinds[split[i]] = true; len(kinds) > min(len(s.shape)/linesEach, mostSplit)+len(sizes) {
			return
		}
	}
	s.shape = split
}

// keepContext takes the shape from the entry above a rare one, which may say what that is about,
// and from the entries on both sides of a pause that is a good part of the whole log.
func (s *Shapes) keepContext(clocks []int32) {
	const rare, day, leastPause, times = 3, 24 * 60 * 60, 10, 10
	pause := func(a, b int) int {
		if clocks[a] < 0 || clocks[b] < 0 {
			return 0
		}
		apart := int(max(clocks[a]-clocks[b], clocks[b]-clocks[a]))
		return min(apart, day-apart)
	}
	uses, span, entries := map[text.Hash]int{}, 0, 0
	for above, i := 0, 0; i < len(s.shape); above, i = i, s.End(i) {
		uses[s.wording[i]]++
		span, entries = span+pause(above, i), entries+1
	}
	for above, i := 0, 0; i < len(s.shape); above, i = i, s.End(i) {
		if pause(above, i) > max(leastPause, span/times, span*times/entries) {
			s.shape[above], s.shape[i] = 0, 0
		} else if uses[s.wording[i]] <= rare && clocks[i] >= 0 {
			s.shape[above] = 0
		}
	}
}
