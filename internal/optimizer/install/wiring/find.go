package wiring

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"token-optimizer/hooks"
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
	Command string // the line that Devin would run; empty if Missing
	Program string // the path of ours in that line
	Fires   bool   // Devin would run it for a shell command
}

// Inspect says how an entry stands in a config.
func Inspect(config string, entry hooks.Entry) (Standing, error) {
	doc, err := jsonedit.Parse(config + jsonedit.Starter(config))
	if err != nil {
		return Standing{}, err
	}
	found := findIn(doc, entry)
	if len(found) == 0 {
		return Standing{State: Missing}, nil
	}
	first := found[0]
	standing := Standing{first.state(entry), first.command.Text(), first.program, first.sees(entry.Tool) && field(first.item(), "type") == "command"}
	if len(found) > 1 {
		standing.State = Repeated
	}
	return standing, nil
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
func (h hook) standsFor(entry hooks.Entry) bool {
	isRival := entry.Rival != "" && h.sees(entry.Rival) && !h.sees(entry.Tool)
	return h.event() == entry.Event && !isRival
}

func (h hook) state(entry hooks.Entry) State {
	asWritten := hooks.Entry{Program: h.program, Subcommand: entry.Subcommand}.Command()
	switch {
	case h.command.Text() != asWritten, field(h.item(), "type") != "command", field(h.group(), "matcher") != entry.Matcher:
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
func findIn(doc *jsonedit.Doc, entry hooks.Entry) []hook {
	return slices.DeleteFunc(find(doc, entry), func(h hook) bool { return !h.standsFor(entry) })
}

// find returns the hooks, under any event, that run the entry's program.
func find(doc *jsonedit.Doc, entry hooks.Entry) (found []hook) {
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
func recognise(command *jsonedit.Node, entry hooks.Entry) (h hook, ours bool) {
	h.command = command
	place := "/.local/bin/" + filepath.Base(entry.Program)
	for _, words := range shell.Calls(command.Text()) {
		last := len(words) - 1
		switch {
		case last > 0 && words[last].Value == entry.Subcommand && endsIn(words[last-1], place):
			h.program, ours = words[last-1].Value, true
			h.shared = h.shared || last > 1
		case last > 0 || words[0].Value != "true" && words[0].Value != ":":
			h.shared = true
		}
	}
	return h, ours
}

// endsIn also accepts a path that starts with ~ or $HOME.
func endsIn(word shell.Word, suffix string) bool {
	return strings.HasSuffix(word.Value, suffix) || strings.HasSuffix(strings.TrimSuffix(word.Source, `"`), suffix)
}
