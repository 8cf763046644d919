package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/hook/policy"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/shell"
)

// maxTried bounds the work, since each decision reads every rule file again.
const maxTried = 500

// obstacle is what keeps the commands of some allow rules from being wrapped.
type obstacle struct {
	reason reason.Code
	detail string
	// withoutWorkdir is set if it stops only the calls that name no workdir.
	withoutWorkdir bool
}

// ruleCheck puts the command of each allow rule to the hook's own decision.
type ruleCheck struct {
	setting policy.Surroundings
	rules   devin.Rules

	qualify   []string
	untried   []string // the hook is off, or stopped, for every command
	obstacles []obstacle
	stopped   map[obstacle][]string
}

func (e *exam) checkQualifying(rules devin.Rules) {
	project, remove := e.trialProject()
	defer remove()
	a := ruleCheck{rules: rules, stopped: map[obstacle][]string{}, setting: policy.Surroundings{
		Dirs: e.Dirs, Binary: e.Dirs.Binary(), Project: project,
		Getenv: func(string) string { return "" }, // Devin's environment need not be ours
	}}
	seen := map[string]bool{}
	for _, rule := range rules.Qualifying() {
		if !seen[rule.Text] && !allowsOurRun(rule) {
			seen[rule.Text] = true
			a.try(rule, len(seen) <= maxTried)
		}
	}
	e.report.QualifyingRules = append(append(e.report.QualifyingRules, a.qualify...), a.untried...)
	if len(a.qualify) > 0 {
		e.ok("rules", "for the wrapper, these allow rules qualify: %s", strings.Join(a.qualify, ", "))
	}
	if len(a.untried) > 0 {
		e.ok("rules", "for the wrapper, these allow rules may qualify: %s\ndoctor tries them once automatic mode works",
			strings.Join(a.untried, ", "))
	}
	if len(e.report.QualifyingRules) == 0 {
		e.offerRules(rules)
	}
	for _, o := range a.obstacles {
		e.explainObstacle(o, a.stopped[o])
	}
	e.explainUnusable(rules)
}

// trialProject is the project that we are in, or else an empty scratch one.
func (e *exam) trialProject() (root string, remove func()) {
	if root = devin.ProjectRoot(e.Workdir); e.Workdir != "" && !paths.Within(root, e.Dirs.Home) {
		return root, func() {}
	}
	scratch, err := os.MkdirTemp("", "token-optimizer-rules")
	if err != nil {
		return e.Dirs.Devin(), func() {} // a folder with nothing of a project in it
	}
	_ = os.Mkdir(filepath.Join(scratch, ".git"), 0o700) // without it, only rules about .git go unnoticed
	return scratch, func() { os.RemoveAll(scratch) }
}

func (a *ruleCheck) try(rule devin.Rule, ask bool) {
	line, d := "", policy.Decision{Reason: reason.NotAutomatic}
	if ask {
		line, d = a.bestCall(rule)
	}
	switch d.Reason {
	case reason.Wrapped:
		a.qualify = append(a.qualify, rule.Text)
		if d = policy.Decide(a.setting, devin.Exec{Command: line}); !d.Wraps() {
			a.stop(rule, obstacle{d.Reason, d.Detail, true})
		}
	case reason.NotAutomatic, reason.BadSettings, reason.DevinShell:
		a.guess(rule)
	default:
		a.stop(rule, obstacle{reason: d.Reason, detail: d.Detail})
	}
}

// bestCall returns a command under the rule that is wrapped, given a workdir,
// or else the decision on the first that it tried.
func (a *ruleCheck) bestCall(rule devin.Rule) (string, policy.Decision) {
	decide := func(line string) policy.Decision {
		return policy.Decide(a.setting, devin.Exec{Command: line, Workdir: a.setting.Project})
	}
	lines := starterCommands()
	if rule.Kind == devin.CommandPrefix {
		lines = []string{rule.Pattern}
	}
	first := decide(lines[0])
	if first.Reason == reason.OtherHook && rule.Kind == devin.CommandPrefix {
		// Beside another hook, `git log` is wrapped though `git` is not.
		safe := []string{"test", "log", "check", "run", "--test", "pytest", "run pytest", "-m pytest", "exec rspec"}
		for _, rest := range safe {
			lines = append(lines, rule.Pattern+" "+rest)
		}
	}
	if !first.Wraps() {
		for _, line := range lines[1:] {
			if d := decide(line); d.Wraps() {
				return line, d
			}
		}
	}
	return lines[0], first
}

