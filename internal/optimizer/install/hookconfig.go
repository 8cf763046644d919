package install

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/install/jsonedit"
	"token-optimizer/internal/shell"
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
	text string
	root *jsonedit.Node // of text, or of text with its Starter
	undo Undo           // what a later edit needs to remove the entries exactly
}

// openHooks starts an edit. The Undo is that of earlier edits.
func openHooks(text string, undo Undo) (*hookConfig, error) {
	c := &hookConfig{undo: Undo{Starter: undo.Starter, Empty: map[string]string{}}}
	maps.Copy(c.undo.Empty, undo.Empty)
	return c, c.set(text)
}

func (c *hookConfig) set(text string) (err error) {
	c.text = text
	c.root, err = jsonedit.Parse(text + jsonedit.Starter(text))
	return err
}

// add leaves one hook for the entry: a new one after all others, or the one
// that is there. It renews a stale one, and keeps an edit of the user's.
func (c *hookConfig) add(entry host.Entry) (State, error) {
	found := c.findFor(entry)
	if len(found) == 0 {
		return Wired, c.insert(entry)
	}
	for _, h := range slices.Backward(found) {
		if len(found) > 1 && h.state(entry) != Edited {
			if err := c.set(c.without(h)); err != nil {
				return Missing, err
			}
			return c.add(entry)
		}
	}
	if state := found[0].state(entry); state != Stale {
		return state, nil
	}
	if err := c.set(found[0].command.Replace(jsonedit.Quote(entry.Command()))); err != nil {
		return Missing, err
	}
	if matcher, _ := c.findFor(entry)[0].group().Member("matcher"); matcher != nil {
		return Wired, c.set(matcher.Replace(jsonedit.Quote(entry.Matcher)))
	}
	return Wired, nil
}

// insert walks down to the event's list, and creates what is missing of the way.
func (c *hookConfig) insert(entry host.Entry) error {
	list := "[" + entry.Group() + "]"
	parent := c.root
	for _, step := range []struct{ key, kind, filled string }{
		{hooksKey, "an object", "{" + jsonedit.Quote(entry.Event) + ":" + list + "}"},
		{entry.Event, "a list", list},
	} {
		switch node, err := parent.Member(step.key); {
		case err != nil:
			return err
		case node == nil:
			return c.fill(parent, step.key, step.filled)
		case node.Source() == "null":
			c.undo.Empty[pointer(node)] = "null"
			return c.set(node.Replace(step.filled))
		case node.Source()[0] != step.filled[0]:
			return fmt.Errorf("%q is not %s", step.key, step.kind)
		default:
			parent = node
		}
	}
	return c.fill(parent, "", entry.Group())
}

func (c *hookConfig) fill(parent *jsonedit.Node, key, value string) error {
	c.undo.Starter = cmp.Or(jsonedit.Starter(c.text), c.undo.Starter)
	if parent.Hollow() {
		c.undo.Empty[pointer(parent)] = parent.Source()
	}
	delete(c.undo.Empty, pointer(parent)+"/"+key)
	return c.set(parent.Append(key, value))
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
	for _, h := range c.find(entry) {
		switch {
		case slices.ContainsFunc(kept, func(k host.Entry) bool { return k.Program == entry.Program && h.standsFor(k) }):
		case h.shared:
			stuck = true
		default:
			if err := c.set(c.without(h)); err != nil {
				return stuck, err
			}
			return c.remove(entry, kept...)
		}
	}
	return stuck, nil
}

// without is the text less a hook, and less whatever was there only to hold it.
func (c *hookConfig) without(h hook) string {
	if len(h.item().Parent.Items) > 1 {
		return h.item().Remove()
	}
	node := h.group()
	for ; node.Alone(); node = node.Parent {
		if before, known := c.undo.Empty[pointer(node.Parent)]; node.Parent == c.root {
			text := c.root.Replace(cmp.Or(before, "{}"))
			if rest := strings.TrimSuffix(text, c.undo.Starter); jsonedit.Starter(rest) != "" {
				return rest
			}
			return text
		} else if known {
			return node.Parent.Replace(before)
		}
	}
	return node.Remove()
}

// snippet is a config that holds only the entries, for the user to merge by hand.
func snippet(entries []host.Entry) string {
	config, _ := openHooks("", Undo{}) // an empty config opens, and takes every entry
	for _, entry := range entries {
		_ = config.insert(entry)
	}
	return config.text
}

