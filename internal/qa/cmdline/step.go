// Package cmdline splits a recorded command line into steps, and says what each
// did and how it ended. A step has an outcome only where the line's exit
// status, or the program's own words, prove one. Nothing is ever executed.
package cmdline

import (
	"cmp"
	"slices"
	"strings"

	"token-optimizer/internal/session/event"
	"token-optimizer/internal/wordlist"
)

// Role is a set of jobs that a step does.
type Role uint

// The jobs that claims are about.
const (
	Test Role = 1 << iota
	Lint
	Types
	Format
	Build
	Cover
	Commit
	Push
	OpenPull
	MergePull
	Request
	CI
	ShowHead // prints the current commit first
	Rewind   // may undo or rewrite commits
	Edit     // may change files that it does not name

	// Checks are the jobs whose result holds only until the code changes.
	Checks = Test | Lint | Types | Format | Build
	// Anything is what an unknown program may do.
	Anything = ^Role(0)
)

// View is how much of a step's output reached the record.
type View int

// The views, from best to worst.
const (
	Whole  View = iota
	Tail        // its end, where runners put their verdict
	Part        // some lines
	Hidden      // none that can be told from another program's
)

// Effect is a change to a named file.
type Effect struct {
	Path string
	Op   event.Op
	// Maybe is set where the step may have left the file as it was.
	Maybe bool
	// Log is set where the file only receives a program's output.
	Log bool
}

// Step is one simple command of a line.
type Step struct {
	// Args is the command without its launchers.
	Args []string
	Dir  string
	// Tool names the program, with its subcommand: "pytest", "go vet".
	Tool string
	// Family is the language that the tool serves, or empty for any.
	Family string
	// Wrapper is set where the project defines what runs, as for make.
	Wrapper bool
	// Does is what the step is known to do; May, what it could do besides.
	Does, May Role
	// Targets are the files or packages that a check was limited to, the
	// remote and refs of a push, the paths that git
	// staged, or the URLs of a request.
	Targets []string
	// Filter is what selected, or left out, single tests.
	Filter string
	// Variant is the setting under which a check can fail and otherwise pass: -race, a build tag.
	Variant string
	Effects []Effect
	// Input is its here-document.
	Input string
	// NoHooks is set on a commit or push with git's hooks turned off.
	NoHooks bool
	// EditsUnnamed is set where the step is likely to have changed source files that it does not name.
	EditsUnnamed bool

	Outcome event.Outcome
	View    View
	// Output is the line's output, unless View is Hidden.
	Output string

	// Exported holds the NAME=value settings that the shell keeps after the step, newest first.
	Exported []string

	node *node
	// env holds the settings that the step runs with, newest first.
	env []string
	// quiet is set on a program that cannot fail in a way that matters.
	quiet bool
	// limited is set where a launcher may have killed the program midway.
	limited bool
	// keeps is how many lines the head or tail behind it lets through.
	keeps int
	// stderrHidden is set where its errors were sent elsewhere.
	stderrHidden bool
	// sink is the file that received the step's output.
	sink string
	// script is code given to a shell with -c.
	script string
}

func (s *Step) String() string { return strings.Join(s.Args, " ") }

// Narrow reports whether a check covered less than the project.
func (s *Step) Narrow() bool { return len(s.Targets) > 0 || s.Filter != "" }

// RerunsFailures reports a run of the tests that failed the last time.
func (s *Step) RerunsFailures() bool { return has(s.Args, failureFlags) }

// MayWriteFiles reports whether the step may have written new content to files that
// it does not name. Moving between versions, of files or packages, writes none.
func (s *Step) MayWriteFiles() bool {
	moves := among(strings.TrimPrefix(s.Tool, "git "), "stash checkout switch restore reset pull pip")
	return s.EditsUnnamed && !s.Formats() && !moves
}

// Formats reports a step that rewrites the layout of files, and nothing else.
func (s *Step) Formats() bool {
	return s.Does == Format && (s.EditsUnnamed || slices.ContainsFunc(s.Effects, func(e Effect) bool { return !e.Log }))
}

// OnlyReads reports a step that bears on no claim: it only reads, or prints.
func (s *Step) OnlyReads() bool {
	acts := s.Does|s.May != 0 || len(s.Effects) > 0 || s.EditsUnnamed
	return !acts && among(s.Tool, quietPrograms+" "+readingPrograms)
}

// Flag returns the value of the first of the named flags that is present.
func (s *Step) Flag(names ...string) string { return flagValue(s.Args, names...) }

func flagValue(args []string, names ...string) string {
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case !slices.Contains(names, name):
		case joined:
			return value
		case i+1 < len(args):
			return args[i+1]
		}
	}
	return ""
}

// moveTo follows a flag that makes the program work in another folder.
func (s *Step) moveTo(args []string, flags ...string) {
	if dir := flagValue(args, flags...); dir != "" {
		s.Dir = event.Resolve(s.Dir, dir)
	}
}

func among(word, list string) bool { return wordlist.Has(list, word) }

// has reports whether any argument is in the list, with or without "=value".
func has(args []string, list string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return among(name, list)
	})
}

// hasShort reports whether a one-letter flag is given, alone or in a cluster.
func hasShort(args []string, letter string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		const longestCluster = 6
		short := strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--")
		return short && len(arg) <= longestCluster && strings.Contains(arg, letter)
	})
}

// operands returns the arguments that are neither flags nor the values of the valued ones.
func operands(args []string, valued string) []string {
	var out []string
	for i := 0; i < len(args); i++ {
		switch {
		case among(args[i], valued):
			i++
		case !strings.HasPrefix(args[i], "-") && args[i] != "":
			out = append(out, args[i])
		}
	}
	return out
}

// afterFlags drops the flags that come before the first operand.
func afterFlags(args []string, valued string) []string {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		if among(args[0], valued) && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}

func first(args []string) string { return cmp.Or(args[:min(1, len(args))]...) }
