package text

import "strings"

// maxDepth bounds the headings that one line can stand under.
const maxDepth = 32

// titleLevel is that of a heading whose rows need not be indented.
const titleLevel = -2

// Outline follows which lines stand under which, so that a fold can show a row
// with its own heading or not at all. A line stands under the last one that is
// indented less, under the first of its paragraph, under the last title, and under
// each heading of ours that covers it.
type Outline struct {
	open       []heading
	afterBlank bool
}

type heading struct {
	level int // twice the indent, and one less for the first line of a paragraph
	ours  bool
	span  Span
}

// Place reads the next line and returns how many headings it stands under: the
// last lines that were placed at each lesser depth. Blank lines and marks are not placed.
func (o *Outline) Place(line *Line) (depth int, placed bool) {
	if line.IsGap() {
		o.open = o.open[:0] // the headings of what follows may be in it
	}
	if line.Role == Note || Blank(line.Text) {
		o.afterBlank = o.afterBlank || line.Role != Note
		return 0, false
	}
	line.opens = line.opens || o.afterBlank
	next := heading{level: 2 * Indent(line.Text), ours: line.Count == 0, span: line.Span}
	if next.level == 0 && isTitle(line.Text) {
		next.level = titleLevel
	} else if line.opens {
		next.level--
	}
	o.afterBlank = false
	depth = min(len(o.open), maxDepth)
	for at, open := range o.open[:depth] {
		if open.ours && (line.First < open.span.First || line.First > open.span.Last) {
			depth = at
			break
		}
	}
	for depth > 0 && !o.open[depth-1].ours && o.open[depth-1].level >= next.level {
		depth--
	}
	o.open = append(o.open[:depth], next)
	return depth, true
}

// isTitle reports whether a line is a banner, a label or the bare name of a file.
func isTitle(line string) bool {
	isFile := HasExtension(line) && !strings.Contains(line, " ")
	return isFile || strings.HasSuffix(line, ":") || HasAnyPrefix(line, "==", "##", "__", "**")
}

// StandsUnder reports whether a row is indented more than a line above it.
func StandsUnder(row, above string) bool {
	return !Blank(row) && !Blank(above) && Indent(row) > Indent(above)
}
