package rules

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"token-optimizer/internal/fold/view"
	"token-optimizer/internal/shell/command"
)

// Check compiles every pattern and runs every example of the user's rules, and
// names each file that is not read. It returns the number of rules that it could read.
func Check(user fs.FS) (checked int, problems []Problem) {
	set, broken := Load(user)
	return len(set.user), slices.Concat(broken, checkRules(set, set.user), ignoredFiles(user))
}

// ignoredFiles names the files that Load passes over for their extension.
// Hidden files and an editor's backups are not meant as rules.
func ignoredFiles(user fs.FS) (problems []Problem) {
	if user == nil {
		return nil
	}
	entries, _ := fs.ReadDir(user, ".") // Load reports a folder that cannot be read
	for _, entry := range entries {
		name := entry.Name()
		isAside := entry.IsDir() || strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~")
		if !isAside && !strings.HasSuffix(name, extension) {
			message := "ignored, as only " + extension + " files are read; rename it or move it away"
			problems = append(problems, Problem{File: name, Message: message})
		}
	}
	return problems
}

func checkRules(set *Set, rules []*rule) (problems []Problem) {
	seen := map[string]string{}
	for _, r := range rules {
		if file, taken := seen[r.Name]; taken {
			problems = append(problems, r.problem("", fmt.Errorf("a rule in %s has the same name", file)))
		}
		seen[r.Name] = r.source.file
		if err := r.runExample(set); err != nil {
			problems = append(problems, r.problem("[rule.example]", err))
		}
	}
	return problems
}

// runExample finds the rule as a real command would, and then applies it alone.
func (r *rule) runExample(set *Set) error {
	line := command.Parse(strings.Fields(r.Example.Command))
	if !slices.ContainsFunc(set.forCommand(line), func(found *rule) bool { return found.Name == r.Name }) {
		return fmt.Errorf("its commands do not fit the example's %q", r.Example.Command)
	}
	if !r.fitsOutput(newSample(r.Example.Input)) {
		return errors.New("no signature is in the example's input")
	}
	filter := &Filter{}
	filter.add(r, r.Example.Exit != 0, false)
	input := view.Output(r.Example.Input)
	input.Unwrap(filter.fields)
	var kept []string
	for i, c := range filter.judge(input.Lines).drops {
		if c == nil {
			kept = append(kept, input.Lines[i])
		}
	}
	return compare(splitLines(strings.Join(kept, "\n")), splitLines(r.Example.Kept))
}

func splitLines(content string) []string {
	return view.Output(strings.TrimRight(content, "\r\n")).Lines
}

func compare(got, want []string) error {
	for i := range max(len(got), len(want)) {
		switch {
		case i == len(want):
			return fmt.Errorf("the example keeps %q, which is not in kept", got[i])
		case i == len(got):
			return fmt.Errorf("the example does not keep %q", want[i])
		case got[i] != want[i]:
			return fmt.Errorf("the example keeps %q where line %d of kept has %q", got[i], i+1, want[i])
		}
	}
	return nil
}
