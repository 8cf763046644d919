package diagnostic

import (
	"slices"
	"strings"

	"token-optimizer/internal/fold/text"
)

// gutter is a line of a code excerpt: "12 | code", "   |  ^^^" or "12 + code".
type gutter struct {
	numbered bool
	pointed  bool // by > or as a line of a suggested change
	content  string
}

func parseGutter(line string) (g gutter, ok bool) {
	rest := text.Unindent(line)
	if g.pointed = strings.HasPrefix(rest, "> "); g.pointed {
		rest = text.Unindent(rest[1:])
	}
	digits := text.Digits(rest)
	g.numbered = digits > 0
	rest = rest[digits:]
	if second := text.Unindent(rest); g.numbered && strings.Contains(text.Prefix(second, len("1234 │")), "│") {
		rest = " " + text.Unindent(second[text.Digits(second):]) // an old and a new number
	}
	isChange := g.numbered && text.HasAnyPrefix(rest, " + ", " - ", " ~ ")
	if isChange || text.Indent(line) > 1 && strings.HasPrefix(rest, "-  ") {
		return gutter{numbered: g.numbered, pointed: true, content: rest}, true
	}
	for _, bar := range [...]string{"|", "│", "╵", "·", ":"} {
		if g.content, ok = strings.CutPrefix(strings.TrimPrefix(rest, " "), bar); ok {
			break
		}
	}
	return g, ok && (g.numbered || text.Indent(line) > 0)
}

// quotes reports whether the line is code, and not a remark on it.
func (g gutter) quotes() bool { return g.numbered || g.pointed }

func (g gutter) remarks() bool { return !g.quotes() && !text.Blank(g.content) }

// TrimExcerpts leaves out the lines of code excerpts that nothing points at.
func TrimExcerpts(lines []text.Line) []text.Line {
	var context text.Span
	size := 0
	isGutter := func(line string) bool { _, ok := parseGutter(line); return ok }
	out := text.Runs(lines, 3, isGutter, func(run []text.Line) []text.Line {
		gutters := make([]gutter, len(run))
		for i := range run {
			gutters[i], _ = parseGutter(run[i].Text)
		}
		if !isExcerpt(gutters) {
			return run
		}
		var kept []text.Line
		for i, g := range gutters {
			spanned := g.numbered && text.HasAnyPrefix(g.content, " /", " |") && !strings.HasPrefix(g.content, " //")
			remarked := g.numbered && i+1 < len(run) && gutters[i+1].remarks()
			isMarked := g.pointed || spanned || remarked
			if isMarked || g.remarks() {
				kept = append(kept, run[i])
				continue
			}
			context.Add(run[i].Span)
			size += len(run[i].Text)
		}
		return kept
	})
	const worthAMark = 100
	if size < worthAMark {
		return lines
	}
	return append(out, context.Mark("code around the marked lines"))
}

// isExcerpt tells code with a pointer from a table that has bars.
func isExcerpt(gutters []gutter) bool {
	framed := !gutters[0].quotes() && gutters[0].content == ""
	return slices.ContainsFunc(gutters, func(g gutter) bool {
		points := g.remarks() && strings.HasPrefix(strings.TrimLeft(g.content, " \t|_~-"), "^")
		return points || framed && g.pointed
	})
}
