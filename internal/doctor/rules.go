package doctor

import (
	"fmt"
	"slices"
	"strings"

	"token-optimizer/internal/devin"
	"token-optimizer/internal/paths"
	"token-optimizer/internal/policy"
	"token-optimizer/internal/shell"
)

// starterRules are offered to a user who has none that qualifies.
const starterRules = `"permissions": { "allow": ["Exec(grep)", "Exec(git log)", "Exec(go test)", "Exec(npm test)", "Exec(pytest)"] }`

func (e *exam) checkRules() {
	if policy.Disabled(e.Getenv) {
		e.warn("rules", "TOKEN_OPTIMIZER_DISABLE is set, so a Devin started from here folds nothing", "unset it and restart Devin")
	}
	// In manual mode, what would stop the hook stops nothing.
	stopsFolding := e.warn
	if e.auto() {
		stopsFolding = e.problem
	}
	rules, err := devin.LoadRules(e.Dirs, e.Workdir)
	if err != nil {
		stopsFolding("rules", "nothing is folded while a rule file cannot be understood: "+err.Error(), "mend that file")
		return
	}
	if rules.ShellSetting != "" {
		stopsFolding("rules", "nothing is folded, because of "+rules.ShellSetting, "remove that setting")
	}
	for _, rule := range rules.All {
		if allowsOurRun(rule) {
			e.problem("rules", rule.String()+" covers our run, and so lets any command through with no prompt", "remove that rule; the hooks need none")
		}
	}
	e.checkQualifying(rules)
}

// allowsOurRun leaves out a rule for every command, which grants no more for covering ours.
func allowsOurRun(rule devin.Rule) bool {
	if rule.List != devin.Allow || rule.Kind != devin.CommandPrefix || !rule.Names(paths.Name) {
		return false
	}
	calls := shell.Calls(strings.TrimSuffix(rule.Pattern, ":*"))
	if len(calls) == 0 || len(calls[0]) == 1 {
		return true
	}
	subcommand := calls[0][1]
	return !subcommand.Literal || subcommand.Value == "run"
}

func (e *exam) checkQualifying(rules devin.Rules) {
	var voided []string
	for _, rule := range rules.Qualifying() {
		words := []string{paths.Name}
		if cmd, err := shell.Parse(rule.Pattern); err == nil {
			words = append(words, cmd.Args...)
		}
		if allowsOurRun(rule) || len(words) > 1 && policy.NeverWraps(words[1]) {
			continue
		}
		if by, found := rules.Restriction(func(r devin.Rule) bool { return r.Names(words...) }); found {
			voided = append(voided, fmt.Sprintf("%s does not qualify, because of %s", rule.Text, by))
		} else if !slices.Contains(e.report.QualifyingRules, rule.Text) {
			e.report.QualifyingRules = append(e.report.QualifyingRules, rule.Text)
		}
	}
	switch qualifying := e.report.QualifyingRules; {
	case len(qualifying) > 0:
		e.ok("rules", "these allow rules qualify: %s", strings.Join(qualifying, ", "))
	case e.auto():
		e.warn("rules", "no allow rule of yours qualifies, so nothing will be folded",
			"allow commands that you trust in "+e.short(e.Dirs.DevinConfig())+", such as\n"+starterRules)
	default:
		e.ok("rules", "no allow rule of yours qualifies, so with --auto nothing will be folded until you add some, such as\n%s", starterRules)
	}
	for _, line := range voided {
		e.ok("rules", "%s", line)
	}
}

func (e *exam) checkOtherHooks() {
	if !e.auto() {
		return
	}
	for _, hook := range devin.OtherHooks(e.Dirs, e.Workdir) {
		if runsCompressor(hook.Command) {
			e.warn("hooks", "another compressor may rewrite the same commands: "+hook.String(), "keep only one; which rewrite wins is not known")
		} else {
			e.warn("hooks", "only tests, linters, searches, listings and read-only git are folded, since the wrapper could blind "+hook.String(),
				"narrow its matcher, if it need not see exec")
		}
	}
}

// runsCompressor also looks at folder names, since some run as a script in one.
func runsCompressor(command string) bool {
	names := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(` /."'@`, r) })
	return slices.ContainsFunc(names, func(name string) bool {
		name = strings.TrimSuffix(strings.TrimSuffix(name, "-rewrite"), "-hook")
		return policy.IsCompressor(name) || name == paths.Name
	})
}
