package devintest

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Outcome is what Devin does with a command, from best to worst.
type Outcome int

// The three outcomes.
const (
	Runs Outcome = iota
	Prompts
	Denied
)

func (o Outcome) String() string { return [...]string{"runs", "prompts", "is denied"}[o] }

// Permissions are the rules in one config file.
type Permissions struct {
	Allow []string `json:"allow,omitempty"`
	Ask   []string `json:"ask,omitempty"`
	Deny  []string `json:"deny,omitempty"`
}

// readOnly stands for Devin's unpublished set of commands that need no rule.
var readOnly = []string{"Exec(git status)", "Exec(git show)", "Exec(ls)"}

// permission gives a line the worst outcome of any of its parts.
func (d *Devin) permission(in Input) Outcome {
	var rules Permissions
	project := filepath.Join(d.Project, ".devin")
	for _, file := range []string{d.ConfigPath(), project + "/config.json", project + "/config.local.json"} {
		level := d.readConfig(file).Permissions
		rules = Permissions{append(rules.Allow, level.Allow...), append(rules.Ask, level.Ask...), append(rules.Deny, level.Deny...)}
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(in.Command), "")
	if err != nil {
		return Prompts
	}
	dir := cmp.Or(in.Workdir, d.Project)
	worst := d.pathOutcome(rules, dir, ".")
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.Redirect:
			if node.Op != syntax.DplOut && node.Word.Lit() != "/dev/null" {
				worst = max(worst, Prompts)
			}
		case *syntax.CallExpr:
			worst = max(worst, d.callOutcome(rules, dir, node))
		}
	}
	return worst
}

func (d *Devin) callOutcome(rules Permissions, dir string, call *syntax.CallExpr) Outcome {
	var words []string
	for _, word := range call.Args {
		// With no environment and no way to read a folder, this only removes quotes.
		fields, _ := expand.Fields(&expand.Config{ProcSubst: func(*syntax.ProcSubst) (string, error) { return "", nil }}, word)
		words = append(words, strings.Join(fields, " "))
	}
	outcome := Prompts
	allow, ask := longestMatch(rules.Allow, words), longestMatch(rules.Ask, words)
	switch {
	case longestMatch(rules.Deny, words) >= 0:
		return Denied
	case len(call.Assigns) > 0 || ask > allow:
	case allow >= 0 || longestMatch(readOnly, words) >= 0:
		outcome = Runs
	}
	// Devin's check sees only a command's own arguments. That it cannot see
	// through a wrapper is the very thing that our hook must make up for.
	if len(words) > 0 && filepath.Base(words[0]) != "token-optimizer" {
		for _, word := range words[1:] {
			outcome = max(outcome, d.pathOutcome(rules, dir, word[strings.Index(word, "=")+1:]))
		}
	}
	return outcome
}

// longestMatch is the number of words in the most specific rule that matches, or -1.
func longestMatch(rules, words []string) int {
	longest := -1
	for _, rule := range rules {
		pattern, isExec := strings.CutPrefix(rule, "Exec(")
		prefix := strings.Fields(strings.TrimSuffix(pattern, ")"))
		if rule == "exec" || rule == "Exec(*)" {
			longest = max(longest, 0)
		} else if isExec && len(prefix) <= len(words) && slices.Equal(prefix, words[:len(prefix)]) {
			longest = max(longest, len(prefix))
		}
	}
	return longest
}

func (d *Devin) pathOutcome(rules Permissions, dir, path string) Outcome {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	matches := func(rule string) bool {
		kind, pattern, _ := strings.Cut(strings.TrimSuffix(rule, ")"), "(")
		if !filepath.IsAbs(pattern) {
			pattern = filepath.Join(d.Project, pattern)
		}
		return (kind == "Read" || kind == "Write") && doublestar.MatchUnvalidated(pattern, path)
	}
	switch {
	case slices.ContainsFunc(rules.Deny, matches):
		return Denied
	case slices.ContainsFunc(rules.Ask, matches), !strings.HasPrefix(path+"/", d.Project+"/"):
		return Prompts
	}
	return Runs
}