// guess applies what can be told from the rules alone.
func (a *ruleCheck) guess(rule devin.Rule) {
	words := wordsOf(rule.Pattern)
	if len(words) > 0 && policy.NeverWraps(words[0]) {
		return
	}
	if by, found := restrictionOn(a.rules, words); found {
		a.stop(rule, obstacle{reason: reason.Restricted, detail: by.String()})
	} else {
		a.untried = append(a.untried, rule.Text)
	}
}

func (a *ruleCheck) stop(rule devin.Rule, o obstacle) {
	if a.stopped[o] == nil {
		a.obstacles = append(a.obstacles, o)
	}
	a.stopped[o] = append(a.stopped[o], rule.Text)
}

func wordsOf(line string) []string {
	cmd, err := shell.Parse(line)
	if err != nil {
		return nil
	}
	return cmd.Args
}

func restrictionOn(rules devin.Rules, words []string) (devin.Rule, bool) {
	words = append([]string{paths.Name}, words...)
	return rules.Restriction(func(r devin.Rule) bool { return r.Names(words...) })
}

func (e *exam) explainObstacle(o obstacle, rules []string) {
	subject := strings.Join(rules, ", ") + " does not qualify"
	if len(rules) > 1 {
		subject = strings.Join(rules, ", ") + " do not qualify"
	}
	switch {
	case o.withoutWorkdir:
		e.caution("every call that names no workdir runs natively, because of "+o.detail+
			"\nthis holds for "+strings.Join(rules, ", "),
			"ask Devin, in AGENTS.md for instance, to set workdir on each command")
	case o.reason == reason.Restricted, o.reason == reason.PathRule:
		e.caution(subject+", because of "+o.detail,
			"none if you need that rule: the wrapper would hide these commands from it")
	case o.reason == reason.Excluded, o.reason == reason.OtherHook:
		e.caution(fmt.Sprintf("%s: %s (%s)", subject, o.reason.Text().Why, o.detail), o.reason.Text().Advice)
	default:
		e.ok("rules", "%s: %s", subject, o.reason.Text().Why)
	}
}

func allowsCommands(rule devin.Rule) bool {
	return rule.List == devin.Allow && (rule.Kind == devin.CommandPrefix || rule.Kind == devin.EveryCommand)
}

// explainUnusable covers the Exec allow rules that the hook does not count at
// all, unless one that it counts allows the same.
func (e *exam) explainUnusable(rules devin.Rules) {
	qualifying := rules.Qualifying()
	var inProject, notLiteral, literal []string
	for _, rule := range rules.All {
		if !allowsCommands(rule) || rule.Qualifies() || allowsOurRun(rule) {
			continue
		}
		prefix := strings.TrimSuffix(strings.TrimSuffix(rule.Pattern, ":*"), " *")
		cmd, err := shell.Parse(prefix)
		switch {
		case err == nil && slices.ContainsFunc(qualifying, func(r devin.Rule) bool { return r.Allows(cmd) }):
		case !rule.User:
			inProject = append(inProject, rule.Text)
		default:
			notLiteral = append(notLiteral, rule.Text)
			if err == nil && !cmd.Merged {
				literal = append(literal, "Exec("+prefix+")")
			}
		}
	}
	if len(notLiteral) > 0 {
		fix := "a rule of plain words covers every command that starts with them"
		if len(literal) > 0 {
			fix += "; add " + strings.Join(literal, ", ")
		}
		e.caution("a rule with a wildcard or other shell syntax does not qualify, "+
			"since how Devin matches it is not known: "+strings.Join(notLiteral, ", "), fix)
	}
	if len(inProject) > 0 {
		e.ok("rules", "a project's allow rules do not qualify, only your own: %s", strings.Join(inProject, ", "))
	}
}

// caution is a warning only where the rules decide what is folded.
func (e *exam) caution(detail, fix string) {
	if e.reliesOnWrapper() {
		e.warn("rules", detail, fix)
	} else {
		e.ok("rules", "%s", detail)
	}
}
