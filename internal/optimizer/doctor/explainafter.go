package doctor

import (
	"fmt"
	"strings"

	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/after"
	"token-optimizer/internal/optimizer/hook/wrapper"
	"token-optimizer/internal/optimizer/install"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/shell/command"
)

// afterHook says what becomes of the call's result.
func (e *explainer) afterHook(wrapped bool) {
	hosts, obstacle := e.afterHookHosts()
	chosen, badSettings := settings.Load(e.Dirs)
	plan := after.PlanFor(e.call.Command, chosen, e.Binary)
	switch {
	case len(hosts) == 0 && obstacle == nil:
		e.verdict("After-hook: it is off. Once on, it %s", fate(plan))
		e.detail("to change", "run: token-optimizer install --after")
	case len(hosts) == 0:
		e.verdict("After-hook: it cannot work")
		e.obstacle(obstacle)
	case wrapper.Disabled(e.Getenv):
		e.verdict("After-hook: it does nothing, since %s", reason.Disabled.Text().Why)
	case badSettings != nil:
		e.verdict("After-hook: it does nothing, since %s", reason.BadSettings.Text().Why)
		e.obstacle(badSettings)
	case wrapped:
		e.verdict("After-hook: it leaves the wrapper's result alone. Where the line runs unwrapped, it %s", fate(plan))
	default:
		e.verdict("After-hook: it %s", fate(plan))
		if plan.Leave == "" {
			e.detail("works on", strings.Join(hosts, ", ")+"; it needs no allow rule")
			e.conditions(plan.Line, chosen)
		}
		if obstacle != nil {
			e.detail("but", obstacle.Error())
		}
	}
}

// afterHookHosts names each host in which the after-hook is on and works, and says what stops it in another.
func (e *explainer) afterHookHosts() (working []string, obstacle error) {
	for _, s := range e.record.Installed(e.Dirs) {
		if !e.record.Mode(s.Name).FoldsAfter() {
			continue
		}
		err := e.brokenHook(s, s.After[:1])
		if s.Name == install.Devin && e.Session.Version().Before(devin.ReplacesSince) {
			err = fmt.Errorf("before %s, Devin lets no hook replace a result", s.Since)
		}
		switch {
		case err != nil:
			obstacle = err
		case s.Since != "":
			working = append(working, fmt.Sprintf("%s %s or later", s.Title, s.Since))
		default:
			working = append(working, s.Title)
		}
	}
	return working, obstacle
}

// fate is what the command line alone says of its result, as the end of a sentence.
func fate(plan after.Plan) string {
	switch {
	case plan.Leave == reason.Wrapped:
		return "leaves the result alone, since it is our own output"
	case plan.Leave != "":
		return "leaves the result alone, since " + plan.Leave.Text().Why
	case plan.Line.Purpose == command.Content:
		return "keeps the result exact, since the line prints a file or a patch"
	case plan.Line.Chosen:
		return "only regroups the result and leaves no line out, since the line picks its own output or cannot be read"
	}
	return "folds the result as " + kindOf(plan.Line.Purpose)
}

func kindOf(purpose command.Purpose) string {
	switch purpose {
	case command.Searching:
		return "a search"
	case command.Naming:
		return "a listing of files"
	case command.Enumerates:
		return "a list in which every item counts"
	case command.Logging:
		return "a log"
	}
	return "a tool's messages, by rule and by shape"
}

// conditions adds what depends on the result, and on the settings.
func (e *explainer) conditions(line command.Line, chosen settings.Settings) {
	if line.Purpose == command.Content {
		if !line.Trimmed && !line.Chosen {
			e.detail("if too long", "in place of what the host keeps come whole stretches or an index, with each gap marked")
		}
		if chosen.FoldRepeats {
			e.detail("repeats", "a long run of lines that was shown before is left out, with a marker")
		}
		return
	}
	if !line.Chosen {
		e.folding(line)
	}
	raw := "it is small or binary, holds a credential, or would gain little"
	if !chosen.FoldFailures {
		raw = "the command fails (install --fold-failures changes that); or if " + raw
	}
	e.detail("raw if", raw)
}
