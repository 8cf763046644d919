package doctor

import (
	"fmt"
	"os"

	"token-optimizer/internal/fold/rules"
	"token-optimizer/internal/optimizer/settings"
)

func (e *exam) checkSettings() {
	if chosen, ok := e.loadSettings(); ok {
		e.ok("settings", "fold_failures %t, fold_repeats %t, line_numbers %d, host_limit %d, %d excluded",
			chosen.FoldFailures, chosen.FoldRepeats, chosen.LineNumbers, chosen.HostLimit, len(chosen.Exclude))
	}
	checked, faults := rules.Check(os.DirFS(e.Dirs.FoldRules()))
	for _, fault := range faults {
		e.problem("fold rules", fault.String(),
			fmt.Sprintf("mend it in %s, then run: %s rules check", e.short(e.Dirs.FoldRules()), e.short(e.Self)))
	}
	if len(faults) == 0 {
		builtin, _ := rules.Load(nil)
		e.ok("fold rules", "%d built in, and %d of your own; see: %s rules list", len(builtin.List()), checked, e.short(e.Self))
	}
}

func (e *exam) loadSettings() (settings.Settings, bool) {
	chosen, err := settings.Load(e.Dirs)
	if err != nil {
		e.problem("settings", "the hook folds nothing while it cannot read "+err.Error(),
			"mend or delete "+e.short(settings.Path(e.Dirs)))
	}
	return chosen, err == nil
}
