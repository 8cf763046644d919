package jsonedit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const blanks = " \t"

// Quote returns text as a JSON string.
func Quote(text string) string { return string(hujson.String(text)) }

// Replace gives the node another value.
func (n *Node) Replace(value string) error {
	parsed, err := hujson.Parse([]byte(value))
	if err == nil {
		n.fill(parsed.Value)
	}
	return err
}

// Append adds a value, given as plain JSON, to the end of a list, or under key
// to the end of an object. It gets lines of its own if the closing bracket has
// one. A Hollow node is first opened onto two lines, unless the whole
// document stands on one; that is the only change which Remove cannot undo.
func (n *Node) Append(key, value string) error {
	root := n
	for root.Parent != nil {
		root = root.Parent
	}
	eol := lineEnd(root.String())
	if _, ownLine := indentAfter(n.tail); !ownLine && n.Hollow() && (n == root || strings.Contains(root.Source(), "\n")) {
		n.tail = eol + n.indent()
	}
	item := &Node{Parent: n, Key: key, before: strings.TrimRight(n.tail, blanks)}
	if n.Is("{") {
		item.name, item.colon = Quote(key), []string{"", " "}
	}
	tail, ownLine := indentAfter(n.tail)
	if ownLine {
		unit := cmp.Or(root.itemIndent(), "  ")
		indent := cmp.Or(n.itemIndent(), tail+unit)
		var spread bytes.Buffer
		if err := json.Indent(&spread, []byte(value), indent, unit); err != nil {
			return err
		}
		item.before, value, tail = item.before+indent, strings.ReplaceAll(spread.String(), "\n", eol), eol+tail
	} else if len(n.Items) > 0 {
		item.before += " "
	}
	if err := item.Replace(value); err != nil {
		return err
	}
	if last := len(n.Items) - 1; last >= 0 {
		item.comma, n.Items[last].comma = n.Items[last].comma, ","
	}
	n.Items, n.tail = append(n.Items, item), tail
	return nil
}

// Remove takes the node out of its parent, with one comma and the lines that it
// had to itself. Comments in it and around it stay.
func (n *Node) Remove() {
	siblings := n.Parent.Items
	at := slices.Index(siblings, n)
	next := &n.Parent.tail
	if at+1 < len(siblings) {
		next = &siblings[at+1].before
	} else if at > 0 {
		siblings[at-1].comma = n.comma
	}
	before, after := strings.TrimRight(n.before, blanks), strings.TrimLeft(n.after+*next, blanks)
	below, endsLine := strings.CutPrefix(strings.TrimPrefix(after, "\r"), "\n")
	switch comments, newline := n.comments(), lineEnd(n.Parent.String())+n.indent(); {
	case len(comments) > 0 && endsLine:
		*next = n.before + strings.Join(comments, newline) + n.after + *next
	case len(comments) > 0:
		*next = n.before + strings.Join(comments, newline) + newline + n.after + *next
	case !strings.HasSuffix(before, "\n"):
		*next = before + n.after + *next
	case endsLine:
		*next = before + below
	default:
		*next = n.before + after
	}
	n.Parent.Items = slices.Delete(siblings, at, at+1)
}

// comments lists those between the node's start and its end.
func (n *Node) comments() (found []string) {
	add := func(space string) {
		if text := strings.TrimSpace(space); text != "" {
			found = append(found, text)
		}
	}
	for _, space := range n.colon {
		add(space)
	}
	for _, item := range n.Items {
		add(item.before)
		found = append(found, item.comments()...)
		add(item.after)
	}
	add(n.tail)
	return found
}

// lineEnd is the line end that the text uses first.
func lineEnd(text string) string {
	if line, _, _ := strings.Cut(text, "\n"); line != text && strings.HasSuffix(line, "\r") {
		return "\r\n"
	}
	return "\n"
}

// indentAfter returns the blanks that end a stretch of space, and whether they start a line.
func indentAfter(space string) (indent string, startsLine bool) {
	rest := strings.TrimRight(space, blanks)
	return space[len(rest):], strings.HasSuffix(rest, "\n")
}

// indent is the indentation of the node, or else of the nearest one above it that starts a line.
func (n *Node) indent() string {
	for ; n != nil; n = n.Parent {
		if indent, startsLine := indentAfter(n.before); startsLine {
			return indent
		}
	}
	return ""
}

// itemIndent is the indentation of the last item that starts a line, if there is one.
func (n *Node) itemIndent() string {
	for _, item := range slices.Backward(n.Items) {
		if indent, startsLine := indentAfter(item.before); startsLine {
			return indent
		}
	}
	return ""
}
