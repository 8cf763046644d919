package devin

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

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
	OtherTool     Kind = iota // a rule with no bearing on shell commands
	EveryCommand              // bare exec, and in a restriction also Exec(*) and *
	CommandPrefix             // Exec(prefix)
	Path                      // Read(glob) or Write(glob)
	Unclear                   // a restriction in a form that we do not know, which could mean anything
)

// Rule is one permission rule. Builds of Devin differ in how they match one, so
// we read an allow rule as narrowly as any of them, and a restriction as widely.
type Rule struct {
	Text string
	List List
	File string
	// User is set for a rule in the user's own config.json.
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

func readAllow(text string) (Kind, string) {
	if inner, ok := strings.CutPrefix(text, "Exec("); ok && strings.HasSuffix(inner, ")") {
		return CommandPrefix, inner[:len(inner)-1]
	}
	if text == "exec" {
		return EveryCommand, ""
	}
	return OtherTool, ""
}

func (r Rule) readRestriction() (Kind, string) {
	name, pattern, bracketed := strings.Cut(strings.TrimSpace(r.Text), "(")
	pattern, closed := strings.CutSuffix(pattern, ")")
	pattern = strings.TrimSpace(pattern)
	lower := strings.ToLower(name)
	switch {
	case r.Weight() > maxWeight, bracketed && (!closed || pattern == ""):
	case !bracketed && (lower == "exec" || name == "*"), name == "Exec" && pattern[0] == '*':
		return EveryCommand, ""
	case !bracketed && r.List == Excluded && name != "":
		return CommandPrefix, name
	case !bracketed && (lower == "read" || lower == "write"):
		return Path, "**"
	case !bracketed && isToolName(name), name == "Fetch":
		return OtherTool, ""
	case name == "Exec" && namesPrograms(pattern):
		return CommandPrefix, pattern
	case (name == "Read" || name == "Write") && isPlainGlob(pattern):
		return Path, pattern
	}
	return Unclear, ""
}

// isToolName allows a wildcard only among the tools of an MCP server.
func isToolName(name string) bool {
	if strings.HasPrefix(name, "mcp__") {
		name = strings.ReplaceAll(name, "*", "")
	}
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool { return !inName(r) })
}

func inName(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._-+@", r)
}

// namesPrograms rules out a negation, a regular expression, and a variable in place of the program.
func namesPrograms(pattern string) bool {
	return !strings.ContainsAny(strings.Fields(pattern)[0], "$`(^!?")
}

// isPlainGlob rules out lists, quotes, variables, negations and regular expressions.
// Square brackets may be a class or part of a name, as in app/[id].
func isPlainGlob(pattern string) bool {
	list := strings.Contains(pattern, ",") && !strings.Contains(pattern, "{")
	return !list && !strings.Contains(pattern, "{{") && doublestar.ValidatePattern(pattern) &&
		!strings.ContainsFunc(pattern, func(r rune) bool { return !inName(r) && !strings.ContainsRune("/*?{},~", r) })
}

// programs returns the globs for the programs that a CommandPrefix may be about.
// That is its first word, or every word if the pattern is more than plain words.
func (r Rule) programs() (globs []string) {
	parts := func(r rune) bool { return !inName(r) && !strings.ContainsRune("/*~", r) }
	words := strings.FieldsFunc(strings.ToLower(r.Pattern), parts)
	if plain := !strings.ContainsFunc(strings.TrimSuffix(r.Pattern, ":*"), func(r rune) bool { return r != ' ' && parts(r) }); plain {
		words = words[:min(1, len(words))]
	}
	for i, word := range words {
		name, _, wild := strings.Cut(path.Base(word), "*") // as in git*push and git.*push
		if wild {
			name = strings.TrimSuffix(name, ".") + "*"
		}
		if i == 0 || name != "*" && inName([]rune(name)[0]) && name[0] != '-' && name[0] != '.' {
			globs = append(globs, name)
		}
	}
	return globs
}

// Names reports whether a restriction covers every command, or is about a program
// among words. It errs toward yes: folders, case and the rule's own arguments are ignored.
func (r Rule) Names(words ...string) bool {
	if r.Kind != CommandPrefix {
		return r.Kind == EveryCommand
	}
	return slices.ContainsFunc(r.programs(), func(glob string) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			return doublestar.MatchUnvalidated(glob, strings.ToLower(path.Base(word)))
		})
	})
}

// Qualifies reports whether the rule can let the hook wrap a command: an allow
// in the user's config.json, for every command or for a prefix of literal words.
func (r Rule) Qualifies() bool {
	if !r.User || r.List != Allow || r.Kind != CommandPrefix {
		return r.User && r.List == Allow && r.Kind == EveryCommand
	}
	cmd, err := shell.Parse(r.Pattern)
	return err == nil && r.Pattern == strings.Join(cmd.Source, " ")
}

// Allows reports whether this is an allow in the user's config.json that covers a simple command.
// Like Devin, it compares the raw text, so quotes, a tab or a second space defeat it.
func (r Rule) Allows(line string) bool {
	prefix := r.Kind == CommandPrefix && r.Pattern != "" && strings.HasPrefix(line+" ", r.Pattern+" ")
	return r.User && r.List == Allow && (prefix || r.Kind == EveryCommand)
}
