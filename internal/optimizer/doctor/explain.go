package doctor

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"token-optimizer/internal/files"
	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/fold/rules"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/after"
	"token-optimizer/internal/optimizer/hook/wrapper"
	"token-optimizer/internal/optimizer/install"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/shell"
	"token-optimizer/internal/shell/command"
)

// Explain says what the hooks would do with a call, why, and what would change that.
// It asks the code that the hooks ask, and neither runs nor stores the call.
func Explain(env wrapper.Env, call devin.Exec) string {
	opts := Options{Dirs: env.Dirs, Getenv: env.Getenv, Workdir: cmp.Or(call.Workdir, env.Start, env.Project), Self: paths.Name}
	e := explainer{Env: env, call: call, report: Examine(opts)}
	hooked := slices.ContainsFunc(e.report.Hosts, func(h *Host) bool { return h.Mode.FoldsAfter() })
	e.afterHook(hooked, e.report.Automatic.Attested && e.wrapper())
	// Which allow rules the wrapper can use is said above, for this command.
	faults := slices.DeleteFunc(e.report.Checks, func(f Finding) bool {
		return f.Level == OK || f.Topic == "skill" || f.Topic == "rules" && f.Level == Warning
	})
	if hooked && len(faults) > 0 {
		e.verdict("\nThese findings of token-optimizer doctor may matter here")
		e.page.WriteString(table(faults))
	}
	return e.page.String()
}

type explainer struct {
	wrapper.Env
	report Report
	call   devin.Exec
	page   strings.Builder
}

func (e *explainer) verdict(format string, args ...any) { fmt.Fprintf(&e.page, format+".\n", args...) }

func (e *explainer) detail(label, text string) {
	if text != "" {
		fmt.Fprintf(&e.page, "  %-11s %s\n", label+":", text)
	}
}

// foldRules names the rules that fit a line which will be folded.
func (e *explainer) foldRules(line command.Line) {
	set, _ := rules.Load(os.DirFS(e.Dirs.FoldRules())) // a broken rule is among the install's faults
	names := set.Names(command.Line{Calls: line.Calls})
	if line.Opaque {
		names = append(names, "the rule for any tool that it turns out to run")
	}
	e.detail("fold rules", cmp.Or(strings.Join(names, ", "), "none names this command; lines that are alike are still folded"))
}

// wrapper reports whether the wrapper takes the call.
func (e *explainer) wrapper() bool {
	if inner, typed := wrapper.Unwrap(e.call.Command, e.Binary); typed && wrapper.MayUnwrap(e.Env, e.call) {
		e.verdict("Not wrapped: the hook takes a typed wrapper off, so that the command meets Devin's rules as itself")
		e.detail("runs as", inner)
		e.call.Command = inner
		return false
	}
	d := wrapper.Decide(e.Env, e.call)
	switch text := d.Reason.Text(); {
	case !d.Wraps():
		e.verdict("Not wrapped (%s): %s", d.Reason, text.Why)
		e.detail("because", d.Detail)
		e.detail("to change", text.Advice)
	case e.report.Automatic.Mode == "broken":
		e.verdict("Not wrapped: your rules allow it, but the hooks are broken")
	default:
		e.verdict("Wrapped: %s", text.Why)
		e.detail("because", d.Detail)
		e.detail("runs as", d.Line(e.Env, e.call.Command))
		e.conditions(command.Parse(d.Command.Args), d.FoldFailures)
		e.detail("unless", "it runs for over 8 seconds, or a skill or a subagent was started earlier in the session")
		return true
	}
	return false
}

// afterHook says what becomes of the call's result.
func (e *explainer) afterHook(hooked, wrapped bool) {
	chosen, badSettings := settings.Load(e.Dirs)
	var working []string
	for _, h := range e.report.Hosts {
		if h.Mode.FoldsAfter() && h.Wiring == install.Wired && !h.tooOld() {
			working = append(working, h.setup.Title)
		}
	}
	switch plan := after.PlanFor(e.call.Command, chosen, e.Binary); {
	case !hooked:
		e.verdict("After-hook: it is off. Once on, it %s", describePlan(plan))
		e.detail("to change", "run: token-optimizer install --after, with --devin, --claude, --opencode or --copilot")
	case working == nil, badSettings != nil, wrapper.Disabled(e.Getenv), !files.Executable(e.Binary):
		e.verdict("After-hook: it cannot work, for a reason below. Once it can, it %s", describePlan(plan))
	case wrapped:
		e.verdict("After-hook: it leaves the wrapper's result alone. Where the line runs unwrapped, it %s", describePlan(plan))
	case plan.Leave != "":
		e.verdict("After-hook: it %s", describePlan(plan))
		e.detail("to change", plan.Leave.Text().Advice)
	default:
		e.verdict("After-hook: it %s", describePlan(plan))
		e.detail("works on", strings.Join(working, ", "))
		e.conditions(plan.Line, chosen.FoldFailures)
		e.detail("to try it", "token-optimizer compare "+shell.Quote(e.call.Command))
	}
}

// describePlan is what the command line alone says of its result, as the end of a sentence.
func describePlan(plan after.Plan) string {
	switch {
	case plan.Leave == reason.Wrapped:
		return "leaves the result alone, since it is our own output"
	case plan.Leave != "":
		return "leaves the result alone, since " + plan.Leave.Text().Why
	case plan.Line.Purpose == command.Content:
		return "keeps the result exact, since the line prints a file or a patch"
	case plan.Line.Purpose == command.Fetching:
		return "keeps the result exact unless it is JSON, since the line fetches a document"
	case plan.Line.Chosen:
		return "prints shared text once but leaves no line out, since the command filters its own output or is not bash that we can parse"
	}
	return "folds the result as " + cmp.Or(map[command.Purpose]string{
		command.Searching: "a search", command.Naming: "a listing of files",
		command.Enumerates: "a list in which every item counts", command.Logging: "a log",
	}[plan.Line.Purpose], "ordinary output, leaving out known noise and lines that are alike")
}

// conditions adds what depends on the result, and on the settings.
func (e *explainer) conditions(line command.Line, foldFailures bool) {
	if line.Purpose == command.Content || line.Purpose == command.Fetching {
		e.detail("except", "where the host would truncate it, or where repeats are on and the model has the lines already")
		return
	}
	if !line.Chosen {
		e.foldRules(line)
	}
	raw := "its output is under 1 KiB or binary, holds a credential, or would gain little"
	if !foldFailures {
		raw = "it fails (install --fold-failures changes that), or " + raw
	}
	e.detail("not if", raw)
}
