// Package explain says what each engine would do with a command line, why, and
// what would change that. It asks the code that the hooks ask, and runs and stores nothing.
package explain

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"token-optimizer/internal/fold/rules"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/hook/policy"
	"token-optimizer/internal/shell/command"
)

// Call explains one call: first whether the wrapper takes it, then what the
// after-hook does with its result.
func Call(s policy.Surroundings, call devin.Exec) string {
	e := explainer{Surroundings: s, call: call}
	wrapped := e.wrapper()
	e.afterHook(wrapped)
	return e.page.String()
}

type explainer struct {
	policy.Surroundings
	call devin.Exec
	page strings.Builder
}

func (e *explainer) verdict(format string, args ...any) { fmt.Fprintf(&e.page, format+".\n", args...) }

func (e *explainer) detail(label, text string) {
	if text != "" {
		fmt.Fprintf(&e.page, "  %-11s %s\n", label+":", text)
	}
}

func (e *explainer) obstacle(err error) {
	e.detail("because", err.Error())
	e.detail("to change", "run token-optimizer doctor, which names the fix")
}

// folding names the rules that fit a line which will be folded.
func (e *explainer) folding(line command.Line) {
	set, problems := rules.Load(os.DirFS(e.Dirs.FoldRules()))
	names := set.Names(command.Line{Calls: line.Calls})
	if line.Opaque {
		names = append(names, "any that knows the output of a tool which it starts")
	}
	e.detail("fold rules", cmp.Or(strings.Join(names, ", "), "none names this command; folds by shape still apply"))
	for _, problem := range problems {
		e.detail("skipped", problem.String())
	}
}
