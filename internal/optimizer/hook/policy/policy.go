// Package policy decides whether a command may be wrapped. Wrapping hides a
// command from Devin's own permission check, so the answer is yes only where
// that check would certainly have let it run with no prompt. Both hooks and
// explain ask the same function, and every no has a name.
package policy

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"token-optimizer/internal/files"
	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/hook/wrapper"
	"token-optimizer/internal/optimizer/reason"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/shell"
)

const (
	// minTimeoutMillis is Devin's own patience with a silent command.
	minTimeoutMillis = 10_000
	// Restrictions times words, and the same in bytes, may come to this much.
	maxRuleWordPairs = 20_000
	maxRuleWork      = 10_000_000
	// maxStartupScript is the largest BASH_ENV file that we search for functions.
	maxStartupScript = 1 << 20
)

// Surroundings are the machine, project and session in which a call is made.
type Surroundings struct {
	Dirs paths.Dirs
	// Binary is our own absolute path, and Project the project's root.
	Binary, Project string
	Getenv          func(string) string
	// Pending reports whether the last rewrite of a command never started. It
	// is nil where there is no session to ask about.
	Pending func(argv []string) bool
	// Suppose is a further allow rule, for explain to learn whether it would help.
	Suppose *devin.Rule
}

// Decision is the answer for one call.
type Decision struct {
	Reason reason.Code
	// Detail names the rule, file or word that decided.
	Detail string
	// Command is set once the line has parsed.
	Command      shell.Command
	FoldFailures bool
}

// Wraps reports whether the command may be wrapped.
func (d Decision) Wraps() bool { return d.Reason == reason.Wrapped }

// trial holds what the checks learn about a call, for the ones that follow.
type trial struct {
	Surroundings
	call     devin.Exec
	settings settings.Settings
	rules    devin.Rules
	command  shell.Command
	project  project
	allowed  devin.Rule
}

// check returns no reason if the call passes.
type check func() (why reason.Code, detail string)

// Decide applies every condition to a call.
func Decide(s Surroundings, call devin.Exec) Decision {
	t := &trial{Surroundings: s, call: call}
	d := t.run(t.switchedOn, t.oneShot, t.patient, t.simple, t.readSettings, t.worthFolding, t.readRules, t.plainBash,
		t.affordable, t.unrestricted, t.userAllows, t.staysInProject, t.blindsNoGuard, t.lastStarted)
	if d.Wraps() {
		d.Detail = t.allowed.String()
	}
	return d
}

// MayRecover reports whether a call is a recover that needs no prompt.
func MayRecover(s Surroundings, call devin.Exec) bool {
	t := &trial{Surroundings: s, call: call}
	return wrapper.IsRecover(call.Command, s.Binary, s.Dirs.Home) &&
		t.run(t.switchedOn, t.oneShot, t.readRules, t.plainBash).Wraps() && !t.forbidsUs()
}

// MayUnwrap reports whether a wrapper that the model typed may be taken off.
// Where a rule covers our binary, the line must meet that rule as it is.
func MayUnwrap(s Surroundings, call devin.Exec) bool {
	t := &trial{Surroundings: s, call: call}
	return !call.OtherShell && t.run(t.switchedOn, t.readRules).Wraps() && !t.forbidsUs()
}

func (t *trial) forbidsUs() bool {
	_, found := t.rules.Restriction(func(r devin.Rule) bool {
		return r.List != devin.Excluded && (r.Names(t.Binary, paths.Name) || t.hidesBinary(r))
	})
	return found
}

func (t *trial) run(checks ...check) Decision {
	d := Decision{Reason: reason.Wrapped}
	for _, check := range checks {
		if why, detail := check(); why != "" {
			d.Reason, d.Detail = why, detail
			break
		}
	}
	d.Command, d.FoldFailures = t.command, t.settings.FoldFailures
	return d
}

// Disabled reports whether the environment turns the hooks off.
func Disabled(getenv func(string) string) bool {
	value := getenv("TOKEN_OPTIMIZER_DISABLE")
	return value != "" && value != "0"
}

func (t *trial) switchedOn() (reason.Code, string) {
	if Disabled(t.Getenv) {
		return reason.Disabled, ""
	}
	if !settings.Automatic(t.Dirs) {
		return reason.NotAutomatic, ""
	}
	return "", ""
}

func (t *trial) oneShot() (reason.Code, string) {
	switch {
	case t.call.OtherShell:
		return reason.NotOneShot, "shell_flavor"
	case t.call.Special != "":
		return reason.NotOneShot, t.call.Special
	case t.call.Unknown != "":
		return reason.UnknownField, t.call.Unknown
	}
	return "", ""
}

