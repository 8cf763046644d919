// Package rules leaves out the known noise of particular tools. A rule is data,
// never code. It applies only where both the command and the output fit, and it can
// only propose to leave out lines that it matches whole. docs/fold-rules.md gives
// the format, which built-in rules and the user's share.
package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"token-optimizer/internal/shell/command"
)

const anyCommand = "*"

type rule struct {
	Name      string   `toml:"name"`
	Kind      string   `toml:"kind"`
	Commands  []string `toml:"commands"`
	Signature []string `toml:"signature"`
	Indirect  bool     `toml:"indirect"`
	Keep      []string `toml:"keep"`
	JSONField string   `toml:"json_field"`
	Drops     []drop   `toml:"drop"`
	Example   example  `toml:"example"`

	builtin bool
	source  source // the rule's own part of its file
	at      [2]int // for the head of a built-in rule, the offsets of that part
}

type drop struct {
	Label      string   `toml:"label"`
	Lines      []string `toml:"lines"`
	While      []string `toml:"while"`
	Until      []string `toml:"until"`
	Before     []string `toml:"before"`
	IfNext     []string `toml:"if_next"`
	UnlessNext []string `toml:"unless_next"`
	Only       string   `toml:"only"`
	InPlace    bool     `toml:"in_place"`
}

type example struct {
	Command string `toml:"command"`
	Exit    int    `toml:"exit"`
	Input   string `toml:"input"`
	Kept    string `toml:"kept"`
}

// names reports whether the rule names a program of the line.
func (r *rule) names(line command.Line) bool {
	return slices.ContainsFunc(line.Calls, func(call command.Call) bool {
		return slices.ContainsFunc(r.Commands, call.Is)
	})
}

func (r *rule) general() bool { return slices.Contains(r.Commands, anyCommand) }

func (r *rule) fitsCommand(line command.Line) bool {
	byOutput := r.Indirect && line.Opaque
	byAny := r.general() && !line.Tool().Relays()
	return byOutput || byAny || r.names(line)
}

func (r *rule) fitsOutput(s *sample) bool {
	return len(r.Signature) == 0 || slices.ContainsFunc(r.Signature, s.contains)
}

// validate finds what is wrong with a rule, short of compiling its patterns.
func (r *rule) validate() error {
	switch {
	case r.Name == "":
		return errors.New("it has no name")
	case !slices.Contains([]string{"", "tests", "build", "lint", "install", "vcs", "log", "text"}, r.Kind):
		return fmt.Errorf("kind %q is not one of tests, build, lint, install, vcs, log, text", r.Kind)
	case len(r.Commands) == 0 || slices.Contains(r.Commands, ""):
		return errors.New(`it needs commands, such as commands = ["go test"]`)
	case slices.Contains(r.Signature, ""):
		return errors.New("an empty signature would fit all output")
	case len(r.Signature) == 0 && (r.Indirect || r.general()):
		return errors.New("it needs a signature, since it may apply to commands that it does not name")
	case len(r.Drops) == 0 && r.JSONField == "":
		return errors.New("it has no [[rule.drop]]")
	case r.Example.Command == "" || r.Example.Input == "":
		return errors.New("it needs a [rule.example] with command, input and kept")
	}
	for i := range r.Drops {
		if err := r.Drops[i].validate(); err != nil {
			return fmt.Errorf("drop %d: %w", i+1, err)
		}
	}
	return nil
}

func (d *drop) validate() error {
	switch {
	case d.Label == "" || strings.ContainsAny(d.Label, "\r\n]"):
		return errors.New("it needs a label of one line, without ]")
	case len(d.Lines) == 0:
		return errors.New("it needs lines, a list of patterns")
	case min(len(d.While), 1)+min(len(d.Until), 1)+min(len(d.Before), 1) > 1:
		return errors.New("it may have only one of while, until and before")
	case d.Only != "" && d.Only != "success" && d.Only != "failure":
		return fmt.Errorf(`only is %q; it must be "success" or "failure"`, d.Only)
	}
	return nil
}

// patternProblem reports the rule's first pattern that does not compile, or that
// overdraws the budget which all the rules of a folder share.
func (r *rule) patternProblem(budget *int) (Problem, bool) {
	patterns := slices.Clone(r.Keep)
	for _, d := range r.Drops {
		patterns = slices.Concat(patterns, d.Lines, d.While, d.Until, d.Before, d.IfNext, d.UnlessNext)
	}
	left := *budget
	for _, source := range patterns {
		size, err := patternSize(source)
		if left -= size; err == nil && left < 0 {
			err = fmt.Errorf("with their repeats spelled out, the patterns so far have more than %d parts", maxPatternParts)
		}
		if err != nil {
			return r.problem(source, err), true
		}
	}
	*budget = left
	return Problem{}, false
}

// problem places err on the line of the rule that holds needle, or on its first.
func (r *rule) problem(needle string, err error) Problem {
	return r.source.problem(r.source.lineOf(needle), fmt.Sprintf("rule %q: %v", r.Name, err))
}
