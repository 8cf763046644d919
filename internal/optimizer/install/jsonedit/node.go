package jsonedit

import (
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

// Node is one value in a Doc. The methods that read treat nil as no value.
type Node struct {
	Parent *Node
	Items  []*Node // the members of an object, or the elements of a list

	name, value *hujson.Value
}

func newNode(parent *Node, name, value *hujson.Value) *Node {
	n := &Node{Parent: parent, name: name, value: value}
	switch v := value.Value.(type) {
	case *hujson.Object:
		for i := range v.Members {
			n.Items = append(n.Items, newNode(n, &v.Members[i].Name, &v.Members[i].Value))
		}
	case *hujson.Array:
		for i := range v.Elements {
			n.Items = append(n.Items, newNode(n, nil, &v.Elements[i]))
		}
	}
	return n
}

func (n *Node) is(kind hujson.Kind) bool { return n != nil && n.value.Value.Kind() == kind }

// IsObject reports whether n is an object.
func (n *Node) IsObject() bool { return n.is('{') }

// IsList reports whether n is a list.
func (n *Node) IsList() bool { return n.is('[') }

// IsNull reports whether n is the value null.
func (n *Node) IsNull() bool { return n.is('n') }

// Name is the key of a member, and otherwise "".
func (n *Node) Name() string {
	if n.name == nil {
		return ""
	}
	return n.name.Value.(hujson.Literal).String()
}

// Text is the value of a string, and otherwise "".
func (n *Node) Text() string {
	if !n.is('"') {
		return ""
	}
	return n.value.Value.(hujson.Literal).String()
}

// Members returns every member of an object that has the given key.
func (n *Node) Members(key string) (found []*Node) {
	if !n.IsObject() {
		return nil
	}
	for _, item := range n.Items {
		if item.Name() == key {
			found = append(found, item)
		}
	}
	return found
}

// Member returns the member with the given key, or nil. A key that stands
// twice is an error, since parsers disagree on which one counts.
func (n *Node) Member(key string) (*Node, error) {
	switch found := n.Members(key); len(found) {
	case 0:
		return nil, nil
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("the key %q stands twice; merge the two", key)
}

// start is where the item begins: at its key, if it has one.
func (n *Node) start() int {
	if n.name != nil {
		return n.name.StartOffset
	}
	return n.value.StartOffset
}

// comments returns the comments between the item's start and its end.
func (n *Node) comments() (found []string) {
	add := func(extras ...hujson.Extra) {
		for _, extra := range extras {
			if text := strings.TrimSpace(string(extra)); text != "" {
				found = append(found, text)
			}
		}
	}
	if n.name != nil {
		add(n.name.AfterExtra, n.value.BeforeExtra)
	}
	for _, item := range n.Items {
		if item.name != nil {
			add(item.name.BeforeExtra)
		} else {
			add(item.value.BeforeExtra)
		}
		found = append(found, item.comments()...)
		add(item.value.AfterExtra)
	}
	switch v := n.value.Value.(type) {
	case *hujson.Object:
		add(v.AfterExtra)
	case *hujson.Array:
		add(v.AfterExtra)
	}
	return found
}
