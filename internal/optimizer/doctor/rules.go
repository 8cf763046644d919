package doctor

import (
	"slices"
	"strings"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/hook/policy"
	"token-optimizer/internal/shell"
	"token-optimizer/internal/shell/command"
)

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
func runsCompressor(line string) bool {
	names := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(` /."'@`, r) })
	return slices.ContainsFunc(names, func(name string) bool {
		name = strings.TrimSuffix(strings.TrimSuffix(name, "-rewrite"), "-hook")
		return command.IsCompressor(name) || name == paths.Name
	})
}
