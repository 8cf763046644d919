package jsonedit

import "strings"

const blanks = " \t"

// lineEnd is the line end that the text uses first.
func lineEnd(text string) string {
	if i := strings.IndexByte(text, '\n'); i > 0 && text[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// spaceBefore returns where the blanks before at begin, and whether they begin a line.
func (d *Doc) spaceBefore(at int) (start int, startsLine bool) {
	head := strings.TrimRight(d.text[:at], blanks)
	return len(head), strings.HasSuffix(head, "\n")
}

// spaceAfter returns where the blanks after at end, and whether they end a
// line, whose line end is then part of them.
func (d *Doc) spaceAfter(at int) (end int, endsLine bool) {
	tail := strings.TrimLeft(d.text[at:], blanks)
	if rest, ok := strings.CutPrefix(strings.TrimPrefix(tail, "\r"), "\n"); ok {
		return len(d.text) - len(rest), true
	}
	return len(d.text) - len(tail), false
}

// indentAt is the indentation of the line that holds at.
func (d *Doc) indentAt(at int) string {
	line := d.text[strings.LastIndexByte(d.text[:at], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, blanks))]
}

// indentUnit is what the document indents its outermost members by.
func (d *Doc) indentUnit() string {
	for _, item := range d.root.Items {
		if start, startsLine := d.spaceBefore(item.start()); startsLine && start < item.start() {
			return d.text[start:item.start()]
		}
	}
	return "  "
}

// itemIndent is the indentation for a new last item of parent.
func (d *Doc) itemIndent(parent *Node) string {
	if len(parent.Items) > 0 {
		last := parent.Items[len(parent.Items)-1].start()
		if _, startsLine := d.spaceBefore(last); startsLine {
			return d.indentAt(last)
		}
	}
	return d.indentAt(parent.value.EndOffset-1) + d.indentUnit()
}