func (t *trial) patient() (reason.Code, string) {
	if t.call.HasTimeout && t.call.TimeoutMillis < minTimeoutMillis {
		return reason.ShortTimeout, fmt.Sprintf("%d ms", t.call.TimeoutMillis)
	}
	return "", ""
}

func (t *trial) simple() (reason.Code, string) {
	var err error
	if t.command, err = shell.Parse(t.call.Command); err != nil {
		return reason.NotSimple, err.Error()
	}
	if name := t.command.Args[0]; shell.Builtin(name) || t.couldBeFunction(name) {
		return reason.ShellOwn, name
	}
	return "", ""
}

// couldBeFunction looks where a one-shot bash gets functions from: the
// environment, and the file that BASH_ENV names.
func (t *trial) couldBeFunction(name string) bool {
	if shell.Exported(name, t.Getenv) {
		return true
	}
	file := t.Getenv("BASH_ENV")
	if file == "" {
		return false
	}
	script, err := files.Read(file, maxStartupScript)
	return err != nil || slices.ContainsFunc(pieces(string(script), "(){};="), func(word string) bool {
		return word == name || wordSet(" source . eval ").has(word)
	})
}

func (t *trial) readSettings() (reason.Code, string) {
	var err error
	if t.settings, err = settings.Load(t.Dirs); err != nil {
		return reason.BadSettings, err.Error()
	}
	return "", ""
}

func (t *trial) readRules() (reason.Code, string) {
	t.project = newProject(t.Project, t.call.Workdir, t.Dirs.Home)
	var err error
	if t.rules, err = devin.LoadRules(t.Dirs, t.project.ruleFolders()...); err != nil {
		return reason.UnreadableRules, err.Error()
	}
	if t.Suppose != nil {
		t.rules.All = append(t.rules.All, *t.Suppose)
	}
	return "", ""
}

func (t *trial) plainBash() (reason.Code, string) {
	if t.rules.ShellSetting != "" {
		return reason.DevinShell, t.rules.ShellSetting
	}
	return "", ""
}

// affordable bounds the work of trying each restriction on each word, since a
// repository chooses the rules and the model the words.
func (t *trial) affordable() (reason.Code, string) {
	rules, weight := 0, 0
	for _, rule := range t.rules.All {
		if rule.List != devin.Allow && rule.Kind != devin.OtherTool {
			rules, weight = rules+max(1, len(rule.Readings())), weight+rule.Weight()
		}
	}
	words := len(pieces(t.call.Command, "=:,@;|&()`'\"!"))
	if rules*words > maxRuleWordPairs || weight*(len(t.call.Command)+len(t.call.Workdir)) > maxRuleWork {
		return reason.TooComplex, fmt.Sprintf("%d restrictions and %d words", rules, words)
	}
	return "", ""
}

// unrestricted takes any word for a program, as `uv run rm` or `npx -c 'rm x'` make it one.
func (t *trial) unrestricted() (reason.Code, string) {
	words := append([]string{t.Binary, paths.Name}, t.command.Args...)
	for _, arg := range t.command.Args {
		if parts := pieces(arg, "=;|&()`'\"!"); len(parts) != 1 || parts[0] != arg {
			words = append(words, parts...)
		}
	}
	if rule, found := t.rules.Restriction(func(r devin.Rule) bool { return r.Names(words...) || t.hidesBinary(r) }); found {
		return reason.Restricted, rule.String()
	}
	return "", ""
}

// hidesBinary spots a Read rule that the wrapper itself would run into.
func (t *trial) hidesBinary(r devin.Rule) bool {
	reads := r.Kind == devin.Path && strings.HasPrefix(r.Text, "Read")
	return reads && t.project.covers(r, t.Binary)
}

func (t *trial) userAllows() (reason.Code, string) {
	i := slices.IndexFunc(t.rules.All, func(r devin.Rule) bool { return r.Allows(t.command) })
	if i < 0 {
		return reason.NotAllowed, ""
	}
	t.allowed = t.rules.All[i]
	return "", ""
}

func (t *trial) blindsNoGuard() (reason.Code, string) {
	if onlyLooks(t.command.Args) {
		return "", ""
	}
	if others := devin.OtherHooks(t.Dirs, t.project.ruleFolders()...); len(others) > 0 {
		return reason.OtherHook, others[0].String()
	}
	return "", ""
}

func (t *trial) lastStarted() (reason.Code, string) {
	if t.Pending != nil && t.Pending(t.command.Args) {
		return reason.NotStarted, ""
	}
	return "", ""
}

// pieces splits text at white space and at each of the separators.
func pieces(text, separators string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(separators, r) })
}
