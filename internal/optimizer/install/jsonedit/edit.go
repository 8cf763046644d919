package jsonedit

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// Quote returns text as a JSON string.
func Quote(text string) string { return string(hujson.String(text)) }

// Replace puts other text in place of a value.
func (d *Doc) Replace(n *Node, value string) error {
	return d.apply(splice{n.value.StartOffset, n.value.EndOffset, value})
}

// Append adds a value, given as plain JSON, to the end of a list, or under key
// to the end of an object. It gets lines of its own if the closing bracket has
// one. A Hollow parent is first opened onto two lines, unless the whole
// document stands on one; that is the only change which Remove cannot undo.
func (d *Doc) Append(parent *Node, key, value string) error {
	label := ""
	if parent.IsObject() {
		label = Quote(key) + ": "
	}
	var splices []splice
	comma := ""
	if len(parent.Items) > 0 {
		last := parent.Items[len(parent.Items)-1]
		if _, trailing := d.commaAfter(last); trailing {
			comma = ","
		} else {
			splices = append(splices, splice{last.value.EndOffset, last.value.EndOffset, ","})
		}
	}
	bracket, eol := parent.value.EndOffset-1, lineEnd(d.text)
	at, ownLine := d.spaceBefore(bracket)
	roomy := parent == d.root || strings.Contains(d.Source(d.root), "\n")
	opens := !ownLine && d.Hollow(parent) && roomy
	if !ownLine && !opens {
		if len(parent.Items) > 0 {
			label = " " + label
		}
		return d.apply(append(splices, splice{at, at, label + value + comma})...)
	}
	indent := d.itemIndent(parent)
	var spread bytes.Buffer
	if err := json.Indent(&spread, []byte(value), indent, d.indentUnit()); err != nil {
		return err
	}
	lines := indent + label + strings.ReplaceAll(spread.String(), "\n", eol) + comma + eol
	if opens {
		return d.apply(splice{parent.value.StartOffset + 1, bracket, eol + lines + d.indentAt(bracket)})
	}
	return d.apply(append(splices, splice{at, at, lines})...)
}

// Remove takes an item out of its parent, with one comma and the lines that it
// had to itself. Comments in it and around it stay.
func (d *Doc) Remove(n *Node) error {
	var splices []splice
	start, end := n.start(), n.value.EndOffset
	comma, hasComma := d.commaAfter(n)
	if index := slices.Index(n.Parent.Items, n); !hasComma && index > 0 {
		comma, hasComma = d.commaAfter(n.Parent.Items[index-1])
	}
	if comma == end && hasComma {
		end++
	} else if hasComma {
		splices = append(splices, splice{comma, comma + 1, ""})
	}
	before, startsLine := d.spaceBefore(start)
	after, endsLine := d.spaceAfter(end)
	cut := splice{start: before, end: end}
	switch comments := n.comments(); {
	case len(comments) > 0:
		newline := lineEnd(d.text) + d.indentAt(start)
		cut = splice{start, end, strings.Join(comments, newline)}
		if !endsLine {
			cut.text += newline
		}
	case startsLine && endsLine:
		cut.end = after
	case startsLine:
		cut = splice{start: start, end: after}
	}
	return d.apply(append(splices, cut)...)
}

func (d *Doc) commaAfter(n *Node) (at int, found bool) {
	at = n.value.EndOffset + len(n.value.AfterExtra)
	return at, d.text[at] == ','
}
