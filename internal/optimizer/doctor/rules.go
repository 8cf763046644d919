package doctor

import (
	"slices"
	"strings"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/hook/policy"
	"token-optimizer/internal/optimizer/install"
	"token-optimizer/internal/shell"
	"token-optimizer/internal/shell/command"
)

func (e *exam) checkEnabled() {
	if policy.Disabled(e.Getenv) {
		e.warn("rules", "TOKEN_OPTIMIZER_DISABLE is set, so an agent started from here folds nothing",
			"unset it and restart the agent")
	}
}

func (e *exam) checkRules() {
	// Without the wrapper, what would stop it stops nothing.
	stopsWrapper := e.warn
	if e.reliesOnWrapper() {
		stopsWrapper = e.problem
	}
	rules, err := devin.LoadRules(e.Dirs, e.Workdir)
	if err != nil {
		stopsWrapper("rules", "nothing is wrapped while a rule file cannot be understood: "+err.Error(), "mend that file")
		return
	}
	if rules.ShellSetting != "" && e.devin.Mode != install.After {
		stopsWrapper("rules", "nothing is wrapped, because of "+rules.ShellSetting, "remove that setting")
	}
	for _, rule := range rules.All {
		if allowsOurRun(rule) {
			e.problem("rules", rule.String()+" covers our run, and so lets any command through with no prompt",
				"remove that rule; the hooks need none")
		}
	}
	if e.devin.Mode != install.After {
		e.checkQualifying(rules)
	}
}

// reliesOnWrapper reports that, for all we know, what the wrapper leaves stays raw.
func (e *exam) reliesOnWrapper() bool { return e.auto() && !e.devin.current() }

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
	if !e.devin.Mode.FoldsAfter() {
		return
	}
	for _, hook := range devin.OtherHooks(e.Dirs, e.Workdir) {
		if runsCompressor(hook.Command) {
			e.warn("hooks", "another compressor may change the same calls: "+hook.String(),
				"keep only one; which of them wins is not known")
		} else if e.reliesOnWrapper() {
			e.warn("hooks", "only tests, linters, searches, listings and read-only git are wrapped, "+
				"since the wrapper could blind "+hook.String(), "narrow its matcher, if it need not see exec")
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
