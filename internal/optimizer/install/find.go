package install

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/install/jsonedit"
	"token-optimizer/internal/shell"
)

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

func (c *hookConfig) inspect(entry host.Entry) Standing {
	found := c.findFor(entry)
	if len(found) == 0 {
		return Standing{State: Missing}
	}
	first := found[0]
	fires := first.sees(entry.Tool) && field(first.item(), "type") == "command"
	standing := Standing{first.state(entry), first.command.Text(), first.program, fires}
	if len(found) > 1 {
		standing.State = Repeated
	}
	return standing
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
	for _, command := range walk(c.root, hooksKey, "*", "*", hooksKey, "*", "command") {
		if h, ok := recognise(command, entry); ok {
			found = append(found, h)
		}
	}
	return found
}

// walk returns every node that the keys lead to. "*" stands for any item.
func walk(from *jsonedit.Node, keys ...string) (found []*jsonedit.Node) {
	if len(keys) == 0 {
		return []*jsonedit.Node{from}
	}
	for _, item := range from.Items {
		if keys[0] == "*" || keys[0] == item.Key {
			found = append(found, walk(item, keys[1:]...)...)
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
