// Package jsonedit changes JSON with comments in place. Each edit returns the whole new
// text, to be parsed again. Every byte that it does not concern stays; new text takes
// the file's indentation, line ends and commas; and Remove undoes Append exactly.
package jsonedit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/tailscale/hujson"

	"token-optimizer/internal/files/jsonc"
)

const blanks = " \t"

// Node is the place of one value in a text.
type Node struct {
	Parent *Node
	Key    string  // of a member of an object
	Items  []*Node // the members of an object, or the elements of a list

	text       string // the whole document
	start, end int    // of the value
	from, to   int    // of the value with its key and its comma, if it has them
}

// Parse accepts what jsonc.Parse does, except blank text: see Starter.
func Parse(text string) (*Node, error) {
	if len(text) > jsonc.MaxSize {
		return nil, fmt.Errorf("larger than %d MiB", jsonc.MaxSize>>20)
	}
	if _, err := jsonc.Parse([]byte(text)); err != nil {
		return nil, err
	}
	// Spaces for a byte order mark keep the offsets, and the newline ends a last comment.
	value, err := hujson.Parse([]byte(strings.Replace(text, jsonc.BOM, "   ", 1) + "\n"))
	if err != nil {
		return nil, fmt.Errorf("not valid JSON: %w", err)
	}
	return newNode(text, nil, "", value.StartOffset, value), nil
}

func newNode(text string, parent *Node, key string, from int, v hujson.Value) *Node {
	n := &Node{Parent: parent, Key: key, text: text, start: v.StartOffset, end: v.EndOffset, from: from, to: v.EndOffset}
	if next := n.end + len(v.AfterExtra); parent != nil && text[next] == ',' {
		n.to = next + 1
	}
	switch value := v.Value.(type) {
	case *hujson.Array:
		for _, element := range value.Elements {
			n.Items = append(n.Items, newNode(text, n, "", element.StartOffset, element))
		}
	case *hujson.Object:
		for _, m := range value.Members {
			n.Items = append(n.Items, newNode(text, n, m.Name.Value.(hujson.Literal).String(), m.Name.StartOffset, m.Value))
		}
	}
	return n
}

// Starter returns what to add to text that is blank, or all comments, so that
// it holds an empty object. For any other text it returns "".
func Starter(text string) string {
	text = strings.TrimPrefix(text, jsonc.BOM)
	switch eol := lineEnd(text); {
	case !jsonc.Measure([]byte(text)).Blank:
		return ""
	case text == "" || strings.HasSuffix(text, "\n"):
		return "{}" + eol
	default:
		return eol + "{}" + eol
	}
}

// Source is the text of the value.
func (n *Node) Source() string { return n.text[n.start:n.end] }

// Hollow reports whether an object or a list has only space inside.
func (n *Node) Hollow() bool { return strings.TrimSpace(n.text[n.start+1:n.end-1]) == "" }

// Alone reports whether the node's parent would be Hollow without it.
func (n *Node) Alone() bool { return len(n.Parent.Items) == 1 && len(comments(n.Parent.Source())) == 0 }

// Text is the value of a string, and otherwise "", as it is for no node.
func (n *Node) Text() string {
	if n == nil || n.text[n.start] != '"' {
		return ""
	}
	return hujson.Literal(n.Source()).String()
}

// Member returns the member with the given key, or nil. A key that stands
// twice is an error, since parsers disagree on which one counts.
func (n *Node) Member(key string) (found *Node, err error) {
	for _, item := range n.Items {
		if item.Key == key && found != nil {
			return nil, fmt.Errorf("the key %q stands twice; merge the two", key)
		} else if item.Key == key {
			found = item
		}
	}
	return found, nil
}

// Quote returns text as a JSON string.
func Quote(text string) string { return string(hujson.String(text)) }

// Replace gives the node another value.
func (n *Node) Replace(value string) string { return n.text[:n.start] + value + n.text[n.end:] }

// Set gives a key of the text's object a value.
func Set(text, key, value string) (string, error) {
	root, err := Parse(text)
	if err != nil {
		return "", err
	}
	member, err := root.Member(key)
	if member == nil {
		return root.Append(key, value), err
	}
	return member.Replace(value), nil
}

// Append adds plain JSON to the end of a list, or under key to the end of an object. It gets lines of
// its own if the closing bracket has one. A Hollow node is first opened onto two lines, unless
// its parent stands on one; that is the only change which Remove cannot undo.
func (n *Node) Append(key, value string) string {
	eol, at, commaBefore, commaAfter := lineEnd(n.text), n.start+1, "", ""
	if len(n.Items) > 0 {
		last := n.Items[len(n.Items)-1]
		if at, commaBefore = last.to, ","; last.to > last.end {
			commaBefore, commaAfter = "", ","
		}
	}
	tail := n.text[at : n.end-1]
	if n.Hollow() && !strings.Contains(tail, "\n") && (n.Parent == nil || strings.Contains(n.Parent.Source(), "\n")) {
		tail = eol + indentAt(n.text, n.from)
	}
	before := strings.TrimRight(tail, blanks)
	if tail = tail[len(before):]; strings.HasSuffix(before, "\n") {
		unit := cmp.Or(regexp.MustCompile(`(?m)^[ \t]+"`).FindString(n.text), `  "`) // the first indented key's
		unit = strings.TrimSuffix(unit, `"`)
		var spread bytes.Buffer
		_ = json.Indent(&spread, []byte(value), tail+unit, unit) // what is not JSON fails the next Parse
		before, value, tail = before+tail+unit, strings.ReplaceAll(spread.String(), "\n", eol), eol+tail
	} else if len(n.Items) > 0 {
		before += " "
	}
	if n.text[n.start] == '{' {
		before += Quote(key) + ": "
	}
	return n.text[:at] + commaBefore + before + value + commaAfter + tail + n.text[n.end-1:]
}

// Remove takes the node out of its parent, with one comma and the lines that it
// had to itself. Comments in it and around it stay.
func (n *Node) Remove() string {
	head, after := n.text[:n.from], n.text[n.to:]
	if siblings := n.Parent.Items; n.to == n.end && len(siblings) > 1 { // the last, with no comma of its own
		comma := siblings[len(siblings)-2].to - 1
		head = head[:comma] + head[comma+1:]
	}
	before, rest := strings.TrimRight(head, blanks), strings.TrimLeft(after, blanks)
	below, endsLine := strings.CutPrefix(strings.TrimPrefix(rest, "\r"), "\n")
	newline := lineEnd(n.text) + indentAt(n.text, n.from)
	switch kept := strings.Join(comments(n.text[n.from:n.to]), newline); {
	case kept != "" && endsLine:
		return head + kept + after
	case kept != "":
		return head + kept + newline + rest
	case !strings.HasSuffix(before, "\n"):
		return before + after
	case endsLine:
		return before + below
	}
	return head + rest
}

func comments(source string) (found []string) {
	for _, match := range regexp.MustCompile(`"(\\.|[^"\\])*"|//.*|/\*(?s:.*?)\*/`).FindAllString(source, -1) {
		if match[0] == '/' {
			found = append(found, strings.TrimSpace(match))
		}
	}
	return found
}

// lineEnd is the line end that the text uses first.
func lineEnd(text string) string { return cmp.Or(regexp.MustCompile(`\r?\n`).FindString(text), "\n") }

// indentAt is the indentation of the line that holds an offset.
func indentAt(text string, offset int) string {
	line := text[strings.LastIndexByte(text[:offset], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, blanks))]
}
