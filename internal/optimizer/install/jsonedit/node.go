// Package jsonedit changes JSON with comments in place. Every byte that an edit
// does not concern stays; new text takes the file's indentation, line ends and
// commas; and Remove undoes Append exactly.
package jsonedit

import (
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"token-optimizer/internal/files/jsonc"
)

// Node is one value, with the space and comments around it. The methods that read treat nil as no value.
type Node struct {
	Parent *Node
	Key    string  // of a member of an object
	Items  []*Node // the members of an object, or the elements of a list

	// The node's text is these parts in order, with the Items after open.
	before, name string
	colon        []string // what stands on each side of it
	open         string   // a bracket, or all of any other value
	tail, end    string   // what follows the last item, and the closing bracket
	after, comma string
}

// Parse accepts what jsonc.Parse does, except blank text: see Starter.
func Parse(text string) (*Node, error) {
	if len(text) > jsonc.MaxSize {
		return nil, fmt.Errorf("larger than %d MiB", jsonc.MaxSize>>20)
	}
	if _, err := jsonc.Parse([]byte(text)); err != nil {
		return nil, err
	}
	body := strings.TrimPrefix(text, jsonc.BOM)
	value, err := hujson.Parse([]byte(body + "\n")) // the newline ends a last comment
	if err != nil {
		return nil, fmt.Errorf("not valid JSON: %w", err)
	}
	root := &Node{before: strings.TrimSuffix(text, body[value.StartOffset:]), after: body[value.EndOffset:]}
	root.fill(value.Value)
	return root, nil
}

// Starter returns what to add to text that is blank, or all comments, so that
// it holds an empty object. For any other text it returns "".
func Starter(text string) string {
	text = strings.TrimPrefix(text, jsonc.BOM)
	if !jsonc.Measure([]byte(text)).Blank {
		return ""
	}
	eol := lineEnd(text)
	if text == "" || strings.HasSuffix(text, "\n") {
		return "{}" + eol
	}
	return eol + "{}" + eol
}

// fill gives the node a parsed value.
func (n *Node) fill(value hujson.ValueTrimmed) {
	n.Items, n.tail, n.end = nil, "", ""
	add := func(item *Node, v hujson.Value, last bool) {
		item.Parent, item.after = n, string(v.AfterExtra)
		if !last || v.AfterExtra != nil { // hujson's sign of a trailing comma
			item.comma = ","
		}
		item.fill(v.Value)
		n.Items = append(n.Items, item)
	}
	switch v := value.(type) {
	case hujson.Literal:
		n.open = string(v)
	case *hujson.Array:
		n.open, n.tail, n.end = "[", string(v.AfterExtra), "]"
		for i, element := range v.Elements {
			add(&Node{before: string(element.BeforeExtra)}, element, i == len(v.Elements)-1)
		}
	case *hujson.Object:
		n.open, n.tail, n.end = "{", string(v.AfterExtra), "}"
		for i, m := range v.Members {
			name, colon := m.Name.Value.(hujson.Literal), []string{string(m.Name.AfterExtra), string(m.Value.BeforeExtra)}
			add(&Node{Key: name.String(), before: string(m.Name.BeforeExtra), name: string(name), colon: colon}, m.Value, i == len(v.Members)-1)
		}
	}
}

// String is the node with all that surrounds it. For the root, that is the whole text.
func (n *Node) String() string {
	return n.before + n.name + strings.Join(n.colon, ":") + n.Source() + n.after + n.comma
}

// Source is the text of the value alone.
func (n *Node) Source() string {
	var items strings.Builder
	for _, item := range n.Items {
		items.WriteString(item.String())
	}
	return n.open + items.String() + n.tail + n.end
}

// Is reports whether the value is an object ("{"), a list ("[") or the given literal.
func (n *Node) Is(kind string) bool { return n != nil && n.open == kind }

// Hollow reports whether n is an object or a list with only space inside.
func (n *Node) Hollow() bool {
	return n.end != "" && len(n.Items) == 0 && strings.TrimSpace(n.tail) == ""
}

// Text is the value of a string, and otherwise "".
func (n *Node) Text() string {
	if n == nil || !strings.HasPrefix(n.open, `"`) {
		return ""
	}
	return hujson.Literal(n.open).String()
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
