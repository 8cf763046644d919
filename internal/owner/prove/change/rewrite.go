package change

import (
	"fmt"
	"slices"
	"strings"

	"token-optimizer/internal/owner/prove/source"
)

// Edit is what some hunks do to the tokens of their code. A fix tends to add a step or a case, or to put
// one token in another's place. A refactoring tends to name code, or to say the same in another way.
type Edit struct {
	added, removed []string
	// Refactors is set where the edit looks more like a refactoring than like a fix.
	Refactors bool
}

var (
	// branching are the tokens by which code tells cases apart.
	branching   = strings.Fields(`if elif case match catch except throw raise && || and or ? ?? ??= ||= &&=`)
	connectives = strings.Fields(`&& || and or`)
	// declaring are the tokens that it takes to give code a name, or to nest it in another way.
	declaring = strings.Fields(`const let var static mut return self this _ = := if && and`)
)

// EditOf returns the edit that the hunks make together.
func EditOf(hunks []*Hunk) Edit {
	var old, now []*source.Line
	for _, h := range hunks {
		old, now = append(old, logic(h.Old)...), append(now, logic(h.New)...)
	}
	return hunks[0].Edit(old, now)
}

// Edit returns the edit by which h turns the lines old into now.
func (h *Hunk) Edit(old, now []*source.Line) Edit {
	before, oldLayout := source.Tokens(old)
	after, layout := source.Tokens(now)
	e := Edit{added: minus(after, before), removed: minus(before, after)}
	helpers, names := h.helpers(now)
	inHelpers, _ := source.Tokens(helpers)
	all := slices.Concat(after, inHelpers)

	dropsOperand := len(e.added) == 0 && count(connectives, e.removed) > 0
	if len(old) == 0 || len(now) == 0 || dropsOperand || count(branching, all) > count(branching, before) {
		return e
	}
	gained := minus(strings.Split(strings.Join(all, "."), "."), strings.Split(strings.Join(before, "."), "."))
	onlyDeclares := count(slices.Concat(declaring, names), gained) == len(gained) && len(e.added) > 0
	changed := slices.Concat(e.added, e.removed)
	notProse := func(token string) bool { return !strings.Contains(token, " ") || strings.Contains(token, "%w") }
	rewordsError := len(changed) > 0 && !slices.ContainsFunc(changed, notProse) && slices.ContainsFunc(now, (*source.Line).Raises)
	restates := len(e.removed) > 1 && layout != oldLayout
	e.Refactors = restates || rewordsError || onlyDeclares && (len(names) > 0 || count(declaring, e.removed) == len(e.removed))
	return e
}

// helpers returns the code, outside lines, behind each new name that they use, and those names with their parameters.
func (h *Hunk) helpers(lines []*source.Line) (code []*source.Line, names []string) {
	used := wordsOf(lines)
	for _, declarer := range append([]*Hunk{h}, h.declarers...) {
		f := declarer.File.Code
		for _, d := range declarer.newSide.declared {
			if !d.only || !used[d.name] || d.line.Role != source.Logic {
				continue
			}
			body := logic(f.Lines[d.line.Number-1 : f.BlockEnd(d.line)])
			if names = append(names, d.name); f.Function(d.line) != "" && len(body) > 1 {
				names, body = append(names, d.line.Words()...), body[1:]
			}
			code = append(code, slices.DeleteFunc(body, func(l *source.Line) bool { return slices.Contains(lines, l) })...)
		}
	}
	return code, names
}

// Key is the same for one edit made in two places.
func (e Edit) Key() string {
	set := func(tokens []string) []string { return slices.Compact(slices.Sorted(slices.Values(tokens))) }
	return fmt.Sprintf("%q %q", set(e.removed), set(e.added))
}

// Resembles reports whether other may be the same fix in another place.
func (e Edit) Resembles(other Edit) bool {
	inBoth := func(token string) bool { return source.IsName(token) && slices.Contains(other.added, token) }
	return len(other.removed) > 0 && len(e.added) > 0 && (e.Key() == other.Key() || slices.ContainsFunc(e.added, inBoth))
}

// minus returns tokens without one for each of others.
func minus(tokens, others []string) []string {
	left := map[string]int{}
	for _, token := range others {
		left[token]++
	}
	return slices.DeleteFunc(slices.Clone(tokens), func(token string) bool { left[token]--; return left[token] >= 0 })
}

func count(kinds, tokens []string) int {
	return len(slices.DeleteFunc(slices.Clone(tokens), func(token string) bool { return !slices.Contains(kinds, token) }))
}
