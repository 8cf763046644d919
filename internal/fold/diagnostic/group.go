// Package diagnostic folds the messages of compilers and linters. Each distinct
// message stays word for word, with every location at which it was given.
package diagnostic

import (
	"strings"

	"token-optimizer/internal/fold/text"
)

// How many diagnostics a stream may have before their locations are spelled
// more tightly: first with each folder said once, then with each file said once.
const (
	fewInAll   = 30
	fewErrors  = 100
	fewInGroup = 4
)

// maxExcerpted is how many errors may each keep their own excerpt of code, and
// among how many diagnostics a warning still keeps its own.
const maxExcerpted = 20

// group is a diagnostic, and the later ones that say the same.
type group struct {
	first entry
	again []entry
}

// piece is a line that is no diagnostic, or one diagnostic.
type piece struct {
	line  *text.Line
	lead  bool // the line is wanted only if a diagnostic under it is shown
	entry entry
	group *group // set on the first of a group
}

// foreign reports whether the piece is a line that has nothing to do with diagnostics.
func (p *piece) foreign() bool { return p.line != nil && !p.lead && !text.Blank(p.line.Text) }

type key struct {
	message string
	detail  text.Hash
	scope   int
}

// Group shows the first diagnostic with each message as it was printed, and
// under it the locations of the others. It also returns how many there were.
func Group(lines []text.Line) ([]text.Line, int) {
	pieces, total, errors := split(lines)
	if total < 2 {
		return lines, total
	}
	groups := map[key]*group{}
	printed, copies := map[key]bool{}, map[key]int{}
	var twice text.Span
	scope := 1 // goes up at each line that parts two diagnostics
	for i := range pieces {
		e := &pieces[i].entry
		if pieces[i].line != nil {
			if pieces[i].foreign() {
				scope++
			}
			continue
		}
		k := key{message: e.message, detail: e.detail()}
		if own := (key{message: e.lines[0].Text, detail: k.detail}); !e.listed && e.head == 1 && e.hasColumn() {
			if printed[own] && i+1 < len(pieces) && pieces[i+1].foreign() {
				pieces[i].group = &group{first: *e} // what follows may be its text
				continue
			}
			if printed[own] {
				twice.Add(text.Cover(e.lines))
				continue
			}
			printed[own] = true
		}
		copies[k]++
		k.scope = e.scope(scope, i, errors <= maxExcerpted && copies[k] < fewInGroup)
		if g := groups[k]; g != nil {
			g.again = append(g.again, *e)
			continue
		}
		pieces[i].group = &group{first: *e}
		groups[k] = pieces[i].group
	}
	return text.Shorter(render(pieces, twice, total), lines), total
}

func split(lines []text.Line) (pieces []piece, total, errors int) {
	for i := 0; i < len(lines); {
		e, ok := parse(lines[i:])
		if !ok {
			pieces = append(pieces, piece{line: &lines[i], lead: isLead(lines[i].Text)})
			i++
			continue
		}
		if e.listed {
			e.path = headingAbove(pieces)
		}
		pieces = append(pieces, piece{entry: e})
		i += len(e.lines)
		total++
		if e.isError() {
			errors++
		}
	}
	return pieces, total, errors
}

// headingAbove returns the file that an ESLint row after the pieces is in, or
// "" if they do not end in its name or in another of its rows.
func headingAbove(pieces []piece) string {
	if len(pieces) == 0 {
		return ""
	}
	last := &pieces[len(pieces)-1]
	switch {
	case last.entry.listed:
		return last.entry.path
	case last.line == nil, last.line.Text == "", !isFile(last.line.Text), strings.Contains(last.line.Text, " "):
		return ""
	}
	last.lead = true
	return last.line.Text
}

// scope says with which others a diagnostic may be grouped. Advice, and a
// linter's calm remark, go with any in the stream. An error stays among its neighbours, since it may belong
// to the test above it, and while errors and its own copies are few each keeps its excerpt.
func (e *entry) scope(neighbours, own int, few bool) int {
	switch {
	case e.path == "":
		return neighbours
	case e.listed, !e.isError(), e.hasColumn() && !e.arrowed && !text.Alarming(e.message):
		return 0
	case few && e.hasExcerpt():
		return -1 - own
	}
	return neighbours
}

func (e *entry) hasExcerpt() bool {
	for _, line := range e.lines[1:] {
		if _, ok := parseGutter(line.Text); ok || strings.HasPrefix(text.Unindent(line.Text), "^") || isCarets(line.Text) {
			return true
		}
	}
	return false
}
