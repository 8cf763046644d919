package source

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	comma = regexp.MustCompile(`, *`)
	bar   = regexp.MustCompile(` *\| *`)
	// lists match, as their first group, alternatives that are written without && or ||.
	lists = []struct{ pattern, separator *regexp.Regexp }{
		{regexp.MustCompile(`(?:\bin |\bexcept |with\(|\bisinstance\([^,]+, )[(\[{]([^()\[\]{}]*[^()\[\]{}, ]),? *[)\]}]`), comma},
		{regexp.MustCompile(`\[([^()\[\]{}]+)\]\.(?:includes|contains)\(`), comma},
		{regexp.MustCompile(`(?:[\[{]|[=(,] *\(|^) *("+(?:, *"+)+),? *(?:[)\]}]|$)`), comma},
		{regexp.MustCompile(`^\s*case ([^()\[\]{}]+?)(?::$|: | ->)`), comma},
		{regexp.MustCompile(`^\s*(?:case )?([\w.:"-]+(?: *\| *[\w.:"-]+)+)(?: =>|:$|\))`), bar},
		{regexp.MustCompile(`\[ ([^\[\]]+) \]`), regexp.MustCompile(` -[oa] `)},
	}
	defaultValue = regexp.MustCompile(` \?\? (?:[\w$."]|\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\})+`)
)

// alternatives drops each item of a list of alternatives in turn, and the value after ??.
func alternatives(s site) (found []Mutant) {
	const note = "alternative dropped"
	drop := func(start, end int, text string) {
		if m := s.replace(start, end, text, note); !slices.Contains(found, m) {
			found = append(found, m)
		}
	}
	for _, list := range lists {
		for _, m := range list.pattern.FindAllStringSubmatchIndex(s.Code, -1) {
			marks, start := list.separator.FindAllStringIndex(s.Code[m[2]:m[3]], -1), m[2]
			if len(marks) == 1 && s.Language == Python && s.Code[m[3]] == ')' && list.separator == comma { // a tuple of one needs its comma
				drop(start, m[3], s.Text[start+marks[0][1]:m[3]]+",")
				drop(start+marks[0][0], m[3], ",")
				continue
			}
			for i, mark := range marks {
				drop(start, m[2]+mark[1], "")
				if start = m[2] + mark[1]; i == len(marks)-1 {
					drop(m[2]+mark[0], m[3], "")
				}
			}
		}
	}
	for _, at := range defaultValue.FindAllStringIndex(s.Code, -1) {
		drop(at[0], at[1], "")
	}
	return found
}

var (
	caseLabel = regexp.MustCompile(`^case .*:$`)
	notRun    = regexp.MustCompile(`^(?:[)\]}]|(?:case|default|else|pass|global|nonlocal|func|def|function|fn)\b)`)
	// crashes start a statement with a failure. Go and Rust refuse a name that is out of use, so theirs is behind a condition.
	crashes = map[Language]string{
		Go: `if true { panic("reached") }; `, Rust: `if true { panic!("reached") } `,
		JavaScript: `throw new Error("reached"); `, Python: `raise BaseException("reached"); `,
	}
)

// Fallback returns the mutant, if any, for a line that Mutants has none for. An item, a label or a
// script's statement outside any function is dropped. A statement in a function is
// made to crash, which shows only whether a test reaches it.
func (f File) Fallback(l *Line) []Mutant {
	s, code := site{f, l}, l.Trimmed()
	isLast := strings.HasSuffix(f.Before(l).Code, ",") && strings.IndexAny(f.After(l).Trimmed(), ")]}") == 0
	isItem := l.Within != 0 && f.StandsAlone(l) && (strings.HasSuffix(code, ",") || isLast) && !notRun.MatchString(code)
	isWhole := crashes[f.Language] != "" && s.isStatement() && f.StandsAlone(l) && !notRun.MatchString(code)
	switch {
	case f.Language == Data, declarative.MatchString(code), f.Before(l).quoted:
	case isItem && strings.IndexAny(f.Before(l).Code[max(0, len(f.Before(l).Code)-1):], ",([{") == 0,
		caseLabel.MatchString(code) && f.Language != Go && f.Language != Python,
		isWhole && f.Enclosing(l) == nil && (f.Language == Python || f.Language == JavaScript):
		return []Mutant{{Text: "\n", Note: "line dropped"}}
	case isWhole && f.Enclosing(l) != nil && !strings.HasSuffix(cmp.Or(l.Parent, l).Code, "struct {"):
		return []Mutant{s.replace(l.Indent(), l.Indent(), crashes[f.Language], NoteCrash)}
	}
	return nil
}
