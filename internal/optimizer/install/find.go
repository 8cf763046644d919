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
	Stale    State = "stale"    // as we write it, but for another home folder
	Repeated State = "repeated" // there more than once, so it runs more than once
)

// Standing is an entry as a config has it.
type Standing struct {
	State   State
	Command string // the line that the host would run; empty if Missing
	Program string // the path of ours in that line
	Fires   bool   // the host would run it for the entry's tool
}

// inspect says how an entry stands in a config.
func inspect(config string, entry host.Entry) (Standing, error) {
	doc, err := jsonedit.Parse(config + jsonedit.Starter(config))
	if err != nil {
		return Standing{}, err
	}
	found := findIn(doc, entry)
	if len(found) == 0 {
		return Standing{State: Missing}, nil
	}
	first := found[0]
	fires := first.sees(entry.Tool) && field(first.item(), "type") == "command"
	standing := Standing{first.state(entry), first.command.Text(), first.program, fires}
	if len(found) > 1 {
		standing.State = Repeated
	}
	return standing, nil
}

// inspectOwn says how an entry stands in a file that should hold the given text and nothing else.
func inspectOwn(text, own string, entry host.Entry) Standing {
	switch text {
	case "":
		return Standing{State: Missing}
	case own:
		return Standing{Wired, entry.Command(), entry.Program, true}
	}
	return Standing{State: Edited}
}

// hook is an item of a group's "hooks" list that runs one of our programs.
type hook struct {
	command *jsonedit.Node
	program string // as its command spells it
	shared  bool   // its command also runs something of the user's
}

func (h hook) item() *jsonedit.Node  { return h.command.Parent }
func (h hook) group() *jsonedit.Node { return h.item().Parent.Parent }
func (h hook) event() string         { return h.group().Parent.Name() }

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
	switch {
	case h.command.Text() != asWritten, field(h.item(), "type") != "command",
		field(h.group(), "matcher") != entry.Matcher:
		return Edited
	case h.program != entry.Program:
		return Stale
	}
	return Wired
}

func field(object *jsonedit.Node, key string) string {
	value, _ := object.Member(key) // a repeated key says nothing for sure
	return value.Text()
}

// findIn returns the hooks under the entry's own event that run its program.
func findIn(doc *jsonedit.Doc, entry host.Entry) []hook {
	return slices.DeleteFunc(find(doc, entry), func(h hook) bool { return !h.standsFor(entry) })
}

// find returns the hooks, under any event, that run the entry's program.
func find(doc *jsonedit.Doc, entry host.Entry) (found []hook) {
	groups := items(items(doc.Root().Members(hooksKey)))
	for _, command := range members(items(members(groups, hooksKey)), "command") {
		if h, ok := recognise(command, entry); ok {
			found = append(found, h)
		}
	}
	return found
}

func items(parents []*jsonedit.Node) (all []*jsonedit.Node) {
	for _, parent := range parents {
		all = append(all, parent.Items...)
	}
	return all
}

func members(objects []*jsonedit.Node, key string) (all []*jsonedit.Node) {
	for _, object := range objects {
		all = append(all, object.Members(key)...)
	}
	return all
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
			h.program, ours = words[at].Value, true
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
