package devin

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"token-optimizer/internal/shell"
)

// List is where a rule stands.
type List string

// The lists that Devin reads. All but Allow restrict.
const (
	Allow    List = "allow"
	Ask      List = "ask"
	Deny     List = "deny"
	Excluded List = "sandbox.excluded"
)

// Kind is what a rule is about.
type Kind int

// The kinds of rule.
const (
	// OtherTool is a rule with no bearing on shell commands.
	OtherTool Kind = iota
	// EveryCommand is bare exec, Exec(*) or *.
	EveryCommand
	// CommandPrefix is Exec(prefix).
	CommandPrefix
	// Path is Read(glob) or Write(glob).
	Path
)

// Rule is one permission rule.
type Rule struct {
	Text string
	List List
	File string
	// User is set for a rule from the user's own configuration, not a project's.
	User bool
	Kind Kind
	// Pattern is the text in the brackets.
	Pattern string
}

func (r Rule) String() string { return fmt.Sprintf("%s %s in %s", r.List, r.Text, r.File) }

// maxWeight is the most that one restriction may weigh.
const maxWeight = 4096

// Weight measures the work of matching a rule: its length, times the number of
// patterns that its {a,b} groups stand for.
func (r Rule) Weight() int {
	weight := len(r.Text)
	for _, group := range strings.Split(r.Text, "{")[1:] {
		weight = min(weight*(1+strings.Count(group, ",")), maxWeight+1)
	}
	return weight
}

// parse fills in Kind and Pattern. An unknown form of allow rule grants us
// nothing and is harmless; an unknown restriction could mean anything.
func (r *Rule) parse() error {
	if r.List != Allow && r.Weight() > maxWeight {
		return fmt.Errorf("with its braces spelled out, it is longer than %d bytes", maxWeight)
	}
	name, pattern, bracketed := strings.Cut(strings.TrimSpace(r.Text), "(")
	if !bracketed {
		return r.parseBare(name)
	}
	pattern, closed := strings.CutSuffix(pattern, ")")
	if r.Pattern = strings.TrimSpace(pattern); !closed || r.Pattern == "" {
		return errors.New("its brackets are empty or not closed")
	}
	switch {
	case name == "Exec" && r.Pattern == "*":
		r.Kind = EveryCommand
	case name == "Exec":
		r.Kind = CommandPrefix
	case name == "Read" || name == "Write":
		r.Kind = Path
	case name != "Fetch" && r.List != Allow:
		return errors.New("it is none of Exec, Read, Write and Fetch")
	}
	if r.List == Allow || r.Kind == OtherTool {
		return nil
	}
	return r.checkPattern()
}

func (r *Rule) parseBare(name string) error {
	lower := strings.ToLower(name)
	switch {
	case name == "exec":
		r.Kind = EveryCommand
	case r.List == Allow:
	case lower == "exec", name == "*":
		r.Kind = EveryCommand
	case r.List == Excluded && name != "":
		r.Kind, r.Pattern = CommandPrefix, name
	case lower == "read", lower == "write":
		r.Kind, r.Pattern = Path, "**"
	case !isToolName(name):
		return errors.New("it is not the name of a tool")
	}
	return nil
}

// isToolName allows a wildcard only among the tools of an MCP server.
func isToolName(name string) bool {
	if strings.HasPrefix(name, "mcp__") {
		name = strings.ReplaceAll(name, "*", "")
	}
	return name != "" && !strings.ContainsAny(name, " \t)*,;|"+quotes)
}

// Names reports whether the rule covers every command, or is about a program
// among words. It errs toward yes: folders, case and the rule's own arguments
// are all ignored.
func (r Rule) Names(words ...string) bool {
	if r.Kind != CommandPrefix {
		return r.Kind == EveryCommand
	}
	for _, program := range r.Readings() {
		if slices.ContainsFunc(words, func(word string) bool {
			word = strings.ToLower(path.Base(word))
			return word == program || doublestar.MatchUnvalidated(program, word)
		}) {
			return true
		}
	}
	return false
}

// Qualifies reports whether the rule can let the hook wrap a command: a
// user-level allow for every command, or for a prefix of literal words.
func (r Rule) Qualifies() bool {
	if !r.User || r.List != Allow {
		return false
	}
	return r.Kind == EveryCommand || len(r.prefix()) > 0
}

func (r Rule) prefix() []string {
	if r.Kind != CommandPrefix {
		return nil
	}
	cmd, err := shell.Parse(r.Pattern)
	if err != nil || cmd.Merged {
		return nil
	}
	return cmd.Source
}

// Allows reports whether the rule qualifies and covers cmd. Words are compared
// as typed, since Devin may not take "go" and go for the same.
func (r Rule) Allows(cmd shell.Command) bool {
	otherProgram := r.Kind == CommandPrefix && !strings.HasPrefix(r.Pattern, cmd.Source[0]) // spares the parsing
	if otherProgram || !r.Qualifies() {
		return false
	}
	prefix := r.prefix()
	return len(prefix) <= len(cmd.Source) && slices.Equal(prefix, cmd.Source[:len(prefix)])
}