// State says how an entry stands in a config.
type State string

// The states, of which only Wired is sure to work.
const (
	Wired    State = "wired"
	Missing  State = "missing"
	Edited   State = "edited"   // the user changed its command, type or matcher
	Stale    State = "stale"    // as we wrote it for another home folder, or in an earlier release
	Repeated State = "repeated" // there more than once, so it runs more than once
)

// releasedMatchers are those that earlier releases wrote, and that an upgrade renews.
var releasedMatchers = []string{
	"^(exec|get_output|read|glob|find_file_by_name|grep|edit|run_subagent|skill)$", "^(run_subagent|skill)$", "^(Bash|Grep|Glob)$",
}

// hook is an item of a group's "hooks" list that runs one of our programs.
type hook struct {
	command *jsonedit.Node
	program string // as its command spells it
	shared  bool   // its command also runs something of the user's
}

func (h hook) item() *jsonedit.Node  { return h.command.Parent }
func (h hook) group() *jsonedit.Node { return h.item().Parent.Parent }
func (h hook) event() string         { return h.group().Parent.Key }

func (h hook) sees(tool string) bool {
	matches, _ := regexp.MatchString(field(h.group(), "matcher"), tool)
	return matches
}

// standsFor tells our two entries under one event apart by the tools that they see.
func (h hook) standsFor(entry host.Entry) bool {
	isRival := entry.Rival != "" && h.sees(entry.Rival) && !h.sees(entry.Tool)
	return h.event() == entry.Event && !isRival
}

func (h hook) state(entry host.Entry) State {
	asWritten := host.Entry{Program: h.program, Args: entry.Args}.Command()
	matcher := field(h.group(), "matcher")
	sameHome := h.program == entry.Program || sameFile(filepath.Dir(h.program), filepath.Dir(entry.Program))
	switch {
	case h.command.Text() != asWritten, field(h.item(), "type") != "command",
		matcher != entry.Matcher && !slices.Contains(releasedMatchers, matcher):
		return Edited
	case matcher != entry.Matcher, !sameHome:
		return Stale
	}
	return Wired
}

func field(object *jsonedit.Node, key string) string {
	value, _ := object.Member(key) // a repeated key says nothing for sure
	return value.Text()
}

// findFor returns the hooks under the entry's own event that run its command.
func (c *hookConfig) findFor(entry host.Entry) []hook {
	return slices.DeleteFunc(c.find(entry), func(h hook) bool { return !h.standsFor(entry) })
}

// find returns the hooks, under any event, that run the entry's command.
func (c *hookConfig) find(entry host.Entry) (found []hook) {
	nodes := []*jsonedit.Node{c.root}
	for _, key := range []string{hooksKey, "*", "*", hooksKey, "*", "command"} {
		var items []*jsonedit.Node
		for _, node := range nodes {
			items = append(items, node.Items...)
		}
		nodes = slices.DeleteFunc(items, func(item *jsonedit.Node) bool { return key != "*" && key != item.Key })
	}
	for _, command := range nodes {
		if h, ok := recognise(command, entry); ok {
			found = append(found, h)
		}
	}
	return found
}

// recognise goes by what a command runs, not by a word in it: another tool of
// our name lives elsewhere, or takes other arguments.
func recognise(command *jsonedit.Node, entry host.Entry) (h hook, ours bool) {
	h.command = command
	place := "/.local/bin/" + filepath.Base(entry.Program)
	for _, words := range shell.Calls(command.Text()) {
		at := len(words) - len(entry.Args) - 1
		switch {
		case at >= 0 && endsIn(words[at], place) && spell(words[at+1:], entry.Args...):
			h.program, ours = filepath.FromSlash(words[at].Value), true
			h.shared = h.shared || at > 0
		case !spell(words, "true") && !spell(words, ":"):
			h.shared = true
		}
	}
	return h, ours
}

func spell(words []shell.Word, values ...string) bool {
	return slices.EqualFunc(words, values, func(word shell.Word, value string) bool { return word.Value == value })
}

// endsIn also accepts a path that starts with ~ or $HOME.
func endsIn(word shell.Word, suffix string) bool {
	return strings.HasSuffix(word.Value, suffix) || strings.HasSuffix(strings.TrimSuffix(word.Source, `"`), suffix)
}
