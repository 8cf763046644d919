package install

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/install/jsonedit"
)

const hooksKey = "hooks"

// Undo is what removal cannot tell from the config itself. Without it, removal
// still works, and takes away every list and object that it leaves empty.
type Undo struct {
	// Starter was added to a config that held no object.
	Starter string `json:"starter,omitempty"`
	// Empty has the text of each empty value that we filled, by JSON pointer.
	Empty map[string]string `json:"empty,omitempty"`
}

// hookConfig is the text of a host's config while our entries are added or removed.
// Adding and then removing returns the same bytes, and whatever else changed in
// between stays changed. After an error, drop it.
type hookConfig struct {
	root    *jsonedit.Node
	undo    Undo   // what a later edit needs to remove the entries exactly
	starter string // what to take off again if the object ends up empty
}

// openHooks starts an edit. The Undo is that of earlier edits.
func openHooks(text string, undo Undo) (*hookConfig, error) {
	c := &hookConfig{undo: Undo{Starter: undo.Starter, Empty: map[string]string{}}, starter: jsonedit.Starter(text)}
	maps.Copy(c.undo.Empty, undo.Empty)
	var err error
	c.root, err = jsonedit.Parse(text + c.starter)
	return c, err
}

// String is the config as edited so far.
func (c *hookConfig) String() string {
	text := c.root.String()
	if rest, ok := strings.CutSuffix(text, c.starter); ok && jsonedit.Starter(rest) != "" {
		return rest
	}
	return text
}

// add leaves one hook for the entry: a new one after all others, or the one
// that is there. It renews a stale one, and keeps an edit of the user's.
func (c *hookConfig) add(entry host.Entry) (State, error) {
	found := c.findFor(entry)
	if len(found) == 0 {
		return Wired, c.insert(entry)
	}
	for i, h := range slices.Backward(found) {
		if len(found) > 1 && h.state(entry) != Edited {
			if err := c.drop(h); err != nil {
				return Missing, err
			}
			found = slices.Delete(found, i, i+1)
		}
	}
	if state := found[0].state(entry); state != Stale {
		return state, nil
	}
	if matcher, _ := found[0].group().Member("matcher"); matcher != nil {
		if err := matcher.Replace(jsonedit.Quote(entry.Matcher)); err != nil {
			return Missing, err
		}
	}
	return Wired, found[0].command.Replace(jsonedit.Quote(entry.Command()))
}

// insert walks down to the event's list, and creates what is missing of the way.
func (c *hookConfig) insert(entry host.Entry) error {
	list := "[" + entry.Group() + "]"
	parent := c.root
	for _, step := range []struct{ key, kind, empty, filled string }{
		{hooksKey, "an object", "{}", "{" + jsonedit.Quote(entry.Event) + ":" + list + "}"},
		{entry.Event, "a list", "[]", list},
	} {
		node, err := parent.Member(step.key)
		switch {
		case err != nil:
			return err
		case node == nil:
			return c.fill(parent, step.key, step.filled)
		case node.Is("null"):
			defer func() { c.undo.Empty[pointer(node)] = "null" }()
			if err := node.Replace(step.empty); err != nil {
				return err
			}
		case !node.Is(step.empty[:1]):
			return fmt.Errorf("%q is not %s", step.key, step.kind)
		}
		parent = node
	}
	return c.fill(parent, "", entry.Group())
}

func (c *hookConfig) fill(parent *jsonedit.Node, key, value string) error {
	if c.starter != "" {
		c.undo.Starter = c.starter
	}
	if parent.Hollow() {
		c.undo.Empty[pointer(parent)] = parent.Source()
	}
	delete(c.undo.Empty, pointer(parent)+"/"+key)
	return parent.Append(key, value)
}

func pointer(n *jsonedit.Node) string {
	if n.Parent == nil {
		return ""
	}
	return pointer(n.Parent) + "/" + n.Key
}

// remove takes out every hook that runs the entry's command, but for those of kept.
// It reports whether one had to stay, because it also runs something of the user's.
func (c *hookConfig) remove(entry host.Entry, kept ...host.Entry) (stuck bool, err error) {
	for _, h := range slices.Backward(c.find(entry)) {
		switch {
		case slices.ContainsFunc(kept, func(k host.Entry) bool { return k.Program == entry.Program && h.standsFor(k) }):
		case h.shared:
			stuck = true
		default:
			if err := c.drop(h); err != nil {
				return stuck, err
			}
		}
	}
	return stuck, nil
}

// drop removes a hook, and then whatever was there only to hold it.
func (c *hookConfig) drop(h hook) error {
	if len(h.item().Parent.Items) > 1 {
		h.item().Remove()
		return nil
	}
	h.group().Remove()
	for holder := h.group().Parent; holder.Hollow(); holder = holder.Parent {
		before, known := c.undo.Empty[pointer(holder)]
		if holder == c.root {
			c.starter = c.undo.Starter
			return holder.Replace(cmp.Or(before, "{}"))
		}
		if known {
			return holder.Replace(before)
		}
		holder.Remove()
	}
	return nil
}

// snippet is a config that holds only the entries, for the user to merge by hand.
func snippet(entries []host.Entry) string {
	config, _ := openHooks("", Undo{}) // an empty config opens, and takes every entry
	for _, entry := range entries {
		_ = config.insert(entry)
	}
	return config.String()
}
