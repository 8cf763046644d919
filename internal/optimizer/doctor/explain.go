package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"token-optimizer/internal/files/private"
	"token-optimizer/internal/fold/rules"
	"token-optimizer/internal/host"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/after"
	"token-optimizer/internal/optimizer/hook/wrapper"
	"token-optimizer/internal/optimizer/install"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/shell"
	"token-optimizer/internal/shell/command"
)

// Explain says what the wrapper and the after-hook would do with a call, why, and what
// would change that. It asks the code that the hooks ask, and neither runs nor stores the call.
func Explain(env wrapper.Env, call devin.Exec) string {
	e := explainer{Env: env, call: call}
	e.record, _, _ = install.LoadRecord(env.Dirs) // a damaged record turns everything off, as none does
	e.afterHook(e.wrapper())
	return e.page.String()
}

type explainer struct {
	wrapper.Env
	record install.Record
	call   devin.Exec
	page   strings.Builder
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

// brokenHook looks for what would keep the entries from being called, or from storing anything.
func (e *explainer) brokenHook(s host.Setup, entries []host.Entry) error {
	for _, entry := range entries {
		if standing, err := install.Inspect(s, entry); err != nil || !standing.Fires {
			return cmp.Or(err, fmt.Errorf("%s has no working %s hook of ours", s.Config, entry.Event))
		}
	}
	if _, err := os.Stat(e.Dirs.Binary()); err != nil {
		return err
	}
	state, err := private.Open(e.Dirs.State())
	if err == nil {
		return state.Close()
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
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

// wrapper reports whether the wrapper takes the call. It says nothing where the install is only for other agents.
func (e *explainer) wrapper() bool {
	if len(e.record.Installed(e.Dirs)) > 0 && !e.record.Has(install.Devin) {
		return false
	}
	if inner, typed := wrapper.Unwrap(e.call.Command, e.Binary); typed && wrapper.MayUnwrap(e.Env, e.call) {
		e.verdict("Not wrapped: the hook takes a typed wrapper off, so that the command meets Devin's rules as itself")
		e.detail("runs as", inner)
		e.call.Command = inner
		return false
	}
	d := wrapper.Decide(e.Env, e.call)
	if !d.Wraps() {
		e.verdict("Not wrapped (%s): %s", d.Reason, d.Reason.Text().Why)
		e.detail("because", d.Detail)
		e.detail("to change", e.toWrap(d))
		return false
	}
	setup := install.DevinSetup(e.Dirs)
	if err := e.brokenHook(setup, execEntries(setup)); err != nil {
		e.verdict("Not wrapped: your rules allow it, but the hook cannot work")
		e.obstacle(err)
		return false
	}
	e.verdict("Wrapped: %s", d.Reason.Text().Why)
	e.detail("because", d.Detail)
	e.detail("runs as", d.Line(e.Env, e.call.Command))
	e.folding(command.Parse(d.Command.Args))
	e.detail("unless", "a skill or a subagent was started earlier in the session")
	e.detail("to change", "add the command to exclude in our settings.json")
	return true
}

// toWrap says what would get the command wrapped.
func (e *explainer) toWrap(d wrapper.Decision) string {
	switch d.Reason {
	case reason.NotAllowed:
		return e.toAllow(d.Command)
	case reason.NotSimple:
		_, err := shell.Parse(e.call.Command)
		fault, _ := errors.AsType[shell.Fault](err)
		return fault.Instead
	case reason.Restricted:
		return "only removing that rule would; a rule on any use of a program keeps all of it unwrapped"
	case reason.PathRule:
		return "only removing that rule would"
	}
	return d.Reason.Text().Advice
}

func (e *explainer) toAllow(cmd shell.Command) string {
	rule, narrow := suggestRule(cmd)
	if !narrow {
		return "add no allow rule: any that covers this line would let Devin run every command unasked"
	}
	supposed := e.Env
	supposed.Suppose = &rule
	switch then := wrapper.Judge(supposed, e.call); {
	case then.Reason == reason.NotAllowed:
		return "write the command with one space between its words, since a rule matches the raw text"
	case !then.Wraps():
		return fmt.Sprintf("no allow rule would, since %s (%s)", then.Reason.Text().Why, then.Detail)
	}
	return fmt.Sprintf("add %q to permissions.allow in %s, but only if Devin may run all that it covers unasked",
		rule.Text, e.Dirs.DevinConfig())
}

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
	case plan.Line.Purpose == command.Searching:
		return "folds the result as a search"
	case plan.Line.Purpose == command.Naming:
		return "folds the result as a listing of files"
	case plan.Line.Purpose == command.Enumerates:
		return "folds the result as a list in which every item counts"
	case plan.Line.Purpose == command.Logging:
		return "folds the result as a log"
	}
	return "folds the result as a tool's messages, by rule and by shape"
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
