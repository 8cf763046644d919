package install

import (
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
	doc     *jsonedit.Doc
	undo    Undo
	starter string // what to take off again if the object ends up empty
}

// openHooks starts an edit. The Undo is that of earlier edits.
func openHooks(text string, undo Undo) (*hookConfig, error) {
	starter := jsonedit.Starter(text)
	doc, err := jsonedit.Parse(text + starter)
	if err != nil {
		return nil, err
	}
	c := &hookConfig{doc: doc, undo: Undo{Starter: undo.Starter, Empty: map[string]string{}}, starter: starter}
	maps.Copy(c.undo.Empty, undo.Empty)
	return c, nil
}

// String is the config as edited so far.
func (c *hookConfig) String() string {
	text := c.doc.String()
	if rest, ok := strings.CutSuffix(text, c.starter); ok && jsonedit.Starter(rest) != "" {
		return rest
	}
	return text
}

// Undo is what a later openHooks needs to remove the entries exactly.
func (c *hookConfig) Undo() Undo { return c.undo }

// Has reports whether any hook runs the program of one of the entries.
func (c *hookConfig) Has(entries ...host.Entry) bool {
	return slices.ContainsFunc(entries, func(entry host.Entry) bool { return len(find(c.doc, entry)) > 0 })
}

// Add leaves one hook for the entry: a new one after all others, or the one
// that is there. It mends a stale path, and keeps an edit of the user's.
func (c *hookConfig) Add(entry host.Entry) (State, error) {
	for {
		found := findIn(c.doc, entry)
		var err error
		switch spare := spareHook(found, entry); {
		case len(found) == 0:
			return Wired, c.insert(entry)
		case spare >= 0:
			err = c.drop(found[spare])
		case found[0].state(entry) == Stale:
			err = c.doc.Replace(found[0].command, jsonedit.Quote(entry.Command()))
		default:
			return found[0].state(entry), nil
		}
		if err != nil {
			return Missing, err
		}
	}
}

// spareHook picks the last of several hooks that holds nothing of the user's.
func spareHook(found []hook, entry host.Entry) int {
	for i, h := range slices.Backward(found) {
		if len(found) > 1 && h.state(entry) != Edited {
			return i
		}
	}
	return -1
}

// insert walks down to the event's list, and creates what is missing of the way.
func (c *hookConfig) insert(entry host.Entry) error {
	list := "[" + entry.Group() + "]"
	events, err := c.doc.Root().Member(hooksKey)
	switch {
	case err != nil:
		return err
	case events == nil:
		if c.starter != "" {
			c.undo.Starter = c.starter
		}
		return c.fill(c.doc.Root(), hooksKey, "{"+jsonedit.Quote(entry.Event)+":"+list+"}")
	case events.IsNull():
		return c.insertOverNull(events, "{}", entry)
	case !events.IsObject():
		return fmt.Errorf("%q is not an object", hooksKey)
	}
	groups, err := events.Member(entry.Event)
	switch {
	case err != nil:
		return err
	case groups == nil:
		return c.fill(events, entry.Event, list)
	case groups.IsNull():
		return c.insertOverNull(groups, "[]", entry)
	case !groups.IsList():
		return fmt.Errorf("%q under %q is not a list", entry.Event, hooksKey)
	}
	return c.fill(groups, "", entry.Group())
}

func (c *hookConfig) insertOverNull(null *jsonedit.Node, empty string, entry host.Entry) error {
	at := pointer(null)
	if err := c.doc.Replace(null, empty); err != nil {
		return err
	}
	err := c.insert(entry)
	c.undo.Empty[at] = "null"
	return err
}

func (c *hookConfig) fill(parent *jsonedit.Node, key, value string) error {
	if c.doc.Hollow(parent) {
		c.undo.Empty[pointer(parent)] = c.doc.Source(parent)
	}
	delete(c.undo.Empty, pointer(parent)+"/"+key)
	return c.doc.Append(parent, key, value)
}

func pointer(n *jsonedit.Node) string {
	if n.Parent == nil {
		return ""
	}
	return pointer(n.Parent) + "/" + n.Name()
}

// HasOther reports whether a hook runs the entry's program, and stands for none of kept.
func (c *hookConfig) HasOther(entry host.Entry, kept ...host.Entry) bool {
	return len(c.others(entry, kept)) > 0
}

func (c *hookConfig) others(entry host.Entry, kept []host.Entry) []hook {
	return slices.DeleteFunc(find(c.doc, entry), func(h hook) bool {
		return slices.ContainsFunc(kept, func(k host.Entry) bool { return k.Program == entry.Program && h.standsFor(k) })
	})
}

// Remove takes out every hook that runs the entry's program, but for those of kept.
// One whose command also runs something of the user's stays: see HasOther.
func (c *hookConfig) Remove(entry host.Entry, kept ...host.Entry) error {
	for {
		found := slices.DeleteFunc(c.others(entry, kept), func(h hook) bool { return h.shared })
		if len(found) == 0 {
			return nil
		}
		if err := c.drop(found[len(found)-1]); err != nil {
			return err
		}
	}
}

// drop removes a hook, and then whatever was there only to hold it.
func (c *hookConfig) drop(h hook) error {
	if len(h.item().Parent.Items) > 1 {
		return c.doc.Remove(h.item())
	}
	way := wayTo(h.group().Parent)
	if err := c.doc.Remove(h.group()); err != nil {
		return err
	}
	for ; ; way = way[:len(way)-1] {
		holder := follow(c.doc.Root(), way)
		if !c.doc.Hollow(holder) {
			return nil
		}
		before, known := c.undo.Empty[pointer(holder)]
		if len(way) == 0 {
			c.starter = c.undo.Starter
			if !known {
				before, known = "{}", true
			}
		}
		if known {
			return c.doc.Replace(holder, before)
		}
		if err := c.doc.Remove(holder); err != nil {
			return err
		}
	}
}

// wayTo gives a node's position by indexes, which outlive an edit inside it.
func wayTo(n *jsonedit.Node) []int {
	if n.Parent == nil {
		return nil
	}
	return append(wayTo(n.Parent), slices.Index(n.Parent.Items, n))
}

func follow(n *jsonedit.Node, way []int) *jsonedit.Node {
	for _, index := range way {
		n = n.Items[index]
	}
	return n
}

// snippet is a config that holds only the entries, for the user to merge by hand.
func snippet(entries []host.Entry) (string, error) {
	config, err := openHooks("", Undo{})
	if err != nil {
		return "", err
	}
	for _, entry := range entries {
		if _, err := config.Add(entry); err != nil {
			return "", err
		}
	}
	return config.String(), nil
}
