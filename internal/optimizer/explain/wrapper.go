package explain

import (
	"errors"
	"fmt"

	"token-optimizer/internal/optimizer/doctor"
	"token-optimizer/internal/optimizer/hook"
	"token-optimizer/internal/optimizer/hook/policy"
	"token-optimizer/internal/optimizer/hook/wrapper"
	"token-optimizer/internal/optimizer/install"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/shell"
	"token-optimizer/internal/shell/command"
)

// wrapper reports whether the wrapper takes the call.
func (e *explainer) wrapper() bool {
	if inner, typed := wrapper.Unwrap(e.call.Command, e.Binary); typed && policy.MayUnwrap(e.Surroundings, e.call) {
		e.verdict("Not wrapped: the hook takes a typed wrapper off, so that the command meets Devin's rules as itself")
		e.detail("runs as", inner)
		e.call.Command = inner
		return false
	}
	d := policy.Decide(e.Surroundings, e.call)
	if !d.Wraps() {
		e.verdict("Not wrapped (%s): %s", d.Reason, d.Reason.Text().Why)
		e.detail("because", d.Detail)
		e.detail("to change", e.toWrap(d))
		return false
	}
	if err := doctor.WrapperObstacle(e.Dirs); err != nil {
		e.verdict("Not wrapped: your rules allow it, but the hook cannot work")
		e.obstacle(err)
		return false
	}
	e.verdict("Wrapped: %s", d.Reason.Text().Why)
	e.detail("because", d.Detail)
	e.detail("runs as", hook.Line(e.Binary, "", e.call, d))
	e.folding(command.Parse(d.Command.Args))
	e.detail("to change", "add the command to exclude in our settings.json")
	return true
}

// toWrap says what would get the command wrapped.
func (e *explainer) toWrap(d policy.Decision) string {
	switch d.Reason {
	case reason.NotAutomatic:
		if settings.ModeOf(e.Dirs, install.Devin) == settings.ModeAfter {
			return "only a Devin that is too old for the after-hook needs it; for one, " + d.Reason.Text().Advice
		}
	case reason.NotAllowed:
		return e.toAllow(d.Command)
	case reason.NotSimple:
		_, err := shell.Parse(e.call.Command)
		fault, _ := errors.AsType[shell.Fault](err)
		return fault.Instead
	case reason.Restricted:
		return "only removing that rule would; a rule on any use of a program keeps all of it native"
	case reason.PathRule:
		if e.call.Workdir != "" {
			return "only removing that rule would"
		}
		return "remove that rule, or have Devin set workdir (try --workdir .): " +
			"without one, any folder of the project is assumed"
	}
	return d.Reason.Text().Advice
}

func (e *explainer) toAllow(cmd shell.Command) string {
	rule, narrow := policy.Suggest(cmd)
	if !narrow {
		return "add no allow rule: any that covers this line would let Devin run every command unasked"
	}
	supposed := e.Surroundings
	supposed.Suppose = &rule
	if then := policy.Decide(supposed, e.call); !then.Wraps() {
		return fmt.Sprintf("no allow rule would, since %s (%s)", then.Reason.Text().Why, then.Detail)
	}
	return fmt.Sprintf("add %q to permissions.allow in %s, but only if Devin may run all that it covers unasked",
		rule.Text, e.Dirs.DevinConfig())
}
